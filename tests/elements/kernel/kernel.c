/* Tests clkernel, snippets in clcombine, and live editing. */
#include "tests/fixtures/live-code.h"
#include "tests/fixtures/scratch.h"
#include "tests/spy/spy.h"

#include "gst/snippet/log.h"

#include <glib/gstdio.h>
#include <gst/app/app.h>
#include <gst/controller/controller.h>
#include <math.h>

#define KERNEL "clkernel name=code"
#define GAIN "PARAM (float, gain, 1.0f);\nfloat4 effect (Pixel p) { " GAIN_BODY " }"
#define GAIN_BODY "float4 c = at (p, 0, 0); c.xyz *= gain; return c;"

static const char everything[] =
    "float4 effect (Pixel p) {\n"
    "  float4 far = at (p, INT_MAX, INT_MIN) + past (p, 1000, INT_MIN, 0);\n"
    "  float place = (float) p.x / p.width + (float) p.y / p.height + p.frame * 0.1f + p.time;\n"
    "  float4 sum = at (p, 3, -2) + past (p, 1, -1, 1) + feedback (p, 1, 0) + far + place;\n"
    "  return (float4) (sum.xyz / 8, at (p, 0, 0).w / 2);\n"
    "}";

static Picture *
reference_everything (const GPtrArray *inputs, const Picture *last_output)
{
  int t = (int) inputs->len - 1;
  const Picture *input = inputs->pdata[t];
  Picture *result = picture_copy (input);
  const Picture *sources[] = { input, inputs->pdata[MAX (t - 1, 0)], last_output, input,
    inputs->pdata[MAX (t - 2, 0)] };
  const int moves[][2] = { { 3, -2 }, { -1, 1 }, { 1, 0 }, { 9999, -9999 }, { -9999, 0 } };
  int width = input->info.width, height = input->info.height;
  g_auto (Rgb)
      sum = { plane_new (width, height), plane_new (width, height), plane_new (width, height) };

  for (guint s = 0; s < G_N_ELEMENTS (sources); s++) {
    g_auto (Rgb) rgb = picture_get_rgb (sources[s]);
    const Plane *from[] = { &rgb.red, &rgb.green, &rgb.blue };
    Plane *to[] = { &sum.red, &sum.green, &sum.blue };

    for (int i = 0; i < 3 * width * height; i++) {
      int c = i % 3, x = i / 3 % width, y = i / 3 / width;
      double place = (double) x / width + (double) y / height + t * (0.1 + 0.04);

      SAMPLE (to[c], x, y) +=
          (plane_neighbour (from[c], input->interlaced, x, y, moves[s][0], moves[s][1]) +
              (s == 0 ? place : 0)) /
          8;
    }
  }
  picture_set_rgb (result, &sum);
  for (gsize i = 0; result->n_planes == 4 && i < plane_size (&result->planes[3]); i++)
    result->planes[3].samples[i] /= 2;
  return result;
}

static const char *const usual_caps[] = { "NV12,interlace-mode=interleaved", "RGBA" };

GST_START_TEST (a_snippet_reads_neighbours_the_past_and_its_output)
{
  g_autoptr (Stream) stream = NULL;
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) picture_free);
  g_autoptr (Picture) last = NULL;
  const char *format =
      __i__ < 2 ? usual_caps[__i__] : gst_video_format_to_string (test_formats[__i__ - 2]);
  int width, height;

  test_random_branch (__i__);
  test_use_variant (__i__ + 1);
  width = 2 * test_random_int (1, 20) + 1;
  height = test_random_int (4, 15);
  stream = code_stream_new (KERNEL " history=2", everything);
  for (int t = 0; t < 4; t++) {
    Picture *input =
        picture_new_random_with ("format=%s,width=%d,height=%d", format, width, height);
    g_autoptr (Picture) wanted = NULL;

    g_ptr_array_add (inputs, input);
    wanted = reference_everything (inputs, last ? last : input);
    g_clear_pointer (&last, picture_free);
    last = stream_filter (stream, input, layout_random ());
    assert_picture_near (wanted, last, 1, "frame %d", t);
  }
}
GST_END_TEST;

