/* Counts what an input gives, for the progress bar and to tell whether it gave all that it has. */
#pragma once

#include "truncation.h"

#include <gst/gst.h>

/* Thread-safe. It must outlive the pads that it watches. */
typedef struct _ToolTally ToolTally;

ToolTally *tool_tally_new (void);
void tool_tally_free (ToolTally *tally);

/* Each of the demuxer's pads, then the video's among them, then its decoded frames, whose times
 * are running times. */
void tool_tally_watch_track (ToolTally *tally, GstPad *pad);
void tool_tally_watch_video (ToolTally *tally, GstPad *pad);
void tool_tally_watch_frames (ToolTally *tally, GstPad *pad);

/* There is a track that cannot be watched, and the file's duration may be that one's. */
void tool_tally_miss_track (ToolTally *tally);

/* Returns the number of frames so far. @fraction is 0 if the duration is unknown. */
guint tool_tally_get_progress (ToolTally *tally, double *fraction);

/* After the end: fails if the input ended early, and adds to @notes if it lost frames before. */
gboolean tool_tally_check (
    const ToolTally *tally, const ToolEnvelope *envelope, GPtrArray *notes, GError **error);
