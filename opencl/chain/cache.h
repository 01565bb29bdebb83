/* Shares what a filter computes from its frames alone, such as a pyramid or a flow, with its own
 * later cycles and with other filters that see the same frames. It only saves work, so it is no
 * part of the history: a filter must be able to compute the result again.
 *
 * A result stays while its source frames do, and while some filter goes on asking for it. A filter
 * gives it up at the end of a cycle that uses the cache, but not that result. */
#pragma once

#include "chain.h"

typedef struct {
  OclFrame *source; /* NULL for what comes from the settings alone, and is for this chain alone */
  OclFrame *other;  /* a second source, or NULL */
  const char *name; /* static: what is computed */

  /* Optional: all else that the result depends on. It is compared as bytes, so it has no padding.
   */
  gconstpointer settings;
  gsize settings_size;
} OclCacheKey;

/* Returns the result for @key, or NULL. A dry run finds none, and so sees every kernel. */
OclFrame *ocl_chain_look_up (OclChain *chain, const OclCacheKey *key);

/* Offers @result, whose kernels have been queued, to later look-ups. Returns it. */
OclFrame *ocl_chain_store (OclChain *chain, const OclCacheKey *key, OclFrame *result);
