/* The debug category of everything above opencl/. */
#pragma once

#include "opencl/device/error.h"

#include <gst/gst.h>

/* Makes the category on first use. */
OCL_PRIVATE_API GstDebugCategory *gst_cl_debug_get_category (void);

#undef GST_CAT_DEFAULT
#define GST_CAT_DEFAULT gst_cl_debug_get_category ()
