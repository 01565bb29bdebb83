/* cladapt: its governor on a simulated clock, and the element on a device that is slowed down. */
#include "tests/fixtures/fake-devices.h"
#include "tests/harness/compare.h"

#include "elements/split/governor.h"

#include <gst/app/app.h>
#include <gst/opencl/opencl.h>
#include <math.h>

#define FRAME 0.04

typedef struct {
  Governor governor;
  double now, lateness;
  int steps;
} Simulation;

/* Runs a stream whose frames cost @load frame times at full size, and @fixed more at any, with a
 * tenth of noise. Returns the greatest lateness of a frame, in frames. */
static double
simulate (Simulation *run, double seconds, double load, double fixed)
{
  Governor *governor = &run->governor;
  double latest = 0;

  for (double end = run->now + seconds; run->now < end;) {
    Step before = governor->now;
    double cost =
        FRAME * (fixed + load / pow (before.divisor, 2)) * test_random_double (0.95, 1.05);

    latest = MAX (latest, cost / FRAME);
    run->now += MAX (cost, before.stride * FRAME);
    if (governor->wanted.divisor != before.divisor)
      governor_take_size (governor);
    else
      governor_note (governor, cost, FRAME, run->now);
    run->steps += governor->now.divisor != before.divisor || governor->now.stride != before.stride;
  }
  return latest;
}

GST_START_TEST (four_times_the_work_is_held_after_two_seconds)
{
  Simulation run = { 0 };
  const Step *step = &run.governor.now;

  governor_init (&run.governor, __i__);
  simulate (&run, 2, 4, 0.1);
  fail_unless (simulate (&run, 60, 4, 0.1) < MIN (step->stride, 3));
  fail_unless (__i__ != PREFER_RESOLUTION || step->stride == 1);
  fail_unless (__i__ != PREFER_RATE || (step->stride == 3 && step->divisor == 1.5));
  fail_unless (__i__ != PREFER_BALANCED || (step->stride > 1 && step->divisor > 1));

  simulate (&run, 5, 0.3, 0.1);
  fail_unless (step->stride == 1 && step->divisor == 1);
}
GST_END_TEST;

GST_START_TEST (a_steady_load_does_not_flap)
{
  for (int i = 0; i < 300; i++) {
    double load = exp (test_random_double (-1, 4)), fixed = test_random_double (0, 1);
    Simulation run = { 0 };

    governor_init (&run.governor, i % (ONLY_RATE + 1));
    simulate (&run, 60, load, fixed);
    run.steps = 0;
    simulate (&run, 300, load, fixed);
    fail_unless (run.steps <= 2, "%d steps at a load of %g + %g", run.steps, load, fixed);
    fail_unless (run.governor.overloaded ||
        fixed + load / pow (run.governor.now.divisor, 2) < 1.06 * run.governor.now.stride);
  }
}
GST_END_TEST;

/* A live stream of a texture that moves right by SPEED, whose frames last DURATION. */
enum { WIDTH = 256, HEIGHT = 128, SPEED = 2 };
#define DURATION (2 * GST_MSECOND)

typedef struct {
  Stream *stream;
  GMutex lock;
  int width;    /* of the last step */
  guint builds; /* until then */
  guint interval, infos, warnings, frames;
} Live;

static void
note_message (GstBus *bus, GstMessage *message, Live *live)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&live->lock);

  live->infos += GST_MESSAGE_TYPE (message) == GST_MESSAGE_INFO;
  live->warnings += GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING;
  if (!gst_message_has_name (message, "cladapt"))
    return;
  live->builds = spy_count ("clBuildProgram");
  gst_structure_get (gst_message_get_structure (message), "width", G_TYPE_INT, &live->width,
      "interval", G_TYPE_UINT, &live->interval, NULL);
}

static Picture *
new_texture (guint frame)
{
  Picture *picture = picture_new_random (GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);

  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      double u = x - (double) SPEED * frame;

      picture->planes[0].samples[y * WIDTH + x] =
          round (128 + 50 * sin (u / 23 + sin (y / 17.0)) + 50 * sin (y / 13.0 + u / 41));
    }
  }
  return picture;
}

static void
start_live (Live *live, const char *description, gboolean is_live)
{
  g_autoptr (GstBus) bus = NULL;

  *live = (Live){ stream_new (description), .width = WIDTH, .interval = 1 };
  bus = gst_element_get_bus (live->stream->pipeline);
  g_signal_connect (bus, "sync-message", G_CALLBACK (note_message), live);
  g_object_set (live->stream->source, "is-live", is_live, NULL);
  spy_slow_down (fake_device (0), 20 * GST_TIME_AS_USECONDS (DURATION));
}

