/* A move of pixels that a kernel decides. */
#include "chain-private.h"

struct _OclDeviceMove {
  OclContext *context;
  OclBuffer *matrix;
  OclTransform before, after;
};

void
ocl_chain_note_device_move (
    OclChain *chain, const OclTransform *before, OclBuffer *matrix, const OclTransform *after)
{
  OclDeviceMove move = { ocl_context_ref (ocl_frame_get_context (chain->input.frame)),
    ocl_buffer_ref (matrix), *before, *after };

  g_assert (!chain->outcome.device_move);
  chain->outcome.device_move = g_atomic_rc_box_dup (sizeof move, &move);
}

gboolean
ocl_device_move_append (const OclDeviceMove *self, OclTransform *move, GError **error)
{
  const float *values = (gconstpointer) ocl_buffer_read (self->matrix, error);
  OclTransform matrix = OCL_TRANSFORM_IDENTITY, forward;

  if (!values)
    return FALSE;
  for (int i = 0; i < 9; i++)
    matrix.rows[i / 3][i % 3] = values[i];
  if (ocl_transform_invert (
          ocl_transform_chain (ocl_transform_chain (self->before, matrix), self->after), &forward))
    *move = ocl_transform_chain (*move, forward);
  return TRUE;
}

OclDeviceMove *
ocl_device_move_ref (OclDeviceMove *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  OclDeviceMove *self = data;

  ocl_buffer_unref (self->matrix);
  ocl_context_unref (self->context);
}

void
ocl_device_move_unref (OclDeviceMove *self)
{
  g_atomic_rc_box_release_full (self, clear);
}
