/* Immutable frames, which are recipes until their pixels are needed. */
#include "frame-private.h"

static void
recipe_clear (gpointer data)
{
  OclRecipe *recipe = data;

  for (guint i = 0; i < OCL_MAX_ARGS; i++) {
    const OclArg *arg = &recipe->stage.args[i];

    if (arg->kind == OCL_ARG_FRAME)
      ocl_frame_unref (arg->frame);
    else if (arg->kind == OCL_ARG_FRAMES)
      g_ptr_array_unref (arg->frames);
    else if (arg->kind == OCL_ARG_FLOATS)
      g_bytes_unref (arg->data);
    else if (arg->kind == OCL_ARG_TABLE)
      ocl_table_unref (arg->table);
    else if (arg->kind == OCL_ARG_BUFFER)
      ocl_buffer_unref (arg->buffer);
  }
  ocl_frame_unref (recipe->input);
}

void
ocl_recipe_unref (OclRecipe *recipe)
{
  g_atomic_rc_box_release_full (recipe, recipe_clear);
}

static OclFrame *
frame_new (OclContext *context, const OclGeometry *geometry)
{
  OclFrame *frame = g_atomic_rc_box_new0 (OclFrame);

  frame->context = ocl_context_ref (context);
  frame->geometry = *geometry;
  g_mutex_init (&frame->lock);
  return frame;
}

OclFrame *
ocl_frame_new (OclContext *context, const OclGeometry *geometry, OclBuffer *buffer)
{
  OclFrame *frame = frame_new (context, geometry);

  frame->buffer = ocl_buffer_ref (buffer);
  return frame;
}

OclFrame *
ocl_frame_apply (OclFrame *input, const OclStage *stage)
{
  OclFrame *frame = frame_new (input->context, stage->output ? stage->output : &input->geometry);
  OclRecipe *recipe = g_atomic_rc_box_new (OclRecipe);

  recipe->stage = *stage;
  recipe->stage.output = &recipe->output;
  recipe->input = ocl_frame_ref (input);
  recipe->output = frame->geometry;
  for (guint i = 0; i < OCL_MAX_ARGS; i++) {
    if (stage->args[i].kind == OCL_ARG_FRAME)
      ocl_frame_ref (stage->args[i].frame);
    else if (stage->args[i].kind == OCL_ARG_FRAMES)
      g_ptr_array_ref (stage->args[i].frames);
    else if (stage->args[i].kind == OCL_ARG_FLOATS)
      g_bytes_ref (stage->args[i].data);
    else if (stage->args[i].kind == OCL_ARG_TABLE)
      ocl_table_ref (stage->args[i].table);
    else if (stage->args[i].kind == OCL_ARG_BUFFER)
      ocl_buffer_ref (stage->args[i].buffer);
  }
  frame->recipe = recipe;
  return frame;
}

OclFrame *
ocl_frame_ref (OclFrame *frame)
{
  return g_atomic_rc_box_acquire (frame);
}

static void
frame_clear (gpointer data)
{
  OclFrame *frame = data;

  ocl_derived_drop_all (frame);
  g_clear_pointer (&frame->recipe, ocl_recipe_unref);
  g_clear_pointer (&frame->buffer, ocl_buffer_unref);
  g_mutex_clear (&frame->lock);
  ocl_context_unref (frame->context);
}

void
ocl_frame_unref (OclFrame *frame)
{
  g_atomic_rc_box_release_full (frame, frame_clear);
}

OclContext *
ocl_frame_get_context (const OclFrame *frame)
{
  return frame->context;
}

const OclGeometry *
ocl_frame_get_geometry (const OclFrame *frame)
{
  return &frame->geometry;
}

void
ocl_frame_keep (OclFrame *frame)
{
  g_atomic_int_set (&frame->kept, TRUE);
}

gboolean
ocl_frame_check_size (OclContext *context, const OclGeometry *geometry, GError **error)
{
  const OclDevice *device = ocl_context_get_device (context);
  guint64 limit =
      MIN (device->max_buffer_bytes - 4 * (guint64) OCL_SLACK_BYTES, OCL_MAX_FRAME_BYTES);

  if (geometry->size_bytes <= limit && MAX (geometry->width, geometry->height) <= OCL_MAX_SIDE)
    return TRUE;
  g_set_error (error, OCL_ERROR, OCL_ERROR_LIMIT,
      "A frame of %dx%d is too large: it needs %" G_GUINT64_FORMAT " bytes, and the limit on %s is "
      "%" G_GUINT64_FORMAT " bytes and %d pixels a side. Scale it down first, or choose another "
      "device.",
      geometry->width, geometry->height, geometry->size_bytes, device->name, limit, OCL_MAX_SIDE);
  return FALSE;
}

OclRecipe *
ocl_frame_get_recipe (OclFrame *frame)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&frame->lock);

  return frame->recipe ? g_atomic_rc_box_acquire (frame->recipe) : NULL;
}
