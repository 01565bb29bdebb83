/* What gst-cl-transcode reads, and refuses: broken files, playlists, pictures, and parts of a
 * video.
 */
#define _GNU_SOURCE
#include "tests/fixtures/film.h"

#include <glib/gstdio.h>
#include <math.h>
#include <sys/inotify.h>
#include <unistd.h>

/* Runs one batch of all these inputs, each of which must fail for its reason. */
static void
assert_all_refused (const char *const (*inputs)[2], gsize count)
{
  g_autoptr (GPtrArray) arguments = g_ptr_array_new_null_terminated (0, NULL, TRUE);

  g_ptr_array_add (arguments, "--output-dir=out");
  for (gsize i = 0; i < count; i++)
    g_ptr_array_add (arguments, (gpointer) inputs[i][0]);

  g_auto (Outcome) outcome = transcode ((const char *const *) arguments->pdata);
  g_auto (GStrv) lines = g_strsplit (outcome.errors, "\n", 0);
  g_autoptr (GPtrArray) files = files_in ("out");
  fail_unless_equals_int (outcome.status, 1);
  fail_unless (files->len == 0 && g_strv_length (lines) > count, "%.2000s", outcome.errors);
  for (gsize i = 0; i < count; i++)
    assert_mentions (lines[i], inputs[i][1]);
}

GST_START_TEST (bad_input_is_explained)
{
  static const char *const inputs[][2] = { { "absent", "No such file" },
    { "folder", "Is a directory" }, { "pipe", "a pipe" }, { "words.txt", "not a video" },
    { "empty.mp4", "not a video" }, { "sound.wav", "no video" }, { "huge.y4m", "over the limit" },
    { "none-%d.png", "no numbered picture" }, { "gap-%d.png", "gap-2.png is missing" } };
  g_autofree char *words = g_strnfill (5000, 'w');

  write_text ("words.txt", words);
  write_text ("empty.mp4", "");
  write_text ("huge.y4m", "YUV4MPEG2 W16000 H16000 F25:1 Cmono\nFRAME\nabc");
  write_text ("gap-1.png", "");
  write_text ("gap-3.png", "");
  ffmpeg (CLICKS " sound.wav", 0.1);
  fail_unless (mkfifo ("pipe", 0600) == 0 && g_mkdir ("folder", 0700) == 0);
  assert_all_refused (inputs, G_N_ELEMENTS (inputs));
}
GST_END_TEST;

GST_START_TEST (playlist_opens_no_other_file)
{
  static const char *const inputs[][2] = { { "a.m3u8", "playlist" }, { "b.mp4", "playlist" },
    { "concat:other.ts", "No such file" }, { "file:other.ts", "No such file" } };
  int watcher = inotify_init1 (IN_NONBLOCK);
  char event[1024];

  make_clip ("other.ts", 3);
  write_text ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n");
  write_text ("b.mp4", "ffconcat version 1.0\nfile other.ts\n");
  fail_unless (inotify_add_watch (watcher, "other.ts", IN_OPEN) >= 0);
  assert_all_refused (inputs, G_N_ELEMENTS (inputs));
  fail_unless (read (watcher, event, sizeof event) < 0, "other.ts was opened");
  close (watcher);
}
GST_END_TEST;

static const char *const containers[] = { "-f mp4 -movflags faststart", "-f matroska",
  "-f mpegts -c:v libx264", "-f mp4 -movflags frag_keyframe+empty_moov -g 5", "-f matroska -live 1",
  "-f avi", "-f flv -c:v libx264", "-f gif", "-f apng", "-f ogg", "-f yuv4mpegpipe",
  "-f mjpeg -frames:v 1", "-f vob", "-f asf", "-f nut", "-f ivf -deadline realtime" };

