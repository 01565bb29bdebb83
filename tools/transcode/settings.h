/* What all the jobs of a run share. */
#pragma once

#include "chain/cues.h"
#include "chain/filters.h"
#include "write/formats.h"

typedef struct {
  char *filters;          /* a description, or NULL */
  gboolean has_preset;    /* so the report shows the description */
  ToolTraits traits;      /* of those filters */
  const AVCodec *encoder; /* NULL for the container's default */
  GstVideoFormat format;  /* UNKNOWN for the default */
  int width, height;      /* 0 to follow from the input, or from the other */
  int quality;
  gint64 start, end; /* 0 and TOOL_FOREVER for all */
  ToolCues *cues;    /* subtitles to burn in, or NULL */
  gboolean sdr, compare, overwrite, salvage;
  char *thumbnails; /* a folder, or NULL */
  AVBufferRef *gpu; /* to decode on, or NULL */
} ToolSettings;
