/* Bytes that live on the host, on the device or on both, and move only when they must. */
#include "buffer.h"

#include "opencl/device/context-private.h"

#include <string.h>

struct _OclBuffer {
  gatomicrefcount references;
  OclContext *context;
  gsize size;
  gboolean maps;            /* as its context does, unless it is borrowed */
  GDestroyNotify give_back; /* of a borrowed device allocation */

  /* Under the context's lock. Where memory is shared, both allocations are the same one. A side is
   * current from the moment that the command which makes it so is queued. */
  OclAllocation *device, *host;
  gboolean device_is_current, host_is_current;
  gboolean filled_by_host;

  guint8 *arrived; /* atomic: the host's copy while it is complete and current, so a read takes no
                      lock */
};

OclBuffer *
ocl_buffer_new (OclContext *context, gsize size)
{
  OclBuffer *buffer = g_new0 (OclBuffer, 1);

  g_atomic_ref_count_init (&buffer->references);
  buffer->context = context;
  buffer->size = size;
  buffer->maps = context->queues.maps;
  return buffer;
}

OclBuffer *
ocl_buffer_new_borrowed (
    OclContext *context, gsize size, OclAllocation *allocation, GDestroyNotify give_back)
{
  OclBuffer *buffer = ocl_buffer_new (context, size);

  buffer->maps = FALSE;
  buffer->give_back = give_back;
  buffer->device = allocation;
  buffer->device_is_current = TRUE;
  return buffer;
}

OclBuffer *
ocl_buffer_ref (OclBuffer *buffer)
{
  g_atomic_ref_count_inc (&buffer->references);
  return buffer;
}

/* Queues a map of shared memory with @flags, or with 0 an unmap. */
static gboolean
queue_map (OclQueues *queues, OclAllocation *allocation, cl_map_flags flags, OclQueue queue,
    GError **error)
{
  cl_event storage[OCL_N_QUEUES], handle = NULL;
  OclWaits waits = ocl_allocations_get_waits (&allocation, 1, queue, storage);
  OclCommand command = { flags ? "clEnqueueMapBuffer" : "clEnqueueUnmapMemObject", queue,
    flags ? "map" : "unmap" };
  cl_int status;

  if (flags)
    allocation->host = clEnqueueMapBuffer (queues->handles[queue], allocation->mem, CL_FALSE, flags,
        0, allocation->size, waits.count, waits.events, &handle, &status);
  else
    status = clEnqueueUnmapMemObject (queues->handles[queue], allocation->mem, allocation->host,
        waits.count, waits.events, &handle);
  if (status == CL_SUCCESS)
    allocation->mapped = flags;
  return ocl_allocations_submit (queues, &allocation, 1, &command, status, handle, error);
}

/* OpenCL lets kernels read memory that is mapped for reading, and allows no other overlap. So
 * readers on the host and on the device share a read map, and a writer changes the map first. */
static gboolean
set_mapped (OclBuffer *buffer, cl_map_flags flags, OclQueue queue, GError **error)
{
  OclQueues *queues = &buffer->context->queues;
  OclAllocation *allocation = buffer->host;

  if (allocation->mapped == flags)
    return TRUE;
  g_atomic_pointer_set (&buffer->arrived, NULL);
  return (!allocation->mapped || queue_map (queues, allocation, 0, queue, error)) &&
      (!flags || queue_map (queues, allocation, flags, queue, error));
}

