/* The user's filters, as one element. */
#pragma once

#include <gst/gst.h>

/* Returns a floating bin with a sink and a source pad. No mistake in @description passes. */
GstElement *tool_filters_new (const char *description, GError **error);

/* The name of the device of the first OpenCL filter in a running bin, or NULL. Free it. */
char *tool_filters_get_device (GstElement *filters);
