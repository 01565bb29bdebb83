/* Tests the vision operators against their references, and on their worst cases. */
#include "tests/reference/samples.h"
#include "tests/reference/filters.h"
#include "tests/reference/reference.h"

#include <float.h>
#include <math.h>

/* The settings of one row share their kernels. Rows past N_USUAL_ROWS run only in the full matrix.
 */
static const char *const settings[][8] = {
  { "clthreshold", "clthreshold level=0.2 invert=true", "clthreshold level=0",
      "clthreshold level=1" },
  { "clsobel", "clsobel direction=x scale=1", "clsobel direction=y scale=0.1" },
  { "clmorphology operation=open", "clmorphology", "clmorphology operation=close size=1",
      "clmorphology operation=dilate size=5", "clmorphology size=7" },
  { "clboxblur radius=3", "clboxblur", "clboxblur radius=0" },
  { "clmorphology operation=close size=9", "clmorphology size=33",
      "clmorphology operation=dilate size=255", "clmorphology operation=open size=17",
      "clmorphology operation=gradient size=31", "clmorphology operation=gradient size=1",
      "clmorphology operation=open size=7" },
  { "clboxblur radius=4", "clboxblur radius=37", "clboxblur radius=1024" },
  { "clcanny low=200 high=900", "clcanny", "clcanny low=1000 high=300", "clcanny low=0 high=0" },
  { "clderiche mode=smooth alpha=0.5", "clderiche mode=smooth alpha=0.05",
      "clderiche mode=smooth alpha=10" },
  { "clderiche mode=gradient", "clderiche mode=gradient alpha=0.2", "clderiche alpha=2 high=400" },
  { "clhistogram equalize=true", "clhistogram" },
  { "clmorphology operation=gradient", "clmorphology operation=dilate" },
};
/* The first rows are stages alone, whose source is the same in both shapes. */
enum { N_STAGE_ROWS = 4, N_USUAL_ROWS = 10 };

/* Each size spans several tiles, bands or runs in one direction. */
static const struct {
  int width, height;
} sizes[] = { { 37, 35 }, { 1, 1 }, { 1101, 3 }, { 2, 141 }, { 131, 67 } };

/* Where float and double fall on different sides of a threshold, a few pixels may differ. */
static gboolean
is_threshold_sensitive (const char *filter, const Picture *picture)
{
  if (g_str_has_prefix (filter, "clderiche"))
    return !strstr (filter, "mode=");
  if (g_str_has_prefix (filter, "clhistogram"))
    return GST_VIDEO_INFO_IS_RGB (&picture->info) ||
        (picture_max_code (picture, 0) > 255 && GST_VIDEO_INFO_IS_YUV (&picture->info));
  return GST_VIDEO_INFO_IS_RGB (&picture->info) && g_str_has_prefix (filter, "clcanny");
}

static void
check (Stream *stream, const Picture *picture)
{
  g_autoptr (Picture) found = stream_filter (stream, picture, layout_random ());
  g_autoptr (Picture) wanted = reference_apply (stream->description, picture);
  gsize count = plane_size (&found->planes[0]), differing = 0;

  if (!is_threshold_sensitive (stream->description, picture)) {
    assert_picture_near (wanted, found, 0.75, "%s", stream->description);
    return;
  }
  for (gsize i = 0; i < count; i++)
    differing += fabs (wanted->planes[0].samples[i] - found->planes[0].samples[i]) >
        picture_max_code (picture, 0) / 100.0;
  fail_unless (differing <= 2 + count / 20, "%s: %zu of %zu pixels of %s %dx%d differ (%s)",
      stream->description, differing, count, GST_VIDEO_INFO_NAME (&picture->info),
      picture->info.width, picture->info.height, test_conditions ());
}

/* Beside a step between two flat patches the gradient ties, and floats may choose either side. */
static void
roughen (Picture *picture)
{
  Plane *plane = &picture->planes[0];
  int max = picture_max_code (picture, 0);

  for (gsize i = 0; i < plane_size (plane); i++)
    plane->samples[i] = floor (plane->samples[i] * 15 / 16) + test_random_int (0, max / 16);
}

static void
check_row (int row, GstVideoFormat format, gboolean interlaced)
{
  for (int i = 0; settings[row][i] && i < test_count (1, G_MAXINT, G_MAXINT); i++) {
    g_autoptr (Stream) stream = stream_new (settings[row][i]);

    for (int s = 0; s < test_count (1, G_N_ELEMENTS (sizes) - (i > 0), G_N_ELEMENTS (sizes)); s++) {
      g_autoptr (Picture) picture =
          picture_new_random_with ("format=%s,width=%d,height=%d,interlace-mode=%s",
              gst_video_format_to_string (format), sizes[s].width,
              sizes[s].height - (interlaced && s == 0), interlaced ? "interleaved" : "progressive");

      if (g_str_has_prefix (settings[row][i], "clderiche") &&
          is_threshold_sensitive (settings[row][i], picture))
        roughen (picture);
      check (stream, picture);
    }
  }
}

