/* Tests clinterpolate on generated scenes, whose pictures between the frames are known. */
#include "tests/fixtures/retiming.h"
#include "tests/reference/fields.h"

#include <math.h>

#define FAST "clinterpolate quality=fast"

static GPtrArray *
take_every (const GPtrArray *clip, guint step)
{
  GPtrArray *fewer = footage_new ();

  for (guint t = 0; t < clip->len; t += step)
    g_ptr_array_add (fewer, picture_copy (FRAME (clip, t)));
  return fewer;
}

/* Returns what @filter makes for the middle one of three frames. */
static Picture *
restore_middle (const char *filter, const GPtrArray *truth)
{
  g_autoptr (GPtrArray) clip = take_every (truth, 2), found = footage_retime (filter, clip, 4);

  for (guint t = 0; t < 4; t += 1 + (t == 0))
    assert_picture_equal (FRAME (clip, t / 2), FRAME (found, t), "%s, frame %u", filter, t);
  return picture_copy (FRAME (found, 1));
}

/* The simulator has time only to try each kernel, on a frame too small for a good flow. */
GST_START_TEST (test_every_component_follows_the_motion)
{
  const char *format = footage_begin_format (__i__);
  gboolean is_small = test_scope () == SCOPE_SMALL;
  const Scene scene = { .dx = is_small ? 0.2 : test_random_double (2, 3),
    .dy = is_small ? 0 : test_random_double (-2, 2) };
  g_autoptr (GPtrArray) truth = footage_film (&scene, 3, "format=%s,framerate=25/1,%s", format,
      is_small    ? "width=11,height=9"
          : __i__ ? "width=97,height=65"
                  : "width=96,height=64");
  g_autoptr (Picture) found = restore_middle (FAST, truth);

  /* Mixing the two frames in place would be wrong by about 8 codes of luma. */
  for (int c = 0; c < found->n_planes; c++)
    assert_at_most (footage_error (FRAME (truth, 1), found, c, 0.1), is_small ? 3 : 1.5, format);
}
GST_END_TEST;

static const struct {
  Scene scene;
  const char *filter;
  double most;
} scenes[] = {
  { { "still" }, FAST, 0 },
  { { "turn and zoom", .turn = 0.02, .growth = 0.02 }, FAST, 1.5 },
  { { "object", .dx = 1, .object_dx = -2, .object_dy = 1 }, FAST, 6 },
  { { "fade", .dx = 2, .brightening = -0.03 }, FAST, 1.5 },
  { { "flash", .dx = 2, .brightening = 0.15 }, FAST, 1.5 },
  { { "balanced", .dx = 1, .object_dx = -2, .object_dy = 1 }, "clinterpolate", 6 },
  { { "best", .dx = 1, .object_dx = -2, .object_dy = 1 }, "clinterpolate quality=best", 6 },
};

GST_START_TEST (test_a_dropped_frame_comes_back)
{
  g_autoptr (GPtrArray) truth = footage_film (&scenes[__i__].scene, 3, USUAL_CLIP);
  g_autoptr (Picture) found = restore_middle (scenes[__i__].filter, truth);

  assert_at_most (footage_error (FRAME (truth, 1), found, 0, 0.1), scenes[__i__].most,
      scenes[__i__].scene.name);
}
GST_END_TEST;

/* A caption, and then a ticker that goes against the pan. Its marks differ by 200 codes. */
GST_START_TEST (test_text_is_not_doubled)
{
  g_autoptr (GPtrArray) truth = footage_film (
      &(Scene){ .dx = 3, .dy = 1 }, 3, "format=NV12,width=400,height=132,framerate=25/1");

  for (int t = 0; t < 3; t++)
    footage_add_text (FRAME (truth, t), 37, 52, 4 * __i__ * t);

  g_autoptr (Picture) found = restore_middle (FAST, truth);
  assert_at_most (footage_error_in_rows (FRAME (truth, 1), found, 40, 48), 10, "text");
}
GST_END_TEST;

static double *
get_sample (const Picture *picture, int c, int x, int y)
{
  const Plane *plane = &picture->planes[c];

  return &SAMPLE (
      plane, x * plane->width / picture->info.width, y * plane->height / picture->info.height);
}

/* A disc of one colour moves over an invisible, textured background, which has to stay invisible.
 */
