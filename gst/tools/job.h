/* Takes one video through filters into an MP4 file, before and after side by side. */
#pragma once

#include <gst/gst.h>

typedef struct {
  const char *input;   /* a file name, or NULL for a generated clip */
  const char *filters; /* a launch description */
  const char *output;
} ToolJob;

typedef struct {
  guint frames;
  guint audio_tracks;
  GstSample *first_frame; /* as the filters received it, in ordinary memory */
  GPtrArray *notes;       /* sentences about what the output lacks */
} ToolJobResult;

/* The output appears only on success. @result starts zeroed, and is cleared by the caller. */
gboolean tool_job_run (const ToolJob *job, ToolJobResult *result, GError **error);

void tool_job_result_clear (ToolJobResult *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ToolJobResult, tool_job_result_clear)