/* Whole kernels differ most by shape, and stages by format: so one shape has plain grey, and the
 * other a format that has to be unpacked, in two fields. */
GST_START_TEST (test_settings)
{
  int row = __i__ < 2 * N_STAGE_ROWS ? __i__ - N_STAGE_ROWS : __i__ / 2;

  test_random_branch (__i__);
  test_use_variant (__i__ % 2);
  if ((__i__ + test_seed ()) % 2)
    check_row (row, GST_VIDEO_FORMAT_GRAY8, FALSE);
  else
    check_row (row, GST_VIDEO_FORMAT_NV12, TRUE);
}
GST_END_TEST;

GST_START_TEST (test_every_format)
{
  int row = __i__ % (int) G_N_ELEMENTS (settings), format = __i__ / (int) G_N_ELEMENTS (settings);

  test_random_branch (__i__);
  test_use_variant (test_random_int (0, N_VARIANTS - 1));
  check_row (row, test_formats[format], test_random_int (0, 3) == 0);
}
GST_END_TEST;

/* A420 is the one format whose chroma is weighted by alpha of another size. */
GST_START_TEST (test_blurs_weight_colour_by_alpha)
{
  static const int rows[] = { 3, 5, 7 };

  test_random_branch (__i__);
  test_use_variant (test_seed () + __i__);
  check_row (rows[__i__ % 3], __i__ < 3 ? GST_VIDEO_FORMAT_A420 : GST_VIDEO_FORMAT_RGBA, FALSE);
}
GST_END_TEST;

static Picture *
flat_picture (const char *format, int width, int height, double code)
{
  GstVideoInfo info;
  Picture *picture;

  gst_video_info_set_format (&info, gst_video_format_from_string (format), width, height);
  info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  picture = picture_new (&info);
  for (gsize i = 0; i < plane_size (&picture->planes[0]); i++)
    picture->planes[0].samples[i] = code;
  return picture;
}

static int
count_white (const Picture *picture)
{
  int count = 0;

  for (gsize i = 0; i < plane_size (&picture->planes[0]); i++)
    count += picture->planes[0].samples[i] > 0;
  return count;
}

/* One weak edge winds through the picture and only its end is strong, the worst case for
 * hysteresis. */
GST_START_TEST (test_hysteresis_is_complete)
{
  enum { WIDTH = 601, HEIGHT = 404, PERIOD = 8, HALF = PERIOD / 2 };
  g_autoptr (Picture) picture = flat_picture ("GRAY8", WIDTH, HEIGHT, 0);
  Plane *luma = &picture->planes[0];

  test_use_variant (__i__);
  for (int y = HALF; y < HEIGHT - HALF; y++)
    for (int x = HALF; x < WIDTH - HALF; x++)
      if (y % PERIOD >= HALF || (y / PERIOD % 2 ? x < PERIOD : x >= WIDTH - PERIOD))
        SAMPLE (luma, x, y) = 20;

  g_autoptr (Stream) stream = stream_new ("clcanny");
  g_autoptr (Picture) none = stream_filter (stream, picture, LAYOUT_DEFAULT);
  fail_unless_equals_int (count_white (none), 0);

  SAMPLE (luma, WIDTH / 2, HEIGHT - HALF - 1) = 70;
  g_autoptr (Picture) wanted = reference_apply ("clcanny", picture);
  g_autoptr (Picture) found = stream_filter (stream, picture, LAYOUT_DEFAULT);
  fail_unless (count_white (wanted) > WIDTH * HEIGHT / PERIOD);
  assert_picture_equal (wanted, found, "clcanny on a snake");
}
GST_END_TEST;

/* With few strong pixels in noise, weak edges of every shape cross the tiles' sides and corners. */
GST_START_TEST (test_hysteresis_crosses_tiles)
{
  static const char filter[] = "clcanny low=0 high=1150";
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_GRAY8, 777, 401);
  g_autoptr (Picture) strong = reference_apply ("clcanny low=1150 high=1150", picture);
  g_autoptr (Picture) ridges = reference_apply ("clcanny low=0 high=0", picture);
  g_autoptr (Picture) wanted = reference_apply (filter, picture);

  fail_unless (count_white (wanted) > 5 * count_white (strong));
  fail_unless (count_white (wanted) < count_white (ridges) * 9 / 10);
  test_use_variant (__i__);

  g_autoptr (Picture) found = filter_picture (filter, picture, LAYOUT_DEFAULT);
  assert_picture_equal (wanted, found, "%s", filter);
}
GST_END_TEST;

