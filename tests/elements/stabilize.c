/* Tests clstabilize on a camera whose path is known. The filter looks only at luma, so chroma can
 * hold each pixel's place in the scene, and then tells exactly where an output looks. */
#include "tests/fixtures/footage.h"
#include "tests/harness/pipeline.h"

#include <complex.h>
#include <math.h>

enum { WIDTH = 96, HEIGHT = 72, FRAMES = 36, RADIUS = 8, CODES_PER_PIXEL = 64 };
#define STABILIZE "clstabilize smoothing=0.32"
#define PAN 1.5 /* pixels in each frame */

/* Pixel z, from the frame's centre, shows the scene at centre + axis z. */
typedef struct {
  double complex centre, axis;
} View;

static double complex
from_centre (int x, int y)
{
  return x - (WIDTH - 1) / 2.0 + I * (y - (HEIGHT - 1) / 2.0);
}

static double complex
get_place (const Picture *picture, int x, int y)
{
  return (SAMPLE (&picture->planes[1], x, y) - 32768 +
             I * (SAMPLE (&picture->planes[2], x, y) - 32768)) /
      CODES_PER_PIXEL;
}

static View
get_view (const Picture *picture)
{
  double complex near = get_place (picture, 16, 12);
  double complex far = get_place (picture, WIDTH - 17, HEIGHT - 13);

  return (View){ (near + far) / 2, (near - far) / (2 * from_centre (16, 12)) };
}

/* Adds a shaky pan, across which a box moves the other way. How much of the shake can go depends on
 * the jolts, so they are the same in every run. */
static void
add_shot (GPtrArray *clip, int count, double roll, guint32 texture)
{
  g_autoptr (GRand) jolts = g_rand_new_with_seed (texture);

  for (int t = 0; t < count; t++) {
    Scene scene = { .dx = -PAN * t + g_rand_double_range (jolts, -1.5, 1.5),
      .dy = g_rand_double_range (jolts, -1.5, 1.5),
      .turn = roll * g_rand_double_range (jolts, -1, 1),
      .object_dx = 2 * t - 35,
      .texture = texture,
      .seed = 5 };
    Picture *picture =
        scene_draw (&scene, 1, "format=Y444_16LE,width=%d,height=%d,framerate=25/1", WIDTH, HEIGHT);

    for (int y = 0; y < HEIGHT; y++)
      for (int x = 0; x < WIDTH; x++) {
        double complex place =
            (from_centre (x, y) - scene.dx - I * scene.dy) / cexp (I * scene.turn);

        SAMPLE (&picture->planes[1], x, y) = round (32768 + CODES_PER_PIXEL * creal (place));
        SAMPLE (&picture->planes[2], x, y) = round (32768 + CODES_PER_PIXEL * cimag (place));
      }
    g_ptr_array_add (clip, picture);
  }
}

/* The reference: the value at @t of the weighted least-squares line through the centres. */
static double complex
get_steady_centre (const GPtrArray *clip, int t)
{
  double weights = 0, times = 0, squares = 0;
  double complex centres = 0, products = 0;

  for (int i = MAX (-RADIUS, -t); i <= MIN (RADIUS, (int) clip->len - 1 - t); i++) {
    double weight = exp (-3.5 * pow (i / (RADIUS + 1.0), 2)) - exp (-3.5);
    double complex centre = get_view (FRAME (clip, t + i)).centre;

    weights += weight;
    times += weight * i;
    squares += weight * i * i;
    centres += weight * centre;
    products += weight * i * centre;
  }
  return (squares * centres - times * products) / (squares * weights - times * times);
}

GST_START_TEST (test_the_path_matches_the_reference)
{
  g_autoptr (GPtrArray) clip = footage_new ();
  double worst = 0;

  test_use_variant (__i__);
  add_shot (clip, FRAMES, 0, 0);

  g_autoptr (GPtrArray) found = footage_filter (STABILIZE " zoom=1 max-zoom=1.5", clip);
  for (int t = 0; t < FRAMES; t++)
    worst = fmax (worst, cabs (get_view (FRAME (found, t)).centre - get_steady_centre (clip, t)));
  assert_at_most (worst, 0.15, "the distance from the path");
}
GST_END_TEST;

/* The RMS acceleration of a point near a corner, in pixels. */
static double
get_shake (const GPtrArray *clip)
{
  double squares = 0;

  for (guint t = 2; t < clip->len; t++)
    squares +=
        pow (cabs (get_place (FRAME (clip, t), 16, 12) + get_place (FRAME (clip, t - 2), 16, 12) -
                 2 * get_place (FRAME (clip, t - 1), 16, 12)),
            2);
  return sqrt (squares / (clip->len - 2));
}