GST_START_TEST (truncated_or_damaged_input_fails)
{
  static const char *const inputs[][2] = { { "cut", "cut short" }, { "zeros", "cut short" } };
  gsize size;

  ffmpeg (PATTERN " -vf noise=alls=100:allf=t %s whole", 2.0, containers[__i__]);

  g_autofree char *bytes = read_file ("whole", &size);
  fail_unless (g_file_set_contents ("cut", bytes, (gssize) (size * 3 / 5 | 1), NULL));
  /* As an interrupted download that preallocates leaves the file. */
  memset (bytes + size * 3 / 5, 0, size - size * 3 / 5);
  fail_unless (g_file_set_contents ("zeros", bytes, (gssize) size, NULL));
  assert_all_refused (inputs, G_N_ELEMENTS (inputs));
}
GST_END_TEST;

static const char *const joined_kinds[] = { "-f mp4", "-f mp4 -movflags frag_keyframe+empty_moov",
  "-f matroska", "-f asf", "-f flv", "-f flv -flvflags no_duration_filesize" };

/* Their demuxers stop after the first, or give the second one the first one's times. */
GST_START_TEST (files_joined_end_to_end_fail_unless_they_are_salvaged)
{
  ffmpeg (PATTERN " -g 5 %s whole", 2.0, joined_kinds[__i__]);

  g_auto (Outcome) join =
      child_finish (child_start (WORDS ("sh", "-c", "cat whole whole > in"), -1));
  assert_transcodes (NULL, WORDS ("whole", "whole.mp4"));
  assert_refuses (1, "several files joined", WORDS ("in", "out.mp4"));
  assert_transcodes ("Kept what can be read", WORDS ("--salvage", "in", "out.mp4"));
}
GST_END_TEST;

/* The damage starts at a marker, so that no frame is left half whole for the decoder to refuse. */
static const struct {
  const char *options, *marker;
  int percent; /* of the file at which the damage ends */
  char filler;
} silent_losses[] = { { "-f ogg -page_duration 100000", "OggS", 100, 'x' },
  { "-f mxf -g 1", "\x0d\x01\x03\x01\x04\x01\x01", 70, 0 },
  { "-f hevc -preset ultrafast", "\1\2\1", 100, 0 } };

GST_START_TEST (loss_that_ffmpeg_passes_over_fails)
{
  const char *marker = silent_losses[__i__].marker;
  gsize size;

  ffmpeg (PATTERN " -vf noise=alls=100:allf=t %s in", 2.0, silent_losses[__i__].options);
  assert_transcodes ("", WORDS ("in", "whole.mp4"));

  g_autofree char *bytes = read_file ("in", &size);
  char *from = memmem (bytes + size / 3, size / 3, marker, strlen (marker));
  fail_unless (from != NULL);
  memset (
      from, silent_losses[__i__].filler, bytes + size * silent_losses[__i__].percent / 100 - from);
  fail_unless (g_file_set_contents ("in", bytes, (gssize) size, NULL));
  assert_refuses (1, "cut short", WORDS ("in", "out.mp4"));
}
GST_END_TEST;

/* ffmpeg's noise filter spoils six packets. */
GST_START_TEST (damage_midway_fails_unless_it_is_salvaged)
{
  ffmpeg (PATTERN " " CLICKS " -g 10 -bsf:%s \"noise=amount='3*between(n,12,17)'\" -c:a aac in.mkv",
      2.0, 2.0, __i__ ? "a" : "v");
  write_text ("out.mp4", "earlier");
  assert_refuses (1, __i__ ? "sound of track 2 (aac) is damaged" : "video is cut short or damaged",
      WORDS ("--overwrite", "in.mkv", "out.mp4"));
  assert_transcodes (
      "Kept what can be read", WORDS ("--overwrite", "--salvage", "in.mkv", "out.mp4"));

  g_autofree char *frames = probe ("out.mp4", "v", "stream=nb_read_frames");
  fail_unless (g_ascii_strtoll (frames, NULL, 10) >= 40, "%s frames", frames);
}
GST_END_TEST;

