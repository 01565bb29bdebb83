/* What a video says beside its pixels: which way is up, and metadata that no output keeps. */
#pragma once

#include "tools/transcode/av/av.h"
#include "tools/transcode/monitor.h"
#include "tools/transcode/orientation.h"

/* Reads the display matrix of @frame, as from EXIF, or else of @stream. Returns FALSE, and gives no
 * turn, if there is none. */
gboolean tool_facts_get_orientation (
    const AVFrame *frame, const AVStream *stream, ToolOrientation *orientation);

/* Notes what @frame and @stream carry that is left out. Fails if the picture needs it. */
gboolean tool_facts_check (
    const AVFrame *frame, const AVStream *stream, const ToolMonitor *monitor, GError **error);
