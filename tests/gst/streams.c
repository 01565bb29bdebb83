/* Tests what decoders and cameras send besides pixels: layouts, new caps, times, flags and metas.
 */
#include "tests/reference/reference.h"

#include <gst/check/gstharness.h>

#define POINT "clsepia amount=0.6"
#define WINDOW "clgaussian sigma=1"
#define CHAIN "clgamma gamma=1.7 ! " POINT

static Picture *
small_picture (void)
{
  return picture_new_random (GST_VIDEO_FORMAT_NV12, 45, 14);
}

/* An appsink asks for no video meta, so an application reads the bytes by the caps alone. */
static Picture *
pull_plain_picture (Stream *stream)
{
  g_autoptr (GstSample) sample = stream_pull (stream, NULL);
  GstVideoInfo info;

  fail_unless (sample && gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));

  g_autoptr (GstBuffer) bare =
      gst_buffer_copy_region (gst_sample_get_buffer (sample), GST_BUFFER_COPY_MEMORY, 0, -1);
  fail_unless_equals_uint64 (gst_buffer_get_size (bare), info.size);
  return picture_from_buffer (bare, &info);
}

GST_START_TEST (test_any_layout_in_default_layout_out)
{
  static const char *const filters[] = { POINT, WINDOW };

  test_use_variant (__i__);
  for (gsize f = 0; f < G_N_ELEMENTS (filters); f++) {
    g_autoptr (Stream) stream = stream_new (filters[f]);

    /* The layout changes from buffer to buffer under the same caps. */
    for (int i = 0; i < test_count (1, 4, 4) * N_LAYOUTS; i++) {
      g_autoptr (Picture) picture =
          picture_new_random (i / N_LAYOUTS < 2 ? GST_VIDEO_FORMAT_NV12 : GST_VIDEO_FORMAT_RGBA,
              i / N_LAYOUTS % 2 ? 128 : 45, 14);

      stream_push (stream, picture, i % N_LAYOUTS);

      g_autoptr (Picture) found = pull_plain_picture (stream);
      assert_matches_reference (filters[f], picture, found, layout_name (i % N_LAYOUTS));
    }
  }
}
GST_END_TEST;

/* Large enough for the copy to be shared between threads. */
GST_START_TEST (test_1080_rows_coded_as_1088)
{
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_NV12, 1920, 1080);

  test_use_variant (__i__);

  g_autoptr (Stream) stream = stream_new (WINDOW);
  assert_stream_matches_reference (stream, picture, LAYOUT_CODED);
}
GST_END_TEST;

/* A bottom-up bitmap starts at its last row. */
GST_START_TEST (test_negative_stride)
{
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_RGBA, 45, 14);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture->info);
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, picture->info.size, NULL);
  gsize offsets[GST_VIDEO_MAX_PLANES] = { picture->info.size - picture->info.stride[0] };
  int strides[GST_VIDEO_MAX_PLANES] = { -picture->info.stride[0] };

  test_use_variant (__i__);
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_RGBA,
      picture->info.width, picture->info.height, 1, offsets, strides);
  picture_write (picture, buffer, GST_MAP_WRITE);

  g_autoptr (Stream) stream = stream_new (POINT);
  stream_push_buffer (stream, buffer, caps);

  g_autoptr (Picture) found = pull_plain_picture (stream);
  assert_matches_reference (POINT, picture, found, "bottom-up");
}
GST_END_TEST;

/* Takes the buffer. Returns the text of the error that it must cause. */
static char *
refusal (const char *filter, GstBuffer *buffer, const GstVideoInfo *info)
{
  g_autoptr (Stream) stream = stream_new (filter);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (info);
  g_autoptr (GError) error = NULL;

  stream_push_buffer (stream, buffer, caps);

  g_autoptr (GstSample) sample = stream_pull (stream, &error);
  fail_unless (!sample && error, "%s took a buffer that does not hold its frame", filter);
  return g_strdup (error->message);
}

