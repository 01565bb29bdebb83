/* Which elements a video goes through, and in what order. */
#pragma once

#include "cues.h"
#include "filters.h"
#include "shape.h"

typedef struct {
  GstVideoFormat format;       /* that the filters work in; UNKNOWN for the default */
  gboolean sdr;                /* the filters get SDR, unless they map the tones */
  ToolOrientation orientation; /* that makes the input upright */
  const char *filters;         /* a description, or NULL */
  ToolTraits traits;           /* of those filters */
  ToolShape result;            /* without an orientation */
  ToolCues *cues;              /* subtitles to burn in, or NULL */
  gint64 zero;                 /* the cues' time at the first frame's 0 */
  gboolean first_fields_only;  /* an interlaced frame gives one frame, not two */
} ToolPlan;

/* Appends them all, as tool_append () does, for frames like @input. Sets *@filters to the user's,
 * or NULL. */
gboolean tool_assemble (GstElement *bin, GstElement **tail, const ToolPlan *plan,
    const GstVideoInfo *input, GstElement **filters, GError **error);