void
ocl_buffer_unref (OclBuffer *buffer)
{
  OclContext *context = buffer->context;

  if (!g_atomic_ref_count_dec (&buffer->references))
    return;
  if (buffer->give_back)
    buffer->give_back (g_steal_pointer (&buffer->device));
  /* The lock is taken only if needed: some drivers run a whole kernel while it is held. */
  if (buffer->device || buffer->host) {
    g_mutex_lock (&context->queues.lock);
    /* Memory that the host filled is likely to take its next frame, which need not wait if the map
     * has ended by then. */
    if (buffer->maps && buffer->filled_by_host && !buffer->host->mapped && !context->queues.lost) {
      GError *error = NULL;

      if (!set_mapped (buffer, OCL_MAP_WRITE, OCL_QUEUE_DOWNLOAD, &error))
        ocl_queues_lose (&context->queues, error);
    }
    if (buffer->device)
      ocl_allocator_give_back (&context->allocator, buffer->device);
    if (buffer->host && buffer->host != buffer->device)
      ocl_allocator_give_back (&context->allocator, buffer->host);
    g_mutex_unlock (&context->queues.lock);
  }
  g_free (buffer);
}

gsize
ocl_buffer_get_size (const OclBuffer *buffer)
{
  return buffer->size;
}

gboolean
ocl_buffer_is_exclusive (OclBuffer *buffer)
{
  return !buffer->give_back && g_atomic_ref_count_compare (&buffer->references, 1);
}

/* Gives @side an allocation if it has none. */
static gboolean
need_allocation (OclBuffer *buffer, OclAllocation **side, OclQueue first_use, GError **error)
{
  OclContext *context = buffer->context;
  OclAllocationKind kind = side == &buffer->host ? OCL_ALLOCATION_STAGING : OCL_ALLOCATION_DEVICE;

  if (*side)
    return TRUE;
  *side = ocl_allocator_take (&context->allocator, buffer->maps ? OCL_ALLOCATION_SHARED : kind,
      buffer->size, first_use, error);
  if (buffer->maps)
    buffer->host = buffer->device = *side;
  return *side != NULL;
}

/* Copies over the bus, in the direction that @queue is for. */
static gboolean
transfer (OclBuffer *buffer, OclQueue queue, GError **error)
{
  OclContext *context = buffer->context;
  gboolean up = queue == OCL_QUEUE_UPLOAD;
  OclAllocation *allocations[] = { buffer->device, buffer->host };
  cl_event storage[2 * OCL_N_QUEUES], handle = NULL;
  OclWaits waits = ocl_allocations_get_waits (allocations, 2, queue, storage);
  OclCommand command = { up ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer", queue,
    up ? "upload" : "download", buffer->size };
  cl_int status;

  if (up)
    status = clEnqueueWriteBuffer (context->queues.handles[queue], buffer->device->mem, CL_FALSE, 0,
        buffer->size, buffer->host->host, waits.count, waits.events, &handle);
  else
    status = clEnqueueReadBuffer (context->queues.handles[queue], buffer->device->mem, CL_FALSE, 0,
        buffer->size, buffer->host->host, waits.count, waits.events, &handle);
  return ocl_allocations_submit (&context->queues, allocations, 2, &command, status, handle, error);
}

static gboolean
upload (OclBuffer *buffer, gboolean writes, GError **error)
{
  gboolean stale = buffer->host_is_current && !buffer->device_is_current;

  if (!need_allocation (
          buffer, &buffer->device, stale ? OCL_QUEUE_UPLOAD : OCL_QUEUE_COMPUTE, error))
    return FALSE;
  if (buffer->maps ? (writes || buffer->host->mapped != CL_MAP_READ) &&
              !set_mapped (buffer, 0, OCL_QUEUE_UPLOAD, error)
                   : stale && !transfer (buffer, OCL_QUEUE_UPLOAD, error))
    return FALSE;
  buffer->device_is_current |= stale;
  return TRUE;
}

static gboolean
download (OclBuffer *buffer, GError **error)
{
  if (buffer->host_is_current || !buffer->device_is_current)
    return TRUE;
  if (!need_allocation (buffer, &buffer->host, OCL_QUEUE_DOWNLOAD, error))
    return FALSE;
  buffer->host_is_current = buffer->maps
      ? set_mapped (buffer, CL_MAP_READ, OCL_QUEUE_DOWNLOAD, error)
      : transfer (buffer, OCL_QUEUE_DOWNLOAD, error);
  return buffer->host_is_current;
}

