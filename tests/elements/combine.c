/* Tests clcombine: its operations, and how it matches its inputs in time. */
#include "tests/harness/pipeline.h"
#include "tests/reference/samples.h"
#include "tests/reference/reference.h"

#include <gst/app/app.h>
#include <math.h>

/* The stream's own source feeds sink_0. */
static Stream *
combiner_new (const char *settings, const char *second_source)
{
  g_autofree char *line = g_strdup_printf (
      "c.sink_0 appsrc name=second format=time max-bytes=0 %s ! c.sink_1 clcombine name=c %s",
      second_source, settings);

  return stream_new (line);
}

static void
push_at (Stream *stream, const char *source, const Picture *picture, int start_ms, int length_ms)
{
  g_autoptr (GstBuffer) buffer = picture_to_buffer (picture, layout_random ());
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture->info);

  if (start_ms >= 0)
    GST_BUFFER_PTS (buffer) = start_ms * GST_MSECOND;
  if (length_ms > 0)
    GST_BUFFER_DURATION (buffer) = length_ms * GST_MSECOND;

  g_autoptr (GstSample) sample = gst_sample_new (buffer, caps, NULL, NULL);
  gst_app_src_push_sample (GST_APP_SRC (stream_element (stream, source)), sample);
}

static void
end (Stream *stream, const char *source)
{
  gst_app_src_end_of_stream (GST_APP_SRC (stream_element (stream, source)));
}

static const char *const operations[] = { "add", "subtract", "absdiff", "multiply", "min", "max",
  "divide", "and", "or", "xor", "greater" };

/* The other operations are discontinuous, so they are compared only where codes are exact. */
enum { N_SMOOTH_OPERATIONS = 6 };

static void
operate (Plane *first, const Plane *second, int operation, int top)
{
  for (gsize i = 0; i < plane_size (first); i++) {
    double a = first->samples[i], b = second->samples[i];
    long p = lround (a * top), q = lround (b * top);
    double results[] = { a + b, a - b, fabs (a - b), a * b, MIN (a, b), MAX (a, b), q ? a / b : 0,
      (double) (p & q) / top, (double) (p | q) / top, (double) (p ^ q) / top, p > q };

    first->samples[i] = CLAMP (results[operation], 0, 1);
  }
}

static Picture *
reference_combine (const Picture *first, const Picture *second, int operation)
{
  Picture *result = picture_copy (first);
  g_auto (Rgb) a = picture_get_rgb (first);
  g_auto (Rgb) b = picture_get_rgb (second);

  operate (&a.red, &b.red, operation, picture_max_code (first, 0));
  operate (&a.green, &b.green, operation, picture_max_code (first, 0));
  operate (&a.blue, &b.blue, operation, picture_max_code (first, 0));
  picture_set_rgb (result, &a);
  return result;
}

static void
check_operations (const char *format, const char *other_format, const char *more_caps)
{
  g_autoptr (Stream) stream = combiner_new ("", "");
  int width = test_random_int (0, 20) * 2 + 1, height = test_random_int (1, 12);
  g_autoptr (Picture) a =
      picture_new_random_with ("format=%s,width=%d,height=%d%s", format, width, height, more_caps);
  g_autoptr (Picture) b = picture_new_random_with (
      "format=%s,width=%d,height=%d%s", other_format, width, height, more_caps);
  gboolean exact = g_str_equal (format, other_format) && !GST_VIDEO_INFO_IS_YUV (&a->info);

  stream_start (stream);
  for (int i = 0; i < (exact ? (int) G_N_ELEMENTS (operations) : N_SMOOTH_OPERATIONS); i++) {
    g_autoptr (Picture) wanted = reference_combine (a, b, i);

    gst_util_set_object_arg (G_OBJECT (stream_element (stream, "c")), "operation", operations[i]);
    push_at (stream, "source", a, 40 * i, 40);
    push_at (stream, "second", b, 40 * i, 40);

    g_autoptr (Picture) found = stream_pull_picture (stream);
    assert_picture_near (wanted, found, 0.75, "%s with %s", operations[i], other_format);
  }
}

