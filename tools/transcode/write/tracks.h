/* Takes all the tracks beside the video into the output, and notes those that it leaves out. */
#pragma once

#include "muxer.h"
#include "tools/transcode/input/input.h"

typedef struct ToolTracks ToolTracks;

/* Whether @input has any track that plays along with the video. */
gboolean tool_tracks_exist (const ToolInput *input);

/* Adds their streams to @muxer. All three must outlive it. */
ToolTracks *tool_tracks_new (
    ToolInput *input, ToolMuxer *muxer, const ToolSpan *span, GError **error);

/* Writes their packets up to the output's @time. */
gboolean tool_tracks_write_until (ToolTracks *tracks, gint64 time, GError **error);

/* Writes the rest. */
gboolean tool_tracks_finish (ToolTracks *tracks, GError **error);

/* How many of @type have been written, and are not empty. */
guint tool_tracks_count (const ToolTracks *tracks, enum AVMediaType type);

void tool_tracks_free (ToolTracks *tracks);
