/* What gst-cl-transcode refuses: broken and joined files, playlists, and what is no video. */
#define _GNU_SOURCE
#include "tests/fixtures/film.h"

#include <glib/gstdio.h>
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
} silent_losses[] = { { "-f ogg -c:v libvpx -deadline realtime -page_duration 100000", "OggS", 100,
                          'x' },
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

GST_START_TEST (tape_that_is_cut_inside_a_frame_fails)
{
  ffmpeg (PATTERN " -s 720x576 -pix_fmt yuv420p in.dv", 0.08);
  assert_transcodes ("", WORDS ("in.dv", "whole.jpg"));
  fail_unless (truncate ("in.dv", 200000) == 0);
  assert_refuses (1, "cut short", WORDS ("in.dv", "out.mp4"));
}
GST_END_TEST;

static Suite *
transcode_damage_suite (void)
{
  Suite *suite = suite_create ("transcode-damage");
  TCase *tests = transcode_case_new (suite);

  tcase_add_test (tests, bad_input_is_explained);
  tcase_add_test (tests, playlist_opens_no_other_file);
  test_add_sampled_loop (tests, truncated_or_damaged_input_fails, 0, G_N_ELEMENTS (containers));
  test_add_sampled_loop (tests, damage_midway_fails_unless_it_is_salvaged, 0, 2);
  if (test_scope () >= SCOPE_LARGE) {
    tcase_add_loop_test (tests, no_damage_ends_it_by_a_signal, 0, test_count (0, 6, 120));
    tcase_add_loop_test (tests, files_joined_end_to_end_fail_unless_they_are_salvaged, 0,
        G_N_ELEMENTS (joined_kinds));
    tcase_add_loop_test (
        tests, loss_that_ffmpeg_passes_over_fails, 0, G_N_ELEMENTS (silent_losses));
    tcase_add_test (tests, tape_that_is_cut_inside_a_frame_fails);
  }
  return suite;
}

TEST_MAIN (transcode_damage);
