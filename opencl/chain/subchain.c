/* Chains inside a chain, for a filter that runs others as its steps. */
#include "subchain.h"

#include "chain-private.h"

OclChain *
ocl_chain_enter (OclChain *chain, const char *key, OclFrame *frame)
{
  OclChain *inner = g_hash_table_lookup (chain->subchains, key);
  OclChainInput input = chain->input;

  if (!inner) {
    inner = ocl_chain_new ();
    g_hash_table_insert (chain->subchains, (gpointer) key, inner);
  }
  input.frame = frame;
  input.dry |= chain->error != NULL;
  if (frame != chain->input.frame)
    input.past = NULL;
  if (ocl_frame_get_geometry (frame)->height != ocl_frame_get_geometry (chain->input.frame)->height)
    input.strip = (OclStrip){ 0 };
  inner->entered = TRUE;
  ocl_chain_begin (inner, &input);
  return inner;
}

guint64
ocl_chain_count_bytes (const OclChain *inner)
{
  guint64 bytes = inner->outcome.depth * ocl_frame_get_geometry (inner->input.frame)->size_bytes;

  for (guint i = 0; i < inner->buffers->len; i++)
    bytes += ocl_buffer_get_size (inner->buffers->pdata[i]);
  return bytes;
}

OclFrame *
ocl_chain_leave (OclChain *chain, OclChain *inner, gint *reach)
{
  OclFrame *input = inner->input.frame;
  g_auto (OclOutcome) outcome = { NULL };
  gboolean good = ocl_chain_end (inner, &outcome, chain->error ? NULL : &chain->error);

  if (reach)
    *reach = outcome.reach;
  ocl_chain_sign (chain, &outcome.signature, sizeof outcome.signature);
  chain->outcome.reads_input |= outcome.reads_input;
  /* A subchain's history cannot be cut into strips, moved, or rebuilt from the parent's inputs. */
  if (outcome.history != OCL_HISTORY_NONE) {
    chain->outcome.history = OCL_HISTORY_STATE;
    chain->outcome.stateful = TRUE;
  }
  /* Depths add up, since one subchain may look back at what another has delayed. */
  chain->outcome.depth += outcome.depth;
  return good ? ocl_chain_hold_frame (chain, ocl_frame_ref (outcome.frame)) : input;
}
