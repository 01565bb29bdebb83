/* Lists the machine's OpenCL devices, and finds one by name. Thread-safe. */
#pragma once

#include "error.h"

/* Immutable, and valid until the process ends. */
typedef struct {
  guint index;
  cl_platform_id platform;
  cl_device_id id;
  char *name;
  char *uuid;         /* NULL if the driver gives none */
  char *driver;       /* the platform's and the driver's versions */
  guint pocl_version; /* the major one, or 0 for another driver */
  gboolean is_rusticl;
  cl_uint vendor_id;
  gint64 pci_address;    /* -1 if it is unknown */
  gboolean is_duplicate; /* a better driver lists the same chip */
  gboolean is_cpu;
  gboolean is_gpu;
  gboolean shares_memory; /* with the host: a CPU or an integrated GPU */
  gboolean has_fma;
  cl_uint compute_units;
  guint lanes; /* of all compute units together: an estimate, to rank by */
  cl_uint clock_mhz;
  cl_ulong memory_bytes;
  cl_ulong max_buffer_bytes;
  cl_ulong local_bytes;
  size_t max_group_items;
  size_t max_argument_bytes;
} OclDevice;

/* Returns the usable devices, as OclDevice, at least one. The caller does not own the array. */
OCL_PRIVATE_API const GPtrArray *ocl_device_list (GError **error);

/* @name is "auto", "gpu", "cpu", an index, a UUID or a part of a device's name. NULL stands for
 * $GST_CL_DEVICE, or else "auto". The error lists the devices that there are. */
OCL_PRIVATE_API OclDevice *ocl_device_find (const char *name, GError **error);

/* @names is "auto" (every GPU, else every CPU device), "all", or names as above between commas,
 * each of which stands for all the devices that answer to it, best first. Only "all" takes a chip
 * once for each of its drivers. Free the array. */
OCL_PRIVATE_API GPtrArray *ocl_device_find_all (const char *names, GError **error);

/* Finds the device @id of an application's @context, or with NULL its first. It may be a
 * sub-device, which is in no list. */
OclDevice *ocl_device_of_context (cl_context context, cl_device_id id, GError **error);

/* Returns 16 @bytes as a device's `uuid` has them. */
char *ocl_device_format_uuid (const guint8 *bytes);
