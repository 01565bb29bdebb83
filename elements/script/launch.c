/* Launches a script's steps: a paint as a stage, and a gather as whole kernels. A slow loop of
 * either kind is cut into pieces, with a wait after each. */
#include "launch.h"

#include "budget.h"

#include "opencl/chain/subchain.h"
#include "opencl/ops/integral/integral.h"
#include "opencl/ops/rgba.h"

#include "array.cl.h"
#include "fit.cl.h"
#include "frames.cl.h"
#include "gather.cl.h"
#include "operators.cl.h"
#include "paint.cl.h"
#include "painted.cl.h"
#include "piece-frames.cl.h"
#include "piece.cl.h"

#include <string.h>

enum { GPU_GROUP_ITEMS = 128, MAX_GPU_GROUPS = 4096, CPU_ITEMS = 64, CARRIED_BYTES = 16 };
enum { FIT_GROUP_ITEMS = 64 };

/* A paint with a longer source is not unrolled over the lanes, which would compile too slowly. */
enum { MAX_UNROLLED_SOURCE_BYTES = 6000 };

void
script_clear (gpointer code)
{
  Script *script = code;

  for (guint i = 0; i < SCRIPT_MAX_STEPS; i++)
    g_clear_pointer (&script->pictures[i], gst_cl_picture_unref);
  program_clear (&script->program);
  g_hash_table_unref (script->array_sizes);
  g_mutex_clear (&script->lock);
}

static const char *
intern_joined (const char *first, const char *second)
{
  g_autofree char *joined = g_strconcat (first, second, NULL);

  return g_intern_string (joined);
}

/* A fitted picture is kept in a subchain, which must not pass to an edit with another picture. */
static const char *
make_fit_key (void)
{
  static gint count;
  g_autofree char *key = g_strdup_printf ("fit %d", g_atomic_int_add (&count, 1));

  return g_intern_string (key);
}

void
script_link (Script *script)
{
  script->gather_library = ocl_join_sources (operators_cl, ocl_integral_get_library ());
  script->paint_library = rgba_make_library (ocl_join_sources (script->gather_library, frames_cl));
  script->piece_library = ocl_join_sources (script->gather_library, piece_frames_cl);
  script->painted_source = ocl_join_sources (painted_cl, paint_cl);
  FOR_EACH (Step, step, script->program.order) {
    Code *code = &step->code;

    if (step->loop)
      code->source = intern_joined (code->source, step->kind == STEP_PAINT ? paint_cl : gather_cl);
    if (step->kind == STEP_PAINT)
      code->piece_source = intern_joined (code->piece_source, piece_cl);
    step->key = step->kind == STEP_FIT ? make_fit_key () : g_intern_string (step->key);
  }
}

static void
pack_values (const Run *run, const Code *code, float *packed)
{
  for (guint i = 0; i < code->values->len; i++) {
    const Expr *expr = code->values->pdata[i];
    double number = run->numbers[expr->index];
    OclArg value = expr->type == TYPE_REAL ? ocl_float (number) : ocl_int ((gint32) number);

    memcpy (&packed[i], &value.integer, sizeof (float));
  }
}

static gboolean
is_full_range_rgb8 (const OclGeometry *geometry)
{
  const OclFormat *format = &geometry->format;

  return format->is_rgb && format->depth == 8 && format->sample_bytes == 1 &&
      geometry->colour.full_range;
}

/* @packed has room for SCRIPT_MAX_VALUES, and must last as long as the arguments. */
static void
add_values (const Run *run, const Code *code, float *packed, OclKernelArg *args)
{
  pack_values (run, code, packed);
  for (guint i = 0; i < code->values->len; i += 16)
    args[i / 16] = (OclKernelArg){ .value = &packed[i], .size = 16 * sizeof (float) };
}

static gint32
get_first_row (const Run *run, const Step *image)
{
  return image->root->kind == STEP_FRAME ? ocl_chain_get_strip (run->chain).first_row : 0;
}

