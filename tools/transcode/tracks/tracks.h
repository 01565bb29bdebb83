/* Decides what becomes of each of the input's tracks, and leads it to the muxer. */
#pragma once

#include "tools/transcode/run.h"

/* A ToolTracksFunc, whose user data is the ToolRun. */
gboolean tool_tracks_route (GPtrArray *pads, gpointer user_data, GError **error);
