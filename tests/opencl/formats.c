/* Tests that each format is loaded and stored as it should be, in each kind of kernel. */
#include "tests/reference/reference.h"

/* A multiple of this takes the kernels' path for aligned rows. */
#define ALIGNED_WIDTH 64

static const char *const filters[] = {
  "clsepia amount=0.6", /* first, as it reads and writes every colour component */
  "clgaussian sigma=1",
  "cllaplace strength=0.7",
  "clgamma gamma=1.8",
  "cllevels brightness=-0.1 contrast=1.3 pivot=0.4 saturation=1.5",
  "cllaplace mode=edges strength=0.3",
  "clgray",
};
#define N_FILTERS ((int) G_N_ELEMENTS (filters))

/* Frames of one alignment share a program, so several sizes cost one compile. */
static void
check_format (const char *filter, GstVideoFormat format, gboolean aligned)
{
  g_autoptr (Stream) stream = stream_new (filter);

  for (int i = 0; i < test_count (2, 4, 8); i++) {
    int width = aligned ? ALIGNED_WIDTH * (i + 1) : 4 * test_random_int (0, 14) + (i + 1) % 4;
    int height = 2 * test_random_int (1, test_count (3, 12, 40)) - i / 2 % 2;
    g_autoptr (Picture) picture = picture_new_random (format, MAX (width, 1), height);

    assert_stream_matches_reference (stream, picture, aligned ? LAYOUT_DEFAULT : layout_random ());
  }
  stream_finish (stream, NULL);
}

GST_START_TEST (test_load_and_store)
{
  test_random_branch (__i__);
  test_use_variant (test_random_int (0, N_VARIANTS - 1));
  check_format (filters[0], test_formats[__i__], test_random_int (0, 3) == 0);
}
GST_END_TEST;

/* Blurring and sharpening load in ways of their own. Each family gets them in opposite shapes. */
GST_START_TEST (test_windows_on_each_family)
{
  int family = __i__ / 2, filter = 1 + __i__ % 2;

  test_random_branch (__i__);
  test_use_variant (test_seed () + family + filter);
  check_format (filters[filter], test_formats[family], test_random_int (0, 3) == 0);
}
GST_END_TEST;

/* The one format whose chroma is weighted by alpha of another size. */
GST_START_TEST (test_wide_blur_of_subsampled_colour_with_alpha)
{
  test_use_variant (test_seed ());
  check_format ("clgaussian sigma=5", GST_VIDEO_FORMAT_A420, FALSE);
}
GST_END_TEST;

/* The filters take turns, so that a small sample holds each of them. */
GST_START_TEST (test_sample_of_the_matrix)
{
  test_random_branch (__i__);
  test_use_variant (test_random_int (0, N_VARIANTS - 1));

  GstVideoFormat format = test_formats[test_random_int (0, N_FORMATS - 1)];
  check_format (filters[1 + __i__ % (N_FILTERS - 1)], format, test_random_int (0, 1));
}
GST_END_TEST;

GST_START_TEST (test_whole_matrix)
{
  GstVideoFormat format = test_formats[__i__ / N_VARIANTS];

  test_random_branch (__i__);
  test_use_variant (__i__);
  for (int i = 0; i < N_FILTERS; i++) {
    check_format (filters[i], format, FALSE);
    check_format (filters[i], format, TRUE);
  }
}
GST_END_TEST;

/* With no kernel in the way, every bit comes back. */
GST_START_TEST (test_transfers_are_exact)
{
  test_use_variant (__i__);

  g_autoptr (Stream) stream = stream_new ("clupload ! cldownload");
  for (int i = 0; i < N_FORMATS; i++)
    for (Layout layout = 0; layout < N_LAYOUTS; layout++) {
      g_autoptr (Picture) picture =
          picture_new_random (test_formats[i], test_random_int (1, 70), test_random_int (1, 9));
      g_autoptr (Picture) found = stream_filter (stream, picture, layout);

      assert_picture_equal (picture, found, "up and down, %s layout", layout_name (layout));
    }
}
GST_END_TEST;

GST_START_TEST (test_ranges_and_matrices)
{
  /* Range, matrix, transfer and primaries, by their numbers in GstVideoColorimetry. */
  static const char *const streams[][4] = {
    { "NV12", "bt709", "bt2020", "1:4:0:0" },
    { "P010_10LE", "bt2100-pq", "bt709", "1:6:14:7" },
    { "RGBA", "sRGB", "2:1:7:1" },
    { "GRAY8", "1:4:0:0", "2:4:0:0" },
  };
  const char *const *row = streams[__i__];

  test_random_branch (__i__);
  test_use_variant (test_seed () + __i__);
  for (int f = 0; f < N_FILTERS; f++) {
    /* Only the whole matrix can afford a compile for every filter. */
    if (test_scope () != SCOPE_FULL && f != 0 && !g_str_has_prefix (filters[f], "cllevels"))
      continue;

    g_autoptr (Stream) stream = stream_new (filters[f]);
    for (int i = 1; i < 4 && row[i]; i++) {
      g_autoptr (Picture) picture = picture_new_random_with (
          "format=%s,colorimetry=(string)%s,width=37,height=18", row[0], row[i]);

      assert_stream_matches_reference (stream, picture, LAYOUT_DEFAULT);
    }
  }
}
GST_END_TEST;

static Suite *
formats_suite (void)
{
  Suite *suite = suite_create ("formats");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  tcase_add_loop_test (tests, test_transfers_are_exact, 0, 2);
  test_add_sampled_loop (
      tests, test_load_and_store, 0, test_count (N_FORMAT_FAMILIES, N_FORMATS, N_FORMATS));
  test_add_sampled_loop (tests, test_windows_on_each_family, 0, 2 * N_FORMAT_FAMILIES);
  tcase_add_test (tests, test_wide_blur_of_subsampled_colour_with_alpha);
  if (test_scope () != SCOPE_SMALL)
    test_add_sampled_loop (tests, test_ranges_and_matrices, 0, 4);
  if (test_scope () == SCOPE_DEFAULT || test_scope () == SCOPE_LARGE)
    test_add_sampled_loop (tests, test_sample_of_the_matrix, 0, N_FILTERS - 1);
  if (test_scope () == SCOPE_FULL)
    tcase_add_loop_test (tests, test_whole_matrix, 0, N_FORMATS * N_VARIANTS);
  return suite;
}

TEST_MAIN (formats);
