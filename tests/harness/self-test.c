/* Tests the harness that the other tests trust, against GStreamer's own unpacking. */
#include "harness.h"

/* Unpacked pixels are A, then the three others, of 8 or 16 bits. */
static void
assert_unpacks_to (const Picture *picture, GstBuffer *buffer)
{
  const GstVideoFormatInfo *format = picture->info.finfo;
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  int bits = (int) gst_video_format_get_info (format->unpack_format)->bits;
  int left = crop ? (int) crop->x : 0, top = crop ? (int) crop->y : 0;
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, &picture->info, buffer, GST_MAP_READ));
  g_autofree guint16 *line = g_new0 (guint16, (gsize) 4 * frame.info.width);
  for (int y = 0; y < picture->info.height; y++) {
    format->unpack_func (format, GST_VIDEO_PACK_FLAG_NONE, line, frame.data, frame.info.stride, 0,
        top + y, frame.info.width);
    for (int x = 0; x < picture->info.width; x++)
      for (int c = 0; c < picture->n_planes; c++) {
        int index = 4 * (left + x) + (c + 1) % 4;
        int found =
            (bits == 8 ? ((guint8 *) line)[index] : line[index]) >> (bits - format->depth[c]);
        double wanted = SAMPLE (&picture->planes[c], x >> format->w_sub[c], y >> format->h_sub[c]);

        if (found != wanted)
          ck_abort_msg ("%s, component %d at (%d, %d): wrote %g, unpacked %d (%s)", format->name, c,
              x, y, wanted, found, test_conditions ());
      }
  }
  gst_video_frame_unmap (&frame);
}

GST_START_TEST (test_buffers_agree_with_unpack_func)
{
  for (int i = 0; i < N_FORMATS; i++)
    for (Layout layout = 0; layout < N_LAYOUTS; layout++) {
      g_autoptr (Picture) picture =
          picture_new_random (test_formats[i], test_random_int (1, 40), test_random_int (1, 20));
      g_autoptr (GstBuffer) buffer = picture_to_buffer (picture, layout);

      assert_unpacks_to (picture, buffer);

      g_autoptr (Picture) back = picture_from_buffer (buffer, &picture->info);
      assert_picture_equal (picture, back, "the %s layout", layout_name (layout));
    }
}
GST_END_TEST;

GST_START_TEST (test_comparison_names_the_sample)
{
  g_autoptr (Picture) wanted = picture_new_random (GST_VIDEO_FORMAT_I420, 9, 7);
  g_autoptr (Picture) found = picture_copy (wanted);

  SAMPLE (&wanted->planes[2], 4, 3) = 100.75;
  SAMPLE (&found->planes[2], 4, 3) = 102;

  g_autofree char *strict = picture_difference (wanted, found, 1);
  g_autofree char *lenient = picture_difference (wanted, found, 2);
  fail_unless_equals_string (
      strict, "I420 9x7 bt601, V at (4, 3): wanted 100.750 within 1, found 102");
  fail_unless (lenient == NULL);
}
GST_END_TEST;

GST_START_TEST (test_stream_carries_frames_then_an_error)
{
  g_autoptr (Stream) stream = stream_new ("identity error-after=2");
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_NV12, 9, 7);
  g_autoptr (Picture) found = stream_filter (stream, picture, LAYOUT_PADDED);
  g_autoptr (GError) error = NULL;

  assert_picture_equal (picture, found, "identity");
  stream_push (stream, picture, LAYOUT_DEFAULT);
  fail_if (stream_finish (stream, &error));
  fail_unless (g_error_matches (error, GST_CORE_ERROR, GST_CORE_ERROR_FAILED));
}
GST_END_TEST;

static Suite *
self_test_suite (void)
{
  Suite *suite = suite_create ("self-test");
  TCase *tests = test_case_new (suite);

  tcase_add_test (tests, test_buffers_agree_with_unpack_func);
  tcase_add_test (tests, test_comparison_names_the_sample);
  tcase_add_test (tests, test_stream_carries_frames_then_an_error);
  return suite;
}

TEST_MAIN (self_test);