GST_START_TEST (test_operations)
{
  static const char *const cases[][3] = { { "GRAY8", "GRAY8", "" }, { "NV12", "RGBA", "" },
    { "I420", "I420", ",interlace-mode=interleaved" } };

  test_random_branch (__i__);
  test_use_variant (__i__);
  check_operations (cases[__i__][0], cases[__i__][1], cases[__i__][2]);
}
GST_END_TEST;

GST_START_TEST (test_every_format)
{
  const char *format = gst_video_format_to_string (test_formats[__i__ / 2]);

  test_random_branch (__i__);
  test_use_variant (__i__ % 2);
  check_operations (format, format, "");
}
GST_END_TEST;

#define FLAT_CAPS "video/x-raw,format=GRAY8,width=5,height=3"

static void
push_flat (Stream *stream, const char *source, int code, int start_ms, int length_ms)
{
  g_autoptr (Picture) picture = picture_new_random_with ("format=GRAY8,width=5,height=3");

  for (gsize i = 0; i < plane_size (&picture->planes[0]); i++)
    picture->planes[0].samples[i] = code;
  push_at (stream, source, picture, start_ms, length_ms);
}

static void
expect_flat (Stream *stream, int code, int start_ms)
{
  g_autoptr (GstSample) sample = stream_pull (stream, NULL);

  fail_unless (sample != NULL, "no frame at %d ms", start_ms);

  g_autoptr (Picture) picture = picture_from_sample (sample);
  fail_unless_equals_int ((int) picture->planes[0].samples[0], code);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (sample)),
      start_ms < 0 ? GST_CLOCK_TIME_NONE : (GstClockTime) start_ms * GST_MSECOND);
}

/* Frame k of the first input has the code 10 (k + 1), and of the second k + 1: a sum names both. */
static const struct {
  struct {
    int count, start_ms, step_ms;
    gboolean no_duration;
  } inputs[2];
  int sums[6], times_ms[6];
} timings[] = {
  { { { 4, 0, 20 }, { 2, 0, 40 } }, { 11, 21, 32, 42 }, { 0, 20, 40, 60 } },
  { { { 2, 0, 60 }, { 6, 0, 20 } }, { 11, 24 }, { 0, 60 } },
  { { { 2, 0, 60, TRUE }, { 4, 0, 20, TRUE } }, { 11, 24 }, { 0, 60 } },
  /* One input ends early, starts late, or is empty. */
  { { { 4, 0, 40 }, { 2, 0, 40 } }, { 11, 22, 32, 42 }, { 0, 40, 80, 120 } },
  { { { 2, 0, 40 }, { 4, 0, 40 } }, { 11, 22, 23, 24 }, { 0, 40, 80, 120 } },
  { { { 3, 0, 40 }, { 2, 40, 40 } }, { 11, 21, 32 }, { 0, 40, 80 } },
  { { { 2, 0, 40 }, { 0 } }, { 10, 20 }, { 0, 40 } },
  { { { 0 }, { 2, 0, 40 } }, { 1, 2 }, { 0, 40 } },
  /* Frames without timestamps are paired in order. */
  { { { 3, -1, 0 }, { 3, -1, 0 } }, { 11, 22, 33 }, { -1, -1, -1 } },
};

GST_START_TEST (test_timing)
{
  static const char *const sources[] = { "source", "second" };
  g_autoptr (Stream) stream = combiner_new ("", "");

  stream_start (stream);
  for (int i = 0; i < 2; i++) {
    int start = timings[__i__].inputs[i].start_ms, step = timings[__i__].inputs[i].step_ms;

    for (int k = 0; k < timings[__i__].inputs[i].count; k++)
      push_flat (stream, sources[i], (i ? 1 : 10) * (k + 1), start + k * step,
          timings[__i__].inputs[i].no_duration ? 0 : step);
    end (stream, sources[i]);
  }
  for (int k = 0; timings[__i__].sums[k]; k++)
    expect_flat (stream, timings[__i__].sums[k], timings[__i__].times_ms[k]);
  fail_unless (stream_pull (stream, NULL) == NULL);
}
GST_END_TEST;

