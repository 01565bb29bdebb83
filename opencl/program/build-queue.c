/* Runs a thread's kernels beside the streams, on a queue of its own. */
#include "build-queue.h"

#include "opencl/device/context-private.h"

static GPrivate current;

OclBuildQueue *
ocl_build_queue_enter (OclContext *context, gboolean trial, GError **error)
{
  cl_int status;
  OclBuildQueue build_queue = { context, trial,
    clCreateCommandQueue (context->queues.context, context->queues.device->id, 0, &status) };

  if (!ocl_queues_check (&context->queues, "clCreateCommandQueue", status, error))
    return NULL;
  ocl_context_ref (context);
  g_private_set (&current, g_memdup2 (&build_queue, sizeof build_queue));
  return g_private_get (&current);
}

void
ocl_build_queue_leave (OclBuildQueue *build_queue)
{
  g_private_set (&current, NULL);
  if (!build_queue->context->queues.hung)
    clReleaseCommandQueue (build_queue->queue);
  ocl_context_unref (build_queue->context);
  g_free (build_queue);
}

OclBuildQueue *
ocl_build_queue_get (const OclContext *context)
{
  OclBuildQueue *build_queue = g_private_get (&current);

  return build_queue && build_queue->context == context ? build_queue : NULL;
}

static gboolean
wait_for_allocation (OclContext *context, const OclAllocation *allocation, GError **error)
{
  for (int queue = 0; queue < OCL_N_QUEUES; queue++) {
    g_autoptr (OclEvent) event = NULL;

    g_mutex_lock (&context->queues.lock);
    event = allocation->last_use[queue] ? ocl_event_ref (allocation->last_use[queue]) : NULL;
    g_mutex_unlock (&context->queues.lock);
    if (!ocl_queues_wait (&context->queues, event, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
ocl_build_queue_run (OclBuildQueue *build_queue, cl_kernel kernel, const size_t *items,
    const size_t *group_items, OclAllocation *const *allocations, guint n_allocations,
    GError **error)
{
  OclContext *context = build_queue->context;
  cl_event handle = NULL;
  cl_int status;

  for (guint i = 0; i < n_allocations; i++) {
    if (!wait_for_allocation (context, allocations[i], error))
      return FALSE;
  }
  status = clEnqueueNDRangeKernel (
      build_queue->queue, kernel, 3, NULL, items, group_items, 0, NULL, &handle);
  return ocl_queues_check (&context->queues, "clEnqueueNDRangeKernel", status, error) &&
      ocl_queues_wait_outside (
          &context->queues, build_queue->queue, "clEnqueueNDRangeKernel", handle, error);
}
