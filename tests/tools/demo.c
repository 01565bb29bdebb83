/* What ./run demo does once it has built the program. */
#include "tests/fixtures/film.h"

#include <glib/gstdio.h>

/* Returns what it printed. @preset may be NULL, and then @input too. */
static char *
run_demo (const char *input, const char *preset)
{
  g_autofree char *script = g_build_filename (g_getenv ("GST_CL_TEST_DOCS"), "../run", NULL);
  g_auto (Outcome) outcome =
      child_finish (child_start (WORDS ("bash", "-c", "source \"$1\" && demo \"${@:2}\"", "-",
                                     script, transcode_program (), "out", input, preset),
          -1));

  fail_unless (outcome.status == 0 && !*outcome.errors, "%.2000s", outcome.errors);
  return g_steal_pointer (&outcome.output);
}

GST_START_TEST (generated_clip_comes_with_a_report)
{
  test_require_elements (WORDS ("x264enc", "matroskamux"));

  g_autofree char *report = run_demo (NULL, NULL);
  g_autoptr (Pipeline) pipeline = pipeline_new (TEST_SOURCE " ! clgamma name=filter ! fakesink", 1);
  g_autofree char *device = NULL;

  pipeline_reach (pipeline, GST_STATE_PAUSED);
  g_object_get (pipeline_element (pipeline, "filter"), "device-name", &device, NULL);
  assert_mentions (report, device);
  assert_mentions (report, ENHANCE_CHAIN);
  assert_mentions (report, "out/generated-before-after.mp4");
  fail_unless (g_regex_match_simple (" [1-9][0-9]* frames/s", report, 0, 0));
  fail_unless (g_regex_match_simple ("[1-9][0-9.]* ms of kernels", report, 0, 0));
  assert_probed ("out/generated-before-after.mp4", SHAPE, "2560,720,1:1,60");
}
GST_END_TEST;

GST_START_TEST (hdr_clip_is_shown_in_8_bits_and_only_the_right_is_filtered)
{
  const char *input = "-my clip.mkv", *output = "out/-my clip-before-after.mp4";

  ffmpeg ("-f lavfi -i color=0x606060:s=64x48:d=0.08 -f lavfi -i sine=d=0.08 " PQ
          " -c:a aac './%s'",
      input);
  fail_unless (g_mkdir ("out", 0700) == 0);
  fail_unless (g_file_set_contents (output, "earlier", -1, NULL));

  g_autofree char *report = run_demo (input, NULL);
  g_autoptr (Film) film = film_read (output);
  const guint8 *left = film_get_pixel (film, 0, 0, 1), *right = film_get_pixel (film, 0, 3, 1);

  assert_mentions (report, "audio tracks: 1");
  assert_mentions (report, "ms of kernels");
  assert_probed (output, "stream=width,pix_fmt,color_transfer", "128,yuv420p,bt709");
  fail_unless (ABS (left[0] - left[2]) <= 3, "the left side is not grey");
  fail_unless (right[0] > right[2] + 10, "the right side is not sepia");
}
GST_END_TEST;

GST_START_TEST (preset_takes_the_place_of_the_chain)
{
  make_clip ("in.mp4", 2);

  g_autofree char *report = run_demo ("in.mp4", "enhance");
  assert_mentions (report, "clunsharp");
  fail_if (strstr (report, "clsepia"));
  assert_probed ("out/in-before-after.mp4", SHAPE, "128,48,1:1,2");
}
GST_END_TEST;

static Suite *
demo_suite (void)
{
  Suite *suite = suite_create ("demo");
  TCase *tests = transcode_case_new (suite);

  if (test_scope () >= SCOPE_LARGE) {
    tcase_add_test (tests, generated_clip_comes_with_a_report);
    tcase_add_test (tests, preset_takes_the_place_of_the_chain);
  }
  tcase_add_test (tests, hdr_clip_is_shown_in_8_bits_and_only_the_right_is_filtered);
  return suite;
}

TEST_MAIN (demo);
