/* Tests clopticalflow's outputs: its visualizations, its meta, and clfloenc's files. */
#include "tests/fixtures/flow-scene.h"
#include "tests/reference/samples.h"
#include "tests/fixtures/scratch.h"
#include "tests/harness/pipeline.h"
#include "tests/spy/spy.h"

#include <glib/gstdio.h>
#include <math.h>

#define QUICK "clopticalflow method=horn-schunck iterations=12 epsilon=0 "
#define SMALL_GREY "format=GRAY8,width=35,height=21"

static const Scene spin = { "spin", .turn = 0.08 };

/* Baker et al.'s table, built run by run from one primary or secondary colour to the next. */
static double
middlebury_entry (int index, int channel)
{
  static const int lengths[] = { 15, 6, 4, 11, 13, 6 };
  static const char corners[][4] = { "100", "110", "010", "011", "001", "101", "100" };
  int run = 0;

  for (index %= 55; index >= lengths[run]; run++)
    index -= lengths[run];
  return corners[run][channel] - '0' +
      (double) (corners[run + 1][channel] - corners[run][channel]) * index / lengths[run];
}

static double
middlebury (double u, double v, int channel)
{
  double speed = hypot (u, v), hue = (atan2 (-v, -u) / G_PI + 1) / 2 * 54, part = fmod (hue, 1);
  double full = (1 - part) * middlebury_entry ((int) hue, channel) +
      part * middlebury_entry ((int) hue + 1, channel);

  if (fabs (speed - 1) < 1e-4 || fabs (v) < 1e-4 * u)
    return NAN; /* the wheel jumps here */
  return speed <= 1 ? 1 - speed * (1 - full) : 0.75 * full;
}

static double
ipol (double u, double v, int channel)
{
  double speed = fmin (hypot (u, v), 1), sixths = (atan2 (v, -u) + G_PI) * 3 / G_PI;
  double k = fmod (5 - 2 * channel + sixths, 6);

  return speed * (1 - speed * CLAMP (fmin (k, 4 - k), 0, 1));
}

static GstSample *
push_frame (Stream *stream, const Scene *scene, int time, const char *fields)
{
  g_autoptr (Picture) picture = scene_draw (scene, time, "%s", fields);

  stream_push (stream, picture, layout_random ());
  return stream_pull (stream, NULL);
}

static GstSample *
push_pair (Stream *stream, const Scene *scene, const char *fields)
{
  gst_sample_unref (push_frame (stream, scene, 0, fields));
  return push_frame (stream, scene, 1, fields);
}

#define COLOUR "format=RGB,width=35,height=33"

GST_START_TEST (wheels_have_their_colours)
{
  const gboolean is_ipol = __i__ % 2;
  g_autoptr (Stream) stream = NULL;
  g_autoptr (GstSample) sample = NULL;
  g_autoptr (Picture) found = NULL;
  g_autoptr (Picture) wanted = NULL;
  g_autoptr (Flow) flow = NULL;

  test_use_variant (__i__ + __i__ / 2);
  stream = stream_new (is_ipol ? QUICK "max-flow=0.75 display=ipol" : QUICK "max-flow=0.75");
  sample = push_pair (stream, &spin, __i__ < 4 ? COLOUR : COLOUR ",interlace-mode=interleaved");
  flow = flow_from_buffer (gst_sample_get_buffer (sample));
  found = picture_from_sample (sample);
  wanted = picture_copy (found);
  for (gsize i = 0; i < 3 * plane_size (wanted->planes); i++)
    wanted->planes[i % 3].samples[i / 3] = 255 *
        (is_ipol ? ipol : middlebury) (
            flow->pairs[i / 3 * 2] / 0.75, flow->pairs[i / 3 * 2 + 1] / 0.75, (int) (i % 3));
  assert_picture_near (wanted, found, 1, "the wheel");
}
GST_END_TEST;

static gboolean
is_inked (const Picture *picture, int x, int y)
{
  return SAMPLE (&picture->planes[0], x, y) - SAMPLE (&picture->planes[2], x, y) > 100;
}