/* Runs @call, two of whose arguments are @range, on @turns in all. */
static void
call_in_pieces (Run *run, const Step *step, const OclCall *call, gint32 *range, gint32 turns)
{
  gint32 piece = budget_get_piece_turns (run, step);

  range[1] = 0;
  do {
    range[0] = range[1];
    range[1] += MIN (piece, turns - range[0]);
    ocl_chain_call (run->chain, call);
  } while (range[1] < turns && ocl_chain_wait (run->chain));
}

/* Returns what piece.cl stores. */
static OclBuffer *
paint_in_pieces (Run *run, const Step *step)
{
  const Code *code = &step->code;
  const OclGeometry *geometry = ocl_frame_get_geometry (run->frames[step->input->index]);
  OclLimits limits = ocl_chain_get_limits (run->chain);
  gint32 pixels = geometry->width * geometry->height, range[2];
  gsize group = limits.gpu_shape ? MIN (GPU_GROUP_ITEMS, limits.group_items) : 1;
  OclBuffer *results = ocl_chain_new_buffer (run->chain, pixels * sizeof (cl_int2));
  float values[SCRIPT_MAX_VALUES] = { 0 };
  OclCall call = {
    .library = run->script->piece_library,
    .source = code->piece_source,
    .kernel = "script_piece",
    .constants = { { "GROUP_ITEMS", (gssize) group } },
    .items = { limits.gpu_shape ? MIN (pixels, budget_get_piece_turns (run, step)) : CPU_ITEMS },
    .group = { group },
    .args = { { .value = &range[0], .size = sizeof *range },
        { .value = &range[1], .size = sizeof *range },
        ocl_value (cl_int4,
            { geometry->width, geometry->height, geometry->fields, get_first_row (run, step) }),
        ocl_writes (results), ocl_reads (run_get_buffer (run, step->input)) },
  };
  OclKernelArg *arg = &call.args[5];

  FOR_EACH (Step, other, code->frames)
    *arg++ = ocl_reads (run_get_buffer (run, other));
  FOR_EACH (Step, other, code->buffers)
    *arg++ = ocl_reads (run_get_buffer (run, other));
  add_values (run, code, values, arg);
  call_in_pieces (run, step, &call, range, pixels);
  return results;
}

/* Stages take only frames. Their code uses just the address, so any geometry will do. */
static void
add_as_frame (Run *run, GPtrArray *frames, OclBuffer *buffer, const OclFrame *model)
{
  g_ptr_array_add (
      frames, ocl_frame_ref (ocl_chain_wrap (run->chain, ocl_frame_get_geometry (model), buffer)));
}

/* Fills the stage's arguments from @arg on, which use the two lists. */
static void
add_paint_arguments (Run *run, const Step *step, OclArg *arg, GPtrArray *frames, GPtrArray *buffers)
{
  const Code *code = &step->code;
  float values[SCRIPT_MAX_VALUES] = { 0 };

  FOR_EACH (Step, other, code->frames)
    g_ptr_array_add (frames, ocl_frame_ref (run->frames[other->index]));
  FOR_EACH (Step, other, code->buffers)
    add_as_frame (run, buffers, run_get_buffer (run, other), run->frames[step->input->index]);
  if (code->reads_around)
    *arg++ = ocl_input ();
  if (frames->len > 0)
    *arg++ = ocl_frames (frames);
  if (buffers->len > 0)
    *arg++ = ocl_frames (buffers);
  pack_values (run, code, values);
  for (guint i = 0; i < code->values->len; i += 16, arg++) {
    arg->kind = OCL_ARG_FLOAT16;
    memcpy (arg->reals, &values[i], sizeof arg->reals);
  }
}

