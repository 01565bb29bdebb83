/* What runs a filter calls: a chain's life, and the beginning and end of each cycle. */
#pragma once

#include "device-move.h"

OclChain *ocl_chain_new (void);

/* Returns a chain with no history, whose cycles need the kernels that those of @model would. */
OclChain *ocl_chain_new_like (const OclChain *model);

void ocl_chain_free (OclChain *chain);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclChain, ocl_chain_free)

typedef struct {
  OclFrame *frame;

  /* Optional: called before a kernel reads the frame, if that happens before the end. */
  gboolean (*fill) (gpointer user_data, GError **error);
  gpointer fill_data;

  GPtrArray *inputs; /* optional: see ocl_chain_get_inputs () */
  gpointer carrier;  /* optional: see ocl_chain_get_carrier () */
  GPtrArray *past;   /* optional: the picture's true predecessors on any device, used if enough */
  OclStrip strip;    /* zeros for a whole picture */
  gboolean dry;      /* launch and remember nothing: only ask what the filter needs */
  const char *owner; /* optional and interned: whom the profile names for this cycle's kernels */
  OclDecimation decimation;
} OclChainInput;

/* What a filter remembers, from the easiest to take to another device to the hardest. */
typedef enum {
  OCL_HISTORY_NONE,
  OCL_HISTORY_ROWS,   /* inputs or results, which can be cut like the picture */
  OCL_HISTORY_FRAMES, /* frames of its own, which only move whole */
  OCL_HISTORY_STATE,  /* the history of its subchains, which cannot move */
} OclHistoryKind;

typedef struct {
  OclFrame *frame;            /* it may not have been made yet */
  GPtrArray *past;            /* what ocl_chain_get_past () gave, or NULL */
  GPtrArray *products;        /* OclProduct */
  gboolean reads_input;       /* FALSE if the device has nothing to do with it */
  OclTransform move;          /* from the input to the frame */
  OclDeviceMove *device_move; /* what follows `move`, or NULL */
  gboolean swaps_fields;
  gint reach;
  guint depth;       /* the most frames that it looks back */
  gboolean stateful; /* it has feedback or state, so it may depend on every earlier frame */
  gboolean spreads;  /* its feedback reaches other rows, and so farther with every frame */
  OclHistoryKind history;
  guint64 signature; /* of a dry run: a hash of all that its kernels have compiled in */
} OclOutcome;

void ocl_outcome_clear (OclOutcome *outcome);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (OclOutcome, ocl_outcome_clear)

void ocl_chain_begin (OclChain *chain, const OclChainInput *input);
gboolean ocl_chain_end (OclChain *chain, OclOutcome *outcome, GError **error);

/* Empties the history. */
void ocl_chain_forget (OclChain *chain);
