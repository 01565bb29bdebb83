/* What ./run demo does once it has built the program. */
#include "tests/fixtures/transcode.h"

#include <glib/gstdio.h>

/* Returns what it printed. @input may be NULL. */
static char *
run_demo (const char *input)
{
  g_autofree char *script = g_build_filename (g_getenv ("GST_CL_TEST_DOCS"), "../run", NULL);
  g_auto (Outcome) outcome =
      child_finish (child_start (WORDS ("bash", "-c", "source \"$1\" && demo \"${@:2}\"", "-",
                                     script, transcode_program (), "out", input),
          -1));

  fail_unless (outcome.status == 0 && !*outcome.errors, "%.2000s", outcome.errors);
  return g_steal_pointer (&outcome.output);
}

GST_START_TEST (generated_clip_comes_with_a_report)
{
  g_autofree char *report = run_demo (NULL);
  g_autoptr (Pipeline) pipeline = pipeline_new (TEST_SOURCE " ! clgamma name=filter ! fakesink", 1);
  g_autoptr (GPtrArray) packets = read_track (
      "out/generated-before-after.mp4", "video_0", "video/x-h264, width=2560, height=720");
  g_autofree char *device = NULL;

  pipeline_reach (pipeline, GST_STATE_PAUSED);
  g_object_get (pipeline_element (pipeline, "filter"), "device-name", &device, NULL);
  assert_mentions (report, device);
  assert_mentions (report, ENHANCE_CHAIN);
  assert_mentions (report, "out/generated-before-after.mp4");
  fail_unless (g_regex_match_simple (" [1-9][0-9]* frames/s", report, 0, 0));
  fail_unless (g_regex_match_simple ("[1-9][0-9.]* ms of kernels", report, 0, 0));
  fail_unless_equals_int (packets->len, 60);
}
GST_END_TEST;

GST_START_TEST (hdr_clip_is_shown_in_8_bits_and_only_the_right_is_filtered)
{
  enum { GREY = 128 };
  const char *input = make_file ("-my clip.mkv",
      "videotestsrc num-buffers=2 pattern=solid-color foreground-color=0xff606060"
      " ! video/x-raw, format=I420_10LE, width=64, height=48, colorimetry=bt2100-pq" H264
      " ! mux. audiotestsrc num-buffers=3 ! avenc_aac ! mux. matroskamux name=mux");

  fail_unless (g_mkdir ("out", 0700) == 0);
  fail_unless (g_file_set_contents ("out/-my clip-before-after.mp4", "earlier", -1, NULL));

  g_autofree char *report = run_demo (input);
  g_autoptr (Picture) picture =
      assert_shape ("out/-my clip-before-after.mp4", (Shape){ 128, 48, 1, 1, 2, "I420", "bt709" });
  const Plane *red = &picture->planes[2];

  assert_mentions (report, "audio tracks: 1");
  fail_unless (ABS (SAMPLE (red, 16, 12) - GREY) <= 2, "the left side is not grey");
  fail_unless (SAMPLE (red, 48, 12) > GREY + 5, "the right side is not sepia");
}
GST_END_TEST;

static Suite *
demo_suite (void)
{
  Suite *suite = suite_create ("demo");
  TCase *tests = transcode_case_new (suite);

  tcase_add_test (tests, generated_clip_comes_with_a_report);
  tcase_add_test (tests, hdr_clip_is_shown_in_8_bits_and_only_the_right_is_filtered);
  return suite;
}

TEST_MAIN (demo);
