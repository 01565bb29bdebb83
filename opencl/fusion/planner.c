/* Chooses which of a frame's stages share a launch, and launches them. */
#include "planner.h"

#include "curve-table.h"
#include "frame-private.h"
#include "map.h"

/* The recipes of one launch, last first. */
typedef struct {
  OclRecipe *recipes[OCL_MAX_STEPS];
  guint count;
  OclBuffer *canvas; /* optional: where the last one stores, in place of a new buffer */
} Plan;

static void
plan_shorten (Plan *plan, guint count)
{
  while (plan->count > count)
    ocl_recipe_unref (plan->recipes[--plan->count]);
}

static OclFrame *
plan_get_source (const Plan *plan)
{
  return plan->recipes[plan->count - 1]->input;
}

/* The frame that step @index, which is not the last, makes. */
static OclFrame *
plan_get_frame (const Plan *plan, guint index)
{
  return plan->recipes[plan->count - 2 - index]->input;
}

static guint
get_frames (const OclArg *arg, OclFrame *const **frames)
{
  *frames = arg->kind == OCL_ARG_FRAMES ? (OclFrame **) arg->frames->pdata : &arg->frame;
  return arg->kind == OCL_ARG_FRAMES ? arg->frames->len : arg->kind == OCL_ARG_FRAME;
}

/* Fills @steps, first to last, but for the buffers of their arguments. */
static OclPass
plan_describe (const Plan *plan, OclStep *steps)
{
  OclFrame *source = plan_get_source (plan);

  for (guint i = 0; i < plan->count; i++) {
    const OclStage *stage = &plan->recipes[plan->count - 1 - i]->stage;

    steps[i] = (OclStep){ .stage = stage, .output = stage->output };
    for (guint a = 0; a < OCL_MAX_ARGS; a++) {
      OclFrame *const *frames;

      steps[i].buffer_counts[a] = get_frames (&stage->args[a], &frames);
      if (steps[i].buffer_counts[a] > 0)
        steps[i].geometries[a] = &frames[0]->geometry;
      else if (stage->args[a].kind == OCL_ARG_FLOATS || stage->args[a].kind == OCL_ARG_TABLE ||
          stage->args[a].kind == OCL_ARG_BUFFER)
        steps[i].buffer_counts[a] = 1;
    }
  }
  return (OclPass){ source->context, &source->geometry, .steps = steps, .n_steps = plan->count };
}

/* Puts @recipe before the others, if the launch has room for it. */
static gboolean
plan_extend (Plan *plan, OclRecipe *recipe)
{
  OclStep steps[OCL_MAX_STEPS];
  OclPass pass;

  if (plan->count == OCL_MAX_STEPS)
    return FALSE;
  plan->recipes[plan->count++] = g_atomic_rc_box_acquire (recipe);
  pass = plan_describe (plan, steps);
  if (ocl_pass_fits (&pass))
    return TRUE;
  plan_shorten (plan, plan->count - 1);
  return FALSE;
}

/* Whether all that @recipe needs of its input is in the block that a work-item holds. */
static gboolean
can_follow (const OclRecipe *recipe)
{
  const OclGeometry *input = &recipe->input->geometry;

  /* In interlaced 4:2:0 of this height, the second field's last row has no chroma row of its own.
   * It reads the one above, which another work-item holds. */
  if (input->fields == 2 && input->format.sub_y[1] && input->height % 4 == 2)
    return FALSE;
  return !ocl_stage_has_arg (&recipe->stage, OCL_ARG_INPUT) &&
      input->width == recipe->output.width && input->height == recipe->output.height;
}

/* Adds the luma curves before the plan, as a table that its first stage applies to each read. If
 * other stages come before those curves, they need a launch anyway, and the curves join that. */
static void
plan_extend_by_curves (Plan *plan)
{
  guint count = plan->count;

  for (;;) {
    g_autoptr (OclRecipe) before = ocl_frame_get_recipe (plan_get_source (plan));

    if (!before)
      return;
    if (g_atomic_int_get (&plan_get_source (plan)->kept) ||
        !ocl_curve_table_can_hold (&before->stage, &before->output) || !plan_extend (plan, before))
      break;
  }
  plan_shorten (plan, count);
}

static void
plan_gather (Plan *plan)
{
  while (can_follow (plan->recipes[plan->count - 1])) {
    g_autoptr (OclRecipe) before = ocl_frame_get_recipe (plan_get_source (plan));

    if (!before || !plan_extend (plan, before))
      return;
  }
  if (plan->recipes[plan->count - 1]->stage.reads_sparingly)
    plan_extend_by_curves (plan);
}

/* A map starts a launch, so one that starts the plan changes places with the point stages before
 * it. Those then join the plan. Adds the recipes that it passes to @passed. */