/* Some bytes of a seeded place are replaced. */
GST_START_TEST (no_damage_ends_it_by_a_signal)
{
  static const char *const names[] = { "in.mp4", "in.mkv", "in.ts", "in.avi", "in.mov", "in.flv" };
  const char *name = names[__i__ % G_N_ELEMENTS (names)];
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  gsize size;

  test_random_branch (__i__);
  ffmpeg (PATTERN " " CLICKS " -ar 44100 %s", 0.3, 0.3, name);
  g_strv_builder_add_many (builder, "--salvage", "--output-dir=out",
      __i__ % 2 ? "--container=mkv" : "--container=mp4", NULL);
  for (int i = 0; i < 8; i++) {
    g_autofree char *bytes = read_file (name, &size), *path = g_strdup_printf ("%d-%s", i, name);

    for (int n = 0; n < 12; n++)
      bytes[test_random_int (0, (int) size - 1)] = (char) test_random_int (0, 255);
    fail_unless (g_file_set_contents (path, bytes, (gssize) size, NULL));
    g_strv_builder_add (builder, path);
  }

  g_auto (GStrv) arguments = g_strv_builder_end (builder);
  g_auto (Outcome) outcome = transcode ((const char *const *) arguments);
  g_autofree char *files = describe_files ();
  fail_unless ((outcome.status == 0 || outcome.status == 1) &&
          !strstr (outcome.errors, "CRITICAL") && !strstr (files, ".partial"),
      "seed %u: status %d: %.2000s", test_seed (), outcome.status, outcome.errors);
}
GST_END_TEST;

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

GST_START_TEST (tape_that_is_cut_inside_a_frame_fails)
{
  ffmpeg (PATTERN " -s 720x576 -pix_fmt yuv420p in.dv", 0.08);
  assert_transcodes ("", WORDS ("in.dv", "whole.jpg"));
  fail_unless (truncate ("in.dv", 200000) == 0);
  assert_refuses (1, "cut short", WORDS ("in.dv", "out.mp4"));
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

static Suite *
transcode_input_suite (void)
{
  Suite *suite = suite_create ("transcode-input");
  TCase *tests = transcode_case_new (suite);

  tcase_add_test (tests, bad_input_is_explained);
  tcase_add_test (tests, playlist_opens_no_other_file);
  test_add_sampled_loop (tests, truncated_or_damaged_input_fails, 0, G_N_ELEMENTS (containers));
  test_add_sampled_loop (tests, damage_midway_fails_unless_it_is_salvaged, 0, 2);
  test_add_sampled_loop (tests, start_and_end_are_exact_to_the_frame, 0, G_N_ELEMENTS (cut_kinds));
  tcase_add_test (tests, joined_recordings_keep_all_frames_and_sound_in_sync);
  test_add_sampled_loop (tests, still_shows_before_and_after_at_a_time, 0, 2);
  if (test_scope () >= SCOPE_LARGE) {
    tcase_add_loop_test (tests, no_damage_ends_it_by_a_signal, 0, test_count (0, 6, 120));
    tcase_add_loop_test (tests, files_joined_end_to_end_fail_unless_they_are_salvaged, 0,
        G_N_ELEMENTS (joined_kinds));
    tcase_add_loop_test (
        tests, loss_that_ffmpeg_passes_over_fails, 0, G_N_ELEMENTS (silent_losses));
    tcase_add_loop_test (tests, clock_that_starts_again_keeps_all_frames_and_sound_in_sync, 0,
        G_N_ELEMENTS (restarting_kinds));
    tcase_add_test (tests, one_wrong_time_in_a_broadcast_moves_nothing_else);
    tcase_add_test (tests, slow_pictures_in_a_broadcast_are_no_jump);
    tcase_add_test (tests, start_leaves_the_sound_of_a_disc_whole);
    tcase_add_loop_test (tests, start_keeps_the_palette, 0, 2);
    tcase_add_test (tests, tape_that_is_cut_inside_a_frame_fails);
    tcase_add_loop_test (
        tests, last_frame_is_held_as_long_as_in_the_input, 0, G_N_ELEMENTS (held_kinds));
    tcase_add_test (tests, frame_that_is_held_past_the_end_lasts_until_then);
    tcase_add_loop_test (
        tests, animations_and_numbered_pictures_are_videos, 0, G_N_ELEMENTS (animations));
  }
  return suite;
}

TEST_MAIN (transcode_input);
