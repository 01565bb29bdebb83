/* Tests clbackground and clregions against their references, and on scenes that are hard for them.
 */
#include "tests/reference/analysis.h"
#include "tests/fixtures/live-code.h"

#include <math.h>

/* Cases alternate between the shapes, and then between whole frames and fields. */
static GstVideoInfo
begin_case (int index, int width, int height)
{
  int family = test_scope () == SCOPE_FULL ? index / 4 : (int) test_seed () - 1 + index;
  GstVideoInfo info;

  test_use_variant (index % 2);
  gst_video_info_set_interlaced_format (&info, test_formats[family % N_FORMAT_FAMILIES],
      index / 2 % 2 ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE,
      width, height);
  return info;
}

/* Each pixel jumps between a few noisy levels, which meets every rule of the model. */
GST_START_TEST (test_background_pixels)
{
  static const int sizes[][2] = { { 21, 6 }, { 1, 1 } };
  g_autoptr (Stream) stream = stream_new ("clbackground rate=0.2 threshold=0.03");

  test_random_branch (__i__);
  for (gsize s = 0; s < G_N_ELEMENTS (sizes); s++) {
    GstVideoInfo info = begin_case (__i__, sizes[s][0], sizes[s][1]);
    g_auto (Plane) levels = plane_new (info.width, info.height);
    g_auto (Plane) luma = plane_new (info.width, info.height);
    Background background = { 0.2, 0.03 };

    for (int t = 0; t < test_count (6, 40, 40); t++) {
      g_autoptr (Picture) picture = picture_new_random_from_info (&info);

      for (gsize i = 0; i < plane_size (&luma); i++) {
        levels.samples[i] = test_random_int (0, 5) ? levels.samples[i] : test_random_int (0, 2);
        luma.samples[i] = 0.2 + 0.3 * levels.samples[i] + test_random_double (-0.025, 0.025);
      }
      picture_set_grey (picture, &luma);

      g_autoptr (GstBuffer) rounded = picture_to_buffer (picture, LAYOUT_DEFAULT);
      g_autoptr (Picture) input = picture_from_buffer (rounded, &info);
      g_autoptr (Picture) found = stream_filter (stream, input, layout_random ());
      reference_background (&background, input);
      assert_picture_near (input, found, 0, "frame %d", t);
    }
    g_free (background.pixels);
  }
}
GST_END_TEST;

/* The light grows by a fifth, and the noise is at times above the threshold. A box drives in, parks
 * for long enough to join the background, and drives off. */
GST_START_TEST (test_background_leaves_no_trail)
{
  enum { WIDTH = 61, HEIGHT = 9, BOX = 10, ARRIVES = 60, PARKS = 70, LEAVES = 130, FRAMES = 145 };
  g_autoptr (Stream) stream =
      stream_new (__i__ ? "clsplit filters=\"clbackground rate=0.04\"" : "clbackground rate=0.04");
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);

  for (int t = 0; t < FRAMES; t++) {
    int left = 3 * (MIN (t, PARKS) + MAX (t - LEAVES, 0) - ARRIVES) - BOX, wrong = 0;
    int parked = 3 * (PARKS - ARRIVES) - BOX;

    for (int y = 0; y < HEIGHT; y++)
      for (int x = 0; x < WIDTH; x++) {
        double scene = x >= left && x < left + BOX ? 230 : (40 + x) * (1 + 0.2 * t / FRAMES);

        SAMPLE (&picture->planes[0], x, y) =
            (int) scene + test_random_int (-12, 12) + test_random_int (-6, 6);
      }

    g_autoptr (Picture) mask = stream_filter (stream, picture, LAYOUT_DEFAULT);
    for (int y = 0; y < HEIGHT; y++)
      for (int x = 0; x < WIDTH; x++) {
        gboolean is_absorbed = t > PARKS + 20 && x >= parked && x < parked + BOX;

        wrong += (SAMPLE (&mask->planes[0], x, y) == 255) !=
            (x >= left && x < left + BOX && !is_absorbed);
      }
    if (t > 30 && (t < PARKS + 20 || t > PARKS + 30))
      fail_unless (wrong <= 3, "%d pixels of frame %d are wrong", wrong, t);
  }
}
GST_END_TEST;

/* Returns the next message's boxes, and sets its count. */
static GArray *
pop_regions (Stream *stream, guint *count)
{
  g_autoptr (GstMessage) message =
      stream_pop_message (stream, GST_MESSAGE_ELEMENT, 60 * GST_SECOND);
  GArray *regions = g_array_new (FALSE, FALSE, sizeof (Region));

  fail_unless (message && gst_message_has_name (message, "clregions"));

  const GValue *boxes = gst_structure_get_value (gst_message_get_structure (message), "boxes");
  fail_unless (gst_structure_get_uint (gst_message_get_structure (message), "count", count));
  for (guint i = 0; i < gst_value_array_get_size (boxes); i++) {
    int numbers[5];

    for (guint k = 0; k < G_N_ELEMENTS (numbers); k++)
      numbers[k] =
          g_value_get_int (gst_value_array_get_value (gst_value_array_get_value (boxes, i), k));
    g_array_append_vals (regions, numbers, 1);
  }
  return regions;
}

typedef enum { NOISE, SPARSE, DENSE, SERPENT, CHECKS, WHITE, BLACK, DOTS } Pattern;

static gboolean
is_white (Pattern pattern, int x, int y, int height)
{
  /* Near 0.4, noise has its longest and most tangled regions. */
  static const double shares[] = { [NOISE] = 0.4, [SPARSE] = 0.1, [DENSE] = 0.7 };

  switch (pattern) {
    case SERPENT:
      return x % 2 == 0 || y == (x % 4 == 1 ? height - 1 : 0);
    case CHECKS:
      return (x + y) % 2 == 0;
    case DOTS:
      return x % 2 == 0 && y % 2 == 0;
    case WHITE:
    case BLACK:
      return pattern == WHITE;
    default:
      return test_random_double (0, 1) < shares[pattern];
  }
}