static void
plan_hoist_map (Plan *plan, GPtrArray *passed)
{
  g_autoptr (OclRecipe) map = g_atomic_rc_box_acquire (plan->recipes[plan->count - 1]);
  g_autoptr (OclFrame) same = ocl_map_hoist (&map->stage, map->input, passed);

  if (!same)
    return;
  plan_shorten (plan, plan->count - 1);
  if (plan_extend (plan, same->recipe))
    plan_gather (plan);
  else
    plan->recipes[plan->count++] = g_steal_pointer (&map);
}

static void
plan_make (Plan *plan, OclFrame *last)
{
  g_autoptr (GPtrArray) fused = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_recipe_unref);

  plan->recipes[plan->count++] = g_atomic_rc_box_acquire (last->recipe);
  plan_gather (plan);
  for (guint i = 0; i < plan->count; i++)
    g_ptr_array_add (fused, g_atomic_rc_box_acquire (plan->recipes[i]));
  plan_hoist_map (plan, fused);
  ocl_followers_note ((OclRecipe **) fused->pdata, fused->len, last);
}

/* Adds references to the buffers of the step's arguments to @held. */
static gboolean
bind_arguments (OclContext *context, OclStep *step, GPtrArray *held, GError **error)
{
  step->first_buffer = held->len;
  for (guint a = 0; a < OCL_MAX_ARGS; a++) {
    const OclArg *arg = &step->stage->args[a];
    OclFrame *const *frames;
    gboolean of_frames = get_frames (arg, &frames) > 0;

    for (guint i = 0; i < step->buffer_counts[a]; i++) {
      OclBuffer *buffer = of_frames     ? ocl_frame_realize (frames[i], error)
          : arg->kind == OCL_ARG_BUFFER ? ocl_buffer_ref (arg->buffer)
          : arg->kind == OCL_ARG_TABLE  ? ocl_table_get_buffer (arg->table, context, error)
                                        : ocl_buffer_new_constant (context, arg->data, error);

      if (!buffer)
        return FALSE;
      g_ptr_array_add (held, of_frames ? ocl_buffer_ref (buffer) : buffer);
    }
  }
  return TRUE;
}

/* Gives an intermediate @frame its pixels, unless another thread has made it meanwhile. */
static void
set_buffer (OclFrame *frame, OclBuffer *buffer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&frame->lock);

  if (!frame->buffer)
    frame->buffer = ocl_buffer_ref (buffer);
  g_clear_pointer (&frame->recipe, ocl_recipe_unref);
}

static OclBuffer *
plan_launch (const Plan *plan, GError **error)
{
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_buffer_unref);
  OclStep steps[OCL_MAX_STEPS];
  OclPass pass = plan_describe (plan, steps);
  OclBuffer *results[OCL_MAX_STEPS] = { NULL };
  gboolean neutral = TRUE;

  pass.source = ocl_frame_realize (plan_get_source (plan), error);
  if (!pass.source)
    return NULL;
  for (guint i = 0; i < pass.n_steps; i++)
    neutral &= steps[i].stage->neutral;
  if (neutral)
    return ocl_buffer_ref (pass.source);

  pass.buffers = held;
  for (guint i = 0; i < plan->count; i++) {
    if (!bind_arguments (pass.context, &steps[i], held, error))
      return NULL;
    if (i + 1 < plan->count && !g_atomic_int_get (&plan_get_frame (plan, i)->kept))
      continue;
    if (!ocl_frame_check_size (pass.context, steps[i].output, error))
      return NULL;
    steps[i].result = results[i] = plan->canvas
        ? ocl_buffer_ref (plan->canvas)
        : ocl_buffer_new (pass.context, steps[i].output->size_bytes);
    g_ptr_array_add (held, results[i]);
    if (!plan->canvas && steps[i].output->has_gaps && !ocl_buffer_clear (results[i], error))
      return NULL;
  }
  ocl_pass_note_owners (&pass);
  if (!ocl_curve_table_compose (&pass, error) || !ocl_pass_launch (&pass, error))
    return NULL;
  for (guint i = 0; i + 1 < plan->count; i++) {
    if (results[i])
      set_buffer (plan_get_frame (plan, i), results[i]);
  }
  return ocl_buffer_ref (results[plan->count - 1]);
}

OclBuffer *
ocl_frame_realize (OclFrame *frame, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&frame->lock);
  Plan plan = { .count = 0 };

  if (frame->buffer)
    return frame->buffer;
  plan_make (&plan, frame);
  frame->buffer = plan_launch (&plan, error);
  plan_shorten (&plan, 0);
  if (frame->buffer)
    g_clear_pointer (&frame->recipe, ocl_recipe_unref);
  return frame->buffer;
}

gboolean
ocl_frame_paint (OclFrame *frame, OclBuffer *canvas, GError **error)
{
  g_autoptr (OclRecipe) recipe = ocl_frame_get_recipe (frame);
  g_autoptr (OclBuffer) painted = plan_launch (&(Plan){ { recipe }, 1, canvas }, error);

  return painted != NULL;
}
