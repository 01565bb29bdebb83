/* Splits a pass into what is compiled in and what is an argument, and launches it. */
#include "pass.h"

#include "kernel-spec.h"
#include "opencl/device/context-private.h"
#include "opencl/program/program.h"

#include <string.h>

/* A vector argument is aligned to its size, which may double what it takes. */
enum { VECTOR_BYTES = 64, SCALAR_BYTES = 8 };

typedef struct {
  const OclGeometry *items[OCL_MAX_GEOMETRIES];
  gint count;
} Geometries;

/* The arguments that make_image () in kernels/image.cl reads. */
typedef struct {
  struct {
    cl_int offsets[4], strides[4], rows[4], width, height, unused[2];
  } layout;
  struct {
    cl_float black, span, per_span, neutral, chroma_span, per_chroma_span, kr, kg, kb;
    cl_float red_v, green_u, green_v, blue_u, per_red_v, per_blue_u, unused;
  } colour;
} ImageArgs;

/* Returns the index of @geometry, or -1 if there is no room for it. */
static gint
geometries_add (Geometries *set, const OclGeometry *geometry)
{
  for (gint i = 0; i < set->count; i++) {
    if (ocl_geometry_equal (set->items[i], geometry))
      return i;
  }
  if (set->count == OCL_MAX_GEOMETRIES)
    return -1;
  set->items[set->count] = geometry;
  return set->count++;
}

gboolean
ocl_pass_fits (const OclPass *pass)
{
  Geometries set = { { pass->input }, 1 };
  gsize bytes = (gsize) 2 * SCALAR_BYTES + 2 * sizeof (cl_int4);

  for (guint i = 0; i < pass->n_steps; i++) {
    const OclStep *step = &pass->steps[i];
    const OclArg *args = step->stage->args;

    if (geometries_add (&set, step->output) < 0)
      return FALSE;
    bytes += (gsize) 2 * SCALAR_BYTES;
    for (guint a = 0; a < OCL_MAX_ARGS && args[a].kind; a++) {
      if (step->geometries[a] && geometries_add (&set, step->geometries[a]) < 0)
        return FALSE;
      bytes += args[a].kind == OCL_ARG_FLOAT16 ? 2 * VECTOR_BYTES
                                               : SCALAR_BYTES * MAX (step->buffer_counts[a], 1);
    }
  }
  return bytes + set.count * sizeof (ImageArgs) <= pass->context->queues.device->max_argument_bytes;
}

static void
make_step_spec (OclKernelSpec *spec, Geometries *set, const OclPass *pass, gint index)
{
  const OclStep *step = &pass->steps[index];
  const OclStage *stage = step->stage;
  OclStepSpec *step_spec = &spec->steps[index];

  step_spec->from = index ? spec->steps[index - 1].to : 0;
  step_spec->to = geometries_add (set, step->output);
  spec->resizes |=
      step->output->width != pass->input->width || step->output->height != pass->input->height;
  step_spec->stores = step->result != NULL;
  step_spec->is_table = step->table != NULL;
  if (step_spec->is_table)
    return;

  step_spec->library = stage->library;
  step_spec->source = stage->source;
  step_spec->function = stage->function;
  step_spec->kind = stage->kind;
  memcpy (step_spec->constants, stage->constants, sizeof step_spec->constants);
  for (guint a = 0; a < OCL_MAX_ARGS && stage->args[a].kind; a++) {
    step_spec->arg_kinds[a] = stage->args[a].kind;
    step_spec->arg_buffers[a] = step->buffer_counts[a];
    if (step->geometries[a])
      step_spec->arg_formats[a] = geometries_add (set, step->geometries[a]);
  }
  if (stage->tiling.prepare) {
    spec->tiling = stage->tiling;
    spec->tile_step = index;
  }
}

static void
make_spec (OclKernelSpec *spec, Geometries *set, const OclPass *pass)
{
  memset (spec, 0, sizeof *spec);
  spec->shape = pass->context->shape;
  spec->fields = pass->input->fields;
  spec->n_steps = (gint) pass->n_steps;
  for (gint i = 0; i < spec->n_steps; i++)
    make_step_spec (spec, set, pass, i);
  spec->n_formats = set->count;
  for (gint f = 0; f < set->count; f++)
    spec->formats[f] = set->items[f]->format;
  ocl_kernel_spec_lay_out (spec, pass->context->queues.device, set->items);
}

static ImageArgs
describe_image (const OclGeometry *geometry)
{
  OclLevels levels = ocl_geometry_get_levels (geometry);
  float kr = geometry->colour.kr, kb = geometry->colour.kb, kg = 1 - kr - kb;
  float red_v = 2 - 2 * kr, blue_u = 2 - 2 * kb;
  ImageArgs args = {
    .layout = { .width = geometry->width, .height = geometry->height },
    .colour = { (float) levels.black, (float) levels.span, (float) (1 / levels.span),
        (float) levels.neutral, (float) levels.chroma_span, (float) (1 / levels.chroma_span), kr,
        kg, kb, red_v, -kb * blue_u / kg, -kr * red_v / kg, blue_u, 1 / red_v, 1 / blue_u },
  };

  for (guint c = 0; c < geometry->format.n_components; c++) {
    const OclPlaneLayout *plane = &geometry->planes[geometry->format.plane[c]];

    args.layout.offsets[c] = plane->offset_bytes;
    args.layout.strides[c] = plane->stride_bytes;
    args.layout.rows[c] = plane->rows;
  }
  return args;
}

