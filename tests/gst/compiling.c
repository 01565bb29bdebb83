/* Compiling stalls nobody else: not another stream, not a stop, and not a stream that plays. */
#include "tests/fixtures/live-code.h"
#include "tests/spy/spy.h"

#include <gst/controller/gstdirectcontrolbinding.h>
#include <gst/controller/gstinterpolationcontrolsource.h>

#define BLUR "clgaussian name=blur sigma=1 ! clsepia"
#define WIDER_BLUR "clgaussian sigma=2 ! clsepia"

/* Each driver compiles in one of these. */
static const char *const compiling_calls[] = { "clBuildProgram", "clCreateKernel" };

static Picture *
noise (void)
{
  return picture_new_random (GST_VIDEO_FORMAT_I420, 64, 48);
}

static void
await_hold (void)
{
  while (!spy_is_holding ())
    g_usleep (1000);
}

GST_START_TEST (another_stream_runs_during_a_build)
{
  g_autoptr (Picture) input = noise ();
  g_autoptr (Stream) running = stream_new ("clgamma gamma=2");
  g_autoptr (Stream) starting = stream_new (BLUR);
  g_autoptr (Picture) wanted = stream_filter (running, input, LAYOUT_DEFAULT);

  spy_hold (compiling_calls[__i__], NULL);
  stream_push (starting, input, LAYOUT_DEFAULT);
  await_hold ();
  for (int i = 0; i < 20; i++) {
    g_autoptr (Picture) found = stream_filter (running, input, LAYOUT_DEFAULT);

    assert_picture_equal (wanted, found, "during the other stream's build");
  }
  spy_hold (NULL, NULL);
  picture_free (stream_pull_picture (starting));
}
GST_END_TEST;

GST_START_TEST (a_stop_does_not_wait_for_the_compiler)
{
  Stream *stream = stream_new (__i__ ? "clsplit filters=clsepia" : BLUR);
  g_autoptr (Picture) input = noise ();

  spy_hold ("clBuildProgram", NULL);
  stream_push (stream, input, LAYOUT_DEFAULT);
  await_hold ();
  gst_element_set_state (stream->pipeline, GST_STATE_NULL);
  fail_unless_equals_int (g_async_queue_length (stream->errors), 0);
  stream_free (stream);
  spy_hold (NULL, NULL);
  assert_all_released ("a stop during a build");
}
GST_END_TEST;

GST_START_TEST (streams_that_start_together_share_a_build)
{
  g_autoptr (Picture) input = noise ();
  Stream *streams[4];

  spy_reset ();
  spy_hold ("clBuildProgram", NULL);
  for (guint i = 0; i < G_N_ELEMENTS (streams); i++) {
    streams[i] = stream_new ("clsepia");
    stream_push (streams[i], input, LAYOUT_DEFAULT);
  }
  await_hold ();
  g_usleep (G_USEC_PER_SEC / 10);
  spy_hold (NULL, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (streams); i++)
    picture_free (stream_pull_picture (streams[i]));
  fail_unless_equals_int (spy_count ("clBuildProgram"), 1);
  fail_unless_equals_int (spy_count ("clCreateKernel"), 1);
  for (guint i = 0; i < G_N_ELEMENTS (streams); i++)
    stream_free (streams[i]);
}
GST_END_TEST;

/* On NVIDIA a background build is done once more, in a context of its own: see precompile.h. */
static guint
count_programs (void)
{
  return spy_count ("clBuildProgram") - spy_count ("clCreateContext");
}

