/* gst-cl-transcode as a command: its options, names and reports, and how it fails. */
#define _GNU_SOURCE /* for pseudo-terminals */
#include "tests/fixtures/film.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Five frames a second: a job that is still running when the test gets to it. */
#define SLOWLY "--filters=identity sleep-time=200000"

static const char *const mistakes[][2] = {
  { "--filters=clgamma gamma=50", "a number from 0.01 to 10" },
  { "--filters=clgamma gama=1", "no property \"gama\"" },
  { "--filters=clgamma clsepia", "Put a \"!\" between" },
  { "--filters=", "Filter 1 of the description is missing" },
  { "--filters=clgamma ! fakesink", "fakesink is not a filter" },
  { "--filters=video/x-raw,format=NV12 ! video/x-raw,format=RGBA", "no format in common" },
  { "--preset=nonesuch", "Choose from enhance" },
  { "--size=641x480", "even numbers" },
  { "--size=640", "1280x720" },
  { "--quality=101", "0 to 100" },
  { "--codec=mpeg9", "h264, h265, vp9, av1" },
  { "--format=mkv", "use --container" },
  { "--container=mkv", "contradicts" },
  { "--compare", "needs --filters" },
  { "--device=nonesuch", "nonesuch" },
  { "--nonesuch", "--help" },
  { "--start=1,5", "1:15.5" },
  { "--start=-1", "1:15.5" },
  { "--end=0", "after --start" },
  { "--encoder=aac", "no video encoder" },
  { "--decoder=npu", "cpu, gpu" },
  { "--progress=xml", "bar, json, none" },
  { "--subtitles=absent.srt", "absent.srt: No such file" },
  { "--filters=videorate rate=0", "from 1/10000" },
  { "third.mkv", "an input and an output" },
};

GST_START_TEST (mistake_in_an_option_stops_it_before_any_work)
{
  write_text ("in.mkv", "never read");
  assert_refuses (2, mistakes[__i__][1], WORDS (mistakes[__i__][0], "in.mkv", "out.mp4"));
}
GST_END_TEST;

GST_START_TEST (mistake_in_the_output_stops_it_before_any_work)
{
  write_text ("in.mkv", "never read");
  assert_refuses (2, "mp4, m4v, mov, mkv, webm", WORDS ("in.mkv", "out.avi"));
  assert_refuses (2, "no extension", WORDS ("in.mkv", "out"));
  assert_refuses (2, "cannot hold h264", WORDS ("--codec=h264", "in.mkv", "out.webm"));
}
GST_END_TEST;

GST_START_TEST (plugin_that_was_scanned_in_the_process_is_no_obstacle)
{
  make_clip ("in.mkv", 2);
  g_setenv ("GST_REGISTRY", scratch_path ("registry.bin"), TRUE);
  g_setenv ("GST_REGISTRY_FORK", "no", TRUE);
  g_setenv ("GST_PLUGIN_SYSTEM_PATH_1_0", "", TRUE);

  /* With no other plugin to scan the program starts quickly, and still checks its command line. */
  g_auto (Outcome) outcome = transcode (WORDS ("-f", "clgamma gamma=50", "in.mkv", "out.mp4"));
  fail_if (strstr (outcome.errors, "GLib"), "%s", outcome.errors);
  ck_assert_int_eq (outcome.status, 2);
}
GST_END_TEST;

GST_START_TEST (filter_that_objects_only_to_a_stream_fails_the_file)
{
  make_clip ("in.mkv", 2);
  assert_refuses (1, "Give an odd size", WORDS ("-f", "clmorphology size=4", "in.mkv", "out.mp4"));
  assert_refuses (
      1, "which is 64x48", WORDS ("-f", "videocrop left=40 right=40", "in.mkv", "out.mp4"));
}
GST_END_TEST;

GST_START_TEST (missing_element_names_its_package)
{
  make_clip ("in.mkv", 2);
  g_setenv ("GST_PLUGIN_SYSTEM_PATH_1_0", "", TRUE);
  g_setenv ("GST_PLUGIN_PATH_1_0", "", TRUE);
  g_setenv ("GST_REGISTRY_1_0", "registry.bin", TRUE);

  g_auto (Outcome) outcome = transcode (WORDS ("in.mkv", "out.mp4"));
  fail_unless_equals_int (outcome.status, 1);
  assert_mentions (outcome.errors, "gstreamer1.0-plugins-base");
}
GST_END_TEST;

