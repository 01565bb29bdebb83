/* Allocates device and host memory, reuses it, and orders the commands that touch it. */
#include "allocation.h"

#include "context-private.h"

enum {
  /* With fewer free blocks to choose from, a new one keeps transfers and kernels overlapped. */
  SPARE_BLOCKS = 3,
  /* Integrated GPUs use host memory in place only if it is made of whole pages. */
  PAGE_BYTES = 4096,
  /* A block that has lain while this many were taken is of a size that nobody needs any more. By
   * the clock, a slow stream would lose its blocks between two frames. */
  STALE_TAKES = 4096,
};

#define MAX_PINNED_BYTES ((gsize) 2 << 30)

static gboolean
is_pinned (const OclBlock *block)
{
  return block->kind == OCL_BLOCK_STAGING && block->mem;
}

/* Whether a command on @queue, or the host, could use @block without waiting for another queue. */
static gboolean
is_idle_for (const OclBlock *block, OclQueue queue)
{
  /* Its last command has waited for those before it, and a frame passes the queues in their order
   * anyway. Asking how far that command has got would make allocation a matter of timing. */
  if (block->last_queue <= queue && queue != OCL_N_QUEUES)
    return TRUE;
  for (OclQueue other = 0; other < OCL_N_QUEUES; other++) {
    if (other != queue && ocl_event_get_unfinished (block->last_use[other]))
      return FALSE;
  }
  return TRUE;
}

static void
block_free (OclContext *context, OclBlock *block)
{
  if (block->mapped) {
    clEnqueueUnmapMemObject (context->chores, block->mem, block->host, 0, NULL, NULL);
    clFinish (context->chores);
  }
  if (block->mem)
    clReleaseMemObject (block->mem);
  if (is_pinned (block))
    context->pinned_bytes -= block->size;
  else
    g_aligned_free (block->host);
  for (int i = 0; i < OCL_N_QUEUES; i++)
    g_clear_pointer (&block->last_use[i], ocl_event_unref);
  g_free (block);
}

static gboolean
allocate (OclContext *context, OclBlock *block, GError **error)
{
  gsize pages = (block->size + OCL_BLOCK_SLACK_BYTES + PAGE_BYTES - 1) / PAGE_BYTES;
  gboolean pins =
      block->kind == OCL_BLOCK_STAGING && context->pinned_bytes + block->size <= MAX_PINNED_BYTES;
  cl_mem_flags flags = pins ? CL_MEM_ALLOC_HOST_PTR : 0;
  cl_int status;

  if (block->kind != OCL_BLOCK_DEVICE && !pins) {
    block->host = g_aligned_alloc (pages, PAGE_BYTES, PAGE_BYTES);
    if (block->kind == OCL_BLOCK_STAGING)
      return TRUE;
    flags = CL_MEM_USE_HOST_PTR;
  }
  block->mem = clCreateBuffer (
      context->handle, CL_MEM_READ_WRITE | flags, pages * PAGE_BYTES, block->host, &status);
  if (!ocl_context_check (context, "clCreateBuffer", status, error))
    return FALSE;
  if (!pins)
    return TRUE;

  context->pinned_bytes += block->size;
  block->host = clEnqueueMapBuffer (context->chores, block->mem, CL_TRUE,
      CL_MAP_READ | CL_MAP_WRITE, 0, block->size, 0, NULL, NULL, &status);
  block->mapped = status == CL_SUCCESS;
  /* A blocking command that fails is a queued one that has failed, and the first cause counts. */
  ocl_context_check (context, "clEnqueueMapBuffer", status, context->lost ? NULL : &context->lost);
  return ocl_events_check (context, error);
}

static OclBlock *
find_free (OclContext *context, OclBlockKind kind, gsize size, OclQueue first_use)
{
  gboolean starts_frame = first_use == OCL_QUEUE_UPLOAD || first_use == OCL_N_QUEUES;
  OclBlock *ready = NULL, *idle = NULL, *oldest = NULL;
  guint count = 0;

  for (GList *link = context->free_blocks.head; link; link = link->next) {
    OclBlock *block = link->data;

    if (block->kind != kind || block->size != size)
      continue;
    oldest = block;
    count++;
    if (ready || !is_idle_for (block, first_use))
      continue;
    if (kind != OCL_BLOCK_SHARED || block->mapped == (first_use == OCL_N_QUEUES))
      ready = block;
    else if (!idle)
      idle = block; /* it costs a map or an unmap */
  }
  /* Even past an idle one: the spares are then made in the first frames, not at a later hiccup. */
  if (starts_frame && count < SPARE_BLOCKS)
    return NULL;
  return ready ? ready : idle ? idle : count >= SPARE_BLOCKS ? oldest : NULL;
}

OclBlock *
ocl_block_take (
    OclContext *context, OclBlockKind kind, gsize size, OclQueue first_use, GError **error)
{
  OclBlock *block;

  ocl_events_reap (context);
  if (!ocl_events_check (context, error))
    return NULL;
  context->takes++;
  block = find_free (context, kind, size, first_use);
  if (block) {
    g_queue_unlink (&context->free_blocks, &block->link);
    return block;
  }

  ocl_blocks_trim (context, STALE_TAKES);
  block = g_new0 (OclBlock, 1);
  block->kind = kind;
  block->size = size;
  block->link.data = block;
  if (!allocate (context, block, error)) {
    block_free (context, block);
    return NULL;
  }
  return block;
}

void
ocl_block_give_back (OclContext *context, OclBlock *block)
{
  block->freed_at = context->takes;
  g_queue_push_head_link (&context->free_blocks, &block->link);
}

void
ocl_blocks_trim (OclContext *context, guint64 age)
{
  for (GList *link = context->free_blocks.head, *next; link; link = next) {
    OclBlock *block = link->data;

    next = link->next;
    if (context->takes - block->freed_at >= age && is_idle_for (block, OCL_N_QUEUES)) {
      g_queue_unlink (&context->free_blocks, link);
      block_free (context, block);
    }
  }
}

OclWaits
ocl_blocks_get_waits (OclBlock *const *blocks, guint n_blocks, OclQueue queue, cl_event *storage)
{
  cl_uint count = 0;

  for (guint i = 0; i < n_blocks; i++) {
    for (OclQueue other = 0; other < OCL_N_QUEUES; other++) {
      cl_event handle = ocl_event_get_unfinished (blocks[i]->last_use[other]);

      if (handle && other != queue)
        storage[count++] = handle;
    }
  }
  return (OclWaits){ count, count ? storage : NULL };
}

gboolean
ocl_blocks_submit (OclContext *context, OclBlock *const *blocks, guint n_blocks,
    const OclCommand *command, cl_int status, cl_event handle, GError **error)
{
  OclEvent *event;

  if (!ocl_context_check (context, command->call, status, error))
    return FALSE;
  event = ocl_event_track (context, command, handle);
  for (guint i = 0; i < n_blocks; i++) {
    g_clear_pointer (&blocks[i]->last_use[command->queue], ocl_event_unref);
    blocks[i]->last_use[command->queue] = ocl_event_ref (event);
    blocks[i]->last_queue = command->queue;
  }
  /* A command that is never sent would keep every waiter waiting. */
  if (!context->lost)
    ocl_context_check (
        context, "clFlush", clFlush (context->queues[command->queue]), &context->lost);
  return ocl_events_check (context, error);
}
