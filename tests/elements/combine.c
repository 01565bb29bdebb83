/* Tests clcombine: its operations, and how it matches its inputs in time. */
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
  if (test_scope () != SCOPE_SMALL) {
    tcase_add_loop_test (tests, test_timing, 0, G_N_ELEMENTS (timings));
    tcase_add_test (tests, test_running_time_counts_not_timestamps);
    tcase_add_loop_test (tests, test_gap_keeps_the_last_frame, 0, 2);
    tcase_add_loop_test (tests, test_live_input_stalls, 0, 2);
    tcase_add_test (tests, test_branches_seek);
  }
  return suite;
}

TEST_MAIN (combine);
