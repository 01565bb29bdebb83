/* Tests cllut: its maths, the files that it reads and refuses, and edits while it plays. */
#include "tests/reference/lut.h"
#include "tests/reference/reference.h"
#include "tests/fixtures/live-code.h"
#include "tests/fixtures/scratch.h"

#include <unistd.h>

#define IDENTITY_ROWS "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n"
#define HALF_ROWS "0 0 0\n.5 0 0\n0 .5 0\n.5 .5 0\n0 0 .5\n.5 0 .5\n0 .5 .5\n.5 .5 .5\n"

static const char *
save (const char *name, const char *text)
{
  fail_unless (g_file_set_contents (scratch_path (name), text, -1, NULL));
  return scratch_path (name);
}

static Stream *
lut_stream (const char *chain, const char *path)
{
  Stream *stream = stream_new (chain);

  gst_child_proxy_set (GST_CHILD_PROXY (stream->pipeline),
      strstr (chain, "clsplit") ? "split::lut::location" : "lut::location", path, NULL);
  return stream;
}

static void
append_numbers (GString *text, const char *keyword, const double *numbers, int count)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (text, keyword);
  for (int i = 0; i < count; i++)
    g_string_append_printf (
        text, " %s", g_ascii_formatd (digits, sizeof digits, "%.7f", numbers[i]));
  g_string_append_c (text, '\n');
}

/* Each entry is near its own input, but far enough from it that a wrong corner would show. */
static ReferenceTable
make_table (int size, gboolean is_lattice, GString *head, GString *rows)
{
  int count = is_lattice ? size * size * size : size;
  ReferenceTable table = { size, { -0.1, -0.1, -0.1 }, { 0.9, 0.9, 0.9 },
    g_malloc_n (count, sizeof *table.entries) };

  if (size == 0)
    return table;
  g_string_append_printf (head, "LUT_%dD_SIZE %d\n", is_lattice ? 3 : 1, size);
  if (rows->len == 0) {
    table.low[1] = 0.1;
    table.high[2] = 1.5;
    append_numbers (head, "DOMAIN_MIN", table.low, 3);
    append_numbers (head, "DOMAIN_MAX", table.high, 3);
  } else {
    g_string_append (head, "LUT_3D_INPUT_RANGE -0.1 0.9\n");
  }
  for (int i = 0; i < count; i++) {
    for (int c = 0, rest = i; c < 3; c++, rest /= is_lattice ? size : 1)
      table.entries[i][c] = (rest % size + test_random_double (-1, 1)) / (size - 1);
    append_numbers (rows, "", table.entries[i], 3);
  }
  return table;
}

static void
check_tables (int curves_size, int lattice_size, GstVideoFormat format, const char *mode)
{
  static const int sizes[][2] = { { 45, 14 }, { 1, 1 } };
  g_autoptr (GString) head = g_string_new (NULL);
  g_autoptr (GString) rows = g_string_new (NULL);
  ReferenceTable curves = make_table (curves_size, FALSE, head, rows);
  ReferenceTable lattice = make_table (lattice_size, TRUE, head, rows);
  g_autoptr (Stream) stream =
      lut_stream ("cllut name=lut", save ("random.cube", g_string_append (head, rows->str)->str));

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (sizes); i++) {
    g_autoptr (Picture) picture =
        picture_new_random_with ("format=%s,width=%d,height=%d,interlace-mode=%s",
            gst_video_format_to_string (format), sizes[i / 2][0], sizes[i / 2][1], mode);
    double amount = i % 2 ? 0.4 : 1;

    g_object_set (stream_element (stream, "lut"), "amount", amount, NULL);

    g_autoptr (Picture) found = stream_filter (stream, picture, layout_random ());
    reference_lut (picture, &curves, &lattice, amount);
    assert_picture_near (picture, found, 1, "tables of %d and %d", curves_size, lattice_size);
  }
  g_free (curves.entries);
  g_free (lattice.entries);
}

