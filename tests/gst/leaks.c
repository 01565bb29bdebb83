/* Nothing of one stream shows in another's padding, and no packet keeps frames alive. */
#include "tests/harness/pipeline.h"

#include <gst/opencl/opencl.h>

/* Asserts that every byte which holds no sample is 0. The picture is progressive. */
static void
assert_clear_padding (GstBuffer *buffer, const GstVideoInfo *info, const char *chain)
{
  g_autofree guint8 *bytes = NULL;
  gsize size;

  gst_buffer_extract_dup (buffer, 0, G_MAXSSIZE, (gpointer *) &bytes, &size);
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (info); c++) {
    gsize row_bytes =
        (gsize) GST_VIDEO_INFO_COMP_WIDTH (info, c) * GST_VIDEO_INFO_COMP_PSTRIDE (info, c);

    for (gsize y = 0; y < (gsize) GST_VIDEO_INFO_COMP_HEIGHT (info, c); y++)
      memset (bytes + info->offset[GST_VIDEO_INFO_COMP_PLANE (info, c)] +
              y * GST_VIDEO_INFO_COMP_STRIDE (info, c),
          0, row_bytes);
  }
  for (gsize i = 0; i < size; i++)
    fail_unless (bytes[i] == 0, "%s on %dx%d %s left %u in byte %zu (%s)", chain, info->width,
        info->height, GST_VIDEO_INFO_NAME (info), bytes[i], i, test_conditions ());
}

static const struct {
  const char *format;
  int width, height;
} sizes[] = { { "I420", 61, 63 }, { "Y42B", 61, 64 }, { "NV12", 62, 63 } };

GST_START_TEST (padding_is_zeros_in_memory_that_another_stream_used)
{
  /* From a kernel, from a copy on the host, and from a source that fills our pool. */
  static const char *const chains[] = { "clsepia", "identity drop-allocation=true ! clupload",
    "clupload" };
  const char *format = sizes[__i__ / 2].format;
  g_autoptr (Stream) other = stream_new ("clupload");
  g_autoptr (Picture) secret = picture_new_random_with ("format=%s,width=64,height=64", format);

  use_transfer (__i__);
  for (guint i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (Pipeline) pipeline = NULL;
    g_autoptr (GstSample) sample = NULL;
    GstVideoInfo info;

    /* Frames of 64x64 take the same number of bytes, and leave them in the context's free memory.
     */
    for (int frame = 0; frame < 6; frame++)
      picture_free (stream_filter (other, secret, LAYOUT_DEFAULT));
    /* Newer versions of videotestsrc copy a still pattern, with undefined padding of their own. */
    pipeline = pipeline_new ("videotestsrc pattern=ball num-buffers=6 ! "
                             "video/x-raw,format=%s,width=%d,height=%d ! %s ! fakesink name=sink",
        format, sizes[__i__ / 2].width, sizes[__i__ / 2].height, chains[i]);
    fail_unless (pipeline_play (pipeline));
    g_object_get (pipeline_element (pipeline, "sink"), "last-sample", &sample, NULL);
    gst_video_info_from_caps (&info, gst_sample_get_caps (sample));
    fail_unless_equals_int (info.size, secret->info.size);
    assert_clear_padding (gst_sample_get_buffer (sample), &info, chains[i]);
    pipeline_stop (pipeline);
  }
}
GST_END_TEST;

static GstBuffer *
get_last_buffer (const char *chain)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new ("videotestsrc num-buffers=3 ! video/x-raw,format=I420,width=64,height=48 ! "
                    "clopticalflow method=horn-schunck ! clhistory ! %s ! fakesink name=sink",
          chain);
  g_autoptr (GstSample) sample = NULL;

  fail_unless (pipeline_play (pipeline));
  g_object_get (pipeline_element (pipeline, "sink"), "last-sample", &sample, NULL);
  pipeline_stop (pipeline);
  return gst_buffer_ref (gst_sample_get_buffer (sample));
}

GST_START_TEST (history_and_flow_stop_at_an_encoder)
{
  g_autoptr (GstBuffer) raw = get_last_buffer ("identity");
  g_autoptr (GstBuffer) scaled = get_last_buffer ("videoscale ! video/x-raw,width=8,height=6");
  g_autoptr (GstBuffer) packet = get_last_buffer ("jpegenc");
  GType history = g_type_from_name ("GstCLHistoryMetaAPI");

  fail_unless (gst_buffer_get_meta (raw, history) && gst_cl_buffer_get_flow (raw, NULL, NULL));
  fail_unless (
      !gst_buffer_get_meta (scaled, history) && gst_cl_buffer_get_flow (scaled, NULL, NULL));
  fail_if (gst_buffer_get_meta (packet, history) || gst_cl_buffer_get_flow (packet, NULL, NULL));
}
GST_END_TEST;

static Suite *
leaks_suite (void)
{
  Suite *suite = suite_create ("leaks");
  TCase *tests = test_case_new (suite);

  tcase_add_loop_test (
      tests, padding_is_zeros_in_memory_that_another_stream_used, 0, 2 * G_N_ELEMENTS (sizes));
  tcase_add_test (tests, history_and_flow_stop_at_an_encoder);
  return suite;
}

TEST_MAIN (leaks);
