/* The inside of a chain, for the files of this folder. */
#pragma once

#include "chain.h"

enum { SLOT_INPUT, SLOT_RESULT, FIRST_OWN_SLOT };

struct _OclChain {
  GArray *last_active;
  GHashTable *inner; /* chains, by their keys */
  gboolean entered;  /* in this turn of the chain that it is in */

  /* The history. Each slot is NULL or a list of frames, newest first, that is never changed. */
  GPtrArray *slots;
  OclGeometry remembered; /* the input's geometry then */

  OclProduct *spare;

  /* From begin to end. */
  OclChainInput input;
  OclOutcome outcome;
  gint declared_reach; /* or -1 */
  gboolean feeds_back, feeds_back_in_place;
  GError *error;
  GPtrArray *frames, *buffers, *lists; /* references to what was handed out */
};

/* These take over a reference, and return it borrowed. */
OclFrame *ocl_chain_hold_frame (OclChain *chain, OclFrame *frame);
OclBuffer *ocl_chain_hold_buffer (OclChain *chain, OclBuffer *buffer);

void ocl_history_begin (OclChain *chain);
void ocl_history_end (OclChain *chain);

void ocl_nest_end (OclChain *chain);
void ocl_nest_forget (OclChain *chain);
