/* cldiff and the vision model's filters: against their references, fused, and on known motion. */
#include "tests/harness/harness.h"
#include "tests/reference/samples.h"
#include "tests/reference/temporal.h"
#include "tests/fixtures/scratch.h"

#include <math.h>

#define N_FRAMES 4
#define PATHWAY "clretina ! clonoff ! clmt"

static const char *const filters[] = {
  "cldiff delay=2",
  "clretina fovea-x=0.31 fovea-y=0.62 rods=0.8 persistence=0.4",
  "clonoff",
  "clonoff center=0.7 surround=5 gain=2 polarity=both",
  "clmt tolerance=0.4",
  "clmt velocities=3,-1;0,0;-9,2 span=3 threshold=0.03 tolerance=1 display=grid",
  /* Only with the whole matrix. */
  "cldiff",
  "clretina rings=0.27 persistence=0",
  "clretina rings=0.03,0.11,0.17,0.23,0.41 rods=1 persistence=0.9",
  "clonoff center=2 surround=0 polarity=off",
  "clmt velocities=-300,200;1,0 span=8 tolerance=0.9",
};
enum { N_USUAL_FILTERS = 6 };

static void
assert_follows_reference (const char *filter, const char *fields)
{
  g_autoptr (Stream) stream = stream_new (filter);
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
  g_autoptr (Picture) last = NULL;

  for (int t = 0; t < test_count (2, N_FRAMES, N_FRAMES); t++) {
    g_ptr_array_add (inputs, picture_new_random_with ("%s", fields));
    g_autoptr (Picture) wanted = reference_temporal (filter, (Picture **) inputs->pdata, t, last);

    g_clear_pointer (&last, picture_free);
    last = stream_filter (stream, inputs->pdata[t], layout_random ());
    assert_picture_near (wanted, last, 1, "%s, frame %d", filter, t);
  }
}

/* Each filter meets two formats, or all of them. */
GST_START_TEST (filter_follows_its_reference)
{
  int n_filters = test_count (N_USUAL_FILTERS, N_USUAL_FILTERS, G_N_ELEMENTS (filters));
  int filter = __i__ % n_filters, round = __i__ / n_filters;

  test_random_branch (__i__);
  test_use_variant (filter + round);

  GstVideoFormat format = test_scope () == SCOPE_FULL ? test_formats[round]
      : round == 0                                    ? GST_VIDEO_FORMAT_NV12
                   : test_formats[test_random_int (0, N_FORMATS - 1)];
  const char *mode = round > 0 && test_random_int (0, 1) ? "interleaved" : "progressive";
  const int sizes[][2] = { { 2 * test_random_int (5, test_count (8, 150, 300)) + 1,
                               test_random_int (5, test_count (9, 50, 90)) },
    { 1, 1 } };

  for (int i = 0; i < (test_scope () == SCOPE_SMALL ? 1 : 2); i++) {
    g_autofree char *fields = g_strdup_printf ("format=%s,width=%d,height=%d,interlace-mode=%s",
        gst_video_format_to_string (format), sizes[i][0], sizes[i][1], mode);

    assert_follows_reference (filters[filter], fields);
  }
}
GST_END_TEST;

static const char *const fused_chains[] = {
  PATHWAY,
  "clgamma gamma=1.5 ! cldiff delay=2 ! cllevels contrast=3",
  /* Only with the whole matrix. */
  "clsepia ! clretina ! clgamma gamma=2 ! clmt display=color span=2 ! clsepia amount=0.5",
  "clgamma gamma=0.7 ! clhistory depth=2 ! cldiff ! clhistory ! clonoff ! cldiff",
};

GST_START_TEST (fused_gives_the_bytes_of_apart)
{
  g_auto (GStrv) parts = g_strsplit (fused_chains[__i__], " ! ", -1);
  g_autofree char *queued = g_strjoinv (" ! queue ! ", parts);
  g_autoptr (Stream) fused = stream_new (fused_chains[__i__]), apart = stream_new (queued);

  test_use_variant (__i__);
  for (int t = 0; t < N_FRAMES; t++) {
    g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_NV12, 91, 37);
    g_autoptr (Picture) wanted = stream_filter (apart, input, LAYOUT_DEFAULT);
    g_autoptr (Picture) found = stream_filter (fused, input, LAYOUT_DEFAULT);

    assert_picture_equal (wanted, found, "%s, frame %d", fused->description, t);
  }
}
GST_END_TEST;

enum { SIDE = 96, MARGIN = 16 };

