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
  const char *name = shown && platform ? ((const SpyPlatform *) platform)->name : NULL;
  cl_int code = spy_enter (__func__);

  if (!code && name && what == CL_PLATFORM_NAME)
    return answer (name, strlen (name) + 1, size, value, size_out);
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

/* Answers the questions that tell which chip a device is, and passes on the rest. */
static cl_int
describe_chip (
    const SpyDevice *fake, cl_device_info what, size_t size, void *value, size_t *size_out)
{
  const cl_device_pci_bus_info_khr bus = { .pci_bus = fake->pci_bus };
  const guint8 topology[24] = { [21] = (guint8) fake->pci_bus }; /* as ROCm lays it out */
  const cl_device_fp_config floats = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
  gboolean rocm = fake->rocm_simd_width > 0;
  const struct {
    cl_device_info what;
    gboolean given;
    const void *data;
    size_t length;
  } facts[] = {
    { CL_DEVICE_VENDOR_ID, fake->vendor_id > 0, &fake->vendor_id, sizeof (cl_uint) },
    { CL_DEVICE_MAX_COMPUTE_UNITS, fake->compute_units > 0, &fake->compute_units,
        sizeof (cl_uint) },
    { CL_DEVICE_MAX_CLOCK_FREQUENCY, fake->clock_mhz > 0, &fake->clock_mhz, sizeof (cl_uint) },
    { CL_DEVICE_LOCAL_MEM_SIZE, fake->local_memory > 0, &fake->local_memory, sizeof (cl_ulong) },
    { CL_DEVICE_SINGLE_FP_CONFIG, fake->lacks_fma, &floats, sizeof floats },
    { CL_DEVICE_PCI_BUS_INFO_KHR, fake->pci_bus > 0 && !rocm, &bus, sizeof bus },
    { CL_DEVICE_TOPOLOGY_AMD, rocm, &topology, sizeof topology },
    { CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD, rocm, &(cl_uint){ 4 }, sizeof (cl_uint) },
    { CL_DEVICE_SIMD_WIDTH_AMD, rocm, &fake->rocm_simd_width, sizeof (cl_uint) },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++) {
    if (facts[i].what == what && facts[i].given)
      return answer (facts[i].data, facts[i].length, size, value, size_out);
  }
  /* With the real device's address, all fake ones would be one chip. */
  if (what == CL_DEVICE_PCI_BUS_INFO_KHR || what == CL_DEVICE_TOPOLOGY_AMD)
    return CL_INVALID_VALUE;
  return REAL (clGetDeviceInfo) (worker, what, size, value, size_out);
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
  return describe_chip (fake, what, size, value, size_out);
}
