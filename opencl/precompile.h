/* Has another process make a kernel's machine code, for the driver to find in its own cache.
 *
 * PoCL makes that code when a kernel first runs, under a lock that every launch in the process
 * needs, whatever its queue or context. */
#pragma once

#include "device.h"

/* Waits for the compiler, if @device has such a driver. A failure only leaves the work to the first
 * launch. @group_items has three sizes. Thread-safe. */
void ocl_precompile (
    const OclDevice *device, const char *source, const char *options, const size_t *group_items);