/* The part of a larger texture that has moved by dx and dy. */
static Picture *
moved (const Plane *texture, int dx, int dy)
{
  Picture *picture = picture_new_random (GST_VIDEO_FORMAT_NV12, SIDE + 1, SIDE);

  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x <= SIDE; x++)
      SAMPLE (&picture->planes[0], x, y) = SAMPLE (texture, x + MARGIN - dx, y + MARGIN - dy);
  return picture;
}

static Plane
new_texture (void)
{
  Plane texture = plane_new (SIDE + 2 * MARGIN + 1, SIDE + 2 * MARGIN);

  for (gsize i = 0; i < plane_size (&texture); i++)
    texture.samples[i] = test_random_int (50, 235);
  return texture;
}

static Picture *
watch_motion (const char *chain, int dx, int dy)
{
  g_autoptr (Stream) stream = stream_new (chain);
  g_auto (Plane) texture = new_texture ();
  Picture *output = NULL;

  for (int t = 0; t < N_FRAMES; t++) {
    g_autoptr (Picture) input = moved (&texture, t * dx, t * dy);

    g_clear_pointer (&output, picture_free);
    output = stream_filter (stream, input, LAYOUT_DEFAULT);
  }
  return output;
}

GST_START_TEST (motion_excites_the_cell_tuned_to_it_most)
{
  static const int velocities[][2] = { { 2, 2 }, { -2, 0 }, { 2, 0 }, { 0, -2 }, { 0, 2 },
    { -1, 0 }, { 1, 1 }, { 0, 1 } };

  test_use_variant (0);
  for (guint tuned = 0; tuned < G_N_ELEMENTS (velocities); tuned++) {
    g_autoptr (Picture) grid = watch_motion ("clretina ! clonoff ! queue ! clmt display=grid",
        velocities[tuned][0], velocities[tuned][1]);
    double sums[9] = { 0 };

    for (int y = 0; y < SIDE; y++)
      for (int x = 0; x <= SIDE; x++)
        sums[y * 3 / SIDE * 3 + x * 3 / (SIDE + 1)] += SAMPLE (&grid->planes[0], x, y) - 16;
    for (guint cell = 0; cell < G_N_ELEMENTS (sums); cell++)
      fail_unless (cell == tuned || sums[cell] < sums[tuned], "cell %u has %g, cell %u only %g",
          cell, sums[cell], tuned, sums[tuned]);
  }
}
GST_END_TEST;

GST_START_TEST (colour_shows_the_direction)
{
  static const struct {
    int dx, dy;
    double red, green, blue;
  } hues[] = { { 2, 0, 1, 0, 0 }, { -2, 0, 0, 1, 1 }, { 0, 2, 0.5, 1, 0 }, { 0, -2, 0.5, 0, 1 } };

  test_use_variant (1);
  for (guint i = 0; i < G_N_ELEMENTS (hues); i++) {
    g_autoptr (Picture) shown = watch_motion ("clmt display=color span=3", hues[i].dx, hues[i].dy);
    g_auto (Rgb) rgb = picture_get_rgb (shown);
    double red = SAMPLE (&rgb.red, 40, 40), green = SAMPLE (&rgb.green, 40, 40),
           blue = SAMPLE (&rgb.blue, 40, 40);

    fail_unless (
        fabs (red - hues[i].red) + fabs (green - hues[i].green) + fabs (blue - hues[i].blue) < 0.04,
        "motion %d,%d shows as %.2f %.2f %.2f", hues[i].dx, hues[i].dy, red, green, blue);
  }
}
GST_END_TEST;

static const struct {
  const char *filter, *complaint; /* NULL if the list is good */
} lists[] = {
  { "clretina rings=\" 0.1 , 0.2,0.3, \"", NULL },
  { "clmt velocities=\"2, 2; -2,0 ;2,0;0,-2;0,2;-1,0;1,1;0,+1.0 ; \"", NULL },
  { "clretina rings=0.1,x,0.3", "rings needs a number from 0 to 10 at character 5" },
  { "clretina rings=0.1;0.2", "rings needs a \",\" at character 4" },
  { "clretina rings=0.1,,0.2", "character 5" },
  { "clretina rings=-0.1", "character 1" },
  { "clretina rings=nan", "character 1" },
  { "clmt velocities=1,2;3", "velocities needs a \",\" at character 6, where it ends" },
  { "clmt velocities=1,2,3,4", "needs a \";\" at character 4" },
  { "clmt velocities=1,0.5", "a whole number from -4096 to 4096 at character 3" },
  { "clmt velocities=\" \"", "character 2" },
  { "clmt velocities="
    "0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;"
    "0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;"
    "0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;"
    "0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;0,1;5,5",
      "after 64 entries, at character 257" },
};

