/* clopticalflow's vectors, against generated motion and against Horn and Schunck's formulas. */
#include "tests/fixtures/flow-scene.h"
#include "tests/reference/samples.h"
#include "tests/spy/spy.h"

#include <math.h>

#define FLOW "clopticalflow display=none "
#define GREY "format=GRAY8,"

static const char *const settings[] = { "quality=fast", "quality=balanced", "quality=best",
  "method=multiscale", "method=horn-schunck" };

static const Scene drift = { "drift", .dx = 1.3, .dy = -0.6 };

static Stream *
flow_stream (const char *options)
{
  g_autofree char *description = g_strconcat (FLOW, options, NULL);

  return stream_new (description);
}

/* A size that is no multiple of anything, and covers several tiles. */
static char *
random_fields (const char *format)
{
  return g_strdup_printf ("format=%s,width=%d,height=%d", format,
      131 + 2 * test_random_int (0, test_count (0, 20, 80)),
      99 + 2 * test_random_int (0, test_count (0, 20, 80)));
}

static void
assert_error_under (const Flow *flow, const Scene *scene, double most, const char *note)
{
  double error = flow_error (flow, scene);

  GST_INFO ("%s, %s: %.3f", scene->name, note, error);
  fail_unless (error < most, "%s, %s, %dx%d: the error is %.3f pixels, not under %g (%s)",
      scene->name, note, flow->width, flow->height, error, most, test_conditions ());
}

GST_START_TEST (finds_known_motion)
{
  static const struct {
    Scene scene;
    double most[G_N_ELEMENTS (settings)]; /* 0 where the method does not apply */
  } cases[] = {
    { { "a sub-pixel shift", .dx = 0.3, .dy = -0.45 }, { 0.05, 0.05, 0.05, 0.05, 0.1 } },
    { { "a shift of 30 pixels", .dx = -24, .dy = 18 }, { 0.1, 0.05, 0.05, 0.1 } },
    { { "the same, slow to converge", .dx = -24, .dy = 18, .seed = 7 }, { 0.1 } },
    { { "rotation", .turn = 0.04 }, { 0.15, 0.12, 0.12, 0.12 } },
    { { "zoom", .growth = 0.04 }, { 0.15, 0.12, 0.12, 0.12 } },
    { { "an occluding object", .dx = -1, .object_dx = 7, .object_dy = 4 },
        { 0.3, 0.25, 0.25, 0.6 } },
    { { "brightening", .dx = 2.5, .dy = 1, .brightening = 0.06 }, { 0.15, 0.15, 0.15 } },
  };
  g_autoptr (Stream) stream = flow_stream (settings[__i__]);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Flow) flow = NULL;

    if (cases[i].most[__i__] == 0)
      continue;
    flow = flow_of_scene (stream, &cases[i].scene, GREY "width=321,height=243");
    assert_error_under (flow, &cases[i].scene, cases[i].most[__i__], settings[__i__]);
  }
}
GST_END_TEST;

/* One Jacobi sweep of Horn and Schunck's method over u and v. Returns the mean squared update. */
static double
sweep (const Plane *luma, double alpha, Plane *flow)
{
  Plane next[] = { plane_new (luma->width, luma->height), plane_new (luma->width, luma->height) };
  double squares = 0;

  for (int at = 0; at < luma->width * luma->height; at++) {
    int x = at % luma->width, y = at / luma->width;
    double slopes[3] = { 0 }, means[2] = { 0 }, miss;

    for (int corner = 0; corner < 8; corner++) {
      for (int axis = 0; axis < 3; axis++)
        slopes[axis] += (corner >> axis & 1 ? 0.25 : -0.25) *
            plane_neighbour (&luma[corner >> 2], FALSE, x, y, corner & 1, corner >> 1 & 1);
    }
    for (int i = 0; i < 18; i++)
      means[i / 9] += plane_neighbour (&flow[i / 9], FALSE, x, y, i % 3 - 1, i / 3 % 3 - 1) *
          "\1\2\1\2\0\2\1\2\1"[i % 9] / 12;
    miss = (slopes[0] * means[0] + slopes[1] * means[1] + slopes[2]) /
        (alpha * alpha + slopes[0] * slopes[0] + slopes[1] * slopes[1]);
    for (int c = 0; c < 2; c++) {
      next[c].samples[at] = means[c] - slopes[c] * miss;
      squares += pow (next[c].samples[at] - flow[c].samples[at], 2);
    }
  }
  for (int c = 0; c < 2; c++) {
    plane_clear (&flow[c]);
    flow[c] = next[c];
  }
  return squares / (double) plane_size (luma);
}