/* The timestamps lie far ahead, so no frame is skipped for being late. */
static GstClockTime
push_only (Live *live, GstBufferFlags flags)
{
  g_autoptr (Picture) picture = new_texture (live->frames);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture->info);
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, picture->info.size, NULL);
  GstClockTime time = 3600 * GST_SECOND + live->frames++ * DURATION;

  gst_caps_set_simple (
      caps, "framerate", GST_TYPE_FRACTION, (int) (GST_SECOND / DURATION), 1, NULL);
  picture_write (picture, buffer, GST_MAP_WRITE);
  GST_BUFFER_PTS (buffer) = time;
  GST_BUFFER_FLAG_SET (buffer, flags);
  stream_push_buffer (live->stream, buffer, caps);
  return time;
}

static GstSample *
push_frame (Live *live)
{
  GstClockTime time = push_only (live, 0);
  GstSample *sample = stream_pull (live->stream, NULL);

  fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (sample)), time);
  return sample;
}

/* Returns the first frame at a lower resolution. */
static GstSample *
await_smaller (Live *live)
{
  for (;;) {
    GstSample *sample = push_frame (live);

    if (live->width < WIDTH)
      return sample;
    gst_sample_unref (sample);
  }
}

GST_START_TEST (a_step_keeps_lengths_and_compiles_elsewhere)
{
  double error = 0;
  Live live;

  start_live (&live, "cladapt prefer=resolution filters=\"clgaussian sigma=16\"", TRUE);
  gst_sample_unref (push_frame (&live));
  spy_hold ("clBuildProgram", NULL);
  while (!spy_is_holding ())
    gst_sample_unref (push_frame (&live));
  for (int i = 0; i < 20; i++)
    gst_sample_unref (push_frame (&live));
  fail_unless (live.width == WIDTH && live.interval > 1);
  spy_hold (NULL, NULL);

  g_autoptr (GstSample) sample = await_smaller (&live);
  fail_unless_equals_int (spy_count ("clBuildProgram"), live.builds);
  g_autoptr (Picture) found = picture_from_sample (sample);
  g_autoptr (Picture) input = new_texture (live.frames - 1);
  g_autoptr (Picture) wanted = filter_picture ("clgaussian sigma=16", input, LAYOUT_DEFAULT);
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    error += fabs (found->planes[0].samples[i] - wanted->planes[0].samples[i]) / (WIDTH * HEIGHT);
  /* An unscaled sigma would leave a flat grey, about 25 codes off. */
  fail_unless (error < 5, "at a width of %d, the mean error is %g", live.width, error);
  stream_free (live.stream);
}
GST_END_TEST;

/* Grey is far from the screen's green, so the key only adds alpha. */
GST_START_TEST (a_filter_may_change_the_format_at_a_lower_resolution)
{
  double errors[2] = { 0 };
  Live live;

  start_live (
      &live, "cladapt prefer=resolution filters=clchromakey ! video/x-raw,format=RGBA", TRUE);
  g_autoptr (GstSample) sample = await_smaller (&live);
  g_autoptr (Picture) found = picture_from_sample (sample);
  g_autoptr (Picture) input = new_texture (live.frames - 1);

  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    errors[0] += fabs (found->planes[1].samples[i] - input->planes[0].samples[i]);
    errors[1] += fabs (found->planes[3].samples[i] - 255);
  }
  fail_unless (errors[0] < 10 * WIDTH * HEIGHT && errors[1] == 0,
      "at a width of %d, the errors add up to %g in green and %g in alpha", live.width, errors[0],
      errors[1]);
  stream_free (live.stream);
}
GST_END_TEST;

GST_START_TEST (flow_counts_the_pixels_and_frames_of_the_stream)
{
  Live live;
  double sum = 0;
  guint width, height;

  start_live (
      &live, "cladapt filters=\"clopticalflow method=multiscale levels=3 display=none\"", TRUE);
  spy_slow_down (fake_device (0), 500); /* a flow has many launches */
  g_autoptr (GstSample) sample = await_smaller (&live);
  GstBuffer *vectors = gst_cl_buffer_get_flow (gst_sample_get_buffer (sample), &width, &height);

  fail_unless (vectors && width == WIDTH && height == HEIGHT);
  for (int x = WIDTH / 4; x < 3 * WIDTH / 4; x++) {
    float u;

    gst_buffer_extract (vectors, 2 * sizeof u * (HEIGHT / 2 * WIDTH + x), &u, sizeof u);
    sum += u;
  }
  fail_unless (fabs (2 * sum / WIDTH - SPEED) < 0.5, "the speed is %g", 2 * sum / WIDTH);
  stream_free (live.stream);
}
GST_END_TEST;

GST_START_TEST (an_unscalable_filter_repeats_frames_and_warns_once)
{
  g_autoptr (Picture) last = NULL;
  guint changes = 0;
  Live live;

  start_live (&live, "cladapt filters=\"clflip video-direction=horiz\"", TRUE);
  for (int i = 0; i < 10; i++)
    gst_sample_unref (push_frame (&live));
  for (int i = 0; i <= 32; i++) {
    g_autoptr (GstSample) sample = push_frame (&live);
    Picture *found = picture_from_sample (sample);

    changes += last && last->planes[0].samples[0] != found->planes[0].samples[0];
    g_clear_pointer (&last, picture_free);
    last = found;
  }
  fail_unless (live.width == WIDTH && live.interval == 8);
  fail_unless_equals_int (changes, 4);
  fail_unless (live.infos == 1 && live.warnings == 1);
  stream_free (live.stream);
}
GST_END_TEST;

