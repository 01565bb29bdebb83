/* Exchanges device memory with code that has queues of its own in our context. Thread-safe. */
#pragma once

#include "buffer.h"

/* @done is the last command that reads @mem, or NULL if it has ended. */
typedef void (*OclReleaseFunc) (cl_mem mem, cl_event done, gpointer user_data);

/* Somebody else's frame. */
typedef struct {
  cl_mem mem;
  OclPlaneLayout planes[OCL_MAX_COMPONENTS]; /* offsets and strides, of any alignment */
  cl_event ready;                            /* or NULL */
  OclReleaseFunc release;                    /* or NULL */
  gpointer user_data;
} OclForeign;

/* Returns a buffer with that frame, laid out as @geometry: the memory itself where kernels can read
 * it so, else a copy. `release` is called once, here or when the buffer is freed. */
OclBuffer *ocl_foreign_borrow (
    OclContext *context, const OclForeign *foreign, const OclGeometry *geometry, GError **error);

/* Returns the device side of @buffer for others to read after @ready, which they release. */
cl_mem ocl_foreign_lend (OclContext *context, OclBuffer *buffer, cl_event *ready, GError **error);