/* A tightly packed array of odd width, where GStreamer rounds each row up to four bytes. */
GST_START_TEST (test_small_buffer_is_an_error)
{
  static const char *const filters[] = { POINT, "clupload" };
  static const char *const numbers[] = { "6666", "6688", "304" };
  GstVideoInfo info;

  test_use_variant (__i__);
  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_RGB, 101, 22);
  for (gsize f = 0; f < G_N_ELEMENTS (filters); f++) {
    g_autofree char *text = refusal (filters[f], gst_buffer_new_allocate (NULL, 6666, NULL), &info);

    for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
      fail_unless (strstr (text, numbers[i]) != NULL, "no %s in \"%s\"", numbers[i], text);
  }
}
GST_END_TEST;

GST_START_TEST (test_metas_that_leave_the_buffer_are_errors)
{
  g_autoptr (Picture) picture = small_picture ();
  GstBuffer *broken[] = {
    picture_to_buffer (picture, LAYOUT_PADDED),
    picture_to_buffer (picture, LAYOUT_PADDED),
    picture_to_buffer (picture, LAYOUT_PER_PLANE),
    picture_to_buffer (picture, LAYOUT_CROPPED),
    picture_to_buffer (picture, LAYOUT_PADDED),
    gst_buffer_new (),
  };

  test_use_variant (__i__);
  gst_buffer_get_video_meta (broken[0])->stride[1] += 1000;
  gst_buffer_get_video_meta (broken[1])->offset[1] += 100000;
  gst_buffer_get_video_meta (broken[2])->stride[0] += 1000;
  gst_buffer_get_video_crop_meta (broken[3])->y += 1000;
  gst_buffer_get_video_meta (broken[4])->stride[0] *= -1;
  for (gsize i = 0; i < G_N_ELEMENTS (broken); i++) {
    g_autofree char *filter = g_strdup_printf (POINT " name=case%" G_GSIZE_FORMAT, i);

    g_free (refusal (filter, broken[i], &picture->info));
  }
}
GST_END_TEST;

/* Nothing is read until all is pushed, so frames of the old caps are still on their way. */
GST_START_TEST (test_caps_change_mid_stream)
{
  static const char *const fields[] = {
    "format=NV12,width=45,height=14",
    "format=NV12,width=90,height=40",
    "format=NV12,width=40,height=90",
    "format=RGBA,width=40,height=90",
    "format=NV12,width=45,height=14,colorimetry=bt709",
    "format=NV12,width=45,height=14,colorimetry=(string)1:4:0:0",
    "format=NV12,width=45,height=16,interlace-mode=interleaved",
    "format=NV12,width=1,height=1",
  };
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);

  test_use_variant (__i__);

  g_autoptr (Stream) stream = stream_new (CHAIN " ! queue");
  for (guint i = 0; i < 2 * G_N_ELEMENTS (fields); i++) {
    g_ptr_array_add (inputs, picture_new_random_with ("%s", fields[i / 2]));
    stream_push (stream, inputs->pdata[i], layout_random ());
  }
  for (guint i = 0; i < inputs->len; i++) {
    g_autoptr (Picture) found = pull_plain_picture (stream);
    g_autoptr (Picture) wanted = filter_step_by_step (CHAIN, inputs->pdata[i]);

    assert_picture_equal (wanted, found, "frame %u, of %s", i, fields[i / 2]);
    fail_unless (gst_video_info_is_equal (&wanted->info, &found->info));
  }
}
GST_END_TEST;

GST_START_TEST (test_times_and_flags_are_kept)
{
  static const struct {
    GstClockTime pts, duration;
    GstBufferFlags flags;
  } frames[] = {
    { 0, 33 * GST_MSECOND, GST_BUFFER_FLAG_DISCONT },
    { 33 * GST_MSECOND, 7, GST_BUFFER_FLAG_MARKER },
    { 5 * GST_SECOND, GST_CLOCK_TIME_NONE, GST_BUFFER_FLAG_DISCONT },
    { 5 * GST_SECOND, GST_SECOND, (GstBufferFlags) GST_VIDEO_BUFFER_FLAG_TFF },
    { GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE, GST_BUFFER_FLAG_CORRUPTED },
  };
  g_autoptr (Stream) stream = stream_new (CHAIN);

  for (guint i = 0; i < G_N_ELEMENTS (frames); i++) {
    g_autoptr (Picture) picture =
        picture_new_random_with ("format=NV12,width=45,height=14,framerate=0/1");
    g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture->info);
    GstBuffer *in = picture_to_buffer (picture, LAYOUT_DEFAULT);

    GST_BUFFER_PTS (in) = frames[i].pts;
    GST_BUFFER_DURATION (in) = frames[i].duration;
    GST_BUFFER_OFFSET (in) = 100 + i;
    GST_BUFFER_FLAGS (in) = frames[i].flags;
    stream_push_buffer (stream, in, caps);

    g_autoptr (GstSample) sample = stream_pull (stream, NULL);
    GstBuffer *out = gst_sample_get_buffer (sample);
    fail_unless_equals_clocktime (GST_BUFFER_PTS (out), frames[i].pts);
    fail_unless_equals_clocktime (GST_BUFFER_DURATION (out), frames[i].duration);
    fail_unless_equals_uint64 (GST_BUFFER_OFFSET (out), 100 + i);
    fail_unless_equals_int_hex (
        GST_BUFFER_FLAGS (out) & ~GST_BUFFER_FLAG_TAG_MEMORY, frames[i].flags);
  }
  stream_finish (stream, NULL);
}
GST_END_TEST;

