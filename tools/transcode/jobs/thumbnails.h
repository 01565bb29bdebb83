/* Saves the key frames of a finished video as JPEG pictures, and the input's frames at those times.
 */
#pragma once

#include "tools/transcode/input/input.h"
#include "tools/transcode/output.h"

typedef struct {
  const ToolOutput *video;
  const char *folder;
  ToolInput *input;
  gint64 first_time; /* of the video's first frame, as it was written */
  gint64 zero;       /* the input's time at the video's 0 */
  double speed;
} ToolAlbum;

/* Adds a ToolOutput for each picture to the two arrays, yet to be committed. */
gboolean tool_thumbnails_make (
    const ToolAlbum *album, GPtrArray *of_output, GPtrArray *of_input, GError **error);
