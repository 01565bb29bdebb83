/* Tests that a script's memory and work are bounded, and that a slow one can be stopped. */
#include "tests/fixtures/live-code.h"
#include "tests/fixtures/scratch.h"
#include "tests/spy/spy.h"

#define SCRIPT "clscript name=code"

/* With n = 1 this is quick. A large n only counts as much work, since the branch is never taken. */
#define IDLE(name) "if (p1.x < 0) for (i = 0; i < n; i++) " #name " += sin(" #name " + 1);"

/* A paint and a gather that read all that a loop can: neighbours, other frames, arrays, results. */
static const char reads_everything[] =
    "Func F(img_a, n = 1){\n"
    "  Array h[4]; low = 999; total = 5;\n"
    "  p1@img_a{ " IDLE (
        s) "\n"
           "    total += p1.R + int(s); h[p1.G / 64]++;\n"
           "    if (p1.B / 64 < low) { low = p1.B / 64; first = p1.y * 1000 + p1.x; }\n"
           "    if (p1.R > 127) seen = p1.y * 1000 + p1.x;\n"
           "  }\n"
           "  (p1, p2)@(img_a, img_a[-1]){ " IDLE (
               t) "\n"
                  "    if (p1.y % 3) p1.{R, G, A} = {<2,-1>p1.B + t, <0,1>p2.R, h[p1.x % 4] % 256 "
                  "+ low};\n"
                  "  }\n"
                  "}(img_a, total, first, seen)";

static char *
take_numbers (Stream *stream)
{
  g_autoptr (GstMessage) message =
      stream_pop_message (stream, GST_MESSAGE_ELEMENT, 120 * GST_SECOND);

  fail_unless (message != NULL);
  return gst_structure_to_string (gst_message_get_structure (message));
}

GST_START_TEST (a_loop_in_pieces_gives_what_one_launch_does)
{
  static const char *const formats[] = { "NV12,interlace-mode=interleaved", "RGBA", "I420_10LE",
    "GRAY8" };
  g_autoptr (Stream) whole = NULL;
  g_autoptr (Stream) cut = NULL;

  test_random_branch (__i__);
  test_use_variant (__i__ + (test_scope () == SCOPE_SMALL));
  whole = code_stream_new (SCRIPT, reads_everything);
  cut = code_stream_new (SCRIPT " params=n=1000000", reads_everything);
  for (int t = 0; t < 2; t++) {
    g_autoptr (Picture) input = picture_new_random_with ("format=%s,width=%d,height=%d",
        formats[__i__], test_count (9, 171, 171), test_count (7, 101, 101));
    g_autoptr (Picture) wanted = NULL;
    g_autoptr (Picture) found = NULL;
    g_autofree char *wanted_numbers = NULL, *found_numbers = NULL;
    guint launches;

    spy_reset ();
    wanted = stream_filter (whole, input, LAYOUT_DEFAULT);
    launches = spy_count ("clEnqueueNDRangeKernel");
    spy_reset ();
    found = stream_filter (cut, input, LAYOUT_DEFAULT);
    fail_unless (spy_count ("clEnqueueNDRangeKernel") > launches + 2, "nothing was cut");
    assert_picture_equal (wanted, found, "frame %d", t);
    wanted_numbers = take_numbers (whole);
    found_numbers = take_numbers (cut);
    fail_unless_equals_string (found_numbers, wanted_numbers);
  }
}
GST_END_TEST;

/* A frame of this would take minutes on a CPU, and seconds on any GPU. */
static const char slow[] = "GLOBAL{ n = 1; } p1@img_in{ s = p1.R; for (i = 0; i < n; i++) s = "
                           "sin(s + i) * 99.0; p1.R = s; }";

static void
await_launches (guint count)
{
  for (int t = 0; spy_count ("clEnqueueNDRangeKernel") < count; t++) {
    fail_unless (t < 24000, "the script never ran");
    g_usleep (5000);
  }
}

/* Time is counted in launches, which a busy machine does not change. */
GST_START_TEST (a_slow_script_stops_and_flushes_between_two_pieces)
{
  g_autofree char *path = g_strdup (scratch_path ("slow.pix"));
  g_autofree char *chain =
      g_strdup_printf (__i__ ? "clsplit filters=\"clscript location=%s params=n=1000000\""
                             : "clscript location=%s params=n=1000000",
          path);
  g_autoptr (Picture) large = picture_new_random (GST_VIDEO_FORMAT_RGBA, 320, 240);
  g_autoptr (Picture) small = picture_new_random (GST_VIDEO_FORMAT_RGBA, 1, 1);
  g_autoptr (Picture) output = NULL;
  Stream *stream;
  guint launches;

  fail_unless (g_file_set_contents (path, slow, -1, NULL));
  stream = stream_new (chain);
  spy_reset ();
  stream_push (stream, large, LAYOUT_DEFAULT);
  await_launches (2);
  gst_element_send_event (stream->source, gst_event_new_flush_start ());
  launches = spy_count ("clEnqueueNDRangeKernel");
  gst_element_send_event (stream->source, gst_event_new_flush_stop (TRUE));
  fail_unless (spy_count ("clEnqueueNDRangeKernel") <= launches + 1);

  /* The stream goes on after the flush. */
  output = stream_filter (stream, small, LAYOUT_DEFAULT);
  fail_unless_equals_int (SAMPLE (&output->planes[1], 0, 0), SAMPLE (&small->planes[1], 0, 0));

  spy_reset ();
  stream_push (stream, large, LAYOUT_DEFAULT);
  await_launches (2);
  stream_free (stream);
  fail_unless (spy_count ("clEnqueueNDRangeKernel") < 20);
}
GST_END_TEST;