/* Convergence is tested every 8 sweeps. Returns the number of sweeps. */
static int
assert_horn_schunck (const char *format, double epsilon, int iterations)
{
  const double alpha = 0.0625;
  g_autofree char *fields = random_fields (format);
  g_autofree char *options = g_strdup_printf (
      "method=horn-schunck alpha=%g epsilon=%g iterations=%d", alpha, epsilon, iterations);
  g_autoptr (Stream) stream = flow_stream (options);
  g_autoptr (Flow) found = NULL;
  Plane luma[2], flow[2];
  int done = 1;

  for (int time = 0; time < 2; time++) {
    g_autoptr (Picture) picture = scene_draw (&drift, time, "%s", fields);

    luma[time] = picture_get_luma (picture);
    flow[time] = plane_new (luma[time].width, luma[time].height);
    g_free (found);
    found = flow_push (stream, picture);
  }
  while ((sweep (luma, alpha, flow) >= epsilon * epsilon || done % 8 != 0) && done < iterations)
    done++;
  for (gsize i = 0; i < 2 * plane_size (luma); i++) {
    if (fabs (found->pairs[i] - flow[i % 2].samples[i / 2]) > 1e-3)
      ck_abort_msg ("%s, %s: value %zu is %g, not %g (%s)", fields, options, i, found->pairs[i],
          flow[i % 2].samples[i / 2], test_conditions ());
  }
  for (int i = 0; i < 2; i++) {
    plane_clear (&luma[i]);
    plane_clear (&flow[i]);
  }
  return done;
}

GST_START_TEST (horn_schunck_is_as_taught_and_stops_on_convergence)
{
  const int most = 100;

  test_use_variant (__i__);
  assert_horn_schunck ("GRAY8", 0, test_random_int (1, 12));
  fail_unless (assert_horn_schunck ("GRAY8", 0.01, most) < most);
}
GST_END_TEST;

GST_START_TEST (reads_luma_from_every_format)
{
  GstVideoFormat format =
      test_formats[test_scope () == SCOPE_FULL ? __i__ : test_random_int (0, N_FORMATS - 1)];

  test_use_variant (__i__);
  assert_horn_schunck (gst_video_format_to_string (format), 0, 2);
}
GST_END_TEST;

/* The shapes cut a level into different tiles, so a seam in either would show. In the last two
 * cases all levels are small, where a GPU has one kernel for all steps. */
