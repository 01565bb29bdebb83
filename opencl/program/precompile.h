/* Fills a driver's own cache, where building in a stream's context would hold up its frames. A
 * failure only leaves the work to the real build. All functions wait, and are thread-safe. */
#pragma once

#include "opencl/device/device.h"

/* Builds in a context that lasts only for this call. */
OCL_PRIVATE_API cl_int ocl_precompile_here (
    const OclDevice *device, const char *source, const char *options);

/* NVIDIA's driver makes machine code in clBuildProgram, under a lock of the context that every
 * command needs. So another context builds first. With other drivers this does nothing. */
void ocl_precompile_program (const OclDevice *device, const char *source, const char *options);

/* PoCL makes that code when a kernel first runs, under a lock that every launch in the process
 * needs, whatever its queue or context. So another process builds first, for the three sizes in
 * @group_items. With other drivers this does nothing. */
void ocl_precompile_launch (
    const OclDevice *device, const char *source, const char *options, const size_t *group_items);
