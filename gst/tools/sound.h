/* Turns any decoded audio into AAC that stays in step with the video. */
#pragma once

#include <gst/gst.h>

/* Returns a floating bin whose output is mono, stereo or 5.1, and starts at time 0. */
GstElement *tool_sound_new (GError **error);
