/* An encodebin for one track. */
#pragma once

#include "formats.h"

/* Returns a floating bin from raw video or audio to @codec. It converts audio as need be, and
 * leaves video's format and times alone. @quality, 0 to 100, is for video. */
GstElement *tool_encoder_new (const ToolCodec *codec, int quality, GError **error);
