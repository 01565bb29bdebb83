/* Tests the language of clscript: its numbers, reductions, graph, files and errors. */
#include "tests/fixtures/live-code.h"
#include "tests/fixtures/scratch.h"
#include "tests/fixtures/stills.h"
#include "tests/spy/spy.h"

#include <math.h>

#define SCRIPT "clscript name=code"
#define IN_LOOP(body) "Func F(img_a){ p1@img_a{ " body " } }(img_a)"
#define HALVE "Func Halve(img_a){ p1@img_a{ p1 = p1 * 0.5; } }(img_a)\n"

static Picture *
small_frame (void)
{
  return picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);
}

/* With constants the host computes these expressions, and with parameters the device does. */
#define SUMS                                                                                     \
  "a = -seven / 2; b = -seven % 3; c = seven / (seven - 7); d = INT_MAX + seven;\n"              \
  "e = seven << 2 | 1 ^ 3 & ~2; f = seven > 3 && !0 ? 1 + 2 * 3 : 4; g = (int) (seven / 2.0);\n" \
  "h = abs({1, 2, 3} - seven); i = seven / 2; i += 0.25; j = int(pow(10.0, seven * 9));\n"       \
  "if (seven < 0) k = 1; else if (seven == 7) k = 2; else k = 3;\n"                              \
  "{l, m} = <1, seven>; {l, m} = {m, l}; n = #ABC; o = #chocolate.G + (#FFF == #white);\n"       \
  "q = (INT_MIN + seven - 7) / -1; r = floor(sqrt(seven * 8)); s = Add(b = 2, a = seven);\n"     \
  "}(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, q, r, s)\n"                                    \
  "Func Add(a, b, c = 10){ a += b; }(a + c)"

GST_START_TEST (numbers_behave_as_in_c)
{
  g_autoptr (Stream) stream = code_stream_new (
      SCRIPT, __i__ ? "Func main(img_a){ seven = 7;" SUMS : "Func main(img_a, seven = 7){" SUMS);
  g_autoptr (Picture) input = small_frame ();
  g_autoptr (Picture) output = stream_filter (stream, input, LAYOUT_DEFAULT);

  assert_picture_equal (input, output, "a script that paints nothing");
  assert_reports (stream,
      "a=-3, b=-1, c=0, d=-2147483642, e=28, f=7, g=3, h=15, i=3.25, j=2147483647, k=2, l=7, m=1, "
      "n=<170, 187, 204>, o=106, q=-2147483648, r=7.0, s=19");
}
GST_END_TEST;

static const char reductions[] =
    "Func F(img_a){\n"
    "  Array h[4]; Array sums[4]; low = 999; low_last = 999; total = 5;\n"
    "  p1@img_a{\n"
    "    total += p1.R * 8000000; high = max(high, p1.G);\n"
    "    if (p1.B / 64 < low) { low = p1.B / 64; first = p1.y * 1000 + p1.x; }\n"
    "    if (p1.x > 2 && low_last >= p1.B / 64) { last = p1.y * 1000 + p1.x; low_last = p1.B / 64; "
    "}\n"
    "    if (p1.R > 127) { count++; seen = p1.y * 1000 + p1.x; }\n"
    "    h[p1.R / 64] += 1; h[INT_MIN + p1.x] += 1; h[4 + abs(<INT_MAX, INT_MIN>p1)]++;\n"
    "  }\n"
    "  run = 0; for (i = 3; i >= 0; i--) { run += h[i]; sums[i] = run; }\n"
    "  upper = sums[2] + sums[-1] + sums[4];\n"
    "}(total, high, first, last, count, seen, upper)";