GST_START_TEST (test_running_time_counts_not_timestamps)
{
  g_autoptr (Stream) stream = combiner_new ("", "");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (stream_element (stream, "second"), "src");

  gst_pad_set_offset (pad, -40 * GST_MSECOND);
  stream_start (stream);
  push_flat (stream, "source", 10, 0, 40);
  push_flat (stream, "second", 1, 0, 40);
  push_flat (stream, "second", 2, 40, 40);
  expect_flat (stream, 12, 0);
}
GST_END_TEST;

/* Either input has a gap in place of its second frame. */
GST_START_TEST (test_gap_keeps_the_last_frame)
{
  static const char *const sources[] = { "source", "second" };
  g_autoptr (Stream) stream = combiner_new ("", "");

  stream_start (stream);
  for (int k = 0; k < 3; k++) {
    for (int i = 0; i < 2; i++) {
      if (k == 1 && i == __i__)
        gst_element_send_event (stream_element (stream, sources[i]),
            gst_event_new_gap (40 * GST_MSECOND, 40 * GST_MSECOND));
      else
        push_flat (stream, sources[i], (i ? 1 : 10) * (k + 1), 40 * k, 40);
    }
    expect_flat (stream, k != 1 ? 11 * (k + 1) : __i__ ? 21 : 12, 40 * k);
  }
}
GST_END_TEST;

/* Either live input stops sending frames, and sends no EOS. */
GST_START_TEST (test_live_input_stalls)
{
  g_autoptr (Stream) stream = combiner_new ("latency=300000000", "is-live=true");

  g_object_set (stream->source, "is-live", TRUE, NULL);
  stream_start (stream);
  push_flat (stream, "source", 10, 1000, 40);
  push_flat (stream, "second", 1, 1000, 40);
  expect_flat (stream, 11, 1000);
  push_flat (stream, __i__ ? "source" : "second", __i__ ? 20 : 2, 1040, 40);
  expect_flat (stream, __i__ ? 21 : 12, 1040);
}
GST_END_TEST;

static GstPadProbeReturn
queue_gap (GstPad *pad, GstPadProbeInfo *info, gpointer gaps)
{
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_GAP)
    g_async_queue_push (gaps, gst_event_ref (info->data));
  return GST_PAD_PROBE_OK;
}

/* The second input is live and late, or says that it has nothing yet. */
GST_START_TEST (test_no_frame_before_the_mask)
{
  g_autoptr (Stream) stream = combiner_new ("", "caps=" FLAT_CAPS);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (stream->sink, "sink");
  g_autoptr (GAsyncQueue) gaps = g_async_queue_new_full ((GDestroyNotify) gst_event_unref);
  GstClockTime time;

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, queue_gap, g_async_queue_ref (gaps),
      (GDestroyNotify) g_async_queue_unref);
  g_object_set (stream->source, "is-live", __i__, NULL);
  stream_start (stream);
  if (!__i__) {
    GstBuffer *empty = gst_buffer_new ();

    GST_BUFFER_PTS (empty) = 0;
    GST_BUFFER_DURATION (empty) = 40 * GST_MSECOND;
    GST_BUFFER_FLAG_SET (empty, GST_BUFFER_FLAG_GAP);
    gst_app_src_push_buffer (GST_APP_SRC (stream_element (stream, "second")), empty);
  }
  push_flat (stream, "source", 10, 0, 40);

  g_autoptr (GstEvent) gap = g_async_queue_timeout_pop (gaps, 60 * G_TIME_SPAN_SECOND);
  fail_unless (gap != NULL, "no gap came in place of the first frame");
  gst_event_parse_gap (gap, &time, NULL);
  fail_unless_equals_clocktime (time, 0);

  /* So far ahead that the clock cannot reach it. */
  push_flat (stream, "second", 1, 3600000, 40);
  push_flat (stream, "source", 20, 3600000, 40);
  expect_flat (stream, 21, 3600000);
}
GST_END_TEST;

GST_START_TEST (test_still_mask_outlasts_a_seek)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      "videotestsrc pattern=white ! " FLAT_CAPS ",framerate=25/1 ! clcombine name=c"
      " operation=multiply ! appsink name=sink videotestsrc pattern=solid-color foreground-color=0"
      " num-buffers=1 ! " FLAT_CAPS " ! c.");

  pipeline_reach (pipeline, GST_STATE_PAUSED);
  fail_unless (
      gst_element_seek_simple (pipeline->bin, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SECOND));

  g_autoptr (GstSample) sample =
      gst_app_sink_pull_preroll (GST_APP_SINK (pipeline_element (pipeline, "sink")));
  g_autoptr (Picture) picture = picture_from_sample (sample);
  fail_unless_equals_clocktime (GST_BUFFER_PTS (gst_sample_get_buffer (sample)), GST_SECOND);
  fail_unless (picture->planes[0].samples[0] < 20, "the mask was left out");
}
GST_END_TEST;

