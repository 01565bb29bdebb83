/* Tells of data that travels inside the video's packets, and that encoding them anew loses. */
#pragma once

#include <gst/gst.h>

/* Posts a note if the first packets at @pad, whose caps are @caps, have dynamic HDR metadata. */
void tool_extras_note_dynamic_hdr (const GstCaps *caps, GstPad *pad);

/* Posts a note if any decoded frame at @pad has closed captions. */
void tool_extras_note_captions (GstPad *pad);