/* Cases alternate between the shapes, and then between whole frames and fields. */
GST_START_TEST (test_pixels)
{
  static const int sizes[][2] = { { 7, 5 }, { 0, 17 }, { 1024, 0 }, { 2, 2 } };
  const int *pair = sizes[(__i__ + __i__ / 4) % G_N_ELEMENTS (sizes)];
  int family = test_scope () == SCOPE_FULL ? __i__ / 4 : (int) test_seed () - 1 + 5 * __i__;

  test_random_branch (__i__);
  test_use_variant (__i__ % 2);
  check_tables (pair[0], pair[1], test_formats[family % N_FORMAT_FAMILIES],
      __i__ / 2 % 2 ? "interleaved" : "progressive");
}
GST_END_TEST;

GST_START_TEST (test_the_largest_tables)
{
  check_tables (65536, 129, GST_VIDEO_FORMAT_ARGB64, "progressive");
}
GST_END_TEST;

static Picture *
small_picture (void)
{
  return picture_new_random (GST_VIDEO_FORMAT_RGBA, 45, 14);
}

GST_START_TEST (test_files_as_people_save_them)
{
  static const char *const texts[] = {
    "LUT_3D_SIZE 2\n" HALF_ROWS,
    "\xef\xbb\xbfTITLE \"Cr\xe9\xe9 #1\"\r\n\r\n#LUT size\r\nLUT_3D_SIZE\t2 # small\r\n" HALF_ROWS
    "\r\n\r\n",
    "TITLE \"\x83\x5c\"\rlut_3d_size 2\r\t0 0 0 \r5e-1\t+0 -0\r# halfway\r0\xc2\xa0"
    "0.50 0\r.5 .5 0\r0 0 .5\r.5 0 .5\r0 .5 .5\r.5 .5 .5",
    "LUT_3D_SIZE 2\nDOMAIN_MAX 2 2 2\nLUT_3D_INPUT_RANGE 0 2\n" IDENTITY_ROWS,
    "LUT_3D_SIZE 2\nLUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\nLUT_1D_SIZE 2\n"
    "0.03128 0.03128 0.03128\n0.53128 0.53128 0.53128\n" IDENTITY_ROWS,
  };
  g_autoptr (Picture) picture = small_picture ();
  g_autoptr (Picture) half = picture_times (picture, 0.5);

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    g_autoptr (Stream) stream = lut_stream ("cllut name=lut", save ("a, b & c.CUBE", texts[i]));
    g_autoptr (Picture) found = stream_filter (stream, picture, LAYOUT_DEFAULT);

    assert_picture_near (half, found, 0.51, "file %d", (int) i);
  }
}
GST_END_TEST;

static void
assert_refused (const char *path, const char *words)
{
  g_autoptr (Stream) stream = lut_stream ("cllut name=lut", path);
  g_autoptr (GError) error = NULL;

  fail_if (stream_start (stream), "it starts, for all that \"%s\"", words);
  fail_unless (stream_pull (stream, &error) == NULL && error != NULL);
  assert_mentions (error->message, words);
}

