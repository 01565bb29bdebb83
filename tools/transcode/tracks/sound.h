/* Takes an audio track to the muxer, copied or encoded anew, in step with the video. */
#pragma once

#include "formats.h"

gboolean tool_sound_can_copy (const GstCaps *caps, const ToolContainer *container);

/* Returns a floating bin to put between such a track and the muxer. */
GstElement *tool_sound_copier_new (const GstCaps *caps, GError **error);

/* Extends a branch of decoded audio, as tool_append () does, to one in @codec. That is mono,
 * stereo or 5.1, and starts at time 0. */
gboolean tool_sound_append (
    GstElement *pipeline, GstPad **tail, const ToolCodec *codec, GError **error);