GST_START_TEST (a_script_is_bounded_as_a_whole)
{
  static const struct {
    const char *start, *piece;
    int count;
    const char *end, *words;
  } scripts[] = {
    { "GLOBAL{ r; } Array a[1 << 26];", "p1@img_in{ a[p1.R]++; }", 40, "r = a[0];", " MiB" },
    { "GLOBAL{ r; }",
        "for (y = 0; y < 32768; y++) for (x = 0; x < 32768; x++) "
        "for (i = 0; i < 200; i++) r += x ^ y ^ i;",
        9, "", "the limit is 2^42" },
    { "p1@img_in{ s = 0.5; for (i = 0; i < 1000000; i++) {", "s = sin(s);", 10, "} p1.R = s; }",
        "the limit is 2^28" },
    { "GLOBAL{ r; } for (y = 0; y < INT_MAX; y++) for (x = 0; x < 9; x++) r += x;", "", 0, "",
        "the limit is 2^30" },
  };

  spy_reset ();
  for (guint i = 0; i < G_N_ELEMENTS (scripts); i++) {
    g_autoptr (GString) source = g_string_new (scripts[i].start);

    for (int n = 0; n < scripts[i].count; n++)
      g_string_append (source, scripts[i].piece);
    assert_code_refused (SCRIPT, g_string_append (source, scripts[i].end)->str, scripts[i].words);
  }
  fail_unless_equals_int (spy_count ("clBuildProgram"), 0);
}
GST_END_TEST;

GST_START_TEST (the_past_of_built_in_filters_counts_as_memory)
{
  static const SpyPlatform small = { { { "Small", CL_DEVICE_TYPE_GPU, .memory = 1 << 20 } } };
  static const SpyPlatform *const platforms[] = { &small, NULL };

  spy_show_platforms (platforms);
  assert_code_refused (
      SCRIPT, "for (i = 0; i < 64; i++) img_in > diff(delay=32) > img_in;", " MiB");
}
GST_END_TEST;

GST_START_TEST (arrays_that_change_size_do_not_pile_up)
{
  g_autoptr (Stream) stream =
      code_stream_new (SCRIPT, "GLOBAL{ n = 1; r; } Array a[n]; p1@img_in{ a[p1.R]++; } r = a[0];");
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);
  g_autoptr (GError) error = NULL;
  GstChildProxy *element = GST_CHILD_PROXY (stream_element (stream, "code"));

  for (int t = 0; t < 60; t++) {
    gst_child_proxy_set (element, "n::value", 300000.0 + 1000 * t, NULL);
    picture_free (stream_filter (stream, input, LAYOUT_DEFAULT));
    if (t == 9)
      spy_reset ();
  }
  fail_unless (spy_count ("clCreateBuffer") < 10, "%u allocations", spy_count ("clCreateBuffer"));

  /* A large array frees those of the sizes before it. */
  spy_reset ();
  gst_child_proxy_set (element, "n::value", 5000000.0, NULL);
  picture_free (stream_filter (stream, input, LAYOUT_DEFAULT));
  fail_unless (spy_count ("clReleaseMemObject") > 0);

  gst_child_proxy_set (element, "n::value", 1e9, NULL);
  stream_push (stream, input, LAYOUT_DEFAULT);
  fail_if (stream_pull (stream, &error));
  assert_mentions (error->message, "from 1 to 2^26");
}
GST_END_TEST;

static Suite *
script_limits_suite (void)
{
  Suite *suite = suite_create ("script-limits");
  TCase *tests = test_case_new (suite);

  scratch_add_to (tests);
  tcase_add_loop_test (tests, a_loop_in_pieces_gives_what_one_launch_does, 0,
      test_scope () == SCOPE_LARGE ? 2 : test_count (1, 1, N_VARIANTS));
  if (test_scope () == SCOPE_SMALL)
    return suite;
  tcase_add_loop_test (tests, a_slow_script_stops_and_flushes_between_two_pieces, 0, 2);
  tcase_add_test (tests, a_script_is_bounded_as_a_whole);
  tcase_add_test (tests, the_past_of_built_in_filters_counts_as_memory);
  tcase_add_test (tests, arrays_that_change_size_do_not_pile_up);
  return suite;
}

TEST_MAIN (script_limits);
