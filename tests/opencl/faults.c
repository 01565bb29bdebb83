/* Any OpenCL call may fail, at once or after it was queued: one clear error, and no garbage. */
#include "tests/fixtures/scratch.h"
#include "tests/spy/spy.h"
#include "tests/harness/pipeline.h"

#define N_FRAMES 3
#define FAILURE CL_OUT_OF_HOST_MEMORY

/* With the second of these, the source writes into memory of its own, as most decoders do. */
static const char *const upstreams[] = { "identity", "identity drop-allocation=true" };
#define N_UPSTREAMS G_N_ELEMENTS (upstreams)

/* Downstream elements that ignore a failed map, or never map at all. */
static const char *const downstreams[] = {
  "videoconvert ! video/x-raw, format=Y444 ! fakesink",
  "filesink location=/dev/null",
  "fakesink",
  "queue ! fakesink",
};

static Pipeline *
pipeline_between (const char *upstream, const char *downstream)
{
  return pipeline_new (
      TEST_SOURCE " ! %s ! " ENHANCE_CHAIN " ! %s", N_FRAMES, upstream, downstream);
}

/* The plugin either recovers from a failure, with every frame right, or posts one error that names
 * it. */
static void
check_outcome (Pipeline *pipeline, const GPtrArray *wanted, const char *what, const char *call,
    const char *code)
{
  gboolean ended = pipeline_play (pipeline);

  pipeline_stop (pipeline);
  fail_unless (frames_matching (wanted, 0, pipeline->frames) == pipeline->frames->len,
      "%s: a wrong frame was shown as good (%s)", what, test_conditions ());
  if (ended) {
    fail_unless (pipeline->frames->len == wanted->len,
        "%s: %u of %u frames came, and no error (%s)", what, pipeline->frames->len, wanted->len,
        test_conditions ());
    return;
  }

  const char *error = pipeline->errors->pdata[0];
  fail_unless (pipeline->errors->len == 1, "%s: \"%s\" and then \"%s\" (%s)", what, error,
      (const char *) pipeline->errors->pdata[pipeline->errors->len - 1], test_conditions ());
  fail_unless (strstr (error, call) && strstr (error, code), "%s: the error is \"%s\" (%s)", what,
      error, test_conditions ());
}

/* A new pipeline must work while the failed one still exists. */
static void
assert_recovery (Pipeline *failed, const GPtrArray *wanted, const char *what)
{
  spy_reset ();
  g_autoptr (GPtrArray) found = frames_of (N_FRAMES, ENHANCE_CHAIN);
  assert_same_frames (wanted, found);
  pipeline_free (failed);
  assert_all_released (what);
}

static Pipeline *
fail_call (
    const char *upstream, const GPtrArray *wanted, const char *call, guint nth, gboolean for_good)
{
  g_autofree char *what = g_strdup_printf ("%s %u%s", call, nth, for_good ? " and later" : "");
  Pipeline *pipeline = pipeline_between (upstream, "fakesink name=watched");

  spy_reset ();
  spy_fail (call, nth, FAILURE, for_good);
  check_outcome (pipeline, wanted, what, call, "CL_OUT_OF_HOST_MEMORY");
  return pipeline;
}

/* A run in which the device keeps ahead of the host never waits, and so makes neither call. */
static gboolean
is_part_of_a_wait (const char *call)
{
  return g_str_equal (call, "clRetainEvent") || g_str_equal (call, "clWaitForEvents");
}

/* Fails each call of a healthy run whose name has @part in it, in a run of its own. */
static void
fail_in_turn (const char *upstream, const char *part)
{
  g_autoptr (GPtrArray) wanted = frames_of (N_FRAMES, ENHANCE_CHAIN);

  spy_reset ();
  g_ptr_array_unref (pipeline_finish (pipeline_between (upstream, "fakesink name=watched")));
  g_autoptr (GPtrArray) calls = spy_calls ();
  g_autofree guint *counts = g_new (guint, calls->len);
  for (guint i = 0; i < calls->len; i++)
    counts[i] = spy_count (calls->pdata[i]);
  fail_unless (spy_count ("clEnqueueNDRangeKernel") >= N_FRAMES);

  for (guint i = 0; i < calls->len; i++) {
    const char *call = calls->pdata[i];

    for (guint nth = 1; strstr (call, part) && nth <= counts[i]; nth++) {
      Pipeline *pipeline = fail_call (upstream, wanted, call, nth, test_random_int (0, 1));

      fail_unless (nth > 1 || spy_fault_happened () || is_part_of_a_wait (call),
          "%s was not called again", call);
      if (nth == counts[i])
        assert_recovery (pipeline, wanted, call);
      else
        pipeline_free (pipeline);
      assert_all_released (call);
    }
  }
}

/* Sets a loop's way to transfer, and returns its upstream element. */
static const char *
begin_case (int index)
{
  use_transfer (index);
  return upstreams[index / N_TRANSFERS];
}