static GstPadProbeReturn
note_gap (GstPad *pad, GstPadProbeInfo *info, gpointer time)
{
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_GAP)
    gst_event_parse_gap (info->data, time, NULL);
  return GST_PAD_PROBE_OK;
}

/* videorate flags its repeats as gaps, and they hold a picture like any other. */
GST_START_TEST (test_gaps)
{
  GstClockTime gap_time = GST_CLOCK_TIME_NONE;
  g_autoptr (Stream) stream = stream_new (POINT);
  g_autoptr (Picture) picture = small_picture ();
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture->info);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (stream->sink, "sink");
  GstBuffer *repeat = picture_to_buffer (picture, LAYOUT_DEFAULT);

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, note_gap, &gap_time, NULL);
  assert_stream_matches_reference (stream, picture, LAYOUT_DEFAULT);
  gst_element_send_event (stream->source, gst_event_new_gap (GST_SECOND, GST_SECOND));
  GST_BUFFER_PTS (repeat) = 2 * GST_SECOND;
  GST_BUFFER_FLAG_SET (repeat, GST_BUFFER_FLAG_GAP);
  stream_push_buffer (stream, repeat, caps);

  g_autoptr (Picture) found = stream_pull_picture (stream);
  assert_matches_reference (POINT, picture, found, "flagged as a gap");
  fail_unless_equals_clocktime (gap_time, GST_SECOND);
}
GST_END_TEST;

static const char *const chains[] = { CHAIN, "clupload ! " CHAIN " ! cldownload", "clgamma" };

GST_START_TEST (test_caps_fields_are_kept)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (
      "video/x-raw,format=P010_10LE,width=45,height=14,framerate=24000/1001,"
      "pixel-aspect-ratio=4/3,interlace-mode=progressive,chroma-site=mpeg2,colorimetry=bt2100-pq,"
      "mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:16450:10000000:1,"
      "content-light-level=(string)1000:400");
  g_autoptr (Stream) stream = stream_new (chains[__i__]);
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_P010_10LE, 45, 14);

  stream_push_buffer (stream, picture_to_buffer (picture, LAYOUT_DEFAULT), caps);

  g_autoptr (GstSample) sample = stream_pull (stream, NULL);
  gst_check_caps_equal (gst_sample_get_caps (sample), caps);
}
GST_END_TEST;

/* These are tagged with nothing, with video, and with video, size and orientation. More frames
 * pass than a pool holds, so a meta that stayed on a recycled buffer would be counted. */
