/* Names the format when negotiation fails over one that the elements do not support. */
#pragma once

#include <gst/gst.h>

/* Watches the pads that @element has, and those that it gets later. */
void gst_cl_watch_formats (GstElement *element);