GST_START_TEST (arrows_point_along_the_flow)
{
  const Scene right = { "right", .dx = 0.8 };
  g_autoptr (Stream) stream = NULL;
  g_autoptr (GstSample) sample = NULL;
  g_autoptr (Picture) video = scene_draw (&right, 1, COLOUR);
  g_autoptr (Picture) found = NULL;
  int barbs[2] = { 0 };

  test_use_variant (__i__);
  stream = stream_new (QUICK "iterations=40 display=arrows max-flow=0.1");
  sample = push_pair (stream, &right, COLOUR);
  found = picture_from_sample (sample);
  /* The second cell of the second row has its centre at 24, 24. */
  for (int x = 16; x < 32; x++) {
    fail_unless (abs (x - 24) > 2 || is_inked (found, x, 24), "no shaft at %d", x);
    barbs[x > 24] += is_inked (found, x, 22) + is_inked (found, x, 26);
    fail_unless (SAMPLE (found->planes, x, 16) == SAMPLE (video->planes, x, 16));
  }
  fail_unless (barbs[1] > barbs[0]);
}
GST_END_TEST;

/* The scale that a Middlebury picture was drawn on: its darkest channel is 1 - speed / scale. */
static double
push_and_get_scale (Stream *stream, const Scene *scene, int time)
{
  g_autoptr (GstSample) sample = push_frame (stream, scene, time, COLOUR);
  g_autoptr (Picture) picture = picture_from_sample (sample);
  g_autoptr (Flow) flow = flow_from_buffer (gst_sample_get_buffer (sample));
  double speeds = 0, shares = 0;

  for (gsize i = 0; i < plane_size (picture->planes); i++) {
    double darkest = fmin (picture->planes[0].samples[i],
        fmin (picture->planes[1].samples[i], picture->planes[2].samples[i]));

    if (darkest > 0) {
      speeds += hypotf (flow->pairs[2 * i], flow->pairs[2 * i + 1]);
      shares += 1 - darkest / 255;
    }
  }
  return speeds / shares;
}

GST_START_TEST (the_scale_adapts_smoothly)
{
  const Scene fast = { "fast", .dx = 3 }, slow = { "slow", .dx = 1 }, cut = { .texture = 1 };
  g_autoptr (Stream) stream = stream_new ("clopticalflow quality=fast");
  double scale;

  push_and_get_scale (stream, &fast, 0);
  scale = push_and_get_scale (stream, &fast, 1);
  fail_unless (fabs (scale - 1.5 * 3) < 0.2, "the first scale is %g", scale);
  push_and_get_scale (stream, &cut, 0);
  push_and_get_scale (stream, &slow, 0);
  for (int time = 1; time < 40; time++) {
    double next = push_and_get_scale (stream, &slow, time);

    fail_unless (fabs (log (next / scale)) < (time == 1 ? 0.33 : 0.12),
        "the scale jumps from %g to %g in frame %d", scale, next, time);
    scale = next;
  }
  fail_unless (fabs (scale - 1.5) < 0.15, "the last scale is %g", scale);
}
GST_END_TEST;

GST_START_TEST (the_adapting_scale_runs_in_both_shapes)
{
  g_autoptr (Stream) stream = NULL;
  g_autoptr (GstSample) still = NULL;
  g_autoptr (Picture) white = NULL;

  test_use_variant (__i__);
  stream = stream_new (QUICK);
  still = push_frame (stream, &spin, 0, COLOUR);
  white = picture_from_sample (still);
  for (gsize i = 0; i < 3 * plane_size (white->planes); i++)
    fail_unless (white->planes[i % 3].samples[i / 3] == 255);
  fail_unless (fabs (push_and_get_scale (stream, &(Scene){ .dx = 0.2 }, 1) - 1) < 0.05);
}
GST_END_TEST;

GST_START_TEST (display_none_keeps_the_picture)
{
  g_autoptr (Picture) picture = picture_new_random_with (SMALL_GREY);
  g_autoptr (Picture) found = filter_picture (QUICK "display=none", picture, layout_random ());

  assert_picture_equal (picture, found, "display=none");
}
GST_END_TEST;

