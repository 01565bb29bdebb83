/* Names the format when negotiation fails over one that the elements do not support. */
#pragma once

#include <gst/gst.h>

/* Returns a format of @caps if they are raw video, and in no format of ours. Else NULL. */
const char *gst_cl_caps_get_foreign_format (const GstCaps *caps);

/* Watches the pads that @element has, and those that it gets later. */
void gst_cl_watch_formats (GstElement *element);
