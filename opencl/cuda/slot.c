/* Device memory that CUDA allocates and exports, and OpenCL imports by cl_khr_external_memory. */
#define _GNU_SOURCE
#include "slot.h"

#include "opencl/device/context-private.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

/* With this many slots, a frame waits for one rather than make another. */
enum { ENOUGH_SLOTS = 16, HANDLE_OPAQUE_FD = 0x2060, MAX_EXTENSIONS = 16384 };

/* These are not in OpenCL 1.2's headers or loader. */
typedef cl_mem (*ImportFunc) (cl_context, const cl_ulong *, cl_mem_flags, size_t, void *, cl_int *);
typedef cl_int (*HandOverFunc) (
    cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *, cl_event *);

/* A context's slots, under its lock. */
typedef struct {
  ImportFunc import;
  HandOverFunc acquire, release;
  gboolean refused; /* an import has failed, and is not tried again */
  GQueue free_list; /* oldest first */
} Pool;

static void
slot_free (gpointer data)
{
  const OclCudaDriver *cuda = ocl_cuda_get_driver ();
  OclCudaSlot *slot = data;

  g_clear_pointer (&slot->allocation.mem, clReleaseMemObject);
  g_clear_pointer (&slot->allocation.last_use[OCL_QUEUE_COMPUTE], ocl_event_unref);
  if (slot->pointer) {
    cuda->unmap (slot->pointer, slot->size);
    cuda->unreserve (slot->pointer, slot->size);
  }
  if (slot->handle)
    cuda->release (slot->handle);
  g_free (slot);
}

static gboolean
is_busy (const OclCudaSlot *slot)
{
  return ocl_event_get_unfinished (slot->allocation.last_use[OCL_QUEUE_COMPUTE]) != NULL;
}

/* Needs the lock. */
static void
trim (gpointer data, gboolean closes)
{
  Pool *pool = data;

  while (pool->free_list.length > 0 && !is_busy (g_queue_peek_head (&pool->free_list)))
    slot_free (g_queue_pop_head (&pool->free_list));
  if (closes)
    g_free (pool);
}

/* Needs the lock. */
static Pool *
get_pool (OclContext *context)
{
  const OclDevice *device = context->queues.device;
  g_autofree char *extensions = NULL;
  Pool *pool = context->slots;

  if (pool)
    return pool;
  pool = context->slots = g_new0 (Pool, 1);
  context->trim_slots = trim;
  extensions = g_malloc0 (MAX_EXTENSIONS);
  clGetDeviceInfo (device->id, CL_DEVICE_EXTENSIONS, MAX_EXTENSIONS - 1, extensions, NULL);
  if (strstr (extensions, "cl_khr_external_memory_opaque_fd")) {
    pool->import = dlsym (RTLD_DEFAULT, "clCreateBufferWithProperties");
    pool->acquire = clGetExtensionFunctionAddressForPlatform (
        device->platform, "clEnqueueAcquireExternalMemObjectsKHR");
    pool->release = clGetExtensionFunctionAddressForPlatform (
        device->platform, "clEnqueueReleaseExternalMemObjectsKHR");
  }
  pool->refused =
      !pool->import || !pool->acquire || !pool->release || !ocl_cuda_get_driver ()->export;
  return pool;
}

static gboolean
allocate (OclCudaSlot *slot, int device, int *fd)
{
  const OclCudaDriver *cuda = ocl_cuda_get_driver ();
  const OclCudaAllocationKind kind = { OCL_CUDA_ALLOCATION_PINNED, OCL_CUDA_HANDLE_FD,
    OCL_CUDA_LOCATION_DEVICE, device };
  const OclCudaAccess access = { OCL_CUDA_LOCATION_DEVICE, device, OCL_CUDA_ACCESS_READ_WRITE };
  gsize unit;

  if (cuda->get_granularity (&unit, &kind, 0))
    return FALSE;
  slot->size = (slot->allocation.size + unit - 1) / unit * unit;
  return !cuda->create (&slot->handle, slot->size, &kind, 0) &&
      !cuda->reserve (&slot->pointer, slot->size, 0, 0, 0) &&
      !cuda->map (slot->pointer, slot->size, 0, slot->handle, 0) &&
      !cuda->set_access (slot->pointer, slot->size, &access, 1) &&
      !cuda->export(fd, slot->handle, OCL_CUDA_HANDLE_FD, 0);
}

