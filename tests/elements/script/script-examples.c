/* Tests the installed examples of clscript against plain C. */
#include "tests/fixtures/live-code.h"
#include "tests/fixtures/scratch.h"
#include "tests/fixtures/stills.h"
#include "tests/spy/spy.h"

#include <math.h>

#define AT(picture, c, x, y) plane_neighbour (&(picture)->planes[c], FALSE, 0, 0, x, y)
#define EACH_PIXEL(picture, x, y)                  \
  for (int y = 0; y < (picture)->info.height; y++) \
    for (int x = 0; x < (picture)->info.width; x++)

/* @setting, which may be NULL, is a property that binds @name to a PNG of @still. */
static Stream *
example_new (const char *example, const char *setting, const char *name, const Picture *still)
{
  Stream *stream = code_stream_new ("clscript name=code", NULL);
  g_autofree char *path = g_build_filename (g_getenv ("GST_CL_TEST_EXAMPLES"), example, NULL);

  g_object_set (stream_element (stream, "code"), "location", path, NULL);
  if (setting) {
    g_autofree char *binding = g_strdup_printf ("%s=%s", name, scratch_path ("a still ! \".png"));

    still_save (still, strchr (binding, '=') + 1);
    g_object_set (stream_element (stream, "code"), setting, binding, NULL);
  }
  return stream;
}

/* Variants 0 and 1 have the two shapes. */
static Picture *
random_frame (int variant)
{
  test_use_variant (test_scope () == SCOPE_SMALL ? 1 : variant);
  return picture_new_random (GST_VIDEO_FORMAT_RGBA,
      2 * test_random_int (10, test_count (11, 30, 90)) + 1,
      test_random_int (14, test_count (16, 40, 90)));
}

static void
set_pixel (Picture *picture, int x, int y, double r, double g, double b)
{
  SAMPLE (&picture->planes[0], x, y) = r;
  SAMPLE (&picture->planes[1], x, y) = g;
  SAMPLE (&picture->planes[2], x, y) = b;
}

static double
brightest (const Picture *picture, int x, int y)
{
  return fmax (AT (picture, 0, x, y), fmax (AT (picture, 1, x, y), AT (picture, 2, x, y)));
}

static void
assert_gives (Stream *stream, const Picture *input, const Picture *wanted)
{
  g_autoptr (Picture) output = stream_filter (stream, input, layout_random ());

  assert_picture_equal (wanted, output, "the example");
}

GST_START_TEST (grayscale_takes_one_launch)
{
  g_autoptr (Picture) input = random_frame (__i__);
  g_autoptr (Picture) wanted = picture_copy (input);
  g_autoptr (Stream) stream = example_new ("grayscale.pix", NULL, NULL, NULL);

  EACH_PIXEL (input, x, y) {
    double mean = floor ((AT (input, 0, x, y) + AT (input, 1, x, y) + AT (input, 2, x, y)) / 3);

    set_pixel (wanted, x, y, mean, mean, mean);
  }
  spy_reset ();
  assert_gives (stream, input, wanted);
  fail_unless_equals_int (spy_count ("clEnqueueNDRangeKernel"), 1);
}
GST_END_TEST;

GST_START_TEST (edges_read_the_image_as_it_was)
{
  g_autoptr (Picture) input = random_frame (__i__);
  g_autoptr (Picture) wanted = picture_copy (input);
  g_autoptr (Stream) stream = example_new ("edges.pix", NULL, NULL, NULL);

  g_object_set (stream_element (stream, "code"), "params", "threshold=200", NULL);
  EACH_PIXEL (input, x, y) {
    double sum = -9 * AT (input, 0, x, y), grey;

    for (int dy = -1; dy <= 1; dy++)
      sum += AT (input, 0, x - 1, y + dy) + AT (input, 0, x, y + dy) + AT (input, 0, x + 1, y + dy);
    grey = sum > 200 ? 0 : 255;
    set_pixel (wanted, x, y, grey, grey, grey);
  }
  assert_gives (stream, input, wanted);
}
GST_END_TEST;

static int
distance (const Picture *frame, const Picture *template, int left, int top)
{
  double sum = 0;

  EACH_PIXEL (template, x, y) {
    for (int c = 0; c < 3; c++)
      sum += fabs (AT (frame, c, left + x, top + y) - AT (template, c, x, y));
  }
  return (int) sum;
}

