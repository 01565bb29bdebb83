/* Tests clcompositor: its pixels, its caps, its inputs coming and going, and what a layer costs. */
#include "tests/spy/spy.h"
#include "tests/harness/pipeline.h"
#include "tests/reference/compose.h"

#include <gst/app/app.h>
#include <math.h>

#define HD "colorimetry=bt709,chroma-site=mpeg2"
#define NV12 "format=NV12," HD
#define FIELDS ",interlace-mode=interleaved"

static const char *const sources[] = { "source", "second" };

/* The stream's own source feeds sink_0. */
static Stream *
compositor_new (const char *settings, const char *output)
{
  g_autofree char *line =
      g_strdup_printf ("c.sink_0 appsrc name=second format=time max-bytes=0 ! c.sink_1 "
                       "clcompositor name=c %s ! capsfilter caps=\"video/x-raw,%s\"",
          settings, output);
  Stream *stream = stream_new (line);

  stream_start (stream);
  return stream;
}

static void
push_buffer (GstElement *source, GstBuffer *buffer, const Picture *picture, int index)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture->info);
  g_autoptr (GstSample) sample = NULL;

  GST_BUFFER_PTS (buffer) = index * STREAM_FRAME_DURATION;
  if (!GST_BUFFER_DURATION_IS_VALID (buffer))
    GST_BUFFER_DURATION (buffer) = STREAM_FRAME_DURATION;
  sample = gst_sample_new (buffer, caps, NULL, NULL);
  gst_buffer_unref (buffer);
  gst_app_src_push_sample (GST_APP_SRC (source), sample);
}

static void
push (Stream *stream, int input, const Picture *picture, int index)
{
  push_buffer (stream_element (stream, sources[input]),
      picture_to_buffer (picture, layout_random ()), picture, index);
}

static void
place (Stream *stream, int input, GstVideoRectangle box, double alpha)
{
  g_autofree char *name = g_strdup_printf ("sink_%d", input);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (stream_element (stream, "c"), name);

  g_object_set (
      pad, "xpos", box.x, "ypos", box.y, "width", box.w, "height", box.h, "alpha", alpha, NULL);
}

static Picture *
make_background (const GstVideoInfo *info, const char *name)
{
  Picture *picture = picture_new (info);

  for (int c = 0; c < picture->n_planes; c++) {
    Plane *plane = &picture->planes[c];
    gboolean shaded = c == 0 || (c < 3 && GST_VIDEO_INFO_IS_RGB (info));
    double zero, span,
        value = c == 3 ? !g_str_equal (name, "transparent") : shaded && g_str_equal (name, "white");

    conversion_get_scale (info, c, &zero, &span);
    for (int y = 0; y < plane->height; y++) {
      for (int x = 0; x < plane->width; x++)
        SAMPLE (plane, x, y) = shaded && g_str_equal (name, "checker")
            ? ((x / 8 + y / 8) % 2 ? 160 : 80) << (info->finfo->depth[0] - 8)
            : zero + span * value;
    }
  }
  return picture;
}

static GstVideoRectangle
random_box (int width, int height)
{
  return (GstVideoRectangle){ test_random_int (-20, width), test_random_int (-10, height),
    test_random_int (1, width + 20), test_random_int (1, height + 10) };
}

