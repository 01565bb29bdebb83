/* Writes the OpenCL C of a pass: constants, the kernel library, the stages, and the kernel that
 * joins them. Only integers are printed, so the locale has no say. */
#include "kernel-spec.h"

#include "area.cl.h"
#include "block.cl.h"
#include "colour.cl.h"
#include "cpu.cl.h"
#include "gpu.cl.h"
#include "image.cl.h"
#include "lanes.cl.h"
#include "prelude.cl.h"
#include "store.cl.h"
#include "tile.cl.h"

#include <string.h>

#define PRINT g_string_append_printf

/* The macros of kernels/colour.cl that run a stage on a block. */
static const char *const appliers[] = {
  [OCL_STAGE_LUMA] = "APPLY_LUMA",
  [OCL_STAGE_GREY] = "APPLY_GREY",
  [OCL_STAGE_CHROMA] = "APPLY_CHROMA",
  [OCL_STAGE_RGB] = "APPLY_RGB",
  [OCL_STAGE_COMPONENT] = "APPLY_COMPONENT",
  [OCL_STAGE_BLOCK] = "APPLY_BLOCK",
};

static const char *const parameter_types[OCL_N_ARG_KINDS] = {
  [OCL_ARG_INT] = "int",
  [OCL_ARG_FLOAT] = "float",
  [OCL_ARG_FLOAT16] = "float16",
  [OCL_ARG_FLOATS] = "global const float *restrict",
  [OCL_ARG_TABLE] = "global const float *restrict",
  [OCL_ARG_BUFFER] = "global const float *restrict",
  [OCL_ARG_FRAME] = "global const uchar *restrict",
  [OCL_ARG_FRAMES] = "global const uchar *restrict",
};

/* Defines name (i). Where all values agree it is a plain number, and the compiler drops the code
 * for other formats before it inlines anything. */
static void
define_list (GString *out, const char *name, const gint *values, gint count)
{
  PRINT (out, "#define %s(i) (", name);
  for (gint i = 1; i < count; i++) {
    if (values[i] != values[0])
      PRINT (out, "(i) == %d ? %d : ", i, values[i]);
  }
  PRINT (out, "%d)\n", values[0]);
}

static void
define_formats (GString *out, const OclKernelSpec *spec)
{
  /* A field with one value per component becomes a number with one hex digit for each. */
  static const struct {
    const char *name;
    gsize offset;
    guint digits;
  } fields[] = {
    { "COMPONENTS", offsetof (OclFormat, n_components), 1 },
    { "IS_RGB", offsetof (OclFormat, is_rgb), 1 },
    { "DEPTH", offsetof (OclFormat, depth), 1 },
    { "SAMPLE_BYTES", offsetof (OclFormat, sample_bytes), 1 },
    { "SHIFT", offsetof (OclFormat, shift), 1 },
    { "IS_BIG_ENDIAN", offsetof (OclFormat, big_endian), 1 },
    { "PLANE_DIGITS", offsetof (OclFormat, plane), OCL_MAX_COMPONENTS },
    { "OFFSET_DIGITS", offsetof (OclFormat, offset), OCL_MAX_COMPONENTS },
    { "STEP_DIGITS", offsetof (OclFormat, step), OCL_MAX_COMPONENTS },
    { "SUB_X_DIGITS", offsetof (OclFormat, sub_x), OCL_MAX_COMPONENTS },
    { "SUB_Y_DIGITS", offsetof (OclFormat, sub_y), OCL_MAX_COMPONENTS },
  };

  for (guint i = 0; i < G_N_ELEMENTS (fields); i++) {
    gint values[OCL_MAX_GEOMETRIES] = { 0 };

    for (gint f = 0; f < spec->n_formats; f++) {
      for (guint c = 0; c < fields[i].digits; c++)
        values[f] |= G_STRUCT_MEMBER (guint8, &spec->formats[f], fields[i].offset + c) << 4 * c;
    }
    define_list (out, fields[i].name, values, spec->n_formats);
  }
}

