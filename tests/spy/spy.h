/* OpenCL's entry points, defined in the test program so that the plugin calls them in place of the
 * driver's. They count calls, follow objects, inject failures and invent devices.
 * Every function here may be called from any thread. */
#pragma once

#include <CL/cl.h>
#include <glib.h>

/* Whether the spy stands in for the OpenCL function of that name. */
gboolean spy_intercepts (const char *call);

/* Zeroes the counts and withdraws any failure. Lost contexts stay lost. */
void spy_reset (void);

guint spy_count (const char *call);

/* How many different sets of options programs have been built with. */
guint spy_count_build_options (void);

/* Until the next reset, the calls of other threads are not counted, and do not fail. */
void spy_count_only (GThread *thread);

/* The same for maps that may write, whose number depends on which memory happens to be free. */
void spy_count_only_read_maps (void);

/* How many calls queued a kernel, a transfer or a map. */
guint spy_count_commands (void);

/* The functions called since the reset, sorted, as static strings. */
GPtrArray *spy_calls (void);

/* Makes the @nth call of that function since the reset, from 1, return @code.
 * With @for_good, the later ones too. */
void spy_fail (const char *call, guint nth, cl_int code, gboolean for_good);

/* From the @nth command since the reset, that command's context accepts work but does none of it:
 * each event ends with SPY_LOST_STATUS. Other contexts, and later ones, still work. */
#define SPY_LOST_STATUS CL_OUT_OF_RESOURCES
void spy_lose_device (guint nth);

/* Until the next hold or reset, that function does not start for any thread but @exempt.
 * NULL holds none. */
void spy_hold (const char *call, GThread *exempt);

/* Whether a thread is waiting at the function that is held. */
gboolean spy_is_holding (void);

/* From now on the spy calls @function in place of the driver's of that name, which it returns. Call
 * it before any other use of OpenCL in the process. */
#define spy_substitute(call, function) \
  ((__typeof__ (&(call))) spy_substitute_named (#call, function))
gpointer spy_substitute_named (const char *call, gpointer function);

/* Whether the failure or the loss has happened. */
gboolean spy_fault_happened (void);

/* The calls that made the objects not yet released, in words, or NULL if there are none. */
char *spy_live_objects (void);

/* The most objects that were alive at once since the reset. */
guint spy_peak_objects (void);

/* A fake device. The first real device does its work. */
typedef struct {
  const char *name;
  cl_device_type type;
  gboolean shares_memory;
  cl_ulong max_allocation;                     /* 0 for the real one's */
  const char *driver_version;                  /* NULL for the real one's */
  cl_ulong memory;                             /* 0 for the real one's */
  const char *extensions;                      /* NULL for only the UUID */
  cl_uint vendor_id, compute_units, clock_mhz; /* 0 for the real one's */
  cl_uint pci_bus;                             /* 0 for none */
  cl_uint rocm_simd_width; /* if not 0, it answers ROCm's questions in place of the standard's */
  cl_ulong local_memory;   /* 0 for the real one's */
  gboolean lacks_fma;
} SpyDevice;

#define SPY_MAX_DEVICES 4
typedef struct {
  SpyDevice devices[SPY_MAX_DEVICES + 1]; /* up to the first without a name */
  cl_int listing_status;                  /* what clGetDeviceIDs returns, if not CL_SUCCESS */
  const char *name;                       /* NULL for the real one's */
} SpyPlatform;

/* Shows these platforms, up to a NULL, in place of the real ones. Call it before any other use of
 * OpenCL in the process, and keep them alive. */
void spy_show_platforms (const SpyPlatform *const *platforms);

/* For a fake device, until the next reset: how many kernels it has been given, making each
 * take longer, and losing it as spy_lose_device () does, from its @nth command on. */
guint spy_count_kernels_on (const SpyDevice *device);
void spy_slow_down (const SpyDevice *device, gulong microseconds);
void spy_lose_one (const SpyDevice *device, guint nth);

/* How many imports from CUDA have been acquired and not released. */
gint spy_count_acquired (void);
