/* The tracer: its summary, its records and its hints. */
#include "tests/fixtures/scratch.h"
#include "tests/fixtures/fake-devices.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>

enum { FRAMES = 6, FRAME_BYTES = 64 * 48 * 3 / 2 };

static GMutex lock;
static GString *printed;

static void
note_print (const char *text)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  g_string_append (printed, text);
}

/* Does what GST_TRACERS=opencl GST_DEBUG=GST_TRACER:7 does, but in this test's process only. The
 * variable itself is in the manual's commands. */
static void
start_tracer (void)
{
  g_autoptr (GstPluginFeature) found =
      gst_registry_find_feature (gst_registry_get (), "opencl", GST_TYPE_TRACER_FACTORY);
  g_autoptr (GstPluginFeature) loaded = found ? gst_plugin_feature_load (found) : NULL;

  fail_unless (loaded != NULL);
  printed = g_string_new (NULL);
  g_set_printerr_handler (note_print);
  /* GStreamer leaks on purpose when its log function is changed. */
  fail_unless (freopen (scratch_path ("log"), "w", stderr) != NULL);
  gst_debug_set_colored (FALSE);
  gst_debug_set_threshold_for_name ("GST_TRACER", GST_LEVEL_TRACE);
  gst_object_unref (gst_object_ref_sink (
      g_object_new (gst_tracer_factory_get_tracer_type (GST_TRACER_FACTORY (loaded)), NULL)));
}

static void
trace (const char *chain)
{
  g_ptr_array_unref (frames_of (FRAMES, chain));
}

static guint
count_in_summary (const char *part)
{
  guint count = 0;

  for (const char *at = printed->str; (at = strstr (at, part)); at++)
    count++;
  return count;
}

/* Adds up @summed, or counts if that is NULL, over the records of @name whose @field is @text. */
static guint64
add_records (const char *name, const char *field, const char *text, const char *summed)
{
  g_autofree char *start = g_strdup_printf (" %s, ", name);
  g_autofree char *log = NULL;
  g_auto (GStrv) lines = NULL;
  guint64 total = 0;

  fflush (stderr);
  fail_unless (g_file_get_contents (scratch_path ("log"), &log, NULL, NULL));
  lines = g_strsplit (log, "\n", -1);
  for (char **line = lines; *line; line++) {
    const char *found = strstr (*line, start);
    g_autoptr (GstStructure) record = NULL;
    guint64 value = 1;

    /* The log also announces each record's format. */
    if (!found || strchr (found, '%'))
      continue;
    record = gst_structure_from_string (found + 1, NULL);
    fail_unless (record != NULL, "a record does not parse: %s", found);
    if (g_strcmp0 (gst_structure_get_string (record, field), text) != 0)
      continue;
    fail_unless (!summed || gst_structure_get_uint64 (record, summed, &value));
    total += value;
  }
  return total;
}

/* Reads the first three columns of the summary's row for @kernel. */
static void
read_row (const char *kernel, double columns[3])
{
  char *at = strstr (printed->str, kernel);

  fail_unless (at != NULL, "%s is not in: %s", kernel, printed->str);
  while (at[-1] != '\n')
    at--;
  for (int i = 0; i < 3; i++)
    columns[i] = g_ascii_strtod (at, &at);
}

GST_START_TEST (kernels_have_their_elements_and_times)
{
  const char *fused = "contrast ! gamma ! old, brown";
  g_autofree char *row = g_strconcat (fused, " [luma_table+sepia_tone]", NULL);
  Pipeline *pipeline;
  double columns[3], total_ns;

  start_tracer ();
  pipeline =
      pipeline_new (TEST_SOURCE " ! cllevels name=contrast contrast=1.1 ! clgaussian sigma=0"
                                " ! clgamma name=gamma gamma=1.2 ! clsepia name=\"old, brown\""
                                " ! fakesink",
          FRAMES);
  g_ptr_array_unref (pipeline_finish (pipeline));

  read_row (row, columns);
  total_ns = (double) add_records ("opencl-kernel", "elements", fused, "time");
  fail_unless (total_ns > 0);
  fail_unless_equals_float (columns[0], FRAMES);
  fail_unless (fabs (columns[1] - total_ns / 1e6) < 0.001);
  fail_unless (fabs (columns[2] - total_ns / 1e3 / FRAMES) < 0.1);
  fail_unless_equals_int (add_records ("opencl-kernel", "elements", fused, NULL), FRAMES);
  /* The table is made once, and the neutral filter is in no kernel. */
  fail_unless_equals_int (add_records ("opencl-kernel", "elements", "contrast ! gamma", NULL), 1);
  fail_unless_equals_int (count_in_summary ("clgaussian"), 0);
  fail_unless_equals_int (count_in_summary ("OpenCL device"), 1);
}
GST_END_TEST;

