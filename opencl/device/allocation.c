/* Allocates device and host memory, reuses it, and orders the commands that touch it. */
#include "allocation.h"

#include "context-private.h"

enum {
  /* With fewer free allocations to choose from, a new one keeps transfers and kernels overlapped.
   */
  SPARES = 3,
  /* Integrated GPUs use host memory in place only if it is made of whole pages. */
  PAGE_BYTES = 4096,
  /* A allocation that has lain while this many were taken is of a size that nobody needs any more.
   * By the clock, a slow stream would lose its allocations between two frames. */
  STALE_TAKES = 4096,
};

#define MAX_PINNED_BYTES ((gsize) 2 << 30)

static gboolean
is_pinned (const OclAllocation *allocation)
{
  return allocation->kind == OCL_ALLOCATION_STAGING && allocation->mem;
}

/* Whether a command on @queue, or the host, could use @allocation without waiting for another
 * queue. */
static gboolean
is_idle_for (const OclAllocation *allocation, OclQueue queue)
{
  /* Its last command has waited for those before it, and a frame passes the queues in their order
   * anyway. Asking how far that command has got would make allocation a matter of timing. */
  if (allocation->last_queue <= queue && queue != OCL_N_QUEUES)
    return TRUE;
  for (OclQueue other = 0; other < OCL_N_QUEUES; other++) {
    if (other != queue && ocl_event_get_unfinished (allocation->last_use[other]))
      return FALSE;
  }
  return TRUE;
}

static void
allocation_free (OclContext *context, OclAllocation *allocation)
{
  if (allocation->mapped) {
    clEnqueueUnmapMemObject (context->map_queue, allocation->mem, allocation->host, 0, NULL, NULL);
    clFinish (context->map_queue);
  }
  if (allocation->mem)
    clReleaseMemObject (allocation->mem);
  if (is_pinned (allocation))
    context->pinned_bytes -= allocation->size;
  else
    g_aligned_free (allocation->host);
  for (int i = 0; i < OCL_N_QUEUES; i++)
    g_clear_pointer (&allocation->last_use[i], ocl_event_unref);
  g_free (allocation);
}

static gboolean
allocate (OclContext *context, OclAllocation *allocation, GError **error)
{
  gsize pages = (allocation->size + OCL_SLACK_BYTES + PAGE_BYTES - 1) / PAGE_BYTES;
  gboolean pins = allocation->kind == OCL_ALLOCATION_STAGING &&
      context->pinned_bytes + allocation->size <= MAX_PINNED_BYTES;
  cl_mem_flags flags = pins ? CL_MEM_ALLOC_HOST_PTR : 0;
  cl_int status;

  if (allocation->kind != OCL_ALLOCATION_DEVICE && !pins) {
    allocation->host = g_aligned_alloc (pages, PAGE_BYTES, PAGE_BYTES);
    if (allocation->kind == OCL_ALLOCATION_STAGING)
      return TRUE;
    flags = CL_MEM_USE_HOST_PTR;
  }
  allocation->mem = clCreateBuffer (
      context->handle, CL_MEM_READ_WRITE | flags, pages * PAGE_BYTES, allocation->host, &status);
  if (!ocl_context_check (context, "clCreateBuffer", status, error))
    return FALSE;
  if (!pins)
    return TRUE;

  context->pinned_bytes += allocation->size;
  allocation->host = clEnqueueMapBuffer (context->map_queue, allocation->mem, CL_TRUE,
      CL_MAP_READ | CL_MAP_WRITE, 0, allocation->size, 0, NULL, NULL, &status);
  allocation->mapped = status == CL_SUCCESS;
  /* A blocking command that fails is a queued one that has failed, and the first cause counts. */
  ocl_context_check (context, "clEnqueueMapBuffer", status, context->lost ? NULL : &context->lost);
  return ocl_events_check (context, error);
}