gboolean
ocl_buffer_start_upload (OclBuffer *buffer, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->context->queues.lock);

  return buffer->device_is_current || upload (buffer, FALSE, error);
}

gboolean
ocl_buffer_start_download (OclBuffer *buffer, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->context->queues.lock);

  return download (buffer, error);
}

gboolean
ocl_buffer_move_to_device (OclBuffer *buffer, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->context->queues.lock);

  if (!upload (buffer, FALSE, error))
    return FALSE;
  if (buffer->host && buffer->host != buffer->device) {
    ocl_allocator_give_back (&buffer->context->allocator, g_steal_pointer (&buffer->host));
    buffer->host_is_current = FALSE;
    g_atomic_pointer_set (&buffer->arrived, NULL);
  }
  return TRUE;
}

OclAllocation *
ocl_buffer_bind (OclBuffer *buffer, gboolean writes, GError **error)
{
  if (!upload (buffer, writes, error))
    return NULL;
  if (writes) {
    buffer->device_is_current = TRUE;
    buffer->host_is_current = FALSE;
    g_atomic_pointer_set (&buffer->arrived, NULL);
  }
  return buffer->device;
}

/* Queues what the host needs, and fills @events with references to what it must wait for. */
static guint8 *
begin_host_use (OclBuffer *buffer, gboolean writes, OclEvent **events, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->context->queues.lock);

  if (!download (buffer, error) || !need_allocation (buffer, &buffer->host, OCL_N_QUEUES, error))
    return NULL;
  /* A write map goes on the upload queue, so as not to wait behind the downloads of earlier frames.
   */
  if (buffer->maps &&
      !set_mapped (buffer, writes ? OCL_MAP_WRITE : CL_MAP_READ,
          writes ? OCL_QUEUE_UPLOAD : OCL_QUEUE_DOWNLOAD, error))
    return NULL;
  if (writes) {
    buffer->host_is_current = buffer->filled_by_host = TRUE;
    buffer->device_is_current = FALSE;
  }
  for (int queue = 0; queue < OCL_N_QUEUES; queue++) {
    OclEvent *event = buffer->host->last_use[queue];

    if (event && (writes || queue == OCL_QUEUE_DOWNLOAD))
      events[queue] = ocl_event_ref (event);
  }
  return buffer->host->host;
}

static guint8 *
use_on_host (OclBuffer *buffer, gboolean writes, GError **error)
{
  OclEvent *events[OCL_N_QUEUES] = { NULL };
  guint8 *data = begin_host_use (buffer, writes, events, error);

  for (int queue = 0; queue < OCL_N_QUEUES; queue++) {
    g_autoptr (OclEvent) event = events[queue];

    if (data && event && !ocl_queues_wait (&buffer->context->queues, event, error))
      data = NULL;
  }
  if (data && !(writes && buffer->maps))
    g_atomic_pointer_set (&buffer->arrived, data);
  return data;
}

const guint8 *
ocl_buffer_read (OclBuffer *buffer, GError **error)
{
  const guint8 *arrived = g_atomic_pointer_get (&buffer->arrived);

  return arrived ? arrived : use_on_host (buffer, FALSE, error);
}

/* Returns a reference to the last kernel that uses @buffer, if only the device has the contents. */
static OclEvent *
get_remote_writer (OclBuffer *buffer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&buffer->context->queues.lock);
  OclEvent *event = buffer->device ? buffer->device->last_use[OCL_QUEUE_COMPUTE] : NULL;

  return event && !buffer->maps && !buffer->host_is_current ? ocl_event_ref (event) : NULL;
}