GST_START_TEST (shapes_agree_and_runs_repeat)
{
  static const char *const cases[] = { "quality=fast", "method=multiscale iterations=10",
    "method=multiscale iterations=4 epsilon=0", "method=multiscale iterations=3 epsilon=100" };
  g_autofree char *fields =
      __i__ < 2 ? random_fields ("GRAY8") : g_strdup ("format=GRAY8,width=67,height=59");
  const Scene scene = { "turning", .dx = 0.7, .turn = 0.02, .object_dx = -1 };
  const char *options = cases[__i__];
  Flow *flows[3];
  double sum = 0;

  for (guint run = 0; run < G_N_ELEMENTS (flows); run++) {
    g_autoptr (Stream) stream = NULL;

    test_use_variant (run > 0);
    stream = flow_stream (options);
    flows[run] = flow_of_scene (stream, &scene, fields);
  }
  fail_unless (flow_distance (flows[1], flows[2]) == 0, "two runs differ (%s)", test_conditions ());
  /* Rounding may change which neighbour a pixel chooses, so the robust method is compared by its
   * mean error. */
  for (int i = 0; i < 2 * flows[0]->width * flows[0]->height; i++)
    sum += fabsf (flows[0]->pairs[i] - flows[1]->pairs[i]);
  fail_unless (sum / flows[0]->width / flows[0]->height < 0.005, "%s", test_conditions ());
  fail_unless (!__i__ || flow_distance (flows[0], flows[1]) < 0.01, "%s", test_conditions ());
  assert_error_under (flows[1], &scene, 0.6, options);
  for (guint run = 0; run < G_N_ELEMENTS (flows); run++)
    g_free (flows[run]);
}
GST_END_TEST;

GST_START_TEST (warps_stop_on_convergence)
{
  static const char *const options[][3] = {
    { "levels=1 epsilon=100", "levels=1 epsilon=99", "levels=1 epsilon=0" },
    { "method=multiscale epsilon=100 iterations=40", "method=multiscale epsilon=0 iterations=8",
        "method=multiscale epsilon=0 iterations=40" },
  };
  g_autofree char *fields = random_fields ("GRAY8");
  Flow *flows[3];

  for (guint i = 0; i < G_N_ELEMENTS (flows); i++) {
    g_autoptr (Stream) stream = flow_stream (options[__i__][i]);

    flows[i] = flow_of_scene (stream, &drift, fields);
  }
  /* A sweep that also tests convergence may be another kernel, and round differently. */
  fail_unless (flow_distance (flows[0], flows[1]) < flow_distance (flows[0], flows[2]) / 1000,
      "%g px from the short run, %g from the long", flow_distance (flows[0], flows[1]),
      flow_distance (flows[0], flows[2]));
  for (guint i = 0; i < G_N_ELEMENTS (flows); i++)
    g_free (flows[i]);
}
GST_END_TEST;

GST_START_TEST (hard_frames_spoil_nothing_after_them)
{
  g_autofree char *fields = random_fields ("GRAY8");
  g_autoptr (Stream) stream = flow_stream (settings[__i__]);
  g_autoptr (Picture) first = scene_draw (&drift, 0, "%s", fields);
  g_autoptr (Picture) cut = scene_draw (&(Scene){ .texture = 1 }, 0, "%s", fields);
  g_autoptr (Picture) noise = picture_new_random_with ("%s", fields);
  g_autoptr (Picture) black = picture_new (&first->info);
  g_autoptr (Flow) start = flow_push (stream, first);
  g_autoptr (Flow) before = flow_of_scene (stream, &drift, fields);
  const Picture *const hard[] = { cut, cut, noise, noise, black, black, noise };
  g_autoptr (Flow) after = NULL;

  fail_unless (flow_distance (start, NULL) == 0, "the first frame has flow");
  for (guint i = 0; i < G_N_ELEMENTS (hard); i++) {
    g_autoptr (Flow) flow = flow_push (stream, hard[i]);

    fail_unless (i % 2 == 0 || flow_distance (flow, NULL) == 0, "equal frames %u have flow", i);
  }
  after = flow_of_scene (stream, &drift, fields);
  fail_unless (flow_distance (before, after) == 0, "%s (%s)", settings[__i__], test_conditions ());
}
GST_END_TEST;

