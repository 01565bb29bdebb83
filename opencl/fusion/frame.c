/* Lazy frames, and the choice of which of their stages share a launch. */
#include "frame.h"

#include "pass.h"
#include "curve-table.h"

/* Counted and immutable, so that a later frame can fuse it while its own frame is being made. */
typedef struct {
  OclStage stage;
  OclFrame *input;
  OclGeometry output;
} Recipe;

struct _OclFrame {
  OclContext *context;
  OclGeometry geometry;

  /* A thread that holds it takes only the locks of frames that this one is made from. */
  GMutex lock;
  Recipe *recipe; /* one of these two is set */
  OclBuffer *buffer;
  gint kept; /* atomic */

  /* Under the lock of the same name. If it is watched: lazy copies of the frames that were made
   * from it in one launch, last first. */
  GPtrArray *sequel;
};

/* The recipes of one launch, last first. */
typedef struct {
  Recipe *recipes[OCL_MAX_STEPS];
  guint count;
} Run;

G_LOCK_DEFINE_STATIC (sequel);

static void
recipe_clear (gpointer data)
{
  Recipe *recipe = data;

  for (guint i = 0; i < OCL_MAX_ARGS; i++) {
    const OclArg *arg = &recipe->stage.args[i];

    if (arg->kind == OCL_ARG_FRAME)
      ocl_frame_unref (arg->frame);
    else if (arg->kind == OCL_ARG_FRAMES)
      g_ptr_array_unref (arg->frames);
    else if (arg->kind == OCL_ARG_FLOATS)
      g_bytes_unref (arg->data);
  }
  ocl_frame_unref (recipe->input);
}

static void
recipe_unref (Recipe *recipe)
{
  g_atomic_rc_box_release_full (recipe, recipe_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Recipe, recipe_unref)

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
  Recipe *recipe = g_atomic_rc_box_new (Recipe);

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

  g_clear_pointer (&frame->recipe, recipe_unref);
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

/* Returns a reference, or NULL if the frame has been made. */
static Recipe *
get_recipe (OclFrame *frame)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&frame->lock);

  return frame->recipe ? g_atomic_rc_box_acquire (frame->recipe) : NULL;
}

static void
run_shorten (Run *run, guint count)
{
  while (run->count > count)
    recipe_unref (run->recipes[--run->count]);
}

static OclFrame *
run_get_source (const Run *run)
{
  return run->recipes[run->count - 1]->input;
}

/* The frame that step @index, which is not the last, makes. */
static OclFrame *
run_get_frame (const Run *run, guint index)
{
  return run->recipes[run->count - 2 - index]->input;
}

static guint
get_frames (const OclArg *arg, OclFrame *const **frames)
{
  *frames = arg->kind == OCL_ARG_FRAMES ? (OclFrame **) arg->frames->pdata : &arg->frame;
  return arg->kind == OCL_ARG_FRAMES ? arg->frames->len : arg->kind == OCL_ARG_FRAME;
}

/* Fills @steps, first to last, but for the buffers of their arguments. */
static OclPass
run_describe (const Run *run, OclStep *steps)
{
  OclFrame *source = run_get_source (run);

  for (guint i = 0; i < run->count; i++) {
    const OclStage *stage = &run->recipes[run->count - 1 - i]->stage;

    steps[i] = (OclStep){ .stage = stage, .output = stage->output };
    for (guint a = 0; a < OCL_MAX_ARGS; a++) {
      OclFrame *const *frames;

      steps[i].buffer_counts[a] = get_frames (&stage->args[a], &frames);
      if (steps[i].buffer_counts[a] > 0)
        steps[i].geometries[a] = &frames[0]->geometry;
      else if (stage->args[a].kind == OCL_ARG_FLOATS)
        steps[i].buffer_counts[a] = 1;
    }
  }
  return (OclPass){ source->context, &source->geometry, .steps = steps, .n_steps = run->count };
}

/* Puts @recipe before the others, if the launch has room for it. */
static gboolean
run_extend (Run *run, Recipe *recipe)
{
  OclStep steps[OCL_MAX_STEPS];
  OclPass pass;

  if (run->count == OCL_MAX_STEPS)
    return FALSE;
  run->recipes[run->count++] = g_atomic_rc_box_acquire (recipe);
  pass = run_describe (run, steps);
  if (ocl_pass_fits (&pass))
    return TRUE;
  run_shorten (run, run->count - 1);
  return FALSE;
}

/* Whether all that @recipe needs of its input is in the block that a work-item holds. */
static gboolean
can_follow (const Recipe *recipe)
{
  const OclGeometry *input = &recipe->input->geometry;

  /* Here the second field's last row has no chroma row of its own, and borrows the one above,
   * which is another work-item's. */
  if (input->fields == 2 && input->format.sub_y[1] && input->height % 4 == 2)
    return FALSE;
  return !ocl_stage_has_arg (&recipe->stage, OCL_ARG_INPUT) &&
      input->width == recipe->output.width && input->height == recipe->output.height;
}

/* Takes in luma curves as a table on the source, unless they can end an earlier launch. */
static void
run_extend_by_curves (Run *run)
{
  guint count = run->count;

  for (;;) {
    g_autoptr (Recipe) before = get_recipe (run_get_source (run));

    if (!before)
      return;
    if (g_atomic_int_get (&run_get_source (run)->kept) ||
        !ocl_curve_table_can_hold (&before->stage, &before->output) || !run_extend (run, before))
      break;
  }
  run_shorten (run, count);
}