/* Each of these names is also the runtime's, and the snippet is in the program twice. The macros
 * only look like recursion. */
static const char clashing[] = "#define ALPHA 0.5f\n"
                               "PARAM (float, gain, 1.0f);\n"
                               "PARAM (int, count, 2); PARAM (bool, on, true);\n"
                               "typedef struct { float limit; } Image;\n"
                               "enum { Rgb = 1 };\n"
                               "constant float sample[] = { 1, 1 }, decode = 1;\n"
                               "float limit (void);\n"
                               "#define CALL(nearest) nearest ()\n#define gain gain\n"
                               "float nearest (float gain) { return gain * CALL (limit); }\n"
                               "float limit (void) { Image i = { gain }; return i.limit; }\n"
                               "float4 effect (Pixel p) { // at (p, 1, 1)\n"
                               "  const int TAG = Rgb; float4 input = at (p, 0, 0);\n"
                               "  input.xyz *= nearest (ALPHA * count * on * TAG * sample[1]);\n"
                               "  return input * decode;\n"
                               "}";

GST_START_TEST (point_snippets_fuse_whatever_their_names)
{
  g_autoptr (Stream) stream = code_stream_new (KERNEL
      " params=gain=0.8 ! clkernel name=second gain::value=0.5 ! clsepia amount=0.01",
      clashing);
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);
  g_autoptr (Picture) wanted = picture_times (input, 0.4);
  g_autoptr (Picture) output = NULL;

  g_object_set (stream_element (stream, "second"), "source", clashing, NULL);
  spy_reset ();
  output = stream_filter (stream, input, LAYOUT_DEFAULT);
  assert_picture_near (wanted, output, 3, "two snippets");
  fail_unless_equals_int (spy_count ("clEnqueueNDRangeKernel"), 1);
}
GST_END_TEST;

GST_START_TEST (parameters_change_and_animate_with_no_build)
{
  g_autoptr (Stream) stream = code_stream_new (KERNEL, GAIN);
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);
  g_autoptr (GstControlSource) ramp = gst_interpolation_control_source_new ();
  GstElement *element = stream_element (stream, "code");
  g_autoptr (GObject) gain = gst_child_proxy_get_child_by_name (GST_CHILD_PROXY (element), "gain");
  const double gains[] = { 1, 0.5, 0.2, 0.3, 0.4 };

  g_object_set (ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (ramp), 0, 0);
  gst_timed_value_control_source_set (
      GST_TIMED_VALUE_CONTROL_SOURCE (ramp), 10 * STREAM_FRAME_DURATION, 1);
  for (guint t = 0; t < G_N_ELEMENTS (gains); t++) {
    g_autoptr (Picture) wanted = picture_times (input, gains[t]);
    g_autoptr (Picture) output = stream_filter (stream, input, LAYOUT_DEFAULT);

    assert_picture_near (wanted, output, 1, "frame %u", t);
    if (t == 0) {
      spy_reset ();
      g_object_set (element, "params", " gain = 0.5 ", NULL);
    } else if (t == 1) {
      gst_object_add_control_binding (GST_OBJECT (gain),
          gst_direct_control_binding_new_absolute (GST_OBJECT (gain), "value", ramp));
    }
  }
  fail_unless_equals_int (spy_count ("clBuildProgram"), 0);
}
GST_END_TEST;

/* g_file_set_contents () saves by renaming. */
static void
save (const char *text)
{
  fail_unless (g_file_set_contents (scratch_path ("effect.cl"), text, -1, NULL));
}

