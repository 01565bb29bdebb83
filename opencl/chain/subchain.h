/* Lets a filter run others as its steps, each on a chain with a history of its own. */
#pragma once

#include "chain.h"

/* Begins a cycle on @frame of the subchain that has the interned @key. A subchain that a cycle of
 * @chain does not enter is dropped. */
OclChain *ocl_chain_enter (OclChain *chain, const char *key, OclFrame *frame);

/* The memory of the buffers and the past frames that @inner has asked for in that cycle. */
guint64 ocl_chain_count_bytes (const OclChain *inner);

/* Ends that cycle and returns its frame. Its products are dropped. @reach may be NULL. */
OclFrame *ocl_chain_leave (OclChain *chain, OclChain *inner, gint *reach);
