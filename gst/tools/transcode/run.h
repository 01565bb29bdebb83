/* A job while its pipeline plays: what job.c, tracks.c and video.c share. Each field has one
 * streaming thread that writes it, and the main thread reads it after the end, unless it says so.
 */
#pragma once

#include "envelope.h"
#include "job.h"

typedef struct {
  const ToolJob *job;
  ToolResult *result;
  ToolEnvelope envelope;
  GstElement *pipeline, *muxer;

  GPtrArray *tracks;      /* tracks.c's own */
  GstClockTime declared;  /* the input's duration, or NONE */
  GstDateTime *date;      /* of the recording, or NULL */
  GstElement *filters;    /* or NULL */
  GstSample *first_frame; /* as the filters received it, in ordinary memory; with `compare` */
  guint filtered_frames;  /* into the encoder */

  GMutex lock; /* for what follows, which the main thread reads at any time */
  guint decoded_frames;
  GstClockTime decoded_time; /* where the latest of them ends */
  double fraction;           /* of the declared duration; 0 if there is none */
} ToolRun;
