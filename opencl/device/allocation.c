/* Allocates device and host memory, reuses it, and orders the commands that touch it. */
#include "allocation.h"

#include <stdlib.h>

enum {
  /* Until this many of a size are free, a new frame gets new memory, so that its upload need not
   * wait for the frame before. */
  SPARES = 3,
  /* Sizes are rounded up to whole pages, which drivers pin and share. */
  PAGE_BYTES = 4096,
  /* Memory that goes unused while this many others are taken has a size that nobody needs any
   * more. Age is not measured in time, or a slow stream would lose its memory between two frames.
   */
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
  /* A frame passes the queues in their order, so waiting for an earlier queue costs no overlap.
   * Asking the driver how far that has got would make the number of allocations depend on timing.
   */
  if (allocation->last_queue <= queue && queue != OCL_N_QUEUES)
    return TRUE;
  for (OclQueue other = 0; other < OCL_N_QUEUES; other++) {
    if (other != queue && ocl_event_get_unfinished (allocation->last_use[other]))
      return FALSE;
  }
  return TRUE;
}

static void
allocation_free (OclAllocator *allocator, OclAllocation *allocation)
{
  /* The driver frees the memory once the unmap has ended. */
  if (allocation->mapped) {
    clEnqueueUnmapMemObject (
        allocator->queues->map_queue, allocation->mem, allocation->host, 0, NULL, NULL);
    clFlush (allocator->queues->map_queue);
  }
  if (is_pinned (allocation))
    allocator->pinned_bytes -= allocation->size;
  if (allocation->mem)
    clReleaseMemObject (allocation->mem);
  else
    free (allocation->host);
  for (int i = 0; i < OCL_N_QUEUES; i++)
    g_clear_pointer (&allocation->last_use[i], ocl_event_unref);
  g_free (allocation);
}

/* The driver allocates shared memory too: Arm's and Mesa's would copy memory that we brought. */
static gboolean
allocate (OclAllocator *allocator, OclAllocation *allocation, GError **error)
{
  OclQueues *queues = allocator->queues;
  gsize bytes = (allocation->size + OCL_SLACK_BYTES + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
  gboolean staging = allocation->kind == OCL_ALLOCATION_STAGING;
  cl_int status;

  if (staging && allocator->pinned_bytes + allocation->size > MAX_PINNED_BYTES) {
    allocation->host = aligned_alloc (PAGE_BYTES, bytes);
    if (!allocation->host)
      ocl_error_set_call (error, "aligned_alloc", "the host", CL_OUT_OF_HOST_MEMORY);
    return allocation->host != NULL;
  }
  allocation->mem = clCreateBuffer (queues->context,
      CL_MEM_READ_WRITE | (allocation->kind == OCL_ALLOCATION_DEVICE ? 0 : CL_MEM_ALLOC_HOST_PTR),
      bytes, NULL, &status);
  if (!ocl_queues_check (queues, "clCreateBuffer", status, error))
    return FALSE;
  if (!staging)
    return TRUE;

  allocator->pinned_bytes += allocation->size;
  allocation->host = clEnqueueMapBuffer (queues->map_queue, allocation->mem, CL_TRUE, OCL_MAP_WRITE,
      0, allocation->size, 0, NULL, NULL, &status);
  allocation->mapped = status == CL_SUCCESS ? OCL_MAP_WRITE : 0;
  /* The map is a command, so its failure means that the device is lost. */
  ocl_queues_note (queues, "clEnqueueMapBuffer", status);
  return ocl_queues_check_commands (queues, error);
}

static OclAllocation *
find_free (OclAllocator *allocator, OclAllocationKind kind, gsize size, OclQueue first_use)
{
  gboolean starts_frame = first_use == OCL_QUEUE_UPLOAD || first_use == OCL_N_QUEUES;
  OclAllocation *ready = NULL, *idle = NULL, *oldest = NULL;
  guint count = 0;

  for (GList *link = allocator->free_list.head; link; link = link->next) {
    OclAllocation *allocation = link->data;

    if (allocation->kind != kind || allocation->size != size)
      continue;
    oldest = allocation;
    count++;
    if (ready || !is_idle_for (allocation, first_use))
      continue;
    if (kind != OCL_ALLOCATION_SHARED ||
        (allocation->mapped == OCL_MAP_WRITE) == (first_use == OCL_N_QUEUES))
      ready = allocation;
    else if (!idle)
      idle = allocation; /* it costs a map or an unmap */
  }
  /* Spares are made even if one is idle, so that they come in the first frames and not mid-stream.
   */
  if (starts_frame && count < SPARES)
    return NULL;
  return ready ? ready : idle ? idle : count >= SPARES ? oldest : NULL;
}

OclAllocation *
ocl_allocator_take (
    OclAllocator *allocator, OclAllocationKind kind, gsize size, OclQueue first_use, GError **error)
{
  OclAllocation *allocation;

  ocl_queues_reap (allocator->queues);
  if (!ocl_queues_check_commands (allocator->queues, error))
    return NULL;
  allocator->takes++;
  allocation = find_free (allocator, kind, size, first_use);
  if (allocation) {
    g_queue_unlink (&allocator->free_list, &allocation->link);
    return allocation;
  }

  ocl_allocator_trim (allocator, STALE_TAKES);
  allocation = g_new0 (OclAllocation, 1);
  allocation->kind = kind;
  allocation->size = size;
  allocation->link.data = allocation;
  if (!allocate (allocator, allocation, error)) {
    allocation_free (allocator, allocation);
    return NULL;
  }
  return allocation;
}

void
ocl_allocator_give_back (OclAllocator *allocator, OclAllocation *allocation)
{
  allocation->freed_at = allocator->takes;
  g_queue_push_head_link (&allocator->free_list, &allocation->link);
}

void
ocl_allocator_trim (OclAllocator *allocator, guint64 age)
{
  for (GList *link = allocator->free_list.head, *next; link; link = next) {
    OclAllocation *allocation = link->data;

    next = link->next;
    if (allocator->takes - allocation->freed_at >= age && is_idle_for (allocation, OCL_N_QUEUES)) {
      g_queue_unlink (&allocator->free_list, link);
      allocation_free (allocator, allocation);
    }
  }
}

OclWaits
ocl_allocations_get_waits (
    OclAllocation *const *allocations, guint count, OclQueue queue, cl_event *storage)
{
  cl_uint n_events = 0;

  for (guint i = 0; i < count; i++) {
    for (OclQueue other = 0; other < OCL_N_QUEUES; other++) {
      cl_event handle = ocl_event_get_unfinished (allocations[i]->last_use[other]);

      if (handle && other != queue)
        storage[n_events++] = handle;
    }
  }
  return (OclWaits){ n_events, n_events ? storage : NULL };
}

gboolean
ocl_allocations_submit (OclQueues *queues, OclAllocation *const *allocations, guint count,
    const OclCommand *command, cl_int status, cl_event handle, GError **error)
{
  OclEvent *event;

  if (!ocl_queues_check (queues, command->call, status, error))
    return FALSE;
  event = ocl_queues_track (queues, command, handle);
  for (guint i = 0; i < count; i++) {
    g_clear_pointer (&allocations[i]->last_use[command->queue], ocl_event_unref);
    allocations[i]->last_use[command->queue] = ocl_event_ref (event);
    allocations[i]->last_queue = command->queue;
  }
  /* A command that is never sent would keep every waiter waiting. */
  if (!queues->lost)
    ocl_queues_note (queues, "clFlush", clFlush (queues->handles[command->queue]));
  return ocl_queues_check_commands (queues, error);
}