GST_START_TEST (reductions_give_what_one_thread_would)
{
  g_autoptr (Picture) input = NULL;
  g_autoptr (Picture) output = NULL;
  g_autoptr (Stream) stream = NULL;
  g_autofree char *fields = NULL;
  int high = 0, low = 999, low_last = 999, first = 0, last = 0, count = 0, seen = 0;
  int side = test_count (20, 300, 1000);
  gint64 total = 5;

  test_random_branch (__i__);
  test_use_variant (__i__ + 1);
  input = picture_new_random (GST_VIDEO_FORMAT_RGBA, 2 * test_random_int (4, side / 2) + 1,
      test_random_int (side / 2, side));
  for (int i = 0; i < (int) plane_size (input->planes); i++) {
    int red = (int) input->planes[0].samples[i], level = (int) input->planes[2].samples[i] / 64;
    int x = i % input->info.width, place = i / input->info.width * 1000 + x;

    total += red * 8000000;
    high = MAX (high, (int) input->planes[1].samples[i]);
    first = level < low ? place : first;
    low = MIN (low, level);
    last = x > 2 && level <= low_last ? place : last;
    low_last = x > 2 ? MIN (low_last, level) : low_last;
    count += red > 127;
    seen = red > 127 ? place : seen;
  }
  stream = code_stream_new (SCRIPT, reductions);
  output = stream_filter (stream, input, layout_random ());
  fields = g_strdup_printf ("total=(gint64)%" G_GINT64_FORMAT ", high=%d, first=%d, last=%d, "
                            "count=(gint64)%d, seen=%d, upper=%d",
      total, high, first, last, count, seen, count);
  assert_reports (stream, fields);
}
GST_END_TEST;

/* The steps are out of order, and one is never needed. */
GST_START_TEST (built_in_filters_are_steps_of_the_graph)
{
  g_autoptr (Stream) stream = code_stream_new (SCRIPT,
      "GLOBAL{ power = 2.0; }\n"
      "img_b > diff(delay=1) > img_out;\n"
      "img_in > gaussian(sigma=9) > img_unused;\n"
      "img_in > gamma(gamma=power) > img_b;");
  g_autoptr (Stream) elements = stream_new ("clgamma gamma=2 ! cldiff");

  for (int t = 0; t < 3; t++) {
    g_autoptr (Picture) input = small_frame ();
    g_autoptr (Picture) wanted = NULL;
    g_autoptr (Picture) output = NULL;
    guint launches;

    spy_reset ();
    wanted = stream_filter (elements, input, LAYOUT_DEFAULT);
    launches = spy_count ("clEnqueueNDRangeKernel");
    output = stream_filter (stream, input, LAYOUT_DEFAULT);
    assert_picture_equal (wanted, output, "frame %d", t);
    fail_unless (spy_count ("clEnqueueNDRangeKernel") <= 2 * launches);
  }
}
GST_END_TEST;

GST_START_TEST (edits_keep_the_past_and_choose_the_output)
{
  g_autoptr (Stream) stream =
      code_stream_new (SCRIPT, HALVE "img_in[-2] > img_out; img_in[-2] > Halve > img_half;");
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
  g_autoptr (Picture) half = NULL;

  for (int t = 0; !half; t++) {
    g_autoptr (Picture) output = NULL;
    g_autofree char *difference = NULL;

    g_ptr_array_add (inputs, small_frame ());
    output = stream_filter (stream, inputs->pdata[t], LAYOUT_DEFAULT);
    difference = picture_difference (inputs->pdata[MAX (t - 2, 0)], output, 0);
    if (difference) {
      fail_unless (t > 3, "frame %d: %s", t, difference);
      half = picture_times (inputs->pdata[t - 2], 0.5);
      assert_picture_near (half, output, 1, "the first frame of the edit");
    }
    if (t == 3)
      g_object_set (stream_element (stream, "code"), "output", "img_half", NULL);
    fail_unless (t < 10000, "the edit never took over");
    g_usleep (10000);
  }
}
GST_END_TEST;

GST_START_TEST (a_broken_edit_leaves_the_script_running)
{
  g_autoptr (Stream) stream = code_stream_new (SCRIPT, HALVE);
  g_autoptr (Picture) input = small_frame ();
  g_autoptr (Picture) half = picture_times (input, 0.5);

  await_edit (stream, input, half, half);
  g_object_set (stream_element (stream, "code"), "source", IN_LOOP ("p1 = #blak;"), NULL);
  await_warning (stream, input, half, "did you mean #black?");
  g_object_set (
      stream_element (stream, "code"), "source", "[99, 1]img_w@img_in{ n++; } GLOBAL{ n; }", NULL);
  await_warning (stream, input, half, "the window is larger");
}
GST_END_TEST;

