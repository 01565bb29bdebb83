/* An element that puts each frame beside the one that it was made from. */
#pragma once

#include <gst/gst.h>

/* Returns a floating element for a place downstream of @original, a pad of planar YUV of even size.
 * It takes the shape of that pad's frames, and gives twice the width, with the original on the
 * left. Unlike compositor it keeps the frames' number and times, at a variable frame rate too. */
GstElement *tool_side_by_side_new (GstPad *original);