/* Each frame has other sizes and places, and after the first nothing is compiled. */
static void
check_layers (const char *const formats[3], gboolean aligned)
{
  static const char *const methods[] = { "bilinear", "bicubic", "nearest", "lanczos" };
  static const char *const backgrounds[] = { "checker", "transparent", "white", "black" };
  int width = aligned ? 160 : 2 * test_random_int (20, 80) + 1,
      height = aligned ? 36 : test_random_int (9, 35);
  g_autofree char *output = g_strdup_printf ("%s,width=%d,height=%d", formats[2], width, height);
  g_autoptr (Stream) stream = compositor_new ("", output);
  GObject *element = G_OBJECT (stream_element (stream, "c"));

  for (int i = 0; i < test_count (2, 12, 24); i++) {
    GstVideoRectangle boxes[2];
    g_autoptr (GPtrArray) layers = g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
    double alphas[] = { i % 3 ? 1 : 0.7123, i % 2 ? 1 : 0.4123 };

    gst_util_set_object_arg (element, "method", methods[i % 4]);
    gst_util_set_object_arg (element, "background", backgrounds[i / 3 % 4]);
    for (int n = 0; n < 2; n++) {
      /* No layer has two rows: their fields would share chroma, which either's alpha may weight. */
      int columns = i == 1 + n ? 1 : 2 * test_random_int (1, 50) + 1;
      int rows = i == 1 + n ? 1 : test_random_int (3, 30);
      Picture *layer = picture_new_random_with ("%s,width=%d,height=%d,framerate=25/1", formats[n],
          aligned ? 32 * test_random_int (1, 3) : columns,
          aligned ? 4 * test_random_int (1, 6) : rows);

      g_ptr_array_add (layers, layer);
      boxes[n] = i == 0
          ? (GstVideoRectangle){ 3 + n, 1 + 2 * n, layer->info.width, layer->info.height }
          : random_box (width, height);
      place (stream, n, boxes[n], alphas[n]);
      /* After new caps, the base class waits for a further frame. */
      push (stream, n, layer, 2 * i);
      push (stream, n, layer, 2 * i + 1);
    }

    g_autoptr (Picture) found = stream_pull_picture (stream);
    g_autoptr (Picture) wanted = make_background (&found->info, backgrounds[i / 3 % 4]);
    for (int n = 0; n < 2; n++) {
      round_picture (wanted);
      paint_picture (wanted, layers->pdata[n], boxes[n], alphas[n], methods[i % 4]);
    }
    /* Each layer is rounded, and dithered where it loses depth. */
    assert_picture_near (wanted, found, strstr (formats[1], "10LE") ? 2 : 1.51,
        "%s and %s on %s, frame %d", formats[0], formats[1], output, i);
    picture_free (stream_pull_picture (stream));
    if (i == 0)
      spy_reset ();
  }
  fail_unless_equals_int (spy_count ("clBuildProgram"), 0);
}

GST_START_TEST (test_layers)
{
  static const char *const cases[][3] = {
    { NV12, "format=RGBA", NV12 },
    { "format=BGRA", "format=BGRA", "format=BGRA" },
    { "format=A420," HD FIELDS, "format=A420," HD FIELDS, "format=A420," HD FIELDS },
    { "format=GRAY8", "format=I420_10LE," HD, "format=BGRx" },
  };

  test_random_branch (__i__);
  test_use_variant (test_seed () + __i__);
  check_layers (cases[__i__], __i__ == 1);
}
GST_END_TEST;

GST_START_TEST (test_every_format)
{
  g_autofree char *fields = g_strdup_printf (
      "format=%s,chroma-site=mpeg2", gst_video_format_to_string (test_formats[__i__]));

  test_random_branch (__i__);
  test_use_variant (test_random_int (0, N_VARIANTS - 1));
  check_layers ((const char *[]){ fields, "format=RGBA", fields }, test_random_int (0, 3) == 0);
}
GST_END_TEST;

/* The remaining tests share the first case's program. */
static Picture *
new_layer (int width, int height, const char *more)
{
  return picture_new_random_with (NV12 ",width=%d,height=%d,%s", width, height, more);
}

GST_START_TEST (test_caps_hold_every_input)
{
  g_autoptr (Picture) wide = new_layer (41, 10, "framerate=25/1");
  g_autoptr (Picture) tall = new_layer (11, 22, "framerate=50/1");

  test_use_variant (test_seed ());

  g_autoptr (Stream) stream = compositor_new (
      "background=black sink_0::zorder=9 sink_1::xpos=35 "
      "sink_1::ypos=2 sink_1::width=20 sink_1::height=20 sink_1::sizing-policy=keep-aspect-ratio",
      "");
  GstBuffer *marked = picture_to_buffer (tall, LAYOUT_DEFAULT);
  gst_buffer_add_video_region_of_interest_meta (marked, "face", 0, 11, 11, 11);
  push (stream, 0, wide, 0);
  push_buffer (stream_element (stream, "second"), marked, tall, 0);

  g_autoptr (GstSample) sample = stream_pull (stream, NULL);
  g_autoptr (Picture) found = picture_from_sample (sample);
  g_autoptr (GstCaps) caps =
      gst_caps_from_string ("video/x-raw," NV12 ",width=55,height=22,framerate=50/1");
  fail_unless (gst_caps_is_subset (gst_sample_get_caps (sample), caps), "the caps are %s",
      gst_caps_to_string (gst_sample_get_caps (sample)));

  g_autoptr (Picture) wanted = make_background (&found->info, "black");
  paint_picture (wanted, tall, (GstVideoRectangle){ 40, 2, 10, 20 }, 1, "bilinear");
  paint_picture (wanted, wide, (GstVideoRectangle){ 0, 0, 41, 10 }, 1, "bilinear");
  assert_picture_near (wanted, found, 1, "two inputs");

  const GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta (gst_sample_get_buffer (sample));
  fail_unless (region && region->x == 40 && region->y == 12 && region->w == 10 && region->h == 10);
}
GST_END_TEST;