GST_START_TEST (only_assigned_pixels_change_and_fields_stay_apart)
{
  g_autoptr (Picture) input =
      picture_new_random_with ("format=Y444,width=19,height=11,interlace-mode=interleaved");
  g_autoptr (Picture) wanted = picture_copy (input);
  g_autoptr (Stream) stream = code_stream_new (SCRIPT,
      "\xef\xbb\xbf// Gr\xf6\xdf"
      "e\r\n\t" IN_LOOP ("if (p1.y == 3) p1 = <0,1>p1;"));
  g_autoptr (Picture) output = NULL;

  /* Greys survive the way through RGB. */
  for (int i = 0; i < 3 * 19; i++)
    SAMPLE (&wanted->planes[i % 3], i / 3, 3) = SAMPLE (&wanted->planes[i % 3], i / 3, 5) =
        SAMPLE (&input->planes[i % 3], i / 3, 5) = i % 3 ? 128 : 16 + i;
  output = stream_filter (stream, input, layout_random ());
  assert_picture_equal (wanted, output, "one row");
}
GST_END_TEST;

GST_START_TEST (figure_12_of_the_paper_runs_as_printed)
{
  g_autoptr (Stream) stream = code_stream_new (SCRIPT,
      "Func Binary(img_a){ p1@img_a{ if(p1.V < 85) p1 = #black; else p1 = #white; } }(img_a)\n"
      "img_in > Binary > img_out;");
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_GRAY8, 21, 9);
  g_autoptr (Picture) output = stream_filter (stream, input, layout_random ());

  for (gsize i = 0; i < plane_size (input->planes); i++)
    input->planes[0].samples[i] = unit_to_code (
        input, 0, rint (255 * code_to_unit (input, 0, input->planes[0].samples[i])) >= 85);
  assert_picture_equal (input, output, "figure 12");
}
GST_END_TEST;

/* Only 8-bit RGB has a script's own codes. The pixels that are assigned are whole blocks of chroma.
 */
GST_START_TEST (a_loop_reads_neighbours_in_any_format)
{
  enum { ASSIGNED_COLUMNS = 8 };
  g_autoptr (Stream) stream =
      code_stream_new (SCRIPT, "p1@img_in{ if (p1.x < 8) p1 = <3,-1>p1.{B, R, G}; }");
  g_autoptr (Picture) input =
      picture_new_random (__i__ ? test_formats[__i__ - 1] : GST_VIDEO_FORMAT_NV12, 21, 9);
  g_autoptr (Picture) output = stream_filter (stream, input, layout_random ());
  g_autoptr (Picture) wanted = picture_copy (input);
  g_auto (Rgb) from = picture_get_rgb (input), to = picture_get_rgb (input);
  const Plane *sources[] = { &from.blue, &from.red, &from.green };
  Plane *results[] = { &to.red, &to.green, &to.blue };

  for (int i = 0; i < 3 * ASSIGNED_COLUMNS * input->info.height; i++) {
    int c = i % 3, x = i / 3 % ASSIGNED_COLUMNS, y = i / 3 / ASSIGNED_COLUMNS;

    SAMPLE (results[c], x, y) = rint (255 * plane_neighbour (sources[c], FALSE, x, y, 3, -1)) / 255;
  }
  picture_set_rgb (wanted, &to);
  for (int c = 0; c < (int) input->n_planes; c++) {
    const Plane *kept = &input->planes[c];

    for (int y = 0; y < kept->height; y++)
      for (int x = ASSIGNED_COLUMNS >> input->info.finfo->w_sub[c]; x < kept->width; x++)
        SAMPLE (&wanted->planes[c], x, y) = SAMPLE (kept, x, y);
  }
  assert_picture_near (wanted, output, 1, "the script");
}
GST_END_TEST;

GST_START_TEST (ifs_and_fors_work_on_whole_images)
{
  g_autoptr (Stream) stream = code_stream_new (
      SCRIPT, HALVE "if (frame % 2) for (i = 0; i < 2; i++) img_in > Halve > img_in;");
  g_autoptr (Picture) input = small_frame ();

  for (int t = 0; t < 3; t++) {
    g_autoptr (Picture) wanted = picture_times (input, t % 2 ? 0.25 : 1);
    g_autoptr (Picture) output = stream_filter (stream, input, LAYOUT_DEFAULT);

    assert_picture_near (wanted, output, t % 2, "frame %d", t);
  }
}
GST_END_TEST;

