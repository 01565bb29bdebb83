/* gst-cl-preview, used by its keys on a virtual display. */
#include "tests/fixtures/desktop.h"
#include "tests/fixtures/film.h"
#include "tests/fixtures/transcode.h"

enum { RED = 0xff0000, GREEN = 0x00ff00, BLUE = 0x0000ff, MAGENTA = RED | BLUE };
enum {
  YELLOW = RED | GREEN,
  CYAN = GREEN | BLUE,
  GREY_OF_GREEN = 0x969696,
  GREY_OF_RED = 0x4c4c4c
};

/* Every test uses these frames and this code, so that PoCL compiles few programs. */
#define CAPS "video/x-raw, format=I420, width=48, height=48"
#define SLOW "framerate=1/600"
#define RAPID "framerate=1000/1"
#define BRISK_AND_WIDE "framerate=3/1, pixel-aspect-ratio=3/1"
#define PLAIN(colour, fields)                                                               \
  " videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xff" colour " ! " CAPS \
  ", " fields " ! all."
#define MANUAL_COMMAND "gst-cl-preview in.mp4 'cllevels ! clgamma'"
#define IN_TURN " concat name=all ! matroskamux"
#define CODE(result)                                                                 \
  "/* \"it's\" $HOME `id` \\\\ ! \xc3\xa9 */\n"                                      \
  "PARAM (float2, blue, 0.0, 0, 0.5);\n"                                             \
  "PARAM (bool, earlier, false);\n"                                                  \
  "float4 effect (Pixel p) { float4 c = earlier ? past (p, 1, 0, 0) : at (p, 0, 0);" \
  " c.z += 2 * blue.x; return " result "; }\n"

/* Red, green and blue, for ten minutes each: only a key brings another frame. A pause goes on to
 * the next. */
static const char *
make_slow_clip (const char *name)
{
  return make_file (scratch_path (name),
      PLAIN ("ff0000", SLOW) PLAIN ("00ff00", SLOW) PLAIN ("0000ff", SLOW) IN_TURN);
}

static void
save_code (const char *code)
{
  fail_unless (g_file_set_contents (scratch_path ("code.cl"), code, -1, NULL));
}

static void
start (const char *input, const char *filters)
{
  const char *command[] = { g_getenv ("GST_CL_TEST_PREVIEW"), input, filters, NULL };

  desktop_start (command);
}

static void
start_paused_on_green (const char *filters)
{
  start (make_slow_clip ("in.mkv"), filters);
  desktop_wait_for_colour (RED);
  desktop_do ("key alt+p");
  desktop_wait_for_colour (GREEN);
}

/* Returns what it printed as errors. */
static char *
quit (void)
{
  char *errors;

  desktop_do ("key ctrl+q");
  fail_unless_equals_int (desktop_wait_for_exit (), 0);
  errors = desktop_read_errors ();
  fail_if (strstr (errors, "CRITICAL") || strstr (errors, "GStreamer-WARNING"), "%.1500s", errors);
  return errors;
}

/* Returns the words that a real shell makes of @line. */
static GStrv
split_by_shell (const char *line)
{
  g_autofree char *script = g_strconcat ("printf '%s\\1' ", line, NULL);
  const char *command[] = { "/bin/sh", "-c", script, NULL };
  g_autofree char *output = NULL;

  fail_unless (
      g_spawn_sync (NULL, (char **) command, NULL, 0, NULL, NULL, &output, NULL, NULL, NULL));
  output[strlen (output) - 1] = '\0';
  return g_strsplit (output, "\1", -1);
}

/* Runs @line with a file in place of its window, and checks the colour of its second frame. */
static void
assert_line_gives (const char *line, guint32 colour)
{
  g_autoptr (GString) script = g_string_new (line);
  const char *command[] = { "/bin/sh", "-c", NULL, NULL };
  g_autofree char *pixels = NULL;
  gsize size;

  fail_unless (g_string_replace (
      script, "autovideosink", "video/x-raw,format=xRGB ! filesink location=frames", 1));
  if (SANITIZED)
    g_string_prepend (script, "LD_PRELOAD=$(cc -print-file-name=libasan.so) ");
  command[2] = script->str;
  desktop_start (command);
  fail_unless_equals_int (desktop_wait_for_exit (), 0);
  fail_unless (g_file_get_contents (scratch_path ("frames"), &pixels, &size, NULL));
  fail_unless_equals_int (size, 3 * 48 * 48 * 4);
  fail_unless (desktop_is_near (GST_READ_UINT32_BE (pixels + size / 2), colour));
}

