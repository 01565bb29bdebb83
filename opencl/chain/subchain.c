/* Chains inside a chain, for a filter that runs others as its parts. */
#include "chain-private.h"

OclChain *
ocl_chain_enter (OclChain *chain, const char *key, OclFrame *frame)
{
  OclChain *inner = g_hash_table_lookup (chain->inner, key);
  OclChainInput input = chain->input;

  if (!inner) {
    inner = ocl_chain_new ();
    g_hash_table_insert (chain->inner, (gpointer) key, inner);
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

OclFrame *
ocl_chain_leave (OclChain *chain, OclChain *inner, gint *reach)
{
  OclFrame *input = inner->input.frame;
  g_auto (OclOutcome) outcome = { NULL };
  gboolean good = ocl_chain_end (inner, &outcome, chain->error ? NULL : &chain->error);

  if (reach)
    *reach = outcome.reach;
  chain->outcome.reads_input |= outcome.reads_input;
  /* The history of a part cannot be cut or moved, nor be made again from the chain's past. */
  if (outcome.history != OCL_HISTORY_NONE) {
    chain->outcome.history = OCL_HISTORY_STATE;
    chain->outcome.stateful = TRUE;
  }
  /* One part may look back at what another has delayed. */
  chain->outcome.depth += outcome.depth;
  return good ? ocl_chain_hold_frame (chain, ocl_frame_ref (outcome.frame)) : input;
}

static gboolean
was_left_out (gpointer key, gpointer value, gpointer unused)
{
  OclChain *inner = value;
  gboolean entered = inner->entered;

  inner->entered = FALSE;
  return !entered;
}

void
ocl_nest_end (OclChain *chain)
{
  g_hash_table_foreach_remove (chain->inner, was_left_out, NULL);
}

void
ocl_nest_forget (OclChain *chain)
{
  GHashTableIter iter;
  gpointer inner;

  g_hash_table_iter_init (&iter, chain->inner);
  while (g_hash_table_iter_next (&iter, NULL, &inner))
    ocl_chain_forget (inner);
}
