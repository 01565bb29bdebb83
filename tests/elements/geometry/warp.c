/* Tests clwarp against its reference, and the warp with a matrix in device memory. */
#include "tests/reference/reference.h"
#include "tests/harness/pipeline.h"

#include "opencl/chain/cycle.h"
#include "opencl/fusion/planner.h"
#include "opencl/ops/warp/warp.h"

#include <math.h>

#define PERSPECTIVE "matrix=1.05,0.08,-4.3,-0.06,1.02,2.6,0.0004,-0.0002,1"

static const char *const methods[] = { "bicubic", "bilinear", "nearest" };

/* These share their kernels. */
static const char *const settings[] = {
  "angle=12 color=0x802040c0",
  PERSPECTIVE " angle=-70 zoom=0.6 k1=-0.01 border=mirror",
  "zoom=1.7 k1=0.02 k2=-0.001 border=replicate",
  "zoom=0.2 angle=181 color=0x00ff0000",
};

/* Cases alternate between the shapes, and then between whole frames and fields. The whole matrix
 * takes each method through every family. */
GST_START_TEST (test_pixels)
{
  static const int sizes[][2] = { { 45, 27 }, { 1, 1 }, { 2, 6 }, { 9, 2 }, { 579, 37 } };
  GstVideoFormat format =
      test_formats[(test_scope () == SCOPE_FULL ? __i__ / 12 : (int) test_seed () - 1 + __i__) %
          N_FORMAT_FAMILIES];

  test_random_branch (__i__);
  test_use_variant (__i__ % 2);
  for (int s = 0; s < test_count (2, G_N_ELEMENTS (settings), G_N_ELEMENTS (settings)); s++) {
    g_autofree char *filter =
        g_strdup_printf ("clwarp method=%s %s", methods[__i__ % 3], settings[s]);
    g_autoptr (Stream) stream = stream_new (filter);

    for (int i = 0; i < test_count (3, G_N_ELEMENTS (sizes), G_N_ELEMENTS (sizes)); i++) {
      g_autoptr (Picture) picture = picture_new_random_with (
          "format=%s,width=%d,height=%d,interlace-mode=%s,chroma-site=%s,pixel-aspect-ratio=%s",
          gst_video_format_to_string (format), sizes[i][0], sizes[i][1],
          __i__ / 2 % 2 ? "interleaved" : "progressive", s % 2 ? "mpeg2" : "jpeg",
          i ? "1/1" : "4/3");

      assert_stream_matches_reference (stream, picture, layout_random ());
    }
  }
}
GST_END_TEST;

static Picture *
small_picture (void)
{
  return picture_new_random_with ("format=NV12,width=46,height=14,chroma-site=jpeg");
}

GST_START_TEST (test_whole_pixels_move_exactly)
{
  static const char *const pairs[][2] = {
    { "clwarp angle=180", "clflip video-direction=180" },
    { "clwarp matrix=2,0,12,0,2,8,0,0,2", "clpad left=6 top=4" },
    { "clwarp angle=360", "clflip" },
  };
  g_autoptr (Picture) picture = small_picture ();

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++) {
    g_autoptr (Picture) moved = reference_apply (pairs[i][1], picture);
    g_autofree char *crop = g_strdup_printf (
        "clcrop right=%d bottom=%d", moved->info.width - 46, moved->info.height - 14);
    g_autoptr (Picture) wanted = reference_apply (crop, moved);
    g_autoptr (Picture) found = filter_picture (pairs[i][0], picture, LAYOUT_DEFAULT);

    assert_picture_near (wanted, found, 0.01, "%s", pairs[i][0]);
  }
}
GST_END_TEST;

GST_START_TEST (test_bad_matrices_are_refused)
{
  static const char *const rows[][2] = {
    { "1,2,3,2,4,6,0,0,1", "singular" },
    { "0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9", "singular" },
    { "0,0,0,0,0,0,0,0,0", "singular" },
    { "1,0,0,0,1,0", "at character 12" },
    { "1,0,0,0,1,0,0,0,nan", "at character 17" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autoptr (Pipeline) pipeline =
        pipeline_new (TEST_SOURCE " ! clwarp matrix=%s ! fakesink", 1, rows[i][0]);

    assert_mentions (pipeline_expect_error (pipeline), rows[i][1]);
  }
}
GST_END_TEST;

/* Positions are infinite at the horizon, and past any integer near it. */
GST_START_TEST (test_far_positions_read_nothing_outside)
{
  static const char *const borders[] = { "color color=0xff000000", "replicate", "mirror" };
  g_autoptr (Picture) black = small_picture ();

  test_use_variant (__i__);
  for (int c = 0; c < black->n_planes; c++)
    for (gsize i = 0; i < plane_size (&black->planes[c]); i++)
      black->planes[c].samples[i] = c ? 128 : 16;
  for (gsize i = 0; i < G_N_ELEMENTS (borders); i++) {
    g_autofree char *filter =
        g_strconcat ("clwarp matrix=1,0,0,0,1,0,0.125,0,1 k1=10 k2=10 border=", borders[i], NULL);
    g_autoptr (Picture) found = filter_picture (filter, black, LAYOUT_PADDED);

    assert_picture_equal (black, found, "%s", filter);
  }
}
GST_END_TEST;

static const char *const lens_chains[] = {
  "clwarp k1=-0.25 " PERSPECTIVE,
  "clsplit filters=\"clwarp k1=-0.25 angle=90 zoom=0.5 ! clcrop top=2\"",
  "clsplit filters=\"clwarp k1=0.1 angle=10 ! clwarp k1=-0.25 zoom=0.9\"",
};

/* A white square's region has to end up around the white, and the pointer has to find its way back.
 */
GST_START_TEST (test_regions_and_pointers_follow_the_lens)
{
  enum { LEFT = 24, TOP = 22, SIDE = 6 };
  g_autoptr (Stream) stream = stream_new (lens_chains[__i__]);
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_NV12, 126, 70);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture->info);
  int left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;

  for (int y = 0; y < 70; y++)
    for (int x = 0; x < 126; x++)
      SAMPLE (&picture->planes[0], x, y) =
          x >= LEFT && x < LEFT + SIDE && y >= TOP && y < TOP + SIDE ? 235 : 16;

  GstBuffer *buffer = picture_to_buffer (picture, LAYOUT_DEFAULT);
  gst_buffer_add_video_region_of_interest_meta (buffer, "square", LEFT, TOP, SIDE, SIDE);
  stream_push_buffer (stream, buffer, caps);

  g_autoptr (GstSample) sample = stream_pull (stream, NULL);
  g_autoptr (Picture) found = picture_from_sample (sample);
  const GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta (gst_sample_get_buffer (sample));
  for (int y = 0; y < found->info.height; y++)
    for (int x = 0; x < found->info.width; x++) {
      if (SAMPLE (&found->planes[0], x, y) > 125) {
        left = MIN (left, x);
        top = MIN (top, y);
        right = MAX (right, x + 1);
        bottom = MAX (bottom, y + 1);
      }
    }
  fail_unless (region && ABS ((int) region->x - left) <= 1 && ABS ((int) region->y - top) <= 1 &&
      ABS ((int) (region->x + region->w) - right) <= 1 &&
      ABS ((int) (region->y + region->h) - bottom) <= 1);

  double position[2] = { (left + right) / 2.0, (top + bottom) / 2.0 };
  stream_send_pointer (stream, position);
  fail_unless (
      fabs (position[0] - (LEFT + SIDE / 2.0)) < 1 && fabs (position[1] - (TOP + SIDE / 2.0)) < 1,
      "the pointer is at %g, %g", position[0], position[1]);
}
GST_END_TEST;

