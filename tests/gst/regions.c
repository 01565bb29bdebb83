/* Tests that regions of interest and pointer events follow the pixels through scaling and borders.
 */
#include "tests/harness/harness.h"

#include <math.h>

/* A white rectangle on black, with a region on it. */
enum { WIDTH = 96, HEIGHT = 48, LEFT = 12, TOP = 6, RIGHT = 48, BOTTOM = 30 };

#define SQUARE_PIXELS ",pixel-aspect-ratio=1/1"

/* Scaled unevenly, with borders above and below, and with borders at the sides. */
static const char *const outputs[] = { "width=32,height=96", "width=64,height=64" SQUARE_PIXELS,
  "width=160,height=16" SQUARE_PIXELS };

/* Each has a place for the output's caps. */
static const char *const chains[][2] = {
  { "clcolorspace ! video/x-raw,", "" },
  { "clsplit filters=clcolorspace ! video/x-raw,", "" },
  { "clsplit filters=\"clcolorspace ! video/x-raw,width=192,height=96 ! clcolorspace\" ! "
    "video/x-raw,",
      "" },
  { "clcolorspace ! video/x-raw,", " ! clcombine" },
};

typedef struct {
  int left, top, right, bottom;
} Bounds;

static GstBuffer *
make_frame (const Picture *picture)
{
  GstBuffer *buffer;

  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      SAMPLE (&picture->planes[0], x, y) =
          x >= LEFT && x < RIGHT && y >= TOP && y < BOTTOM ? 255 : 0;
  buffer = picture_to_buffer (picture, LAYOUT_DEFAULT);
  GST_BUFFER_PTS (buffer) = 0;
  gst_buffer_add_video_region_of_interest_meta (
      buffer, "face", LEFT, TOP, RIGHT - LEFT, BOTTOM - TOP);
  return buffer;
}

static Bounds
find_white (const Plane *plane)
{
  Bounds bounds = { plane->width, plane->height, 0, 0 };

  for (int y = 0; y < plane->height; y++) {
    for (int x = 0; x < plane->width; x++) {
      if (SAMPLE (plane, x, y) > 128)
        bounds = (Bounds){ MIN (bounds.left, x), MIN (bounds.top, y), MAX (bounds.right, x + 1),
          MAX (bounds.bottom, y + 1) };
    }
  }
  return bounds;
}

static void
assert_pointer (Stream *stream, int x, int y, double wanted_x, double wanted_y)
{
  double position[2] = { x, y };

  stream_send_pointer (stream, position);
  fail_unless (fabs (position[0] - wanted_x) < 0.01 && fabs (position[1] - wanted_y) < 0.01,
      "%s takes the pointer at %d, %d to %g, %g", stream->description, x, y, position[0],
      position[1]);
}

GST_START_TEST (regions_and_pointers_stay_on_their_pixels)
{
  for (gsize i = 0; i < G_N_ELEMENTS (outputs); i++) {
    g_autofree char *line = g_strconcat (chains[__i__][0], outputs[i], chains[__i__][1], NULL);
    g_autoptr (Stream) stream = stream_new (line);
    g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
    g_autoptr (GstCaps) caps = gst_video_info_to_caps (&input->info);

    stream_push_buffer (stream, make_frame (input), caps);

    g_autoptr (GstSample) sample = stream_pull (stream, NULL);
    g_autoptr (Picture) output = picture_from_sample (sample);
    Bounds white = find_white (&output->planes[0]);
    const GstVideoRegionOfInterestMeta *region =
        gst_buffer_get_video_region_of_interest_meta (gst_sample_get_buffer (sample));

    fail_unless (region != NULL, "%s drops the region", line);
    fail_unless ((int) region->x == white.left && (int) region->y == white.top &&
            (int) region->w == white.right - white.left &&
            (int) region->h == white.bottom - white.top,
        "%s puts the region at %u, %u, %ux%u and its pixels from %d, %d to %d, %d", line, region->x,
        region->y, region->w, region->h, white.left, white.top, white.right, white.bottom);
    assert_pointer (stream, white.left, white.top, LEFT, TOP);
    assert_pointer (stream, white.right, white.bottom, RIGHT, BOTTOM);
  }
}
GST_END_TEST;

static gboolean
follow_anything (GstBuffer *to, GstCustomMeta *meta, GstBuffer *from, GQuark type, gpointer data,
    gpointer unused)
{
  return gst_buffer_add_custom_meta (to, "Landmarks") != NULL;
}

/* GStreamer can tell such a meta only of a new size, so borders would leave it in the wrong place.
 */
GST_START_TEST (other_metas_with_positions_stop_at_borders)
{
  static const char *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR, NULL };
  g_autofree char *line = g_strconcat (chains[0][0], outputs[__i__], NULL);
  g_autoptr (Stream) stream = stream_new (line);
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&input->info);
  GstBuffer *buffer = make_frame (input);

  if (!gst_meta_get_info ("Landmarks"))
    gst_meta_register_custom ("Landmarks", tags, follow_anything, NULL, NULL);
  gst_buffer_add_custom_meta (buffer, "Landmarks");
  stream_push_buffer (stream, buffer, caps);

  g_autoptr (GstSample) sample = stream_pull (stream, NULL);
  fail_unless_equals_int (
      gst_buffer_get_custom_meta (gst_sample_get_buffer (sample), "Landmarks") != NULL, __i__ == 0);
}
GST_END_TEST;

static Suite *
regions_suite (void)
{
  Suite *suite = suite_create ("regions");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  tcase_add_loop_test (tests, regions_and_pointers_stay_on_their_pixels, 0, G_N_ELEMENTS (chains));
  tcase_add_loop_test (tests, other_metas_with_positions_stop_at_borders, 0, 2);
  return suite;
}

TEST_MAIN (regions);
