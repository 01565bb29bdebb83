/* Runs a thread's kernels beside the streams, on a queue of its own. */
#include "build-queue.h"

#include "opencl/device/context-private.h"

struct _OclBackstage {
  OclContext *context;
  cl_command_queue queue;
};

static GPrivate current;

OclBackstage *
ocl_backstage_enter (OclContext *context, GError **error)
{
  cl_int status;
  OclBackstage backstage = { context,
    clCreateCommandQueue (context->handle, context->device->id, 0, &status) };

  if (!ocl_context_check (context, "clCreateCommandQueue", status, error))
    return NULL;
  ocl_context_ref (context);
  g_private_set (&current, g_memdup2 (&backstage, sizeof backstage));
  return g_private_get (&current);
}

void
ocl_backstage_leave (OclBackstage *backstage)
{
  g_private_set (&current, NULL);
  if (!backstage->context->hung)
    clReleaseCommandQueue (backstage->queue);
  ocl_context_unref (backstage->context);
  g_free (backstage);
}

OclBackstage *
ocl_backstage_get (const OclContext *context)
{
  OclBackstage *backstage = g_private_get (&current);

  return backstage && backstage->context == context ? backstage : NULL;
}

static gboolean
wait_for_block (OclContext *context, const OclBlock *block, GError **error)
{
  for (int queue = 0; queue < OCL_N_QUEUES; queue++) {
    g_autoptr (OclEvent) event = NULL;

    g_mutex_lock (&context->lock);
    event = block->last_use[queue] ? ocl_event_ref (block->last_use[queue]) : NULL;
    g_mutex_unlock (&context->lock);
    if (!ocl_event_wait (context, event, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
ocl_backstage_run (OclBackstage *backstage, cl_kernel kernel, const size_t *items,
    const size_t *group_items, OclBlock *const *blocks, guint n_blocks, GError **error)
{
  OclContext *context = backstage->context;
  cl_event handle = NULL;
  cl_int status;

  for (guint i = 0; i < n_blocks; i++) {
    if (!wait_for_block (context, blocks[i], error))
      return FALSE;
  }
  status = clEnqueueNDRangeKernel (
      backstage->queue, kernel, 3, NULL, items, group_items, 0, NULL, &handle);
  return ocl_context_check (context, "clEnqueueNDRangeKernel", status, error) &&
      ocl_event_follow_alone (context, backstage->queue, "clEnqueueNDRangeKernel", handle, error);
}
