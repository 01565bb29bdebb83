/* Chooses how a sound track is encoded anew, so that every channel keeps its place. */
#pragma once

#include "track.h"

/* Gives channels that have no places the usual ones, if there is a custom for so many. */
void tool_sound_place_channels (AVChannelLayout *layout);

/* Returns an open encoder for @track, and notes what it changes. */
AVCodecContext *tool_sound_open_encoder (const ToolTrack *track, GError **error);

/* Gives the output's stream of @track the parameters of that @encoder. */
void tool_sound_describe (const ToolTrack *track, const AVCodecContext *encoder);
