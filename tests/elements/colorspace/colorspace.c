/* Tests the pixels that clcolorspace makes. */
#include "tests/reference/colorspace.h"

#include <math.h>

static const char *const methods[] = { "nearest", "bilinear", "bicubic", "lanczos" };

#define PICK(array) (array)[test_random_int (0, G_N_ELEMENTS (array) - 1)]

static GstCaps *G_GNUC_PRINTF (1, 2) caps_with (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *fields = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *text = g_strconcat ("video/x-raw,pixel-aspect-ratio=1/1,", fields, NULL);
  return gst_caps_from_string (text);
}

static Picture *
random_picture (GstCaps *caps)
{
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, caps));
  return picture_new_random_from_info (&info);
}

static Picture *
run (const char *filters, const Picture *input, GstCaps *output)
{
  g_autofree char *description = g_strconcat (filters, " ! capsfilter name=wanted", NULL);
  g_autoptr (Stream) stream = stream_new (description);

  g_object_set (stream_element (stream, "wanted"), "caps", output, NULL);
  return stream_filter (stream, input, LAYOUT_DEFAULT);
}

/* One stream for all of a test's frames: so caps change on both sides, and programs are shared. */
static Stream *
open_stream (guint index)
{
  test_random_branch (index);
  test_use_variant (test_seed () + index);
  return stream_new ("clcolorspace name=convert ! capsfilter name=wanted");
}

static void
check (Stream *stream, GstCaps *from, GstCaps *to, Conversion conversion)
{
  GObject *element = G_OBJECT (stream_element (stream, "convert"));
  g_autoptr (Picture) input = random_picture (from);
  gboolean dither = test_random_int (0, 1);
  double tolerance = dither ? 1 : 0.51;
  GstVideoInfo output;

  fail_unless (gst_video_info_from_caps (&output, to));
  if (conversion_needs_light (&input->info, &output))
    tolerance = 1.1;
  gst_util_set_object_arg (element, "method", conversion.method);
  g_object_set (element, "dither", dither, "add-borders", conversion.picture.w > 0, "peak",
      conversion.peak_nits, NULL);
  g_object_set (stream_element (stream, "wanted"), "caps", to, NULL);

  g_autoptr (Picture) wanted = convert_picture (input, &output, conversion);
  g_autoptr (Picture) found = stream_filter (stream, input, layout_random ());
  g_autofree char *had = gst_caps_to_string (from), *asked = gst_caps_to_string (to);
  assert_picture_near (
      wanted, found, tolerance, "%s to %s by %s, dither %d", had, asked, conversion.method, dither);
}

/* A range, matrix and siting that suit @format. */
static char *
random_fields (GstVideoFormat format, gboolean interlaced)
{
  static const char *const sites[] = { "jpeg", "mpeg2", "cosited" };
  static const int matrices[] = { GST_VIDEO_COLOR_MATRIX_BT601, GST_VIDEO_COLOR_MATRIX_BT709 };
  const GstVideoFormatInfo *info = gst_video_format_get_info (format);
  int range = test_random_int (GST_VIDEO_COLOR_RANGE_0_255, GST_VIDEO_COLOR_RANGE_16_235);
  int matrix = GST_VIDEO_FORMAT_INFO_IS_RGB (info) ? GST_VIDEO_COLOR_MATRIX_RGB : PICK (matrices);

  return g_strdup_printf (
      "format=%s,colorimetry=(string)%d:%d:7:1,chroma-site=%s,interlace-mode=%s", info->name, range,
      matrix, PICK (sites), interlaced ? "interleaved" : "progressive");
}

