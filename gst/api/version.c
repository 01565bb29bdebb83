/* The library's version and its error domain. */
#include "opencl/device/error.h"

#include <gst/opencl/opencl.h>

#define SAME_CODE(name) G_STATIC_ASSERT ((int) GST_CL_ERROR_##name == (int) OCL_ERROR_##name)
SAME_CODE (NO_DEVICE);
SAME_CODE (CALL);
SAME_CODE (BUILD);
SAME_CODE (LIMIT);
SAME_CODE (INPUT);

GQuark
gst_cl_error_quark (void)
{
  return OCL_ERROR;
}

void
gst_cl_version (guint *major, guint *minor, guint *micro)
{
  if (major)
    *major = GST_CL_VERSION_MAJOR;
  if (minor)
    *minor = GST_CL_VERSION_MINOR;
  if (micro)
    *micro = GST_CL_VERSION_MICRO;
}
