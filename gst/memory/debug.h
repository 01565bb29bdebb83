/* The debug category of everything above opencl/. */
#pragma once

#include <gst/gst.h>

/* Makes the category on first use. */
GstDebugCategory *gst_cl_debug_get_category (void);

#undef GST_CAT_DEFAULT
#define GST_CAT_DEFAULT gst_cl_debug_get_category ()
