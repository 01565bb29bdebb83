/* Reads the command line. */
#pragma once

#include "jobs/job.h"

typedef struct {
  ToolSettings settings;
  char *device, *output_dir;      /* may be NULL */
  const ToolContainer *container; /* may be NULL */
  char *subtitles, *charset;      /* may be NULL */
  gboolean json, probes;
  gboolean decodes_on_gpu;
  ToolProgressStyle progress;
  char **files; /* at least one */
} ToolOptions;

/* Starts GStreamer too. It exits after --help, --version and --list-presets. @options starts
 * zeroed. */
gboolean tool_options_parse (ToolOptions *options, int argc, char **argv, GError **error);

void tool_options_clear (ToolOptions *options);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ToolOptions, tool_options_clear)
