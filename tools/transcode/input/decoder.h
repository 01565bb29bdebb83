/* Decodes an input's video into frames whose times go forward. */
#pragma once

#include "cursor.h"

typedef struct ToolDecoder ToolDecoder;

ToolDecoder *tool_decoder_new (ToolInput *input, gboolean key_frames_only, GError **error);

/* Sets *@frame to NULL at the end. It has a time, a duration, a pixel aspect ratio and a range. */
gboolean tool_decoder_read (ToolDecoder *decoder, AVFrame **frame, GError **error);

/* Makes the next frame one at or before @time, if the video has any. */
gboolean tool_decoder_seek (ToolDecoder *decoder, gint64 time, GError **error);

/* The usual frame rate, once a frame has been read. */
AVRational tool_decoder_get_rate (const ToolDecoder *decoder);

/* The rate in the codec's own headers. With pulldown it counts pairs of fields, whereas a container
 * may count film frames. */
AVRational tool_decoder_get_coded_rate (const ToolDecoder *decoder);

void tool_decoder_free (ToolDecoder *decoder);
