/* Tests cloverlay: its pixels, its negotiation of overlays, and what a frame costs. */
#include "tests/spy/spy.h"
#include "tests/fixtures/scratch.h"
#include "tests/fixtures/stills.h"
#include "tests/harness/pipeline.h"
#include "tests/reference/compose.h"

#include <glib/gstdio.h>

#define HD "colorimetry=bt709,chroma-site=mpeg2"
#define NV12 "format=NV12," HD

/* Saves a new logo, and returns a stream that shows it between the optional filters. */
static Stream *
overlay_new (Picture **logo, const char *before, const char *after)
{
  g_autofree char *line = g_strdup_printf (
      "%s cloverlay name=o location=%s %s", before, scratch_path ("logo.png"), after);

  *logo = picture_new_random (GST_VIDEO_FORMAT_RGBA, 23, 11);
  still_save (*logo, scratch_path ("logo.png"));
  return stream_new (line);
}

static GstVideoOverlayRectangle *
new_rectangle (const Picture *still, GstVideoRectangle place, float alpha)
{
  g_autoptr (GstBuffer) pixels = picture_to_buffer (still, LAYOUT_PADDED);
  GstVideoOverlayRectangle *rectangle = gst_video_overlay_rectangle_new_raw (
      pixels, place.x, place.y, place.w, place.h, GST_VIDEO_OVERLAY_FORMAT_FLAG_GLOBAL_ALPHA);

  gst_video_overlay_rectangle_set_global_alpha (rectangle, alpha);
  return rectangle;
}

static Picture *
filter_with (Stream *stream, const Picture *video, GstVideoOverlayComposition *composition)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&video->info);
  GstBuffer *buffer = picture_to_buffer (video, layout_random ());

  gst_buffer_add_video_overlay_composition_meta (buffer, composition);
  stream_push_buffer (stream, buffer, caps);

  g_autoptr (GstSample) sample = stream_pull (stream, NULL);
  fail_if (gst_buffer_get_video_overlay_composition_meta (gst_sample_get_buffer (sample)),
      "downstream would draw the overlays again");
  return picture_from_sample (sample);
}

/* The logo moves, changes size and fades, and after the first frame nothing is compiled. */
static void
check_logo (const char *fields, gboolean aligned)
{
  g_autoptr (Picture) logo = NULL;
  g_autoptr (Stream) stream = overlay_new (&logo, "", "");

  for (int i = 0; i < test_count (2, 12, 24); i++) {
    int width = aligned ? 96 : i == 3 ? 1 : 2 * test_random_int (5, 50) + 1;
    int height = aligned ? 24 : i == 3 ? 1 : test_random_int (2, 30);
    g_autoptr (Picture) video =
        picture_new_random_with ("%s,width=%d,height=%d", fields, width, height);
    int x = i && i != 3 ? test_random_int (-width, width) : 0,
        y = i && i != 3 ? test_random_int (-height, height) : 0;
    GstVideoRectangle place = { x, y, i % 4 ? test_random_int (1, 70) : 23,
      i % 4 ? test_random_int (1, 30) : 11 };
    double alpha = i % 2 ? 1 : test_random_double (0.1, 1);

    g_object_set (stream_element (stream, "o"), "x", x, "y", y, "width", i % 4 ? place.w : 0,
        "height", i % 4 ? place.h : 0, "alpha", alpha, NULL);
    place.x += x < 0 ? width - place.w : 0;
    place.y += y < 0 ? height - place.h : 0;

    g_autoptr (Picture) found = stream_filter (stream, video, layout_random ());
    overlay_picture (video, logo, place, alpha);
    assert_picture_near (video, found, strstr (fields, "pq") ? 1 : 0.75, "%dx%d at %d, %d", place.w,
        place.h, place.x, place.y);
    if (i == 0)
      spy_reset ();
  }
  fail_unless_equals_int (spy_count ("clBuildProgram"), 0);
}

