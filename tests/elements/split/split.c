/* clsplit and clswitch give what one device gives, whatever the devices, the chain and the stream.
 */
#include "tests/fixtures/fake-devices.h"

#include <gst/app/app.h>
#include <gst/controller/controller.h>

typedef struct {
  const char *filter;
  const char *property; /* one to change while playing, or NULL */
  double values[2];
  gboolean feeds_back;
} FilterChoice;

static const FilterChoice choices[] = {
  { "clgaussian", "sigma", { 4.5, 9 } },
  { "cldiff", "delay", { 1, 4 } },
  { "cllaplace", "strength", { 0.5, 2 } },
  { "clretina rings=0.2", "persistence", { 0, 0.6 }, TRUE },
  { "clmt velocities=0,9;2,-3", "span", { 1, 2 } },
  { "clsepia" },
  { "clonoff polarity=both" },
  { "clmorphology size=5" },
  { "clsobel" },
  { "clgamma", "gamma", { 1, 2 } },
};

static const char *const device_lists[N_FAKE_DEVICES] = { "0", "0,1", "gpu", "0,1,2,3", "all" };

static GObject *
get_filter (Stream *stream, const char *name)
{
  GObject *filter = NULL;
  g_autoptr (GstElement) split = gst_bin_get_by_name (GST_BIN (stream->pipeline), "split");

  filter = gst_child_proxy_get_child_by_name (
      split ? GST_CHILD_PROXY (split) : GST_CHILD_PROXY (stream->pipeline), name);
  fail_unless (filter != NULL, "%s has no %s", stream->description, name);
  return filter;
}

/* Makes the property jump between the choice's two values at random frames. */
static void
control (Stream *const streams[2], const char *name, const FilterChoice *choice, int n_frames)
{
  g_autoptr (GstControlSource) steps = gst_interpolation_control_source_new ();
  int which = test_random_int (0, 1);

  for (int frame = 0; frame < n_frames; frame += test_random_int (1, 9))
    gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (steps),
        frame * STREAM_FRAME_DURATION, choice->values[which++ % 2]);
  for (int i = 0; i < 2; i++) {
    g_autoptr (GObject) filter = get_filter (streams[i], name);

    gst_object_add_control_binding (GST_OBJECT (filter),
        gst_direct_control_binding_new_absolute (GST_OBJECT (filter), choice->property, steps));
  }
}

/* The bare chain goes first, so that the devices find its kernels in the driver's cache. They get
 * all frames before any is pulled, so that many are in flight. */
static void
compare_streams (Stream *const streams[2], const char *fields, int n_frames)
{
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
  g_autoptr (GPtrArray) wanted = g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);

  for (int frame = 0; frame < n_frames; frame++) {
    Picture *picture = picture_new_random_with ("%s", fields);

    if (picture->info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED)
      picture->interlaced = test_random_int (0, 1);
    g_ptr_array_add (inputs, picture);
    g_ptr_array_add (wanted, stream_filter (streams[0], picture, LAYOUT_DEFAULT));
  }
  for (int frame = 0; frame < n_frames; frame++)
    stream_push (streams[1], inputs->pdata[frame], layout_random ());
  gst_app_src_end_of_stream (GST_APP_SRC (streams[1]->source));
  for (int frame = 0; frame < n_frames; frame++) {
    g_autoptr (GstSample) sample = stream_pull (streams[1], NULL);

    fail_unless (sample != NULL, "%s lost frame %d", streams[1]->description, frame);
    g_autoptr (Picture) found = picture_from_sample (sample);
    assert_picture_equal (
        wanted->pdata[frame], found, "%s, %s, frame %d", streams[1]->description, fields, frame);
    fail_unless_equals_uint64 (
        GST_BUFFER_PTS (gst_sample_get_buffer (sample)), frame * STREAM_FRAME_DURATION);
  }
  fail_unless (stream_pull (streams[1], NULL) == NULL, "a frame came twice");
}