static OclCudaSlot *
slot_new (OclContext *context, Pool *pool, int device, gsize size, const char **reason)
{
  OclCudaSlot *slot = g_new (OclCudaSlot, 1);
  cl_int status;
  int fd;

  *slot = (OclCudaSlot){ context, .allocation = { OCL_ALLOCATION_DEVICE, size } };
  if (!allocate (slot, device, &fd)) {
    *reason = "CUDA could not allocate memory to share";
    slot_free (slot);
    return NULL;
  }
  /* The driver takes over the descriptor, unless it fails. */
  slot->allocation.mem = pool->import (context->queues.context,
      (cl_ulong[]){ HANDLE_OPAQUE_FD, fd, 0 }, CL_MEM_READ_WRITE, slot->size, NULL, &status);
  if (slot->allocation.mem)
    return slot;
  close (fd);
  slot_free (slot);
  g_atomic_int_set (&pool->refused, TRUE);
  return NULL;
}

static gboolean
is_same_gpu (const OclDevice *own, int device)
{
  guint8 bytes[CL_UUID_SIZE_KHR];
  g_autofree char *uuid =
      ocl_cuda_get_driver ()->get_uuid (bytes, device) ? NULL : ocl_device_format_uuid (bytes);

  return uuid && g_strcmp0 (uuid, own->uuid) == 0;
}

/* Needs the lock. Returns the oldest slot of that size, unless a new one would save a wait. */
static OclCudaSlot *
find_free (OclContext *context, Pool *pool, gsize size)
{
  ocl_queues_reap (&context->queues);
  for (GList *link = pool->free_list.head; link; link = link->next) {
    OclCudaSlot *slot = link->data;

    if (slot->allocation.size == size &&
        (!is_busy (slot) || pool->free_list.length >= ENOUGH_SLOTS)) {
      g_queue_delete_link (&pool->free_list, link);
      return slot;
    }
  }
  /* Those of sizes that no longer come make room. */
  if (pool->free_list.length >= ENOUGH_SLOTS && !is_busy (g_queue_peek_head (&pool->free_list)))
    slot_free (g_queue_pop_head (&pool->free_list));
  return NULL;
}

OclCudaSlot *
ocl_cuda_slot_take (OclContext *context, int device, gsize size, const char **reason)
{
  OclCudaSlot *slot;
  Pool *pool;

  *reason = "the filters run on another device";
  if (!is_same_gpu (context->queues.device, device))
    return NULL;
  g_mutex_lock (&context->queues.lock);
  pool = get_pool (context);
  slot = find_free (context, pool, size);
  g_mutex_unlock (&context->queues.lock);

  *reason = "the driver cannot share memory between CUDA and OpenCL";
  if (!slot)
    return g_atomic_int_get (&pool->refused) ? NULL
                                             : slot_new (context, pool, device, size, reason);
  if (ocl_cuda_slot_wait (slot, NULL))
    return slot;
  ocl_cuda_slot_give_back (slot);
  return NULL;
}

void
ocl_cuda_slot_give_back (OclCudaSlot *slot)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&slot->context->queues.lock);

  g_queue_push_tail (&((Pool *) slot->context->slots)->free_list, slot);
}

/* Needs the lock. */
static gboolean
hand_over (OclCudaSlot *slot, HandOverFunc function, const char *call, GError **error)
{
  OclQueues *queues = &slot->context->queues;
  OclAllocation *allocation = &slot->allocation;
  OclCommand command = { call, OCL_QUEUE_COMPUTE };
  cl_event handle = NULL;
  cl_int status = function (queues->handles[command.queue], 1, &allocation->mem, 0, NULL, &handle);

  return ocl_allocations_submit (queues, &allocation, 1, &command, status, handle, error);
}

gboolean
ocl_cuda_slot_copy (OclCudaSlot *slot, OclBuffer *buffer, gboolean to_buffer, GError **error)
{
  OclQueues *queues = &slot->context->queues;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queues->lock);
  const Pool *pool = slot->context->slots;
  OclAllocation *both[] = { &slot->allocation, ocl_buffer_bind (buffer, to_buffer, error) };
  OclCommand command = { "clEnqueueCopyBuffer", OCL_QUEUE_COMPUTE,
    to_buffer ? "from_cuda" : "to_cuda" };
  cl_event storage[2 * OCL_N_QUEUES], handle = NULL;
  OclWaits waits;
  cl_int status;

  if (!both[1] || !hand_over (slot, pool->acquire, "clEnqueueAcquireExternalMemObjectsKHR", error))
    return FALSE;
  waits = ocl_allocations_get_waits (both, 2, command.queue, storage);
  status = clEnqueueCopyBuffer (queues->handles[command.queue], both[!to_buffer]->mem,
      both[to_buffer != 0]->mem, 0, 0, ocl_buffer_get_size (buffer), waits.count, waits.events,
      &handle);
  return ocl_allocations_submit (queues, both, 2, &command, status, handle, error) &&
      hand_over (slot, pool->release, "clEnqueueReleaseExternalMemObjectsKHR", error);
}

gboolean
ocl_cuda_slot_wait (OclCudaSlot *slot, GError **error)
{
  return ocl_queues_wait (
      &slot->context->queues, slot->allocation.last_use[OCL_QUEUE_COMPUTE], error);
}