static void
define_tile (GString *out, const OclKernelSpec *spec)
{
  static const char *const names[] = { "TILE_GRID", "TILE_START", "TILE_MARGIN", "TILE_PITCH",
    "TILE_FIRST_ITEM", "TILE_LEADER" };
  gint values[G_N_ELEMENTS (names)][OCL_MAX_TILE_PLANES] = { { 0 } };

  for (gint p = 0; p < spec->tiling.n_planes; p++) {
    const OclTilePlane *plane = &spec->work.planes[p];

    values[0][p] = spec->tiling.grids[p];
    values[1][p] = plane->start;
    values[2][p] = plane->margin;
    values[3][p] = plane->pitch;
    values[4][p] = plane->first_item;
    values[5][p] = plane->leader;
  }
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    define_list (out, names[i], values[i], spec->tiling.n_planes);
  PRINT (out, "#define TILE_PLANES %d\n#define TILE_RADIUS %d\n#define SLICE_ROWS %d\n",
      spec->tiling.n_planes, spec->tiling.radius, spec->work.slice_rows);
}

static void
define_work_layout (GString *out, const OclKernelSpec *spec)
{
  const OclWorkLayout *work = &spec->work;
  const struct {
    const char *name;
    gint value;
  } constants[] = {
    { "LANES", work->lanes },
    { "BLOCK_VECTORS", work->block_vectors },
    { "BLOCK_ROWS", work->block_rows },
    { "GROUP_WIDTH", work->group_width },
    { "GROUP_HEIGHT", work->group_height },
    { "TILE_WIDTH", work->tile_width },
    { "TILE_HEIGHT", work->tile_height },
    { "WHOLE", work->whole },
    { "FIELDS", spec->fields },
    { "SOURCE_HAS_TABLE", spec->steps[0].is_table },
  };

  for (guint i = 0; i < G_N_ELEMENTS (constants); i++)
    PRINT (out, "#define %s %d\n", constants[i].name, constants[i].value);
}

static void
include (GString *out, const char *name, const char *source)
{
  PRINT (out, "#line 1 \"%s\"\n%s\n", name, source);
}

static void
include_library (GString *out, const OclKernelSpec *spec)
{
  include (out, "prelude.cl", prelude_cl);
  include (out, "lanes.cl", lanes_cl);
  if (spec->shape == OCL_SHAPE_GPU)
    include (out, "gpu.cl", gpu_cl);
  else
    include (out, "cpu.cl", cpu_cl);
  include (out, "image.cl", image_cl);
  include (out, "block.cl", block_cl);
  include (out, "colour.cl", colour_cl);
  include (out, "store.cl", store_cl);
  if (spec->tiling.own.floats)
    include (out, "area.cl", area_cl);
  else if (spec->tiling.prepare)
    include (out, "tile.cl", tile_cl);
}

static gboolean
is_new_library (const OclKernelSpec *spec, gint index)
{
  const char *library = spec->steps[index].library;

  for (gint i = 0; i < index; i++) {
    if (g_strcmp0 (spec->steps[i].library, library) == 0)
      return FALSE;
  }
  return library != NULL;
}

static void
include_stage (GString *out, const OclStepSpec *step, gint index)
{
  PRINT (out, "#define OWN(name) step%d_##name\n", index);
  for (guint i = 0; i < OCL_MAX_CONSTANTS && step->constants[i].name; i++)
    PRINT (out, "#define %s %d\n", step->constants[i].name, (gint) step->constants[i].value);
  include (out, step->function, step->source);
  for (guint i = 0; i < OCL_MAX_CONSTANTS && step->constants[i].name; i++)
    PRINT (out, "#undef %s\n", step->constants[i].name);
  PRINT (out, "#undef OWN\n");
}

