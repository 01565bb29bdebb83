/* The spy's stand-ins for the OpenCL calls that list and describe devices. */
#include "spy-private.h"

#include <CL/cl_ext.h>
#include <string.h>

#define MAX_REAL_PLATFORMS 16

/* A fake platform's or device's handle is the address of its description. */
static const SpyPlatform *const *shown;
static cl_platform_id worker_platform;
static cl_device_id worker;

void
spy_show_platforms (const SpyPlatform *const *platforms)
{
  cl_platform_id real[MAX_REAL_PLATFORMS];
  cl_uint n_real = 0;

  REAL (clGetPlatformIDs) (MAX_REAL_PLATFORMS, real, &n_real);
  for (cl_uint i = 0; i < MIN (n_real, MAX_REAL_PLATFORMS) && !worker; i++) {
    worker_platform = real[i];
    REAL (clGetDeviceIDs) (real[i], CL_DEVICE_TYPE_ALL, 1, &worker, NULL);
  }
  g_assert_nonnull (worker);
  shown = platforms;
}

gboolean
spy_shows_platforms (void)
{
  return shown != NULL;
}

cl_device_id
spy_real_device (cl_device_id device)
{
  return shown && device ? worker : device;
}

cl_platform_id
spy_real_platform (cl_platform_id platform)
{
  return shown && platform ? worker_platform : platform;
}

static cl_int
answer (const void *data, size_t length, size_t size, void *value, size_t *size_out)
{
  if (value && size < length)
    return CL_INVALID_VALUE;
  if (value)
    memcpy (value, data, length);
  if (size_out)
    *size_out = length;
  return CL_SUCCESS;
}

cl_int
clGetPlatformIDs (cl_uint room, cl_platform_id *platforms, cl_uint *n_out)
{
  cl_int code = spy_enter (__func__);
  cl_uint n = 0;

  if (code || !shown)
    return code ? code : REAL (clGetPlatformIDs) (room, platforms, n_out);
  for (; shown[n]; n++)
    if (platforms && n < room)
      platforms[n] = (cl_platform_id) shown[n];
  if (n_out)
    *n_out = n;
  return n ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

cl_int
clGetPlatformInfo (
    cl_platform_id platform, cl_platform_info what, size_t size, void *value, size_t *size_out)
{
  cl_int code = spy_enter (__func__);

  return code
      ? code
      : REAL (clGetPlatformInfo) (spy_real_platform (platform), what, size, value, size_out);
}

cl_int
clGetDeviceIDs (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
    cl_uint *n_out)
{
  const SpyPlatform *fake = (const SpyPlatform *) platform;
  cl_int code = spy_enter (__func__);
  cl_uint n = 0;

  if (code || !shown)
    return code ? code : REAL (clGetDeviceIDs) (platform, type, room, devices, n_out);
  if (fake->listing_status != CL_SUCCESS)
    return fake->listing_status;
  for (const SpyDevice *device = fake->devices; device->name; device++) {
    if (!(device->type & type))
      continue;
    if (devices && n < room)
      devices[n] = (cl_device_id) device;
    n++;
  }
  if (n_out)
    *n_out = n;
  return n ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int
clGetDeviceInfo (
    cl_device_id device, cl_device_info what, size_t size, void *value, size_t *size_out)
{
  const SpyDevice *fake = (const SpyDevice *) device;
  cl_int code = spy_enter (__func__);

  if (code || !shown)
    return code ? code : REAL (clGetDeviceInfo) (device, what, size, value, size_out);
  if (what == CL_DEVICE_NAME)
    return answer (fake->name, strlen (fake->name) + 1, size, value, size_out);
  if (what == CL_DEVICE_TYPE)
    return answer (&fake->type, sizeof fake->type, size, value, size_out);
  if (what == CL_DEVICE_HOST_UNIFIED_MEMORY)
    return answer (&(cl_bool){ fake->shares_memory }, sizeof (cl_bool), size, value, size_out);
  if (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE && fake->max_allocation)
    return answer (&fake->max_allocation, sizeof (cl_ulong), size, value, size_out);
  if (what == CL_DEVICE_GLOBAL_MEM_SIZE && fake->memory)
    return answer (&fake->memory, sizeof (cl_ulong), size, value, size_out);
  if (what == CL_DRIVER_VERSION && fake->driver_version)
    return answer (fake->driver_version, strlen (fake->driver_version) + 1, size, value, size_out);
  if (what == CL_DEVICE_UUID_KHR) {
    /* A fake device's UUID is the first bytes of its name. */
    char uuid[CL_UUID_SIZE_KHR + 1] = { 0 };

    g_strlcpy (uuid, fake->name, sizeof uuid);
    return answer (uuid, CL_UUID_SIZE_KHR, size, value, size_out);
  }
  if (what == CL_DEVICE_EXTENSIONS && fake->extensions)
    return answer (fake->extensions, strlen (fake->extensions) + 1, size, value, size_out);
  if (what == CL_DEVICE_EXTENSIONS)
    return answer ("cl_khr_device_uuid", sizeof "cl_khr_device_uuid", size, value, size_out);
  return REAL (clGetDeviceInfo) (worker, what, size, value, size_out);
}
