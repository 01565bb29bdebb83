/* The frame history: what it holds, what empties it, and what it costs. */
#include "tests/reference/temporal.h"
#include "tests/spy/spy.h"
#include "tests/harness/pipeline.h"

#define N_FRAMES 6

static Picture *
noise (void)
{
  return picture_new_random (GST_VIDEO_FORMAT_I420, 64, 48);
}

static void
assert_is_difference (const Picture *found, Picture *now, Picture *before)
{
  g_autoptr (Picture) wanted = reference_temporal ("cldiff", (Picture *[]){ before, now }, 1, NULL);

  assert_picture_near (wanted, found, 1, "the difference");
}

static void
assert_next_difference (Stream *stream, Picture *now, Picture *before)
{
  g_autoptr (Picture) found = stream_filter (stream, now, LAYOUT_DEFAULT);

  assert_is_difference (found, now, before);
}

static GstPad *
get_pad (Stream *stream, const char *element, const char *name)
{
  return gst_element_get_static_pad (stream_element (stream, element), name);
}

static GstPadProbeReturn
drop (GstPad *pad, GstPadProbeInfo *info, gpointer dropped)
{
  g_async_queue_push (dropped, pad);
  return GST_PAD_PROBE_DROP;
}

static void
push_and_drop (Stream *stream, const char *before, const Picture *picture)
{
  g_autoptr (GstPad) pad = get_pad (stream, before, "sink");
  g_autoptr (GAsyncQueue) dropped = g_async_queue_new ();
  gulong probe = gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, drop, dropped, NULL);

  stream_push (stream, picture, LAYOUT_DEFAULT);
  g_async_queue_pop (dropped);
  gst_pad_remove_probe (pad, probe);
}

static const struct {
  const char *chain;
  int before; /* the frame that frame 3 is compared with, after frame 2 was dropped */
} dropping_chains[] = {
  { "clhistory ! queue ! cldiff name=reader", 2 },
  { "clhistory depth=4 ! cldiff name=reader delay=2", 1 }, { "cldiff name=reader", 1 },
  { "clhistory ! cldiff name=reader delay=2", 0 }, /* too shallow */
};

GST_START_TEST (a_reader_sees_true_predecessors_through_clhistory)
{
  g_autoptr (Stream) stream = stream_new (dropping_chains[__i__].chain);
  g_autoptr (Picture) a = noise (), b = noise (), c = noise (), d = noise ();

  picture_free (stream_filter (stream, a, LAYOUT_DEFAULT));
  picture_free (stream_filter (stream, b, LAYOUT_DEFAULT));
  push_and_drop (stream, "reader", c);
  assert_next_difference (stream, d, (Picture *[]){ a, b, c }[dropping_chains[__i__].before]);
}
GST_END_TEST;

static GstPadProbeReturn
repaint (GstPad *pad, GstPadProbeInfo *info, gpointer picture)
{
  info->data = gst_buffer_make_writable (info->data);
  picture_write (*(Picture **) picture, info->data, GST_MAP_READWRITE);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (a_history_of_other_pixels_is_ignored)
{
  g_autoptr (Stream) stream = stream_new ("clhistory depth=2 ! cldiff name=reader");
  g_autoptr (GstPad) pad = get_pad (stream, "reader", "sink");
  g_autoptr (Picture) input = noise (), first = noise (), second = noise (), found = NULL;
  Picture *paint = first;

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, repaint, &paint, NULL);
  picture_free (stream_filter (stream, input, LAYOUT_DEFAULT));
  paint = second;
  found = stream_filter (stream, input, LAYOUT_DEFAULT);
  assert_is_difference (found, second, first);
}
GST_END_TEST;

enum { BY_FLUSH, BY_SEGMENT, BY_SIZE, N_BREAKS };

static const char *const temporal_chains[] = { "cldiff name=first", "clhistory name=first ! cldiff",
  "clretina name=first rings=\"\" persistence=0.8" };

