/* Tests cldenoise: against its reference on stills, and by what it leaves of noise where the flow
 * takes part. Errors are RMS, in 8-bit codes. */
#include "tests/reference/denoise.h"
#include "tests/fixtures/footage.h"

#include <math.h>

#define USUAL "format=NV12,width=96,height=72"

enum { FAST, BALANCED, BEST, N_QUALITIES };
static const char *const qualities[] = { "fast", "balanced", "best" };

static const Scene pan = { .dx = 1.3, .dy = -0.6, .object_dx = -2, .object_dy = 0.5, .seed = 5 };

static GPtrArray *
denoise (const GPtrArray *clip, int quality, double sigma)
{
  g_autofree char *line =
      g_strdup_printf ("cldenoise quality=%s sigma=%g", qualities[quality], sigma);

  return footage_filter (line, clip);
}

/* What is done to frame @t of two equal ones. */
static Shrinkage
get_shrinkage (int quality, int t, double sigma)
{
  double kept = 1 / 2.01, share = t == 0 ? 1 : kept * kept + (1 - kept) * (1 - kept);

  /* The other frame stands for all six neighbours. */
  if (quality == BEST)
    return (Shrinkage){ sigma, 0.5, { 0.65 * 37 / 49, 0.7 * 37 / 49 } };
  return quality == FAST ? (Shrinkage){ sigma, share }
                         : (Shrinkage){ sigma, share, { share, 1.2 * share } };
}

/* The widest has two bands of work-groups, and the tallest has several. */
GST_START_TEST (test_stills_match_the_reference)
{
  g_autofree char *fields = footage_begin_case (__i__);
  const int sizes[][2] = { { 120, 4 }, { 8, test_count (20, 68, 140) }, { 1, 1 },
    { test_random_int (2, 20), test_random_int (2, 20) } };

  for (int s = 0; s < (test_scope () == SCOPE_DEFAULT ? 2 : 4); s++) {
    g_autoptr (GPtrArray) clip = footage_new ();
    double sigma = test_random_int (5, 40);

    g_ptr_array_add (
        clip, picture_new_random_with ("%s,width=%d,height=%d", fields, sizes[s][0], sizes[s][1]));
    g_ptr_array_add (clip, picture_copy (FRAME (clip, 0)));
    for (int quality = 0; quality < N_QUALITIES; quality++) {
      if (test_scope () == SCOPE_SMALL && quality != s % N_QUALITIES)
        continue;

      g_autoptr (GPtrArray) found = denoise (clip, quality, sigma);
      for (int t = 0; t < 2; t++) {
        g_autoptr (Picture) wanted = picture_copy (FRAME (clip, t));
        Shrinkage how = get_shrinkage (quality, t, sigma);

        reference_denoise (&how, wanted);
        assert_picture_near (wanted, FRAME (found, t), 1, "%s, frame %d", qualities[quality], t);
      }
    }
  }
}
GST_END_TEST;

/* Every format and shape finds the noise by itself, and follows the motion. */
GST_START_TEST (test_measured_noise_goes)
{
  g_autofree char *format = footage_begin_case (__i__);
  gboolean is_small = test_scope () == SCOPE_SMALL;
  g_autofree char *fields =
      g_strdup_printf ("%s,%s", format, is_small ? "width=32,height=32" : "width=128,height=128");
  g_autoptr (GPtrArray) clean = footage_new ();
  int last = is_small ? 1 : 7;

  footage_add_shot (clean, &pan, last + 1, fields);
  /* Invisible pixels would keep their noise. */
  for (int t = 0; t <= last; t++) {
    const Plane *alpha = &FRAME (clean, t)->planes[GST_VIDEO_COMP_A];

    for (gsize i = 0; i < plane_size (alpha); i++)
      alpha->samples[i] = fmax (alpha->samples[i], 1);
  }

  g_autoptr (GPtrArray) noisy = footage_with_noise (clean, 12, 0);
  g_autoptr (GPtrArray) found = denoise (noisy, BALANCED, 0);
  for (int c = 0; c < FRAME (clean, 0)->n_planes; c++) {
    double most = c == GST_VIDEO_COMP_A ? 0 : is_small ? 11 : 5.5;

    assert_at_most (footage_error (FRAME (clean, last), FRAME (found, last), c, 0), most, "noise");
  }
}
GST_END_TEST;

