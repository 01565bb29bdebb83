/* Tests clintegral against sums in plain C. */
#include "tests/harness/pipeline.h"
#include "tests/reference/samples.h"

#include <math.h>

static const char *const usual_caps[] = { "NV12,interlace-mode=interleaved", "GRAY16_LE", "RGBA",
  "P010_10LE" };

static void
assert_dimensions (GstSample *sample, int width, int height)
{
  g_autofree char *wanted = g_strdup_printf ("%d:%d:1:1", width + 1, height + 1);
  const GstStructure *fields = gst_caps_get_structure (gst_sample_get_caps (sample), 0);

  fail_unless_equals_string (gst_structure_get_string (fields, "dimensions"), wanted);
  fail_unless_equals_uint64 (gst_buffer_get_size (gst_sample_get_buffer (sample)),
      sizeof (gint64) * (width + 1) * (height + 1));
}

/* A table is right if its first row and column are 0, and each box of one pixel sums to that pixel.
 * On RGB the luma is rounded. */
static void
check (Stream *stream, const Picture *input)
{
  int width = input->info.width, height = input->info.height, pitch = width + 1;
  gboolean is_rgb = GST_VIDEO_INFO_IS_RGB (&input->info);
  g_auto (Plane) luma = picture_get_luma (input);
  g_autoptr (GstSample) sample = NULL;
  const gint64 *table;
  GstMapInfo map;

  stream_push (stream, input, layout_random ());
  sample = stream_pull (stream, NULL);
  assert_dimensions (sample, width, height);
  fail_unless (gst_buffer_map (gst_sample_get_buffer (sample), &map, GST_MAP_READ));
  table = (const gint64 *) map.data;
  for (int i = 0; i < pitch * (height + 1); i++) {
    int x = i % pitch - 1, y = i / pitch - 1;
    gboolean is_edge = x < 0 || y < 0;
    gint64 found =
        is_edge ? table[i] : table[i] - table[i - 1] - table[i - pitch] + table[i - pitch - 1];
    double wanted = is_edge ? 0
        : is_rgb            ? unit_to_code (input, 0, SAMPLE (&luma, x, y))
                            : SAMPLE (input->planes, x, y);

    if (fabs ((double) found - wanted) > (is_rgb ? 0.52 : 0))
      ck_abort_msg ("%s %dx%d at %d,%d: wanted %g, found %" G_GINT64_FORMAT " (%s)",
          input->info.finfo->name, width, height, x, y, wanted, found, test_conditions ());
  }
  gst_buffer_unmap (gst_sample_get_buffer (sample), &map);
}

GST_START_TEST (the_table_holds_the_sums_of_luma)
{
  int usual = G_N_ELEMENTS (usual_caps);
  const char *format =
      __i__ < usual ? usual_caps[__i__] : gst_video_format_to_string (test_formats[__i__ - usual]);
  /* The last is wider than a group's run, and taller than two bands. */
  const int sizes[][2] = { { 1, 1 }, { 3, 129 },
    { test_count (9, 1031, 1031), test_count (3, 131, 131) } };
  g_autoptr (Stream) stream = NULL;

  test_random_branch (__i__);
  test_use_variant (__i__ + 1);
  stream = stream_new ("clintegral");
  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autoptr (Picture) input =
        picture_new_random_with ("format=%s,width=%d,height=%d", format, sizes[i][0], sizes[i][1]);

    check (stream, input);
  }
}
GST_END_TEST;

GST_START_TEST (white_of_16_bits_is_exact_at_8k)
{
  enum { WIDTH = 7680, HEIGHT = 4320 };
  g_autoptr (GstCaps) caps =
      gst_caps_from_string ("video/x-raw,format=GRAY16_LE,width=7680,height=4320,framerate=25/1");
  GstBuffer *white = gst_buffer_new_allocate (NULL, sizeof (guint16) * WIDTH * HEIGHT, NULL);
  g_autoptr (Stream) stream = NULL;
  g_autoptr (GstSample) sample = NULL;
  gsize wrong = 0;
  GstMapInfo map;

  test_use_variant (3 * __i__);
  stream = stream_new ("clintegral");
  gst_buffer_memset (white, 0, 0xff, gst_buffer_get_size (white));
  stream_push_buffer (stream, white, caps);
  sample = stream_pull (stream, NULL);
  assert_dimensions (sample, WIDTH, HEIGHT);
  fail_unless (gst_buffer_map (gst_sample_get_buffer (sample), &map, GST_MAP_READ));
  for (gint64 y = 0; y <= HEIGHT; y++)
    for (gint64 x = 0; x <= WIDTH; x++)
      wrong += ((const gint64 *) map.data)[y * (WIDTH + 1) + x] != x * y * G_MAXUINT16;
  gst_buffer_unmap (gst_sample_get_buffer (sample), &map);
  fail_unless_equals_uint64 (wrong, 0);
}
GST_END_TEST;

GST_START_TEST (dimensions_downstream_choose_the_frames_size)
{
  g_autoptr (GPtrArray) frames = pipeline_finish (
      pipeline_new ("videotestsrc num-buffers=1 ! video/x-raw,format=GRAY16_LE ! clintegral"
                    " ! other/tensors,dimensions=(string)9:5:1:1 ! fakesink name=watched"));

  fail_unless_equals_int (frames->len, 1);
}
GST_END_TEST;

static Suite *
integral_suite (void)
{
  Suite *suite = suite_create ("integral");
  TCase *tests = test_case_new (suite);
  int usual = G_N_ELEMENTS (usual_caps);

  test_share_process (tests);
  tcase_add_loop_test (tests, the_table_holds_the_sums_of_luma, 0,
      test_scope () == SCOPE_LARGE ? usual : test_count (1, 2, usual + N_FORMATS));
  if (test_scope () == SCOPE_SMALL)
    return suite;
  tcase_add_loop_test (tests, white_of_16_bits_is_exact_at_8k, 0, test_count (0, 1, 2));
  tcase_add_test (tests, dimensions_downstream_choose_the_frames_size);
  return suite;
}

TEST_MAIN (integral);
