/* Allocates device and host memory, reuses it, and orders the commands that touch it.
 * Every function needs the context's lock. */
#pragma once

#include "event.h"

/* Kernels load whole vectors, which may reach this far past the end of a frame's last row. */
#define OCL_BLOCK_SLACK_BYTES 2048

typedef enum {
  OCL_BLOCK_DEVICE,  /* `mem` only */
  OCL_BLOCK_STAGING, /* `host` only, pinned while the limit on pinned memory allows */
  OCL_BLOCK_SHARED,  /* both, over the same bytes */
} OclBlockKind;

typedef struct {
  OclBlockKind kind;
  gsize size;
  cl_mem mem;
  guint8 *host;
  gboolean mapped;                  /* `mem` is mapped at `host`, or will be */
  OclEvent *last_use[OCL_N_QUEUES]; /* queues run in order, so the last stands for all */
  OclQueue last_queue;
  guint64 freed_at; /* the context's count of takes then */
  GList link;
} OclBlock;

/* Returns a block with undefined contents, which earlier commands may still be using. @first_use
 * is the queue that will write it, or OCL_N_QUEUES for the host. */
OclBlock *ocl_block_take (
    OclContext *context, OclBlockKind kind, gsize size, OclQueue first_use, GError **error);

void ocl_block_give_back (OclContext *context, OclBlock *block);

/* Frees the idle blocks that have lain while @age others were taken. */
void ocl_blocks_trim (OclContext *context, guint64 age);

/* What a command must wait for: at most one event from each queue, for each of its blocks. */
typedef struct {
  cl_uint count;
  cl_event *events; /* NULL if there are none, as OpenCL demands */
} OclWaits;

/* @storage has room for OCL_N_QUEUES * @n_blocks events. */
OclWaits ocl_blocks_get_waits (
    OclBlock *const *blocks, guint n_blocks, OclQueue queue, cl_event *storage);

/* Call this with the outcome of a clEnqueue function. It records the command as the last use of
 * @blocks, and sends it to the device. */
gboolean ocl_blocks_submit (OclContext *context, OclBlock *const *blocks, guint n_blocks,
    const OclCommand *command, cl_int status, cl_event handle, GError **error);