static void
add_value (GArray *args, gconstpointer value, gsize size)
{
  g_array_append_vals (args, &(OclKernelArg){ .value = value, .size = size }, 1);
}

static void
add_buffer (GArray *args, OclBuffer *buffer, gboolean writes)
{
  g_array_append_vals (args, &(OclKernelArg){ buffer, writes }, 1);
}

static void
add_step_args (GArray *args, const OclPass *pass, const OclStep *step)
{
  static const cl_int flags[] = { FALSE, TRUE };
  guint next = step->first_buffer;

  if (step->result)
    add_buffer (args, step->result, TRUE);
  if (step->table) {
    add_buffer (args, step->table, FALSE);
    return;
  }
  add_value (args, &flags[!step->stage->neutral], sizeof (cl_int));
  for (guint a = 0; a < OCL_MAX_ARGS; a++) {
    const OclArg *arg = &step->stage->args[a];

    for (guint i = 0; i < step->buffer_counts[a]; i++)
      add_buffer (args, pass->buffers->pdata[next++], FALSE);
    if (arg->kind == OCL_ARG_INT || arg->kind == OCL_ARG_FLOAT)
      add_value (args, &arg->integer, sizeof arg->integer);
    else if (arg->kind == OCL_ARG_FLOAT16)
      add_value (args, arg->reals, sizeof arg->reals);
  }
}

static const char *
name_for_profile (const OclPass *pass)
{
  g_autoptr (GString) name = g_string_new (NULL);

  for (guint i = 0; i < pass->n_steps; i++)
    g_string_append_printf (name, "%s%s", i ? "+" : "",
        pass->steps[i].table ? "luma_table" : pass->steps[i].stage->function);
  return g_intern_string (name->str);
}

void
ocl_pass_note_owners (OclPass *pass)
{
  g_autoptr (GString) owners = pass->context->queues.profiles ? g_string_new (NULL) : NULL;
  const char *last = NULL;

  for (guint i = 0; owners && i < pass->n_steps; i++) {
    const char *owner = pass->steps[i].stage->owner;

    if (owner && owner != last) {
      g_string_append_printf (owners, "%s%s", last ? OCL_OWNER_SEPARATOR : "", owner);
      last = owner;
    }
  }
  pass->owners = last ? g_intern_string (owners->str) : NULL;
}

static char *
write_source (gconstpointer spec)
{
  return ocl_kernel_spec_write_source (spec);
}

static OclProgram *
get_program (OclContext *context, const OclKernelSpec *spec, GError **error)
{
  g_autoptr (GBytes) key = g_bytes_new_static (
      spec, offsetof (OclKernelSpec, steps) + spec->n_steps * sizeof (OclStepSpec));

  return ocl_program_get (context, key, write_source, spec, error);
}

/* The part of @output that the launch makes, in rows of a field. */
static OclArea
get_area (const OclKernelSpec *spec, const OclPass *pass, const OclGeometry *output)
{
  const OclWorkLayout *work = &spec->work;
  gint block_width = work->lanes * work->block_vectors;
  OclArea area = { 0, 0, output->width, output->height, work->tile_width };

  if (spec->tiling.own.floats)
    area = pass->steps[spec->tile_step].stage->area;
  area.top /= output->fields;
  area.bottom = (area.bottom + output->fields - 1) / output->fields;
  area.tile_width = MAX (area.tile_width & -block_width, block_width);
  return area;
}

gboolean
ocl_pass_launch (const OclPass *pass, GError **error)
{
  const OclGeometry *output = pass->steps[pass->n_steps - 1].output;
  g_autoptr (GArray) args = g_array_sized_new (FALSE, FALSE, sizeof (OclKernelArg), 32);
  g_autoptr (OclProgram) program = NULL;
  Geometries set = { { pass->input }, 1 };
  OclKernelSpec spec;
  const OclWorkLayout *work = &spec.work;
  ImageArgs images[OCL_MAX_GEOMETRIES];
  OclArea area;
  cl_int4 area_arg;
  OclLaunch launch;

  make_spec (&spec, &set, pass);
  program = get_program (pass->context, &spec, error);
  if (!program)
    return FALSE;

  for (gint f = 0; f < set.count; f++) {
    images[f] = describe_image (set.items[f]);
    add_value (args, &images[f].layout, VECTOR_BYTES);
    add_value (args, &images[f].colour, VECTOR_BYTES);
  }
  area = get_area (&spec, pass, output);
  area_arg = (cl_int4){ { area.left, area.top, area.right, area.tile_width } };
  if (spec.tiling.own.floats)
    add_value (args, &area_arg, sizeof area_arg);
  add_buffer (args, pass->source, FALSE);
  for (guint i = 0; i < pass->n_steps; i++)
    add_step_args (args, pass, &pass->steps[i]);

  launch = (OclLaunch){
    .kernel = "run_pass",
    .name = pass->context->queues.profiles ? name_for_profile (pass) : NULL,
    .groups = { (area.right - area.left - 1) / area.tile_width + 1,
        (area.bottom - area.top - 1) / work->tile_height + 1, output->fields },
    .group_items = { work->group_width, work->group_height, 1 },
    .args = (const OclKernelArg *) args->data,
    .n_args = args->len,
    .owners = pass->owners,
  };
  return ocl_program_launch (program, &launch, error);
}