void
launch_paint (Run *run, const Step *step)
{
  const Code *code = &step->code;
  OclFrame *input = run->frames[step->input->index];
  g_autoptr (GPtrArray) frames = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);
  g_autoptr (GPtrArray) buffers = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);
  gboolean cuts = budget_cuts (run, step);
  gboolean unrolls = !code->reads_around && !code->frames->len &&
      strlen (code->source) - strlen (paint_cl) < MAX_UNROLLED_SOURCE_BYTES;
  OclStage stage = {
    .kind = OCL_STAGE_BLOCK,
    .library = run->script->paint_library,
    .source = cuts ? run->script->painted_source : code->source,
    .function = "paint",
    .args = { ocl_from (), ocl_int (get_first_row (run, step)) },
    .constants = { { "UNROLLS", cuts || unrolls },
        { "DIRECT", is_full_range_rgb8 (ocl_frame_get_geometry (input)) },
        { "ASSIGNS", step->assigns } },
  };

  if (cuts) {
    add_as_frame (run, buffers, paint_in_pieces (run, step), input);
    stage.args[2] = ocl_frames (buffers);
  } else {
    add_paint_arguments (run, step, &stage.args[2], frames, buffers);
  }
  /* The reach is rounded up to even, since subsampled chroma mixes the results of two rows. */
  run->reach += ((gint64) code->reach + 1) & ~1;
  run->frames[step->index] = ocl_chain_apply (run->chain, input, &stage);
}

static void
start_array (Run *run, const Step *step)
{
  OclLimits limits = ocl_chain_get_limits (run->chain);
  gint32 elements = (gint32) run_count_elements (run, step->array);
  OclBuffer *array = ocl_chain_new_buffer (run->chain, budget_get_array_bytes (run, step->array));
  gint group = limits.gpu_shape ? (gint) MIN (GPU_GROUP_ITEMS, limits.group_items) : 1;
  OclCall call = {
    .source = array_cl,
    .kernel = step->before ? "script_copy" : "script_clear",
    .constants = { { "GROUP_ITEMS", group } },
    .items = { limits.gpu_shape ? elements : 1 },
    .group = { group },
    .args = { ocl_value (gint32, elements), ocl_writes (array) },
  };

  if (step->before)
    call.args[2] = ocl_reads (run->buffers[step->before->index]);
  run->buffers[step->index] = array;
  ocl_chain_call (run->chain, &call);
}

static gint32
choose_group (const OclLimits *limits, const Loop *loop, gsize state_bytes)
{
  gsize items = limits->gpu_shape && loop->rows ? GPU_GROUP_ITEMS : 1;

  while (
      items > 1 && (items > limits->group_items || items * state_bytes > limits->local_bytes / 2))
    items /= 2;
  return (gint32) items;
}

void
launch_gather (Run *run, const Step *step)
{
  const Loop *loop = step->loop;
  OclLimits limits = ocl_chain_get_limits (run->chain);
  gsize state_bytes = (gsize) MAX (loop->carried->len, 1) * CARRIED_BYTES;
  gint32 columns = (gint32) run_get_count (run, loop->columns), range[2];
  gint32 turns = columns * (gint32) run_get_count (run, loop->rows);
  gint32 group = choose_group (&limits, loop, state_bytes);
  gint32 most_groups = limits.gpu_shape ? MAX_GPU_GROUPS : CPU_ITEMS;
  gint32 groups =
      CLAMP ((MIN (turns, budget_get_piece_turns (run, step)) + group - 1) / group, 1, most_groups);
  /* Its size does not follow the number of turns, so that it is reused when that changes. */
  OclBuffer *partials =
      ocl_chain_new_buffer (run->chain, (loop->rows ? most_groups : 1) * state_bytes);
  OclBuffer *results = ocl_chain_new_buffer (run->chain, state_bytes);
  float values[SCRIPT_MAX_VALUES] = { 0 };
  OclCall call = {
    .library = run->script->gather_library,
    .source = step->code.source,
    .kernel = "script_gather",
    .constants = { { "GROUP_ITEMS", group } },
    .items = { (gsize) groups * group },
    .group = { group },
    .args = { ocl_value (gint32, columns), { .value = &range[0], .size = sizeof *range },
        { .value = &range[1], .size = sizeof *range }, ocl_writes (partials) },
  };
  OclKernelArg *arg = &call.args[4];

  FOR_EACH (Step, array, loop->arrays)
    start_array (run, array);
  for (guint i = 0; i < step->code.buffers->len; i++)
    *arg++ = (OclKernelArg){ run_get_buffer (run, step->code.buffers->pdata[i]),
      .writes = i < loop->arrays->len };
  add_values (run, &step->code, values, arg);
  call_in_pieces (run, step, &call, range, turns);
  run->buffers[step->index] = results;
  run->reach = OCL_REACH_ALL;
  if (loop->carried->len == 0)
    return;

  call.kernel = "script_finish";
  call.items[0] = group;
  call.args[0] = ocl_value (gint32, groups);
  call.args[1] = ocl_reads (partials);
  call.args[2] = ocl_writes (results);
  call.args[3] = (OclKernelArg){ NULL };
  ocl_chain_call (run->chain, &call);
}