static GstPadProbeReturn
note_thread (GstPad *pad, GstPadProbeInfo *info, gpointer thread)
{
  *(GThread **) thread = g_thread_self ();
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (a_file_is_edited_while_playing)
{
  g_autoptr (Stream) stream =
      code_stream_new ("clsepia amount=0.0001 ! " KERNEL " ! clsepia amount=0.0001", NULL);
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);
  g_autoptr (Picture) half = picture_times (input, 0.5);
  g_autoptr (Picture) quarter = picture_times (input, 0.25);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (stream->source, "src");
  GThread *streaming = NULL;

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, note_thread, &streaming, NULL);
  save (GAIN);
  g_object_set (stream_element (stream, "code"), "location", scratch_path ("effect.cl"), NULL);
  await_edit (stream, input, input, input);
  spy_reset ();
  spy_count_only (streaming);

  save ("\n\tfloat4 effect (Pixel p) { return oops; }");
  await_warning (stream, input, input, "effect.cl:2:35: ");
  g_unlink (scratch_path ("effect.cl"));
  await_warning (stream, input, input, "Cannot read");

  save ("\xef\xbb\xbf/* Größe */\r\nPARAM\xc2\xa0(float, gain, 0.5f);\r\n"
        "float4 effect (Pixel p) { " GAIN_BODY " return 0; }\r\n");
  await_edit (stream, input, input, half);
  g_object_set (stream_element (stream, "code"), "source",
      "PARAM (float, gain, 0.25); float4 effect (Pixel p) { " GAIN_BODY " }", NULL);
  await_edit (stream, input, half, quarter);
  fail_unless_equals_int (spy_count ("clBuildProgram"), 0);
  fail_unless (spy_count ("clEnqueueNDRangeKernel") > 0);
  fail_if (stream_pop_message (stream, GST_MESSAGE_WARNING, 0));
}
GST_END_TEST;

static guint
count_libraries (const char *folder)
{
  g_autoptr (GPtrArray) files = files_in (folder);
  guint count = 0;

  for (guint i = 0; i < files->len; i++)
    count += g_str_has_suffix (files->pdata[i], ".so") + count_libraries (files->pdata[i]);
  return count;
}

/* The spy blocks each call in which a driver may compile, and frames must keep coming. PoCL's own
 * threads compile too, where no spy sees it, but its cache shows what they make. */
GST_START_TEST (frames_flow_while_the_driver_compiles_an_edit)
{
  static const char *const slow_calls[] = { "clBuildProgram", "clCreateKernel",
    "clEnqueueNDRangeKernel" };
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);
  g_autoptr (Picture) half = picture_times (input, 0.5);
  g_autoptr (Stream) stream = NULL;
  g_autoptr (GstPad) pad = NULL;
  const char *cache = scratch_path ("pocl");
  GThread *streaming = NULL;
  guint first_libraries, libraries;

  g_setenv ("POCL_CACHE_DIR", cache, TRUE);
  g_setenv ("POCL_KERNEL_CACHE", "1", TRUE);
  stream = code_stream_new (KERNEL, GAIN);
  pad = gst_element_get_static_pad (stream->source, "src");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, note_thread, &streaming, NULL);
  await_edit (stream, input, input, input);
  first_libraries = count_libraries (cache);

  g_object_set (stream_element (stream, "code"), "source",
      "PARAM (float, gain, 0.5f); float4 effect (Pixel p) { " GAIN_BODY " }", NULL);
  for (guint i = 0; i < G_N_ELEMENTS (slow_calls); i++) {
    spy_hold (slow_calls[i], streaming);
    for (int t = 0, held_frames = 0; held_frames < 8; t++, held_frames += spy_is_holding ()) {
      fail_unless (t < 20000, "the edit never came to %s", slow_calls[i]);
      await_edit (stream, input, input, input);
      g_usleep (5000);
    }
  }
  libraries = count_libraries (cache);
  spy_reset ();
  spy_count_only (streaming);
  await_edit (stream, input, input, half);
  fail_unless_equals_int (spy_count ("clBuildProgram") + spy_count ("clCreateKernel"), 0);
  fail_unless_equals_int (count_libraries (cache), libraries);
  fail_unless (libraries > first_libraries || first_libraries == 0);
}
GST_END_TEST;

/* NVIDIA's driver stops a context's commands while it builds in that context, unless its cache has
 * the code. */