/* Beyond the input's edge the places are mirrored, and so leave the view's plane. */
static double
get_border (const Picture *picture)
{
  View view = get_view (picture);
  double most = 0;

  for (int y = 0; y < HEIGHT; y += HEIGHT - 1)
    for (int x = 0; x < WIDTH; x += WIDTH - 1)
      most = fmax (
          most, cabs (get_place (picture, x, y) - view.centre - view.axis * from_centre (x, y)));
  return most;
}

static const struct {
  const char *properties;
  double shake_share, least_zoom, most_zoom;
} settings[] = {
  { "", 0.05, 1.01, 1.15 },
  { "lookahead=0", 0.4, 1, 1.2 },
  { "max-zoom=1.03", 0.8, 1, 1.03 },
  { "zoom=1.25", 0.05, 1.25, 1.25 },
};

GST_START_TEST (test_shake_goes_and_the_pan_stays)
{
  g_autofree char *line = g_strconcat (STABILIZE " ", settings[__i__].properties, NULL);
  g_autoptr (GPtrArray) clip = footage_new ();
  double border = 0, zoom = 0;

  test_use_variant (0);
  add_shot (clip, FRAMES, 0.01, 0);

  g_autoptr (GPtrArray) found = footage_filter (line, clip);
  for (int t = 0; t < FRAMES; t++) {
    border = fmax (border, get_border (FRAME (found, t)));
    zoom = fmax (zoom, 1 / cabs (get_view (FRAME (found, t)).axis));
  }
  assert_at_most (get_shake (found) / get_shake (clip), settings[__i__].shake_share, "the shake");
  assert_at_most (border, 0.2, "the border");
  assert_at_most (zoom, settings[__i__].most_zoom + 0.01, "the zoom");
  assert_at_most (settings[__i__].least_zoom - 0.01, zoom, "the least zoom");
  assert_at_most (
      cabs (get_view (FRAME (found, 30)).centre - get_view (FRAME (found, 10)).centre - 20 * PAN),
      3, "the change of the pan");
}
GST_END_TEST;

/* Where a picture with @view shows the @place of the scene, from its corner. */
static double complex
find_place (View view, double complex place)
{
  return (place - view.centre) / view.axis + WIDTH / 2.0 + I * (HEIGHT / 2.0);
}

GST_START_TEST (test_regions_and_pointers_stay_on_their_pixels)
{
  enum { COUNT = 6, X = 20, Y = 50, HALF = 4 };
  const double complex centre = X - WIDTH / 2.0 + I * (Y - HEIGHT / 2.0);
  g_autoptr (Stream) stream = stream_new (STABILIZE " zoom=1.25 lookahead=0");
  g_autoptr (GPtrArray) clip = footage_new ();

  test_use_variant (0);
  add_shot (clip, COUNT, 0.01, 0);
  for (int t = 0; t < COUNT; t++) {
    g_autoptr (GstCaps) caps = gst_video_info_to_caps (&FRAME (clip, t)->info);
    GstBuffer *buffer = picture_to_buffer (FRAME (clip, t), LAYOUT_DEFAULT);
    View view = get_view (FRAME (clip, t));
    gboolean has_region = t % 2;

    GST_BUFFER_PTS (buffer) = t * STREAM_FRAME_DURATION;
    if (has_region)
      gst_buffer_add_video_region_of_interest_meta (
          buffer, "face", X - HALF, Y - HALF, 2 * HALF, 2 * HALF);
    stream_push_buffer (stream, buffer, caps);

    g_autoptr (GstSample) sample = stream_pull (stream, NULL);
    g_autoptr (Picture) found = picture_from_sample (sample);
    double complex wanted = find_place (get_view (found), view.centre + view.axis * centre);
    const GstVideoRegionOfInterestMeta *region =
        gst_buffer_get_video_region_of_interest_meta (gst_sample_get_buffer (sample));
    double position[2] = { creal (wanted), cimag (wanted) };

    fail_unless_equals_int (region != NULL, has_region);
    if (region)
      assert_at_most (
          cabs (region->x + region->w / 2.0 + I * (region->y + region->h / 2.0) - wanted), 0.8,
          "the region's distance from its pixels");
    stream_send_pointer (stream, position);
    assert_at_most (
        hypot (position[0] - X, position[1] - Y), 0.1, "the pointer's distance from its pixel");
  }
}
GST_END_TEST;

