/* Lets a background thread build and try new kernels without holding up the streams on its device.
 *
 * Drivers finish compiling a kernel when it is created or first launched. So a thread that has
 * entered a build queue does both outside the context's lock, and waits for each launch. */
#pragma once

#include "opencl/device/allocation.h"
#include "opencl/device/context.h"

typedef struct {
  OclContext *context;
  gboolean trial;
  cl_command_queue queue;
} OclBuildQueue;

/* Applies to this thread's builds and launches in @context, until it leaves. With @trial, each new
 * kernel is first tried in another process, since it may never end. */
OclBuildQueue *ocl_build_queue_enter (OclContext *context, gboolean trial, GError **error);
void ocl_build_queue_leave (OclBuildQueue *build_queue);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclBuildQueue, ocl_build_queue_leave)

/* Returns NULL unless this thread has entered a build queue of @context. */
OclBuildQueue *ocl_build_queue_get (const OclContext *context);

/* The rest is for this folder. */

/* Waits for the commands that use @allocations, runs @kernel, and waits for that. The context's
 * lock must be free. */
gboolean ocl_build_queue_run (OclBuildQueue *build_queue, cl_kernel kernel, const size_t *items,
    const size_t *group_items, OclAllocation *const *allocations, guint n_allocations,
    GError **error);
