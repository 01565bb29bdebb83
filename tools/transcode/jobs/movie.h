/* Writes a job's footage, with the input's other tracks and tags, as a video file. */
#pragma once

#include "footage.h"
#include "job.h"
#include "tools/transcode/output.h"

/* Starts with @first, which has been read from @footage. It keeps @result's count of frames and its
 * duration up to date as it goes. */
gboolean tool_movie_write (const ToolJob *job, ToolFootage *footage, GstSample *first,
    const ToolOutput *output, ToolResult *result, GError **error);