GST_START_TEST (test_broken_files_give_their_line)
{
  static const char *const rows[][2] = {
    { "", "bad.cube:1: this is no colour table" },
    { "LUT_3D_SIZE 2\n0 0 0\n1 0 0\n\n",
        "bad.cube:3: the table's size calls for 8 entries, and the file has 2" },
    { "LUT_3D_SIZE 2\n" IDENTITY_ROWS "1 1 1\n",
        ":10: the table's size calls for 8 entries, and the file has 9" },
    { "LUT_1D_SIZE 2\r\n0 0 0\r\n0,5 0,5 0,5\r\n",
        ":3: an entry needs a number where it has \"0,5 0,5 0,5\"" },
    { "LUT_1D_SIZE 2\n0 0 0\n1 1\n1\n", ":3: an entry needs 3 numbers, and has 2" },
    { "LUT_1D_SIZE 2\n0 0 0\n1 nan 1\n", ":3: an entry needs a number where it has \"nan 1\"" },
    { "LUT_1D_SIZE 2\n0 0 0\n1 1e99 1\n", ":3: an entry needs a number" },
    { "#\nLUT_3D_SIZE 130\n", ":2: LUT_3D_SIZE must be a whole number from 2 to 129" },
    { "LUT_1D_SIZE 65537\n", ":1: LUT_1D_SIZE must be a whole number from 2 to 65536" },
    { "LUT_3D_SIZE 2\nLUT_3D_SIZE 3\n", ":2: LUT_3D_SIZE is on line 1 already" },
    { "0 0 0\nLUT_3D_SIZE 2\n", ":1: LUT_1D_SIZE or LUT_3D_SIZE has to come before" },
    { "LUT_3D_SIZE 2\n" IDENTITY_ROWS "DOMAIN_MAX 2 2 2\n", ":10: DOMAIN_MAX has to come before" },
    { "LUT_3D_SIZE 2\nDOMAIN_MIN 0 1 0\n" IDENTITY_ROWS,
        ":2: the domain's maximum has to be above" },
    { "LUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 1\nDOMAIN_MAX 2 2 2\n" IDENTITY_ROWS,
        ":3: DOMAIN_MAX disagrees" },
    { "<!DOCTYPE html>\n", ":1: \"<!DOCTYPE html>\" is neither a keyword" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    assert_refused (save ("bad.cube", rows[i][0]), rows[i][1]);
  assert_refused (scratch_path ("missing.cube"), "missing.cube: No such file");
  fail_unless (truncate (save ("huge.cube", ""), 1 << 30) == 0);
  assert_refused (scratch_path ("huge.cube"), "longer than the limit");
}
GST_END_TEST;

/* A long file is watched by its size and time, and a short one by its text. */
static const char *
save_padded (const char *rows, gboolean is_long)
{
  g_autofree char *comment = g_strnfill (is_long ? 1 << 20 : 1, '#');
  g_autofree char *text = g_strconcat (comment, "\nLUT_3D_SIZE 2\n", rows, NULL);

  return save ("look.cube", text);
}

GST_START_TEST (test_a_saved_file_takes_over)
{
  g_autoptr (Picture) picture = small_picture ();
  g_autoptr (Picture) half = picture_times (picture, 0.5);
  g_autoptr (Stream) stream =
      lut_stream (__i__ ? "clsplit name=split filters=\"cllut name=lut\"" : "cllut name=lut",
          save_padded (IDENTITY_ROWS, __i__));

  await_edit (stream, picture, picture, picture);
  save_padded (HALF_ROWS, __i__);
  await_edit (stream, picture, picture, half);
  save_padded ("0 0 0\n", __i__);
  await_warning (stream, picture, half, "look.cube:3:");
  save_padded (IDENTITY_ROWS, __i__);
  await_edit (stream, picture, half, picture);
}
GST_END_TEST;

GST_START_TEST (test_another_location_is_for_the_next_frame)
{
  g_autoptr (Picture) picture = small_picture ();
  g_autoptr (Picture) half = picture_times (picture, 0.5);
  g_autoptr (Stream) stream = stream_new ("cllut name=lut reload=false");
  const char *path = save_padded (HALF_ROWS, FALSE);

  for (int i = 0; i < 4; i++) {
    g_object_set (stream_element (stream, "lut"), "location", i % 2 ? path : NULL, NULL);

    g_autoptr (Picture) found = stream_filter (stream, picture, LAYOUT_DEFAULT);
    assert_picture_near (i % 2 ? half : picture, found, 0.51, "frame %d", i);
  }
}
GST_END_TEST;

static Suite *
lut_suite (void)
{
  Suite *suite = suite_create ("lut");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  scratch_add_to (tests);
  test_add_sampled_loop (tests, test_pixels, 0, test_count (2, 4, 4 * N_FORMAT_FAMILIES));
  if (test_scope () == SCOPE_SMALL)
    return suite;
  if (test_scope () == SCOPE_FULL)
    tcase_add_test (tests, test_the_largest_tables);
  tcase_add_test (tests, test_files_as_people_save_them);
  tcase_add_test (tests, test_broken_files_give_their_line);
  tcase_add_loop_test (tests, test_a_saved_file_takes_over, 0, 2);
  tcase_add_test (tests, test_another_location_is_for_the_next_frame);
  return suite;
}

TEST_MAIN (lut);
