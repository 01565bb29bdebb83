/* What gst-cl-transcode reads: clocks that jump, pictures, held frames, and parts of a video. */
#define _GNU_SOURCE
#include "tests/fixtures/film.h"

#include <math.h>

/* The second one's clock starts again, and its sound has more channels. */
GST_START_TEST (joined_recordings_keep_all_frames_and_sound_in_sync)
{
  ffmpeg (
      COUNTER " " CLICKS " -c:v libx264 -c:a ac3 a.ts -c:v libx264 -c:a ac3 -ac 6 b.ts", 1.0, 1.0);

  g_auto (Outcome) join =
      child_finish (child_start (WORDS ("sh", "-c", "cat a.ts b.ts > in.ts"), -1));
  assert_transcodes ("jumps in its clock", WORDS ("in.ts", "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  fail_unless_equals_int (film->times->len, 50);
  fail_unless_equals_int (film->channels, 6);
  for (guint frame = 0; frame < 50; frame += 25) {
    double click = film_find_click (film, 2, FILM_TIME (film, frame)) - FILM_TIME (film, frame);

    fail_unless (fabs (click - 0.25) < 0.04 && FILM_TIME (film, frame) < frame / 25.0 + 0.1,
        "a click %g s after frame %u", click, frame);
  }
}
GST_END_TEST;

static const struct {
  const char *options, *first_packet;
} restarting_kinds[] = { { "-f matroska -live 1", "\x1f\x43\xb6\x75" },
  { "-f flv -flvflags no_duration_filesize+no_sequence_end", "\x12" } };

/* As a recorder writes it whose source has reconnected: one header, and all packets twice. */
GST_START_TEST (clock_that_starts_again_keeps_all_frames_and_sound_in_sync)
{
  const char *marker = restarting_kinds[__i__].first_packet;
  gsize size;

  ffmpeg (COUNTER " " CLICKS " -c:v libx264 -qp 1 -c:a aac %s in", 2.0, 2.0,
      restarting_kinds[__i__].options);

  g_autoptr (Film) once = film_read ("in");
  g_autofree char *bytes = read_file ("in", &size);
  const char *packets = memmem (bytes, size, marker, strlen (marker));
  g_autoptr (GString) twice = g_string_new_len (bytes, (gssize) size);
  g_string_append_len (twice, packets, bytes + size - packets);
  fail_unless (g_file_set_contents ("in", twice->str, (gssize) twice->len, NULL));
  assert_transcodes ("jumps in its clock", WORDS ("--quality=100", "in", "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  double wanted = film_find_click (once, 0, FILM_TIME (once, 25)) - FILM_TIME (once, 25);
  fail_unless_equals_int (film->times->len, 100);
  fail_unless_equals_int (film_get_count (film, 75, 0), 25);
  fail_unless (fabs (FILM_TIME (film, 75) - FILM_TIME (film, 0) - 3) < 0.1);
  fail_unless (fabs (film_find_click (film, 0, FILM_TIME (film, 75)) - FILM_TIME (film, 75) -
                   wanted) < 0.025);
}
GST_END_TEST;

GST_START_TEST (one_wrong_time_in_a_broadcast_moves_nothing_else)
{
  ffmpeg (COUNTER " " CLICKS " -c:v libx264 -bf 0 -c:a aac whole.ts", 3.0, 3.0);

  gsize size, found = 0;
  g_autofree char *bytes = read_file ("whole.ts", &size);
  /* A bit of the time in the header of the 20th video packet is worth six minutes. */
  for (gsize at = 0; at + 14 < size && found < 20; at++) {
    if (memcmp (bytes + at, "\0\0\1\xe0", 4) == 0 && ++found == 20)
      bytes[at + 10] ^= 8;
  }
  fail_unless (g_file_set_contents ("in.ts", bytes, (gssize) size, NULL));
  assert_transcodes ("jumps in its clock", WORDS ("--quality=100", "in.ts", "out.mp4"));

  g_autoptr (Film) wanted = film_read ("whole.ts"), film = film_read ("out.mp4");
  assert_same_film (wanted, film, "in.ts");
}
GST_END_TEST;

static const char *const cut_kinds[][3] = { { "-c:a aac", "in.mp4", "out.mp4" },
  { "-c:v libx264 -x264-params open-gop=1 -c:a aac", "in.ts", "out.mkv" },
  { "-c:a flac", "in.mkv", "out.mkv" }, { "-c:v libx264 -c:a pcm_s16le", "in.avi", "out.mov" },
  { "-an", "in.h264", "out.mp4" }, { "-c:a wavpack", "in.mkv", "out.mkv" },
  { "-c:a tta", "in.mkv", "out.mkv" } };

GST_START_TEST (start_and_end_are_exact_to_the_frame)
{
  const char *input = cut_kinds[__i__][1], *output = cut_kinds[__i__][2];

  test_random_branch (__i__);
  ffmpeg (COUNTER " " CLICKS " -qp 1 -g 20 %s %s", 4.0, 4.0, cut_kinds[__i__][0], input);

  g_autoptr (Film) whole = film_read (input);
  int from = test_random_int (30, 65), last = from + test_random_int (15, 30);
  g_autofree char *start =
      g_strdup_printf ("--start=%.3f", FILM_TIME (whole, from) - 0.02 * test_random_int (0, 1));
  g_autofree char *end = g_strdup_printf ("--end=0:%.3f", FILM_TIME (whole, last + 1));
  assert_transcodes (strstr (cut_kinds[__i__][0], "tta") ? "as FLAC" : NULL,
      WORDS (start, end, "--quality=100", input, output));

  g_autoptr (Film) film = film_read (output);
  fail_unless_equals_int (film->times->len, last + 1 - from);
  fail_unless_equals_int (film_get_count (film, 0, 0), from);
  fail_unless_equals_int (film_get_count (film, last - from, 0), last);
  fail_unless (FILM_TIME (film, 0) == 0);
  if (!whole->channels)
    return;

  double zero = FILM_TIME (whole, from);
  fail_unless (fabs (film_find_click (film, 0, 0.05) - film_find_click (whole, 0, zero + 0.05) +
                   zero) < 0.003);
  fail_unless (fabs ((double) film->samples / FILM_RATE - film->times->len / 25.0) < 0.03);
}
GST_END_TEST;

GST_START_TEST (still_shows_before_and_after_at_a_time)
{
  ffmpeg (COUNTER " -qp 1 -g 20 in.mp4", 3.0);
  assert_transcodes (NULL,
      WORDS ("--start=2", "--compare", "-f", "videobalance brightness=-0.0784", "in.mp4",
          __i__ ? "out.png" : "out.jpg"));

  g_autoptr (Film) film = film_read (__i__ ? "out.png" : "out.jpg");
  fail_unless (film->width == 128 && film->times->len == 1);
  fail_unless_equals_int (film_get_count (film, 0, 0), 50);
  fail_unless_equals_int (film_get_count (film, 0, 3), 40);
  assert_refuses (1, "no frame between", WORDS ("--start=3", "in.mp4", "late.jpg"));
}
GST_END_TEST;

static const char *const animations[][2] = { { "-start_number 1001", "shot %04d.png" },
  { "", "in.gif" }, { "", "in.apng" } };

GST_START_TEST (animations_and_numbered_pictures_are_videos)
{
  ffmpeg (COUNTER " -pix_fmt gray %s '%s'", 0.4, animations[__i__][0], animations[__i__][1]);
  assert_transcodes ("", WORDS ("--quality=100", animations[__i__][1], "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  fail_unless_equals_int (film->times->len, 10);
  fail_unless (film_get_count (film, 9, 0) == 9 && fabs (FILM_TIME (film, 9) - 0.36) < 0.001);
  if (__i__ == 0)
    assert_refuses (
        2, "would replace the input", WORDS ("--overwrite", animations[0][1], "shot 1003.png"));
}
GST_END_TEST;

/* A disc's packets of PCM end inside a sample, so one that is skipped garbles all the rest. */
GST_START_TEST (start_leaves_the_sound_of_a_disc_whole)
{
  ffmpeg (PATTERN " " CLICKS " -c:v mpeg2video -c:a pcm_dvd in.vob", 3.0, 3.0);
  assert_transcodes ("Encoded the sound", WORDS ("--start=2.12", "in.vob", "out.mkv"));

  g_autoptr (Film) film = film_read ("out.mkv");
  double click = film_find_click (film, 0, 0);
  fail_unless (fabs (click - 0.13) < 0.01, "a click at %g s", click);
  for (int i = 0; i < FILM_RATE / 25; i++)
    fail_unless (fabsf (film->sound[(int) (click * FILM_RATE) + i]) < 0.6);
}
GST_END_TEST;

GST_START_TEST (start_keeps_the_palette)
{
  const char *input = __i__ ? "in.mov" : "in.avi";

  ffmpeg ("-f lavfi -i color=0x20c060:s=64x48:r=5:d=3 -pix_fmt pal8 -c:v rawvideo %s", input);
  assert_transcodes ("", WORDS ("--start=2", input, "out.png"));

  g_autoptr (Film) wanted = film_read (input), found = film_read ("out.png");
  for (int i = 0; i < 3; i++)
    fail_unless (
        ABS (film_get_pixel (found, 0, 1, 1)[i] - film_get_pixel (wanted, 10, 1, 1)[i]) < 20);
}
GST_END_TEST;

#define STILL "-f lavfi -i color=gray:s=64x48:r=5:d=%g"

/* As a screen recorder writes it: after the first frame, each has no bytes. */
static void
empty_later_frames (const char *path)
{
  gsize size, frames = 0;
  g_autofree char *bytes = read_file (path, &size);
  char *index = bytes + size - 16;

  while (memcmp (index - 8, "idx1", 4) != 0)
    index -= 16;
  for (char *at = bytes; at < index - 8; at++) {
    if (memcmp (at, "movi", 4) != 0)
      continue;
    for (char *entry = index + 16; entry < bytes + size; entry += 16, frames++) {
      char *chunk = at + GST_READ_UINT32_LE (entry + 8);

      GST_WRITE_UINT32_LE (chunk + 4, 0);
      GST_WRITE_UINT32_LE (chunk + 8, GST_MAKE_FOURCC ('J', 'U', 'N', 'K'));
      GST_WRITE_UINT32_LE (chunk + 12, GST_READ_UINT32_LE (entry + 12) - 8);
      GST_WRITE_UINT32_LE (entry + 12, 0);
    }
    break;
  }
  fail_unless (frames > 0 && g_file_set_contents (path, bytes, (gssize) size, NULL));
}

static void
assert_lasts (const char *path, double seconds)
{
  g_autofree char *found = probe (path, "", "format=duration");

  fail_unless (
      fabs (g_ascii_strtod (found, NULL) - seconds) < 0.01, "%s s, not %g", found, seconds);
}

static const char *const held_kinds[] = { "in.mp4", "in.mkv", "in.avi", "in.ogv", "in.wmv",
  "in.flv" };

/* Only the container says for how long. */
GST_START_TEST (last_frame_is_held_as_long_as_in_the_input)
{
  const char *input = held_kinds[__i__];

  if (g_str_has_suffix (input, ".avi")) {
    ffmpeg (STILL " -c:v rawvideo in.avi", 3.0);
    empty_later_frames (input);
  } else if (g_str_has_suffix (input, ".ogv")) {
    ffmpeg (STILL " -g 100 -q:v 7 in.ogv", 3.0);
  } else if (g_str_has_suffix (input, ".wmv") || g_str_has_suffix (input, ".flv")) {
    ffmpeg ("-f lavfi -i testsrc2=s=64x48:r=1/15:d=45 %s", input);
  } else {
    ffmpeg (PATTERN " -final_delay 264 in.gif", 0.4);
    assert_transcodes ("", WORDS ("in.gif", input));
  }

  g_autofree char *length = probe (input, "", "format=duration");
  double seconds = g_ascii_strtod (length, NULL);
  fail_unless (seconds > 2);
  assert_transcodes (NULL, WORDS (input, "out.mp4"));
  assert_lasts ("out.mp4", seconds);
  assert_transcodes (NULL, WORDS ("--start=1.5", input, "late.mp4"));
  assert_lasts ("late.mp4", seconds - 1.5);
}
GST_END_TEST;

GST_START_TEST (frame_that_is_held_past_the_end_lasts_until_then)
{
  ffmpeg (PATTERN " -vf \"setpts=PTS+gte(N\\,5)*5/TB\" -fps_mode passthrough in.mkv", 0.4);
  assert_transcodes (NULL, WORDS ("--end=3", "in.mkv", "out.mp4"));
  assert_lasts ("out.mp4", 3);
}
GST_END_TEST;

/* As in radio with slides: the first is decoded half a minute before it is shown. */
GST_START_TEST (slow_pictures_in_a_broadcast_are_no_jump)
{
  ffmpeg ("-f lavfi -i testsrc2=s=64x48:r=1/15:d=45 -f lavfi -i anullsrc=r=16000:cl=mono:d=45"
          " -c:v libx264 -c:a mp2 in.ts");
  assert_transcodes (NULL, WORDS ("in.ts", "out.mp4"));

  g_autoptr (Film) film = film_read ("out.mp4");
  fail_unless (film->times->len == 3 && fabs (FILM_TIME (film, 2) - 30) < 0.1);
}
GST_END_TEST;

GST_START_TEST (pause_near_the_end_does_not_lengthen_the_last_frame)
{
  ffmpeg (PATTERN " -vf \"select='lt(n,20)+gt(n,55)*not(mod(n,7))'\" -fps_mode vfr"
                  " -x264-params b-adapt=0 in.mp4",
      3.0);
  assert_transcodes (NULL, WORDS ("in.mp4", "out.mkv"));
  assert_lasts ("out.mkv", 71 / 25.0);
}
GST_END_TEST;

/* Its decoder gives every frame, even when it is asked for key frames alone. */
GST_START_TEST (thumbnails_of_vp9_are_its_key_frames)
{
  ffmpeg (PATTERN " in.mp4", 0.4);
  assert_transcodes (NULL, WORDS ("--thumbnails=pictures", "in.mp4", "out.webm"));

  g_autoptr (GPtrArray) originals = files_in ("pictures/input");
  fail_unless_equals_int (originals->len, 1);
}
GST_END_TEST;

static const char *const unusual_kinds[] = { "-c:v tiff -f mov", "-f mpjpeg",
  "-s 64x64 -r 30 -f roq", "-itsoffset 0.5 -f lavfi -i sine=d=1 -c:a mp2 -f avi" };

/* FFmpeg's libraries return errors for these, or lengths that no packet reaches. */
GST_START_TEST (whole_file_is_not_taken_for_a_damaged_one)
{
  ffmpeg (PATTERN " %s in", 0.4, unusual_kinds[__i__]);
  assert_transcodes ("", WORDS ("in", "out.mp4"));

  g_autofree char *wanted = probe ("in", "v", "stream=nb_read_frames");
  g_autofree char *found = probe ("out.mp4", "v", "stream=nb_read_frames");
  fail_unless_equals_string (found, wanted);
}
GST_END_TEST;

static Suite *
transcode_input_suite (void)
{
  Suite *suite = suite_create ("transcode-input");
  TCase *tests = transcode_case_new (suite);

  test_add_sampled_loop (tests, start_and_end_are_exact_to_the_frame, 0, G_N_ELEMENTS (cut_kinds));
  tcase_add_test (tests, joined_recordings_keep_all_frames_and_sound_in_sync);
  test_add_sampled_loop (tests, still_shows_before_and_after_at_a_time, 0, 2);
  if (test_scope () >= SCOPE_LARGE) {
    tcase_add_loop_test (tests, clock_that_starts_again_keeps_all_frames_and_sound_in_sync, 0,
        G_N_ELEMENTS (restarting_kinds));
    tcase_add_loop_test (
        tests, whole_file_is_not_taken_for_a_damaged_one, 0, G_N_ELEMENTS (unusual_kinds));
    tcase_add_test (tests, pause_near_the_end_does_not_lengthen_the_last_frame);
    tcase_add_test (tests, thumbnails_of_vp9_are_its_key_frames);
    tcase_add_test (tests, one_wrong_time_in_a_broadcast_moves_nothing_else);
    tcase_add_test (tests, slow_pictures_in_a_broadcast_are_no_jump);
    tcase_add_test (tests, start_leaves_the_sound_of_a_disc_whole);
    tcase_add_loop_test (tests, start_keeps_the_palette, 0, 2);
    tcase_add_loop_test (
        tests, last_frame_is_held_as_long_as_in_the_input, 0, G_N_ELEMENTS (held_kinds));
    tcase_add_test (tests, frame_that_is_held_past_the_end_lasts_until_then);
    tcase_add_loop_test (
        tests, animations_and_numbered_pictures_are_videos, 0, G_N_ELEMENTS (animations));
  }
  return suite;
}

TEST_MAIN (transcode_input);
