/* Tests the base class of filters that look ahead, through those that change the frame rate:
 * awkward streams, breaks and latency. */
#include "tests/fixtures/retiming.h"

#include <gst/app/app.h>

/* How many outputs five inputs give, and how many inputs are held back. */
static const struct {
  const char *filter, *fields;
  guint outputs_of_five, held;
} filters[] = {
  { "cldeinterlace", "interlace-mode=interleaved", 10, 1 },
  { "cldeinterlace method=motion", "interlace-mode=interleaved", 10, 1 },
  { "clivtc", "interlace-mode=interleaved", 4, 4 },
  { "clinterpolate quality=fast ! video/x-raw,framerate=50/1", "interlace-mode=progressive", 10,
      1 },
};

typedef struct {
  const char *name;
  int count;
  const char *fields, *later_fields; /* the second, if any, from the fourth frame on */
  gboolean is_flat, has_no_times, is_uneven;
} Input;

/* Noise has a cut on every frame. */
static const Input inputs[] = {
  { "flat", 5, .is_flat = TRUE },
  { "one frame", 1 },
  { "cuts", 15 },
  { "no timestamps", 5, .has_no_times = TRUE },
  { "a variable rate", 10, "framerate=0/1", .is_uneven = TRUE },
  { "mixed", 10, "interlace-mode=mixed" },
  { "a new size", 10, .later_fields = "width=64,height=48" },
  /* These need kernels of their own. */
  { "1x1", 5, "width=1,height=1", .is_flat = TRUE },
  { "1x1 noise", 5, "width=1,height=1" },
};

static Picture *
draw (const char *filter_fields, const Input *input, int t)
{
  const char *fields = t >= 3 && input->later_fields ? input->later_fields : input->fields;
  Picture *picture = picture_new_random_with ("format=NV12,width=32,height=24,framerate=25/1,%s,%s",
      filter_fields, fields ? fields : "a=0");

  picture->interlaced |= picture->info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED && t % 3;
  for (int c = 0; c < picture->n_planes && input->is_flat; c++)
    for (gsize i = 0; i < plane_size (&picture->planes[c]); i++)
      picture->planes[c].samples[i] = c ? 128 : 16;
  return picture;
}

/* The caption of an input is its number. */
static void
push (Stream *stream, const Picture *picture, GstClockTime time, GstClockTime duration)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture->info);
  GstBuffer *buffer = picture_to_buffer (picture, layout_random ());

  GST_BUFFER_PTS (buffer) = time;
  GST_BUFFER_DURATION (buffer) = duration;
  gst_buffer_add_video_caption_meta (
      buffer, GST_VIDEO_CAPTION_TYPE_CEA608_RAW, (guint8[]){ stream->n_pushed, 0 }, 2);
  stream_push_buffer (stream, buffer, caps);
}

static void
count_captions (GstBuffer *buffer, guint *count)
{
  const GstVideoCaptionMeta *caption;
  gpointer state = NULL;

  while ((caption = (GstVideoCaptionMeta *) gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_VIDEO_CAPTION_META_API_TYPE))) {
    fail_unless_equals_int (caption->data[0], *count);
    ++*count;
  }
}

/* The outputs must cover the inputs' time with no hole or overlap. */
GST_START_TEST (test_every_input_is_accounted_for)
{
  const Input *input = &inputs[__i__ / G_N_ELEMENTS (filters)];
  gsize f = __i__ % G_N_ELEMENTS (filters);
  g_autoptr (Stream) stream = stream_new (filters[f].filter);
  g_autoptr (GPtrArray) clip = footage_new ();
  GstClockTime end = 0, reached = 0, duration = 0;
  guint outputs = 0, captions = 0;
  int width = 0;

  test_random_branch (__i__);
  for (int t = 0; t < input->count; t++) {
    duration =
        input->is_uneven ? test_random_int (1, 10) * 20 * GST_MSECOND : STREAM_FRAME_DURATION;
    g_ptr_array_add (clip, draw (filters[f].fields, input, t));
    push (stream, FRAME (clip, t), input->has_no_times ? GST_CLOCK_TIME_NONE : end,
        input->has_no_times ? GST_CLOCK_TIME_NONE : duration);
    end += duration;
  }
  gst_app_src_end_of_stream (GST_APP_SRC (stream->source));

  for (GstSample *next; (next = stream_pull (stream, NULL)); outputs++) {
    g_autoptr (GstSample) sample = next;
    g_autoptr (Picture) found = picture_from_sample (sample);
    GstBuffer *buffer = gst_sample_get_buffer (sample);

    fail_unless (input->has_no_times || buffer->pts == reached,
        "%s, %s: frame %u is at %" GST_TIME_FORMAT " after %" GST_TIME_FORMAT, filters[f].filter,
        input->name, outputs, GST_TIME_ARGS (buffer->pts), GST_TIME_ARGS (reached));
    reached += buffer->duration;
    width = found->info.width;
    count_captions (buffer, &captions);
    if (input->is_flat)
      assert_picture_equal (FRAME (clip, 0), found, "%s, %s", filters[f].filter, input->name);
  }
  fail_unless (reached >= end && reached < end + duration, "%s, %s: it ends at %" GST_TIME_FORMAT,
      filters[f].filter, input->name, GST_TIME_ARGS (reached));
  fail_unless_equals_int (width, FRAME (clip, input->count - 1)->info.width);
  fail_unless_equals_int (captions, input->count);
  if (!input->is_uneven)
    fail_unless_equals_int (outputs, (input->count * filters[f].outputs_of_five + 4) / 5);
}
GST_END_TEST;

