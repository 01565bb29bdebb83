/* Carries tags, flags and chapters over, and finds which of them the container has not kept. */
#pragma once

#include "muxer.h"
#include "tools/transcode/input/input.h"

/* Copies the flags, and the tags that are still true of a new file. */
void tool_tags_copy_stream (AVStream *to, const AVStream *from);

/* Copies those of the file and of its video, and the chapters. All streams must be there. */
void tool_tags_copy_file (ToolMuxer *muxer, const ToolInput *input, const ToolSpan *span);

/* Reads the finished file's header, and notes what is not in it. What a muxer keeps depends on the
 * container and on FFmpeg's version, and it drops the rest without a word. */
gboolean tool_tags_note_losses (const ToolMuxer *muxer, const ToolMonitor *monitor, GError **error);