GST_START_TEST (test_logo)
{
  static const char *const cases[] = { NV12, "format=BGRA",
    "format=A420," HD ",interlace-mode=interleaved", "format=P010_10LE,colorimetry=bt2100-pq",
    "format=YUY2,colorimetry=(string)1:4:0:0", "format=GRAY8" };

  test_random_branch (__i__);
  test_use_variant (test_seed () + __i__);
  check_logo (cases[__i__], __i__ == 1 || __i__ == 4);
}
GST_END_TEST;

GST_START_TEST (test_every_format)
{
  g_autofree char *fields =
      g_strdup_printf ("format=%s", gst_video_format_to_string (test_formats[__i__]));

  test_random_branch (__i__);
  test_use_variant (test_random_int (0, N_VARIANTS - 1));
  check_logo (fields, test_random_int (0, 3) == 0);
}
GST_END_TEST;

/* Past four pictures, the last ones share a sprite. The remaining tests share its programs. */
GST_START_TEST (test_rectangles_lie_under_the_logo)
{
  test_use_variant (test_seed ());

  g_autoptr (Picture) logo = NULL;
  g_autoptr (Stream) stream = overlay_new (&logo, "", "x=9 y=3 height=22");
  for (int count = 1; count < test_count (7, 9, 9); count += test_count (5, 1, 1)) {
    g_autoptr (Picture) video = picture_new_random_with (NV12 ",width=75,height=31");
    g_autoptr (Picture) wanted = picture_copy (video);
    g_autoptr (GstVideoOverlayComposition) composition = gst_video_overlay_composition_new (NULL);

    for (int i = 0; i < count; i++) {
      g_autoptr (Picture) still = picture_new_random (
          GST_VIDEO_FORMAT_BGRA, test_random_int (1, 40), test_random_int (1, 9));
      /* Rows of their own, since a shared sprite blends overlapping chroma in another order. */
      GstVideoRectangle place = { test_random_int (-9, 70), 4 * i - 2, test_random_int (10, 50),
        4 };
      float alpha = i % 2 ? 1 : 0.5F;
      g_autoptr (GstVideoOverlayRectangle) rectangle = new_rectangle (still, place, alpha);

      gst_video_overlay_composition_add_rectangle (composition, rectangle);
      overlay_picture (wanted, still, place, alpha);
    }
    g_object_set (stream_element (stream, "o"), "alpha", count < 4 ? 1.0 : 0.0, NULL);
    overlay_picture (wanted, logo, (GstVideoRectangle){ 9, 3, 46, 22 }, count < 4);

    g_autoptr (Picture) found = filter_with (stream, video, composition);
    assert_picture_near (wanted, found, 1.01, "%d rectangles", count);
  }
}
GST_END_TEST;

GST_START_TEST (test_pictures_are_prepared_once)
{
  test_use_variant (test_seed ());
  g_setenv ("GST_CL_TRANSFER", "copy", TRUE);

  g_autoptr (Picture) logo = NULL, video = picture_new_random_with (NV12 ",width=75,height=31");
  g_autoptr (Picture) still = picture_new_random (GST_VIDEO_FORMAT_BGRA, 20, 9);
  g_autoptr (Stream) stream = overlay_new (&logo, "", "");
  g_autoptr (GstVideoOverlayRectangle) rectangle =
      new_rectangle (still, (GstVideoRectangle){ 5, 5, 30, 9 }, 1);
  for (int i = 0; i < 4; i++) {
    g_autoptr (GstVideoOverlayComposition) composition =
        gst_video_overlay_composition_new (rectangle);

    g_object_set (stream_element (stream, "o"), "x", 60 + i, "alpha", 1 - i / 8.0, NULL);
    picture_free (filter_with (stream, video, composition));
    if (i == 0) {
      spy_reset ();
      g_unlink (scratch_path ("logo.png"));
    }
  }
  fail_unless_equals_int (spy_count ("clEnqueueNDRangeKernel"), 3);
  fail_unless_equals_int (spy_count ("clEnqueueWriteBuffer"), 3); /* only the frames */
}
GST_END_TEST;

