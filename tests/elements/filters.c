/* Tests each filter's maths against its reference, over settings, frame sizes and fields. */
#include "tests/reference/reference.h"

/* Default settings, the ends of each range, and something between. */
static const char *const settings[][9] = {
  { "cllevels brightness=0.1 contrast=1.4 pivot=0.5 saturation=1.3", "cllevels brightness=-1",
      "cllevels brightness=1", "cllevels contrast=0 pivot=0.3", "cllevels contrast=10 pivot=1",
      "cllevels saturation=0", "cllevels saturation=4",
      "cllevels contrast=0.7 brightness=0.1 saturation=4" },
  { "clgamma gamma=2.2", "clgamma gamma=0.45", "clgamma gamma=0.01", "clgamma gamma=10" },
  { "cllaplace", "cllaplace strength=10", "cllaplace mode=edges", "cllaplace mode=edges strength=0",
      "cllaplace mode=edges strength=10" },
  { "clsepia", "clsepia amount=0.3" },
  { "clgray" },
  { "clunsharp", "clunsharp sigma=0.8 amount=3 threshold=0.1",
      "clunsharp sigma=4.5 amount=1 threshold=0.02" },
};

/* One filter for each way of walking over a frame. */
static const char *const kernels[] = { "clsepia amount=0.6", "cllaplace", "clgaussian sigma=1",
  "clgaussian sigma=5" };
#define N_KERNELS ((int) G_N_ELEMENTS (kernels))

static void
check_size (Stream *stream, GstVideoFormat format, int width, int height)
{
  g_autoptr (Picture) picture = picture_new_random (format, width, height);

  assert_stream_matches_reference (stream, picture, LAYOUT_DEFAULT);
}

/* Each item of a loop runs on NV12 and on RGBA, in a shape each. A simulated device gives NV12 the
 * other shape, and the whole matrix has every family in both. */
static int
n_cases (gsize n_items)
{
  return (int) n_items * test_count (1, 2, 2 * N_FORMAT_FAMILIES);
}

/* Tests that agree on an item's shape share its programs. */
static void
use_shape (int item, int turn)
{
  test_use_variant ((test_seed () + item + turn + test_count (1, 0, 0)) % 2);
}

/* Returns the item for a loop's index. */
static int
begin_case (int index, GstVideoFormat *format)
{
  int item = index / n_cases (1), turn = index % n_cases (1);

  test_random_branch (index);
  use_shape (item, turn);
  *format = test_formats[turn / test_count (1, 1, 2)];
  return item;
}

GST_START_TEST (test_settings)
{
  GstVideoFormat format;
  const char *const *row = settings[begin_case (__i__, &format)];

  for (int i = 0; row[i] && i < test_count (3, G_MAXINT, G_MAXINT); i++) {
    g_autoptr (Stream) stream = stream_new (row[i]);

    check_size (stream, format, 45, test_count (5, 27, 27));
  }
}
GST_END_TEST;

/* Samples outside the legal range come through too. */
GST_START_TEST (test_neutral_settings_change_nothing)
{
  static const char chain[] = "cllevels pivot=0.5 ! clgamma ! clgaussian sigma=0 ! "
                              "cllaplace strength=0 ! clsepia amount=0 ! clunsharp amount=0";
  g_autoptr (Stream) stream = stream_new (chain);

  for (int i = 0; i < N_FORMATS; i++) {
    g_autoptr (Picture) picture = picture_new_random (test_formats[i], 21, 11);
    g_autoptr (Picture) found = stream_filter (stream, picture, layout_random ());

    assert_picture_equal (picture, found, "%s", chain);
  }
}
GST_END_TEST;

/* A kernel that truncates would still be within the one code that other tests allow. */
GST_START_TEST (test_results_round_to_nearest)
{
  for (int i = 0; i < N_KERNELS; i++) {
    use_shape (i, __i__);

    g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_NV12, 45, 27);
    g_autoptr (Picture) wanted = reference_apply (kernels[i], picture);
    g_autoptr (Picture) found = filter_picture (kernels[i], picture, LAYOUT_DEFAULT);

    assert_picture_near (wanted, found, 0.75, "%s", kernels[i]);
  }
}
GST_END_TEST;

GST_START_TEST (test_sizes)
{
  /* The last of each kind spans more than one 512x64 tile both ways. */
  static const struct {
    int width, height;
  } sizes[] = { { 1, 1 }, { 2, 2 }, { 1, 9 }, { 9, 1 }, { 3, 3 }, { 65, 17 }, { 64, 1 }, { 128, 6 },
    { 63, 64 }, { 192, 65 }, { 1100, 3 }, { 2, 300 }, { 579, 131 }, { 1088, 130 } };
  GstVideoFormat format;
  g_autoptr (Stream) stream = stream_new (kernels[begin_case (__i__, &format)]);

  for (int i = 0; i < test_count (8, G_N_ELEMENTS (sizes), G_N_ELEMENTS (sizes)); i++)
    check_size (stream, format, sizes[i].width, sizes[i].height);
}
GST_END_TEST;

