/* The stages that a filter adds to its chain. */
#include "chain-private.h"

#include <string.h>

OclFrame *
ocl_chain_hold_frame (OclChain *chain, OclFrame *frame)
{
  g_ptr_array_add (chain->frames, frame);
  return frame;
}

OclBuffer *
ocl_chain_hold_buffer (OclChain *chain, OclBuffer *buffer)
{
  g_ptr_array_add (chain->buffers, buffer);
  return buffer;
}

void
ocl_chain_fail (OclChain *chain, OclError code, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  if (!chain->error)
    chain->error = g_error_new_valist (OCL_ERROR, code, format, arguments);
  va_end (arguments);
}

gboolean
ocl_chain_is_dry (const OclChain *chain)
{
  return chain->input.dry;
}

const char *
ocl_chain_get_owner (const OclChain *chain)
{
  return chain->input.owner;
}

GPtrArray *
ocl_chain_get_inputs (const OclChain *chain)
{
  return chain->input.inputs;
}

gpointer
ocl_chain_get_carrier (const OclChain *chain)
{
  return chain->input.carrier;
}

OclFrame *
ocl_chain_get_frame (const OclChain *chain)
{
  return chain->outcome.frame;
}

const OclGeometry *
ocl_chain_get_geometry (const OclChain *chain)
{
  return ocl_frame_get_geometry (chain->outcome.frame);
}

void
ocl_chain_set_frame (OclChain *chain, OclFrame *frame)
{
  ocl_chain_hold_frame (chain, chain->outcome.frame);
  chain->outcome.frame = ocl_frame_ref (frame);
}

void
ocl_chain_note_move (OclChain *chain, OclTransform move)
{
  chain->outcome.move = ocl_transform_chain (chain->outcome.move, move);
}

void
ocl_chain_note_field_swap (OclChain *chain)
{
  chain->outcome.swaps_fields ^= TRUE;
}

void
ocl_chain_set_reach (OclChain *chain, gint rows)
{
  chain->declared_reach = rows;
}

OclDecimation
ocl_chain_get_decimation (const OclChain *chain)
{
  return chain->input.decimation;
}

OclStrip
ocl_chain_get_strip (const OclChain *chain)
{
  if (chain->input.strip.full_height > 0)
    return chain->input.strip;
  return (OclStrip){ 0, ocl_frame_get_geometry (chain->input.frame)->height };
}

/* Fowler, Noll and Vo's hash. */
void
ocl_chain_sign (OclChain *chain, gconstpointer data, gsize size)
{
  for (gsize i = 0; i < size; i++) {
    guint8 byte;

    /* The analyzer takes a byte that is read out of a wider value for undefined. */
    memcpy (&byte, (const guint8 *) data + i, 1);
    chain->outcome.signature = (chain->outcome.signature ^ byte) * 0x100000001b3 + 1;
  }
}

static void
sign_stage (OclChain *chain, const OclStage *stage)
{
  const char *names[] = { stage->source, stage->function };

  ocl_chain_sign (chain, names, sizeof names);
  ocl_chain_sign (chain, stage->constants, sizeof stage->constants);
  ocl_chain_sign (chain, &stage->tiling, sizeof stage->tiling);
  if (stage->output)
    ocl_chain_sign (chain, &stage->output->format, sizeof stage->output->format);
  for (const OclArg *arg = stage->args; arg < stage->args + OCL_MAX_ARGS && arg->kind; arg++) {
    guint shape[] = { arg->kind, arg->kind == OCL_ARG_FRAMES ? arg->frames->len : 0 };

    ocl_chain_sign (chain, shape, sizeof shape);
  }
}

OclFrame *
ocl_chain_apply (OclChain *chain, OclFrame *frame, const OclStage *stage)
{
  OclStage owned = *stage;

  if (chain->input.dry)
    sign_stage (chain, stage);
  owned.owner = chain->input.owner;
  chain->outcome.reads_input |= !stage->neutral;
  if (!stage->neutral && (stage->output || ocl_stage_has_arg (stage, OCL_ARG_PLACE)))
    chain->outcome.reach = OCL_REACH_ALL;
  return ocl_chain_hold_frame (chain, ocl_frame_apply (frame, &owned));
}

OclFrame *
ocl_chain_branch (OclChain *chain, const OclStage *stage)
{
  return ocl_chain_apply (chain, chain->outcome.frame, stage);
}

static LastActive *
find_last_active (const OclChain *chain, const char *function)
{
  for (guint i = 0; i < chain->last_active->len; i++) {
    LastActive *last = &g_array_index (chain->last_active, LastActive, i);

    if (g_str_equal (last->function, function))
      return last;
  }
  return NULL;
}

void
ocl_chain_add (OclChain *chain, const OclStage *stage)
{
  LastActive *last = find_last_active (chain, stage->function);
  OclStage added = *stage;

  if (stage->neutral) {
    if (!last)
      return;
    memcpy (added.constants, last->constants, sizeof added.constants);
    added.tiling.radius = last->tile_radius;
  } else {
    if (!last) {
      g_array_append_vals (chain->last_active, &(LastActive){ stage->function }, 1);
      last = &g_array_index (chain->last_active, LastActive, chain->last_active->len - 1);
    }
    memcpy (last->constants, stage->constants, sizeof last->constants);
    last->tile_radius = stage->tiling.radius;
  }
  ocl_chain_set_frame (chain, ocl_chain_branch (chain, &added));
}