GST_START_TEST (tiny_frames_and_extreme_settings_give_finite_flow)
{
  static const char *const extremes[] = { "quality=fast alpha=1e-30", "quality=fast alpha=100",
    "method=multiscale alpha=1e-30 iterations=1", "method=horn-schunck alpha=1e-30 iterations=9" };
  static const int sizes[][2] = { { 1, 1 }, { 1, 9 }, { 9, 1 }, { 2, 2 }, { 49, 3 }, { 3, 65 } };

  test_use_variant (__i__);
  for (int e = 0; e < (int) G_N_ELEMENTS (extremes); e++) {
    g_autoptr (Stream) stream = flow_stream (extremes[e]);

    for (int i = 0; i < 2 * (int) G_N_ELEMENTS (sizes); i++) {
      g_autoptr (Picture) noise =
          picture_new_random (GST_VIDEO_FORMAT_GRAY8, sizes[i / 2][0], sizes[i / 2][1]);
      g_autoptr (Flow) flow = flow_push (stream, noise);

      fail_unless (flow->width == sizes[i / 2][0] && flow->height == sizes[i / 2][1]);
      fail_unless (i % 2 == 1 || flow_distance (flow, NULL) == 0, "a new size has flow");
    }
  }
}
GST_END_TEST;

/* Each field gets the flow that it would get as a picture of its own, with v in the frame's rows.
 */
GST_START_TEST (fields_stay_apart)
{
  const Scene scenes[] = { drift, { "the other way", .dx = -2, .dy = 0.5, .texture = 1 } };
  const int width = 37, height = 61;
  g_autoptr (Stream) stream = flow_stream ("quality=fast");
  g_autoptr (Flow) woven = NULL;
  char *fields[2];

  for (int f = 0; f < 2; f++)
    fields[f] = g_strdup_printf (GREY "width=%d,height=%d", width, (height + 1 - f) / 2);
  for (int time = 0; time < 2; time++) {
    g_autoptr (Picture) frame = picture_new_random_with (
        GREY "width=%d,height=%d,interlace-mode=interleaved", width, height);

    for (int f = 0; f < 2; f++) {
      g_autoptr (Picture) field = scene_draw (&scenes[f], time, "%s", fields[f]);

      for (int y = f; y < height; y += 2)
        memcpy (&SAMPLE (frame->planes, 0, y), &SAMPLE (field->planes, 0, y / 2),
            width * sizeof (double));
    }
    g_free (woven);
    woven = flow_push (stream, frame);
  }
  for (int f = 0; f < 2; f++) {
    g_autoptr (Flow) alone = flow_of_scene (stream, &scenes[f], fields[f]);

    for (int i = 0; i < 2 * width * alone->height; i++) {
      int row = i / (2 * width);

      fail_unless (woven->pairs[i + (row + f) * 2 * width] == alone->pairs[i] * (i % 2 ? 2 : 1));
    }
    g_free (fields[f]);
  }
}
GST_END_TEST;

/* Frame 1 is dropped, but frame 2 still carries as its history. */
GST_START_TEST (takes_the_previous_frame_from_clhistory)
{
  g_autofree char *fields = random_fields ("GRAY8");
  g_autoptr (Stream) stream = stream_new ("clhistory");
  g_autoptr (Stream) later = flow_stream ("quality=fast");

  for (int time = 0; time < 3; time++) {
    g_autoptr (Picture) picture = scene_draw (&drift, time, "%s", fields);
    g_autoptr (GstSample) carried = NULL;
    g_autoptr (GstSample) result = NULL;
    g_autoptr (Flow) flow = NULL;

    stream_push (stream, picture, LAYOUT_DEFAULT);
    carried = stream_pull (stream, NULL);
    if (time == 1)
      continue;
    stream_push_buffer (
        later, gst_buffer_ref (gst_sample_get_buffer (carried)), gst_sample_get_caps (carried));
    result = stream_pull (later, NULL);
    flow = flow_from_buffer (gst_sample_get_buffer (result));
    if (time == 2)
      assert_error_under (flow, &drift, 0.1, "after a dropped frame");
  }
}
GST_END_TEST;

