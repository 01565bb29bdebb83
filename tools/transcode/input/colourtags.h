/* Joins the colour tags of a container with the range that the video's own headers give. */
#pragma once

#include <gst/gst.h>

/* Keeps the container's tags, which are in @demuxed, from the decoder after @pad. */
void tool_colour_tags_hide (const GstCaps *demuxed, GstPad *pad);

/* Puts them back at @pad, the decoder's output. Returns the caps that it will then give. */
GstCaps *tool_colour_tags_restore (const GstCaps *demuxed, GstPad *pad);