static void
write_parameters (GString *out, const OclKernelSpec *spec)
{
  for (gint f = 0; f < spec->n_formats; f++)
    PRINT (out, "int16 layout%d, float16 colour%d, ", f, f);
  PRINT (
      out, "%sglobal const uchar *restrict source", spec->tiling.own.floats ? "int4 area, " : "");
  for (gint i = 0; i < spec->n_steps; i++) {
    const OclStepSpec *step = &spec->steps[i];

    if (step->stores)
      PRINT (out, ",\n    global uchar *restrict result%d", i);
    PRINT (
        out, step->is_table ? ",\n    global const uchar *restrict table%d" : ",\n    int on%d", i);
    for (guint a = 0; a < OCL_MAX_ARGS; a++) {
      const char *type = parameter_types[step->arg_kinds[a]];

      for (gint n = 0; type && n < MAX (step->arg_buffers[a], 1); n++)
        PRINT (out, ", %s arg%d_%u_%d", type, i, a, n);
    }
  }
}

/* Writes each argument with a comma before it. */
static void
write_arguments (GString *out, const OclStepSpec *step, gint index)
{
  for (guint a = 0; a < OCL_MAX_ARGS && step->arg_kinds[a]; a++) {
    switch (step->arg_kinds[a]) {
      case OCL_ARG_PLACE:
        PRINT (out, ", place");
        break;
      case OCL_ARG_INPUT:
        PRINT (out, ", input");
        break;
      case OCL_ARG_RESULT:
      case OCL_ARG_CANVAS:
        PRINT (out, ", result%d", index);
        break;
      case OCL_ARG_FROM:
      case OCL_ARG_TO:
        PRINT (out, ", image%d", step->arg_kinds[a] == OCL_ARG_TO ? step->to : step->from);
        break;
      case OCL_ARG_FRAME:
        PRINT (out, ", with_pixels (image%d, arg%d_%u_0)", step->arg_formats[a], index, a);
        break;
      case OCL_ARG_FRAMES:
        PRINT (out, ", ((Images){ image%d, list%d_%u })", step->arg_formats[a], index, a);
        break;
      default:
        PRINT (out, ", arg%d_%u_0", index, a);
    }
  }
}

static void
write_lists (GString *out, const OclStepSpec *step, gint index)
{
  for (guint a = 0; a < OCL_MAX_ARGS; a++) {
    if (step->arg_kinds[a] != OCL_ARG_FRAMES)
      continue;
    PRINT (out, "  global const uchar *const list%d_%u[] = {", index, a);
    for (gint n = 0; n < step->arg_buffers[a]; n++)
      PRINT (out, " arg%d_%u_%d,", index, a, n);
    PRINT (out, " };\n");
  }
}

static void
write_tile (GString *out, const OclKernelSpec *spec)
{
  gint index = spec->tile_step;

  PRINT (out, "  local vfloat tile_memory[%d / LANES];\n", spec->work.tile_floats);
  PRINT (out, "  Place place = tile_origin ();\n");
  PRINT (out, "  Tile tile = { (local float *) tile_memory, place.x, place.y };\n");
  PRINT (out, "  if (on%d)\n    step%d_%s (tile", index, index, spec->tiling.prepare);
  write_arguments (out, &spec->steps[index], index);
  PRINT (out, ");\n  SHARE_TILE ();\n");
}

static void
write_own_tile (GString *out, const OclKernelSpec *spec)
{
  OclStepSpec shortened = spec->steps[spec->tile_step];

  shortened.arg_kinds[2] = OCL_ARG_NONE;
  PRINT (out, "  local vfloat tile_memory[%d / LANES];\n", spec->tiling.own.floats);
  PRINT (out, "  Tile tile = make_tile (tile_memory, area);\n");
  PRINT (out, "  %s (tile", spec->tiling.prepare);
  write_arguments (out, &shortened, spec->tile_step);
  PRINT (out, ");\n");
}

static void
write_step (GString *out, const OclKernelSpec *spec, gint index)
{
  const OclStepSpec *step = &spec->steps[index];
  gboolean tiled = spec->tiling.prepare && index == spec->tile_step;
  /* A tiled stage seldom reads its block. Loading it inside each branch lets the compiler drop
   * the load from the active one. */
  const char *load = tiled && !spec->tiling.own.floats ? "LOAD_BLOCK (input); " : "";

  if (step->is_table) {
    if (index > 0) /* the first is applied as the source is read */
      PRINT (out, "    map_luma (&block, image%d, table%d);\n", step->from, index);
    return;
  }
  /* A stage that changes the geometry cannot be neutral. */
  PRINT (out, "    if (on%d || %d) { %s", index, step->from != step->to, load);
  PRINT (out, "%s (image%d, image%d, step%d_%s (value%s", appliers[step->kind], step->from,
      step->to, index, step->function, tiled ? ", tile" : "");
  write_arguments (out, step, index);
  PRINT (out, ")) } else { %s}\n", load);
}