/* All settings run in one context, since a simulated device takes seconds to build the program. */
GST_START_TEST (settings_change_while_playing)
{
  static const struct {
    const char *method, *quality, *display;
    int levels, iterations;
    double most;
  } turns[] = {
    { "horn-schunck", "fast", "none", 0, 1, 0 },
    { "horn-schunck", "fast", "middlebury", 0, 9, 1.2 },
    { "robust", "fast", "arrows", 2, 2, 0.5 },
    { "robust", "balanced", "none", 1, 0, 0.8 },
  };
  g_autoptr (Stream) stream = NULL;

  test_use_variant (__i__);
  stream = flow_stream ("name=flow epsilon=0.5");
  for (int time = 0; time < (int) G_N_ELEMENTS (turns); time++) {
    g_autoptr (Picture) picture = scene_draw (&drift, time, GREY "width=25,height=23");
    GObject *element = G_OBJECT (stream_element (stream, "flow"));
    g_autoptr (Flow) flow = NULL;

    gst_util_set_object_arg (element, "method", turns[time].method);
    gst_util_set_object_arg (element, "quality", turns[time].quality);
    gst_util_set_object_arg (element, "display", turns[time].display);
    g_object_set (
        element, "levels", turns[time].levels, "iterations", turns[time].iterations, NULL);
    flow = flow_push (stream, picture);
    if (time > 0)
      assert_error_under (flow, &drift, turns[time].most, turns[time].method);
  }
}
GST_END_TEST;

GST_START_TEST (clsplit_gives_the_same_flow)
{
  g_autofree char *fields = random_fields ("GRAY8");
  g_autoptr (Stream) plain = flow_stream ("quality=fast");
  g_autoptr (Stream) split = stream_new ("clsplit filters=\"" FLOW "quality=fast\"");
  g_autoptr (Flow) wanted = flow_of_scene (plain, &drift, fields);
  g_autoptr (Flow) found = flow_of_scene (split, &drift, fields);

  fail_unless (flow_distance (wanted, found) == 0);
}
GST_END_TEST;

GST_START_TEST (a_second_filter_launches_nothing_for_the_same_flow)
{
  static const char *const chains[] = { "clopticalflow quality=fast display=none",
    "clopticalflow quality=fast display=none ! clopticalflow quality=fast display=none" };
  guint launches[2];

  for (int i = 0; i < 2; i++) {
    g_autoptr (Stream) stream = stream_new (chains[i]);

    spy_reset ();
    for (int time = 0; time < 3; time++) {
      g_autoptr (Picture) picture = scene_draw (&drift, time, "format=GRAY8,width=181,height=135");

      g_free (flow_push (stream, picture));
    }
    launches[i] = spy_count ("clEnqueueNDRangeKernel");
  }
  fail_unless (launches[0] > 0);
  fail_unless_equals_int (launches[1], launches[0]);
}
GST_END_TEST;

/* For the simulator: a level of two tiles, in one kernel and, with many sweeps, in three. */
GST_START_TEST (a_gpu_solves_a_level_both_ways)
{
  const char *options = __i__ ? "quality=fast levels=1 iterations=9" : "quality=fast levels=1";
  g_autoptr (Stream) stream = NULL;
  g_autoptr (Flow) flow = NULL;

  test_use_variant (1);
  stream = flow_stream (options);
  flow = flow_of_scene (stream, &drift, GREY "width=35,height=29");
  if (test_scope () != SCOPE_SMALL) {
    g_clear_pointer (&stream, stream_free);
    test_use_variant (0);
    stream = flow_stream (options);
    g_autoptr (Flow) plain = flow_of_scene (stream, &drift, GREY "width=35,height=29");

    fail_unless (flow_distance (flow, plain) < 0.05, "the shapes differ by %g; errors %g and %g",
        flow_distance (flow, plain), flow_error (flow, &drift), flow_error (plain, &drift));
  }
  assert_error_under (flow, &drift, 1, options);
}
GST_END_TEST;

