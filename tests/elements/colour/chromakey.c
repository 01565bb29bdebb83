/* Tests clchromakey: its maths, a real screen's colours, and the format that it gives. */
#include "tests/reference/samples.h"
#include "tests/reference/filters.h"
#include "tests/harness/pipeline.h"

static const struct {
  const char *in, *wanted, *out;
} conversions[] = {
  { "NV12", "", "A420" },
  { "RGBA", "", "RGBA" },
  { "I420", ",format=BGRA", "BGRA" },
  { "P010_10LE,colorimetry=bt2100-pq", "", "A444_10LE" },
  { "YUY2", "", "AYUV" },
  { "RGB", ",format=RGBA", "RGBA" },
  { "A420", "", "A420" },
  { "GRAY8", "", "AYUV" },
  { "Y41B", "", "AYUV" },
  { "GBR_12LE", "", "RGBA64_LE" },
  { "ARGB64", ",format=A420", "A420" },
};

/* Cases alternate between the shapes, and then between whole frames and fields. */
GST_START_TEST (test_pixels)
{
  static const char *const filters[] = { "clchromakey",
    "clchromakey color=0xff2040c0 similarity=0.2 smoothness=0.9 spill=1",
    "clchromakey color=0xff808080 smoothness=2" };
  static const int sizes[][2] = { { 45, 14 }, { 1, 1 }, { 3, 7 } };
  gsize row = __i__ % G_N_ELEMENTS (conversions);

  test_random_branch (__i__);
  test_use_variant (__i__ % 2);
  for (gsize f = 0; f < G_N_ELEMENTS (filters); f++) {
    g_autofree char *chain =
        g_strconcat (filters[f], " ! video/x-raw", conversions[row].wanted, NULL);
    g_autoptr (Stream) stream = stream_new (chain);

    for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
      g_autoptr (Picture) picture = picture_new_random_with (
          "format=%s,width=%d,height=%d,interlace-mode=%s", conversions[row].in, sizes[i][0],
          sizes[i][1], __i__ / 2 % 2 ? "interleaved" : "progressive");
      g_autoptr (Picture) found = stream_filter (stream, picture, layout_random ());
      g_autoptr (Picture) wanted = reference_chromakey (picture, filters[f], &found->info);

      fail_unless_equals_string (GST_VIDEO_INFO_NAME (&found->info), conversions[row].out);
      assert_picture_near (wanted, found, 1, "%s", chain);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_an_unevenly_lit_screen_goes_at_the_defaults)
{
  /* Green paint and cloth; then skin, grey, yellow, blue jeans and black with a green cast. */
  static const double colours[][3] = { { 0, 177, 64 }, { 26, 204, 51 }, { 60, 170, 70 },
    { 217, 153, 128 }, { 128, 128, 128 }, { 220, 210, 30 }, { 50, 80, 130 }, { 2, 6, 3 } };
  enum { N_SCREENS = 3, SHADES = 5 };
  g_autoptr (Picture) picture =
      picture_new_random (GST_VIDEO_FORMAT_RGBA, G_N_ELEMENTS (colours), SHADES);

  for (int c = 0; c < 4; c++)
    for (int y = 0; y < SHADES; y++)
      for (int x = 0; x < picture->info.width; x++)
        SAMPLE (&picture->planes[c], x, y) = c == 3 ? 255 : (int) (colours[x][c] * (1 - 0.15 * y));

  g_autoptr (Picture) found = filter_picture (
      __i__ ? "clsplit filters=clchromakey" : "clchromakey", picture, LAYOUT_DEFAULT);
  for (int y = 0; y < SHADES; y++)
    for (int x = 0; x < picture->info.width; x++)
      fail_unless_equals_int ((int) SAMPLE (&found->planes[3], x, y), x < N_SCREENS ? 0 : 255);
}
GST_END_TEST;

GST_START_TEST (test_other_light_is_refused)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new ("videotestsrc num-buffers=1 ! "
                    "video/x-raw,format=P010_10LE,colorimetry=bt2100-pq ! clchromakey ! "
                    "video/x-raw,colorimetry=bt709 ! fakesink");

  assert_mentions (pipeline_expect_error (pipeline), "Put clcolorspace after it");
}
GST_END_TEST;

static Suite *
chromakey_suite (void)
{
  Suite *suite = suite_create ("chromakey");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  test_add_sampled_loop (tests, test_pixels, 0, test_count (3, 6, 4 * G_N_ELEMENTS (conversions)));
  tcase_add_loop_test (tests, test_an_unevenly_lit_screen_goes_at_the_defaults, 0, 2);
  tcase_add_test (tests, test_other_light_is_refused);
  return suite;
}

TEST_MAIN (chromakey);