/* Odd widths share their programs, whatever the height. An aligned frame has its own. */
static void
check_sizes (
    Stream *stream, const char *from, const char *to, gboolean scales, Conversion conversion)
{
  gboolean aligned = test_random_int (0, 3) == 0;

  for (int i = 0; i < test_count (2, 6, 10); i++) {
    int sizes[2][2];

    for (int side = 0; side < 2; side++) {
      gboolean least = i == side;

      sizes[side][0] = aligned ? 64 * (side + 1) : least ? 1 : 2 * test_random_int (1, 35) + 1;
      sizes[side][1] = aligned ? 4 * test_random_int (1, 4) : least ? 1 : test_random_int (1, 19);
    }
    if (scales)
      conversion.method = methods[(test_seed () + i) % G_N_ELEMENTS (methods)];

    g_autoptr (GstCaps) input = caps_with ("%s,width=%d,height=%d", from, sizes[0][0], sizes[0][1]);
    g_autoptr (GstCaps) output =
        caps_with ("%s,width=%d,height=%d", to, sizes[scales][0], sizes[scales][1]);
    check (stream, input, output, conversion);
  }
}

static void
check_formats (Stream *stream, GstVideoFormat from, GstVideoFormat to, gboolean scales)
{
  gboolean interlaced = test_random_int (0, 3) == 0;
  g_autofree char *input = random_fields (from, interlaced),
                  *output = random_fields (to, interlaced);

  check_sizes (stream, input, output, scales, (Conversion){ PICK (methods) });
}

GST_START_TEST (test_each_format_in_and_out)
{
  g_autoptr (Stream) stream = open_stream (__i__);
  guint other = (__i__ + 1 + test_seed () % (N_FORMATS - 1)) % N_FORMATS;

  check_formats (stream, test_formats[__i__], test_formats[other], FALSE);
}
GST_END_TEST;

GST_START_TEST (test_all_pairs)
{
  g_autoptr (Stream) stream = open_stream (__i__ + __i__ / N_FORMATS);

  check_formats (stream, test_formats[__i__ / N_FORMATS], test_formats[__i__ % N_FORMATS], FALSE);
}
GST_END_TEST;

GST_START_TEST (test_scaling_between_families)
{
  g_autoptr (Stream) stream = open_stream (__i__);

  check_formats (stream, test_formats[__i__ / N_FORMAT_FAMILIES],
      test_formats[__i__ % N_FORMAT_FAMILIES], TRUE);
}
GST_END_TEST;

#define FIELDS ",interlace-mode=interleaved"
#define HD "colorimetry=bt709,chroma-site=mpeg2"
#define PQ "colorimetry=bt2100-pq,chroma-site=cosited"
#define HLG "colorimetry=bt2100-hlg,chroma-site=mpeg2"

/* One conversion for each code path of the element, so that every seed covers them all. */
static const struct {
  const char *from, *to;
  gboolean scales;
  double peak_nits;
} paths[] = {
  { "format=NV12," HD FIELDS, "format=RGBA" FIELDS },
  { "format=BGRx" FIELDS, "format=I420," HD FIELDS },
  { "format=NV12," HD, "format=NV12,colorimetry=bt709,chroma-site=jpeg" },
  { "format=A420," HD FIELDS, "format=A420," HD FIELDS, TRUE },
  { "format=RGB", "format=NV12," HD, TRUE },
  { "format=RGBA", "format=RGBA", TRUE },
  { "format=BGRA", "format=A420," HD },
  { "format=P010_10LE," PQ, "format=NV12,colorimetry=bt709,chroma-site=cosited", FALSE, 4000 },
  { "format=I420_10LE," HLG, "format=RGBA64_LE,colorimetry=sRGB", TRUE, 600 },
};

GST_START_TEST (test_paths)
{
  g_autoptr (Stream) stream = open_stream (__i__);
  guint path = __i__ % G_N_ELEMENTS (paths);

  check_sizes (stream, paths[path].from, paths[path].to, paths[path].scales,
      (Conversion){ "bilinear", paths[path].peak_nits });
}
GST_END_TEST;