static void
assert_costs (Stream *stream, const Picture *picture, int index, guint launches, guint uploads)
{
  spy_reset ();
  push (stream, 1, picture, index);
  picture_free (stream_pull_picture (stream));
  fail_unless_equals_int (spy_count ("clEnqueueNDRangeKernel"), launches);
  fail_unless_equals_int (spy_count ("clEnqueueWriteBuffer"), uploads);
}

GST_START_TEST (test_a_still_or_hidden_layer_is_not_uploaded)
{
  g_autoptr (Picture) picture = new_layer (41, 10, "framerate=25/1");
  GstBuffer *still = picture_to_buffer (picture, LAYOUT_DEFAULT);

  test_use_variant (test_seed ());
  g_setenv ("GST_CL_TRANSFER", "copy", TRUE);

  g_autoptr (Stream) stream = compositor_new ("", "width=61");
  GST_BUFFER_DURATION (still) = GST_SECOND;
  push_buffer (stream_element (stream, "source"), still, picture, 0);
  push (stream, 0, picture, GST_SECOND / STREAM_FRAME_DURATION); /* or it would be waited for */
  place (stream, 1, (GstVideoRectangle){ 0, 0, 44, 10 }, 1);
  assert_costs (stream, picture, 0, 2, 2); /* the upper layer, and its weights */
  place (stream, 1, (GstVideoRectangle){ 20, 0 }, 1);
  assert_costs (stream, picture, 1, 2 + 1, 2 + 2);
  assert_costs (stream, picture, 2, 3, 1);
  place (stream, 1, (GstVideoRectangle){ G_MAXINT, G_MININT, G_MAXINT, G_MAXINT }, 1);
  assert_costs (stream, picture, 3, 2, 0);
}
GST_END_TEST;

GST_START_TEST (test_inputs_come_and_go)
{
  g_autoptr (Picture) first = new_layer (41, 10, "framerate=25/1"),
                      late = new_layer (9, 4, "framerate=25/1");

  test_use_variant (test_seed ());

  g_autoptr (Stream) stream = stream_new ("clcompositor name=c");
  GstElement *compositor = stream_element (stream, "c"),
             *source = gst_element_factory_make ("appsrc", NULL);
  g_autoptr (Picture) alone = NULL, both = NULL, again = NULL, wanted = picture_copy (first);

  stream_start (stream);
  push (stream, 0, first, 0);
  alone = stream_pull_picture (stream);

  g_object_set (source, "format", GST_FORMAT_TIME, NULL);
  gst_bin_add (GST_BIN (stream->pipeline), source);
  fail_unless (gst_element_link_pads (source, "src", compositor, "sink_1"));
  gst_element_sync_state_with_parent (source);
  place (stream, 1, (GstVideoRectangle){ 6, 2 }, 1);
  push_buffer (source, picture_to_buffer (late, LAYOUT_DEFAULT), late, 1);
  push (stream, 0, first, 1);
  both = stream_pull_picture (stream);

  g_autoptr (GstPad) pad = gst_element_get_static_pad (compositor, "sink_1");
  gst_element_release_request_pad (compositor, pad);
  gst_element_set_state (source, GST_STATE_NULL);
  push (stream, 0, first, 2);
  again = stream_pull_picture (stream);

  paint_picture (wanted, late, (GstVideoRectangle){ 6, 2, 9, 4 }, 1, "bilinear");
  assert_picture_equal (first, alone, "one input");
  assert_picture_near (wanted, both, 0.51, "an added input");
  assert_picture_equal (first, again, "after its release");
}
GST_END_TEST;