GST_START_TEST (paused_picture_follows_a_slider_and_the_line_gives_it)
{
  g_autofree char *line = NULL;
  g_autofree char *errors = NULL;
  g_autofree char *printed = NULL;
  Patch after;

  g_setenv ("GST_DEBUG", "opencl:5", TRUE);
  g_setenv ("GST_TRACERS", "opencl", TRUE);
  start_paused_on_green ("cllevels name=levels pivot=0.123456789");
  /* Past brightness, contrast, and pivot with its reset button, to saturation. */
  desktop_do ("key Tab Tab Tab Tab Tab Tab Tab Home alt+l");
  after = desktop_wait_for_colour (GREY_OF_GREEN);
  fail_unless (desktop_wait_for_colour (GREEN).right < after.left);
  desktop_wait_for_error ("kernel of levels: 1 launches and ");

  line = desktop_wait_for_clipboard ("gst-launch-1.0 ");
  assert_mentions (line, " ! cllevels name=levels pivot=0.123456789 saturation=0 ! ");
  errors = quit ();
  /* The tracer listened beside the table, which has none of the window's own kernels. */
  assert_mentions (errors, "levels [levels_saturate]");
  fail_if (strstr (errors, "kernel of (preview)"));
  printed = desktop_read_output ();
  fail_unless_equals_string (g_strchomp (printed), line);
  assert_line_gives (line, GREY_OF_GREEN);
}
GST_END_TEST;

GST_START_TEST (parameters_and_edits_reach_a_paused_picture)
{
  g_autofree char *filters = NULL;

  save_code (CODE ("c"));
  start_paused_on_green ("clkernel location=code.cl");
  /* Past source, location with its reset button, reload, history and images. */
  desktop_do ("key Tab Tab Tab Tab Tab Tab Tab End");
  desktop_wait_for_colour (CYAN);
  /* The frame before the paused one is still its past. */
  desktop_do ("key Tab Tab Tab Tab Tab space alt+f");
  desktop_wait_for_colour (MAGENTA);
  filters = desktop_wait_for_clipboard ("'");
  fail_unless_equals_string (filters, "'clkernel location=code.cl params=blue.x=0.5,earlier=1'");

  save_code ("PARAM (oops");
  desktop_wait_for_error ("code.cl:1:");
  desktop_wait_for_colour (MAGENTA);
  save_code ("PARAM (int, added, 3);" CODE ("c.xzyw"));
  desktop_wait_for_colour (YELLOW);
  g_free (quit ());
}
GST_END_TEST;

GST_START_TEST (a_wrong_value_is_refused_and_a_failure_can_be_mended)
{
  g_autofree char *filters = NULL;

  start_paused_on_green ("cllevels");
  desktop_do ("key Tab 7 Return");
  desktop_wait_for_error ("cllevels cannot have brightness=7. Give a number from -1 to 1.");
  desktop_do ("key Tab Tab Tab Tab Tab Tab Tab x y z Return");
  desktop_wait_for_error ("\"xyz\"");
  /* Resets the device, and goes back to the saturation. */
  desktop_do ("key ctrl+a BackSpace Return shift+Tab 0 Return alt+f");
  desktop_wait_for_colour (GREY_OF_GREEN);
  filters = desktop_wait_for_clipboard ("'");
  fail_unless_equals_string (filters, "'cllevels saturation=0'");
  g_free (quit ());
}
GST_END_TEST;