GST_START_TEST (template_matching_finds_the_first_best_place)
{
  g_autoptr (Picture) input = random_frame (__i__);
  g_autoptr (Picture) template = picture_new_random (GST_VIDEO_FORMAT_RGBA, 5, 4);
  g_autoptr (Stream) stream = example_new ("template-matching.pix", "files", "file_tp", template);
  int columns = input->info.width - 4, rows = input->info.height - 3;

  /* First with no true match, then with one in the last place, then with an earlier one too. */
  for (int t = 0; t < 3; t++) {
    int left = t == 1 ? columns - 1 : test_random_int (0, columns - 1);
    int top = t == 1 ? rows - 1 : test_random_int (0, rows - 5), least = G_MAXINT;
    g_autoptr (Picture) wanted = NULL;
    g_autofree char *fields = NULL;

    EACH_PIXEL (template, x, y) {
      if (t > 0)
        set_pixel (input, left + x, top + y, AT (template, 0, x, y), AT (template, 1, x, y),
            AT (template, 2, x, y));
    }
    for (int i = 0; i < columns * rows; i++) {
      if (distance (input, template, i % columns, i / columns) < least) {
        left = i % columns;
        top = i / columns;
        least = distance (input, template, left, top);
      }
    }
    wanted = picture_copy (input);
    EACH_PIXEL (template, x, y) {
      if (x % 4 == 0 || y % 3 == 0)
        set_pixel (wanted, left + x, top + y, 255, 0, 0);
    }
    assert_gives (stream, input, wanted);
    fields = g_strdup_printf ("x=%d, y=%d, min=%d", left, top, least);
    assert_reports (stream, fields);
  }
}
GST_END_TEST;

GST_START_TEST (hough_finds_the_line_with_most_votes)
{
  g_autoptr (Picture) input = random_frame (__i__);
  g_autoptr (Stream) stream = example_new ("hough-lines.pix", NULL, NULL, NULL);
  int reach = input->info.width + input->info.height, span = 2 * reach + 1, best = 0, rho, score;
  g_autofree int *votes = g_new0 (int, 180 * span);
  double slope = test_random_double (0.1, 0.3), theta;
  g_autoptr (Picture) output = NULL;
  g_autoptr (GstMessage) message = NULL;

  EACH_PIXEL (input, x, y)
    set_pixel (input, x, y, 0, y > 4 + slope * x ? 255 : 0, 0);
  EACH_PIXEL (input, x, y) {
    double edge = fabs (brightest (input, x + 1, y) - brightest (input, x - 1, y)) +
        fabs (brightest (input, x, y + 1) - brightest (input, x, y - 1));

    /* With the example's rounding, since 30 degrees puts pixels halfway between two bins. */
    for (int d = 0; edge > 100 && d < 180; d++) {
      float angle = d * (float) (G_PI / 180);
      double along =
          (x * rint (65536.0 * cosf (angle)) + y * rint (65536.0 * sinf (angle))) / 65536;

      votes[d * span + reach + (int) floor (along + 0.5)]++;
    }
  }
  for (int i = 0; i < 180 * span; i++)
    best = votes[i] > votes[best] ? i : best;

  output = stream_filter (stream, input, LAYOUT_DEFAULT);
  message = stream_pop_message (stream, GST_MESSAGE_ELEMENT, 60 * GST_SECOND);
  fail_unless (gst_structure_get (gst_message_get_structure (message), "rho", G_TYPE_INT, &rho,
      "theta", G_TYPE_DOUBLE, &theta, "score", G_TYPE_INT, &score, NULL));
  fail_unless_equals_int (score, votes[best]);
  fail_unless_equals_int (lround (theta * 180 / G_PI) * span + reach + rho, best);
  EACH_PIXEL (input, x, y) {
    double off = fabs (x * cos (theta) + y * sin (theta) - rho) / fabs (sin (theta));

    fail_unless (fabs (off - 0.5) < 0.001 || (AT (output, 0, x, y) == 255) == (off < 0.5));
  }
}
GST_END_TEST;

GST_START_TEST (trails_feed_back)
{
  g_autoptr (Picture) wanted = random_frame (__i__);
  g_autoptr (Stream) stream = example_new ("trails.pix", NULL, NULL, NULL);

  for (int t = 0; t < 4; t++) {
    g_autoptr (Picture) input = picture_new_random_from_info (&wanted->info);

    EACH_PIXEL (input, x, y) {
      for (int c = 0; c < 4; c++)
        SAMPLE (&wanted->planes[c], x, y) = fmax (
            AT (input, c, x, y), t > 0 && c < 3 ? floorf ((float) AT (wanted, c, x, y) * 0.9F) : 0);
    }
    assert_gives (stream, input, wanted);
  }
}
GST_END_TEST;