GST_START_TEST (full_disk_fails_with_the_cause)
{
  const char *output = __i__ ? "out.mkv" : "out.mp4";

  ffmpeg (PATTERN " -vf noise=alls=100:allf=t in.mp4", 2.0);
  write_text (output, "earlier");

  g_autofree char *before = describe_files ();
  g_auto (Outcome) outcome = child_finish (
      child_start (WORDS ("bash", "-c", "ulimit -f 8 && exec \"$@\"", "-", transcode_program (),
                       "--overwrite", "--gst-disable-registry-update", "in.mp4", output),
          -1));
  g_autofree char *after = describe_files ();
  fail_unless (outcome.status == 1, "status %d: %s", outcome.status, outcome.errors);
  assert_mentions (outcome.errors, output);
  assert_mentions (outcome.errors, g_strerror (EFBIG));
  fail_unless_equals_string (after, before);
}
GST_END_TEST;

static const int signals[] = { SIGINT, SIGTERM, SIGHUP };

GST_START_TEST (signal_ends_the_batch_and_leaves_the_files_as_they_were)
{
  fail_unless (g_mkdir ("out", 0700) == 0);
  write_text ("out/a.mp4", "earlier");
  make_clip ("a.mkv", 500);
  make_clip ("b.mkv", 1);
  signal (SIGHUP, SIG_DFL); /* in case the tests run under nohup */

  g_autofree char *before = describe_files ();
  Child child =
      transcode_start (WORDS (SLOWLY, "--overwrite", "--output-dir=out", "a.mkv", "b.mkv"), -1);
  wait_for_files ("out", 2);
  g_usleep (test_random_int (0, 300000)); /* at any stage of the start */
  kill (child.pid, signals[__i__]);

  g_auto (Outcome) outcome = child_finish (child);
  g_autofree char *after = describe_files ();
  fail_unless_equals_int (outcome.status, -signals[__i__]);
  assert_mentions (outcome.errors, g_strsignal (signals[__i__]));
  fail_unless_equals_string (after, before);
}
GST_END_TEST;

/* The filter does not let go of its frame, so the job cannot end in the usual way. */
GST_START_TEST (any_number_of_interrupts_end_a_stuck_job_and_leave_nothing)
{
  make_clip ("in.mkv", 3);

  Child child =
      transcode_start (WORDS ("-f", "identity sleep-time=4000000000", "in.mkv", "out/a.mp4"), -1);
  wait_for_files ("out", 1);
  g_usleep (G_USEC_PER_SEC / 2);
  for (int i = 0; i < (__i__ ? 1 : 20); i++, g_usleep (1000))
    kill (child.pid, SIGINT);

  g_auto (Outcome) outcome = child_finish (child);
  g_autoptr (GPtrArray) files = files_in ("out");
  fail_unless_equals_int (outcome.status, -SIGINT);
  assert_mentions (outcome.errors, g_strsignal (SIGINT));
  fail_unless_equals_int (files->len, 0);
}
GST_END_TEST;

GST_START_TEST (second_writer_is_refused_and_a_killed_one_is_cleared_away)
{
  make_clip ("long.mkv", 500);
  make_clip ("short.mkv", 2);

  Child child = transcode_start (WORDS (SLOWLY, "long.mkv", "out/a.mp4"), -1);
  wait_for_files ("out", 1);
  g_auto (Outcome) rival = transcode (WORDS ("short.mkv", "out/a.mp4"));
  kill (child.pid, SIGKILL);

  g_auto (Outcome) killed = child_finish (child);
  fail_unless_equals_int (killed.status, -SIGKILL);
  fail_unless_equals_int (rival.status, 1);
  assert_mentions (rival.errors, "Another process is writing");
  fail_if (g_file_test ("out/a.mp4", G_FILE_TEST_EXISTS));

  assert_transcodes (NULL, WORDS ("short.mkv", "out/a.mp4"));
  g_autoptr (GPtrArray) files = files_in ("out");
  fail_unless_equals_int (files->len, 1);
  assert_probed ("out/a.mp4", SHAPE, "64,48,1:1,2");
}
GST_END_TEST;