GST_START_TEST (test_too_many_lenses_are_refused)
{
  g_autoptr (GString) lenses = g_string_new ("clwarp k1=0.01");

  for (int i = 0; i < 8; i++)
    g_string_append (lenses, " ! clwarp k1=0.01");

  g_autoptr (Pipeline) pipeline =
      pipeline_new ("videotestsrc num-buffers=1 ! video/x-raw,format=NV12,width=126,height=70 ! "
                    "clsplit filters=\"%s\" ! fakesink",
          lenses->str);
  assert_mentions (pipeline_expect_error (pipeline), "at most 8 filters that correct a lens");
}
GST_END_TEST;

GST_START_TEST (test_a_kernel_can_give_the_matrix)
{
  enum { WIDTH = 32, HEIGHT = 6, SHIFT = 3 };
  OclGeometry geometry = {
    .format = { 1, .depth = 8 }, .width = WIDTH, .height = HEIGHT, .fields = 1
  };

  test_use_variant (__i__);
  ocl_geometry_lay_out (&geometry, 1);

  g_autoptr (OclContext) context = ocl_context_get (ocl_device_find (NULL, NULL), NULL);
  g_autoptr (OclBuffer) buffer = ocl_buffer_new (context, geometry.size_bytes);
  g_autoptr (OclFrame) frame = ocl_frame_new (context, &geometry, buffer);
  g_autoptr (OclChain) chain = ocl_chain_new ();
  g_auto (OclOutcome) outcome = { NULL };
  guint8 *codes = ocl_buffer_write (buffer, NULL);
  OclWarp warp = { .pixel_aspect = 1, .method = OCL_WARP_BILINEAR, .border = OCL_BORDER_REPLICATE };

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    codes[i] = i;
  ocl_chain_begin (chain, &(OclChainInput){ frame });
  warp.device_matrix = ocl_chain_new_buffer (chain, 9 * sizeof (float));
  ocl_chain_call (chain,
      &(OclCall){ .source = "kernel void shift (global float *matrix, float x) {"
                            "  for (int i = 0; i < 9; i++) matrix[i] = i == 2 ? x : i % 4 == 0; }",
          .kernel = "shift",
          .args = { ocl_writes (warp.device_matrix), ocl_value (cl_float, SHIFT) } });
  ocl_warp_add (chain, &warp);
  fail_unless (ocl_chain_end (chain, &outcome, NULL));

  const guint8 *found = ocl_buffer_read (ocl_frame_realize (outcome.frame, NULL), NULL);
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    fail_unless_equals_int (found[i], i - i % WIDTH + MIN (i % WIDTH + SHIFT, WIDTH - 1));
}
GST_END_TEST;

static Suite *
warp_suite (void)
{
  Suite *suite = suite_create ("warp");
  TCase *tests = test_case_new (suite);
  int n_shapes = test_scope () == SCOPE_DEFAULT ? 1 : 2;

  test_share_process (tests);
  test_add_sampled_loop (tests, test_pixels, 0, test_count (4, 6, 12 * N_FORMAT_FAMILIES));
  tcase_add_loop_test (tests, test_far_positions_read_nothing_outside, 0, n_shapes);
  tcase_add_loop_test (tests, test_a_kernel_can_give_the_matrix, 0, n_shapes);
  tcase_add_test (tests, test_bad_matrices_are_refused);
  if (test_scope () != SCOPE_SMALL) {
    tcase_add_test (tests, test_whole_pixels_move_exactly);
    tcase_add_loop_test (
        tests, test_regions_and_pointers_follow_the_lens, 0, G_N_ELEMENTS (lens_chains));
    tcase_add_test (tests, test_too_many_lenses_are_refused);
  }
  return suite;
}

TEST_MAIN (warp);
