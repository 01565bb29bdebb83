/* Takes one video through the filters into one file. */
#pragma once

#include "tools/transcode/chain/speed.h"
#include "tools/transcode/report/progress.h"
#include "tools/transcode/settings.h"

typedef struct {
  const ToolSettings *settings;
  const char *input;
  char *output;
  const ToolContainer *container;
} ToolJob;

typedef struct {
  const AVCodec *encoder;
  GstVideoInfo video; /* as encoded */
  guint frames;
  gint64 duration; /* of the video */
  guint audio_tracks, subtitle_tracks;
  double seconds;                           /* that the job took */
  char *device;                             /* NULL if no filter used one */
  ToolSpeed speed;                          /* measured only with `compare` */
  GPtrArray *thumbnails, *input_thumbnails; /* their paths */
  GPtrArray *notes;                         /* sentences about what was changed or left out */
  gboolean is_decoded_on_gpu;
} ToolResult;

/* The output appears only on success. @result starts zeroed, and is cleared by the caller. */
gboolean tool_job_run (
    const ToolJob *job, ToolProgressStyle style, ToolResult *result, GError **error);

void tool_result_clear (ToolResult *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ToolResult, tool_result_clear)