GST_START_TEST (nothing_is_replaced_unasked_and_an_input_never)
{
  make_clip ("a.mkv", 2);
  make_clip ("b.mp4", 3);
  write_text ("earlier.mp4", "earlier");
  fail_unless (symlink ("b.mp4", "a.mp4") == 0 && g_mkdir ("folder.mp4", 0700) == 0);
  assert_refuses (1, "--overwrite", WORDS ("a.mkv", "earlier.mp4"));
  assert_refuses (1, "is a folder", WORDS ("--overwrite", "a.mkv", "folder.mp4"));
  assert_refuses (1, g_strerror (ENOTDIR), WORDS ("a.mkv", "earlier.mp4/out.mp4"));
  assert_refuses (2, "would replace the input", WORDS ("--overwrite", "a.mkv", "./a.mkv"));
  assert_refuses (2, "would replace the input b.mp4",
      WORDS ("--overwrite", "--output-dir=.", "a.mkv", "b.mp4"));
  assert_refuses (2, "would both be written", WORDS ("--output-dir=out", "a.mkv", "a.mp4"));
  assert_transcodes (NULL, WORDS ("--overwrite", "a.mkv", "earlier.mp4"));
  assert_probed ("earlier.mp4", SHAPE, "64,48,1:1,2");
}
GST_END_TEST;

GST_START_TEST (any_name_works_and_a_bad_file_does_not_stop_the_batch)
{
  g_autofree char *padding = g_strnfill (220, 'n');
  g_autofree char *stem = g_strconcat ("-a ! \"c\" 'd' $e %s%d\\ #?\n\xff\xc3\xa9", padding, NULL);
  g_autofree char *input = g_strconcat (stem, ".x", NULL);
  g_autofree char *output = g_strconcat ("%d \xff/", stem, ".mkv", NULL);
  g_autofree char *lines = g_strdup_printf (
      "{\"ok\":false,\"input\":\"absent\",\"output\":\"%%d "
      "\\udcff/absent.mkv\",\"error\":\"%s.\"}\n"
      "{\"ok\":true,\"input\":\"-a ! \\\"c\\\" 'd' $e %%s%%d\\\\ #?\\u000a\\udcff\xc3\xa9%s.x\",",
      g_strerror (ENOENT), padding);

  make_clip ("in.mkv", 5);
  fail_unless (g_rename ("in.mkv", input) == 0);
  g_auto (Outcome) outcome = transcode (
      WORDS ("--json", "--container=mkv", "--output-dir=%d \xff", "--", "absent", input));
  fail_unless_equals_int (outcome.status, 1);
  assert_mentions (outcome.errors, "1 of 2 files failed");
  fail_unless (g_str_has_prefix (outcome.output, lines), "%s", outcome.output);
  assert_mentions (outcome.output,
      "\"codec\":\"h264\",\"format\":\"I420\",\"width\":64,\"height\":48,\"frames\":5,"
      "\"duration\":0.2,\"speed\":1,\"audio_tracks\":0,\"subtitle_tracks\":0,\"device\":null,"
      "\"elapsed\":");
  fail_unless (
      g_str_has_suffix (outcome.output, ",\"decoder\":\"cpu\",\"thumbnails\":[],\"notes\":[]}\n"));
  fail_unless (g_rename (output, "out.mkv") == 0);
  assert_probed ("out.mkv", SHAPE, "64,48,1:1,5");
}
GST_END_TEST;

GST_START_TEST (terminal_shows_speed_and_time_left)
{
  int screen = posix_openpt (O_RDWR | O_NOCTTY);
  g_autoptr (GString) shown = g_string_new (NULL);

  fail_unless (screen >= 0 && grantpt (screen) == 0 && unlockpt (screen) == 0);
  make_clip ("in.mkv", 500);

  int terminal = open (ptsname (screen), O_WRONLY | O_NOCTTY);
  Child child = transcode_start (WORDS (SLOWLY, "in.mkv", "out.mp4"), terminal);
  close (terminal);
  while (!g_regex_match_simple (
      "\r\\[#* +\\] +\\d+%  \\d+ frames  [\\d.]+ frames/s  \\d+:\\d\\d:\\d\\d left", shown->str, 0,
      0)) {
    char text[256];
    ssize_t size = read (screen, text, sizeof text);

    fail_unless (size > 0, "it ended after showing: %.2000s", shown->str);
    g_string_append_len (shown, text, size);
  }
  kill (child.pid, SIGINT);

  g_auto (Outcome) outcome = child_finish (child);
  fail_unless_equals_int (outcome.status, -SIGINT);
  close (screen);
}
GST_END_TEST;