GST_START_TEST (test_a_cut_starts_afresh)
{
  g_autoptr (GPtrArray) clip = footage_new ();
  g_autoptr (GPtrArray) second = footage_new ();

  test_use_variant (0);
  add_shot (clip, 10, 0.01, 0);
  add_shot (second, 10, 0.01, 1);

  g_autoptr (GPtrArray) wanted = footage_filter (STABILIZE, clip);
  g_ptr_array_extend_and_steal (wanted, footage_filter (STABILIZE, second));
  g_ptr_array_extend_and_steal (clip, g_steal_pointer (&second));

  g_autoptr (GPtrArray) found = footage_filter (STABILIZE, clip);
  for (guint t = 0; t < clip->len; t++)
    assert_picture_equal (FRAME (wanted, t), FRAME (found, t), "frame %u", t);
}
GST_END_TEST;

GST_START_TEST (test_a_tripod_holds_every_format)
{
  g_autofree char *format = footage_begin_case (__i__);
  g_autofree char *fields = g_strdup_printf (
      "%s,%s", format, test_scope () == SCOPE_SMALL ? "width=20,height=22" : "width=96,height=72");
  g_autoptr (GPtrArray) clip = footage_new ();
  int last = test_count (1, 4, 4);

  footage_add_shot (
      clip, &(Scene){ .dx = 0.5, .dy = -0.375, .turn = 0.005, .seed = 5 }, last + 1, fields);
  /* A warp weights colour by alpha, which is noise so far. */
  for (int t = 0; t <= last && FRAME (clip, t)->n_planes == 4; t++)
    for (gsize i = 0; i < plane_size (&FRAME (clip, t)->planes[3]); i++)
      FRAME (clip, t)->planes[3].samples[i] = picture_max_code (FRAME (clip, t), 3);

  g_autoptr (GPtrArray) found = footage_filter ("clstabilize mode=tripod zoom=1", clip);
  assert_picture_equal (FRAME (clip, 0), FRAME (found, 0), "the first frame");
  for (int c = 0; c < MIN (FRAME (clip, 0)->n_planes, 3); c++)
    assert_at_most (footage_error (FRAME (clip, 0), FRAME (found, last), c, 0.15) /
            footage_error (FRAME (clip, 0), FRAME (clip, last), c, 0.15),
        c == 0 ? 0.4 : 0.6, "the share of the difference");

  /* The simulator also gets to see the kernels that smooth and zoom. */
  g_autoptr (GPtrArray) zoomed = footage_filter ("clstabilize", clip);
  assert_at_most (
      footage_error (FRAME (clip, last), FRAME (zoomed, last), 0, 0), 1, "a pan's change");
}
GST_END_TEST;

GST_START_TEST (test_a_live_source_is_not_held_back)
{
  g_autoptr (Stream) stream = stream_new ("clstabilize");
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_NV12, WIDTH, HEIGHT);

  test_use_variant (0);
  g_object_set (stream->source, "is-live", TRUE, NULL);
  for (int t = 0; t < 3; t++) {
    g_autoptr (Picture) found = stream_filter (stream, picture, LAYOUT_DEFAULT);

    assert_picture_equal (picture, found, "a still");
  }
}
GST_END_TEST;

GST_START_TEST (test_too_far_a_look_ahead_is_refused)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_new ("videotestsrc ! video/x-raw,format=NV12,width=96,height=72,framerate=240/1 ! "
                    "clstabilize smoothing=5 ! fakesink");

  test_use_variant (0);
  const char *error = pipeline_expect_error (pipeline);
  assert_mentions (error, "2400 frames");
}
GST_END_TEST;

GST_START_TEST (test_bad_input)
{
  test_use_variant (0);
  footage_assert_takes_bad_input (__i__ ? "clstabilize mode=tripod" : "clstabilize smoothing=0.2");
}
GST_END_TEST;

static Suite *
stabilize_suite (void)
{
  Suite *suite = suite_create ("stabilize");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  tcase_add_loop_test (tests, test_a_tripod_holds_every_format, 0, footage_count_cases ());
  if (test_scope () != SCOPE_SMALL) {
    tcase_add_loop_test (tests, test_the_path_matches_the_reference, 0, test_count (1, 1, 2));
    tcase_add_loop_test (tests, test_shake_goes_and_the_pan_stays, 0, G_N_ELEMENTS (settings));
    tcase_add_test (tests, test_regions_and_pointers_stay_on_their_pixels);
    tcase_add_test (tests, test_a_cut_starts_afresh);
    tcase_add_test (tests, test_a_live_source_is_not_held_back);
    tcase_add_test (tests, test_too_far_a_look_ahead_is_refused);
    tcase_add_loop_test (tests, test_bad_input, 0, 2);
  }
  return suite;
}

TEST_MAIN (stabilize);