GST_START_TEST (whole_kernels_and_combiners_are_named)
{
  start_tracer ();
  g_ptr_array_unref (pipeline_finish (pipeline_new (TEST_SOURCE
      " ! tee name=t ! queue ! clcombine name=mix ! clhistogram name=count"
      " ! fakesink t. ! queue ! mix.",
      FRAMES)));
  fail_unless_equals_int (add_records ("opencl-kernel", "elements", "mix", NULL), FRAMES);
  fail_unless (add_records ("opencl-kernel", "elements", "count", NULL) >= FRAMES);
  fail_unless_equals_int (count_in_summary ("?"), 0);
}
GST_END_TEST;

#define FIRST "clsepia name=first ! "
#define LAST " ! clsepia name=last"

static const struct {
  const char *chain;
  const char *culprits; /* NULL if there is no round trip */
  const char *to;
} routes[] = {
  { FIRST "videobalance name=cpu hue=0.5" LAST, "cpu", "last" },
  { FIRST "queue ! videocrop name=cpu top=2 ! videobox name=box top=-2 ! queue" LAST, "cpu ! box",
      "last" },
  { FIRST "videoconvert name=a ! edgetv name=b ! videoconvert name=c ! " TEST_CAPS LAST,
      "a ! b ! c", "last" },
  { FIRST "tee name=t ! queue ! fakesink t. ! queue ! gamma name=cpu gamma=2" LAST, "cpu", "last" },
  { FIRST "cldownload ! gamma name=cpu gamma=2 ! clupload ! clgamma" LAST, "cpu", "last" },
  { FIRST "gamma name=cpu gamma=2 ! clsplit name=split devices=0 filters=clsepia", "cpu", "split" },
  { FIRST "queue" LAST },
  { FIRST "tee name=t ! queue ! gamma gamma=2 ! fakesink t. ! queue" LAST },
  { FIRST "identity ! videoconvert ! videobalance ! videorate drop-only=true ! deinterlace" LAST },
  { "gamma gamma=2 ! " FIRST "queue" LAST " ! gamma gamma=2" },
  { "clgamma ! gamma gamma=2 ! " FIRST "gamma gamma=2 ! clgamma" },
};

GST_START_TEST (only_a_round_trip_gets_a_hint)
{
  const char *culprits = routes[__i__].culprits;
  guint64 bytes = (guint64) FRAMES * FRAME_BYTES * (culprits ? 2 : 1);
  g_autofree char *hint = NULL;
  g_autofree char *moved = g_strdup_printf ("Host to device: %" G_GUINT64_FORMAT " bytes", bytes);

  g_setenv ("GST_CL_TRANSFER", "copy", TRUE);
  start_tracer ();
  trace (routes[__i__].chain);

  /* The uploaded bytes show whether there really was a round trip. */
  assert_mentions (printed->str, moved);
  fail_unless_equals_int (add_records ("opencl-transfer", "direction", "upload", "bytes"), bytes);
  fail_unless (count_in_summary ("Hint") == (culprits != NULL), "%s", printed->str);
  if (!culprits)
    return;
  hint = g_strdup_printf ("%s ran on the CPU between first and %s.", culprits, routes[__i__].to);
  assert_mentions (printed->str, hint);
  fail_unless_equals_int (
      add_records ("opencl-round-trip", "elements", culprits, "frames"), FRAMES);
}
GST_END_TEST;

GST_START_TEST (bins_hide_nothing)
{
  g_autoptr (Pipeline) pipeline = NULL;

  start_tracer ();
  pipeline =
      pipeline_new (TEST_SOURCE " ! " FIRST "gamma name=cpu gamma=2 bin.( clsepia name=last )"
                                " cpu. ! last. last. ! fakesink",
          FRAMES);
  fail_unless (pipeline_play (pipeline));
  assert_mentions (printed->str, "cpu ran on the CPU between first and last.");
}
GST_END_TEST;

