/* Counts what an input gives, for the progress bar and to tell whether it gave all that it has. */
#pragma once

#include "truncation.h"

#include <gst/gst.h>

/* Thread-safe. It must outlive the pads that it watches. */
typedef struct _ToolCounts ToolCounts;

ToolCounts *tool_counts_new (void);
void tool_counts_free (ToolCounts *counts);

/* Each of the demuxer's pads, then the video's among them, then its decoded frames, whose times
 * are running times. */
void tool_counts_watch_track (ToolCounts *counts, GstPad *pad);
void tool_counts_watch_video (ToolCounts *counts, GstPad *pad);
void tool_counts_watch_frames (ToolCounts *counts, GstPad *pad);

/* There is a track that cannot be watched, and the file's duration may be that one's. */
void tool_counts_miss_track (ToolCounts *counts);

/* Returns the number of frames so far. @fraction is 0 if the duration is unknown. */
guint tool_counts_get_progress (ToolCounts *counts, double *fraction);

/* After the end: fails if the input ended early, and adds to @notes if it lost frames before. */
gboolean tool_counts_check (
    const ToolCounts *counts, const ToolFileFacts *facts, GPtrArray *notes, GError **error);
