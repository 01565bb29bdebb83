/* The debug category of everything above opencl/. */
#include "debug.h"

GstDebugCategory *
gst_cl_debug_get_category (void)
{
  static GstDebugCategory *category;

  if (g_once_init_enter (&category)) {
    GstDebugCategory *made = NULL;

    GST_DEBUG_CATEGORY_INIT (made, "opencl", 0, "OpenCL filters");
    g_once_init_leave (&category, made);
  }
  return category;
}