static void
run_gather (Run *run, Recipe *last)
{
  run->recipes[run->count++] = g_atomic_rc_box_acquire (last);
  while (can_follow (run->recipes[run->count - 1])) {
    g_autoptr (Recipe) before = get_recipe (run_get_source (run));

    if (!before || !run_extend (run, before))
      return;
  }
  if (run->recipes[run->count - 1]->stage.reads_sparingly)
    run_extend_by_curves (run);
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
      OclBuffer *buffer = of_frames ? ocl_frame_realize (frames[i], error)
                                    : ocl_buffer_new_constant (context, arg->data, error);

      if (!buffer)
        return FALSE;
      g_ptr_array_add (held, of_frames ? ocl_buffer_ref (buffer) : buffer);
    }
  }
  return TRUE;
}

/* Another thread may have made it meanwhile. */
static void
settle (OclFrame *frame, OclBuffer *buffer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&frame->lock);

  if (!frame->buffer)
    frame->buffer = ocl_buffer_ref (buffer);
  g_clear_pointer (&frame->recipe, recipe_unref);
}

/* Applies the stage of @recipe, which makes @model, to @input. */
static OclFrame *
imitate (OclFrame *model, const Recipe *recipe, OclFrame *input)
{
  OclFrame *frame = ocl_frame_apply (input, &recipe->stage);

  frame->kept = g_atomic_int_get (&model->kept);
  return frame;
}

OclFrame *
ocl_frame_clone (OclFrame *frame)
{
  g_autoptr (Recipe) recipe = get_recipe (frame);
  g_autoptr (OclFrame) input = recipe ? ocl_frame_clone (recipe->input) : NULL;

  return recipe ? imitate (frame, recipe, input) : ocl_frame_ref (frame);
}

void
ocl_frame_watch (OclFrame *frame)
{
  G_LOCK (sequel);
  if (!frame->sequel)
    frame->sequel = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);
  G_UNLOCK (sequel);
}

GPtrArray *
ocl_frame_unwatch (OclFrame *frame)
{
  GPtrArray *sequel;

  G_LOCK (sequel);
  sequel = g_steal_pointer (&frame->sequel);
  G_UNLOCK (sequel);
  return sequel;
}

OclFrame *
ocl_frame_continue (OclFrame *frame, const GPtrArray *sequel)
{
  ocl_frame_ref (frame);
  for (guint i = sequel ? sequel->len : 0; i > 0; i--) {
    g_autoptr (OclFrame) input = frame;
    OclFrame *model = sequel->pdata[i - 1];

    frame = imitate (model, model->recipe, input);
  }
  return frame;
}

static void
run_note_sequels (const Run *run, OclFrame *last)
{
  G_LOCK (sequel);
  for (guint i = 0; i < run->count; i++) {
    GPtrArray *sequel = run->recipes[i]->input->sequel;

    for (guint j = 0; sequel && sequel->len == j && j <= i; j++)
      g_ptr_array_add (sequel,
          imitate (j ? run->recipes[j - 1]->input : last, run->recipes[j], run->recipes[j]->input));
  }
  G_UNLOCK (sequel);
}

static OclBuffer *
run_launch (const Run *run, GError **error)
{
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_buffer_unref);
  OclStep steps[OCL_MAX_STEPS];
  OclPass pass = run_describe (run, steps);
  OclBuffer *results[OCL_MAX_STEPS] = { NULL };
  gboolean neutral = TRUE;

  pass.source = ocl_frame_realize (run_get_source (run), error);
  if (!pass.source)
    return NULL;
  for (guint i = 0; i < pass.n_steps; i++)
    neutral &= steps[i].stage->neutral;
  if (neutral)
    return ocl_buffer_ref (pass.source);

  pass.buffers = held;
  for (guint i = 0; i < run->count; i++) {
    if (!bind_arguments (pass.context, &steps[i], held, error))
      return NULL;
    if (i + 1 < run->count && !g_atomic_int_get (&run_get_frame (run, i)->kept))
      continue;
    if (!ocl_frame_check_size (pass.context, steps[i].output, error))
      return NULL;
    steps[i].result = results[i] = ocl_buffer_new (pass.context, steps[i].output->size_bytes);
    g_ptr_array_add (held, results[i]);
  }
  ocl_pass_note_owners (&pass);
  if (!ocl_curve_table_compose (&pass, error) || !ocl_pass_launch (&pass, error))
    return NULL;
  for (guint i = 0; i + 1 < run->count; i++) {
    if (results[i])
      settle (run_get_frame (run, i), results[i]);
  }
  return ocl_buffer_ref (results[run->count - 1]);
}

OclBuffer *
ocl_frame_realize (OclFrame *frame, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&frame->lock);
  Run run = { .count = 0 };

  if (frame->buffer)
    return frame->buffer;
  run_gather (&run, frame->recipe);
  run_note_sequels (&run, frame);
  frame->buffer = run_launch (&run, error);
  run_shorten (&run, 0);
  if (frame->buffer)
    g_clear_pointer (&frame->recipe, recipe_unref);
  return frame->buffer;
}
