/* Tests what clcolorspace negotiates, and what it does with buffers and metas. */
#include "tests/harness/harness.h"

#include <gst/check/gstharness.h>

#define RAW "video/x-raw,framerate=25/1,"
#define SD "width=720,height=576,pixel-aspect-ratio=16/15"
#define SMALL "width=16,height=8"
#define HDR10 "format=P010_10LE,colorimetry=bt2100-pq,content-light-level=(string)900:200," SMALL

/* Negotiation needs no frame, so these tests compile no kernel. */
static GstCaps *
negotiate (const char *element, const char *from, const char *allowed)
{
  GstHarness *harness = gst_harness_new (element);
  GstCaps *result;

  gst_harness_set_sink_caps_str (harness, allowed);
  gst_harness_set_src_caps_str (harness, from);
  result = gst_pad_get_current_caps (harness->sinkpad);
  gst_harness_teardown (harness);
  fail_unless (result != NULL, "%s found no way from %s to %s", element, from, allowed);
  return result;
}

GST_START_TEST (test_choices)
{
  /* The input, what the peer allows, and fields that the output must have. */
  static const char *const cases[][3] = {
    { "format=NV12," SMALL, "format={RGBA,I420,NV12}", "format=NV12" },
    { "format=NV12," SMALL, "format={GRAY8,RGBA,Y444,I420_10LE,I420}", "format=I420" },
    { "format=RGBA," SMALL, "format={NV12,RGBx,AYUV}", "format=AYUV" },
    { "format=RGB," SMALL, "format={NV12,ARGB64,BGRA,BGRx}", "format=BGRx" },
    { "format=P010_10LE," SMALL, "format={NV12,I420_12LE}", "format=I420_12LE" },
    { "format=GRAY8," SMALL, "format={RGB,GRAY16_LE}", "format=GRAY16_LE" },
    { "format=I420,width=1280,height=720", "width=640,height=360",
        "colorimetry=bt709,chroma-site=mpeg2" },
    { "format=RGB,width=1280,height=720", "format=NV12",
        "colorimetry=(string)2:3:7:1,chroma-site=mpeg2" },
    { "format=NV12,colorimetry=bt709," SMALL, "colorimetry={bt601,bt709}", "colorimetry=bt709" },
    { "format=NV12,colorimetry=bt709," SMALL, "format=RGB", "colorimetry=(string)1:1:5:1" },
    { HDR10, "format=I420_10LE", "colorimetry=bt2100-pq,content-light-level=(string)900:200" },
    { HDR10, "format=NV12", "colorimetry=bt709" },
    { HDR10, "format=BGRx", "colorimetry=sRGB" },
    { HDR10, "colorimetry={bt2100-hlg,bt709}", "colorimetry=bt709" },
    { "format=NV12,colorimetry=bt601," SMALL, "colorimetry={bt2100-pq,bt2020,bt709}",
        "colorimetry=bt709" },
    { "format=NV12,colorimetry=bt709," SMALL,
        "format=NV12,colorimetry=bt2100-hlg;" RAW "format=RGB,width=4", "format=RGB" },
    { "format=NV12,colorimetry=bt2020," SMALL, "colorimetry={bt2100-pq,bt709,bt2020-10}",
        "colorimetry=bt2020-10" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *from = g_strconcat (RAW, cases[i][0], NULL);
    g_autofree char *allowed = g_strconcat (RAW, cases[i][1], NULL);
    g_autofree char *text = g_strconcat (RAW, cases[i][2], NULL);
    g_autoptr (GstCaps) wanted = gst_caps_from_string (text);
    g_autoptr (GstCaps) found = negotiate ("clcolorspace", from, allowed);

    fail_unless (gst_caps_is_subset (found, wanted), "%s to %s gave %s", from, allowed,
        gst_caps_to_string (found));
  }
}
GST_END_TEST;

GST_START_TEST (test_sizes_are_those_of_videoconvertscale)
{
  static const char *const limits[] = {
    "width=360",
    "height=288",
    "width=100,height=100",
    "pixel-aspect-ratio=1/1",
    "width=320,pixel-aspect-ratio=1/1",
    "height=101,pixel-aspect-ratio=1/1",
    "width=[1,400],height=[1,400]",
    "width=[1,400],height=[1,300],pixel-aspect-ratio=1/1",
    "width=100,height=100,pixel-aspect-ratio=1/1",
    "height=288,pixel-aspect-ratio=[1/1,3/2]",
  };

  for (guint i = 0; i < G_N_ELEMENTS (limits); i++) {
    g_autofree char *allowed = g_strconcat (RAW, limits[i], NULL);
    g_autoptr (GstCaps) theirs = negotiate ("videoconvertscale", RAW "format=I420," SD, allowed);
    g_autoptr (GstCaps) ours = negotiate ("clcolorspace", RAW "format=I420," SD, allowed);
    GstVideoInfo a, b;

    fail_unless (gst_video_info_from_caps (&a, theirs) && gst_video_info_from_caps (&b, ours));
    fail_unless (
        a.width == b.width && a.height == b.height && a.par_n == b.par_n && a.par_d == b.par_d,
        "%s: wanted %dx%d at %d/%d, found %dx%d at %d/%d", limits[i], a.width, a.height, a.par_n,
        a.par_d, b.width, b.height, b.par_n, b.par_d);
  }
}
GST_END_TEST;

static GstBuffer *
blank_frame (GstCaps *caps)
{
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, caps));
  return gst_buffer_new_wrapped (g_malloc0 (info.size), info.size);
}

