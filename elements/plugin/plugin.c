/* The file that GStreamer finds. All else is in the library, which applications link too. */
#include <gst/opencl/opencl.h>

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, opencl,
    "Video filters for any OpenCL device", gst_cl_register_elements, VERSION, "LGPL", PACKAGE,
    "Unknown package origin")
