/* Loads CUDA's driver, and enters and leaves its contexts. */
#include "driver.h"

#include <dlfcn.h>

enum { POLL_US = 30, TIMEOUT_S = 120, MAX_DEVICES = 64 };

static gpointer
load (gpointer unused)
{
  /* In the order of the struct. */
  static const char *const names[] = { "cuInit", "cuDeviceGetUuid", "cuPointerGetAttribute",
    "cuDevicePrimaryCtxRetain", "cuCtxPushCurrent_v2", "cuCtxPopCurrent_v2", "cuMemcpy2DAsync_v2",
    "cuMemsetD8Async", "cuStreamQuery", "cuMemGetAllocationGranularity", "cuMemCreate",
    "cuMemRelease", "cuMemAddressReserve", "cuMemAddressFree", "cuMemMap", "cuMemUnmap",
    "cuMemSetAccess", "cuMemExportToShareableHandle" };
  static union {
    OclCudaDriver driver;
    gpointer functions[G_N_ELEMENTS (names)];
  } loaded;
  gpointer library = dlopen ("libcuda.so.1", RTLD_LAZY);

  G_STATIC_ASSERT (sizeof loaded.driver == sizeof loaded.functions);
  for (guint i = 0; library && i < G_N_ELEMENTS (names); i++)
    loaded.functions[i] = dlsym (library, names[i]);
  return loaded.driver.get_uuid && loaded.driver.init (0) == 0 ? &loaded.driver : NULL;
}

const OclCudaDriver *
ocl_cuda_get_driver (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, load, NULL);
}

int
ocl_cuda_find_device (const OclDevice *device)
{
  const OclCudaDriver *cuda = device->is_gpu && device->uuid ? ocl_cuda_get_driver () : NULL;
  guint8 bytes[16];

  for (int number = 0; cuda && number < MAX_DEVICES && cuda->get_uuid (bytes, number) == 0;
       number++) {
    g_autofree char *uuid = ocl_device_format_uuid (bytes);

    if (g_str_equal (uuid, device->uuid))
      return number;
  }
  return -1;
}

/* It is kept for good: making a context takes a fifth of a second. */
static gpointer
get_primary_context (const OclCudaDriver *cuda, int device)
{
  static GMutex lock;
  static gpointer contexts[MAX_DEVICES];
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (device < 0 || device >= MAX_DEVICES)
    return NULL;
  if (!contexts[device])
    cuda->retain_primary_context (&contexts[device], device);
  return contexts[device];
}

int
ocl_cuda_enter (OclCudaPointer pointer)
{
  const OclCudaDriver *cuda = ocl_cuda_get_driver ();
  gpointer context = NULL;
  int device;

  if (!cuda || cuda->get_attribute (&device, OCL_CUDA_POINTER_DEVICE, pointer))
    return -1;
  /* Memory that was mapped by hand belongs to no context. */
  if (cuda->get_attribute (&context, OCL_CUDA_POINTER_CONTEXT, pointer) || !context)
    context = get_primary_context (cuda, device);
  return context && cuda->push_context (context) == 0 ? device : -1;
}

/* It polls, since cuStreamSynchronize spins on a core. */
gboolean
ocl_cuda_leave (void)
{
  const OclCudaDriver *cuda = ocl_cuda_get_driver ();
  gint64 end_us = g_get_monotonic_time () + TIMEOUT_S * G_TIME_SPAN_SECOND;
  gpointer context;
  int status;

  while ((status = cuda->query_stream (OCL_CUDA_THREAD_STREAM)) == OCL_CUDA_NOT_READY &&
      g_get_monotonic_time () < end_us)
    g_usleep (POLL_US);
  cuda->pop_context (&context);
  return status == 0;
}