/* Hundreds of contexts are affordable only with the disk cache. */
GST_START_TEST (every_call_fails_in_turn)
{
  test_random_branch (__i__);
  scratch_use_as_cache ();
  fail_in_turn (begin_case (__i__), "cl");
}
GST_END_TEST;

GST_START_TEST (every_call_of_a_build_from_source_fails_in_turn)
{
  fail_in_turn (upstreams[0], "Program");
}
GST_END_TEST;

GST_START_TEST (device_is_lost_at_every_command)
{
  const char *upstream = begin_case (__i__);

  scratch_use_as_cache ();
  g_autoptr (GPtrArray) wanted = frames_of (N_FRAMES, ENHANCE_CHAIN);

  for (guint nth = 1;; nth++) {
    g_autofree char *what = g_strdup_printf ("loss at command %u", nth);
    Pipeline *pipeline = pipeline_between (upstream, "queue ! fakesink name=watched");

    spy_reset ();
    spy_lose_device (nth);
    check_outcome (pipeline, wanted, what, "cl", "CL_OUT_OF_RESOURCES");
    if (!spy_fault_happened ()) {
      fail_unless (nth > N_FRAMES);
      pipeline_free (pipeline);
      break;
    }
    assert_recovery (pipeline, wanted, what);
  }
}
GST_END_TEST;

static GstPadProbeReturn
lose_device_at_last_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  if (GST_PAD_PROBE_INFO_BUFFER (probe)->offset == N_FRAMES - 1)
    spy_lose_device (spy_count_commands () + 1);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (loss_on_the_last_frame_comes_before_the_end)
{
  use_transfer (__i__);
  for (gsize i = 0; i < G_N_ELEMENTS (downstreams); i++) {
    g_autoptr (Pipeline) pipeline = pipeline_between ("identity name=upstream", downstreams[i]);
    g_autoptr (GstPad) pad =
        gst_element_get_static_pad (pipeline_element (pipeline, "upstream"), "src");

    spy_reset ();
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, lose_device_at_last_frame, NULL, NULL);
    const char *error = pipeline_expect_error (pipeline);
    assert_mentions (error, "CL_OUT_OF_RESOURCES");
  }
}
GST_END_TEST;

/* The download is the one call that a downstream element makes, through its map. */
GST_START_TEST (failed_download_of_the_last_frame_comes_before_the_end)
{
  const char *call = __i__ ? "clEnqueueReadBuffer" : "clEnqueueMapBuffer";

  use_transfer (__i__);
  for (gsize i = 0; i < 2; i++) {
    spy_reset ();
    spy_count_only_read_maps ();
    g_ptr_array_unref (pipeline_finish (pipeline_between (upstreams[0], downstreams[i])));
    guint last = spy_count (call);

    g_autoptr (Pipeline) pipeline = pipeline_between (upstreams[0], downstreams[i]);
    spy_reset ();
    spy_count_only_read_maps ();
    spy_fail (call, last, FAILURE, TRUE);
    const char *error = pipeline_expect_error (pipeline);
    assert_mentions (error, call);
  }
}
GST_END_TEST;

static GstPadProbeReturn
read_unchecked (GstPad *pad, GstPadProbeInfo *probe, gpointer count)
{
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (probe);
  GstMapInfo map;

  fail_unless (
      gst_buffer_map (buffer, &map, GST_MAP_READ) && map.size == gst_buffer_get_size (buffer));
  g_free (g_compute_checksum_for_data (G_CHECKSUM_MD5, map.data, map.size));
  gst_buffer_unmap (buffer, &map);
  ++*(guint *) count;
  return GST_PAD_PROBE_OK;
}

/* Many stock elements do not check their maps. */
GST_START_TEST (map_does_not_fail_in_a_running_pipeline)
{
  g_autoptr (Pipeline) pipeline = pipeline_between (upstreams[0], "fakesink name=watched");
  guint count = 0;

  use_transfer (__i__);
  gst_pad_add_probe (pipeline_element (pipeline, "watched")->sinkpads->data,
      GST_PAD_PROBE_TYPE_BUFFER, read_unchecked, &count, NULL);
  spy_reset ();
  spy_count_only_read_maps ();
  spy_fail (__i__ ? "clEnqueueReadBuffer" : "clEnqueueMapBuffer", 1, FAILURE, TRUE);
  pipeline_expect_error (pipeline);
  fail_unless_equals_int (count, 1);
  fail_unless_equals_int (pipeline->frames->len, 0);
}
GST_END_TEST;

GST_START_TEST (source_gets_an_error_when_there_is_no_memory)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (TEST_SOURCE " ! clhistory depth=64 ! fakesink", 70);

  use_transfer (__i__);
  spy_reset ();
  spy_fail ("clCreateBuffer", 11, CL_OUT_OF_HOST_MEMORY, TRUE);
  const char *error = pipeline_expect_error (pipeline);
  assert_mentions (error, "Free some memory");
}
GST_END_TEST;