GST_START_TEST (the_meta_outlives_other_elements_and_the_pipeline)
{
  Stream *plain = stream_new (QUICK "display=none");
  Stream *changed =
      stream_new ("clopticalflow method=horn-schunck iterations=1 display=none ! " QUICK
                  "display=none ! queue ! videoconvert ! videoscale ! "
                  "video/x-raw,format=RGB,width=20,height=10");
  g_autoptr (Flow) wanted = flow_of_scene (plain, &spin, SMALL_GREY);
  g_autoptr (GstSample) sample = push_pair (changed, &spin, SMALL_GREY);
  g_autoptr (Flow) found = NULL;

  stream_free (plain);
  stream_free (changed);
  found = flow_from_buffer (gst_sample_get_buffer (sample));
  fail_unless (found->width == wanted->width && found->height == wanted->height);
  fail_unless (flow_distance (wanted, NULL) > 0 && flow_distance (wanted, found) == 0);
}
GST_END_TEST;

GST_START_TEST (files_hold_the_vectors)
{
  const gboolean skips = __i__;
  g_autoptr (Stream) plain = stream_new (QUICK "display=none");
  g_autoptr (Stream) stream = stream_new (
      skips ? QUICK "display=none ! clfloenc skip-first=true" : QUICK "display=none ! clfloenc");

  for (int time = 0; time < 3; time++) {
    g_autoptr (Picture) picture = scene_draw (&spin, time, SMALL_GREY);
    g_autoptr (Flow) flow = flow_push (plain, picture);
    gsize bytes = 2 * sizeof (float) * flow->width * flow->height;
    g_autoptr (GstSample) sample = NULL;
    GstBuffer *file;

    stream_push (stream, picture, LAYOUT_DEFAULT);
    if (skips && time == 0)
      continue;
    sample = stream_pull (stream, NULL);
    file = gst_sample_get_buffer (sample);
    fail_unless (gst_structure_has_name (
        gst_caps_get_structure (gst_sample_get_caps (sample), 0), "application/x-flo"));
    fail_unless_equals_uint64 (GST_BUFFER_PTS (file), time * STREAM_FRAME_DURATION);
    fail_unless_equals_uint64 (gst_buffer_get_size (file), 12 + bytes);
    fail_unless (gst_buffer_memcmp (file, 0, "PIEH\x23\0\0\0\x15\0\0\0", 12) == 0);
    fail_unless (gst_buffer_memcmp (file, 12, flow->pairs, bytes) == 0);
  }
}
GST_END_TEST;

GST_START_TEST (clfloenc_alone_says_what_to_add)
{
  g_autoptr (Stream) stream = stream_new (__i__ ? "clfloenc skip-first=true" : "clfloenc");
  g_autoptr (Picture) picture = picture_new_random_with (SMALL_GREY);
  g_autoptr (GError) error = NULL;

  stream_push (stream, picture, LAYOUT_DEFAULT);
  fail_if (stream_pull (stream, &error));
  fail_unless (error && strstr (error->message, "Add clopticalflow"));
}
GST_END_TEST;

/* Neither the vectors nor the result of the convergence test may be downloaded. */
GST_START_TEST (a_steady_frame_allocates_nothing_and_downloads_only_its_picture)
{
  Stream *stream;

  g_setenv ("GST_CL_TRANSFER", "copy", TRUE);
  stream = stream_new ("clopticalflow");
  for (int time = 0; time < 16; time++) {
    g_autoptr (GstSample) sample = NULL;

    if (time == 12)
      spy_reset ();
    sample = push_frame (stream, &spin, time, COLOUR);
    picture_free (picture_from_sample (sample));
  }
  fail_unless_equals_int (spy_count ("clCreateBuffer"), 0);
  fail_unless_equals_int (spy_count ("clBuildProgram"), 0);
  fail_unless_equals_int (spy_count ("clFinish"), 0);
  fail_unless_equals_int (spy_count ("clEnqueueReadBuffer"), 4);
  stream_free (stream);
  assert_all_released ("after clopticalflow");
}
GST_END_TEST;