/* Each of two levels has an image and a start. Then the coarser takes one launch, the finer one for
 * each of two warps, and the result one. */
GST_START_TEST (small_levels_take_few_launches_on_a_gpu)
{
  g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_GRAY8, 49, 35);
  g_autoptr (Stream) stream = NULL;

  test_use_variant (1);
  stream = flow_stream ("quality=fast");
  for (int t = 0; t < 3; t++) {
    spy_reset ();
    g_free (flow_push (stream, picture));
  }
  fail_unless_equals_int (spy_count ("clEnqueueNDRangeKernel"), 8);
}
GST_END_TEST;

GST_START_TEST (a_frame_too_large_is_an_error)
{
  g_autoptr (Stream) stream = stream_new ("clopticalflow");
  g_autoptr (GstCaps) caps =
      gst_caps_from_string ("video/x-raw," GREY "width=16384,height=16384,framerate=25/1");
  g_autoptr (GError) error = NULL;

  stream_push_buffer (stream, gst_buffer_new_allocate (NULL, (gsize) 16384 * 16384, NULL), caps);
  fail_if (stream_pull (stream, &error));
  fail_unless (
      error && strstr (error->message, "Scale"), "%s", error ? error->message : "no error");
}
GST_END_TEST;

/* Ends the stream, and returns the levels in the message of its last frame. */
static GstMessage *
finish_with_levels (Stream *stream, const GValue **levels)
{
  GstMessage *last = NULL, *message;

  stream_finish (stream, NULL);
  while ((message = gst_bus_pop_filtered (GST_ELEMENT_BUS (stream->pipeline), GST_MESSAGE_ELEMENT)))
    gst_message_take (&last, message);
  fail_unless (last && gst_message_has_name (last, "clopticalflow"));
  *levels = gst_structure_get_value (gst_message_get_structure (last), "levels");
  return last;
}

static void
get_level (const GValue *levels, guint position, int *index, int *sweeps, double *residual)
{
  fail_unless (gst_structure_get (
      gst_value_get_structure (gst_value_array_get_value (levels, position)), "index", G_TYPE_INT,
      index, "sweeps", G_TYPE_INT, sweeps, "residual", G_TYPE_DOUBLE, residual, NULL));
}

GST_START_TEST (a_stopped_solver_shows_that_sweep_and_its_residual)
{
  int stop = test_random_int (1, 7), index, sweeps;
  g_autofree char *options =
      g_strdup_printf ("method=horn-schunck alpha=0.0625 post-messages=true stop-sweep=%d", stop);
  const GValue *levels;
  double residual, squares = 0;

  test_use_variant (__i__);
  g_autoptr (Stream) stream = flow_stream (options);
  g_autoptr (Flow) found = flow_of_scene (stream, &drift, GREY "width=41,height=27");
  g_autoptr (GstMessage) message = finish_with_levels (stream, &levels);
  Plane luma[2], flow[2];

  for (int i = 0; i < 2; i++) {
    g_autoptr (Picture) picture = scene_draw (&drift, i, GREY "width=41,height=27");

    luma[i] = plane_new (41, 27);
    flow[i] = plane_new (41, 27);
    for (int at = 0; at < 41 * 27; at++)
      luma[i].samples[at] = picture->planes[0].samples[at] / 255;
  }
  for (int i = 0; i < stop; i++)
    squares = sweep (luma, 0.0625, flow);
  for (int at = 0; at < 2 * 41 * 27; at++)
    fail_unless (fabs (found->pairs[at] - flow[at % 2].samples[at / 2]) < 1e-4);
  get_level (levels, 0, &index, &sweeps, &residual);
  fail_unless (gst_value_array_get_size (levels) == 1 && index == 0 && sweeps == stop);
  fail_unless (fabs (residual / sqrt (squares) - 1) < 1e-3, "the residual is %g, not %g", residual,
      sqrt (squares));
  for (int i = 0; i < 2; i++) {
    plane_clear (&luma[i]);
    plane_clear (&flow[i]);
  }
}
GST_END_TEST;