GST_START_TEST (test_deriche_impulse_response)
{
  enum { SIDE = 67, CENTRE = 31 };
  g_autoptr (Picture) picture = flat_picture ("GRAY16_LE", SIDE, SIDE, 0);
  double alpha = 0.7, q = exp (-alpha), k = (1 - q) * (1 - q) / (1 + 2 * alpha * q - q * q);

  test_use_variant (__i__);
  SAMPLE (&picture->planes[0], CENTRE, CENTRE) = 65535;

  g_autoptr (Picture) found =
      filter_picture ("clderiche mode=smooth alpha=0.7", picture, LAYOUT_DEFAULT);
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++) {
      double u = alpha * abs (x - CENTRE), v = alpha * abs (y - CENTRE);
      double wanted = 65535 * k * k * (1 + u) * (1 + v) * exp (-u - v);

      fail_if (fabs (SAMPLE (&found->planes[0], x, y) - wanted) > 0.6, "%g, not %g, at %d,%d",
          SAMPLE (&found->planes[0], x, y), wanted, x, y);
    }
}
GST_END_TEST;

/* The greatest sums that there are, along 8K's width and down more than its height. */
GST_START_TEST (test_sums_do_not_overflow)
{
  static const char *const filters[] = { "clboxblur radius=1024",
    "clderiche mode=smooth alpha=0.01" };

  test_use_variant (__i__);
  for (int i = 0; i < 4; i++) {
    int other = test_count (5, 5, 600);
    g_autoptr (Picture) white =
        flat_picture ("GRAY16_LE", i % 2 ? 7681 : other, i % 2 ? other : 8192, 65534);
    g_autoptr (Picture) found = filter_picture (filters[i / 2], white, LAYOUT_DEFAULT);

    assert_picture_near (white, found, i / 2 ? 0.125 : 0, "%s", filters[i / 2]);
  }
}
GST_END_TEST;

static GstMessage *
pop_message (Stream *stream, GstMessageType type)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (stream->pipeline);

  return gst_bus_pop_filtered (bus, type);
}

static void
assert_next_bins (Stream *stream, const Picture *picture, GstClockTime time)
{
  g_autoptr (GstMessage) message = pop_message (stream, GST_MESSAGE_ELEMENT);
  guint64 timestamp = 1;
  guint wanted[256];

  fail_unless (message && gst_message_has_name (message, "clhistogram"));

  const GstStructure *fields = gst_message_get_structure (message);
  const GValue *bins = gst_structure_get_value (fields, "bins");
  gst_structure_get_uint64 (fields, "timestamp", &timestamp);
  fail_unless_equals_uint64 (timestamp, time);
  fail_unless_equals_int (gst_value_array_get_size (bins), 256);
  reference_count_bins (picture, wanted);
  for (guint bin = 0; bin < 256; bin++)
    fail_unless_equals_int (g_value_get_uint (gst_value_array_get_value (bins, bin)), wanted[bin]);
}

/* A frame of 8K in 16 bits, white or noise. The means come from running sums of 64 bits. */
GST_START_TEST (test_sums_of_a_whole_8k_frame)
{
  enum { WIDTH = 7680, HEIGHT = 4320, RADIUS = 1024, SIDE = 2 * RADIUS + 1 };
  g_autoptr (Picture) picture = flat_picture ("GRAY16_LE", WIDTH, HEIGHT, 65535);
  /* The result's rounding, that of a row's mean to a sixteenth of a code, and some of floats. */
  const double most_error = 0.5 + 1.0 / 32 + 4 * 65536 * FLT_EPSILON;
  g_autofree gint64 *columns = g_new0 (gint64, WIDTH);
  Plane *luma = &picture->planes[0];

  test_use_variant (__i__ % 2);
  for (gsize i = 0; __i__ >= 2 && i < plane_size (luma); i++)
    luma->samples[i] = test_random_int (0, 65535);

  g_autoptr (Stream) stream = stream_new ("clhistogram ! clboxblur radius=1024");
  g_autoptr (Picture) found = stream_filter (stream, picture, LAYOUT_DEFAULT);
  for (int y = -SIDE; y < HEIGHT; y++) {
    gint64 sum = 0;

    for (int x = 0; x < WIDTH; x++)
      columns[x] += (gint64) (SAMPLE (luma, x, CLAMP (y + RADIUS, 0, HEIGHT - 1)) -
          (y >= 0 ? SAMPLE (luma, x, MAX (y - RADIUS - 1, 0)) : 0));
    for (int x = -SIDE; y >= 0 && x < WIDTH; x++) {
      sum += columns[CLAMP (x + RADIUS, 0, WIDTH - 1)] -
          (x >= 0 ? columns[MAX (x - RADIUS - 1, 0)] : 0);
      if (x >= 0 &&
          fabs (SAMPLE (&found->planes[0], x, y) - (double) sum / SIDE / SIDE) > most_error)
        ck_abort_msg ("%g, not %g, at %d,%d (%s)", SAMPLE (&found->planes[0], x, y),
            (double) sum / SIDE / SIDE, x, y, test_conditions ());
    }
  }
  stream_finish (stream, NULL);
  assert_next_bins (stream, picture, 0);
}
GST_END_TEST;