GST_START_TEST (any_text_survives_the_shell_and_the_parser)
{
  const char *clip = make_slow_clip ("it's \"a\" $clip! \xff\\");
  g_autoptr (GString) code = g_string_new (CODE ("c"));
  g_autoptr (GString) filters = g_string_new (NULL);
  g_autofree char *line = NULL;
  g_autofree char *source = NULL;
  g_autoptr (GstElement) pipeline = NULL;
  g_autoptr (GstElement) split = NULL;
  g_auto (GStrv) words = NULL;
  double blue;
  int mode;

  g_string_replace (code, "\\", "\\\\", 0);
  g_string_replace (code, "\"", "\\\"", 0);
  g_string_printf (filters, "clkernel name=k source=\"%s\" ! video/x-raw, format=I420", code->str);
  g_string_replace (filters, "\\", "\\\\", 0);
  g_string_replace (filters, "'", "\\'", 0);
  g_string_append (g_string_prepend (filters, "clswitch name=split devices=0 filters='"), "'");
  start (clip, filters->str);
  desktop_wait_for_colour (RED);
  /* The mode, and then past devices, source, location, reload, history and images to the inner
   * filter's parameter.
   */
  desktop_do (
      "key End Tab Tab Tab Tab Tab Tab Tab Tab Tab Tab Tab Tab 0 period 4 9 5 Return alt+p");
  desktop_wait_for_colour (CYAN);
  desktop_do ("key alt+l");
  line = desktop_wait_for_clipboard ("gst-launch-1.0 ");
  g_free (quit ());

  assert_mentions (line, "capsfilter");
  words = split_by_shell (line);
  g_free (g_steal_pointer (&words[g_strv_length (words) - 1]));
  g_free (g_steal_pointer (&words[g_strv_length (words) - 1]));
  pipeline = gst_object_ref_sink (gst_parse_launchv ((const char **) words + 1, NULL));
  split = gst_bin_get_by_name (GST_BIN (pipeline), "split");
  gst_child_proxy_get (GST_CHILD_PROXY (split), "mode", &mode, "k::source", &source,
      "k::blue.x::value", &blue, NULL);
  fail_unless_equals_string (source, CODE ("c"));
  fail_unless_equals_int (mode, 2);
  fail_unless (blue == 0.495);
  assert_line_gives (line, CYAN);
}
GST_END_TEST;

GST_START_TEST (it_seeks_while_paused)
{
  const char *command[] = { "/bin/sh", "-c",
    "PATH=${GST_CL_TEST_PREVIEW%/*}:$PATH; exec " MANUAL_COMMAND, NULL };

  make_slow_clip ("in.mp4");
  desktop_start (command);
  desktop_wait_for_colour (RED);
  desktop_do ("key space");
  desktop_wait_for_colour (GREEN);
  desktop_do ("key alt+t End");
  desktop_wait_for_colour (BLUE);
  desktop_do ("key Home");
  desktop_wait_for_colour (RED);
  g_free (quit ());
}
GST_END_TEST;

/* The demuxer of MPEG-PS has no index, and starts the last frames with no key frame. */
GST_START_TEST (it_survives_a_seek_to_where_nothing_can_be_decoded)
{
  g_autofree char *errors = NULL;

  ffmpeg ("-f lavfi -i color=red:48x48:d=4 -vf drawbox=c=blue:t=fill:enable=trunc(t)"
          " -c:v mpeg2video -g 25 -packetsize 256 '%s'",
      scratch_path ("in.mpg"));
  start ("in.mpg", "cllevels");
  desktop_wait_for_colour (RED);
  desktop_do ("key alt+p alt+t End");
  desktop_wait_for_colour (BLUE);
  desktop_do ("key Home");
  desktop_wait_for_colour (RED);
  errors = quit ();
  fail_if (strstr (errors, "in.mpg"), "%.1500s", errors);
}
GST_END_TEST;

GST_START_TEST (a_clip_repeats_in_its_true_proportions)
{
  Patch green;

  start (make_file (scratch_path ("in.mkv"),
             PLAIN ("ff0000", BRISK_AND_WIDE) PLAIN ("00ff00", BRISK_AND_WIDE) IN_TURN),
      "cllevels");
  desktop_wait_for_colour (GREEN);
  desktop_wait_for_colour (RED);
  green = desktop_wait_for_colour (GREEN);
  /* Each side is under 480 pixels wide, and a square picture would be over 300 tall. */
  fail_unless (green.bottom - green.top < 480 / 3);
  g_free (quit ());
}
GST_END_TEST;

GST_START_TEST (a_rotated_still_is_upright_and_can_be_tuned)
{
  enum { MATRIX_OFFSET = 44, ONE = 0x10000 };
  const gint32 quarter_turn[] = { 0, GINT32_TO_BE (ONE), 0, GINT32_TO_BE (-ONE), 0 };
  const char *clip = make_file (scratch_path ("in.mov"),
      "videotestsrc num-buffers=1 pattern=red ! video/x-raw, format=I420, width=24, height=48"
      " ! videobox right=-24 fill=green ! videoconvert ! video/x-raw, format=I420,"
      " colorimetry=1:4:0:0 ! jpegenc ! qtmux");

  /* What is on the left comes to the top. */
  patch_file (clip, "tkhd", MATRIX_OFFSET, quarter_turn, sizeof quarter_turn);
  start (clip, "cllevels");
  fail_unless (desktop_wait_for_colour (RED).bottom < desktop_wait_for_colour (GREEN).top);
  desktop_do ("key Tab Tab Tab Tab Tab Tab Home");
  desktop_wait_for_colour (GREY_OF_GREEN);
  g_free (quit ());
}
GST_END_TEST;