GST_START_TEST (test_invisible_colour_does_not_show)
{
  static const char *const formats[] = { "A420", "RGBA", "A444_10LE" };
  const double colour[] = { 0.7, 0.2, 0.9 };
  g_autoptr (GPtrArray) truth = NULL;
  double worst = 0;
  int visible = 0;

  test_use_variant (__i__);
  truth = footage_film (&(Scene){ .dx = 1.25, .dy = 0.75 }, 3,
      "format=%s,width=96,height=64,framerate=25/1", formats[__i__]);
  for (int t = 0; t < 3; t++) {
    Picture *picture = FRAME (truth, t);
    double top = picture_max_code (picture, 0);

    for (int y = 0; y < 64; y++)
      for (int x = 0; x < 96; x++) {
        gboolean inside = hypot (x - 48 - 1.25 * t, y - 32 - 0.75 * t) < 16;

        SAMPLE (&picture->planes[3], x, y) = inside ? top : 0;
        for (int c = 0; inside && c < 3; c++)
          *get_sample (picture, c, x, y) = round (colour[c] * top);
      }
  }

  g_autoptr (Picture) found = restore_middle (FAST, truth);
  double top = picture_max_code (found, 0);
  for (int y = 0; y < 64; y++)
    for (int x = 0; x < 96; x++) {
      double alpha = SAMPLE (&found->planes[3], x, y) / top;

      visible += alpha > 0.5;
      for (int c = 0; c < 3; c++)
        worst = fmax (worst, alpha * fabs (*get_sample (found, c, x, y) / top - colour[c]));
    }
  assert_at_most (255 * worst, 1, "the visible error of colour");
  assert_at_most (fabs (visible - G_PI * 16 * 16), 40, "the error of the disc's area");
}
GST_END_TEST;

/* The truth has @in_step frames for each input, and @out_step for each output. */
static const struct {
  const char *filter;
  guint in_step, out_step, inputs, outputs;
} rates[] = {
  { FAST " ! video/x-raw,framerate=60/1", 12, 5, 3, 8 },
  { FAST " ! video/x-raw,framerate=20/1", 4, 5, 5, 4 },
  { FAST " rate=0.25 ! video/x-raw,framerate=25/1", 4, 1, 2, 8 },
  { FAST " rate=1.5 ! video/x-raw,framerate=25/1", 2, 3, 6, 4 },
};

GST_START_TEST (test_each_frame_shows_its_own_time)
{
  guint in_step = rates[__i__].in_step;
  g_autoptr (GPtrArray) truth = footage_film (
      &(Scene){ .dx = 5.0 / in_step }, (int) ((rates[__i__].inputs - 1) * in_step + 1), USUAL_CLIP);
  g_autoptr (GPtrArray) clip = take_every (truth, in_step);
  g_autoptr (GPtrArray) found = footage_retime (rates[__i__].filter, clip, rates[__i__].outputs);

  for (guint t = 0; t < found->len; t++) {
    guint time = MIN (t * rates[__i__].out_step, truth->len - 1);

    assert_at_most (footage_error (FRAME (truth, time), FRAME (found, t), 0, 0.1),
        time % in_step ? 1.5 : 0, rates[__i__].filter);
  }
}
GST_END_TEST;

/* The textures are fixed, since two smooth ones can be alike by chance. */
GST_START_TEST (test_a_cut_repeats_the_nearer_frame)
{
  const char *fields = "format=NV12,width=256,height=192,framerate=25/1";
  g_autoptr (GPtrArray) clip = footage_film (&(Scene){ .seed = 1 }, 1, "%s", fields);

  footage_append (clip, footage_film (&(Scene){ .seed = 2 }, 1, "%s", fields));

  g_autoptr (GPtrArray) found = footage_retime (FAST " ! video/x-raw,framerate=75/1", clip, 6);
  for (guint t = 0; t < found->len; t++)
    assert_picture_equal (FRAME (clip, t >= 2), FRAME (found, t), "frame %u", t);
}
GST_END_TEST;

GST_START_TEST (test_each_field_is_a_picture)
{
  g_autoptr (GPtrArray) truth = footage_film (&(Scene){ .dx = 1.5 }, 11, USUAL_CLIP);
  g_autoptr (GPtrArray) fields = take_every (truth, 2), clip = footage_interlace (fields, FALSE);
  g_autoptr (GPtrArray) found = footage_retime (FAST " ! video/x-raw,framerate=100/1", clip, 12);

  for (guint t = 0; t < truth->len; t++) {
    g_autoptr (Picture) field = reference_deinterlace (clip, (int) t / 2, FALSE);

    if (t % 2 == 0)
      assert_picture_near (field, FRAME (found, t), 1, "frame %u", t);
    else
      assert_at_most (footage_error (FRAME (truth, t), FRAME (found, t), 0, 0.1),
          footage_error (FRAME (truth, t - 1), field, 0, 0.1) + 1, "between fields");
  }
}
GST_END_TEST;

static Suite *
interpolate_suite (void)
{
  Suite *suite = suite_create ("interpolate");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  tcase_add_loop_test (
      tests, test_every_component_follows_the_motion, 0, footage_count_formats (1));
  if (test_scope () == SCOPE_SMALL)
    return suite;

  tests = footage_case_new (suite);
  /* The last two need more of the flow's kernels. */
  tcase_add_loop_test (tests, test_a_dropped_frame_comes_back, 0,
      G_N_ELEMENTS (scenes) - (test_scope () == SCOPE_DEFAULT ? 2 : 0));
  tcase_add_loop_test (tests, test_text_is_not_doubled, 0, 2);
  tcase_add_loop_test (tests, test_each_frame_shows_its_own_time, 0, G_N_ELEMENTS (rates));
  test_add_sampled_loop (tests, test_invisible_colour_does_not_show, 0, 3);
  tcase_add_test (tests, test_a_cut_repeats_the_nearer_frame);
  tcase_add_test (tests, test_each_field_is_a_picture);
  return suite;
}

TEST_MAIN (interpolate);