static OclAllocation *
find_free (OclContext *context, OclAllocationKind kind, gsize size, OclQueue first_use)
{
  gboolean starts_frame = first_use == OCL_QUEUE_UPLOAD || first_use == OCL_N_QUEUES;
  OclAllocation *ready = NULL, *idle = NULL, *oldest = NULL;
  guint count = 0;

  for (GList *link = context->free_allocations.head; link; link = link->next) {
    OclAllocation *allocation = link->data;

    if (allocation->kind != kind || allocation->size != size)
      continue;
    oldest = allocation;
    count++;
    if (ready || !is_idle_for (allocation, first_use))
      continue;
    if (kind != OCL_ALLOCATION_SHARED || allocation->mapped == (first_use == OCL_N_QUEUES))
      ready = allocation;
    else if (!idle)
      idle = allocation; /* it costs a map or an unmap */
  }
  /* Even past an idle one: the spares are then made in the first frames, not at a later hiccup. */
  if (starts_frame && count < SPARES)
    return NULL;
  return ready ? ready : idle ? idle : count >= SPARES ? oldest : NULL;
}

OclAllocation *
ocl_allocation_take (
    OclContext *context, OclAllocationKind kind, gsize size, OclQueue first_use, GError **error)
{
  OclAllocation *allocation;

  ocl_events_reap (context);
  if (!ocl_events_check (context, error))
    return NULL;
  context->takes++;
  allocation = find_free (context, kind, size, first_use);
  if (allocation) {
    g_queue_unlink (&context->free_allocations, &allocation->link);
    return allocation;
  }

  ocl_allocations_trim (context, STALE_TAKES);
  allocation = g_new0 (OclAllocation, 1);
  allocation->kind = kind;
  allocation->size = size;
  allocation->link.data = allocation;
  if (!allocate (context, allocation, error)) {
    allocation_free (context, allocation);
    return NULL;
  }
  return allocation;
}

void
ocl_allocation_give_back (OclContext *context, OclAllocation *allocation)
{
  allocation->freed_at = context->takes;
  g_queue_push_head_link (&context->free_allocations, &allocation->link);
}

void
ocl_allocations_trim (OclContext *context, guint64 age)
{
  for (GList *link = context->free_allocations.head, *next; link; link = next) {
    OclAllocation *allocation = link->data;

    next = link->next;
    if (context->takes - allocation->freed_at >= age && is_idle_for (allocation, OCL_N_QUEUES)) {
      g_queue_unlink (&context->free_allocations, link);
      allocation_free (context, allocation);
    }
  }
}

OclWaits
ocl_allocations_get_waits (
    OclAllocation *const *allocations, guint n_allocations, OclQueue queue, cl_event *storage)
{
  cl_uint count = 0;

  for (guint i = 0; i < n_allocations; i++) {
    for (OclQueue other = 0; other < OCL_N_QUEUES; other++) {
      cl_event handle = ocl_event_get_unfinished (allocations[i]->last_use[other]);

      if (handle && other != queue)
        storage[count++] = handle;
    }
  }
  return (OclWaits){ count, count ? storage : NULL };
}

gboolean
ocl_allocations_submit (OclContext *context, OclAllocation *const *allocations, guint n_allocations,
    const OclCommand *command, cl_int status, cl_event handle, GError **error)
{
  OclEvent *event;

  if (!ocl_context_check (context, command->call, status, error))
    return FALSE;
  event = ocl_event_track (context, command, handle);
  for (guint i = 0; i < n_allocations; i++) {
    g_clear_pointer (&allocations[i]->last_use[command->queue], ocl_event_unref);
    allocations[i]->last_use[command->queue] = ocl_event_ref (event);
    allocations[i]->last_queue = command->queue;
  }
  /* A command that is never sent would keep every waiter waiting. */
  if (!context->lost)
    ocl_context_check (
        context, "clFlush", clFlush (context->queues[command->queue]), &context->lost);
  return ocl_events_check (context, error);
}