static void
assert_filters (const char *wanted)
{
  desktop_do ("key alt+f");
  g_autofree char *found = desktop_wait_for_clipboard (wanted);
  fail_unless_equals_string (found, wanted);
}

GST_START_TEST (the_chain_is_edited_while_it_plays)
{
  start (make_file (scratch_path ("in.mkv"),
             PLAIN ("00ff00", "framerate=3/1") PLAIN ("00ff00", "framerate=3/1") IN_TURN),
      "cllevels");
  desktop_wait_for_colour (GREEN);
  desktop_do ("key alt+a type 'clpad left=48 color=0xffff0000'");
  desktop_do ("key Return");
  desktop_wait_for_colour (RED);
  desktop_do ("type 'cllevels saturation=0'");
  desktop_do ("key Return");
  desktop_wait_for_colour (GREY_OF_GREEN);
  /* Now the border comes after the grey, and keeps its colour. */
  desktop_do ("key alt+u");
  desktop_wait_for_colour (RED);
  assert_filters ("'cllevels ! cllevels saturation=0 ! clpad left=48 color=4294901760'");
  desktop_do ("key alt+b");
  assert_filters ("'cllevels ! clpad left=48 color=4294901760'");
  desktop_do ("key alt+a type 'fakesink'");
  desktop_do ("key Return");
  desktop_wait_for_error ("does not fit");
  desktop_do ("key alt+b alt+c Home alt+r alt+c End alt+r");
  assert_filters ("'cllevels saturation=0'");
  desktop_wait_for_colour (GREY_OF_GREEN);
  g_free (quit ());
}
GST_END_TEST;

GST_START_TEST (a_filter_that_looks_ahead_follows_the_controls_while_paused)
{
  start (make_slow_clip ("in.mkv"), "cllevels ! cldeinterlace mode=interlaced");
  desktop_wait_for_colour (RED);
  desktop_do ("key alt+p");
  desktop_wait_for_colour (GREEN);
  desktop_do ("key Tab Tab Tab Tab Tab Tab Home");
  desktop_wait_for_colour (GREY_OF_GREEN);
  g_free (quit ());
}
GST_END_TEST;

/* A mixer goes by running time, and drops the frames that lie before its own position. */
GST_START_TEST (a_mixer_follows_seeks_and_the_controls_while_paused)
{
  start_paused_on_green ("cllevels ! clcompositor");
  desktop_do ("key Tab Tab Tab Tab Tab Tab Home");
  desktop_wait_for_colour (GREY_OF_GREEN);
  desktop_do ("key alt+t Home");
  desktop_wait_for_colour (GREY_OF_RED);
  desktop_wait_for_colour (RED);
  g_free (quit ());
}
GST_END_TEST;

/* The hole before green is as one of frames that were passed over. If the mixer filled it, the slow
 * filter behind it would take many minutes to get there. */
GST_START_TEST (slow_filters_behind_a_mixer_do_not_fall_behind)
{
  start (make_file (scratch_path ("in.mkv"),
             PLAIN ("ff0000", RAPID) PLAIN ("00ff00 timestamp-offset=1000000000", RAPID)
                 PLAIN ("00ff00 timestamp-offset=600000000000",
                     RAPID) " concat name=all adjust-base=false ! matroskamux"),
      "cllevels saturation=0 ! clcompositor ! identity sleep-time=500000");
  desktop_wait_for_colour (GREY_OF_GREEN);
  g_free (quit ());
}
GST_END_TEST;

/* With a data rate, identity makes up times. Green comes soon after red, and then stays. */
GST_START_TEST (both_sides_stay_in_step_when_a_filter_changes_the_times)
{
  start (make_file (scratch_path ("in.mkv"),
             PLAIN ("ff0000", SLOW) PLAIN ("00ff00 timestamp-offset=500000000", SLOW)
                 PLAIN ("0000ff timestamp-offset=600000000000",
                     SLOW) " concat name=all adjust-base=false ! matroskamux"),
      "cllevels saturation=0 ! identity datarate=2000000000");
  desktop_wait_for_colour (GREY_OF_GREEN);
  desktop_wait_for_colour (GREEN);
  g_free (quit ());
}
GST_END_TEST;

/* A stress test: each frame is a chance for the two sides to meet. */
GST_START_TEST (the_filters_may_have_a_thread_of_their_own)
{
  start (
      make_file (scratch_path ("in.mkv"),
          "videotestsrc num-buffers=200 pattern=green ! " CAPS ", framerate=10000/1 ! matroskamux"),
      "queue");
  desktop_wait_for_colour (GREEN);
  g_usleep (G_USEC_PER_SEC);
  g_free (quit ());
}
GST_END_TEST;