GST_START_TEST (a_script_writes_the_file_that_it_was_given)
{
  g_autofree char *binding = g_strdup_printf ("file_a=%s", scratch_path ("a\\,b.png"));
  g_autoptr (Stream) writer = code_stream_new (SCRIPT, "img_in => file_a;");
  g_autoptr (Stream) reader = code_stream_new (SCRIPT, "img_out <= file_a;");
  g_autoptr (Picture) input = small_frame ();
  g_autoptr (Picture) other = small_frame ();
  g_autoptr (Picture) output = NULL;

  g_object_set (stream_element (writer, "code"), "files", binding, NULL);
  stream_push (writer, input, LAYOUT_DEFAULT);
  fail_unless (stream_finish (writer, NULL));
  fail_unless (g_file_test (scratch_path ("a,b.png"), G_FILE_TEST_IS_REGULAR));
  g_object_set (stream_element (reader, "code"), "files", binding, NULL);
  output = stream_filter (reader, other, LAYOUT_DEFAULT);
  assert_picture_equal (input, output, "what was written");
}
GST_END_TEST;

/* Each shows the picture in another way. */
static const char *const showings[] = {
  "img_out <= file_a;",
  "img_out <= file_a; if (frame < 0) img_in > img_out;",
  "(p1, p2)@(img_in, img_b){ p1.{R, G, B, A} = p2.{R, G, B, A}; } img_b <= file_a;",
};

GST_START_TEST (a_picture_is_stretched_to_the_frame)
{
  g_autofree char *chain = g_strdup_printf (SCRIPT " files=file_a=%s", scratch_path ("a.png"));
  g_autoptr (Picture) still = picture_new_random (GST_VIDEO_FORMAT_RGBA, 7, 30);
  g_autoptr (Stream) stream = NULL;

  test_use_variant (test_scope () == SCOPE_SMALL);
  still_save (still, scratch_path ("a.png"));
  stream = code_stream_new (chain, showings[__i__]);
  for (int t = 0; t < 4; t++) {
    g_autoptr (Picture) input =
        picture_new_random (GST_VIDEO_FORMAT_RGBA, t < 2 ? 16 : 32, t < 2 ? 8 : 40);
    g_autoptr (Picture) wanted = still_stretch (still, input->info.width, input->info.height);
    g_autoptr (Picture) output = NULL;

    spy_reset ();
    output = stream_filter (stream, input, LAYOUT_DEFAULT);
    assert_picture_near (wanted, output, 0.6, "frame %d", t);
    if (t % 2 && __i__ < 2)
      fail_unless_equals_int (spy_count ("clEnqueueNDRangeKernel"), 1);
  }
}
GST_END_TEST;

GST_START_TEST (channels_that_a_loop_leaves_keep_their_depth)
{
  g_autoptr (Stream) stream = code_stream_new (SCRIPT, IN_LOOP ("p1.G = 0;"));
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA64_LE, 16, 8);
  g_autoptr (Picture) output = stream_filter (stream, input, LAYOUT_DEFAULT);

  for (gsize i = 0; i < plane_size (input->planes); i++)
    input->planes[1].samples[i] = 0;
  assert_picture_equal (input, output, "no green");
}
GST_END_TEST;

GST_START_TEST (a_real_sum_of_millions_does_not_drift)
{
  g_autoptr (Stream) stream = code_stream_new (SCRIPT,
      "Func F(img_a, step = 0.1){ for (y = 0; y < 4320; y++) for (x = 0; x < 7680; x++) s += "
      "step;\n"
      "  near = abs(s / (7680 * 4320 * step) - 1) < 0.0001; }(near)");
  g_autoptr (Picture) input = small_frame ();

  stream_push (stream, input, LAYOUT_DEFAULT);
  assert_reports (stream, "near=1");
}
GST_END_TEST;

