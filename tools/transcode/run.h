/* A job while its pipeline plays: what job.c, tracks.c and video.c share. Each field has one
 * streaming thread that writes it, and the main thread reads it after the end.
 */
#pragma once

#include "tools/transcode/input/truncation.h"
#include "job.h"
#include "tools/transcode/input/counts.h"

typedef struct {
  const ToolJob *job;
  ToolResult *result;
  ToolFileFacts facts;
  ToolCounts *counts;
  GstElement *pipeline, *muxer;

  GPtrArray *tracks;      /* tracks.c's own */
  GstDateTime *date;      /* of the recording, or NULL */
  GstElement *filters;    /* or NULL */
  GstSample *first_frame; /* as the filters received it, in ordinary memory; with `compare` */
  guint filtered_frames;  /* into the encoder */
} ToolRun;
