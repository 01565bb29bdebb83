/* Copies between CUDA's memory and a buffer on the same GPU, through a slot. */
#include "transfer.h"

#include "slot.h"

static gint detours;
static const char *last_reason;

static gboolean
note_detour (const char *reason)
{
  g_atomic_pointer_set (&last_reason, reason);
  g_atomic_int_inc (&detours);
  return FALSE;
}

guint
ocl_cuda_take_detours (const char **reason)
{
  *reason = g_atomic_pointer_get (&last_reason);
  return g_atomic_int_exchange (&detours, 0);
}

static gboolean
queue_copies (const OclCudaRows *rows, guint count, const OclCudaSlot *slot, gboolean to_slot)
{
  for (guint i = 0; i < count; i++) {
    OclCudaCopy copy = {
      .from = { .type = OCL_CUDA_MEMORY_DEVICE, .device = rows[i].pointer, .pitch = rows[i].pitch },
      .to = { .type = OCL_CUDA_MEMORY_DEVICE,
          .device = slot->pointer + rows[i].offset,
          .pitch = rows[i].stride },
      rows[i].row_bytes,
      rows[i].rows
    };
    OclCudaCopy back = { copy.to, copy.from, copy.row_bytes, copy.rows };

    if (ocl_cuda_get_driver ()->copy (to_slot ? &copy : &back, OCL_CUDA_THREAD_STREAM))
      return FALSE;
  }
  return TRUE;
}

/* Enters the context of @rows, and stays in it if there is a slot. */
static OclCudaSlot *
begin (OclContext *context, const OclCudaRows *rows, const OclBuffer *buffer)
{
  const char *reason = "CUDA's driver does not know that memory";
  int device = ocl_cuda_enter (rows->pointer);
  OclCudaSlot *slot = device < 0
      ? NULL
      : ocl_cuda_slot_take (context, device, ocl_buffer_get_size (buffer), &reason);

  if (!slot && device >= 0)
    ocl_cuda_leave ();
  if (!slot)
    note_detour (reason);
  return slot;
}

static gboolean
end (OclCudaSlot *slot, gboolean copied)
{
  ocl_cuda_slot_give_back (slot);
  return copied || note_detour ("a copy on the GPU failed");
}

gboolean
ocl_cuda_read (
    OclContext *context, const OclCudaRows *rows, guint count, OclBuffer *to, gboolean clears)
{
  OclCudaSlot *slot = begin (context, rows, to);
  gboolean queued;

  if (!slot)
    return FALSE;
  queued = (!clears ||
               !ocl_cuda_get_driver ()->fill (
                   slot->pointer, 0, slot->allocation.size, OCL_CUDA_THREAD_STREAM)) &&
      queue_copies (rows, count, slot, TRUE);
  return end (slot, ocl_cuda_leave () && queued && ocl_cuda_slot_copy (slot, to, TRUE, NULL));
}

gboolean
ocl_cuda_write (OclContext *context, const OclCudaRows *rows, guint count, OclBuffer *from)
{
  OclCudaSlot *slot = begin (context, rows, from);
  gboolean queued;

  if (!slot)
    return FALSE;
  queued = ocl_cuda_slot_copy (slot, from, FALSE, NULL) && ocl_cuda_slot_wait (slot, NULL) &&
      queue_copies (rows, count, slot, FALSE);
  return end (slot, ocl_cuda_leave () && queued);
}

gboolean
ocl_cuda_upload (OclCudaPointer to, gconstpointer from, gsize size)
{
  OclCudaCopy copy = { { .type = OCL_CUDA_MEMORY_HOST, .host = from, .pitch = size },
    { .type = OCL_CUDA_MEMORY_DEVICE, .device = to, .pitch = size }, size, 1 };
  int status;

  if (ocl_cuda_enter (to) < 0)
    return FALSE;
  status = ocl_cuda_get_driver ()->copy (&copy, OCL_CUDA_THREAD_STREAM);
  return ocl_cuda_leave () && status == 0;
}
