/* Device memory that both CUDA and OpenCL can use, in turns. CUDA cannot export a decoder's own
 * surfaces, so each frame passes through one of these. Thread-safe. */
#pragma once

#include "driver.h"

#include "opencl/memory/buffer.h"

typedef struct {
  OclContext *context;
  OclCudaPointer pointer;
  OclAllocation allocation;
  guint64 handle;
  gsize size; /* as CUDA has rounded it */
} OclCudaSlot;

/* Returns a slot of at least @size bytes that OpenCL has finished with, or else sets @reason to a
 * static clause that says why there is none. A CUDA context of @device must be current. */
OclCudaSlot *ocl_cuda_slot_take (OclContext *context, int device, gsize size, const char **reason);

void ocl_cuda_slot_give_back (OclCudaSlot *slot);

/* Queues a copy of all of @buffer to the slot, or with @to_buffer from it. */
gboolean ocl_cuda_slot_copy (
    OclCudaSlot *slot, OclBuffer *buffer, gboolean to_buffer, GError **error);

/* Waits until CUDA may use it. */
gboolean ocl_cuda_slot_wait (OclCudaSlot *slot, GError **error);