static void
open_streams (Stream *streams[2], const char *element, const char *filters, const char *after)
{
  g_autofree char *bare = g_strconcat (filters, after, NULL);
  g_autofree char *inside =
      g_strdup_printf ("%s name=split filters=\"%s\"%s", element, filters, after);

  streams[0] = stream_new (bare);
  streams[1] = stream_new (inside);
}

static void
close_streams (Stream *const streams[2])
{
  stream_free (streams[0]);
  stream_free (streams[1]);
  assert_all_released ("a split");
}

static void
check_chain (
    const FilterChoice *const *chain, const char *element, const char *fields, int n_frames)
{
  g_autoptr (GString) filters = g_string_new (NULL);
  Stream *streams[2];

  for (int i = 0; chain[i]; i++)
    g_string_append_printf (filters, "%s%s name=f%d", i ? " ! " : "", chain[i]->filter, i);
  open_streams (streams, element, filters->str, "");
  for (int i = 0; chain[i]; i++) {
    g_autofree char *name = g_strdup_printf ("f%d", i);

    if (chain[i]->property)
      control (streams, name, chain[i], n_frames);
  }
  compare_streams (streams, fields, n_frames);
  close_streams (streams);
}

GST_START_TEST (random_chains_match_one_device)
{
  static const char *const interlacings[] = { "progressive", "interleaved", "mixed" };
  static const char *const elements[] = { "clsplit mode=strips", "clsplit", "clsplit mode=frames",
    "clswitch mode=benchmark" };
  guint n_devices = 1 + __i__ % N_FAKE_DEVICES, element = __i__ % G_N_ELEMENTS (elements);
  const FilterChoice *chain[5] = { NULL };

  test_random_branch (__i__);
  test_use_variant (test_scope () == SCOPE_FULL ? test_random_int (0, 3) : 2 * (__i__ % 2));
  for (int i = test_random_int (1, test_count (1, 2, 4)) - 1; i >= 0; i--) {
    do
      chain[i] = &choices[test_random_int (0, G_N_ELEMENTS (choices) - 1)];
    while (chain[i]->feeds_back && strstr (elements[element], "frames"));
  }
  g_autofree char *options =
      g_strdup_printf ("%s devices=%s", elements[element], device_lists[n_devices - 1]);
  g_autofree char *fields = g_strdup_printf ("format=%s,width=%d,height=%d,interlace-mode=%s",
      gst_video_format_to_string (test_formats[test_random_int (0, N_FORMATS - 1)]),
      test_random_int (1, 70), test_random_int (1, 300), interlacings[test_random_int (0, 2)]);

  check_chain (chain, options, fields, 40);
}
GST_END_TEST;

/* A slow device makes the strips' boundaries move, with history and feedback on both sides of them.
 */
GST_START_TEST (history_follows_its_rows)
{
  /* Odd sizes compile programs of their own, so they come last. */
  static const char *const sizes[] = { "width=16,height=160",
    "width=16,height=168,interlace-mode=interleaved", "width=21,height=157",
    "width=21,height=166,interlace-mode=interleaved" };
  const FilterChoice *const chain[] = { &choices[3], &choices[2], &choices[1], NULL };
  g_autofree char *fields = g_strconcat ("format=I420,", sizes[__i__], NULL);

  use_transfer (__i__);
  spy_slow_down (fake_device (1), 1500);
  check_chain (
      chain, __i__ % 2 ? "clsplit devices=0,1 mode=strips" : "clsplit devices=gpu", fields, 60);
}
GST_END_TEST;

/* Feedback in a filter that reads neighbouring rows makes the strips exchange their results after
 * each frame. */
GST_START_TEST (strips_exchange_their_feedback)
{
  Stream *streams[2];

  use_transfer (__i__);
  open_streams (streams, "clsplit devices=gpu mode=strips", "clkernel name=trail", "");
  for (int i = 0; i < 2; i++) {
    g_autoptr (GObject) filter = get_filter (streams[i], "trail");

    g_object_set (filter, "source",
        "float4 effect (Pixel p) { return mix (at (p, 0, -7), feedback (p, 1, 3), 0.9f); }", NULL);
  }
  compare_streams (streams, "format=RGBA,width=16,height=160", 24);
  close_streams (streams);
}
GST_END_TEST;

