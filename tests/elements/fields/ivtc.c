/* Tests clivtc on generated films, with noise, edits and video among them. */
#include "tests/fixtures/retiming.h"
#include "tests/reference/fields.h"

/* The texture is fixed: a picture of a dozen blocks can seem to have a cadence by chance. */
static const Scene pan = { .dx = 2.5, .dy = 0.7, .object_dx = -1.5, .seed = 5 };

/* Returns the fields of @film in 3:2 pulldown, as whole frames. Frame i starts at field 5i / 2. */
static GPtrArray *
pull_down (const GPtrArray *film)
{
  GPtrArray *fields = footage_new ();

  for (guint t = 0; t < film->len; t++)
    for (guint i = 0; i < 2 + t % 2; i++)
      g_ptr_array_add (fields, picture_copy (FRAME (film, t)));
  return fields;
}

static GPtrArray *
restore (const GPtrArray *clip)
{
  return footage_retime ("clivtc", clip, (4 * clip->len + 4) / 5);
}

/* Which frame of @film @picture is, to within @codes, or -1. */
static int
identify (const GPtrArray *film, const Picture *picture, double codes)
{
  for (guint t = 0; t < film->len; t++) {
    g_autofree char *difference = picture_difference (FRAME (film, t), picture, codes);

    if (!difference)
      return (int) t;
  }
  return -1;
}

/* Fails the test unless @found, from @index on, has frames @first to before @end of @film. */
static void
assert_film (const GPtrArray *film, int first, int end, const GPtrArray *found, int index)
{
  for (int t = first; t < end; t++)
    assert_picture_equal (FRAME (film, t), FRAME (found, index + t - first), "film frame %d", t);
}

GST_START_TEST (test_the_film_comes_back)
{
  const char *format = footage_begin_format (__i__);
  g_autoptr (GPtrArray) film = footage_film (&pan, 8, "format=%s,framerate=25/1,%s", format,
      test_scope () == SCOPE_SMALL ? "width=21,height=19"
          : __i__                  ? "width=71,height=45"
                                   : "width=64,height=48");
  g_autoptr (GPtrArray) fields = pull_down (film);
  g_autoptr (GPtrArray) clip = footage_interlace (fields, test_random_int (0, 1));
  g_autoptr (GPtrArray) found = restore (clip);

  fail_unless_equals_int (FRAME (found, 0)->info.fps_n, 20);
  assert_film (film, 0, 8, found, 0);
}
GST_END_TEST;

/* Every field moves, so all pixels take the other path through the kernel. */
GST_START_TEST (test_video_is_deinterlaced)
{
  const char *format = footage_begin_format (__i__);
  gboolean top_first = test_random_int (0, 1);
  g_autoptr (GPtrArray) fields =
      footage_film (&pan, test_count (6, 20, 20), "format=%s,framerate=25/1,%s", format,
          test_scope () == SCOPE_SMALL ? "width=21,height=19"
              : __i__                  ? "width=71,height=45"
                                       : "width=64,height=48");
  g_autoptr (GPtrArray) clip = footage_interlace (fields, top_first);
  g_autoptr (GPtrArray) found = restore (clip), wanted = footage_new ();

  for (guint t = 0; t < fields->len; t++)
    g_ptr_array_add (wanted, reference_deinterlace (clip, (int) t, top_first));
  for (guint t = 0; t < found->len; t++) {
    int field = identify (wanted, FRAME (found, t), 1);

    fail_unless (field >= 0 && abs (2 * field - 5 * (int) t - 1) <= 3,
        "frame %u of %s is field %d (%s)", t, format, field, test_conditions ());
  }
}
GST_END_TEST;

GST_START_TEST (test_invisible_colour_stays_invisible)
{
  g_autoptr (GPtrArray) cutout = footage_cutout (10), fields = pull_down (cutout);
  g_autoptr (GPtrArray) video = footage_interlace (cutout, TRUE),
                        film = footage_interlace (fields, TRUE);
  g_autoptr (GPtrArray) deinterlaced = restore (video), woven = restore (film);

  footage_assert_shows_only_cutout (deinterlaced);
  assert_film (cutout, 0, 8, woven, 0);
}
GST_END_TEST;

/* A stream may start anywhere in the cycle, and its caps may call it progressive. */
GST_START_TEST (test_every_phase_is_found)
{
  g_autoptr (GPtrArray) film = footage_film (&pan, 12, USUAL_CLIP);
  g_autoptr (GPtrArray) fields = pull_down (film);

  g_ptr_array_remove_range (fields, 0, __i__);

  g_autoptr (GPtrArray) clip = footage_interlace (fields, __i__ % 2 == 0);
  for (guint t = 0; t < clip->len && __i__ % 4 == 0; t++)
    FRAME (clip, t)->info.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;

  g_autoptr (GPtrArray) found = restore (clip);
  int second = identify (film, FRAME (found, 1), 0);
  fail_unless (second >= 1 && second <= 3, "the second frame is %d", second);
  assert_film (film, second, 11, found, 1);
}
GST_END_TEST;

