/* Allocates device and host memory, reuses it, and orders the commands that touch it.
 * Every function needs the lock of the queues. */
#pragma once

#include "queues.h"

/* Kernels load whole vectors, which may reach this far past the end of a frame's last row. */
#define OCL_SLACK_BYTES 2048

/* A host that writes may read too. */
#define OCL_MAP_WRITE (CL_MAP_READ | CL_MAP_WRITE)

typedef enum {
  OCL_ALLOCATION_DEVICE,  /* `mem` only */
  OCL_ALLOCATION_STAGING, /* `host` only, pinned while the limit on pinned memory allows */
  OCL_ALLOCATION_SHARED,  /* both, over the same bytes */
} OclAllocationKind;

typedef struct {
  OclAllocationKind kind;
  gsize size;
  cl_mem mem;
  guint8 *host;                     /* of shared memory, it holds only until the next unmap */
  cl_map_flags mapped;              /* how `mem` is mapped at `host`, or will be; 0 if it is not */
  OclEvent *last_use[OCL_N_QUEUES]; /* queues run in order, so the last stands for all */
  OclQueue last_queue;
  guint64 freed_at; /* the allocator's count of takes then */
  GList link;
} OclAllocation;

typedef struct {
  OclQueues *queues;
  GQueue free_list; /* OclAllocation, most recently used first */
  guint64 takes;
  gsize pinned_bytes;
} OclAllocator;

/* Returns memory with undefined contents, which earlier commands may still be using. @first_use is
 * the queue that will write it, or OCL_N_QUEUES for the host. */
OclAllocation *ocl_allocator_take (OclAllocator *allocator, OclAllocationKind kind, gsize size,
    OclQueue first_use, GError **error);

void ocl_allocator_give_back (OclAllocator *allocator, OclAllocation *allocation);

/* Frees the idle allocations that have gone unused while @age others were taken. */
void ocl_allocator_trim (OclAllocator *allocator, guint64 age);

/* What a command must wait for: at most one event from each queue, for each of its allocations. */
typedef struct {
  cl_uint count;
  cl_event *events; /* NULL if there are none, as OpenCL demands */
} OclWaits;

/* @storage has room for OCL_N_QUEUES * @count events. */
OclWaits ocl_allocations_get_waits (
    OclAllocation *const *allocations, guint count, OclQueue queue, cl_event *storage);

/* Call this with the outcome of a clEnqueue function. It records the command as the last use of
 * @allocations, and sends it to the device. */
gboolean ocl_allocations_submit (OclQueues *queues, OclAllocation *const *allocations, guint count,
    const OclCommand *command, cl_int status, cl_event handle, GError **error);