static void
assert_workers (guint count)
{
  for (guint i = 0; i < N_FAKE_DEVICES; i++)
    fail_unless ((spy_count_kernels_on (fake_device (i)) > 0) == (i < count),
        "device %u ran %u kernels, and %u devices were to work", i,
        spy_count_kernels_on (fake_device (i)), count);
}

GST_START_TEST (every_device_works)
{
  const struct {
    const char *element;
    guint workers;
  } cases[] = {
    { "clsplit mode=strips", 3 },
    { "clsplit devices=card,3 mode=frames", 4 },
    { "clswitch devices=0,1", 2 },
    { "clswitch devices=all mode=forced", 1 },
    { "clsplit devices=all mode=strips", 5 },
  };
  const int n_frames = 30;
  g_autoptr (GPtrArray) wanted = unsplit_frames (0, n_frames, TEMPORAL_CHAIN);

  spy_reset ();
  g_autoptr (GPtrArray) found =
      pipeline_finish (split_pipeline_new (n_frames, cases[__i__].element, TEMPORAL_CHAIN));
  assert_same_frames (wanted, found);
  assert_workers (cases[__i__].workers);
  assert_all_released ("a split");
}
GST_END_TEST;

GST_START_TEST (more_devices_than_rows)
{
  Stream *streams[2];

  open_streams (streams, "clsplit devices=all mode=strips", WINDOW_CHAIN, "");
  compare_streams (
      streams, __i__ ? "format=I420,width=9,height=17" : "format=I420,width=1,height=1", 3);
  close_streams (streams);
  assert_workers (1 + __i__);
}
GST_END_TEST;

GST_START_TEST (seek_empties_the_history)
{
  const char *filters = __i__ ? TEMPORAL_CHAIN : FEEDBACK_CHAIN;
  g_autoptr (GPtrArray) wanted = unsplit_frames (20, 32, filters);
  g_autoptr (Pipeline) pipeline = split_pipeline_new (
      -1, __i__ ? "clsplit devices=0,1 mode=frames" : "clsplit devices=0,1 mode=strips", filters);

  /* The sink holds the first frame, with others in flight behind it. */
  pipeline_reach (pipeline, GST_STATE_PAUSED);
  fail_unless (gst_element_seek (pipeline->bin, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
      GST_SEEK_TYPE_SET, 200 * GST_MSECOND, GST_SEEK_TYPE_SET, 315 * GST_MSECOND));
  fail_unless (pipeline_play (pipeline));
  g_ptr_array_remove_index (pipeline->frames, 0);
  assert_same_frames (wanted, pipeline->frames);
}
GST_END_TEST;

GST_START_TEST (frames_are_not_held_back_and_caps_may_change)
{
  Stream *streams[2];

  open_streams (streams, __i__ ? "clsplit devices=0,1 mode=frames" : "clsplit devices=0,1",
      TEMPORAL_CHAIN, "");
  for (int frame = 0; frame < 12; frame++) {
    g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_I420, 8, 40 + frame / 4 * 9);
    g_autoptr (Picture) wanted = stream_filter (streams[0], picture, LAYOUT_DEFAULT);
    g_autoptr (Picture) found = stream_filter (streams[1], picture, LAYOUT_PADDED);

    assert_picture_equal (wanted, found, "frame %d", frame);
  }
  close_streams (streams);
}
GST_END_TEST;

GST_START_TEST (converters_negotiate_inside)
{
  Stream *streams[2];

  open_streams (streams, "clsplit devices=0,1",
      "clcolorspace ! video/x-raw,format=I420,width=10,height=20 ! " WINDOW_CHAIN " ! clcolorspace",
      " ! video/x-raw,width=12,height=30");
  compare_streams (streams, "format=I420,width=20,height=40", 4);
  close_streams (streams);
  assert_workers (2);
}
GST_END_TEST;