GST_START_TEST (test_each_quality_gains_from_other_frames)
{
  static const double shares[] = { 0.9, 0.85, 0.75 };
  g_autoptr (GPtrArray) clean = footage_new ();
  g_autoptr (GPtrArray) one = footage_new ();

  test_use_variant (0);
  footage_add_shot (clean, &pan, 10, USUAL);

  g_autoptr (GPtrArray) noisy = footage_with_noise (clean, 15, 0);
  g_ptr_array_add (one, picture_copy (FRAME (noisy, 6)));

  g_autoptr (GPtrArray) alone = denoise (one, BALANCED, 15);
  g_autoptr (GPtrArray) found = denoise (noisy, __i__, 15);
  assert_at_most (footage_error (FRAME (clean, 6), FRAME (found, 6), 0, 0),
      shares[__i__] * footage_error (FRAME (clean, 6), FRAME (alone, 0), 0, 0), qualities[__i__]);
}
GST_END_TEST;

/* Such noise has nothing at the frequencies where white noise is measured. */
GST_START_TEST (test_coarse_noise_goes)
{
  g_autoptr (GPtrArray) clean = footage_new ();

  test_use_variant (0);
  footage_add_shot (clean, &pan, 10, USUAL);

  g_autoptr (GPtrArray) noisy = footage_with_noise (clean, 8, 1);
  g_autoptr (GPtrArray) found = denoise (noisy, BALANCED, 0);
  assert_at_most (footage_error (FRAME (clean, 9), FRAME (found, 9), 0, 0), 6.8, "coarse noise");
}
GST_END_TEST;

GST_START_TEST (test_clean_video_stays_clean)
{
  g_autoptr (GPtrArray) clean = footage_new ();

  test_use_variant (0);
  footage_add_shot (clean, &pan, 6, USUAL);

  g_autoptr (GPtrArray) found = denoise (clean, __i__, 0);
  g_autoptr (GPtrArray) passed = footage_filter ("cldenoise sigma=20 strength=0", clean);
  for (guint t = 0; t < clean->len; t++) {
    assert_at_most (footage_error (FRAME (clean, t), FRAME (found, t), 0, 0), 0.5, "the change");
    assert_picture_equal (FRAME (clean, t), FRAME (passed, t), "strength=0");
  }
}
GST_END_TEST;

GST_START_TEST (test_strength_multiplies_the_noise)
{
  g_autoptr (GPtrArray) clip = footage_new ();

  test_use_variant (0);
  footage_add_shot (clip, &pan, 2, USUAL);

  g_autoptr (GPtrArray) wanted = denoise (clip, BALANCED, 12);
  g_autoptr (GPtrArray) found = footage_filter ("cldenoise sigma=4 strength=3", clip);
  assert_picture_equal (FRAME (wanted, 1), FRAME (found, 1), "strength=3");
}
GST_END_TEST;

GST_START_TEST (test_nothing_is_mixed_across_a_cut)
{
  g_autoptr (GPtrArray) clean = footage_new ();
  g_autoptr (GPtrArray) second = footage_new ();

  test_use_variant (0);
  footage_add_shot (clean, &pan, 4, USUAL);
  footage_add_shot (clean, &(Scene){ .dx = -1, .texture = 1, .seed = 5 }, 4, USUAL);

  g_autoptr (GPtrArray) noisy = footage_with_noise (clean, 6, 0);
  for (guint t = 4; t < noisy->len; t++)
    g_ptr_array_add (second, picture_copy (FRAME (noisy, t)));

  g_autoptr (GPtrArray) wanted = denoise (second, __i__, 6);
  g_autoptr (GPtrArray) found = denoise (noisy, __i__, 6);
  for (guint t = 0; t < second->len; t++)
    assert_picture_near (FRAME (wanted, t), FRAME (found, 4 + t), 1, "frame %u after the cut", t);
}
GST_END_TEST;

/* The mean difference in luma, over the pixels for which @mask and @wanted differ. */
static double
get_bias (const Picture *wanted, const Picture *found, const Picture *mask)
{
  double sum = 0, count = 0;

  for (gsize i = 0; i < plane_size (wanted->planes); i++) {
    gboolean counts = mask->planes->samples[i] != wanted->planes->samples[i];

    sum += counts * (found->planes->samples[i] - wanted->planes->samples[i]);
    count += counts;
  }
  return fabs (sum / count);
}