GST_START_TEST (test_metas_are_kept)
{
  static const guint8 caption[] = { 0xfc, 0x94, 0x2c };
  g_autoptr (Stream) stream = stream_new (chains[__i__]);
  g_autoptr (Picture) picture = small_picture ();
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture->info);

  for (guint i = 0; i < 10; i++) {
    GstBuffer *in = picture_to_buffer (picture, i % 2 ? LAYOUT_PADDED : LAYOUT_DEFAULT);

    gst_buffer_add_reference_timestamp_meta (in, caps, i, 0);
    gst_buffer_add_video_caption_meta (
        in, GST_VIDEO_CAPTION_TYPE_CEA708_RAW, caption, sizeof caption);
    gst_buffer_add_video_region_of_interest_meta (in, "face", i, 2, 3, 4);
    stream_push_buffer (stream, in, caps);

    g_autoptr (GstSample) sample = stream_pull (stream, NULL);
    GstBuffer *out = gst_sample_get_buffer (sample);
    fail_unless_equals_int (gst_buffer_get_n_meta (out, GST_REFERENCE_TIMESTAMP_META_API_TYPE), 1);
    fail_unless_equals_int (gst_buffer_get_n_meta (out, GST_VIDEO_CAPTION_META_API_TYPE), 1);
    fail_unless_equals_int (
        gst_buffer_get_n_meta (out, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 1);
    fail_unless (gst_buffer_get_n_meta (out, GST_VIDEO_META_API_TYPE) <= 1);
    fail_unless_equals_uint64 (gst_buffer_get_reference_timestamp_meta (out, NULL)->timestamp, i);
    fail_unless_equals_int (gst_buffer_get_video_region_of_interest_meta (out)->x, i);
  }
}
GST_END_TEST;

/* The rectangle starts in the middle of a chroma block, and of a packed pair of pixels. */
GST_START_TEST (test_crop_at_odd_offsets)
{
  g_autoptr (Stream) stream = stream_new ("clupload");

  test_use_variant (__i__);
  for (int i = 0; i < 2 * N_FORMATS; i++) {
    g_autoptr (Picture) even = picture_new_random (test_formats[i / 2], 20 + i % 2, 9);
    g_autoptr (GstCaps) caps = gst_video_info_to_caps (&even->info);
    GstBuffer *buffer = picture_to_buffer (even, LAYOUT_CROPPED);

    gst_buffer_get_video_crop_meta (buffer)->x--;
    gst_buffer_get_video_crop_meta (buffer)->y--;

    g_autoptr (Picture) wanted = picture_from_buffer (buffer, &even->info);
    stream_push_buffer (stream, buffer, caps);

    g_autoptr (Picture) found = pull_plain_picture (stream);
    assert_picture_equal (wanted, found, "a crop at odd offsets");
  }
}
GST_END_TEST;

/* Such a frame has a fourth row of chroma, which only GStreamer's unpacking reads. */
GST_START_TEST (test_last_line_of_six_interlaced_has_its_colour)
{
  static const char *const filters[] = { "clupload", POINT, WINDOW, "clgaussian sigma=5" };
  g_autoptr (Picture) flat =
      picture_new_random_with ("format=NV12,width=21,height=6,interlace-mode=interleaved");

  test_use_variant (__i__);
  for (int c = 0; c < flat->n_planes; c++)
    for (gsize i = 0; i < plane_size (&flat->planes[c]); i++)
      flat->planes[c].samples[i] = 100 + 20 * c;

  for (gsize f = 0; f < G_N_ELEMENTS (filters); f++) {
    g_autofree char *line = g_strconcat (
        filters[f], " ! videoconvert chroma-mode=none dither=none ! video/x-raw,format=AYUV", NULL);
    g_autoptr (Picture) found = filter_picture (line, flat, LAYOUT_DEFAULT);

    for (int c = 1; c < 3; c++)
      for (int x = 0; x < flat->info.width; x++)
        fail_unless (SAMPLE (&found->planes[c], x, 5) == SAMPLE (&found->planes[c], x, 3),
            "%s: the last line has another colour (%s)", filters[f], test_conditions ());
  }
}
GST_END_TEST;

#define CROP "videocrop left=6 top=4 right=3 bottom=2"

/* videocrop attaches a meta where the next element takes one, and copies where it does not. */
GST_START_TEST (test_around_videocrop)
{
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_NV12, 54, 20);

  test_use_variant (__i__);

  g_autoptr (Picture) toned = filter_step_by_step (POINT, picture);
  g_autoptr (Picture) cut = filter_picture (CROP, toned, LAYOUT_DEFAULT);
  g_autoptr (Picture) wanted = filter_step_by_step (WINDOW, cut);
  g_autoptr (Stream) stream = stream_new (POINT " ! " CROP " ! " WINDOW);
  for (int i = 0; i < 4; i++) {
    stream_push (stream, picture, LAYOUT_DEFAULT);

    g_autoptr (Picture) found = pull_plain_picture (stream);
    assert_picture_equal (wanted, found, "%s, frame %d", stream->description, i);
  }
}
GST_END_TEST;