GST_START_TEST (failed_pipeline_can_play_again)
{
  use_transfer (__i__);
  g_autoptr (GPtrArray) wanted = frames_of (N_FRAMES, ENHANCE_CHAIN);
  Pipeline *pipeline = pipeline_between (upstreams[0], "fakesink name=watched");

  spy_reset ();
  spy_lose_device (1);
  pipeline_expect_error (pipeline);
  g_ptr_array_set_size (pipeline->errors, 0);

  g_autoptr (GPtrArray) found = pipeline_finish (pipeline);
  assert_same_frames (wanted, found);
}
GST_END_TEST;

/* Devices are listed once in a process, so each of these needs a process of its own. */
static const char *const listing_calls[] = { "clGetPlatformIDs", "clGetDeviceIDs",
  "clGetDeviceInfo" };

GST_START_TEST (failed_listing_is_named_and_not_remembered)
{
  const char *call = listing_calls[__i__];
  g_autoptr (Pipeline) pipeline = pipeline_between (upstreams[0], "fakesink");

  spy_fail (call, 1, FAILURE, TRUE);
  const char *error = pipeline_expect_error (pipeline);
  assert_mentions (error, call);
  assert_mentions (error, "CL_OUT_OF_HOST_MEMORY");
  spy_reset ();
  g_ptr_array_unref (frames_of (N_FRAMES, ENHANCE_CHAIN));
}
GST_END_TEST;

GST_START_TEST (short_buffer_is_an_error_with_both_sizes_and_the_stride)
{
  g_autoptr (Stream) stream = stream_new ("clgamma gamma=1.2");
  g_autoptr (GstCaps) caps =
      gst_caps_from_string ("video/x-raw, format=RGB, width=33, height=7, framerate=1/1");
  g_autoptr (GError) error = NULL;

  stream_push_buffer (stream, gst_buffer_new_allocate (NULL, 693, NULL), caps);
  fail_unless (stream_pull (stream, &error) == NULL && error != NULL);
  assert_mentions (error->message, "693");
  assert_mentions (error->message, "700");
  assert_mentions (error->message, "100");
}
GST_END_TEST;

/* Fault injection covers only the calls that the spy intercepts, so a new call must be added there.
 */
GST_START_TEST (spy_sees_every_call_of_the_plugin)
{
  const char *command[] = { "nm", "-D", "-u", "-j", "--without-symbol-versions",
    g_getenv ("GST_CL_TEST_LIBRARY"), NULL };
  g_autofree char *output = NULL;
  guint n_calls = 0;

  fail_unless (g_spawn_sync (
      NULL, (char **) command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, NULL, NULL));
  g_auto (GStrv) symbols = g_strsplit (output, "\n", 0);
  for (char **symbol = symbols; *symbol; symbol++) {
    if (!g_str_has_prefix (*symbol, "cl") || !g_ascii_isupper ((*symbol)[2]))
      continue;
    fail_unless (spy_intercepts (*symbol), "add %s to spy.c", *symbol);
    n_calls++;
  }
  fail_unless (n_calls > 0);
}
GST_END_TEST;

/* filesink unmaps even what it could not map. */
static void
ignore_filesink_critical (void)
{
  gst_check_add_log_filter ("GStreamer", G_LOG_LEVEL_CRITICAL,
      g_regex_new ("^gst_memory_unmap: assertion 'mem != NULL'", 0, 0, NULL), NULL, NULL, NULL);
}

static Suite *
faults_suite (void)
{
  Suite *suite = suite_create ("faults");
  TCase *tests = test_case_new (suite);

  scratch_add_to (tests);
  tcase_add_checked_fixture (tests, ignore_filesink_critical, NULL);
  tcase_add_test (tests, spy_sees_every_call_of_the_plugin);
  tcase_add_test (tests, short_buffer_is_an_error_with_both_sizes_and_the_stride);
  if (test_scope () == SCOPE_SMALL)
    return suite;
  test_add_sampled_loop (tests, every_call_fails_in_turn, 0, N_TRANSFERS * N_UPSTREAMS);
  tcase_add_test (tests, every_call_of_a_build_from_source_fails_in_turn);
  test_add_sampled_loop (tests, device_is_lost_at_every_command, 0, N_TRANSFERS * N_UPSTREAMS);
  tcase_add_loop_test (tests, loss_on_the_last_frame_comes_before_the_end, 0, N_TRANSFERS);
  tcase_add_loop_test (
      tests, failed_download_of_the_last_frame_comes_before_the_end, 0, N_TRANSFERS);
  tcase_add_loop_test (tests, map_does_not_fail_in_a_running_pipeline, 0, N_TRANSFERS);
  tcase_add_loop_test (tests, source_gets_an_error_when_there_is_no_memory, 0, N_TRANSFERS);
  tcase_add_loop_test (tests, failed_pipeline_can_play_again, 0, N_TRANSFERS);
  tcase_add_loop_test (
      tests, failed_listing_is_named_and_not_remembered, 0, G_N_ELEMENTS (listing_calls));
  return suite;
}

TEST_MAIN (faults);