GST_START_TEST (a_chroma_key_takes_a_picture_of_any_size)
{
  g_autoptr (Picture) input = random_frame (__i__);
  g_autoptr (Picture) wanted = picture_copy (input);
  g_autoptr (Picture) still = picture_new_random (GST_VIDEO_FORMAT_RGBA, 13, 200);
  g_autoptr (Picture) back = still_stretch (still, input->info.width, input->info.height);
  g_autoptr (Stream) stream = example_new ("chroma-key.pix", "images", "img_back", still);
  g_autoptr (Picture) output = NULL;

  g_object_set (stream_element (stream, "code"), "params", "key.B=90,tolerance=300", NULL);
  EACH_PIXEL (input, x, y) {
    if (AT (input, 0, x, y) + 255 - AT (input, 1, x, y) + fabs (AT (input, 2, x, y) - 90) < 300)
      set_pixel (wanted, x, y, AT (back, 0, x, y), AT (back, 1, x, y), AT (back, 2, x, y));
  }
  output = stream_filter (stream, input, layout_random ());
  assert_picture_near (wanted, output, 0.6, "the example");
}
GST_END_TEST;

GST_START_TEST (life_goes_on_from_the_first_frame)
{
  g_autoptr (Picture) input = random_frame (__i__);
  g_autoptr (Picture) world = NULL;
  g_autoptr (Stream) stream = example_new ("life.pix", NULL, NULL, NULL);

  EACH_PIXEL (input, x, y)
    set_pixel (input, x, y, 0, test_random_int (0, 200), 0);
  world = picture_copy (input);
  for (int t = 0; t < 4; t++) {
    g_autoptr (Picture) old = picture_copy (world);

    EACH_PIXEL (old, x, y) {
      int neighbours = 0, grey;

      for (int i = 0; i < 9; i++)
        neighbours += i != 4 && brightest (old, x + i % 3 - 1, y + i / 3 - 1) > 127;
      grey = 255 * (neighbours == 3 || (neighbours == 2 && brightest (old, x, y) > 127));
      set_pixel (world, x, y, grey, grey, grey);
    }
    assert_gives (stream, input, world);
  }
}
GST_END_TEST;

GST_START_TEST (haar_finds_the_window_with_the_strongest_feature)
{
  enum { WIDTH = 9, HALF = 3 };
  g_autoptr (Picture) input = random_frame (__i__);
  g_autoptr (Stream) stream = example_new ("haar.pix", NULL, NULL, NULL);
  g_autofree char *fields = NULL;
  int best = G_MININT, best_x = 0, best_y = 0;

  EACH_PIXEL (input, x, y)
    set_pixel (input, x, y, AT (input, 0, x, y), AT (input, 0, x, y), AT (input, 0, x, y));
  EACH_PIXEL (input, x, y) {
    int feature = 0;

    for (int i = 0; i < WIDTH * HALF; i++) {
      int u = x + i % WIDTH, v = y + i / WIDTH;

      feature += (int) (AT (input, 0, u, v + HALF) - AT (input, 0, u, v));
    }
    if (x + WIDTH <= input->info.width && y + 2 * HALF <= input->info.height && feature > best) {
      best = feature;
      best_x = x;
      best_y = y;
    }
  }
  g_object_set (stream_element (stream, "code"), "params", "size=(9,6)", NULL);
  stream_push (stream, input, layout_random ());
  fields = g_strdup_printf ("x=%d, y=%d, score=(gint64)%d", best_x, best_y, best);
  assert_reports (stream, fields);
}
GST_END_TEST;

static Suite *
script_examples_suite (void)
{
  Suite *suite = suite_create ("script-examples");
  TCase *tests = test_case_new (suite);
  int shapes = test_count (1, 2, N_VARIANTS), one_shape = test_count (0, 1, N_VARIANTS);

  test_share_process (tests);
  scratch_add_to (tests);
  tcase_add_loop_test (tests, template_matching_finds_the_first_best_place, 0, shapes);
  tcase_add_loop_test (tests, hough_finds_the_line_with_most_votes, 0, one_shape);
  tcase_add_loop_test (tests, haar_finds_the_window_with_the_strongest_feature, 0, one_shape);
  tcase_add_loop_test (tests, grayscale_takes_one_launch, 0, one_shape);
  tcase_add_loop_test (tests, edges_read_the_image_as_it_was, 0, test_count (1, 1, N_VARIANTS));
  tcase_add_loop_test (tests, trails_feed_back, 0, one_shape);
  tcase_add_loop_test (tests, a_chroma_key_takes_a_picture_of_any_size, 0, one_shape);
  tcase_add_loop_test (tests, life_goes_on_from_the_first_frame, 0, one_shape);
  return suite;
}

TEST_MAIN (script_examples);