GST_START_TEST (no_frame_bleeds_through_a_break)
{
  const char *chain = temporal_chains[__i__ / N_BREAKS];
  g_autoptr (Stream) stream = stream_new (chain);
  g_autoptr (GstPad) pad = get_pad (stream, "first", "sink");
  g_autoptr (Picture) before = noise (), after = noise (), wanted = NULL, found = NULL;
  g_autoptr (Picture) other_size = picture_new_random (GST_VIDEO_FORMAT_I420, 128, 48);
  GstSegment segment;

  picture_free (stream_filter (stream, before, LAYOUT_DEFAULT));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  if (__i__ % N_BREAKS == BY_SIZE) {
    picture_free (stream_filter (stream, other_size, LAYOUT_DEFAULT));
  } else if (__i__ % N_BREAKS == BY_FLUSH) {
    fail_unless (gst_pad_send_event (pad, gst_event_new_flush_stop (FALSE)));
    fail_unless (gst_pad_send_event (pad, gst_event_new_segment (&segment)));
  } else {
    segment.time = GST_SECOND;
    fail_unless (gst_pad_send_event (pad, gst_event_new_segment (&segment)));
  }
  found = stream_filter (stream, after, LAYOUT_DEFAULT);
  wanted = filter_picture (chain, after, LAYOUT_DEFAULT);
  assert_picture_equal (wanted, found, "%s after break %d", chain, __i__ % N_BREAKS);
}
GST_END_TEST;

GST_START_TEST (history_lasts_through_mixed_interlacing)
{
  g_autoptr (Stream) stream = stream_new ("cldiff");
  g_autoptr (Picture) before = NULL;

  for (int t = 0; t < 3; t++) {
    Picture *now = picture_new_random_with ("format=I420,width=64,height=48,interlace-mode=mixed");

    now->interlaced = t % 2;
    assert_next_difference (stream, now, before ? before : now);
    g_clear_pointer (&before, picture_free);
    before = now;
  }
}
GST_END_TEST;

static const struct {
  const char *chain;
  guint launches;
} costs[] = {
  { "clhistory depth=32 ! cldiff delay=32", 1 },
  { "clgamma gamma=2 ! clhistory depth=32 ! cldiff delay=32 ! clsepia", 1 },
  { "clhistory depth=32 ! tee name=t ! cldiff delay=3 ! fakesink async=false t. ! cldiff delay=32",
      2 },
};

/* One upload, one download, and memory for one history however many read it. */
GST_START_TEST (history_costs_no_launch_and_no_copy)
{
  g_setenv ("GST_CL_TRANSFER", "copy", TRUE);
  g_autoptr (Stream) stream = stream_new (costs[__i__].chain);
  g_autoptr (Picture) picture = noise ();
  const guint frames = test_count (0, 50, 10000);

  spy_reset ();
  for (int t = 0; t < 50; t++)
    picture_free (stream_filter (stream, picture, LAYOUT_DEFAULT));
  ck_assert_uint_le (spy_count ("clCreateBuffer"), 32 + 16); /* spares, staging and tables */

  spy_reset ();
  for (guint t = 0; t < frames; t++)
    picture_free (stream_filter (stream, picture, LAYOUT_DEFAULT));
  ck_assert_uint_eq (
      spy_count ("clEnqueueNDRangeKernel"), (guint64) costs[__i__].launches * frames);
  ck_assert_uint_eq (spy_count_commands (), (guint64) (costs[__i__].launches + 2) * frames);
  ck_assert_uint_le (spy_count ("clCreateBuffer"), 2);
}
GST_END_TEST;