GST_START_TEST (test_histogram_messages)
{
  g_autoptr (Picture) noise = picture_new_random (GST_VIDEO_FORMAT_NV12, 333, 77);
  g_autoptr (Picture) flat = flat_picture ("GRAY8", 333, 77, 93);
  const Picture *pictures[] = { noise, noise, flat, flat, flat, noise };

  test_use_variant (__i__);

  g_autoptr (Stream) stream = stream_new ("clhistogram ! clhistogram post-messages=false");
  for (gsize i = 0; i < G_N_ELEMENTS (pictures); i++) {
    g_autoptr (Picture) found = stream_filter (stream, pictures[i], layout_random ());

    assert_picture_equal (pictures[i], found, "clhistogram");
  }
  stream_finish (stream, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (pictures); i++) {
    assert_next_bins (stream, pictures[i], i * STREAM_FRAME_DURATION);
  }
  fail_unless (pop_message (stream, GST_MESSAGE_ELEMENT) == NULL);
}
GST_END_TEST;

GST_START_TEST (test_even_size_warns_once)
{
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_GRAY8, 37, 35);
  g_autoptr (Picture) wanted = reference_apply ("clmorphology size=5", picture);

  test_use_variant (test_seed () + 1);

  g_autoptr (Stream) stream = stream_new ("clmorphology size=4");
  for (int i = 0; i < 2; i++) {
    g_autoptr (Picture) found = stream_filter (stream, picture, LAYOUT_DEFAULT);
    g_autoptr (GstMessage) warning = pop_message (stream, GST_MESSAGE_WARNING);

    assert_picture_near (wanted, found, 0.01, "clmorphology size=4");
    fail_unless ((warning != NULL) == (i == 0));
  }
}
GST_END_TEST;

GST_START_TEST (test_chains_give_the_same_bytes)
{
  static const char *const chains[] = {
    "clboxblur radius=5 ! clsobel scale=2 ! clthreshold level=0.3 ! clmorphology size=7",
    "clgamma gamma=2 ! clhistogram equalize=true ! clmorphology operation=close ! clsepia",
    "clsepia ! clderiche mode=smooth ! clcanny low=5 high=20 ! cllevels contrast=0.5",
  };
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_NV12, 37, 35);

  test_use_variant (__i__ + test_seed ());

  g_autoptr (Picture) wanted = filter_step_by_step (chains[__i__ / 2], picture);
  g_autoptr (Picture) found = filter_picture (chains[__i__ / 2], picture, LAYOUT_DEFAULT);
  assert_picture_equal (wanted, found, "%s", chains[__i__ / 2]);
}
GST_END_TEST;

static Suite *
vision_suite (void)
{
  Suite *suite = suite_create ("vision");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  tcase_add_loop_test (tests, test_settings, N_STAGE_ROWS, 2 * N_USUAL_ROWS);
  tcase_add_loop_test (
      tests, test_every_format, 0, test_count (0, 0, N_FORMATS * G_N_ELEMENTS (settings)));
  test_add_sampled_loop (tests, test_blurs_weight_colour_by_alpha, 0, test_count (3, 3, 6));
  if (test_scope () != SCOPE_SMALL) {
    tcase_add_loop_test (tests, test_hysteresis_is_complete, 0, 2);
    tcase_add_loop_test (tests, test_hysteresis_crosses_tiles, 0, 2);
    tcase_add_loop_test (tests, test_histogram_messages, 0, 2);
    tcase_add_loop_test (tests, test_deriche_impulse_response, 0, test_count (0, 1, 2));
    tcase_add_loop_test (tests, test_sums_do_not_overflow, 0, test_count (0, 1, 2));
    tcase_add_loop_test (tests, test_sums_of_a_whole_8k_frame, 0, test_count (0, 0, 4));
    tcase_add_loop_test (tests, test_chains_give_the_same_bytes, 0, test_count (0, 1, 6));
    tcase_add_test (tests, test_even_size_warns_once);
  }
  return suite;
}

TEST_MAIN (vision);