GST_START_TEST (messages_come_in_order)
{
  Pipeline *bare = pipeline_new (TALL_SOURCE " ! clhistogram ! fakesink", 9);
  Pipeline *split = split_pipeline_new (9, "clsplit devices=0,1", "clhistogram");
  g_autoptr (GPtrArray) wanted = pipeline_collect_messages (bare, GST_MESSAGE_ELEMENT);
  g_autoptr (GPtrArray) found = pipeline_collect_messages (split, GST_MESSAGE_ELEMENT);

  g_ptr_array_unref (pipeline_finish (bare));
  g_ptr_array_unref (pipeline_finish (split));
  fail_unless_equals_int (wanted->len, 9);
  assert_same_frames (wanted, found);
  assert_workers (2);
}
GST_END_TEST;

/* clswitch must move the filter's private history between devices, and pass on its meta. */
GST_START_TEST (flow_matches_one_device)
{
  const char *filter = "clopticalflow method=horn-schunck iterations=2";
  const char *after = __i__ ? "clfloenc" : "identity";
  g_autofree char *bare = g_strdup_printf ("%s ! %s", filter, after);
  g_autoptr (GPtrArray) wanted = unsplit_frames (0, 15, bare);
  g_autoptr (GPtrArray) found = pipeline_finish (
      pipeline_new (TALL_SOURCE " ! clswitch devices=0,1 mode=benchmark filters=\"%s\" "
                                "! %s ! fakesink name=watched",
          15, filter, after));

  assert_same_frames (wanted, found);
  assert_workers (2);
}
GST_END_TEST;

GST_START_TEST (auto_chooses_by_chain_and_liveness)
{
  const struct {
    const char *source, *filters, *mode;
    guint latency_frames;
  } cases[] = {
    { "", WINDOW_CHAIN, "frames" },
    { "", TEMPORAL_CHAIN, "strips" },
    { "is-live=true", WINDOW_CHAIN, "strips", 1 },
    { "is-live=true", WINDOW_CHAIN " ! clhistory", "frames", 2 },
    { "", FEEDBACK_CHAIN " ! clhistory", "single" },
  };
  g_autoptr (Pipeline) pipeline =
      pipeline_new ("videotestsrc name=source num-buffers=3 %s ! " TALL_CAPS
                    " ! clsplit name=split devices=0,1 filters=\"%s\" ! fakesink",
          cases[__i__].source, cases[__i__].filters);
  g_autoptr (GPtrArray) infos = pipeline_collect_messages (pipeline, GST_MESSAGE_INFO);
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  g_autoptr (GstStructure) stats = NULL;
  GstClockTime before, after;

  fail_unless (pipeline_play (pipeline));
  g_object_get (pipeline_element (pipeline, "split"), "stats", &stats, NULL);
  fail_unless_equals_string (gst_structure_get_string (stats, "mode"), cases[__i__].mode);
  fail_unless_equals_int (infos->len, g_str_equal (cases[__i__].mode, "single"));
  if (infos->len > 0)
    assert_mentions ((char *) infos->pdata[0], "clretina");
  if (cases[__i__].latency_frames == 0)
    return;
  fail_unless (gst_element_query (pipeline_element (pipeline, "source"), query));
  gst_query_parse_latency (query, NULL, &before, NULL);
  fail_unless (gst_element_query (pipeline_element (pipeline, "split"), query));
  gst_query_parse_latency (query, NULL, &after, NULL);
  fail_unless_equals_uint64 (after - before, 10 * GST_MSECOND * cases[__i__].latency_frames);
}
GST_END_TEST;