void
launch_sums (Run *run, const Step *step)
{
  const OclGeometry *geometry = ocl_frame_get_geometry (run->frames[step->input->index]);
  OclPlane channel = { run_get_buffer (run, step->input), 1,
    { (gint32) step->count, 4 * geometry->width, geometry->width, geometry->height } };

  run->buffers[step->index] = ocl_integral_new (run->chain, &channel, 4);
}

static void
stretch (Run *run, const Step *image, OclBuffer *result, const OclGeometry *to)
{
  const OclGeometry *from = ocl_frame_get_geometry (run->frames[image->index]);
  gint group = (gint) MIN (ocl_chain_get_limits (run->chain).group_items, FIT_GROUP_ITEMS);
  OclCall call = {
    .source = fit_cl,
    .kernel = "script_fit",
    .constants = { { "GROUP_ITEMS", group } },
    .items = { to->width, to->height },
    .group = { group },
    .args = { ocl_reads (run_get_buffer (run, image)),
        ocl_value (cl_int2, { from->width, from->height }), ocl_writes (result),
        ocl_value (cl_int2, { to->width, to->height }) },
  };

  ocl_chain_call (run->chain, &call);
}

/* Returns the buffer that an earlier cycle kept under the key of @step. If there is none, it keeps
 * and returns @fresh. */
static OclBuffer *
keep_first (Run *run, const Step *step, OclBuffer *fresh)
{
  OclChain *inner = ocl_chain_enter (run->chain, step->key, ocl_chain_get_frame (run->chain));
  OclBuffer *kept = ocl_chain_swap_spare (inner, fresh);

  /* A strip may keep its size while the picture's height changes. */
  if (kept && ocl_buffer_get_size (kept) != ocl_buffer_get_size (fresh))
    kept = NULL;
  if (kept)
    ocl_chain_swap_spare (inner, kept);
  ocl_chain_leave (run->chain, inner, NULL);
  return kept ? kept : fresh;
}

void
launch_fit (Run *run, const Step *step)
{
  OclFrame *input = run->frames[step->input->index];
  OclGeometry geometry = rgba_make_geometry (
      (gint) run_get_count (run, step->width), (gint) run_get_count (run, step->height), 1, 8);
  OclBuffer *fresh, *result;

  run->frames[step->index] = input;
  if (ocl_geometry_equal (ocl_frame_get_geometry (input), &geometry))
    return;
  fresh = ocl_chain_new_buffer (run->chain, geometry.size_bytes);
  /* A file's picture never changes, so it is stretched once. */
  result = step->input->kind == STEP_PICTURE ? keep_first (run, step, fresh) : fresh;
  if (result == fresh)
    stretch (run, step->input, result, &geometry);
  run->frames[step->index] = ocl_chain_wrap (run->chain, &geometry, result);
}
