/* Copies subtitles from one container to another. */
#pragma once

#include "formats.h"

gboolean tool_subtitles_can_copy (const GstCaps *caps, const ToolContainer *container);

/* Returns a floating bin to put between such a track and the muxer. */
GstElement *tool_subtitles_copier_new (const ToolContainer *container, GError **error);
