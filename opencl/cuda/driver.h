/* The few calls of CUDA's driver that sharing memory needs. They are loaded at run time, so the
 * build needs none of NVIDIA's files. The numbers and layouts are those of the driver's stable ABI.
 */
#pragma once

#include "opencl/device/device.h"

typedef guint64 OclCudaPointer;

enum {
  OCL_CUDA_NOT_READY = 600,
  OCL_CUDA_POINTER_CONTEXT = 1,
  OCL_CUDA_POINTER_DEVICE = 9,
  OCL_CUDA_MEMORY_HOST = 1,
  OCL_CUDA_MEMORY_DEVICE = 2,
  OCL_CUDA_ALLOCATION_PINNED = 1,
  OCL_CUDA_HANDLE_FD = 1,
  OCL_CUDA_LOCATION_DEVICE = 1,
  OCL_CUDA_ACCESS_READ_WRITE = 3,
};

/* Each thread has a stream of its own under this name. */
#define OCL_CUDA_THREAD_STREAM GSIZE_TO_POINTER (2)

/* CUmemAllocationProp */
typedef struct {
  int type, handle_types, location_type, device;
  gpointer unused;
  guint8 flags[8];
} OclCudaAllocationKind;

/* CUmemAccessDesc */
typedef struct {
  int location_type, device, flags;
} OclCudaAccess;

/* CUDA_MEMCPY2D */
typedef struct {
  struct {
    gsize x, y;
    int type;
    gconstpointer host;
    OclCudaPointer device;
    gpointer array;
    gsize pitch;
  } from, to;
  gsize row_bytes, rows;
} OclCudaCopy;

/* Each returns 0 for success. */
typedef struct {
  int (*init) (guint flags);
  int (*get_uuid) (guint8 uuid[16], int device);
  int (*get_attribute) (gpointer value, int attribute, OclCudaPointer pointer);
  int (*retain_primary_context) (gpointer *context, int device);
  int (*push_context) (gpointer context);
  int (*pop_context) (gpointer *context);
  int (*copy) (const OclCudaCopy *copy, gpointer stream);
  int (*fill) (OclCudaPointer to, guint8 value, gsize size, gpointer stream);
  int (*query_stream) (gpointer stream);

  /* Memory that can be exported. An older driver has none of these. */
  int (*get_granularity) (gsize *size, const OclCudaAllocationKind *kind, int option);
  int (*create) (guint64 *handle, gsize size, const OclCudaAllocationKind *kind, guint64 flags);
  int (*release) (guint64 handle);
  int (*reserve) (
      OclCudaPointer *pointer, gsize size, gsize alignment, OclCudaPointer at, guint64 flags);
  int (*unreserve) (OclCudaPointer pointer, gsize size);
  int (*map) (OclCudaPointer pointer, gsize size, gsize offset, guint64 handle, guint64 flags);
  int (*unmap) (OclCudaPointer pointer, gsize size);
  int (*set_access) (OclCudaPointer pointer, gsize size, const OclCudaAccess *access, gsize count);
  int (*export) (int *fd, guint64 handle, int type, guint64 flags);
} OclCudaDriver;

/* Returns NULL if there is no such driver. */
const OclCudaDriver *ocl_cuda_get_driver (void);

/* CUDA's number for @device, which may differ from OpenCL's; or -1 if it is no GPU of CUDA's. */
OCL_PRIVATE_API int ocl_cuda_find_device (const OclDevice *device);

/* Makes the context of the memory at @pointer current on this thread, and returns its device; or -1
 * if it is no CUDA memory. */
int ocl_cuda_enter (OclCudaPointer pointer);

/* Waits for what this thread has queued since then, and leaves the context. */
gboolean ocl_cuda_leave (void);
