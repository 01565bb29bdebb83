/* A filter's frames from earlier cycles, kept by reference. A new size or format empties them. */
#pragma once

#include "chain.h"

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