GST_START_TEST (test_passes_through)
{
  static const char *const cases[] = { RAW HDR10, RAW "format=I420," SD,
    RAW "format=GRAY8," SMALL };
  g_autoptr (Stream) stream = stream_new ("clcolorspace");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstCaps) caps = gst_caps_from_string (cases[i]);
    g_autoptr (GstBuffer) buffer = blank_frame (caps);

    stream_push_buffer (stream, gst_buffer_ref (buffer), caps);

    g_autoptr (GstSample) sample = stream_pull (stream, NULL);
    fail_unless (gst_caps_is_subset (gst_sample_get_caps (sample), caps), "%s became %s", cases[i],
        gst_caps_to_string (gst_sample_get_caps (sample)));
    fail_unless (gst_buffer_peek_memory (gst_sample_get_buffer (sample), 0) ==
        gst_buffer_peek_memory (buffer, 0));
  }
}
GST_END_TEST;

GST_START_TEST (test_refuses_to_invent_hdr)
{
  g_autoptr (Stream) stream = stream_new ("clcolorspace ! video/x-raw,colorimetry=bt2100-hlg");
  g_autoptr (GstCaps) caps =
      gst_caps_from_string (__i__ ? RAW HDR10 : RAW "format=NV12,colorimetry=bt709," SMALL);
  g_autoptr (GError) error = NULL;

  stream_push_buffer (stream, blank_frame (caps), caps);
  fail_unless (stream_pull (stream, &error) == NULL);
  fail_unless (error && strstr (error->message, "cannot be converted to bt2100-hlg"));
}
GST_END_TEST;

GST_START_TEST (test_metas_follow_size_and_colour)
{
  const char *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_COLORSPACE_STR, NULL };
  g_autoptr (Stream) stream =
      stream_new (__i__ ? "clcolorspace ! video/x-raw,width=8,height=4,colorimetry=(string)2:4:0:0"
                        : "clcolorspace ! video/x-raw,width=8,height=4");
  g_autoptr (GstCaps) caps = gst_caps_from_string (RAW "format=GRAY8," SMALL);
  GstBuffer *buffer = blank_frame (caps);

  gst_meta_register_custom ("ColourNote", tags, NULL, NULL, NULL);
  gst_buffer_add_custom_meta (buffer, "ColourNote");
  gst_buffer_add_video_region_of_interest_meta (buffer, "face", 4, 2, 8, 6);
  stream_push_buffer (stream, buffer, caps);

  g_autoptr (GstSample) sample = stream_pull (stream, NULL);
  GstBuffer *output = gst_sample_get_buffer (sample);
  const GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta (output);
  fail_unless (region && region->x == 2 && region->y == 1 && region->w == 4 && region->h == 3);
  fail_unless_equals_int (gst_buffer_get_custom_meta (output, "ColourNote") == NULL, __i__);
}
GST_END_TEST;

static const char *const siting_chains[] = { "clcolorspace ! video/x-raw,format=Y444",
  "clcompositor ! video/x-raw,format=Y444", "clwarp angle=90" };

/* Decoders give such caps for untagged video. */
GST_START_TEST (test_siting_counts_without_a_colorimetry)
{
  g_autoptr (Picture) picture =
      picture_new_random_with ("format=NV12,framerate=25/1,chroma-site=mpeg2," SMALL);
  g_autoptr (Picture) wanted = filter_picture (siting_chains[__i__], picture, LAYOUT_DEFAULT);
  g_autoptr (Stream) stream = stream_new (siting_chains[__i__]);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture->info);
  GstBuffer *buffer = picture_to_buffer (picture, LAYOUT_DEFAULT);

  gst_structure_remove_field (gst_caps_get_structure (caps, 0), "colorimetry");
  GST_BUFFER_PTS (buffer) = 0;
  GST_BUFFER_DURATION (buffer) = STREAM_FRAME_DURATION;
  stream_push_buffer (stream, buffer, caps);

  g_autoptr (Picture) found = stream_pull_picture (stream);
  assert_picture_equal (wanted, found, "%s", stream->description);
}
GST_END_TEST;

static Suite *
colorspace_caps_suite (void)
{
  Suite *suite = suite_create ("colorspace-caps");
  TCase *tests = test_case_new (suite);

  tcase_add_test (tests, test_choices);
  tcase_add_test (tests, test_sizes_are_those_of_videoconvertscale);
  tcase_add_test (tests, test_passes_through);
  tcase_add_loop_test (tests, test_refuses_to_invent_hdr, 0, 2);
  tcase_add_loop_test (tests, test_metas_follow_size_and_colour, 0, 2);
  if (test_scope () != SCOPE_SMALL)
    test_add_sampled_loop (
        tests, test_siting_counts_without_a_colorimetry, 0, G_N_ELEMENTS (siting_chains));
  return suite;
}

TEST_MAIN (colorspace_caps);