static void
assert_refusal (const char *input, const char *filters, int status, const char *reason)
{
  g_autofree char *errors = NULL;
  g_autofree char *output = NULL;
  int found;

  start (input, filters);
  found = desktop_wait_for_exit ();
  errors = desktop_read_errors ();
  output = desktop_read_output ();
  assert_mentions (errors, reason);
  fail_unless_equals_int (found, status);
  fail_unless_equals_string (output, "");
}

GST_START_TEST (a_failure_before_the_first_picture_ends_it)
{
  save_code ("This is no video, and no code.");
  assert_refusal ("code.cl", "cllevels", 1, "gst-cl-preview: code.cl: ");
  assert_refusal (make_file (scratch_path ("in.wav"), "audiotestsrc num-buffers=1 ! wavenc"),
      "cllevels", 1, "no video");
  assert_refusal (make_slow_clip ("in.mkv"), "clkernel location=code.cl", 1, "code.cl");
  assert_refusal ("in.mkv", "cllevels ! video/x-raw,width=64", 1, "Put clcolorspace before");
}
GST_END_TEST;

GST_START_TEST (bad_arguments_need_no_display)
{
  g_autofree char *help = NULL;

  g_unsetenv ("DISPLAY");
  g_setenv ("GDK_BACKEND", "x11", TRUE);
  save_code ("");
  assert_refusal ("code.cl", NULL, 2, "--help");
  assert_refusal ("code.cl", "clgamma gamma=99", 2, "from 0.01 to 10");
  assert_refusal ("code.cl", "clgamma ! fakesink", 2, "does not fit");
  assert_refusal ("code.cl", "clgamma name=a ! clsepia name=a", 2, "Rename one");
  assert_refusal ("missing.mp4", "clgamma", 1, "missing.mp4: No such file");
  assert_refusal ("code.cl", "clgamma", 1, "no display");
  start ("--help", NULL);
  fail_unless_equals_int (desktop_wait_for_exit (), 0);
  help = desktop_read_output ();
  assert_mentions (help, "FILE|CAMERA FILTERS");
}
GST_END_TEST;

static Suite *
preview_suite (void)
{
  Suite *suite = suite_create ("preview");
  TCase *plain = test_case_new (suite), *windows = test_case_new (suite);
  g_autofree char *sanitizer = g_strconcat (
      g_getenv ("ASAN_OPTIONS") ? g_getenv ("ASAN_OPTIONS") : "", ":detect_leaks=0", NULL);

  if (!g_getenv ("GST_CL_TEST_PREVIEW"))
    test_skip ("gst-cl-preview was not built; it needs GTK 3");
  g_setenv ("LC_ALL", "C", TRUE);
  /* For the programs that are started: GTK and its fonts keep much until exit. */
  g_setenv ("ASAN_OPTIONS", sanitizer, TRUE);
  scratch_add_to (plain);
  tcase_add_test (plain, bad_arguments_need_no_display);
  scratch_add_to (windows);
  desktop_add_to (windows);
  test_require_programs (WORDS ("ffmpeg"));
  tcase_add_test (windows, paused_picture_follows_a_slider_and_the_line_gives_it);
  tcase_add_test (windows, parameters_and_edits_reach_a_paused_picture);
  tcase_add_test (windows, a_wrong_value_is_refused_and_a_failure_can_be_mended);
  tcase_add_test (windows, any_text_survives_the_shell_and_the_parser);
  tcase_add_test (windows, the_chain_is_edited_while_it_plays);
  tcase_add_test (windows, a_filter_that_looks_ahead_follows_the_controls_while_paused);
  tcase_add_test (windows, a_mixer_follows_seeks_and_the_controls_while_paused);
  tcase_add_test (windows, slow_filters_behind_a_mixer_do_not_fall_behind);
  tcase_add_test (windows, both_sides_stay_in_step_when_a_filter_changes_the_times);
  tcase_add_test (windows, the_filters_may_have_a_thread_of_their_own);
  tcase_add_test (windows, it_seeks_while_paused);
  tcase_add_test (windows, it_survives_a_seek_to_where_nothing_can_be_decoded);
  tcase_add_test (windows, a_clip_repeats_in_its_true_proportions);
  tcase_add_test (windows, a_rotated_still_is_upright_and_can_be_tuned);
  tcase_add_test (windows, a_failure_before_the_first_picture_ends_it);
  return suite;
}

TEST_MAIN (preview);
