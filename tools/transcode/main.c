/* gst-cl-transcode: takes videos through the filters into new files. */
#include "av/log.h"
#include "jobs/batch.h"
#include "input/gpu.h"
#include "interrupt.h"
#include "report/probe.h"
#include "report/report.h"
#include "jobs/slot.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#define EXIT_USAGE 2

/* Through the variable, the choice reaches every element that names no device of its own. */
static gboolean
choose_device (ToolOptions *options, const ToolContainer *container, GError **error)
{
  const char *name = options->device;
  const OclDevice *device =
      g_strcmp0 (name, "free") == 0 ? tool_slot_claim (error) : ocl_device_find (name, error);

  if (device && name) {
    g_autofree char *index = g_strdup_printf ("%u", device->index);

    g_setenv ("GST_CL_DEVICE", index, TRUE);
  }
  /* The GPU's decoder takes longer to start than the CPU takes for a still. */
  if (device && container->muxer && options->decodes_on_gpu)
    options->settings.gpu = tool_gpu_open (device);
  return device != NULL;
}

static gboolean
check_formats (const ToolSettings *settings, const ToolContainer *container, GError **error)
{
  const AVCodec *encoder =
      settings->encoder ? settings->encoder : tool_encoder_find (container->sdr_encoder, error);

  if (!encoder)
    return FALSE;
  if (container->muxer)
    return tool_formats_check (container, encoder, settings->format, error);
  return !settings->thumbnails ||
      tool_fail (error, "--thumbnails needs an output that is a video.");
}

/* Finds the mistakes that would fail every file, before the first. */
static gboolean
complete_settings (ToolOptions *options, const ToolContainer *container, GError **error)
{
  ToolSettings *settings = &options->settings;

  return tool_filters_get_traits (settings->filters, &settings->traits, error) &&
      check_formats (settings, container, error) &&
      (!options->subtitles ||
          (settings->cues = tool_cues_load (options->subtitles, options->charset, error)));
}

static int
run_jobs (const GArray *jobs, const ToolOptions *options)
{
  guint failures = 0;

  tool_interrupt_catch ();
  for (guint i = 0; i < jobs->len && tool_interrupt_check (NULL); i++) {
    const ToolJob *job = &g_array_index (jobs, ToolJob, i);
    g_auto (ToolResult) result = { 0 };
    g_autoptr (GError) error = NULL;

    failures += !tool_job_run (job, options->progress, &result, &error);
    tool_report (job, &result, error, options->json);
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
  tool_log_install ();
  if (options.probes)
    return tool_probe (options.files, options.settings.salvage) ? EXIT_SUCCESS : EXIT_FAILURE;
  /* SVT-AV1 prints its settings itself, unless it is held to errors. */
  g_setenv ("SVT_LOG", "1", FALSE);

  g_autoptr (GArray) jobs = tool_batch_plan (&options, &error);
  const ToolContainer *container = jobs ? g_array_index (jobs, ToolJob, 0).container : NULL;
  if (!jobs || !complete_settings (&options, container, &error) ||
      !choose_device (&options, container, &error)) {
    fprintf (stderr, "gst-cl-transcode: %s\n", error->message);
    return EXIT_USAGE;
  }
  return run_jobs (jobs, &options);
}
