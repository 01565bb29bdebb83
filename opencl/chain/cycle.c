/* A chain's life, and the beginning and end of each cycle. */
#include "chain-private.h"

OclChain *
ocl_chain_new (void)
{
  OclChain *chain = g_new0 (OclChain, 1);

  chain->last_active = g_array_new (FALSE, FALSE, sizeof (LastActive));
  chain->subchains = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) ocl_chain_free);
  chain->slots = g_ptr_array_new ();
  chain->frames = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);
  chain->buffers = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_buffer_unref);
  chain->lists = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  return chain;
}

OclChain *
ocl_chain_new_like (const OclChain *model)
{
  OclChain *chain = ocl_chain_new ();
  GHashTableIter iter;
  gpointer key, subchain;

  g_array_append_vals (chain->last_active, model->last_active->data, model->last_active->len);
  g_hash_table_iter_init (&iter, model->subchains);
  while (g_hash_table_iter_next (&iter, &key, &subchain))
    g_hash_table_insert (chain->subchains, key, ocl_chain_new_like (subchain));
  return chain;
}

void
ocl_chain_free (OclChain *chain)
{
  ocl_chain_forget (chain);
  g_array_unref (chain->last_active);
  g_hash_table_unref (chain->subchains);
  g_ptr_array_unref (chain->slots);
  g_ptr_array_unref (chain->frames);
  g_ptr_array_unref (chain->buffers);
  g_ptr_array_unref (chain->lists);
  g_free (chain);
}

void
ocl_chain_forget (OclChain *chain)
{
  GHashTableIter iter;
  gpointer subchain;

  g_hash_table_iter_init (&iter, chain->subchains);
  while (g_hash_table_iter_next (&iter, NULL, &subchain))
    ocl_chain_forget (subchain);
  ocl_history_clear (chain);
  ocl_cache_clear (chain);
  g_clear_pointer (&chain->spare, ocl_product_unref);
}

void
ocl_chain_begin (OclChain *chain, const OclChainInput *input)
{
  OclGeometry geometry = *ocl_frame_get_geometry (input->frame);

  geometry.fields = 1;
  if (!ocl_geometry_equal (&geometry, &chain->remembered))
    ocl_chain_forget (chain);
  chain->remembered = geometry;

  chain->input = *input;
  chain->outcome = (OclOutcome){
    .frame = ocl_frame_ref (input->frame),
    .move = OCL_TRANSFORM_IDENTITY,
    .products = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_product_unref),
  };
  chain->declared_reach = -1;
  chain->feeds_back = chain->feeds_back_in_place = FALSE;
  ocl_history_begin (chain);
}

void
ocl_outcome_clear (OclOutcome *outcome)
{
  g_clear_pointer (&outcome->frame, ocl_frame_unref);
  g_clear_pointer (&outcome->past, g_ptr_array_unref);
  g_clear_pointer (&outcome->products, g_ptr_array_unref);
  g_clear_pointer (&outcome->device_move, ocl_device_move_unref);
}

static gboolean
was_left_out (gpointer key, gpointer value, gpointer unused)
{
  OclChain *inner = value;
  gboolean entered = inner->entered;

  inner->entered = FALSE;
  return !entered;
}

gboolean
ocl_chain_end (OclChain *chain, OclOutcome *outcome, GError **error)
{
  ocl_history_end (chain);
  ocl_cache_end (chain);
  g_hash_table_foreach_remove (chain->subchains, was_left_out, NULL);
  g_ptr_array_set_size (chain->buffers, 0);
  g_ptr_array_set_size (chain->frames, 0);
  g_ptr_array_set_size (chain->lists, 0);
  *outcome = chain->outcome;
  if (chain->declared_reach >= 0)
    outcome->reach = chain->declared_reach;
  outcome->spreads = outcome->stateful && outcome->reach > 0 && !chain->feeds_back_in_place;
  if (!chain->error)
    return TRUE;
  ocl_outcome_clear (outcome);
  ocl_chain_forget (chain);
  g_propagate_error (error, g_steal_pointer (&chain->error));
  return FALSE;
}