/* Two shots that differ only in brightness are no cut, so only the break keeps them apart. */
GST_START_TEST (test_nothing_is_mixed_across_a_break)
{
  gsize f = __i__ / 2;
  gboolean is_marked = __i__ % 2;
  g_autoptr (Stream) stream = stream_new (filters[f].filter);
  g_autoptr (GPtrArray) shots = footage_film (&(Scene){ .brightening = 0.02 }, 2,
      "format=NV12,width=32,height=24,framerate=25/1,%s", filters[f].fields);

  for (guint t = 0; t < 10; t++) {
    g_autoptr (GstCaps) caps = gst_video_info_to_caps (&FRAME (shots, t / 5)->info);
    GstBuffer *buffer = picture_to_buffer (FRAME (shots, t / 5), LAYOUT_DEFAULT);

    GST_BUFFER_PTS (buffer) = t * STREAM_FRAME_DURATION + (is_marked ? 0 : t / 5 * GST_SECOND);
    if (is_marked && t == 5)
      GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
    stream_push_buffer (stream, buffer, caps);
  }
  gst_app_src_end_of_stream (GST_APP_SRC (stream->source));
  for (guint t = 0; t < 2 * filters[f].outputs_of_five; t++) {
    g_autoptr (Picture) found = stream_pull_picture (stream);

    assert_picture_near (FRAME (shots, t / filters[f].outputs_of_five), found, f == 1,
        "%s, frame %u", filters[f].filter, t);
  }
  fail_if (stream_pull (stream, NULL));
}
GST_END_TEST;

GST_START_TEST (test_a_camera_waits_no_longer_than_the_latency)
{
  g_autoptr (Stream) stream = stream_new (filters[__i__].filter);
  g_autoptr (Picture) picture = draw (filters[__i__].fields, inputs, 0);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (stream->sink, "sink");
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime latency;

  g_object_set (stream->source, "is-live", TRUE, "min-latency", (gint64) 0, NULL);
  for (guint t = 0; t < 5 + filters[__i__].held; t++)
    stream_push (stream, picture, LAYOUT_DEFAULT);
  for (guint t = 0; t < filters[__i__].outputs_of_five; t++)
    picture_free (stream_pull_picture (stream));
  fail_unless (gst_pad_peer_query (pad, query));
  gst_query_parse_latency (query, NULL, &latency, NULL);
  fail_unless_equals_clocktime (latency, filters[__i__].held * STREAM_FRAME_DURATION);
}
GST_END_TEST;

/* The segment stops within the second frame's first field, and a decoder has clipped that frame. */
GST_START_TEST (test_a_field_past_the_stop_does_not_show)
{
  static const GstClockTime durations[] = { 20 * GST_MSECOND, 20 * GST_MSECOND, 10 * GST_MSECOND };
  g_autoptr (Stream) stream = stream_new (filters[0].filter);
  g_autoptr (Picture) picture = draw (filters[0].fields, inputs, 0);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture->info);
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.stop = 50 * GST_MSECOND;
  g_object_set (stream->source, "handle-segment-change", TRUE, NULL);
  stream_start (stream);
  for (GstClockTime time = 0; time < segment.stop; time += STREAM_FRAME_DURATION) {
    g_autoptr (GstBuffer) buffer = picture_to_buffer (picture, LAYOUT_DEFAULT);
    g_autoptr (GstSample) sample = NULL;

    GST_BUFFER_PTS (buffer) = time;
    GST_BUFFER_DURATION (buffer) = MIN (STREAM_FRAME_DURATION, segment.stop - time);
    sample = gst_sample_new (buffer, caps, &segment, NULL);
    gst_app_src_push_sample (GST_APP_SRC (stream->source), sample);
  }
  gst_app_src_end_of_stream (GST_APP_SRC (stream->source));
  for (gsize i = 0; i < G_N_ELEMENTS (durations); i++) {
    g_autoptr (GstSample) sample = stream_pull (stream, NULL);

    fail_unless_equals_clocktime (gst_sample_get_buffer (sample)->duration, durations[i]);
  }
  fail_if (stream_pull (stream, NULL));
}
GST_END_TEST;

GST_START_TEST (test_another_speed_announces_another_duration)
{
  g_autoptr (GstElement) filter = gst_element_factory_make ("clinterpolate", NULL);
  g_autoptr (GstBus) bus = gst_bus_new ();
  g_autoptr (GstMessage) message = NULL;

  gst_element_set_bus (filter, bus);
  g_object_set (filter, "rate", 0.5, NULL);
  message = gst_bus_pop_filtered (bus, GST_MESSAGE_DURATION_CHANGED);
  fail_unless (message != NULL);
  g_object_set (filter, "rate", 0.5, "qos", FALSE, NULL);
  fail_if (gst_bus_have_pending (bus));
}
GST_END_TEST;

static Suite *
window_suite (void)
{
  Suite *suite = suite_create ("window");
  TCase *tests = footage_case_new (suite);
  int n_filters = G_N_ELEMENTS (filters);

  tcase_add_loop_test (tests, test_every_input_is_accounted_for, 0,
      n_filters * (G_N_ELEMENTS (inputs) - (test_scope () == SCOPE_DEFAULT ? 2 : 0)));
  tcase_add_loop_test (tests, test_nothing_is_mixed_across_a_break, 0, 2 * n_filters);
  tcase_add_loop_test (tests, test_a_camera_waits_no_longer_than_the_latency, 0, n_filters);
  tcase_add_test (tests, test_a_field_past_the_stop_does_not_show);
  tcase_add_test (tests, test_another_speed_announces_another_duration);
  return suite;
}

TEST_MAIN (window);