/* The second source has frames left when the first is done, and cannot be done until they are
 * taken.
 */
GST_START_TEST (test_two_sources_loop)
{
  g_autoptr (Pipeline) pipeline = pipeline_new (
      "videotestsrc num-buffers=50 ! " FLAT_CAPS ",framerate=25/1 ! clcombine name=c"
      " ! fakesink name=watched videotestsrc num-buffers=800 ! " FLAT_CAPS ",framerate=200/1 ! c.");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline->bin);
  gint64 duration = 0;

  pipeline_reach (pipeline, GST_STATE_PAUSED);
  gst_element_query_duration (pipeline->bin, GST_FORMAT_TIME, &duration);
  fail_unless_equals_int64 (duration, 4 * GST_SECOND);
  g_ptr_array_set_size (pipeline->frames, 0);
  for (int pass = 0; pass < 3; pass++) {
    fail_unless (gst_element_seek (pipeline->bin, 1, GST_FORMAT_TIME,
        (pass == 0 ? GST_SEEK_FLAG_FLUSH : 0) | (pass < 2 ? GST_SEEK_FLAG_SEGMENT : 0),
        GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET, 200 * GST_MSECOND));
    gst_element_set_state (pipeline->bin, GST_STATE_PLAYING);

    g_autoptr (GstMessage) done = gst_bus_timed_pop_filtered (
        bus, 60 * GST_SECOND, pass < 2 ? GST_MESSAGE_SEGMENT_DONE : GST_MESSAGE_EOS);
    fail_unless (done != NULL, "pass %d does not end", pass);
  }
  fail_unless_equals_int (pipeline->frames->len, 3 * 5);
}
GST_END_TEST;

static Picture *
reference_stretch (const Picture *picture, const GstVideoInfo *info)
{
  Picture *result = picture_new (info);

  for (int c = 0; c < picture->n_planes; c++) {
    const Plane *from = &picture->planes[c], *to = &result->planes[c];

    for (int y = 0; y < to->height; y++)
      for (int x = 0; x < to->width; x++)
        SAMPLE (to, x, y) = SAMPLE (from, (int) ((x + 0.5) * from->width / to->width),
            (int) ((y + 0.5) * from->height / to->height));
  }
  return result;
}

GST_START_TEST (test_ended_input_follows_a_new_size)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_NV12 };
  g_autoptr (Stream) stream = combiner_new ("operation=min", "");
  g_autoptr (Picture) still = picture_new_random (formats[__i__], 21, 9);

  test_random_branch (__i__);
  test_use_variant (__i__);
  stream_start (stream);
  push_at (stream, "second", still, 0, 40);
  end (stream, "second");
  for (int k = 0; k < 4; k++) {
    g_autoptr (Picture) picture = picture_new_random (
        formats[__i__], k ? test_random_int (0, 30) * 2 + 1 : 21, k ? test_random_int (1, 20) : 9);
    g_autoptr (Picture) stretched = reference_stretch (still, &picture->info);
    g_autoptr (Picture) wanted = reference_combine (picture, stretched, 4);

    push_at (stream, "source", picture, 40 * k, 40);

    g_autoptr (Picture) found = stream_pull_picture (stream);
    assert_picture_near (wanted, found, 0.75, "frame %d", k);
  }
}
GST_END_TEST;