/* One program serves them all. */
GST_START_TEST (test_primaries)
{
  static const char *const pairs[][2] = {
    { "bt2020", "bt709" }, { "bt2020-10", "bt601" }, { "bt709", "bt2020-10" },
    { "bt601", "bt2020" }, { "(string)1:4:7:11", "bt709" }, /* Display P3, as in a phone's JPEG */
  };
  g_autoptr (Stream) stream = open_stream (__i__);

  for (guint i = 0; i < G_N_ELEMENTS (pairs); i++) {
    g_autoptr (GstCaps) from =
        caps_with ("format=Y444_10LE,width=37,height=19,colorimetry=%s", pairs[i][0]);
    g_autoptr (GstCaps) to =
        caps_with ("format=Y444_10LE,width=37,height=19,colorimetry=%s", pairs[i][1]);

    check (stream, from, to, (Conversion){ "bilinear" });
  }
}
GST_END_TEST;

GST_START_TEST (test_borders)
{
  static const struct {
    int width, height;
    GstVideoRectangle picture;
  } cases[] = {
    { 45, 12, { 12, 0, 20, 12 } }, { 17, 31, { 0, 10, 17, 10 } },
    { 21, 13, { 0, 0, 21, 13 } }, /* the shape is kept but for rounding */
  };
  g_autoptr (Stream) stream = open_stream (0);
  g_autoptr (GstCaps) from = caps_with ("format=A420," HD ",width=35,height=21");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstCaps) to =
        caps_with ("format=A420," HD ",width=%d,height=%d", cases[i].width, cases[i].height);

    check (stream, from, to, (Conversion){ "lanczos", .picture = cases[i].picture });
  }
}
GST_END_TEST;

/* Several tiles each way, up and down, and ratios at which a tile's input does not fit at once. */
GST_START_TEST (test_any_ratio)
{
  static const int sizes[][4] = { { 1301, 71, 649, 35 }, { 131, 9, 1101, 41 }, { 4099, 37, 19, 3 },
    { 2501, 300, 1, 1 }, { 1, 1, 531, 19 }, { 1101, 5, 1101, 37 } };
  g_autoptr (Stream) stream = open_stream (__i__);

  for (int i = test_count (2, 0, 0); i < test_count (3, G_N_ELEMENTS (sizes), G_N_ELEMENTS (sizes));
       i++) {
    g_autoptr (GstCaps) from =
        caps_with ("format=NV12," HD ",width=%d,height=%d", sizes[i][0], sizes[i][1]);
    g_autoptr (GstCaps) to =
        caps_with ("format=NV12," HD ",width=%d,height=%d", sizes[i][2], sizes[i][3]);

    check (stream, from, to, (Conversion){ methods[1 + (test_seed () + i) % 3] });
  }
}
GST_END_TEST;

/* Each 8x8 square is flat, at a whole code of the output or some quarters above one. */
GST_START_TEST (test_dither_keeps_the_mean_and_whole_codes)
{
  g_autoptr (GstCaps) from = caps_with ("format=Y444_10LE," HD ",width=64,height=8");
  g_autoptr (GstCaps) to = caps_with ("format=Y444," HD);
  g_autoptr (Picture) input = random_picture (from);

  test_use_variant (__i__);
  for (int i = 0; i < 3 * 64 * 8; i++)
    input->planes[i % 3].samples[i / 3] = 400 + (i / 3 % 64 >> 3);

  g_autoptr (Picture) found = run ("clcolorspace", input, to);
  for (int square = 0; square < 3 * 8; square++) {
    double sum = 0, wanted = 100 + square % 8 / 4.0;

    for (int i = 0; i < 64; i++) {
      double code = SAMPLE (&found->planes[square / 8], square % 8 * 8 + i % 8, i / 8);

      fail_unless (fabs (code - wanted) < 1, "%g became %g", wanted, code);
      sum += code;
    }
    fail_unless_equals_float (sum / 64, wanted);
  }
}
GST_END_TEST;

GST_START_TEST (test_input_range_overrides_the_caps)
{
  g_autoptr (GstCaps) caps = caps_with ("format=NV12," HD ",width=19,height=7");
  g_autoptr (Picture) input = random_picture (caps);
  g_autoptr (Picture) found = run ("clcolorspace input-range=full", input, caps);
  GstVideoInfo output = input->info;

  input->info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;

  g_autoptr (Picture) wanted = convert_picture (input, &output, (Conversion){ "bilinear" });
  assert_picture_near (wanted, found, 0.51, "input-range=full");
}
GST_END_TEST;