GST_START_TEST (only_what_is_read_comes_down)
{
  g_setenv ("GST_CL_TRANSFER", "copy", TRUE);
  start_tracer ();
  g_ptr_array_unref (pipeline_finish (pipeline_new (TEST_SOURCE " ! clsepia ! fakesink", FRAMES)));
  assert_mentions (printed->str, "Device to host: 0 bytes\n");
  trace ("clsepia");
  assert_mentions (printed->str, "Device to host: 27648 bytes in 6 transfers");
  fail_unless_equals_int (
      add_records ("opencl-transfer", "direction", "download", "bytes"), FRAMES * FRAME_BYTES);

  g_setenv ("GST_CL_TRANSFER", "map", TRUE);
  trace ("clsepia");
  assert_mentions (printed->str, "Host to device: 0 bytes, as they share memory");
}
GST_END_TEST;

GST_START_TEST (each_device_has_its_table)
{
  start_tracer ();
  trace ("clsplit devices=0,3 mode=frames filters=\"clsepia name=inner\"");
  assert_mentions (printed->str, "OpenCL device 0: Card A");
  assert_mentions (printed->str, "OpenCL device 3: Processor A");
  fail_unless_equals_int (count_in_summary ("inner [sepia_tone]"), 2);
  fail_unless_equals_int (add_records ("opencl-kernel", "elements", "inner", NULL), FRAMES);
}
GST_END_TEST;

GST_START_TEST (summary_waits_for_the_last_pipeline_even_without_eos)
{
  g_autoptr (Pipeline) endless = NULL;

  start_tracer ();
  endless = pipeline_new (TEST_SOURCE " ! clsepia name=endless ! fakesink", -1);
  pipeline_reach (endless, GST_STATE_PAUSED);
  trace ("clsepia name=short");
  fail_unless_equals_string (printed->str, "");
  pipeline_stop (endless);
  assert_mentions (printed->str, "endless [sepia_tone]");
  assert_mentions (printed->str, "short [sepia_tone]");

  g_string_truncate (printed, 0);
  trace ("identity");
  fail_unless_equals_string (printed->str, "");
}
GST_END_TEST;

GST_START_TEST (nothing_is_timed_while_it_is_off)
{
  trace ("clsepia");
  fail_unless_equals_int (spy_count ("clGetEventProfilingInfo"), 0);
  start_tracer ();
  trace ("clsepia");
  fail_unless (spy_count ("clGetEventProfilingInfo") >= FRAMES);
}
GST_END_TEST;

/* The stand-in for CUDA has a GPU that is none of the OpenCL devices. */
GST_START_TEST (cuda_memory_that_goes_through_the_host_gets_a_hint)
{
  fail_unless (dlopen (g_getenv ("GST_CL_TEST_FAKE_CUDA"), RTLD_NOW) != NULL);
  start_tracer ();
  trace ("clgamma gamma=2 ! video/x-raw(memory:CUDAMemory)");
  assert_mentions (printed->str,
      "6 copies to or from CUDA memory went through the host, because the filters run on another");
}
GST_END_TEST;

static Suite *
tracer_suite (void)
{
  Suite *suite = suite_create ("tracer");
  TCase *tests = test_case_new (suite);

  scratch_add_to (tests);
  tcase_add_checked_fixture (tests, fake_devices_set_up, NULL);
  tcase_add_test (tests, only_what_is_read_comes_down);
  if (test_scope () == SCOPE_SMALL)
    return suite;
  tcase_add_test (tests, kernels_have_their_elements_and_times);
  tcase_add_test (tests, whole_kernels_and_combiners_are_named);
  tcase_add_loop_test (tests, only_a_round_trip_gets_a_hint, 0, G_N_ELEMENTS (routes));
  tcase_add_test (tests, cuda_memory_that_goes_through_the_host_gets_a_hint);
  tcase_add_test (tests, bins_hide_nothing);
  tcase_add_test (tests, each_device_has_its_table);
  tcase_add_test (tests, summary_waits_for_the_last_pipeline_even_without_eos);
  tcase_add_test (tests, nothing_is_timed_while_it_is_off);
  return suite;
}

TEST_MAIN (tracer);