/* A caption goes at frame 5, and frame 8 has a flash. The flow explains neither. */
GST_START_TEST (test_captions_and_flashes_leave_no_ghost)
{
  g_autoptr (GPtrArray) clean = footage_new ();
  g_autoptr (Picture) captioned = footage_draw (&pan, 5, USUAL);

  test_use_variant (0);
  footage_add_shot (clean, &pan, 11, USUAL);
  for (int t = 0; t <= 5; t++)
    for (int y = 56; y < 66; y++)
      for (int x = 8; x < 88; x++)
        SAMPLE ((t < 5 ? FRAME (clean, t) : captioned)->planes, x, y) += x % 8 < 3 ? 40 : 0;
  for (gsize i = 0; i < plane_size (captioned->planes); i++)
    FRAME (clean, 8)->planes->samples[i] += 20;

  g_autoptr (GPtrArray) noisy = footage_with_noise (clean, 8, 0);
  g_autoptr (GPtrArray) found = denoise (noisy, __i__, 8);
  assert_at_most (get_bias (FRAME (clean, 5), FRAME (found, 5), captioned), 3, "the ghost");
  for (int t = 7; t <= 9; t++)
    assert_at_most (get_bias (FRAME (clean, t), FRAME (found, t), captioned), 2, "the flash");
}
GST_END_TEST;

/* Nor does the flat colour around it pass for a picture with no noise. */
GST_START_TEST (test_invisible_colour_stays_invisible)
{
  g_autoptr (GPtrArray) clean = footage_cutout (4);
  g_autoptr (GPtrArray) noisy = footage_with_noise (clean, 10, 0);

  test_use_variant (0);
  for (guint t = 0; t < clean->len; t++) {
    const Plane *from = FRAME (clean, t)->planes, *to = FRAME (noisy, t)->planes;

    for (int c = 0; c < GST_VIDEO_COMP_A; c++)
      for (gsize i = 0; i < plane_size (from); i++)
        if (from[GST_VIDEO_COMP_A].samples[i] == 0)
          to[c].samples[i] = from[c].samples[i];
  }

  g_autoptr (GPtrArray) found = denoise (clean, BALANCED, 15),
                        measured = denoise (noisy, BALANCED, 0);
  footage_assert_shows_only_cutout (found);
  assert_at_most (footage_error (FRAME (clean, 3), FRAME (measured, 3), 0, 0),
      footage_error (FRAME (clean, 3), FRAME (noisy, 3), 0, 0) / 2, "noise");
}
GST_END_TEST;

GST_START_TEST (test_bad_input)
{
  g_autofree char *line = g_strconcat ("cldenoise quality=", qualities[__i__], NULL);

  test_use_variant (0);
  footage_assert_takes_bad_input (line);
}
GST_END_TEST;

static Suite *
denoise_suite (void)
{
  Suite *suite = suite_create ("denoise");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  tcase_add_loop_test (tests, test_stills_match_the_reference, 0, footage_count_cases ());
  tcase_add_loop_test (tests, test_measured_noise_goes, 0, footage_count_cases ());
  if (test_scope () != SCOPE_SMALL) {
    tcase_add_loop_test (tests, test_each_quality_gains_from_other_frames, 0, N_QUALITIES);
    tcase_add_test (tests, test_coarse_noise_goes);
    tcase_add_loop_test (tests, test_clean_video_stays_clean, 0, N_QUALITIES);
    tcase_add_test (tests, test_strength_multiplies_the_noise);
    tcase_add_loop_test (tests, test_nothing_is_mixed_across_a_cut, 0, N_QUALITIES);
    tcase_add_loop_test (tests, test_captions_and_flashes_leave_no_ghost, 0, N_QUALITIES);
    tcase_add_loop_test (tests, test_bad_input, 0, N_QUALITIES);
  }
  if (test_scope () >= SCOPE_LARGE)
    tcase_add_test (tests, test_invisible_colour_stays_invisible);
  return suite;
}

TEST_MAIN (denoise);
