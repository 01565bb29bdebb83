/* A place in an input, from which packets are read. The video and the other tracks each have their
 * own, so that neither waits in memory for the other, however they lie in the file. */
#pragma once

#include "input.h"

typedef struct ToolCursor ToolCursor;

/* Gives the packets of each stream whose index is TRUE in @wanted. A cursor for the video also
 * checks at the end that the file is as long as it says. */
ToolCursor *tool_cursor_new (ToolInput *input, const gboolean *wanted, GError **error);

/* Sets *@packet to NULL at the end. Its times are the input's, or AV_NOPTS_VALUE. */
gboolean tool_cursor_read (ToolCursor *cursor, AVPacket **packet, GError **error);

/* Goes to about the last key frame before @time, or to the start if the file cannot tell. */
gboolean tool_cursor_seek (ToolCursor *cursor, gint64 time, GError **error);

gboolean tool_cursor_is_at_start (const ToolCursor *cursor);

void tool_cursor_free (ToolCursor *cursor);
