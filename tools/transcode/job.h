/* Takes one video through the filters into one file. */
#pragma once

#include "tools/transcode/tracks/formats.h"
#include "speed.h"

/* What all the jobs of a run share. */
typedef struct {
  char *filters;          /* a description, or NULL */
  const ToolCodec *codec; /* NULL for the container's default */
  GstVideoFormat format;  /* UNKNOWN for the default */
  int width, height;      /* 0 to follow from the input, or from the other */
  int quality;
  gboolean sdr, compare, overwrite;
  char *thumbnails; /* a folder, or NULL */
} ToolSettings;

typedef struct {
  const ToolSettings *settings;
  const char *input;
  char *output;
  const ToolContainer *container;
} ToolJob;

typedef struct {
  const ToolCodec *codec;
  GstVideoInfo video; /* as encoded */
  guint frames;
  GstClockTime duration; /* of the video */
  guint audio_tracks, subtitle_tracks;
  double seconds;        /* that the job took */
  char *device;          /* NULL if no filter used one */
  ToolSpeed speed;       /* measured only with `compare` */
  GPtrArray *thumbnails; /* their paths */
  GPtrArray *notes;      /* sentences about what was changed or left out */
} ToolResult;

/* The output appears only on success. @result starts zeroed, and is cleared by the caller. */
gboolean tool_job_run (const ToolJob *job, ToolResult *result, GError **error);

void tool_result_clear (ToolResult *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ToolResult, tool_result_clear)
