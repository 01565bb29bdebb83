/* The inside of a chain, for this folder. */
#pragma once

#include "call.h"
#include "cycle.h"

enum { SLOT_INPUT, SLOT_RESULT, FIRST_OWN_SLOT };

struct _OclChain {
  GArray *last_active;   /* LastActive */
  GHashTable *subchains; /* by their keys */
  gboolean entered;      /* for a subchain: in this cycle of its parent */

  /* The history. Each slot is NULL or a list of frames, newest first, that is never changed. */
  GPtrArray *slots;
  OclGeometry remembered; /* the input's geometry when they were stored */

  OclProduct *spare;
  GSList *leases, *older_leases; /* OclDerived: of this cycle, and of the last one that had any */

  /* From begin to end. */
  OclChainInput input;
  OclOutcome outcome;
  gint declared_reach; /* or -1 */
  gboolean feeds_back, feeds_back_in_place;
  GError *error;
  GPtrArray *frames, *buffers, *lists; /* references to what was handed out */
};

/* What was compiled in when a stage was last active. */
typedef struct {
  const char *function;
  OclConstant constants[OCL_MAX_CONSTANTS];
  gint tile_radius;
} LastActive;

/* These take over a reference, and return it borrowed. */
OclFrame *ocl_chain_hold_frame (OclChain *chain, OclFrame *frame);
OclBuffer *ocl_chain_hold_buffer (OclChain *chain, OclBuffer *buffer);

/* Adds @size bytes to the outcome's signature. */
void ocl_chain_sign (OclChain *chain, gconstpointer data, gsize size);

/* history.c's share of a cycle. */
void ocl_history_begin (OclChain *chain);
void ocl_history_end (OclChain *chain);
void ocl_history_clear (OclChain *chain);

/* cache.c's share. */
void ocl_cache_end (OclChain *chain);
void ocl_cache_clear (OclChain *chain);