static GstPadProbeReturn
read_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  guint8 byte;

  gst_buffer_extract (probe->data, 0, &byte, 1);
  return GST_PAD_PROBE_OK;
}

/* Each input's first output is an input as it is, and only its second takes time. */
GST_START_TEST (all_outputs_of_an_input_count_as_its_time)
{
  Live live;

  start_live (&live, "cladapt filters=\"clinterpolate quality=fast\"", TRUE);
  spy_slow_down (fake_device (0), 500); /* a flow has many launches */
  g_autoptr (GstPad) pad = gst_element_get_static_pad (live.stream->sink, "sink");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, read_frame, NULL, NULL);
  for (int i = 0; i < 6; i++)
    push_only (&live, 0);
  stream_finish (live.stream, NULL);
  fail_unless (live.interval > 1);
  stream_free (live.stream);
}
GST_END_TEST;

/* At an interval of 8, these lie so that at least one of each pair would be skipped. */
enum { FIRST_MARKED = 40, FIRST_RESTARTED = 80, PAIR_APART = 17 };

static GstPadProbeReturn
restart_stream (GstPad *pad, GstPadProbeInfo *probe, gpointer count)
{
  int frame = (*(int *) count)++;

  if (frame == FIRST_RESTARTED || frame == FIRST_RESTARTED + PAIR_APART)
    gst_pad_push_event (pad, gst_event_new_stream_start (frame % 2 ? "odd" : "even"));
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (skipping_hides_no_break_from_a_window)
{
  int count = 0, marked = 0, firsts = 0;
  Live live;

  start_live (&live, "cladapt filters=\"cldeinterlace mode=interlaced fields=first\"", TRUE);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (live.stream->source, "src");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, restart_stream, &count, NULL);
  for (int i = 0; i <= FIRST_RESTARTED + PAIR_APART; i++)
    push_only (
        &live, i == FIRST_MARKED || i == FIRST_MARKED + PAIR_APART ? GST_BUFFER_FLAG_DISCONT : 0);
  gst_app_src_end_of_stream (GST_APP_SRC (live.stream->source));
  for (GstSample *sample; (sample = stream_pull (live.stream, NULL)); gst_sample_unref (sample)) {
    GstBuffer *buffer = gst_sample_get_buffer (sample);
    guint64 frame = (GST_BUFFER_PTS (buffer) - 3600 * GST_SECOND) / DURATION;

    marked += frame >= FIRST_MARKED && frame < FIRST_RESTARTED && GST_BUFFER_IS_DISCONT (buffer);
    firsts += frame == FIRST_RESTARTED || frame == FIRST_RESTARTED + PAIR_APART;
  }
  fail_unless_equals_int (live.interval, 8);
  fail_unless_equals_int (marked, 2);
  fail_unless_equals_int (firsts, 2);
  stream_free (live.stream);
}
GST_END_TEST;

GST_START_TEST (an_unclocked_stream_has_full_quality)
{
  g_autoptr (Stream) plain = stream_new ("clflip video-direction=horiz");
  Live live;

  start_live (&live, "cladapt filters=\"clflip video-direction=horiz\"", FALSE);
  for (guint i = 0; i < 10; i++) {
    g_autoptr (GstSample) sample = push_frame (&live);
    g_autoptr (Picture) found = picture_from_sample (sample);
    g_autoptr (Picture) input = new_texture (i);
    g_autoptr (Picture) wanted = stream_filter (plain, input, LAYOUT_DEFAULT);

    assert_picture_equal (wanted, found, "frame %u", i);
  }
  fail_unless_equals_int (live.interval, 1);
  stream_free (live.stream);
}
GST_END_TEST;

static Suite *
adapt_suite (void)
{
  Suite *suite = suite_create ("adapt");
  TCase *tests = test_case_new (suite);

  tcase_add_checked_fixture (tests, fake_devices_set_up, NULL);
  tcase_add_loop_test (tests, four_times_the_work_is_held_after_two_seconds, 0, ONLY_RATE);
  tcase_add_test (tests, a_steady_load_does_not_flap);
  tcase_add_test (tests, a_step_keeps_lengths_and_compiles_elsewhere);
  tcase_add_test (tests, an_unscalable_filter_repeats_frames_and_warns_once);
  tcase_add_test (tests, an_unclocked_stream_has_full_quality);
  if (test_scope () >= SCOPE_LARGE) {
    tcase_add_test (tests, a_filter_may_change_the_format_at_a_lower_resolution);
    tcase_add_test (tests, all_outputs_of_an_input_count_as_its_time);
    tcase_add_test (tests, skipping_hides_no_break_from_a_window);
    tcase_add_test (tests, flow_counts_the_pixels_and_frames_of_the_stream);
  }
  return suite;
}

TEST_MAIN (adapt);
