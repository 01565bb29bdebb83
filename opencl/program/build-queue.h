/* Lets a thread build and try new kernels without holding up the streams on the same device.
 *
 * Drivers finish compiling a kernel when it is created or first launched. So a thread that is
 * backstage does both outside the context's lock, on a queue of its own, and waits for each. */
#pragma once

#include "opencl/device/allocation.h"

typedef struct _OclBackstage OclBackstage;

/* Applies to this thread's builds and launches in @context, until it leaves. */
OclBackstage *ocl_backstage_enter (OclContext *context, GError **error);
void ocl_backstage_leave (OclBackstage *backstage);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclBackstage, ocl_backstage_leave)

/* The rest is for this folder. */

/* Returns NULL unless this thread is backstage in @context. */
OclBackstage *ocl_backstage_get (const OclContext *context);

/* Waits for the commands that use @blocks, runs @kernel, and waits for that. The context's lock
 * must be free. */
gboolean ocl_backstage_run (OclBackstage *backstage, cl_kernel kernel, const size_t *items,
    const size_t *group_items, OclBlock *const *blocks, guint n_blocks, GError **error);