GST_START_TEST (test_it_fuses_and_runs_on_strips)
{
#define BEFORE "clcrop left=4 top=2 ! clflip video-direction=horiz ! clgamma gamma=1.3 !"
  test_use_variant (test_seed ());

  g_autoptr (Picture) logo = NULL, video = picture_new_random_with (NV12 ",width=76,height=130");
  g_autoptr (Stream) fused = overlay_new (&logo, BEFORE, "x=-3 y=31 height=70 ! clsepia");
  g_autoptr (Picture) found = stream_filter (fused, video, LAYOUT_DEFAULT);
  spy_reset ();
  picture_free (stream_filter (fused, video, LAYOUT_DEFAULT));
  fail_unless_equals_int (spy_count ("clEnqueueNDRangeKernel"), 1);

  g_autofree char *apart =
      g_strdup_printf (BEFORE " clsplit devices=0,0 mode=strips filters=\"cloverlay "
                              "location=%s x=-3 y=31 height=70\" ! clsepia",
          scratch_path ("logo.png"));
  g_autoptr (Picture) wanted = filter_picture (apart, video, LAYOUT_DEFAULT);
  assert_picture_equal (wanted, found, "%s", apart);
}
GST_END_TEST;

static GstPadProbeReturn
count_overlays (GstPad *pad, GstPadProbeInfo *probe, gpointer count)
{
  *(int *) count += gst_buffer_get_video_overlay_composition_meta (probe->data) != NULL;
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_textoverlay_leaves_the_drawing_to_it)
{
  int count = 0;

  test_use_variant (test_seed ());

  g_autoptr (Pipeline) pipeline =
      pipeline_new ("videotestsrc num-buffers=3 ! video/x-raw," NV12
                    ",width=75,height=31 ! textoverlay text=Hi ! cloverlay name=o ! fakesink");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (pipeline_element (pipeline, "o"), "sink");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, count_overlays, &count, NULL);
  fail_unless (pipeline_play (pipeline));
  fail_unless_equals_int (count, 3);
}
GST_END_TEST;

GST_START_TEST (test_a_missing_picture_is_named)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new (TEST_SOURCE " ! cloverlay location=nonesuch.png ! fakesink", 1);
  const char *error = pipeline_expect_error (pipeline);

  assert_mentions (error, "nonesuch.png");
}
GST_END_TEST;

/* The logo is 23 by 11, and the video's pixels are twice as wide as they are tall. */
GST_START_TEST (test_one_side_keeps_the_shape_on_anamorphic_video)
{
  test_use_variant (test_seed ());

  g_autoptr (Picture) logo = NULL;
  g_autoptr (Stream) stream = overlay_new (&logo, "", __i__ ? "width=23" : "height=22");
  g_autoptr (Picture) video =
      picture_new_random_with (NV12 ",width=75,height=31,pixel-aspect-ratio=2/1");
  g_autoptr (Picture) found = stream_filter (stream, video, LAYOUT_DEFAULT);

  overlay_picture (video, logo, (GstVideoRectangle){ 0, 0, 23, 22 }, 1);
  assert_picture_near (video, found, 1, "the logo");
}
GST_END_TEST;

static Suite *
overlay_suite (void)
{
  Suite *suite = suite_create ("overlay");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  scratch_add_to (tests);
  test_add_sampled_loop (tests, test_logo, 0, test_count (3, 6, 6));
  tcase_add_loop_test (tests, test_every_format, 0, test_count (0, 0, N_FORMATS));
  tcase_add_test (tests, test_rectangles_lie_under_the_logo);
  if (test_scope () != SCOPE_SMALL) {
    tcase_add_test (tests, test_pictures_are_prepared_once);
    tcase_add_test (tests, test_textoverlay_leaves_the_drawing_to_it);
    tcase_add_loop_test (tests, test_one_side_keeps_the_shape_on_anamorphic_video, 0, 2);
    tcase_add_test (tests, test_a_missing_picture_is_named);
  }
  if (test_scope () >= SCOPE_LARGE)
    tcase_add_test (tests, test_it_fuses_and_runs_on_strips);
  return suite;
}

TEST_MAIN (overlay);
