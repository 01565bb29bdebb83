/* How much memory is in use, on the host and on the device. */
#include "memory-use.h"

#include "bench/peers/library.h"

#include <string.h>

static double
host_bytes (void)
{
  static const char label[] = "VmRSS:";
  g_autofree char *status = NULL;

  if (!g_file_get_contents ("/proc/self/status", &status, NULL, NULL))
    return 0;

  const char *line = strstr (status, label);
  return line ? g_ascii_strtod (line + strlen (label), NULL) * 1024 : 0;
}

/* OpenCL has no query for this, so it asks NVIDIA's NVML. That knows devices only by the same name,
 * so all of that name are summed. */
static double
device_bytes (const OclDevice *device)
{
  typedef struct {
    unsigned long long total, free, used;
  } Amounts;
  static int (*init) (void);
  static int (*get_handle) (unsigned index, gpointer *handle);
  static int (*get_name) (gpointer handle, char *name, unsigned length);
  static int (*get_amounts) (gpointer handle, Amounts * amounts);
  static const char *const files[] = { "libnvidia-ml.so.1", NULL };
  static const BenchSymbol symbols[] = {
    { "nvmlInit_v2", &init },
    { "nvmlDeviceGetHandleByIndex_v2", &get_handle },
    { "nvmlDeviceGetName", &get_name },
    { "nvmlDeviceGetMemoryInfo", &get_amounts },
    { NULL },
  };
  gpointer handle;
  double used = 0;

  if (device->is_cpu || !bench_library_load (files, symbols, NULL) || init () != 0)
    return 0;
  for (unsigned i = 0; get_handle (i, &handle) == 0; i++) {
    char name[256];
    Amounts amounts;

    if (get_name (handle, name, sizeof name) == 0 && strstr (device->name, name) &&
        get_amounts (handle, &amounts) == 0)
      used += (double) amounts.used;
  }
  return used;
}

BenchMemory
bench_memory_now (const OclDevice *device)
{
  /* The device first: loading its library takes host memory. */
  double on_device = device_bytes (device);

  return (BenchMemory){ .host = host_bytes (), .device = on_device };
}