GST_START_TEST (the_levels_can_be_walked_through)
{
  static const char *const options[] = { "stop-level=2", "stop-level=1 stop-sweep=0",
    "stop-level=1", "", "post-messages=true",
    "stop-level=1 stop-sweep=6 post-messages=true epsilon=0" };
  static const Scene turn = { "rotation", .turn = 0.04 };
  g_autoptr (GPtrArray) flows = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (Stream) stream = NULL;
  const GValue *levels;
  int index, sweeps;
  double residual;

  for (guint i = 0; i < G_N_ELEMENTS (options); i++) {
    g_clear_pointer (&stream, stream_free);
    stream = flow_stream (options[i]);
    g_ptr_array_add (flows, flow_of_scene (stream, &turn, GREY "width=128,height=96"));
  }
  /* A level starts from the one before, and each finer one is better. Watching changes nothing. */
  fail_unless (
      fabs (flow_error (flows->pdata[0], &turn) - flow_error (flows->pdata[1], &turn)) < 0.05);
  fail_unless (flow_error (flows->pdata[2], &turn) < flow_error (flows->pdata[1], &turn));
  fail_unless (flow_error (flows->pdata[3], &turn) < flow_error (flows->pdata[2], &turn));
  fail_unless (
      fabs (flow_error (flows->pdata[3], &turn) - flow_error (flows->pdata[4], &turn)) < 0.005);

  g_autoptr (GstMessage) message = finish_with_levels (stream, &levels);
  fail_unless_equals_int (gst_value_array_get_size (levels), 3);
  get_level (levels, 0, &index, &sweeps, &residual);
  fail_unless (index == 3 && sweeps > 6);
  get_level (levels, 2, &index, &sweeps, &residual);
  fail_unless (index == 1 && sweeps == 6 && residual > 0);
}
GST_END_TEST;

static Suite *
flow_suite (void)
{
  Suite *suite = suite_create ("flow");
  TCase *tests = test_case_new (suite);
  const int n_settings = G_N_ELEMENTS (settings);

  test_share_process (tests);
  if (test_scope () == SCOPE_SMALL || test_scope () == SCOPE_FULL)
    tcase_add_loop_test (tests, settings_change_while_playing, 0, 2);
  tcase_add_loop_test (tests, a_gpu_solves_a_level_both_ways, 0, 2);
  tcase_add_loop_test (tests, a_stopped_solver_shows_that_sweep_and_its_residual, 0, 2);
  if (test_scope () == SCOPE_SMALL)
    return suite;
  tcase_add_test (tests, the_levels_can_be_walked_through);
  tcase_add_loop_test (tests, horn_schunck_is_as_taught_and_stops_on_convergence, 0, 2);
  tcase_add_loop_test (tests, shapes_agree_and_runs_repeat, 0, 4);
  tcase_add_loop_test (tests, tiny_frames_and_extreme_settings_give_finite_flow, 0, 2);
  tcase_add_test (tests, clsplit_gives_the_same_flow);
  tcase_add_loop_test (tests, finds_known_motion, 0, n_settings);
  tcase_add_loop_test (tests, reads_luma_from_every_format, 0, test_count (0, 1, N_FORMATS));
  tcase_add_loop_test (tests, warps_stop_on_convergence, 0, 2);
  tcase_add_loop_test (tests, hard_frames_spoil_nothing_after_them, 0, n_settings);
  tcase_add_test (tests, a_frame_too_large_is_an_error);
  tcase_add_test (tests, a_second_filter_launches_nothing_for_the_same_flow);
  tcase_add_test (tests, small_levels_take_few_launches_on_a_gpu);
  tcase_add_test (tests, fields_stay_apart);
  tcase_add_test (tests, takes_the_previous_frame_from_clhistory);
  return suite;
}

TEST_MAIN (flow);
