/* Replaces runs of luma curves by look-up tables. A table is what those very stages make of a
 * picture of every code, so it gives the bytes that they would. */
#include "curve-table.h"

#include "opencl/device/context-private.h"

enum { MAX_DEPTH = 12 };

gboolean
ocl_curve_table_can_hold (const OclStage *stage, const OclGeometry *geometry)
{
  const OclFormat *format = &geometry->format;

  if (stage->kind != OCL_STAGE_LUMA || format->is_rgb || format->depth > MAX_DEPTH ||
      format->sample_bytes > 2)
    return FALSE;
  for (guint a = 0; a < OCL_MAX_ARGS && stage->args[a].kind; a++) {
    if (stage->args[a].kind != OCL_ARG_INT && stage->args[a].kind != OCL_ARG_FLOAT)
      return FALSE;
  }
  return TRUE;
}

static OclGeometry
get_ramp_geometry (const OclGeometry *frames)
{
  OclGeometry ramp = {
    .format = { .n_components = 1, .depth = frames->format.depth },
    .colour = { frames->colour.full_range, 0.25f, 0.25f }, /* any matrix does for grey */
    .width = 1 << (frames->format.depth - 2),
    .height = 4,
    .fields = 1,
  };

  ocl_geometry_lay_out (&ramp, frames->format.sample_bytes);
  return ramp;
}

static OclBuffer *
get_ramp (OclContext *context, const OclGeometry *ramp, GError **error)
{
  guint8 *codes = g_malloc (ramp->size_bytes);
  g_autoptr (GBytes) bytes = g_bytes_new_take (codes, ramp->size_bytes);

  for (gint code = 0; code < ramp->width * ramp->height; code++) {
    if (ramp->format.sample_bytes == 1)
      codes[code] = code;
    else
      ((guint16 *) codes)[code] = code;
  }
  return ocl_buffer_new_constant (context, bytes, error);
}

static GBytes *
make_key (const OclGeometry *ramp, const OclStep *steps, guint count)
{
  GByteArray *key = g_byte_array_new ();

  g_byte_array_append (key, (const guint8 *) ramp, sizeof *ramp);
  for (guint i = 0; i < count; i++) {
    const OclStage *stage = steps[i].stage;
    const char *names[] = { stage->source, stage->neutral ? NULL : stage->function };

    g_byte_array_append (key, (const guint8 *) names, sizeof names);
    g_byte_array_append (key, (const guint8 *) stage->constants, sizeof stage->constants);
    for (guint a = 0; a < OCL_MAX_ARGS && stage->args[a].kind; a++)
      g_byte_array_append (key, (const guint8 *) &stage->args[a].integer, sizeof (gint32));
  }
  return g_byte_array_free_to_bytes (key);
}

static OclBuffer *
get_table (OclContext *context, const OclStep *steps, guint count, GError **error)
{
  OclGeometry geometry = get_ramp_geometry (steps->output);
  g_autoptr (GBytes) key = make_key (&geometry, steps, count);
  g_autoptr (OclBuffer) ramp = NULL;
  g_autoptr (OclBuffer) table = ocl_lru_find (context->constants, key);
  OclStep curves[OCL_MAX_STEPS];
  OclPass pass;

  if (table)
    return g_steal_pointer (&table);
  ramp = get_ramp (context, &geometry, error);
  if (!ramp)
    return NULL;
  for (guint i = 0; i < count; i++)
    curves[i] = (OclStep){ .stage = steps[i].stage, .output = &geometry };
  curves[count - 1].result = table = ocl_buffer_new (context, geometry.size_bytes);
  pass = (OclPass){ context, &geometry, ramp, curves, count };
  ocl_pass_note_owners (&pass);
  if (!ocl_pass_launch (&pass, error))
    return NULL;
  ocl_lru_add (context->constants, key, table, (OclRefFunc) ocl_buffer_ref,
      (GDestroyNotify) ocl_buffer_unref);
  return g_steal_pointer (&table);
}

gboolean
ocl_curve_table_compose (OclPass *pass, GError **error)
{
  OclStep *steps = pass->steps;
  guint kept = 0;

  for (guint first = 0, end; first < pass->n_steps; first = MAX (end, first + 1)) {
    OclStep step = steps[first];

    for (end = first; end < pass->n_steps; end++) {
      if (!ocl_curve_table_can_hold (steps[end].stage, steps[end].output) ||
          (end > first && steps[end - 1].result))
        break;
    }
    if (end > first) {
      step.table = get_table (pass->context, &steps[first], end - first, error);
      if (!step.table)
        return FALSE;
      step.result = steps[end - 1].result;
      g_ptr_array_add (pass->buffers, step.table);
    }
    steps[kept++] = step;
  }
  pass->n_steps = kept;
  return TRUE;
}