static gboolean
start_extract (OclBuffer *buffer, const OclSpan *span, guint8 *to, GError **error)
{
  OclContext *context = buffer->context;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->queues.lock);
  cl_event storage[OCL_N_QUEUES], handle = NULL;
  OclWaits waits = ocl_allocations_get_waits (&buffer->device, 1, OCL_QUEUE_DOWNLOAD, storage);
  OclCommand command = { "clEnqueueReadBuffer", OCL_QUEUE_DOWNLOAD, "download", span->size };
  cl_int status =
      clEnqueueReadBuffer (context->queues.handles[OCL_QUEUE_DOWNLOAD], buffer->device->mem,
          CL_FALSE, span->from, span->size, to + span->to, waits.count, waits.events, &handle);

  return ocl_allocations_submit (
      &context->queues, &buffer->device, 1, &command, status, handle, error);
}

gboolean
ocl_buffer_extract (
    OclBuffer *buffer, const OclSpan *spans, guint count, guint8 *to, GError **error)
{
  OclContext *context = buffer->context;
  g_autoptr (OclEvent) writer = get_remote_writer (buffer);
  g_autoptr (OclEvent) last = NULL;
  gboolean done;

  if (!writer) {
    const guint8 *from = ocl_buffer_read (buffer, error);

    for (guint i = 0; from && i < count; i++)
      memcpy (to + spans[i].to, from + spans[i].from, spans[i].size);
    return from != NULL;
  }
  /* A read into memory that is not pinned may block, and must not wait for kernels under the
   * lock.
   */
  done = ocl_queues_wait (&context->queues, writer, error);
  for (guint i = 0; done && i < count; i++)
    done = start_extract (buffer, &spans[i], to, error);
  last = ocl_queues_get_newest (&context->queues, OCL_QUEUE_DOWNLOAD);
  done = done && ocl_queues_wait (&context->queues, last, error);
  /* A read that is still queued must end before the caller frees @to. */
  if (!done && !context->queues.hung)
    clFinish (context->queues.handles[OCL_QUEUE_DOWNLOAD]);
  return done;
}

guint8 *
ocl_buffer_write (OclBuffer *buffer, GError **error)
{
  return use_on_host (buffer, TRUE, error);
}

OclBuffer *
ocl_buffer_new_from_bytes (OclContext *context, GBytes *data, GError **error)
{
  g_autoptr (OclBuffer) buffer = ocl_buffer_new (context, g_bytes_get_size (data));
  guint8 *host = ocl_buffer_write (buffer, error);

  if (!host)
    return NULL;
  memcpy (host, g_bytes_get_data (data, NULL), buffer->size);
  return ocl_buffer_move_to_device (buffer, error) ? g_steal_pointer (&buffer) : NULL;
}

OclBuffer *
ocl_buffer_new_constant (OclContext *context, GBytes *data, GError **error)
{
  OclBuffer *buffer = ocl_lru_find (context->constants, data);

  if (!buffer && (buffer = ocl_buffer_new_from_bytes (context, data, error)))
    ocl_lru_add (context->constants, data, buffer, (OclRefFunc) ocl_buffer_ref,
        (GDestroyNotify) ocl_buffer_unref);
  return buffer;
}

gboolean
ocl_buffer_clear (OclBuffer *buffer, GError **error)
{
  OclQueues *queues = &buffer->context->queues;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queues->lock);
  OclAllocation *allocation = ocl_buffer_bind (buffer, TRUE, error);
  OclCommand command = { "clEnqueueFillBuffer", OCL_QUEUE_COMPUTE, "clear" };
  cl_event storage[OCL_N_QUEUES], handle = NULL;
  const cl_uint zero = 0;
  OclWaits waits;
  cl_int status;

  if (!allocation)
    return FALSE;
  waits = ocl_allocations_get_waits (&allocation, 1, command.queue, storage);
  /* The slack takes the bytes past the end. */
  status = clEnqueueFillBuffer (queues->handles[command.queue], allocation->mem, &zero, sizeof zero,
      0, (buffer->size + sizeof zero - 1) & -sizeof zero, waits.count, waits.events, &handle);
  return ocl_allocations_submit (queues, &allocation, 1, &command, status, handle, error);
}
