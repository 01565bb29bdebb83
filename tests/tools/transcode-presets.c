/* gst-cl-transcode's presets: their list, and what they make of a video. */
#include "tests/fixtures/film.h"

#include <math.h>

GST_START_TEST (each_listed_preset_is_a_chain_that_the_program_takes)
{
  g_auto (Outcome) list = transcode (WORDS ("--list-presets", "--json"));
  g_auto (Outcome) text = transcode (WORDS ("--list-presets")), help = transcode (WORDS ("--help"));
  g_autoptr (GRegex) line =
      g_regex_new ("^\\{\"name\":\"(\\w+)\",\"summary\":\"[^\"]+\",\"filters\":\"([^\"]+)\"\\}$",
          G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GString) names = g_string_new (NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (line, list.output, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    g_autofree char *name = g_match_info_fetch (match, 1), *chain = g_match_info_fetch (match, 2);

    g_string_append_printf (names, "%s ", name);
    assert_mentions (text.output, chain);
    assert_mentions (help.output, name);
    /* A wrong chain would stop it before it looks for the input. */
    assert_refuses (1, "absent.mp4", WORDS ("--preset", name, "absent.mp4", "out.mp4"));
  }
  fail_unless_equals_string (names->str, "enhance denoise tape steady smooth ");
}
GST_END_TEST;

GST_START_TEST (printed_chain_gives_the_same_video_as_the_preset)
{
  make_clip ("in.mp4", 2);

  g_auto (Outcome) outcome =
      transcode (WORDS ("-f", "clgray", "--preset=enhance", "in.mp4", "preset.mp4"));
  const char *start = strstr (outcome.output, "Chain:   ");
  fail_unless (start != NULL, "%s", outcome.errors);
  start += strlen ("Chain:   ");

  g_autofree char *chain = g_strndup (start, strcspn (start, "\n"));
  fail_unless (g_str_has_suffix (chain, " ! clgray"), "%s", chain);
  assert_transcodes (NULL, WORDS ("-f", chain, "in.mp4", "chain.mp4"));

  g_autofree char *wanted = ffmpeg_print ("-i preset.mp4 -f md5 -");
  g_autofree char *found = ffmpeg_print ("-i chain.mp4 -f md5 -");
  fail_unless_equals_string (found, wanted);
}
GST_END_TEST;

enum { TAPE_FIELDS = 50, TAPE_STEP = 31, FLAT_COLUMN = FILM_GRID - 1 };

/* Waves that shake, and at the right a flat strip that turns bright at field TAPE_STEP. */
#define TAPE                                                                           \
  "-f lavfi -i \"color=s=128x96:r=50:d=1,geq=cb=128:cr=128:lum='st(0,X+2*sin(N*1.3));" \
  "st(1,Y+2*sin(N*0.9));if(gt(ld(0),92),if(lt(N,31),80,170),"                          \
  "128+40*sin(ld(0)/4+2*sin(ld(1)/7))+40*sin(ld(1)/5+2*sin(ld(0)/9)))',noise=c0s=12:c0f=t\""

/* The mean change from one frame to the next in those columns, well before the step. */
static double
measure_flicker (const Film *film, int first_column, int last_column)
{
  int sum = 0, count = 0;

  for (guint frame = 8; frame < TAPE_STEP - 4; frame++) {
    for (int column = first_column; column <= last_column; column++) {
      for (int row = 0; row < FILM_GRID; row++, count++)
        sum += ABS (film_get_pixel (film, frame, column, row)[1] -
            film_get_pixel (film, frame - 1, column, row)[1]);
    }
  }
  return (double) sum / count;
}

static void
assert_clicks_in_sync (const Film *film)
{
  for (int i = 0; i < 2; i++) {
    double click = film_find_click (film, 0, 0.5 * i) - FILM_TIME (film, 0);

    fail_unless (fabs (click - 0.25 - 0.5 * i) < 0.003, "click %d is at %g s", i, click);
  }
  fail_unless (fabs ((double) film->samples / FILM_RATE - 1) < 0.05);
}

GST_START_TEST (tape_comes_out_progressive_clean_steady_and_in_sync)
{
  ffmpeg (TAPE " " CLICKS
               " -vf tinterlace=interleave_top,setfield=tff -c:v ffv1 -c:a pcm_s16le in.mkv",
      1.0);
  assert_transcodes ("as AAC", WORDS ("--preset=tape", "--quality=100", "in.mkv", "out.mp4"));
  assert_probed ("out.mp4", "stream=field_order,r_frame_rate", "progressive,50/1");

  g_autoptr (Film) before = film_read_fields ("in.mkv"), after = film_read ("out.mp4");
  fail_unless_equals_int (after->times->len, TAPE_FIELDS);
  for (guint frame = 0; frame < TAPE_FIELDS; frame++) {
    fail_unless (fabs (FILM_TIME (after, frame) - frame / 50.0) < 0.001, "frame %u", frame);
    fail_unless ((film_get_pixel (after, frame, FLAT_COLUMN, 1)[1] > 128) == (frame >= TAPE_STEP),
        "frame %u shows another field", frame);
  }
  assert_clicks_in_sync (after);

  const double noise[] = { measure_flicker (before, FLAT_COLUMN, FLAT_COLUMN),
    measure_flicker (after, FLAT_COLUMN, FLAT_COLUMN) };
  const double shake[] = { measure_flicker (before, 0, FLAT_COLUMN - 1),
    measure_flicker (after, 0, FLAT_COLUMN - 1) };
  fail_unless (noise[1] < noise[0] / 2 && shake[1] < shake[0] / 3,
      "the noise went from %g to %g, and the shake from %g to %g", noise[0], noise[1], shake[0],
      shake[1]);
}
GST_END_TEST;

GST_START_TEST (smooth_doubles_the_frames_and_keeps_the_sound)
{
  ffmpeg (PATTERN " " CLICKS " -c:a aac in.mp4", 1.0, 1.0);
  assert_transcodes (NULL, WORDS ("--preset=smooth", "in.mp4", "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  fail_unless_equals_int (film->times->len, 50);
  fail_unless (fabs (FILM_TIME (film, 49) - 0.98) < 0.001);
  assert_clicks_in_sync (film);
}
GST_END_TEST;

static Suite *
transcode_presets_suite (void)
{
  Suite *suite = suite_create ("transcode-presets");
  TCase *tests = transcode_case_new (suite);

  tcase_add_test (tests, each_listed_preset_is_a_chain_that_the_program_takes);
  if (test_scope () >= SCOPE_LARGE) {
    tcase_add_test (tests, printed_chain_gives_the_same_video_as_the_preset);
    tcase_add_test (tests, tape_comes_out_progressive_clean_steady_and_in_sync);
  }
  if (test_scope () == SCOPE_FULL)
    tcase_add_test (tests, smooth_doubles_the_frames_and_keeps_the_sound);
  return suite;
}

TEST_MAIN (transcode_presets);
