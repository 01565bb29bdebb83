/* Turns any decoded video into pictures that every player shows. */
#pragma once

#include <gst/gst.h>

/* Returns a floating bin whose output is upright, progressive, 8-bit 4:2:0 BT.709 of even size.
 * The first frame sets the size and the pixel aspect ratio; frames of another shape are scaled to
 * fit. Tiny pictures are enlarged, HDR is tone-mapped, and alpha is dropped. */
GstElement *tool_picture_new (GError **error);