GST_START_TEST (a_moving_fovea_compiles_nothing)
{
  g_autoptr (Stream) stream = stream_new ("clretina name=eye rings=0.2");
  g_autoptr (Picture) picture = noise (), last = stream_filter (stream, picture, LAYOUT_DEFAULT);

  spy_reset ();
  for (int t = 0; t < N_FRAMES; t++) {
    double x = test_random_int (0, 100) / 100.0, persistence = t % 2 * 0.5;
    g_autofree char *filter =
        g_strdup_printf ("clretina rings=0.2 fovea-x=%d.%02d persistence=0.%d", (int) x,
            (int) (x * 100 + 0.5) % 100, t % 2 * 5);
    g_autoptr (Picture) wanted = reference_temporal (filter, &picture, 0, last);

    g_object_set (stream_element (stream, "eye"), "fovea-x", x, "persistence", persistence, NULL);
    picture_free (last);
    last = stream_filter (stream, picture, LAYOUT_DEFAULT);
    assert_picture_near (wanted, last, 1, "%s", filter);
  }
  ck_assert_uint_eq (spy_count ("clBuildProgram"), 0);
}
GST_END_TEST;

static GstPadProbeReturn
bound_pool (GstPad *pad, GstPadProbeInfo *info, gpointer keeps_ours)
{
  GstQuery *query = info->data;
  g_autoptr (GstBufferPool) pool = NULL;
  guint size;

  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION && gst_query_get_n_allocation_pools (query)) {
    gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, NULL, NULL);
    gst_query_set_nth_allocation_pool (query, 0, keeps_ours ? pool : NULL, size, 2, 2);
  }
  return GST_PAD_PROBE_OK;
}

/* The pool is the source's own, or ours. */
GST_START_TEST (a_history_deeper_than_the_upstream_pool_does_not_deadlock)
{
  const char *chain = "clhistory name=first depth=16 ! cldiff delay=16";
  g_autoptr (GPtrArray) wanted = frames_of (40, chain);
  Pipeline *pipeline = pipeline_new (
      TEST_SOURCE " ! %s ! fakesink name=watched enable-last-sample=false", 40, chain);
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (pipeline_element (pipeline, "first"), "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PULL, bound_pool,
      GINT_TO_POINTER (__i__), NULL);
  g_autoptr (GPtrArray) found = pipeline_finish (pipeline);
  assert_same_frames (wanted, found);
}
GST_END_TEST;

GST_START_TEST (a_history_that_cannot_fit_gives_its_size)
{
  static const SpyPlatform small = { { { "Small", CL_DEVICE_TYPE_GPU, .memory = 100000 } } };
  static const SpyPlatform *const platforms[] = { &small, NULL };

  spy_show_platforms (platforms);
  g_autoptr (Pipeline) pipeline = pipeline_new (TEST_SOURCE " ! clhistory depth=64 ! fakesink", 3);
  const char *error = pipeline_expect_error (pipeline);
  assert_mentions (error, "64 frames of 64x48 needs 304128 bytes");
  assert_mentions (error, "100000");
}
GST_END_TEST;

static Suite *
history_suite (void)
{
  Suite *suite = suite_create ("history");
  TCase *tests = test_case_new (suite);

  tcase_add_loop_test (tests, a_reader_sees_true_predecessors_through_clhistory, 0,
      test_count (1, G_N_ELEMENTS (dropping_chains), G_N_ELEMENTS (dropping_chains)));
  if (test_scope () == SCOPE_SMALL)
    return suite;
  tcase_add_test (tests, a_history_of_other_pixels_is_ignored);
  tcase_add_loop_test (
      tests, no_frame_bleeds_through_a_break, 0, N_BREAKS * G_N_ELEMENTS (temporal_chains));
  tcase_add_test (tests, history_lasts_through_mixed_interlacing);
  tcase_add_loop_test (tests, history_costs_no_launch_and_no_copy, 0, G_N_ELEMENTS (costs));
  tcase_add_test (tests, a_moving_fovea_compiles_nothing);
  tcase_add_loop_test (tests, a_history_deeper_than_the_upstream_pool_does_not_deadlock, 0, 2);
  tcase_add_test (tests, a_history_that_cannot_fit_gives_its_size);
  return suite;
}

TEST_MAIN (history);