GST_START_TEST (test_gaussian_size_classes)
{
  /* Both ends of each class: radius up to 1, 3, 6 and 12, then wider. */
  static const char *const sigmas[][5] = {
    { "0.33", "0.001", "0.2" },
    { "1", "0.34" },
    { "2", "1.01" },
    { "4", "2.01" },
    { "4.01", "8", "8.5", "23", "64" },
  };
  GstVideoFormat format;
  const char *const *row = sigmas[begin_case (__i__, &format)];

  for (int i = 0; i < test_count (1, 5, 5) && row[i]; i++) {
    g_autofree char *filter = g_strconcat ("clgaussian sigma=", row[i], NULL);
    g_autoptr (Stream) stream = stream_new (filter);

    check_size (stream, format, 7, 5);
    if (test_scope () != SCOPE_SMALL)
      check_size (stream, format, 531, 70);
    if (test_scope () == SCOPE_FULL)
      check_size (stream, format, 576, 141);
  }
}
GST_END_TEST;

/* Red on the left, and invisible green on the right. */
GST_START_TEST (test_gaussian_hides_invisible_colour)
{
  enum { WIDTH = 41, EDGE = 20, RADIUS = 3 };
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_RGBA, WIDTH, 1);

  test_use_variant (__i__);
  for (int x = 0; x < WIDTH; x++) {
    picture->planes[0].samples[x] = picture->planes[3].samples[x] = x < EDGE ? 255 : 0;
    picture->planes[1].samples[x] = x < EDGE ? 0 : 255;
  }

  g_autoptr (Picture) found = filter_picture ("clgaussian sigma=1", picture, LAYOUT_DEFAULT);
  for (int x = 0; x < WIDTH; x++)
    fail_unless_equals_int ((int) found->planes[1].samples[x], x < EDGE + RADIUS ? 0 : 255);
  fail_unless (found->planes[3].samples[EDGE] > 0 && found->planes[3].samples[EDGE - 1] < 255);
}
GST_END_TEST;

GST_START_TEST (test_interlaced)
{
  static const int heights[] = { 8, 6, 7, 1, 2, 3, 5, 70, 136 };
  GstVideoFormat format;
  g_autoptr (Stream) stream = stream_new (kernels[begin_case (__i__, &format)]);

  for (int i = 0; i < test_count (3, G_N_ELEMENTS (heights), G_N_ELEMENTS (heights)); i++) {
    g_autoptr (Picture) picture =
        picture_new_random_with ("format=%s,width=21,height=%d,interlace-mode=interleaved",
            gst_video_format_to_string (format), heights[i]);

    assert_stream_matches_reference (stream, picture, layout_random ());
  }
}
GST_END_TEST;

/* Here each buffer's flag says whether it is two fields. */
GST_START_TEST (test_mixed_interlacing)
{
  for (int k = 0; k < N_KERNELS; k++) {
    use_shape (k, __i__);

    g_autoptr (Stream) stream = stream_new (kernels[k]);

    for (int i = 0; i < 4; i++) {
      g_autoptr (Picture) picture =
          picture_new_random_with ("format=NV12,width=21,height=16,interlace-mode=mixed");

      picture->interlaced = i == 1 || i == 2;
      assert_stream_matches_reference (stream, picture, LAYOUT_DEFAULT);
    }
  }
}
GST_END_TEST;

static Suite *
filters_suite (void)
{
  Suite *suite = suite_create ("filters");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  tcase_add_test (tests, test_neutral_settings_change_nothing);
  tcase_add_loop_test (tests, test_settings, 0, n_cases (G_N_ELEMENTS (settings)));
  test_add_sampled_loop (tests, test_sizes, 0, n_cases (N_KERNELS));
  test_add_sampled_loop (tests, test_gaussian_size_classes, 0, n_cases (5));
  test_add_sampled_loop (tests, test_interlaced, 0, n_cases (N_KERNELS));
  tcase_add_loop_test (tests, test_gaussian_hides_invisible_colour, 0, 2);
  if (test_scope () != SCOPE_SMALL) {
    tcase_add_loop_test (tests, test_results_round_to_nearest, 0, test_count (0, 1, 2));
    tcase_add_loop_test (tests, test_mixed_interlacing, 0, test_count (0, 1, 2));
  }
  return suite;
}

TEST_MAIN (filters);