GST_START_TEST (progress_and_notes_come_as_json_lines_before_the_result)
{
  ffmpeg (PATTERN " -vf scale=65:48 -c:v ffv1 in.mkv", 0.4);

  g_auto (Outcome) outcome = transcode (WORDS (SLOWLY, "--progress=json", "in.mkv", "out.mp4"));
  fail_unless_equals_int (outcome.status, 0);
  assert_mentions (outcome.output,
      "{\"event\":\"note\",\"input\":\"in.mkv\",\"output\":\"out.mp4\",\"note\":\"Cropped");
  fail_unless (g_regex_match_simple (
                   "^\\{\"event\":\"progress\",.*\"frames\":[1-9],\"fraction\":0\\.[1-9]\\d*,"
                   "\"fps\":[^,]+,\"seconds_left\":[^,]+\\}$",
                   outcome.output, G_REGEX_MULTILINE, 0),
      "%s", outcome.output);
  fail_unless (g_regex_match_simple ("\n\\{\"ok\":true,.*\n$", outcome.output, 0, 0));
}
GST_END_TEST;

GST_START_TEST (probe_tells_upright_size_and_length)
{
  enum { MATRIX_OFFSET = 44, ONE = 0x10000 };
  const gint32 quarter_turn[] = { 0, GINT32_TO_BE (ONE), 0, GINT32_TO_BE (-ONE), 0 };

  ffmpeg (PATTERN " " CLICKS " in.mp4", 0.4, 1.0);
  make_clip ("turned.mp4", 1);
  patch_file ("turned.mp4", "tkhd", MATRIX_OFFSET, quarter_turn, sizeof quarter_turn);

  g_auto (Outcome) outcome = transcode (WORDS ("--probe", "in.mp4", "absent.mp4", "turned.mp4"));
  fail_unless_equals_int (outcome.status, 1);
  assert_mentions (outcome.output, "\"in.mp4\",\"width\":64,\"height\":48,\"duration\":0.4}\n");
  assert_mentions (outcome.output, "{\"ok\":false,\"input\":\"absent.mp4\",\"error\":");
  assert_mentions (outcome.output, "\"turned.mp4\",\"width\":48,\"height\":64,");
}
GST_END_TEST;

GST_START_TEST (man_page_and_manual_have_every_option_of_the_help)
{
  const char *docs = g_getenv ("GST_CL_TEST_DOCS");
  g_autofree char *man_path =
      g_build_filename (docs, "../tools/transcode/gst-cl-transcode.1", NULL);
  g_autofree char *manual_path = g_build_filename (docs, "transcode.md", NULL);
  g_autofree char *roff = read_file (man_path, NULL), *manual = read_file (manual_path, NULL);
  g_autoptr (GString) man = g_string_new (roff);
  g_auto (Outcome) help = transcode (WORDS ("--help"));
  g_autoptr (GRegex) option = g_regex_new ("--(?!help-)[a-z-]+", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  fail_unless_equals_int (help.status, 0);
  g_string_replace (man, "\\-", "-", 0);
  fail_unless (g_regex_match (option, help.output, 0, &match));
  do {
    g_autofree char *name = g_match_info_fetch (match, 0);

    fail_unless (strstr (man->str, name) && strstr (manual, name), "%s is not documented", name);
  } while (g_match_info_next (match, NULL));
}
GST_END_TEST;

static Suite *
transcode_suite (void)
{
  Suite *suite = suite_create ("transcode");
  TCase *tests = transcode_case_new (suite);

  test_add_sampled_loop (
      tests, mistake_in_an_option_stops_it_before_any_work, 0, G_N_ELEMENTS (mistakes));
  tcase_add_test (tests, mistake_in_the_output_stops_it_before_any_work);
  tcase_add_test (tests, plugin_that_was_scanned_in_the_process_is_no_obstacle);
  tcase_add_test (tests, filter_that_objects_only_to_a_stream_fails_the_file);
  tcase_add_test (tests, missing_element_names_its_package);
  test_add_sampled_loop (tests, full_disk_fails_with_the_cause, 0, 2);
  test_add_sampled_loop (
      tests, signal_ends_the_batch_and_leaves_the_files_as_they_were, 0, G_N_ELEMENTS (signals));
  test_add_sampled_loop (tests, any_number_of_interrupts_end_a_stuck_job_and_leave_nothing, 0, 2);
  tcase_add_test (tests, progress_and_notes_come_as_json_lines_before_the_result);
  tcase_add_test (tests, second_writer_is_refused_and_a_killed_one_is_cleared_away);
  tcase_add_test (tests, nothing_is_replaced_unasked_and_an_input_never);
  tcase_add_test (tests, any_name_works_and_a_bad_file_does_not_stop_the_batch);
  tcase_add_test (tests, terminal_shows_speed_and_time_left);
  tcase_add_test (tests, probe_tells_upright_size_and_length);
  tcase_add_test (tests, man_page_and_manual_have_every_option_of_the_help);
  return suite;
}

TEST_MAIN (transcode);
