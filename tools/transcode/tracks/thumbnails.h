/* Saves the key frames of a finished video as JPEG pictures. */
#pragma once

#include "tools/transcode/output.h"

/* Reads @video, which is not yet committed. Returns a ToolOutput for each picture in @folder, named
 * after the video and the frame's time, for the caller to commit. */
GPtrArray *tool_thumbnails_make (const ToolOutput *video, const char *folder, GError **error);