static void
run_to_the_end (GstElement *pipeline)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstMessage) message = NULL;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  message = gst_bus_timed_pop_filtered (bus, 300 * GST_SECOND, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  fail_unless (message, "the pipeline hangs");
  fail_unless (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS, "%s",
      gst_structure_to_string (gst_message_get_structure (message)));
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_object_unref (pipeline);
}

/* The words of the manual's launch line that has x264enc in it. */
static GStrv
read_launch_line (void)
{
  g_autofree char *path = g_build_filename (g_getenv ("GST_CL_TEST_DOCS"), "optical-flow.md", NULL);
  g_autoptr (GRegex) line = g_regex_new ("gst-launch-1.0 ([^`]*x264enc[^`]*)```", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *page = NULL;
  g_autofree char *text = NULL;
  GStrv words = NULL;

  fail_unless (g_file_get_contents (path, &page, NULL, NULL), "GST_CL_TEST_DOCS is not docs/");
  fail_unless (g_regex_match (line, page, 0, &match));
  text = g_match_info_fetch (match, 1);
  fail_unless (g_shell_parse_argv (text, NULL, &words, NULL));
  return words;
}

GST_START_TEST (the_manual_writes_files_and_a_video_from_a_long_clip)
{
  g_auto (GStrv) words = read_launch_line ();
  g_autofree char *home = g_get_current_dir ();
  g_autoptr (GPtrArray) files = NULL;

  test_require_elements (WORDS ("x264enc", "avdec_h264", "mp4mux"));
  fail_if (g_chdir (scratch_path (".")));
  run_to_the_end (gst_parse_launch ("videotestsrc num-buffers=120 horizontal-speed=2 ! "
                                    "video/x-raw,format=I420,width=64,height=48 ! x264enc ! "
                                    "mp4mux ! filesink location=my-clip.mp4",
      NULL));
  run_to_the_end (gst_parse_launchv ((const char **) words, NULL));
  files = files_in (".");
  fail_unless_equals_int (files->len, 2 + 119);
  fail_unless (g_file_test ("flow0118.flo", G_FILE_TEST_EXISTS));
  /* Only a whole video of this size gives as many bytes. */
  run_to_the_end (gst_parse_launch ("filesrc location=both.mp4 ! decodebin ! videoconvert ! "
                                    "video/x-raw,format=GRAY8,width=1280,height=360 ! "
                                    "videoscale ! video/x-raw,width=4,height=1 ! "
                                    "filesink location=frames",
      NULL));
  GStatBuf frames;
  fail_if (g_stat ("frames", &frames));
  fail_unless_equals_int64 (frames.st_size, (gint64) 120 * 4);
  fail_if (g_chdir (home));
}
GST_END_TEST;

static Suite *
flow_output_suite (void)
{
  Suite *suite = suite_create ("flow-output");
  TCase *tests = test_case_new (suite);

  scratch_add_to (tests);
  tcase_add_loop_test (tests, clfloenc_alone_says_what_to_add, 0, 2);
  if (test_scope () == SCOPE_SMALL)
    return suite;
  tcase_add_loop_test (tests, wheels_have_their_colours, 0, test_count (0, 2, 6));
  tcase_add_loop_test (tests, the_adapting_scale_runs_in_both_shapes, 0, test_count (0, 1, 2));
  tcase_add_loop_test (tests, arrows_point_along_the_flow, 0, test_count (0, 1, 2));
  tcase_add_test (tests, the_scale_adapts_smoothly);
  tcase_add_test (tests, a_steady_frame_allocates_nothing_and_downloads_only_its_picture);
  tcase_add_test (tests, display_none_keeps_the_picture);
  tcase_add_test (tests, the_meta_outlives_other_elements_and_the_pipeline);
  tcase_add_loop_test (tests, files_hold_the_vectors, 0, 2);
  tcase_add_test (tests, the_manual_writes_files_and_a_video_from_a_long_clip);
  return suite;
}

TEST_MAIN (flow_output);
