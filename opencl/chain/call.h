/* Whole kernels, for algorithms that are no function of a pixel. Unlike stages, these are queued at
 * once. */
#pragma once

#include "chain.h"

#include "opencl/program/program.h"

enum { OCL_MAX_CALL_ARGS = 40 };

/* Strings are static or interned. Before the sources come kernels/prelude.cl, the constants
 * and GPU_SHAPE (0 or 1). */
typedef struct {
  const char *library; /* may be NULL */
  const char *source;
  const char *kernel;
  OclConstant constants[OCL_MAX_CONSTANTS];
  gsize items[2]; /* rounded up to whole groups; 0 counts as 1 */
  gsize group[2]; /* within the limits, and the kernel's reqd_work_group_size; 0 counts as 1 */
  OclKernelArg args[OCL_MAX_CALL_ARGS];
} OclCall;

#define ocl_reads(from) ((OclKernelArg){ .buffer = (from) })
#define ocl_writes(to) ((OclKernelArg){ .buffer = (to), .writes = TRUE })
#define ocl_value(type, ...) \
  ((OclKernelArg){ .value = &(type){ __VA_ARGS__ }, .size = sizeof (type) })

typedef struct {
  gboolean gpu_shape;
  gsize group_items, local_bytes;
  guint compute_units;
} OclLimits;

OclLimits ocl_chain_get_limits (const OclChain *chain);

void ocl_chain_call (OclChain *chain, const OclCall *call);

/* Waits for the calls so far, and fails the chain if its stream stops meanwhile. Work that takes
 * seconds is cut into calls with this between them, so that it can be stopped. Returns FALSE if
 * further calls would launch nothing, as after a failure or in a dry run. */
gboolean ocl_chain_wait (OclChain *chain);

/* Queues whatever makes @frame, and returns its pixels, which nobody may write. */
OclBuffer *ocl_chain_realize (OclChain *chain, OclFrame *frame);

/* Starts bringing @buffer to the host, and waits for it there. Start some frames before reading,
 * and the wait is over by then. Reading gives NULL in a dry run and after an error. */
void ocl_chain_start_download (OclChain *chain, OclBuffer *buffer);
gconstpointer ocl_chain_read (OclChain *chain, OclBuffer *buffer);

/* Its contents are undefined. Memory is reused, so asking on every frame allocates nothing. */
OclBuffer *ocl_chain_new_buffer (OclChain *chain, gsize size);

/* Gives the memory of a new buffer back before the cycle ends, for the calls that follow. */
void ocl_chain_drop_buffer (OclChain *chain, OclBuffer *buffer);

/* Returns @table on the chain's device, which nobody may write. ocl_chain_wrap () makes a picture
 * of it. */
OclBuffer *ocl_chain_get_table (OclChain *chain, OclTable *table);

/* Keeps @spare, which this cycle's calls prepare, for the next cycle, and returns the last cycle's,
 * or NULL. It only saves work, so it is no part of the history. */
OclBuffer *ocl_chain_swap_spare (OclChain *chain, OclBuffer *spare);

/* Fills @buffer with zeros. */
void ocl_chain_clear (OclChain *chain, OclBuffer *buffer);

/* Queues @stage on @frame at once, with @canvas for its output. Through ocl_canvas () the stage can
 * read what is there, and with an area it leaves the rest as it is. */
void ocl_chain_paint (OclChain *chain, OclBuffer *canvas, OclFrame *frame, const OclStage *stage);

/* Makes a frame of @buffer, which no later call may write. */
OclFrame *ocl_chain_wrap (OclChain *chain, const OclGeometry *geometry, OclBuffer *buffer);

/* A result besides the picture, such as a histogram. It becomes a message or a meta. */
typedef struct {
  OclContext *context;
  OclBuffer *buffer;
  GBytes *detail;         /* from the host; may be NULL */
  gboolean only_for_meta; /* no message is made of it, so it stays on the device */
} OclProduct;

/* Adds a product to the outcome, and returns it. */
OclProduct *ocl_chain_publish (OclChain *chain, OclBuffer *buffer, GBytes *detail);

OclProduct *ocl_product_ref (OclProduct *product);
void ocl_product_unref (OclProduct *product);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclProduct, ocl_product_unref)
