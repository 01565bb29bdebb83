/* What a filter adds its work to, once for each frame. One thread at a time.
 *
 * A chain keeps its first error, and after one all of its functions still return usable values and
 * launch nothing, so a filter checks for none. What they return is the chain's, until it ends. */
#pragma once

#include "opencl/fusion/frame.h"
#include "opencl/program/program.h"

/* All that one filter remembers from frame to frame on one device. */
typedef struct _OclChain OclChain;

/* Stages: lazy, and fused with those of the neighbours. */

/* The frame so far. */
OclFrame *ocl_chain_get_frame (const OclChain *chain);
const OclGeometry *ocl_chain_get_geometry (const OclChain *chain);

/* Applies @stage to the frame so far. A neutral stage is left out, unless it has been active
 * before: then it stays in the program behind a flag, and a fade through neutral builds nothing. */
void ocl_chain_add (OclChain *chain, const OclStage *stage);

/* Returns what @stage makes of the frame so far, or of @frame. The frame so far stays as it is. */
OclFrame *ocl_chain_branch (OclChain *chain, const OclStage *stage);
OclFrame *ocl_chain_apply (OclChain *chain, OclFrame *frame, const OclStage *stage);

/* Goes on from @frame. */
void ocl_chain_set_frame (OclChain *chain, OclFrame *frame);

void ocl_chain_fail (OclChain *chain, OclError code, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* Whether this turn is only for the outcome's facts, so that its frames have no pixels. */
gboolean ocl_chain_is_dry (const OclChain *chain);

/* That of this turn's OclChainInput. */
const char *ocl_chain_get_owner (const OclChain *chain);

/* Strips: the input may be some rows of a taller picture, cut with an overlap. */

enum { OCL_REACH_ALL = G_MAXINT32 };

/* No result depends on rows that are more than @rows rows of its field away, in this frame or a
 * remembered one. Without this, a filter that does more than map pixels cannot run on strips. */
void ocl_chain_set_reach (OclChain *chain, gint rows);

typedef struct {
  gint first_row, full_height;
} OclStrip;

OclStrip ocl_chain_get_strip (const OclChain *chain);

/* History: frames from earlier turns, by reference. A new size or format empties it. */

enum { OCL_MAX_DEPTH = 64 };

/* Returns the @depth inputs before this one, newest first, as OclFrame. The oldest that there is
 * stands in for missing ones. Ask on every frame, since asking is what keeps them. */
GPtrArray *ocl_chain_get_past (OclChain *chain, guint depth);

/* Returns the filter's last result, or the input if there is none. Ask on every frame. */
OclFrame *ocl_chain_get_feedback (OclChain *chain);

/* Keeps the result as asking would, for a filter that does not read it on this frame. */
void ocl_chain_keep_feedback (OclChain *chain);

/* Says that each pixel reads the feedback only in its own row, whatever the reach. Otherwise strips
 * have to exchange their edges after every frame. */
void ocl_chain_set_feedback_in_place (OclChain *chain);

/* The same for any other frame, under a @slot number from 0 up: recall, and later remember. */
GPtrArray *ocl_chain_recall (OclChain *chain, guint slot, guint depth, OclFrame *stand_in);
void ocl_chain_remember (OclChain *chain, guint slot, guint depth, OclFrame *frame);

/* Parts: a filter may run others, each on a chain and with a history of its own. */

/* Begins a turn on @frame of the chain that has the interned @key. One that a turn of @chain does
 * not enter is dropped. */
OclChain *ocl_chain_enter (OclChain *chain, const char *key, OclFrame *frame);

/* Ends that turn and returns its frame. Its products are dropped. @reach may be NULL. */
OclFrame *ocl_chain_leave (OclChain *chain, OclChain *inner, gint *reach);

/* Whole kernels, for algorithms that are no function of a pixel. These are queued at once. */

enum { OCL_MAX_CALL_ARGS = 24 };

/* Strings are static or interned. Before the sources come the constants, GPU_SHAPE (0 or 1) and
 * FP_CONTRACT OFF. */
typedef struct {
  const char *library; /* may be NULL */
  const char *source;
  const char *kernel;
  OclConstant constants[OCL_MAX_CONSTANTS];
  gsize items[2]; /* rounded up to whole groups; 0 counts as 1 */
  gsize group[2]; /* keep it fixed and within the limits; 0 counts as 1 */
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

/* Queues whatever makes @frame, and returns its pixels, which nobody may write. */
OclBuffer *ocl_chain_realize (OclChain *chain, OclFrame *frame);

/* Its contents are undefined. Memory is reused, so asking on every frame allocates nothing. */
OclBuffer *ocl_chain_new_buffer (OclChain *chain, gsize size);

/* Keeps @spare, which this turn's calls prepare, for the next turn, and returns the last turn's, or
 * NULL. It only saves work, so it is no part of the history. */
OclBuffer *ocl_chain_swap_spare (OclChain *chain, OclBuffer *spare);

/* Makes a frame of @buffer, which no later call may write. */
OclFrame *ocl_chain_wrap (OclChain *chain, const OclGeometry *geometry, OclBuffer *buffer);

/* A result besides the picture. */
typedef struct {
  OclContext *context;
  OclBuffer *buffer;
  GBytes *detail; /* from the host; may be NULL */
} OclProduct;

void ocl_chain_publish (OclChain *chain, OclBuffer *buffer, GBytes *detail);

OclProduct *ocl_product_ref (OclProduct *product);
void ocl_product_unref (OclProduct *product);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclProduct, ocl_product_unref)

/* For whoever runs the filter. */

OclChain *ocl_chain_new (void);
void ocl_chain_free (OclChain *chain);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclChain, ocl_chain_free)

typedef struct {
  OclFrame *frame;

  /* Optional: called before a kernel reads the frame, if that happens before the end. */
  gboolean (*fill) (gpointer user_data, GError **error);
  gpointer fill_data;

  GPtrArray *past;   /* optional: the frame's true predecessors, used if there are enough */
  OclStrip strip;    /* zeros for a whole picture */
  gboolean dry;      /* launch nothing and remember nothing: only the outcome's facts are wanted */
  const char *owner; /* optional and interned: whom the profile names for this turn's kernels */
} OclChainInput;

/* What a filter remembers, from the easiest to take to another device to the hardest. */
typedef enum {
  OCL_HISTORY_NONE,
  OCL_HISTORY_ROWS,   /* inputs or results, which can be cut like the picture */
  OCL_HISTORY_FRAMES, /* frames of its own, which only move whole */
  OCL_HISTORY_STATE,  /* the history of its parts, which cannot move */
} OclHistory;

typedef struct {
  OclFrame *frame;      /* it may not have been made yet */
  GPtrArray *past;      /* what ocl_chain_get_past () gave, or NULL */
  GPtrArray *products;  /* OclProduct */
  gboolean reads_input; /* FALSE if the device has nothing to do with it */
  gint reach;
  guint depth;       /* the most frames that it looks back */
  gboolean stateful; /* it has feedback or state, so it may depend on every earlier frame */
  gboolean spreads;  /* its feedback reaches other rows, and so farther with every frame */
  OclHistory history;
} OclOutcome;

void ocl_outcome_clear (OclOutcome *outcome);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (OclOutcome, ocl_outcome_clear)

void ocl_chain_begin (OclChain *chain, const OclChainInput *input);
gboolean ocl_chain_end (OclChain *chain, OclOutcome *outcome, GError **error);

/* Empties the history. */
void ocl_chain_forget (OclChain *chain);