GST_START_TEST (test_an_edit_costs_no_more_than_the_frames_beside_it)
{
  enum { FILM = 24, KEPT = 10 };
  g_autoptr (GPtrArray) film = footage_film (&pan, FILM, USUAL_CLIP);
  g_autoptr (GPtrArray) fields = pull_down (film);
  g_autoptr (GPtrArray) clip = footage_interlace (fields, TRUE);
  guint seen[FILM] = { 0 }, lone_fields = 0;
  int last = 0;

  g_ptr_array_remove_range (clip, KEPT + __i__ / 4, 1 + __i__ % 4);

  g_autoptr (GPtrArray) found = restore (clip);
  for (guint t = 0; t + 1 < found->len; t++) {
    int frame = identify (film, FRAME (found, t), 0);
    double nearest = G_MAXDOUBLE;

    if (frame >= 0) {
      fail_unless (frame >= last, "frame %d follows %d (%s)", frame, last, test_conditions ());
      seen[last = frame]++;
      continue;
    }
    lone_fields++;
    for (int i = 0; i < FILM; i++)
      nearest = MIN (nearest, footage_error (FRAME (film, i), FRAME (found, t), 0, 0));
    assert_at_most (nearest, 6, "the error of a lone field");
  }
  assert_at_most (lone_fields, 2, "the number of lone fields");
  for (int t = 0; t < FILM - 1; t++)
    fail_unless (seen[t] == 1 || (t >= 7 && t <= 14), "frame %d came %u times", t, seen[t]);
}
GST_END_TEST;

/* The repeated fields differ then, as on a tape. Deinterlacing would change the noise. */
GST_START_TEST (test_noise_does_not_hide_the_cadence)
{
  g_autoptr (GPtrArray) film = footage_film (&pan, 12, USUAL_CLIP);
  g_autoptr (GPtrArray) clean = pull_down (film), fields = footage_with_noise (clean, 3, 0);
  g_autoptr (GPtrArray) clip = footage_interlace (fields, TRUE), found = restore (clip);

  for (guint t = 0; t < film->len; t++) {
    for (int y = 0; y < 2; y++) {
      double least = G_MAXDOUBLE;

      for (guint i = 5 * t / 2; i < 5 * (t + 1) / 2; i++)
        least = MIN (least, footage_error_in_rows (FRAME (fields, i), FRAME (found, t), y, y + 1));
      fail_unless (
          least == 0, "row %d of frame %u is not the film's (%s)", y, t, test_conditions ());
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_a_ticker_is_deinterlaced_and_the_film_is_not)
{
  enum { TOP = 145, BOTTOM = 158, SPEED = 4 };
  g_autoptr (GPtrArray) film =
      footage_film (&pan, 12, "format=NV12,width=64,height=160,framerate=25/1");
  g_autoptr (GPtrArray) fields = pull_down (film);

  for (guint i = 0; i < fields->len; i++)
    footage_add_text (FRAME (fields, i), TOP, BOTTOM, SPEED * (int) i);

  g_autoptr (GPtrArray) clip = footage_interlace (fields, TRUE), found = restore (clip);
  for (guint t = 0; t < film->len; t++) {
    double least = G_MAXDOUBLE;

    assert_at_most (footage_error_in_rows (FRAME (film, t), FRAME (found, t), 0, 128), 0, "film");
    /* Weaving the ticker would be wrong by 100. */
    for (guint i = 5 * t / 2; i < 5 * (t + 1) / 2; i++)
      least = MIN (least, footage_error_in_rows (FRAME (fields, i), FRAME (found, t), TOP, BOTTOM));
    assert_at_most (least, 80, "ticker");
  }
}
GST_END_TEST;

static Suite *
ivtc_suite (void)
{
  Suite *suite = suite_create ("ivtc");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  tcase_add_loop_test (tests, test_the_film_comes_back, 0, footage_count_formats (2));
  tcase_add_loop_test (tests, test_video_is_deinterlaced, 0, footage_count_formats (2));
  if (test_scope () == SCOPE_SMALL)
    return suite;

  tests = footage_case_new (suite);
  tcase_add_loop_test (tests, test_every_phase_is_found, 0, 5);
  test_add_sampled_loop (
      tests, test_an_edit_costs_no_more_than_the_frames_beside_it, 0, test_count (0, 8, 20));
  tcase_add_test (tests, test_noise_does_not_hide_the_cadence);
  tcase_add_test (tests, test_a_ticker_is_deinterlaced_and_the_film_is_not);
  if (test_scope () >= SCOPE_LARGE)
    tcase_add_test (tests, test_invisible_colour_stays_invisible);
  return suite;
}

TEST_MAIN (ivtc);