GST_START_TEST (test_a_stalled_input_holds_up_no_other)
{
  g_autoptr (Picture) picture = new_layer (41, 10, "framerate=25/1");
  gboolean shown = FALSE;

  test_use_variant (test_seed ());

  g_autoptr (Stream) stream =
      stream_new ("c.sink_0 videotestsrc is-live=true pattern=white ! video/x-raw," NV12
                  ",width=11,height=6,framerate=25/1 ! c.sink_1 clcompositor name=c");
  stream_start (stream);
  push (stream, 0, picture, 0);
  /* On a busy machine the live frames may come too late for a while. */
  for (int i = 0; i < 25 * 120 && !shown; i++) {
    g_autoptr (Picture) found = stream_pull_picture (stream);

    shown = i > 5 && SAMPLE (&found->planes[0], 0, 0) == 235 &&
        SAMPLE (&found->planes[0], 10, 5) == 235;
  }
  fail_unless (shown);
}
GST_END_TEST;

static GstPadProbeReturn
note_pointer (GstPad *pad, GstPadProbeInfo *probe, gpointer at)
{
  if (GST_EVENT_TYPE (probe->data) == GST_EVENT_NAVIGATION)
    gst_navigation_event_get_coordinates (probe->data, at, (double *) at + 1);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_a_click_goes_to_the_layer_under_it)
{
  g_autoptr (Picture) picture = new_layer (41, 10, "framerate=25/1");
  double at[2][2] = { { -1, -1 }, { -1, -1 } };

  test_use_variant (test_seed ());

  g_autoptr (Stream) stream =
      compositor_new ("sink_1::xpos=50 sink_1::width=82 sink_1::height=5", "width=133");
  for (int n = 0; n < 2; n++) {
    g_autoptr (GstPad) pad =
        gst_element_get_static_pad (stream_element (stream, sources[n]), "src");

    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, note_pointer, at[n], NULL);
    push (stream, n, picture, 0);
  }
  picture_free (stream_pull_picture (stream));
  gst_element_send_event (stream->sink, gst_navigation_event_new_mouse_button_press (1, 60, 3, 0));
  fail_unless (at[0][0] == -1 && fabs (at[1][0] - 5) < 1e-9 && fabs (at[1][1] - 6) < 1e-9,
      "the inputs got %g, %g and %g, %g", at[0][0], at[0][1], at[1][0], at[1][1]);
}
GST_END_TEST;

GST_START_TEST (test_mistakes_are_named)
{
#define INPUT(fields) "videotestsrc num-buffers=2 ! video/x-raw,width=32,height=8," fields " ! c. "
  static const char *const cases[][2] = {
    { INPUT (NV12) INPUT (NV12 FIELDS) "clcompositor name=c", "cldeinterlace" },
    { INPUT (NV12 FIELDS) "clcompositor name=c ! video/x-raw,interlace-mode=progressive",
        "cldeinterlace" },
    { INPUT ("format=P010_10LE,colorimetry=bt2100-pq") "clcompositor name=c ! "
                                                       "video/x-raw,colorimetry=bt2100-hlg",
        "sink_0: Colorimetry bt2100-pq" },
    { INPUT (NV12) "clcompositor name=c sink_0::xpos=100000", "too large" },
    { "fakesrc sizetype=fixed sizemax=256 ! "
      "video/x-raw,format=GRAY8,width=32,height=8,framerate=25/1 "
      "! clcompositor",
        "no timestamps" },
    { "fakesrc format=time sizetype=fixed sizemax=256 datarate=6400 num-buffers=2 ! clcompositor",
        "before any caps" },
  };

  test_use_variant (test_seed ());

  g_autoptr (Pipeline) pipeline = pipeline_new ("%s ! fakesink", cases[__i__][0]);
  const char *error = pipeline_expect_error (pipeline);
  assert_mentions (error, cases[__i__][1]);
}
GST_END_TEST;