GST_START_TEST (on_nvidias_driver_another_context_builds_an_edit_first)
{
  static const SpyPlatform card = {
    { { "Card", CL_DEVICE_TYPE_GPU, .driver_version = "CUDA 580" } }
  };
  static const SpyPlatform *const platforms[] = { &card, NULL };
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);
  g_autoptr (Picture) half = picture_times (input, 0.5);
  Stream *stream;

  spy_show_platforms (platforms);
  stream = code_stream_new (KERNEL, GAIN);
  await_edit (stream, input, input, input);
  fail_unless_equals_int (spy_count ("clCreateContext"), 1);

  guint builds = spy_count ("clBuildProgram");
  g_object_set (stream_element (stream, "code"), "source",
      "PARAM (float, gain, 0.5f); float4 effect (Pixel p) { " GAIN_BODY " }", NULL);
  await_edit (stream, input, input, half);
  builds = spy_count ("clBuildProgram") - builds;
  fail_unless (builds > 0);
  fail_unless_equals_int (2 * (spy_count ("clCreateContext") - 1), builds);
  stream_free (stream);
  assert_all_released ("after an edit");
}
GST_END_TEST;

GST_START_TEST (an_edit_keeps_the_history)
{
  g_autoptr (Stream) stream = code_stream_new (KERNEL " history=1", GAIN);
  g_autoptr (Picture) previous = NULL;

  for (int t = 0;; t++) {
    g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);
    g_autoptr (Picture) output = stream_filter (stream, input, LAYOUT_DEFAULT);
    g_autofree char *difference = picture_difference (input, output, 0);
    g_autoptr (Picture) wanted = previous ? picture_times (previous, 0.5) : NULL;

    if (difference) {
      assert_picture_near (wanted, output, 1, "the first frame of the edit");
      break;
    }
    if (t == 0)
      g_object_set (stream_element (stream, "code"), "source",
          "float4 effect (Pixel p) { return past (p, 1, 0, 0) * (float4) (.5f, .5f, .5f, 1); }",
          NULL);
    fail_unless (t < 10000, "the edit never took over");
    g_clear_pointer (&previous, picture_free);
    previous = g_steal_pointer (&input);
    g_usleep (10000);
  }
}
GST_END_TEST;

GST_START_TEST (a_stream_stops_in_the_middle_of_an_edit)
{
  Stream *stream = code_stream_new (KERNEL, GAIN);
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);

  await_edit (stream, input, input, input);
  g_object_set (stream_element (stream, "code"), "source", GAIN "\n", NULL);
  for (int t = 0; t <= __i__; t++) {
    await_edit (stream, input, input, input);
    g_usleep (20000);
  }
  stream_free (stream);
  assert_all_released ("after a stop");
}
GST_END_TEST;

static const struct {
  const char *chain, *source, *words;
} refusals[] = {
  { KERNEL, NULL, "Set `source` or `location`" },
  { KERNEL " location=/", NULL, "not a regular file" },
  { KERNEL, "", "source:1:1: there is no function" },
  { KERNEL " params=gian=1", GAIN, "\"gian\", but the code has no such parameter. It has gain." },
  { KERNEL " params=gain=nan", GAIN, "finite number" },
  { KERNEL " params=\"gain=0,5\"", GAIN, "write decimals with a point" },
  { KERNEL, "\n PARAM (float8, tint, 1);", "source:2:2: write a parameter as" },
  { KERNEL, "float4 effect (Pixel p) { return past (p, p.x, 0, 0); }", "set `history`" },
  { KERNEL,
      "int odd (int n);\nint even (int n) { return !n || odd (n - 1); }\n"
      "int odd (int n) { return n && even (n - 1); }\nfloat4 effect (Pixel p) { return even (p.x); "
      "}",
      "source:3:31: OpenCL C has no recursion" },
  { KERNEL,
      "#define NEXT(n) down (n - 1)\nint down (int n) { return n && NEXT (n); }\n"
      "float4 effect (Pixel p) { return NEXT (p.x); }",
      "source:2:32: OpenCL C has no recursion" },
  { KERNEL " ! clsepia", "float4 effect (Pixel p)\n{ p.x = 0; return 0; }", "source:2:7: " },
};

GST_START_TEST (bad_code_is_refused_in_the_users_terms)
{
  assert_code_refused (refusals[__i__].chain, refusals[__i__].source, refusals[__i__].words);
}
GST_END_TEST;

