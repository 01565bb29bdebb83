/* Makes the stage of a map, and moves it ahead of point stages so that they all share a launch. */
#include "map.h"

#include "frame-private.h"
#include "pass.h"

#include "map.cl.h"

#include <string.h>

enum { ARG_X = 3, ARG_Y, ARG_STEP_X, ARG_STEP_Y, ARG_SOURCE_HEIGHT, ARG_BORDER };
enum { CONSTANT_TRANSPOSED, CONSTANT_SOURCE_FIELDS, CONSTANT_HAS_BORDER, CONSTANT_AVERAGES };

/* Whether @length pixels, from @first on in the direction @step, are whole blocks of @unit. The
 * block that the end of the source cuts short counts as whole, if it stays at the end. */
static gboolean
takes_whole_blocks (gint first, gint step, gint length, gint source_length, gint unit)
{
  return (first + (step < 0)) % unit == 0 &&
      (length % unit == 0 || (step > 0 && first + length == source_length));
}

/* Whether each sample of the output's chroma covers the very pixels that one of the source's does.
 */
static gboolean
keeps_blocks (const OclMap *map, const OclGeometry *from, const OclGeometry *to)
{
  gint columns = 1 << from->format.sub_x[1], rows = 1 << from->format.sub_y[1];
  gint width = map->transposed ? to->height : to->width;
  gint height = map->transposed ? to->width : to->height;

  /* The blocks of two fields interleave. */
  if (rows > 1 && map->source_fields == 2) {
    rows *= 2;
    if (height % rows || (map->has_border && from->height % rows))
      return FALSE;
  }
  if (map->has_border)
    return takes_whole_blocks (-map->x, 1, from->width, width, columns) &&
        takes_whole_blocks (-map->y, 1, from->height, height, rows);
  return (!map->transposed || columns == rows) &&
      takes_whole_blocks (map->x, map->step_x, width, from->width, columns) &&
      takes_whole_blocks (map->y, map->step_y, height, from->height, rows);
}

static gboolean
averages_chroma (const OclMap *map, const OclGeometry *from, const OclGeometry *to)
{
  const OclFormat *format = &from->format;

  if (map->transposed)
    return format->sub_x[1] != format->sub_y[1] || (format->sub_y[1] && map->source_fields == 2);
  return map->has_border && !keeps_blocks (map, from, to);
}

OclStage
ocl_map_get_stage (const OclMap *map, const OclGeometry *from, const OclGeometry *to)
{
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .source = map_cl,
    .function = "map",
    .args = { ocl_place (), ocl_input (), ocl_to (), ocl_int (map->x), ocl_int (map->y),
        ocl_int (map->step_x), ocl_int (map->step_y), ocl_int (from->height), { OCL_ARG_FLOAT16 } },
    .constants = { { "TRANSPOSED", map->transposed }, { "SOURCE_FIELDS", map->source_fields },
        { "HAS_BORDER", map->has_border }, { "AVERAGES", averages_chroma (map, from, to) } },
    .output = to,
  };

  memcpy (stage.args[ARG_BORDER].reals, map->border, sizeof map->border);
  return stage;
}

/* Returns FALSE unless @stage is a map that only moves the pixels of @input. */
static gboolean
read_map (const OclStage *stage, const OclFrame *input, OclMap *map)
{
  const OclArg *args = stage->args;
  const OclColour *before = &input->geometry.colour, *after = &stage->output->colour;

  if (stage->source != map_cl)
    return FALSE;
  *map = (OclMap){ args[ARG_X].integer, args[ARG_Y].integer, args[ARG_STEP_X].integer,
    args[ARG_STEP_Y].integer, stage->constants[CONSTANT_TRANSPOSED].value != 0,
    (gint) stage->constants[CONSTANT_SOURCE_FIELDS].value };
  return !stage->constants[CONSTANT_HAS_BORDER].value &&
      !stage->constants[CONSTANT_AVERAGES].value && before->full_range == after->full_range &&
      before->kr == after->kr && before->kb == after->kb;
}

static OclMap
compose (const OclMap *first, const OclMap *second)
{
  OclMap both = *first;

  both.x += first->step_x * (first->transposed ? second->y : second->x);
  both.y += first->step_y * (first->transposed ? second->x : second->y);
  both.step_x *= first->transposed ? second->step_y : second->step_x;
  both.step_y *= first->transposed ? second->step_x : second->step_y;
  both.transposed ^= second->transposed;
  return both;
}

/* Whether each result of @recipe depends on one pixel, or one block, and not on where that is. */
static gboolean
is_point_stage (const OclRecipe *recipe)
{
  const OclStage *stage = &recipe->stage;

  for (const OclArg *arg = stage->args; arg < stage->args + OCL_MAX_ARGS && arg->kind; arg++) {
    if (arg->kind != OCL_ARG_INT && arg->kind != OCL_ARG_FLOAT && arg->kind != OCL_ARG_FLOAT16 &&
        arg->kind != OCL_ARG_FLOATS && arg->kind != OCL_ARG_TABLE)
      return FALSE;
  }
  return stage->kind != OCL_STAGE_BLOCK &&
      ocl_geometry_equal (&recipe->input->geometry, &recipe->output);
}

/* Whether @map, which makes @to of the result of @recipe, can take the recipe's input instead. If
 * the recipe is a map too, @map then does the work of both. */
static gboolean
try_to_pass (OclMap *map, const OclGeometry *to, const OclRecipe *recipe)
{
  OclMap first;

  if (is_point_stage (recipe)) /* only RGB mixes the pixels of a block */
    return recipe->stage.kind != OCL_STAGE_RGB || keeps_blocks (map, &recipe->output, to);
  if (!read_map (&recipe->stage, recipe->input, &first) ||
      !keeps_blocks (&first, &recipe->input->geometry, &recipe->output))
    return FALSE;
  *map = compose (&first, map);
  return TRUE;
}

OclFrame *
ocl_map_hoist (const OclStage *stage, OclFrame *input, GPtrArray *passed)
{
  guint first = passed->len;
  OclStage moved;
  OclFrame *frame;
  OclMap map;

  if (!read_map (stage, input, &map))
    return NULL;
  /* A frame that is kept has to be made anyway. */
  while (passed->len < OCL_MAX_STEPS && !g_atomic_int_get (&input->kept)) {
    g_autoptr (OclRecipe) before = ocl_frame_get_recipe (input);

    if (!before || !try_to_pass (&map, stage->output, before))
      break;
    input = before->input;
    g_ptr_array_add (passed, g_steal_pointer (&before));
  }
  if (passed->len == first)
    return NULL;

  moved = ocl_map_get_stage (&map, &input->geometry, stage->output);
  moved.owner = stage->owner;
  for (guint i = first; i < passed->len; i++) {
    const OclStage *before = &((OclRecipe *) passed->pdata[i])->stage;

    if (before->source == map_cl && before->owner && moved.owner) {
      g_autofree char *both = g_strjoin (OCL_OWNER_SEPARATOR, before->owner, moved.owner, NULL);

      moved.owner = g_intern_string (both);
    }
  }
  frame = ocl_frame_apply (input, &moved);
  for (guint i = passed->len; i > first; i--) {
    OclStage point = ((OclRecipe *) passed->pdata[i - 1])->stage;

    if (point.source != map_cl) {
      g_autoptr (OclFrame) before = frame;

      point.output = NULL;
      frame = ocl_frame_apply (before, &point);
    }
  }
  return frame;
}