GST_START_TEST (work_leaves_a_slow_device)
{
  static const char *const elements[] = { "clsplit devices=0,1 mode=strips",
    "clsplit devices=0,1 mode=frames", "clswitch devices=0,1" };
  g_autoptr (Pipeline) pipeline = split_pipeline_new (60, elements[__i__], WINDOW_CHAIN);
  guint slow = __i__ % 2;
  guint64 times[2];
  double share;

  spy_slow_down (fake_device (slow), 60000);
  fail_unless (pipeline_play (pipeline));
  split_get_stat (pipeline_element (pipeline, "split"), slow, "share", G_TYPE_DOUBLE, &share);
  for (guint i = 0; i < 2; i++)
    split_get_stat (pipeline_element (pipeline, "split"), i, "time", G_TYPE_UINT64, &times[i]);
  fail_unless (share < 0.25, "%s leaves the slow device a share of %g", elements[__i__], share);
  fail_unless (times[slow] >= 60 * GST_MSECOND && times[!slow] > 0 && times[!slow] < times[slow]);
  fail_unless (
      spy_count_kernels_on (fake_device (slow)) < spy_count_kernels_on (fake_device (!slow)));
}
GST_END_TEST;

GST_START_TEST (switch_times_again_on_new_caps)
{
  g_autoptr (Stream) stream = stream_new ("clswitch name=split devices=0,1 filters=" WINDOW_CHAIN);

  for (guint slow = 0; slow < 2; slow++) {
    g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_I420, 8, 8 + (int) slow);
    double share;

    /* In the second round the device in use keeps its speed, so only timing the other one shows the
     * change. */
    spy_slow_down (fake_device (0), slow ? 0 : 60000);
    spy_slow_down (fake_device (1), 20000);
    for (int frame = 0; frame < 27; frame++)
      picture_free (stream_filter (stream, picture, LAYOUT_DEFAULT));
    split_get_stat (stream_element (stream, "split"), !slow, "share", G_TYPE_DOUBLE, &share);
    fail_unless_equals_float (share, 1);
  }
}
GST_END_TEST;

#define FIELDS_CHAIN "cldeinterlace mode=interlaced ! video/x-raw,framerate=200/1 ! clgamma gamma=2"

GST_START_TEST (window_filters_run_on_one_device)
{
  static const char *const elements[] = { "clsplit devices=all", "clsplit devices=all mode=strips",
    "clswitch devices=all" };
  g_autoptr (Pipeline) pipeline = split_pipeline_new (6, elements[__i__], FIELDS_CHAIN);
  g_autoptr (GPtrArray) infos = pipeline_collect_messages (pipeline, GST_MESSAGE_INFO);
  g_autoptr (GPtrArray) wanted =
      pipeline_finish (pipeline_new (TALL_SOURCE " ! " FIELDS_CHAIN " ! fakesink name=watched", 6));
  guint64 frames;

  fail_unless_equals_int (wanted->len, 12);
  for (guint round = 1; round <= 2; round++) {
    g_ptr_array_set_size (pipeline->frames, 0);
    fail_unless (pipeline_play (pipeline));
    pipeline_stop (pipeline);
    assert_same_frames (wanted, pipeline->frames);
    fail_unless_equals_int (infos->len, round);
    assert_mentions (infos->pdata[0], "one device, since cldeinterlace");
    split_get_stat (pipeline_element (pipeline, "split"), 0, "frames", G_TYPE_UINT64, &frames);
    fail_unless_equals_int (frames, 6);
  }
}
GST_END_TEST;

