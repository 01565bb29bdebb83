/* gst-cl-transcode: takes videos through the filters into new files. */
#include "batch.h"
#include "tools/transcode/tracks/filters.h"
#include "interrupt.h"
#include "report.h"
#include "slot.h"

#include <gst/pbutils/pbutils.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#define EXIT_USAGE 2

/* Through the variable, the choice reaches every element that names no device of its own. */
static gboolean
choose_device (const char *name, GError **error)
{
  const OclDevice *device =
      g_strcmp0 (name, "free") == 0 ? tool_slot_claim (error) : ocl_device_find (name, error);

  if (device && name) {
    g_autofree char *index = g_strdup_printf ("%u", device->index);

    g_setenv ("GST_CL_DEVICE", index, TRUE);
  }
  return device != NULL;
}

/* Finds the mistakes that would fail every file, before the first. */
static gboolean
check_settings (const ToolJob *job, GError **error)
{
  const ToolSettings *settings = job->settings;
  g_autoptr (GstElement) filters =
      settings->filters ? tool_filters_new (settings->filters, error) : NULL;

  return (filters || !settings->filters) &&
      tool_formats_check (job->container,
          settings->codec ? settings->codec : job->container->sdr_codec, settings->format, error);
}

static int
run_jobs (const GArray *jobs, gboolean json)
{
  guint failures = 0;

  tool_interrupt_catch ();
  for (guint i = 0; i < jobs->len && tool_interrupt_check (NULL); i++) {
    const ToolJob *job = &g_array_index (jobs, ToolJob, i);
    g_auto (ToolResult) result = { 0 };
    g_autoptr (GError) error = NULL;

    failures += !tool_job_run (job, &result, &error);
    tool_report (job, &result, error, json);
  }
  tool_interrupt_deliver ();
  if (failures && jobs->len > 1)
    fprintf (stderr, "gst-cl-transcode: %u of %u files failed.\n", failures, jobs->len);
  if (ferror (stdout))
    fprintf (stderr, "gst-cl-transcode: The report could not be written.\n");
  return failures || ferror (stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}

int
main (int argc, char **argv)
{
  g_auto (ToolOptions) options = { 0 };
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  if (!tool_options_parse (&options, argc, argv, &error)) {
    fprintf (stderr, "gst-cl-transcode: %s\nSee gst-cl-transcode --help.\n", error->message);
    return EXIT_USAGE;
  }
  gst_pb_utils_init ();

  g_autoptr (GArray) jobs = tool_batch_plan (&options, &error);
  if (!jobs || !check_settings (&g_array_index (jobs, ToolJob, 0), &error) ||
      !choose_device (options.device, &error)) {
    fprintf (stderr, "gst-cl-transcode: %s\n", error->message);
    return EXIT_USAGE;
  }
  return run_jobs (jobs, options.json);
}