/* Each driver's log is about line 12 of a program whose first ten lines are not the user's. */
static const struct {
  const char *driver, *log, *first_line;
} logs[] = {
  { "PoCL", "warning: /a b/t.cl:11:1: odd\nerror: /a b/t.cl:12:5: no 'x'\nerror: /a b/t.cl:13:1: ;",
      "my.cl:2:5: no 'x'" },
  { "PoCL, in a macro", "error: /t.cl:12:5 <Spelling=/t.cl:9:40>: no 'x'", "my.cl:2:5: no 'x'" },
  { "NVIDIA",
      "<kernel>:12:5: error: no 'x'\n  y = x;\n      ^\n<kernel>:9:1: note: declared here\n",
      "my.cl:2:5: no 'x'" },
  { "NVIDIA, after a header",
      "cl_kernel.h:900:3: error: clash\n<kernel>:12:5: note: here\n<kernel>:12:9: error: no 'x'",
      "my.cl:2:9: no 'x'" },
  { "Intel's GPUs", "1:12:5: error: no 'x'\n  y = x;\n      ^", "my.cl:2:5: no 'x'" },
  { "Intel's CPUs", "Compilation started\n:12:5: error: no 'x'\nCompilation failed",
      "my.cl:2:5: no 'x'" },
  { "ROCm",
      "/tmp/comgr-1a/input/CompileSource:12:5: fatal error: no 'x'\n   12 | y = x;\n"
      "1 error generated.\nError: Failed to compile source (from CL or HIP source to LLVM IR).",
      "my.cl:2:5: no 'x'" },
  { "AMD's APP", "\"/tmp/OCL7.cl\", line 12: error: no \"x\"\n    y = x;", "my.cl:2:1: no \"x\"" },
  { "PoCL's linker", "Error(s) while linking: \nCannot find symbol f",
      "my.cl:1:1: the driver cannot build this code: Cannot find symbol f" },
  { "a typo", "<kernel>:12:5: error: no member named 'widht' in 'Pixel'",
      "my.cl:2:5: no member named 'widht' in 'Pixel'; did you mean 'width'?" },
  { "NVIDIA's linker", "ptxas fatal   : Unresolved extern function 'f'\nmore",
      "my.cl:1:1: the driver cannot build this code: ptxas fatal   : Unresolved extern function "
      "'f'" },
};

GST_START_TEST (every_drivers_log_points_at_the_users_line)
{
  for (guint i = 0; i < G_N_ELEMENTS (logs); i++) {
    g_autofree char *message = snippet_translate_log (logs[i].log, "my.cl", 10, NULL);
    g_auto (GStrv) lines = g_strsplit (message, "\n", -1);
    g_auto (GStrv) logged = g_strsplit (logs[i].log, "\n", -1);

    fail_unless (g_str_equal (lines[0], logs[i].first_line), "%s: %s", logs[i].driver, message);
    fail_unless_equals_int (g_strv_length (lines), 1 + g_strv_length (logged));
    fail_if (strstr (message, ":12:") != NULL, "%s: %s", logs[i].driver, message);
  }
}
GST_END_TEST;

/* Whether @output has at @x, @y a pixel of @input that is as near to that shift as any. */
static gboolean
is_shifted (const Picture *input, const Picture *output, int x, int y, double dx, double dy)
{
  for (int i = 0; i < 4; i++) {
    int from_x = (int) round (dx + (i % 2 ? 0.01 : -0.01));
    int from_y = (int) round (dy + (i / 2 ? 0.01 : -0.01)), same = 0;

    for (int c = 0; c < 4; c++)
      same += SAMPLE (&output->planes[c], x, y) ==
          plane_neighbour (&input->planes[c], FALSE, x, y, from_x, from_y);
    if (same == 4)
      return TRUE;
  }
  return FALSE;
}