/* Each switch times its own operator, so they can end on different devices. */
GST_START_TEST (single_operators_are_switched_each_by_itself)
{
  static const guint winners[] = { 1, 0, 1 }; /* in each switch's own list */
  g_autoptr (Stream) stream = stream_new ("clswitch name=s0 devices=0,1 filters=" WINDOW_CHAIN
                                          " ! clswitch name=s1 devices=2,0 filters=" WINDOW_CHAIN
                                          " ! clswitch name=s2 devices=1,2 filters=" WINDOW_CHAIN);
  g_autoptr (Stream) plain =
      stream_new (WINDOW_CHAIN " ! queue ! " WINDOW_CHAIN " ! queue ! " WINDOW_CHAIN);

  spy_slow_down (fake_device (0), 60000);
  spy_slow_down (fake_device (1), 20000);
  for (int frame = 0; frame < 27; frame++) {
    g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_I420, 8, 8);
    g_autoptr (Picture) wanted =
        frame % 9 == 8 ? stream_filter (plain, input, LAYOUT_DEFAULT) : NULL;
    g_autoptr (Picture) found = stream_filter (stream, input, LAYOUT_DEFAULT);

    if (wanted)
      assert_picture_equal (wanted, found, "frame %d", frame);
  }
  for (guint i = 0; i < G_N_ELEMENTS (winners); i++) {
    g_autofree char *name = g_strdup_printf ("s%u", i);
    double share;

    split_get_stat (stream_element (stream, name), winners[i], "share", G_TYPE_DOUBLE, &share);
    fail_unless (share == 1, "%s gives its fastest device a share of %g", name, share);
  }
}
GST_END_TEST;

static GstPadProbeReturn
drop_odd_frames (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  return GST_BUFFER_OFFSET (probe->data) % 2 ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

GST_START_TEST (clhistory_reaches_other_devices)
{
  static const char *const readers[] = {
    "clsplit devices=all mode=strips filters=\"cldiff delay=2\"",
    "clsplit devices=all mode=frames filters=\"cldiff delay=2\"", "cldiff delay=2 device=1"
  };
  g_autoptr (GPtrArray) wanted = unsplit_frames (0, 12, "cldiff delay=2");
  g_autoptr (Pipeline) pipeline = pipeline_new (TALL_SOURCE
      " ! clhistory name=history depth=3 device=0 ! %s ! fakesink name=watched",
      12, readers[__i__]);
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (pipeline_element (pipeline, "history"), "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, drop_odd_frames, NULL, NULL);

  g_autoptr (GPtrArray) found = pipeline_finish (g_steal_pointer (&pipeline));
  fail_unless_equals_int (found->len, 6);
  for (gsize i = 0; i < found->len; i++)
    fail_unless_equals_string (found->pdata[i], wanted->pdata[2 * i]);
}
GST_END_TEST;

static Suite *
split_suite (void)
{
  Suite *suite = suite_create ("split");
  TCase *tests = test_case_new (suite);

  tcase_add_checked_fixture (tests, fake_devices_set_up, NULL);
  tcase_add_loop_test (tests, more_devices_than_rows, 0, test_count (1, 2, 2));
  if (test_scope () == SCOPE_SMALL)
    return suite;
  test_add_sampled_loop (tests, random_chains_match_one_device, 0, test_count (0, 5, 100));
  test_add_sampled_loop (tests, history_follows_its_rows, 0, test_count (0, 2, 4));
  tcase_add_loop_test (tests, strips_exchange_their_feedback, 0, test_count (0, 1, 2));
  tcase_add_loop_test (tests, every_device_works, 0, 5);
  tcase_add_loop_test (tests, seek_empties_the_history, 0, 2);
  tcase_add_loop_test (tests, frames_are_not_held_back_and_caps_may_change, 0, 2);
  tcase_add_loop_test (tests, clhistory_reaches_other_devices, 0, 3);
  tcase_add_test (tests, converters_negotiate_inside);
  tcase_add_test (tests, messages_come_in_order);
  tcase_add_loop_test (tests, window_filters_run_on_one_device, 0, 3);
  if (test_scope () == SCOPE_FULL)
    tcase_add_loop_test (tests, flow_matches_one_device, 0, 2);
  tcase_add_loop_test (tests, auto_chooses_by_chain_and_liveness, 0, 5);
  tcase_add_loop_test (tests, work_leaves_a_slow_device, 0, 3);
  tcase_add_test (tests, switch_times_again_on_new_caps);
  tcase_add_test (tests, single_operators_are_switched_each_by_itself);
  return suite;
}

TEST_MAIN (split);
