/* An element's settings as they were for one frame. */
#include "snapshot.h"

GstCLSnapshot *
gst_cl_snapshot_new (GstElement *element, const GstCLFilterInfo *info, gpointer settings)
{
  g_autofree char *name = ocl_profile_has_listener () ? gst_element_get_name (element) : NULL;
  GstCLSnapshot snapshot = { info, settings, .owner = g_intern_string (name) };

  return g_atomic_rc_box_dup (sizeof snapshot, &snapshot);
}

GstCLSnapshot *
gst_cl_snapshot_ref (GstCLSnapshot *snapshot)
{
  return g_atomic_rc_box_acquire (snapshot);
}

static void
snapshot_clear (gpointer data)
{
  GstCLSnapshot *snapshot = data;

  g_clear_pointer (&snapshot->observer, gst_cl_prebuild_unref);
  g_clear_pointer (&snapshot->code, gst_cl_code_snapshot_free);
  if (snapshot->planner)
    gst_cl_snapshot_unref (snapshot->planner);
  else if (snapshot->plan)
    snapshot->info->free_plan (snapshot->plan);
  gst_cl_settings_free (snapshot->info->properties, snapshot->settings);
}

void
gst_cl_snapshot_unref (GstCLSnapshot *snapshot)
{
  g_atomic_rc_box_release_full (snapshot, snapshot_clear);
}

void
gst_cl_snapshot_add (gconstpointer data, OclChain *chain)
{
  const GstCLSnapshot *snapshot = data;

  if (snapshot->code)
    gst_cl_code_snapshot_describe (snapshot->code, snapshot->settings, chain);
  else if (snapshot->info->describe)
    snapshot->info->describe (snapshot->plan ? snapshot->plan : snapshot->settings, chain);
}

gboolean
gst_cl_snapshot_describe (const GstCLSnapshot *snapshot, OclChain *chain,
    const OclChainInput *input, OclOutcome *outcome, GError **error)
{
  OclChainInput owned = *input;

  owned.owner = snapshot->owner;
  ocl_chain_begin (chain, &owned);
  if (snapshot->observer)
    gst_cl_prebuild_observe (snapshot->observer, gst_cl_snapshot_add, snapshot, chain);
  else
    gst_cl_snapshot_add (snapshot, chain);
  return ocl_chain_end (chain, outcome, error);
}