/* The frames of the old caps that wait in the element when downstream stops taking them. */
GST_START_TEST (test_downstream_changes_caps_at_once)
{
  static const char *const next_caps[] = { "video/x-raw,format=GRAY8,width=7,height=3",
    "video/x-raw,format=RGBA,width=7,height=3,framerate=50/1" };
  g_autoptr (Pipeline) pipeline = pipeline_new (
      "videotestsrc pattern=white num-buffers=12 ! clcombine ! capsfilter name=size caps=" FLAT_CAPS
      " ! appsink name=sink sync=false");
  GstAppSink *sink = GST_APP_SINK (pipeline_element (pipeline, "sink"));
  int frames = 0;

  pipeline_reach (pipeline, GST_STATE_PAUSED);
  gst_util_set_object_arg (
      G_OBJECT (pipeline_element (pipeline, "size")), "caps", next_caps[__i__]);
  gst_element_set_state (pipeline->bin, GST_STATE_PLAYING);
  for (GstSample *sample; (sample = gst_app_sink_pull_sample (sink)); gst_sample_unref (sample)) {
    g_autoptr (Picture) picture = picture_from_sample (sample);

    fail_unless_equals_int (picture->info.width, frames > 0 ? 7 : 5);
    fail_unless_equals_int (picture->info.fps_n, frames > 0 && __i__ ? 50 : 30);
    fail_unless (SAMPLE (&picture->planes[0], picture->info.width - 1, 2) >= 235);
    frames++;
  }
  fail_unless (pipeline->errors->len == 0 && frames == 12, "%d frames came", frames);
}
GST_END_TEST;

GST_START_TEST (test_unequal_sizes_are_refused)
{
  g_autoptr (Stream) stream = combiner_new ("", "");
  g_autoptr (Picture) other = picture_new_random (GST_VIDEO_FORMAT_GRAY8, 8, 6);
  g_autoptr (GError) error = NULL;

  stream_start (stream);
  push_flat (stream, "source", 10, 0, 40);
  push_at (stream, "second", other, 0, 40);
  fail_unless (stream_pull (stream, &error) == NULL && error != NULL);
  fail_unless (strstr (error->message, "5x3") && strstr (error->message, "8x6") &&
          strstr (error->message, "clcolorspace"),
      "%s", error->message);
}
GST_END_TEST;

/* Three branches of a tee, a seek, and a filter that fuses with the result. */
GST_START_TEST (test_branches_seek)
{
  g_autoptr (GstElement) pipeline = gst_parse_launch (
      "videotestsrc pattern=white ! video/x-raw,format=GRAY8,width=5,height=3,framerate=25/1 ! "
      "cllevels contrast=0 pivot=0.2 ! tee name=t ! queue ! clcombine name=c ! clgray ! "
      "appsink name=sink t. ! queue ! c. t. ! queue ! c.",
      NULL);
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  for (int k = 0; k < 3; k++) {
    g_autoptr (GstSample) sample = gst_app_sink_pull_preroll (GST_APP_SINK (sink));
    g_autoptr (Picture) picture = picture_from_sample (sample);

    fail_unless_equals_int ((int) picture->planes[0].samples[0], 3 * 51);
    fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (sample)), k * GST_SECOND);
    fail_unless (gst_element_seek_simple (
        pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, (k + 1) * GST_SECOND));
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

static Suite *
combine_suite (void)
{
  Suite *suite = suite_create ("combine");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  tcase_add_loop_test (tests, test_operations, 0, test_count (2, 2, 3));
  tcase_add_loop_test (tests, test_every_format, 0, test_count (0, 0, 2 * N_FORMATS));
  tcase_add_test (tests, test_unequal_sizes_are_refused);
  tcase_add_loop_test (
      tests, test_ended_input_follows_a_new_size, 0, test_scope () == SCOPE_DEFAULT ? 1 : 2);
  if (test_scope () != SCOPE_SMALL) {
    tcase_add_loop_test (tests, test_timing, 0, G_N_ELEMENTS (timings));
    tcase_add_test (tests, test_running_time_counts_not_timestamps);
    tcase_add_loop_test (tests, test_gap_keeps_the_last_frame, 0, 2);
    tcase_add_loop_test (tests, test_live_input_stalls, 0, 2);
    tcase_add_loop_test (tests, test_no_frame_before_the_mask, 0, 2);
    tcase_add_test (tests, test_still_mask_outlasts_a_seek);
    tcase_add_test (tests, test_two_sources_loop);
    tcase_add_loop_test (tests, test_downstream_changes_caps_at_once, 0, 2);
    tcase_add_test (tests, test_branches_seek);
  }
  return suite;
}

TEST_MAIN (combine);