/* Whatever a filter asks of videocrop, a sink that takes no crop meta must never get one. */
GST_START_TEST (test_crop_is_applied_at_neutral_too)
{
  static const char *const amounts[] = { "0", "0.5", "0.5", "0", "0", "1" };

  test_use_variant (__i__);

  g_autoptr (Stream) stream = stream_new (CROP " ! clsepia name=sepia");
  for (gsize i = 0; i < G_N_ELEMENTS (amounts); i++) {
    g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_NV12, 54, 20);
    g_autoptr (Picture) cut = filter_picture (CROP, picture, LAYOUT_DEFAULT);
    g_autofree char *filter = g_strconcat ("clsepia amount=", amounts[i], NULL);

    gst_util_set_object_arg (G_OBJECT (stream_element (stream, "sepia")), "amount", amounts[i]);
    stream_push (stream, picture, LAYOUT_DEFAULT);

    g_autoptr (Picture) found = pull_plain_picture (stream);
    assert_matches_reference (filter, cut, found, "after videocrop");
  }
}
GST_END_TEST;

static GstPadProbeReturn
begin_flush (GstPad *pad, GstPadProbeInfo *probe, gpointer harness)
{
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  return GST_PAD_PROBE_REMOVE;
}

/* Downstream wants another size, and a seek may come while the element asks for it. Without one,
 * downstream wants what the element cannot give. */
GST_START_TEST (test_only_a_real_refusal_of_caps_warns)
{
  const gboolean seeks = __i__ / 2;
  GstHarness *harness =
      gst_harness_new_parse (__i__ % 2 ? "cladapt filters=clcolorspace" : "clcolorspace");
  g_autoptr (GstPad) output = gst_pad_get_peer (harness->sinkpad);
  g_autoptr (GstBus) bus = gst_bus_new ();
  g_autoptr (GstMessage) warning = NULL;

  gst_element_set_bus (harness->element, bus);
  gst_harness_set_src_caps_str (harness, "video/x-raw, format=GRAY8, width=8, height=8");
  fail_unless_equals_int (
      gst_harness_push (harness, gst_harness_create_buffer (harness, 64)), GST_FLOW_OK);
  gst_harness_set_sink_caps_str (harness, seeks ? "video/x-raw, width=4" : "audio/x-raw");
  if (seeks)
    gst_pad_add_probe (output, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, begin_flush, harness, NULL);
  fail_unless_equals_int (gst_harness_push (harness, gst_harness_create_buffer (harness, 64)),
      seeks ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED);
  warning = gst_bus_pop_filtered (bus, GST_MESSAGE_WARNING);
  fail_unless_equals_int (warning == NULL, seeks);
  gst_bus_set_flushing (bus, TRUE);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
streams_suite (void)
{
  Suite *suite = suite_create ("streams");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  tcase_add_loop_test (
      tests, test_any_layout_in_default_layout_out, 0, test_count (2, N_VARIANTS, N_VARIANTS));
  tcase_add_loop_test (tests, test_around_videocrop, 0, 2);
  if (test_scope () == SCOPE_SMALL)
    return suite;

  tcase_add_loop_test (tests, test_1080_rows_coded_as_1088, 0, 2);
  tcase_add_loop_test (tests, test_crop_at_odd_offsets, 0, 2);
  test_add_sampled_loop (tests, test_last_line_of_six_interlaced_has_its_colour, 0, 2);
  tcase_add_loop_test (tests, test_negative_stride, 0, 2);
  tcase_add_loop_test (tests, test_small_buffer_is_an_error, 0, 2);
  tcase_add_loop_test (tests, test_metas_that_leave_the_buffer_are_errors, 0, 2);
  test_add_sampled_loop (tests, test_caps_change_mid_stream, 0, 2);
  tcase_add_loop_test (tests, test_only_a_real_refusal_of_caps_warns, 0, 4);
  tcase_add_test (tests, test_times_and_flags_are_kept);
  tcase_add_test (tests, test_gaps);
  tcase_add_loop_test (tests, test_caps_fields_are_kept, 0, G_N_ELEMENTS (chains));
  tcase_add_loop_test (tests, test_metas_are_kept, 0, G_N_ELEMENTS (chains));
  tcase_add_loop_test (tests, test_crop_is_applied_at_neutral_too, 0, 2);
  return suite;
}

TEST_MAIN (streams);