/* Returns a stream that is playing against its clock, and in which no frame is ever late. */
static Stream *
start_clocked (const char *chain, const Picture *input)
{
  Stream *stream = stream_new (chain);

  g_object_set (stream->sink, "sync", TRUE, "ts-offset", -1000 * GST_SECOND, NULL);
  picture_free (stream_filter (stream, input, LAYOUT_DEFAULT));
  gst_element_get_state (stream->pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  return stream;
}

static const struct {
  const char *chain, *before, *property;
} changes[] = {
  { BLUR, BLUR, "blur::sigma" },
  { "clgaussian name=blur sigma=0 ! clsepia", "clsepia", "blur::sigma" },
  { "clsplit name=split filters=\"" BLUR "\"", BLUR, "split::blur::sigma" },
};

GST_START_TEST (a_value_set_by_hand_takes_over_when_its_kernel_is_ready)
{
  g_autoptr (Picture) input = noise ();
  g_autoptr (Picture) before = filter_picture (changes[__i__].before, input, LAYOUT_DEFAULT);
  g_autoptr (Picture) after = filter_picture (WIDER_BLUR, input, LAYOUT_DEFAULT);
  g_autoptr (Stream) stream = start_clocked (changes[__i__].chain, input);

  spy_reset ();
  spy_hold ("clBuildProgram", NULL);
  gst_child_proxy_set (GST_CHILD_PROXY (stream->pipeline), changes[__i__].property, 2.0, NULL);
  for (int i = 0; i < 5 || !spy_is_holding (); i++) {
    g_autoptr (Picture) found = stream_filter (stream, input, LAYOUT_DEFAULT);

    assert_picture_equal (before, found, "while the compiler is held");
  }
  spy_hold (NULL, NULL);
  await_edit (stream, input, before, after);

  /* The kernel that was built is the fused one, and a value within its size class is immediate. */
  fail_unless_equals_int (count_programs (), 1);
  gst_child_proxy_set (GST_CHILD_PROXY (stream->pipeline), changes[__i__].property, 1.5, NULL);
  g_autoptr (Picture) next = stream_filter (stream, input, LAYOUT_DEFAULT);
  g_autoptr (Picture) wanted =
      filter_picture ("clgaussian sigma=1.5 ! clsepia", input, LAYOUT_DEFAULT);
  assert_picture_equal (wanted, next, "a value that needs no new kernel");
}
GST_END_TEST;

/* The flip goes ahead of the filters before it, in the background build as in the stream. */
GST_START_TEST (a_filter_before_a_flip_is_built_with_it)
{
  g_autoptr (Picture) input = noise ();
  g_autoptr (Picture) before =
      filter_picture ("clflip video-direction=horiz", input, LAYOUT_DEFAULT);
  g_autoptr (Picture) after =
      filter_picture ("clflip video-direction=horiz ! clsepia", input, LAYOUT_DEFAULT);
  g_autoptr (Stream) stream =
      start_clocked ("clsepia name=tone amount=0 ! clflip video-direction=horiz", input);

  spy_reset ();
  g_object_set (stream_element (stream, "tone"), "amount", 1.0, NULL);
  await_edit (stream, input, before, after);
  fail_unless_equals_int (count_programs (), 1);
}
GST_END_TEST;

GST_START_TEST (a_pipeline_that_is_about_to_play_does_not_wait_either)
{
  g_autoptr (Picture) input = noise ();
  g_autoptr (Picture) before = filter_picture (BLUR, input, LAYOUT_DEFAULT);
  g_autoptr (Stream) stream = start_clocked (BLUR, input);
  GstElement *starved = gst_element_factory_make ("fakesink", NULL);
  GstState state;

  gst_bin_add (GST_BIN (stream->pipeline), starved);
  gst_element_sync_state_with_parent (starved);
  gst_element_get_state (stream->pipeline, &state, NULL, 0);
  fail_unless_equals_int (state, GST_STATE_PAUSED);

  g_object_set (stream_element (stream, "blur"), "sigma", 2.0, NULL);
  g_autoptr (Picture) found = stream_filter (stream, input, LAYOUT_DEFAULT);
  assert_picture_equal (before, found, "the first frame after the change");
}
GST_END_TEST;

GST_START_TEST (a_controller_and_an_unclocked_stream_wait_for_the_kernel)
{
  g_autoptr (Picture) input = noise ();
  g_autoptr (Picture) wanted = filter_picture (WIDER_BLUR, input, LAYOUT_DEFAULT);
  g_autoptr (Stream) stream = start_clocked (BLUR, input);
  GstObject *blur = GST_OBJECT (stream_element (stream, "blur"));
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();

  if (__i__) {
    gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source), 0, 2);
    gst_object_add_control_binding (
        blur, gst_direct_control_binding_new_absolute (blur, "sigma", source));
  } else {
    g_object_set (stream->sink, "sync", FALSE, NULL);
    g_object_set (blur, "sigma", 2.0, NULL);
  }
  g_autoptr (Picture) found = stream_filter (stream, input, LAYOUT_DEFAULT);
  assert_picture_equal (wanted, found, "the first frame after the change");
}
GST_END_TEST;

GST_START_TEST (an_edit_that_never_ends_is_refused)
{
  g_autoptr (Stream) stream =
      code_stream_new ("clkernel name=code", "float4 effect (Pixel p) { return at (p, 0, 0); }");
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);
  g_autoptr (Picture) halved = picture_times (input, 0.5);
  GstElement *code = stream_element (stream, "code");

  await_edit (stream, input, input, input);
  g_object_set (code, "source",
      "float4 effect (Pixel p) { float4 c = at (p, 0, 0); while (c.x < 2) c = sin (c); return c; }",
      NULL);
  await_warning (stream, input, input, "did not finish a frame");
  g_object_set (code, "source",
      "float4 effect (Pixel p) { float4 c = at (p, 0, 0); for (int i = 0; i < 1; i++) c.xyz *= "
      "0.5f; return c; }",
      NULL);
  await_edit (stream, input, input, halved);
}
GST_END_TEST;

static Suite *
compiling_suite (void)
{
  Suite *suite = suite_create ("compiling");
  TCase *tests = test_case_new (suite);

  tcase_add_loop_test (
      tests, another_stream_runs_during_a_build, 0, G_N_ELEMENTS (compiling_calls));
  tcase_add_loop_test (tests, a_stop_does_not_wait_for_the_compiler, 0, 2);
  tcase_add_test (tests, streams_that_start_together_share_a_build);
  tcase_add_loop_test (
      tests, a_value_set_by_hand_takes_over_when_its_kernel_is_ready, 0, G_N_ELEMENTS (changes));
  tcase_add_test (tests, a_filter_before_a_flip_is_built_with_it);
  tcase_add_test (tests, a_pipeline_that_is_about_to_play_does_not_wait_either);
  tcase_add_loop_test (tests, a_controller_and_an_unclocked_stream_wait_for_the_kernel, 0, 2);
  tcase_add_test (tests, an_edit_that_never_ends_is_refused);
  return suite;
}

TEST_MAIN (compiling);