static Picture *
make_mask (const GstVideoInfo *info, Pattern pattern)
{
  Picture *picture = picture_new (info);
  g_auto (Plane) luma = plane_new (info->width, info->height);

  for (int y = 0; y < info->height; y++)
    for (int x = 0; x < info->width; x++)
      SAMPLE (&luma, x, y) = is_white (pattern, x, y, info->height) ? 0.504 : 0.496;
  picture_set_grey (picture, &luma);
  return picture;
}

GST_START_TEST (test_regions)
{
  static const int sizes[][2] = { { 69, 38 }, { 1, 1 }, { 32, 64 }, { 2, 70 }, { 301, 131 } };

  test_random_branch (__i__);
  begin_case (__i__, 1, 1);

  g_autoptr (Stream) stream = stream_new ("clregions name=it max-regions=65536");
  for (int s = 0; s < test_count (2, G_N_ELEMENTS (sizes), G_N_ELEMENTS (sizes)); s++)
    for (Pattern pattern = NOISE; pattern <= DOTS; pattern++) {
      GstVideoInfo info = begin_case (__i__, sizes[s][0], sizes[s][1]);
      g_autoptr (Picture) mask = make_mask (&info, pattern);
      int min_area = pattern == SPARSE ? 3 : 1;
      guint count;

      g_object_set (stream_element (stream, "it"), "min-area", min_area, NULL);

      g_autoptr (GArray) wanted = reference_regions (mask, min_area);
      g_autoptr (Picture) passed = stream_filter (stream, mask, layout_random ());
      g_autoptr (GArray) found = pop_regions (stream, &count);
      assert_picture_near (mask, passed, 0.5, "clregions");
      fail_unless (count == wanted->len && found->len == count &&
              (count == 0 || memcmp (wanted->data, found->data, count * sizeof (Region)) == 0),
          "pattern %d of %dx%d %s has %u regions, and gave %u boxes of %u (%s)", pattern,
          info.width, info.height, GST_VIDEO_INFO_NAME (&info), wanted->len, found->len, count,
          test_conditions ());
    }
}
GST_END_TEST;

static Picture *
make_grey_mask (int width, int height, Pattern pattern)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_GRAY8, width, height);
  return make_mask (&info, pattern);
}

static void
fill (Picture *mask, Region region)
{
  for (int y = region.y; y < region.y + region.height; y++)
    for (int x = region.x; x < region.x + region.width; x++)
      SAMPLE (&mask->planes[0], x, y) = 255;
}

GST_START_TEST (test_the_largest_of_too_many_regions_stay)
{
  int side = test_scope () == SCOPE_SMALL ? 80 : 2000, limit = side == 80 ? 300 : 4096;
  const Region large = { side - 10, side - 10, 5, 5, 25 };
  g_autoptr (Picture) mask = make_grey_mask (side, side, DOTS);
  g_autoptr (GArray) earlier = NULL;

  test_use_variant (__i__);
  fill (mask, large);

  g_autoptr (Stream) stream = stream_new (side == 80 ? "clregions max-regions=300" : "clregions");
  for (int frame = 0; frame < 2; frame++) {
    guint count;

    picture_free (stream_filter (stream, mask, LAYOUT_DEFAULT));

    g_autoptr (GArray) found = pop_regions (stream, &count);
    fail_unless_equals_int (count, side * side / 4 - 8);
    fail_unless_equals_int (found->len, limit);
    fail_unless (memcmp (&g_array_index (found, Region, limit - 1), &large, sizeof large) == 0);
    earlier = earlier ? earlier : g_array_ref (found);
    fail_unless (memcmp (earlier->data, found->data, limit * sizeof (Region)) == 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_attached_regions_follow_later_filters)
{
  g_autoptr (Stream) stream = stream_new (__i__
          ? "clsplit filters=\"clregions attach=true post-messages=false ! clcrop left=8 top=2\""
          : "clregions attach=true post-messages=false ! clcrop left=8 top=2");
  g_autoptr (Picture) mask = make_grey_mask (45, 14, BLACK);

  fill (mask, (Region){ 1, 1, 3, 3 });
  fill (mask, (Region){ 30, 5, 6, 4 });
  stream_push (stream, mask, LAYOUT_DEFAULT);

  g_autoptr (GstSample) sample = stream_pull (stream, NULL);
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  const GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta (buffer);
  fail_unless_equals_int (
      gst_buffer_get_n_meta (buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 1);
  fail_unless (region->x == 22 && region->y == 3 && region->w == 6 && region->h == 4);
  stream_finish (stream, NULL);
  fail_unless (stream_pop_message (stream, GST_MESSAGE_ELEMENT, 0) == NULL);
}
GST_END_TEST;

static Suite *
analysis_suite (void)
{
  Suite *suite = suite_create ("analysis");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  test_add_sampled_loop (
      tests, test_background_pixels, 0, test_count (2, 4, 4 * N_FORMAT_FAMILIES));
  test_add_sampled_loop (tests, test_regions, 0, test_count (2, 4, 4 * N_FORMAT_FAMILIES));
  tcase_add_loop_test (
      tests, test_the_largest_of_too_many_regions_stay, 0, test_scope () == SCOPE_DEFAULT ? 1 : 2);
  if (test_scope () != SCOPE_SMALL) {
    tcase_add_loop_test (tests, test_background_leaves_no_trail, 0, 2);
    tcase_add_loop_test (tests, test_attached_regions_follow_later_filters, 0, 2);
  }
  return suite;
}

TEST_MAIN (analysis);
