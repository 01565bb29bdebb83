/* What a frame costs in OpenCL calls: launches, transfers, builds and allocations. */
#include "tests/spy/spy.h"
#include "tests/harness/pipeline.h"

#define N_FRAMES 5

static Picture *
noise (void)
{
  return picture_new_random (GST_VIDEO_FORMAT_I420, 64, 48);
}

static void
filter_frames (Stream *stream, const Picture *picture, int n_frames)
{
  for (int i = 0; i < n_frames; i++)
    picture_free (stream_filter (stream, picture, LAYOUT_DEFAULT));
}

static const struct {
  const char *chain;
  guint least, most;
} launches[] = {
  { POINT_CHAIN, 1, 1 },
  { ENHANCE_CHAIN, 1, 3 },
  { "cllevels ! clgamma ! clgaussian sigma=0 ! cllaplace strength=0 ! clsepia amount=0", 0, 0 },
  { "cllevels contrast=1.1 ! clgaussian sigma=0 ! clgamma gamma=1.2 ! clsepia", 1, 1 },
  { "clupload ! " POINT_CHAIN " ! cldownload", 1, 1 },
  { "clsepia ! queue ! clsepia", 2, 2 },
};

GST_START_TEST (chain_takes_few_launches_and_one_round_trip)
{
  g_setenv ("GST_CL_TRANSFER", "copy", TRUE);
  g_autoptr (Stream) stream = stream_new (launches[__i__].chain);
  g_autoptr (Picture) picture = noise ();

  filter_frames (stream, picture, N_FRAMES);
  spy_reset ();
  filter_frames (stream, picture, N_FRAMES);

  guint found = spy_count ("clEnqueueNDRangeKernel");
  fail_unless (
      found >= launches[__i__].least * N_FRAMES && found <= launches[__i__].most * N_FRAMES,
      "%s: %u launches for %d frames", stream->description, found, N_FRAMES);
  fail_unless_equals_int (spy_count_commands () - found, found ? 2 * N_FRAMES : 0);
  fail_unless_equals_int (spy_count ("clFinish"), 0);
  fail_unless_equals_int (spy_count ("clBuildProgram"), 0);
}
GST_END_TEST;

static const struct {
  const char *element, *property;
  double values[4]; /* the second value is the neutral one */
} fades[] = {
  { "cllevels0", "brightness", { -0.1, 0, 0.3, 0 } },
  { "cllevels0", "contrast", { 1.7, 1, 0.5, 1.1 } },
  { "clgamma0", "gamma", { 2.2, 1, 0.5, 1.2 } },
  { "clgaussian0", "sigma", { 0.9, 0, 0.8, 1 } },
  { "cllaplace0", "strength", { 2, 0, 0.1, 0.5 } },
  { "clsepia0", "amount", { 0.5, 0, 0.2, 1 } },
};

GST_START_TEST (changes_and_fades_through_neutral_compile_nothing)
{
  g_autoptr (Stream) stream = stream_new (ENHANCE_CHAIN);
  g_autoptr (Picture) picture = noise ();
  g_autoptr (Picture) last = stream_filter (stream, picture, LAYOUT_DEFAULT);

  spy_reset ();
  for (gsize i = 0; i < G_N_ELEMENTS (fades); i++) {
    for (gsize step = 0; step < G_N_ELEMENTS (fades[i].values); step++) {
      double value = fades[i].values[step];

      g_object_set (stream_element (stream, fades[i].element), fades[i].property, value, NULL);
      g_autoptr (Picture) before = g_steal_pointer (&last);
      last = stream_filter (stream, picture, LAYOUT_DEFAULT);
      g_autofree char *change = picture_difference (before, last, 0);
      fail_unless (change != NULL, "%s=%g changed nothing", fades[i].property, value);
      fail_if (spy_count ("clCreateProgramWithSource"), "%s=%g compiled", fades[i].property, value);
    }
  }
  /* A build on a worker thread may have been asked for, and not yet begun. */
  g_clear_pointer (&stream, stream_free);
  fail_unless_equals_int (spy_count ("clCreateProgramWithSource"), 0);
}
GST_END_TEST;

typedef struct {
  guint64 settled; /* the frame from which nothing may grow */
  guint peak_objects;
} Steadiness;

static GstPadProbeReturn
reset_once_settled (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  Steadiness *steadiness = user_data;

  if (GST_PAD_PROBE_INFO_BUFFER (probe)->offset == steadiness->settled) {
    steadiness->peak_objects = spy_peak_objects ();
    spy_reset ();
  }
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (steady_state_allocates_nothing)
{
  int n_frames = test_count (0, 1000, 10000);
  Steadiness steadiness = { .settled = 50 };

  use_transfer (__i__);
  Pipeline *pipeline = pipeline_new (TEST_SOURCE " ! identity drop-allocation=%s ! " ENHANCE_CHAIN
                                                 " ! fakesink name=watched",
      n_frames, __i__ / N_TRANSFERS ? "true" : "false");
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (pipeline_element (pipeline, "watched"), "sink");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, reset_once_settled, &steadiness, NULL);

  g_autoptr (GPtrArray) frames = pipeline_finish (pipeline);
  fail_unless_equals_int (frames->len, n_frames);
  fail_unless_equals_int (spy_count ("clCreateBuffer"), 0);
  fail_unless_equals_int (spy_count ("clCreateKernel"), 0);
  /* How many events are alive at once depends on timing, but not on the stream's length. */
  fail_unless (spy_peak_objects () <= 2 * steadiness.peak_objects, "%u objects grew to %u",
      steadiness.peak_objects, spy_peak_objects ());
}
GST_END_TEST;

GST_START_TEST (a_slow_stream_allocates_nothing_either)
{
  g_autoptr (Stream) stream = stream_new (POINT_CHAIN);
  g_autoptr (Picture) picture = noise ();

  filter_frames (stream, picture, 1);
  for (int i = 0; i < 8; i++) {
    if (i == 5)
      spy_reset ();
    g_usleep (G_USEC_PER_SEC * 3 / 10);
    filter_frames (stream, picture, 1);
  }
  fail_unless_equals_int (spy_count ("clCreateBuffer"), 0);
}
GST_END_TEST;

GST_START_TEST (earlier_sizes_leave_no_memory_behind)
{
  g_autoptr (Stream) stream = stream_new (POINT_CHAIN);
  guint early_peak = 0;

  for (int size = 1; size <= 40; size++) {
    g_autoptr (Picture) picture = picture_new_random (GST_VIDEO_FORMAT_I420, 64, 16 * size);

    filter_frames (stream, picture, N_FRAMES);
    if (size == 4)
      early_peak = spy_peak_objects ();
  }
  ck_assert_uint_le (spy_peak_objects (), early_peak + 10);
}
GST_END_TEST;

static Suite *
costs_suite (void)
{
  Suite *suite = suite_create ("costs");
  TCase *tests = test_case_new (suite);

  tcase_add_loop_test (tests, chain_takes_few_launches_and_one_round_trip, 0,
      test_scope () == SCOPE_SMALL ? 1 : G_N_ELEMENTS (launches));
  if (test_scope () == SCOPE_SMALL)
    return suite;
  tcase_add_test (tests, changes_and_fades_through_neutral_compile_nothing);
  tcase_add_test (tests, a_slow_stream_allocates_nothing_either);
  tcase_add_test (tests, earlier_sizes_leave_no_memory_behind);
  tcase_add_loop_test (tests, steady_state_allocates_nothing, 0, 2 * N_TRANSFERS);
  return suite;
}

TEST_MAIN (costs);