/* Returns the component of @plane with the longest step, or -1 if there is no such plane. */
static gint
find_coarsest_component (const OclFormat *format, gint plane)
{
  gint coarsest = -1;

  for (gint c = 0; c < format->n_components; c++) {
    if (format->plane[c] == plane && (coarsest < 0 || format->step[c] > format->step[coarsest]))
      coarsest = c;
  }
  return coarsest;
}

/* Each row of each plane is written out. If the kernel searched for the component itself, Intel's
 * compiler would find it too late to keep the block and the Image in registers. */
static void
write_store (GString *out, const OclKernelSpec *spec, gint index)
{
  gint to = spec->steps[index].to;
  const OclFormat *format = &spec->formats[to];

  for (gint plane = 0; plane < OCL_MAX_COMPONENTS; plane++) {
    gint coarsest = find_coarsest_component (format, plane);

    for (gint r = 0; coarsest >= 0 && r < spec->work.block_rows >> format->sub_y[coarsest]; r++)
      PRINT (out, "    store_row (&block, image%d, result%d, %d, %d);\n", to, index, coarsest, r);
  }
}

static void
write_kernel (GString *out, const OclKernelSpec *spec)
{
  PRINT (out, "#line 1 \"run_pass\"\n");
  PRINT (
      out, "kernel __attribute__ ((reqd_work_group_size (GROUP_WIDTH, GROUP_HEIGHT, 1))) void\n");
  PRINT (out, "run_pass (");
  write_parameters (out, spec);
  PRINT (out, ")\n{\n");
  for (gint f = 0; f < spec->n_formats; f++)
    PRINT (out, "  Image image%d = make_image (%d, layout%d, colour%d);\n", f, f, f, f);
  PRINT (out, "  Image input = with_pixels (image0, source);\n");
  PRINT (out, "  Image output = image%d;\n", spec->steps[spec->n_steps - 1].to);
  if (spec->steps[0].is_table)
    PRINT (out, "  input.table = table0;\n  input.has_table = 1;\n");
  for (gint i = 0; i < spec->n_steps; i++)
    write_lists (out, &spec->steps[i], i);
  if (spec->tiling.own.floats)
    write_own_tile (out, spec);
  else if (spec->tiling.prepare)
    write_tile (out, spec);

  PRINT (out,
      spec->tiling.own.floats ? "  EACH_BLOCK_OF_TILE (block, tile, output) {\n"
                              : "  EACH_BLOCK (block, output) {\n");
  /* On a canvas, the plain load would read samples that other work-items are writing. */
  if (!spec->tiling.prepare && !spec->resizes &&
      !memchr (spec->steps[0].arg_kinds, OCL_ARG_CANVAS, OCL_MAX_ARGS))
    PRINT (out, "    LOAD_BLOCK (input);\n");
  for (gint i = 0; i < spec->n_steps; i++) {
    write_step (out, spec, i);
    if (spec->steps[i].stores && !memchr (spec->steps[i].arg_kinds, OCL_ARG_RESULT, OCL_MAX_ARGS))
      write_store (out, spec, i);
  }
  PRINT (out, "  }\n}\n");
}

char *
ocl_kernel_spec_write_source (const OclKernelSpec *spec)
{
  GString *out = g_string_new (NULL);

  define_work_layout (out, spec);
  define_formats (out, spec);
  if (spec->tiling.n_planes)
    define_tile (out, spec);
  include_library (out, spec);
  for (gint i = 0; i < spec->n_steps; i++) {
    if (is_new_library (spec, i))
      include (out, "library", spec->steps[i].library);
    if (!spec->steps[i].is_table)
      include_stage (out, &spec->steps[i], i);
  }
  write_kernel (out, spec);
  return g_string_free (out, FALSE);
}