/* The box goes past three edges, and its sum past 32 bits. */
GST_START_TEST (a_box_of_any_size_is_summed_exactly)
{
  g_autoptr (Stream) stream = code_stream_new (SCRIPT,
      "Func F(img_a){ all = boxSum(img_a).B; g = boxSum(img_a, <-9000, 2>, <20000, 7000>).G; "
      "}(all, g)");
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);
  g_autofree char *fields = NULL;
  double all = 0, green = 0;

  for (int i = 0; i < 16 * 8; i++) {
    int x = i % 16, y = i / 16;

    all += input->planes[2].samples[i];
    green += input->planes[1].samples[i] *
        (x == 0           ? 9001
                : x == 15 ? 11000 - 15
                          : 1) *
        (y < 2           ? 0
                : y == 7 ? 7002 - 7
                         : 1);
  }
  stream_push (stream, input, LAYOUT_DEFAULT);
  fields = g_strdup_printf ("all=(gint64)%.0f, g=(gint64)%.0f", all, green);
  assert_reports (stream, fields);
}
GST_END_TEST;

GST_START_TEST (time_wraps_and_seconds_count_on)
{
  g_autoptr (Stream) stream =
      code_stream_new (SCRIPT, "Func F(img_a){ t = time; s = seconds; }(t, s)");
  g_autoptr (Picture) input = small_frame ();
  const guint frames[] = { 0, 21300 * 25 - 25, 21300 * 25, 28 * 86400 * 25 + 25 };
  const char *const fields[] = { "t=0.0, s=0", "t=21299.0, s=21299", "t=0.0, s=21300",
    "t=12301.0, s=2419201" };

  for (guint i = 0; i < G_N_ELEMENTS (frames); i++) {
    stream->n_pushed = frames[i];
    picture_free (stream_filter (stream, input, LAYOUT_DEFAULT));
    assert_reports (stream, fields[i]);
  }
}
GST_END_TEST;

static const struct {
  const char *settings, *source, *words;
} refusals[] = {
  { "", "", "source:1:1: there is no function" },
  { "", "Func F(img_a){\r\n/* é */\tp1@img_a{ p1 = #blak; }}",
      "2:24: unknown colour #blak; did you mean #black?" },
  { "", IN_LOOP ("level = 3; p1 = levle;"), "unknown name levle; did you mean level?" },
  { "", IN_LOOP ("p1.r = 0;"), "no field r that can be assigned; it has R, G, B and A" },
  { "", IN_LOOP ("p1 = p1.r;"), "unknown field r; did you mean R?" },
  { "", IN_LOOP ("p1 = 1"), "expected ';' before '}'" },
  { "", IN_LOOP ("while (1) {}"), "there is no while" },
  { "", IN_LOOP ("for (i = 0; i < 9; i--) {}"), "a loop counts" },
  { "", IN_LOOP ("for (i = 0; i < 9; i++) i = 0;"), "i cannot be assigned" },
  { "", IN_LOOP ("for (i = 0; i < p1.R; i++) {}"), "must be known before the frame runs" },
  { "", IN_LOOP ("for (i = 0; i < INT_MAX; i++) p1.R++;"), "too much work" },
  { "", IN_LOOP ("<1,0>p1 = #red;"), "only its own pixel" },
  { "", IN_LOOP ("p1 = 1.5 & 1;"), "& needs whole numbers" },
  { "", "n = 0; p1@img_in{ n++; p1 = n; }", "n cannot pass from one to the next" },
  { "", "Array a[9]; p1@img_in{ a[1] = 2; }", "a cannot pass from one to the next" },
  { "", "GLOBAL{ n; } Array a[99999][99999]; a[0][0]++; n = a[0][0];", "from 1 to 2^26" },
  { "", "Func F(img_a){ img_a > F > img_a; }(img_a)", "F calls itself" },
  { "", "img_a > gray > img_out; img_out > sepia > img_a;",
      "need each other: img_a > img_out > img_a" },
  { "", "img_im > img_out;", "unknown image img_im; did you mean img_in?" },
  { "", "img_in > gausian > img_out;", "did you mean gaussian?" },
  { "", "img_in > gaussian(sigma=-1) > img_out;", "sigma runs from 0 to 64" },
  { "", "img_in > laplace(mode=edge) > img_out;", "did you mean edges?" },
  { "", "\nimg_in > writeBox(#red, 1, #red) > img_out;", "source:2:10: " },
  { "", "n = boxSum(img_in, 3);", "write boxSum(img_w), or" },
  { "", "img_in[-65] > img_out;", "a constant n up to 64" },
  { "", "img_in => file_a;", "file_a has no path; set files=file_a=PATH" },
  { "", "img_in => \"a.png\";", "expected a name" },
  { "files=file_b=b.png", "img_in => file_a;", "no such file. It has file_a." },
  { "files=file_a=/", "img_out <= file_a;", "Cannot read the picture /" },
  { "images=img_b=b.png", "GLOBAL{ img_t; } img_t > img_out;", "It has img_t." },
  { "", "GLOBAL{ img_t; } img_t > img_out;", "set images=img_t=PATH" },
  { "entry=G", HALVE, "no such function. It has Halve." },
  { "output=img_z", HALVE, "It has Halve.img_a, img_a." },
  { "params=n=0.5", "GLOBAL{ n = 1; }" HALVE, "whole number" },
};

