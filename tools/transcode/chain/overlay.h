/* Draws subtitles as overlay compositions. */
#pragma once

#include "cues.h"

#include <gst/gst.h>

/* Returns a floating element that attaches them as metas, for a cloverlay after it to blend. A
 * frame at the time t shows the cues of @zero + t * @speed. */
GstElement *tool_overlay_new (ToolCues *cues, gint64 zero, double speed, GError **error);
