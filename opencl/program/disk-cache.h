/* Keeps compiled programs between runs. Any trouble with it only costs a rebuild, so nothing here
 * fails. Safe among threads and processes. */
#pragma once

#include "opencl/device/device.h"

/* Returns the file that belongs to this build, or NULL if GST_CL_CACHE is "off". */
char *ocl_disk_cache_get_path (const OclDevice *device, const char *source, const char *options);

/* Returns NULL unless the file is there and whole. */
GBytes *ocl_disk_cache_load (const char *path);

void ocl_disk_cache_store (const char *path, GBytes *binary);
