/* A chain's leases on results that were computed from frames. */
#include "cache.h"

#include "chain-private.h"

#include "opencl/fusion/derived.h"
#include "opencl/program/build-queue.h"

/* A prebuild has to meet every kernel, and its results are not in the stream's order of commands.
 */
static gboolean
uses_cache (const OclChain *chain)
{
  return !chain->input.dry && !chain->error &&
      !ocl_build_queue_get (ocl_frame_get_context (chain->input.frame));
}

static GBytes *
pack_key (const OclCacheKey *key)
{
  GByteArray *bytes = g_byte_array_new ();

  g_byte_array_append (bytes, (const guint8 *) &key->name, sizeof key->name);
  g_byte_array_append (bytes, key->settings, key->settings_size);
  return g_byte_array_free_to_bytes (bytes);
}

OclFrame *
ocl_chain_look_up (OclChain *chain, const OclCacheKey *key)
{
  g_autoptr (GBytes) bytes = pack_key (key);
  OclDerived *found = uses_cache (chain)
      ? ocl_derived_find (chain->older_leases, key->source, key->other, bytes)
      : NULL;

  if (!found)
    return NULL;
  /* The filter needs what it would have needed to compute the result. */
  chain->outcome.reads_input = TRUE;
  chain->outcome.reach = OCL_REACH_ALL;
  chain->leases = g_slist_prepend (chain->leases, found);
  return ocl_chain_hold_frame (chain, ocl_frame_ref (ocl_derived_get_result (found)));
}

OclFrame *
ocl_chain_store (OclChain *chain, const OclCacheKey *key, OclFrame *result)
{
  g_autoptr (GBytes) bytes = pack_key (key);

  if (uses_cache (chain))
    chain->leases =
        g_slist_prepend (chain->leases, ocl_derived_new (key->source, key->other, bytes, result));
  return result;
}

void
ocl_cache_clear (OclChain *chain)
{
  g_clear_slist (&chain->older_leases, (GDestroyNotify) ocl_derived_release);
}

void
ocl_cache_end (OclChain *chain)
{
  if (!chain->leases)
    return;
  ocl_cache_clear (chain);
  chain->older_leases = g_steal_pointer (&chain->leases);
}