GST_START_TEST (the_ripple_example_runs_outwards)
{
  enum { WIDTH = 61, HEIGHT = 38, MIDDLE_X = WIDTH / 2, MIDDLE_Y = HEIGHT / 2 };
  g_autofree char *path = g_build_filename (g_getenv ("GST_CL_TEST_EXAMPLES"), "ripple.cl", NULL);
  g_autoptr (Stream) stream = code_stream_new (KERNEL, NULL);
  g_autoptr (Picture) input = picture_new_random (GST_VIDEO_FORMAT_RGBA, WIDTH, HEIGHT);

  g_object_set (stream_element (stream, "code"), "location", path, NULL);
  for (int t = 0; t < 3; t++) {
    g_autoptr (Picture) output = stream_filter (stream, input, LAYOUT_DEFAULT);
    double seconds = (double) t * STREAM_FRAME_DURATION / GST_SECOND;

    for (int i = 0; i < WIDTH * HEIGHT; i++) {
      int x = i % WIDTH, y = i / WIDTH;
      double radius = hypot (x - MIDDLE_X, y - MIDDLE_Y);
      double gain = radius > 0 ? 6 * sin (radius / 10 - 5 * seconds) / radius : 0;

      fail_unless (is_shifted (input, output, x, y, (x - MIDDLE_X) * gain, (y - MIDDLE_Y) * gain),
          "pixel %d,%d of frame %d (%s)", x, y, t, test_conditions ());
    }
  }
}
GST_END_TEST;

GST_START_TEST (a_snippet_drives_clcombine)
{
  g_autoptr (Stream) stream =
      code_stream_new ("code.sink_0 appsrc name=b format=time ! code.sink_1 "
                       "appsrc name=c format=time ! code.sink_2 "
                       "clcombine name=code params=which=2",
          "PARAM (int, which, 0);\n"
          "float4 effect (Pixel p) { return input (p, which, 0, 0) * p.inputs / 3; }");
  g_autoptr (Picture) first = picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);
  g_autoptr (Picture) second = picture_new_random (GST_VIDEO_FORMAT_GRAY8, 16, 8);
  g_autoptr (Picture) third = picture_new_random (GST_VIDEO_FORMAT_RGBA, 16, 8);
  g_autoptr (Picture) output = NULL;

  stream_push (stream, first, LAYOUT_DEFAULT);
  for (int i = 0; i < 2; i++) {
    GstAppSrc *source = GST_APP_SRC (stream_element (stream, i ? "c" : "b"));
    g_autoptr (GstCaps) caps = gst_video_info_to_caps (i ? &third->info : &second->info);
    GstBuffer *buffer = picture_to_buffer (i ? third : second, LAYOUT_DEFAULT);

    GST_BUFFER_PTS (buffer) = 0;
    gst_app_src_set_caps (source, caps);
    gst_app_src_push_buffer (source, buffer);
    gst_app_src_end_of_stream (source);
  }
  output = stream_pull_picture (stream);
  assert_picture_near (third, output, 1, "the third input");
}
GST_END_TEST;

static Suite *
kernel_suite (void)
{
  Suite *suite = suite_create ("kernel");
  TCase *tests = test_case_new (suite);

  scratch_add_to (tests);
  tcase_add_loop_test (tests, a_snippet_reads_neighbours_the_past_and_its_output, 0,
      test_count (1, 2, 2 + N_FORMATS));
  if (test_scope () == SCOPE_SMALL)
    return suite;
  tcase_add_test (tests, point_snippets_fuse_whatever_their_names);
  tcase_add_test (tests, parameters_change_and_animate_with_no_build);
  tcase_add_test (tests, a_file_is_edited_while_playing);
  tcase_add_test (tests, frames_flow_while_the_driver_compiles_an_edit);
  tcase_add_test (tests, on_nvidias_driver_another_context_builds_an_edit_first);
  tcase_add_test (tests, an_edit_keeps_the_history);
  tcase_add_loop_test (tests, a_stream_stops_in_the_middle_of_an_edit, 0, 3);
  tcase_add_loop_test (tests, bad_code_is_refused_in_the_users_terms, 0, G_N_ELEMENTS (refusals));
  tcase_add_test (tests, every_drivers_log_points_at_the_users_line);
  tcase_add_test (tests, the_ripple_example_runs_outwards);
  tcase_add_test (tests, a_snippet_drives_clcombine);
  return suite;
}

TEST_MAIN (kernel);
