/* Copies between CUDA's memory and a buffer on the same GPU, with nothing crossing the bus.
 * Thread-safe.
 *
 * A GPU runs CUDA and OpenCL in turns, and each switch costs far more than a copy. Every thread
 * queues on a stream of its own and sleeps, so all frames that are waiting share the next switch.
 */
#pragma once

#include "driver.h"

#include "opencl/memory/buffer.h"

/* Rows in CUDA's memory, and where they lie in a buffer. */
typedef struct {
  OclCudaPointer pointer;
  gsize pitch;
  gsize offset, stride;
  gsize row_bytes, rows;
} OclCudaRows;

/* Both return FALSE if the frame has to go through the host, and report no error: a device that has
 * failed does so there too. They return once CUDA's memory may be used again. What @rows leave out
 * of
 * @to is cleared if @clears is set. */
gboolean ocl_cuda_read (
    OclContext *context, const OclCudaRows *rows, guint count, OclBuffer *to, gboolean clears);
gboolean ocl_cuda_write (
    OclContext *context, const OclCudaRows *rows, guint count, OclBuffer *from);

/* Copies @size bytes of the host's memory. Returns FALSE if CUDA does not know @to. */
gboolean ocl_cuda_upload (OclCudaPointer to, gconstpointer from, gsize size);

/* Returns how many frames have gone through the host since the last call, and a static clause that
 * says why the last one did. */
guint ocl_cuda_take_detours (const char **reason);