GST_START_TEST (test_peak_comes_from_the_caps)
{
#define MASTERED ",mastering-display-info=(string)1:2:3:4:5:6:7:8:20000000:50"
  static const struct {
    const char *fields;
    double peak_nits;
  } cases[] = {
    { "", 1000 },
    { MASTERED, 2000 },
    { MASTERED ",content-light-level=(string)0:0", 2000 },
    { MASTERED ",content-light-level=(string)500:100", 500 },
    { ",content-light-level=(string)100:50", 203 },
  };
  g_autoptr (Stream) stream = stream_new ("clcolorspace ! video/x-raw,colorimetry=bt709");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstCaps) caps =
        caps_with ("format=Y444_12LE," PQ ",width=33,height=9,framerate=1/1%s", cases[i].fields);
    g_autoptr (Picture) input = random_picture (caps);

    stream_push_buffer (stream, picture_to_buffer (input, LAYOUT_DEFAULT), caps);

    g_autoptr (GstSample) sample = stream_pull (stream, NULL);
    const GstStructure *fields = gst_caps_get_structure (gst_sample_get_caps (sample), 0);
    g_autoptr (Picture) found = picture_from_sample (sample);
    g_autoptr (Picture) wanted =
        convert_picture (input, &found->info, (Conversion){ "bilinear", cases[i].peak_nits });
    assert_picture_near (wanted, found, 1.1, "caps with \"%s\"", cases[i].fields);
    fail_if (gst_structure_has_field (fields, "mastering-display-info") ||
        gst_structure_has_field (fields, "content-light-level"));
  }
}
GST_END_TEST;

/* The odd height puts a dithered row past the bottom, where sepia takes the mean of chroma. */
GST_START_TEST (test_fused_equals_apart)
{
  const char *const filters[] = { "clgamma gamma=1.3", "clcolorspace", "clsepia amount=0.5", NULL };
  g_autoptr (GstCaps) from =
      caps_with ("format=%s," HD ",width=67,height=9", __i__ % 2 ? "Y444_10LE" : "P010_10LE");
  g_autoptr (GstCaps) to = caps_with ("format=NV12," HD);
  g_autofree char *joined = g_strjoinv (" ! ", (char **) filters);
  g_autofree char *queued = g_strjoinv (" ! queue ! ", (char **) filters);
  g_autoptr (Picture) input = random_picture (from);

  test_use_variant (test_seed () + __i__ + __i__ / 2);

  g_autoptr (Picture) fused = run (joined, input, to), apart = run (queued, input, to);
  assert_picture_equal (apart, fused, "%s", joined);
}
GST_END_TEST;

static Suite *
colorspace_suite (void)
{
  Suite *suite = suite_create ("colorspace");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  test_add_sampled_loop (tests, test_paths, 0, test_count (1, 1, 2) * (int) G_N_ELEMENTS (paths));
  test_add_sampled_loop (tests, test_each_format_in_and_out, 0,
      test_count (N_FORMAT_FAMILIES / 2, N_FORMAT_FAMILIES, N_FORMATS));
  test_add_sampled_loop (tests, test_primaries, 0, 2);
  tcase_add_test (tests, test_borders);
  tcase_add_loop_test (tests, test_any_ratio, 0, 2);
  tcase_add_loop_test (tests, test_dither_keeps_the_mean_and_whole_codes, 0, 2);
  tcase_add_test (tests, test_input_range_overrides_the_caps);
  tcase_add_test (tests, test_peak_comes_from_the_caps);
  test_add_sampled_loop (tests, test_fused_equals_apart, 0, test_count (1, 2, 4));
  if (test_scope () == SCOPE_FULL) {
    tcase_add_loop_test (tests, test_all_pairs, 0, N_FORMATS * N_FORMATS);
    tcase_add_loop_test (
        tests, test_scaling_between_families, 0, N_FORMAT_FAMILIES * N_FORMAT_FAMILIES);
  }
  return suite;
}

TEST_MAIN (colorspace);
