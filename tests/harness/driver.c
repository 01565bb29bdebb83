/* Keeps the driver from unloading between one pipeline of a test and the next. */
#include "driver.h"
#include "suite.h"

#include <CL/cl.h>
#include <dlfcn.h>

#define FROM_LOADER(call) ((__typeof__ (call) *) dlsym (loader, #call))

static gpointer
make_context (gpointer unused)
{
  void *loader = dlopen ("libOpenCL.so.1", RTLD_NOW);
  cl_platform_id platform;
  cl_device_id device;

  if (!loader || FROM_LOADER (clGetPlatformIDs) (1, &platform, NULL) != CL_SUCCESS ||
      FROM_LOADER (clGetDeviceIDs) (platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
    return NULL;
  return FROM_LOADER (clCreateContext) (NULL, 1, &device, NULL, NULL, NULL);
}

void
test_hold_driver (void)
{
  static GOnce once = G_ONCE_INIT;

  if (test_scope () != SCOPE_SMALL)
    g_once (&once, make_context, NULL);
}