GST_START_TEST (bad_scripts_are_refused_in_the_users_terms)
{
  for (guint i = 0; i < G_N_ELEMENTS (refusals); i++) {
    g_autofree char *chain = g_strconcat (SCRIPT " ", refusals[i].settings, NULL);

    assert_code_refused (chain, refusals[i].source, refusals[i].words);
  }
}
GST_END_TEST;

GST_START_TEST (scripts_past_the_limits_are_refused)
{
  static const struct {
    const char *start, *piece;
    int count;
    const char *words;
  } floods[] = {
    { "a = ", "(", 100000, "nested more than 200 deep" },
    { "a = 1", "+1", 100000, "nested more than 200 deep" },
    { "", "if (1) ", 30000, "nested more than 200 deep" },
    { "", "a++;", 50000, "more than 20000 operations" },
    { "", "img_in > gray > img_in;", 600, "more than 512 steps" },
    { "", " ", 300000, "longer than the limit" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (floods); i++) {
    g_autoptr (GString) source = g_string_new (floods[i].start);

    for (int n = 0; n < floods[i].count; n++)
      g_string_append (source, floods[i].piece);
    assert_code_refused (SCRIPT, source->str, floods[i].words);
  }
}
GST_END_TEST;

static Suite *
script_suite (void)
{
  Suite *suite = suite_create ("script");
  TCase *tests = test_case_new (suite);

  scratch_add_to (tests);
  tcase_add_loop_test (
      tests, reductions_give_what_one_thread_would, 0, test_count (1, 2, N_VARIANTS));
  tcase_add_loop_test (tests, a_picture_is_stretched_to_the_frame, 0,
      test_scope () < SCOPE_LARGE ? 1 : G_N_ELEMENTS (showings));
  if (test_scope () == SCOPE_SMALL)
    return suite;
  tcase_add_loop_test (tests, numbers_behave_as_in_c, 0, 2);
  tcase_add_test (tests, built_in_filters_are_steps_of_the_graph);
  tcase_add_test (tests, edits_keep_the_past_and_choose_the_output);
  tcase_add_test (tests, a_broken_edit_leaves_the_script_running);
  tcase_add_test (tests, only_assigned_pixels_change_and_fields_stay_apart);
  tcase_add_test (tests, figure_12_of_the_paper_runs_as_printed);
  tcase_add_loop_test (
      tests, a_loop_reads_neighbours_in_any_format, 0, test_count (0, 1, 1 + N_FORMATS));
  tcase_add_test (tests, ifs_and_fors_work_on_whole_images);
  tcase_add_test (tests, a_script_writes_the_file_that_it_was_given);
  if (test_scope () >= SCOPE_LARGE) {
    tcase_add_test (tests, channels_that_a_loop_leaves_keep_their_depth);
    tcase_add_test (tests, a_box_of_any_size_is_summed_exactly);
    tcase_add_test (tests, a_real_sum_of_millions_does_not_drift);
  }
  tcase_add_test (tests, time_wraps_and_seconds_count_on);
  tcase_add_test (tests, bad_scripts_are_refused_in_the_users_terms);
  tcase_add_test (tests, scripts_past_the_limits_are_refused);
  return suite;
}

TEST_MAIN (script);