GST_START_TEST (lists_are_read_or_refused_at_the_place)
{
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_NV12, 31, 20);

  test_use_variant (0);
  for (guint i = 0; i < G_N_ELEMENTS (lists); i++) {
    g_autoptr (Stream) stream = stream_new (lists[i].filter);
    g_autoptr (GError) error = NULL;

    stream_push (stream, input, LAYOUT_DEFAULT);
    g_autoptr (GstSample) sample = stream_pull (stream, &error);
    if (lists[i].complaint) {
      fail_unless (error && strstr (error->message, lists[i].complaint), "%s: %s", lists[i].filter,
          error ? error->message : "no error");
      continue;
    }
    g_auto (GStrv) words = g_strsplit (lists[i].filter, " ", 2);
    g_autoptr (Picture) wanted = filter_picture (words[0], input, LAYOUT_DEFAULT);
    g_autoptr (Picture) found = picture_from_sample (sample);
    assert_picture_equal (wanted, found, "%s", lists[i].filter);
  }
}
GST_END_TEST;

/* The example's pattern moves left, which the MT panel shows as cyan. */
GST_START_TEST (example_shows_the_motion)
{
  g_autofree char *script =
      g_build_filename (g_getenv ("GST_CL_TEST_EXAMPLES"), "retina-to-mt.sh", NULL);
  char *video = (char *) scratch_path ("the pathway's ! panels.avi");
  g_autoptr (GstElement) reader =
      test_parse_launch ("filesrc name=file ! avidemux ! jpegdec ! fakesink name=last sync=false");
  g_autoptr (GstElement) file = gst_bin_get_by_name (GST_BIN (reader), "file");
  g_autoptr (GstElement) last = gst_bin_get_by_name (GST_BIN (reader), "last");
  g_autoptr (GstSample) sample = NULL;
  int status, cyan = 0, other = 0;

  test_require_programs (WORDS ("gst-launch-1.0"));
  fail_unless (g_spawn_sync (
      NULL, (char *[]){ script, video, NULL }, NULL, 0, NULL, NULL, NULL, NULL, &status, NULL));
  fail_unless_equals_int (status, 0);
  g_object_set (file, "location", video, NULL);
  gst_element_set_state (reader, GST_STATE_PLAYING);
  gst_message_unref (gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (reader), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  g_object_get (last, "last-sample", &sample, NULL);
  gst_element_set_state (reader, GST_STATE_NULL);

  g_autoptr (Picture) panels = picture_from_sample (sample);
  g_auto (Rgb) rgb = picture_get_rgb (panels);
  for (int y = 512; y < 1024; y++)
    for (int x = 512; x < 1024; x++) {
      double red = SAMPLE (&rgb.red, x, y);
      double least = fmin (SAMPLE (&rgb.green, x, y), SAMPLE (&rgb.blue, x, y));

      cyan += least > 0.5 && red < 0.25;
      other += red > 0.4;
    }
  fail_unless (cyan > 10000 && cyan > 2 * other, "%d pixels are cyan and %d are not", cyan, other);
}
GST_END_TEST;

static Suite *
vision_model_suite (void)
{
  Suite *suite = suite_create ("vision-model");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  scratch_add_to (tests);

  /* The first round has clretina in the GPU's shape, which PoCL takes 20 seconds to compile. */
  tcase_add_loop_test (tests, filter_follows_its_reference,
      test_scope () == SCOPE_DEFAULT ? N_USUAL_FILTERS : 0,
      test_count (N_USUAL_FILTERS, 2 * N_USUAL_FILTERS, G_N_ELEMENTS (filters) * N_FORMATS));
  if (test_scope () == SCOPE_SMALL)
    return suite;
  test_add_sampled_loop (
      tests, fused_gives_the_bytes_of_apart, 0, test_count (0, 2, G_N_ELEMENTS (fused_chains)));
  tcase_add_test (tests, motion_excites_the_cell_tuned_to_it_most);
  tcase_add_test (tests, colour_shows_the_direction);
  tcase_add_test (tests, lists_are_read_or_refused_at_the_place);
  /* The example is a script around gst-launch-1.0, which cannot load a sanitized plugin. */
  if (!SANITIZED)
    tcase_add_test (tests, example_shows_the_motion);
  return suite;
}

TEST_MAIN (vision_model);