/* With two inputs, the base class first looks at such a buffer while it holds its object lock. */
GST_START_TEST (test_a_later_buffer_with_no_timestamp_is_an_error)
{
  g_autoptr (Stream) stream = compositor_new ("sink_0::alpha=0 sink_1::alpha=0", NV12);
  g_autoptr (Picture) picture = picture_new_random_with (NV12 ",width=32,height=8,framerate=25/1");
  g_autoptr (GError) error = NULL;

  push (stream, 0, picture, 0);
  gst_app_src_push_buffer (
      GST_APP_SRC (stream->source), picture_to_buffer (picture, LAYOUT_DEFAULT));
  push (stream, 1, picture, 0);
  push (stream, 1, picture, 1);
  stream_finish (stream, &error);
  fail_unless (error != NULL);
  assert_mentions (error->message, "sink_0 has no timestamps");
}
GST_END_TEST;

GST_START_TEST (test_caps_need_no_frame_rate)
{
  g_autoptr (Stream) stream = stream_new ("clcompositor sink_0::alpha=0");
  g_autoptr (Picture) picture = picture_new_random_with (NV12 ",width=32,height=8");
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture->info);
  GstBuffer *buffer = picture_to_buffer (picture, LAYOUT_DEFAULT);

  gst_structure_remove_field (gst_caps_get_structure (caps, 0), "framerate");
  GST_BUFFER_PTS (buffer) = 0;
  GST_BUFFER_DURATION (buffer) = STREAM_FRAME_DURATION;
  stream_push_buffer (stream, buffer, caps);
  picture_free (stream_pull_picture (stream));
}
GST_END_TEST;

static GstPadProbeReturn
refuse_caps (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  g_autoptr (GstCaps) none = gst_caps_new_empty ();

  if (GST_QUERY_TYPE (probe->data) != GST_QUERY_CAPS)
    return GST_PAD_PROBE_OK;
  gst_query_set_caps_result (probe->data, none);
  return GST_PAD_PROBE_HANDLED;
}

static GstPadProbeReturn
refuse_buffer (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  gst_buffer_unref (probe->data);
  GST_PAD_PROBE_INFO_FLOW_RETURN (probe) = GST_FLOW_NOT_NEGOTIATED;
  return GST_PAD_PROBE_HANDLED;
}

/* The only frame has been queued by then, so its source never hears of the refusal. */
GST_START_TEST (test_a_refusal_after_the_inputs_ended_is_an_error)
{
  test_use_variant (test_seed ());

  g_autoptr (Pipeline) pipeline =
      pipeline_new ("videotestsrc num-buffers=1 ! video/x-raw,width=32,height=8," NV12
                    " ! clcompositor name=c sink_0::alpha=0 ! fakesink");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (pipeline_element (pipeline, "c"), "src");

  if (__i__)
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, refuse_buffer, NULL, NULL);
  else
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, refuse_caps, NULL, NULL);
  fail_if (pipeline_play (pipeline));
}
GST_END_TEST;

static Suite *
compositor_suite (void)
{
  Suite *suite = suite_create ("compositor");
  TCase *tests = test_case_new (suite);

  test_share_process (tests);
  tcase_add_loop_test (tests, test_layers, 0, test_scope () == SCOPE_DEFAULT ? 1 : 4);
  tcase_add_loop_test (tests, test_every_format, 0, test_count (0, 0, N_FORMATS));
  if (test_scope () != SCOPE_SMALL) {
    tcase_add_test (tests, test_caps_hold_every_input);
    tcase_add_test (tests, test_a_still_or_hidden_layer_is_not_uploaded);
    tcase_add_test (tests, test_inputs_come_and_go);
    tcase_add_test (tests, test_a_stalled_input_holds_up_no_other);
    tcase_add_test (tests, test_a_click_goes_to_the_layer_under_it);
    tcase_add_loop_test (tests, test_mistakes_are_named, 0, 6);
    tcase_add_test (tests, test_caps_need_no_frame_rate);
    tcase_add_test (tests, test_a_later_buffer_with_no_timestamp_is_an_error);
    tcase_add_loop_test (tests, test_a_refusal_after_the_inputs_ended_is_an_error, 0, 2);
  }
  return suite;
}

TEST_MAIN (compositor);
