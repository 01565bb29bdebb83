/* Runs a script's loops: a paint as a stage, and a gather as whole kernels. */
#include "launch.h"

#include "opencl/ops/rgba.h"

#include "array.cl.h"
#include "frames.cl.h"
#include "gather.cl.h"
#include "operators.cl.h"
#include "paint.cl.h"

#include <string.h>

enum { GPU_GROUP_ITEMS = 128, MAX_GPU_GROUPS = 4096, CPU_ITEMS = 64, CARRIED_BYTES = 16 };

/* A paint with a longer source is not unrolled over the lanes, which would compile too slowly. */
enum { MAX_UNROLLED_SOURCE_BYTES = 6000 };

#define MAX_ELEMENTS 0x1p26
#define MAX_ITERATIONS 0x1p30
#define MAX_INNER_ITERATIONS 0x1p22
#define MAX_TOTAL_ITERATIONS 0x1p36

void
script_clear (gpointer code)
{
  Script *script = code;

  for (guint i = 0; i < SCRIPT_MAX_STEPS; i++)
    g_clear_pointer (&script->pictures[i], gst_cl_picture_unref);
  program_clear (&script->program);
}

void
script_link (Script *script)
{
  script->paint_library = rgba_make_library (ocl_join_sources (operators_cl, frames_cl));
  script->gather_library = operators_cl;
  FOR_EACH (Step, step, script->program.order) {
    g_autofree char *source = step->loop
        ? g_strconcat (step->code.source, step->kind == STEP_PAINT ? paint_cl : gather_cl, NULL)
        : NULL;

    step->code.source = g_intern_string (source);
    step->key = g_intern_string (step->key);
  }
}

G_GNUC_PRINTF (3, 4)
static void
fail (Run *run, Position at, const char *format, ...)
{
  g_autofree char *what = NULL;
  va_list arguments;

  va_start (arguments, format);
  what = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  ocl_chain_fail (run->chain, OCL_ERROR_LIMIT, "%s:%u:%u: %s", run->script->program.arena.origin,
      at.line, at.column, what);
  run->failed = TRUE;
}

OclBuffer *
launch_get_buffer (Run *run, const Step *step)
{
  OclFrame *frame = run->frames[step->index];

  if (!run->buffers[step->index]) {
    const OclGeometry *own = ocl_frame_get_geometry (frame);
    OclGeometry packed = rgba_make_geometry (own->width, own->height, own->fields, 8);

    run->buffers[step->index] =
        ocl_chain_realize (run->chain, rgba_convert (run->chain, frame, &packed));
  }
  return run->buffers[step->index];
}

static double
get_count (const Run *run, const Expr *count)
{
  return count ? run->numbers[count->index] : 1;
}

/* How often the innermost bodies run, at most. */
static double
count_iterations (const Run *run, const Block *block)
{
  double iterations = 0;

  for (guint i = 0; block && i < block->statements->len; i++) {
    const Statement *statement = block->statements->pdata[i];
    double inner =
        count_iterations (run, statement->body) + count_iterations (run, statement->otherwise);

    iterations += statement->kind == STATEMENT_REPEAT
        ? MAX (get_count (run, statement->value), 0) * MAX (inner, 1)
        : inner;
  }
  return iterations;
}

static void
check_work (Run *run, const Loop *loop)
{
  double columns = get_count (run, loop->columns), rows = get_count (run, loop->rows);
  double iterations = columns * rows, inner = MAX (count_iterations (run, loop->body), 1);

  if (loop->over_windows && (columns < 1 || rows < 1))
    fail (run, loop->at, "the window is larger than the image that it moves over");
  else if (MAX (iterations, rows) > MAX_ITERATIONS || inner > MAX_INNER_ITERATIONS ||
      iterations * inner > MAX_TOTAL_ITERATIONS)
    fail (run, loop->at,
        "this loop is too much work: %.0f turns of %.0f inner ones. The limits are 2^30, 2^22, "
        "and 2^36 in all",
        iterations, inner);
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

static void
paint (Run *run, const Step *step)
{
  const Code *code = &step->code;
  OclFrame *input = run->frames[step->input->index];
  g_autoptr (GPtrArray) frames = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);
  g_autoptr (GPtrArray) buffers = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);
  float values[SCRIPT_MAX_VALUES] = { 0 };
  OclStage stage = {
    .kind = OCL_STAGE_BLOCK,
    .library = run->script->paint_library,
    .source = code->source,
    .function = "paint",
    .args = { ocl_from (),
        ocl_int (step->root->kind == STEP_FRAME ? ocl_chain_get_strip (run->chain).first_row : 0) },
    .constants = { { "UNROLLS",
                       !code->reads_around && !code->frames->len &&
                           strlen (code->source) - strlen (paint_cl) < MAX_UNROLLED_SOURCE_BYTES },
        { "DIRECT", is_full_range_rgb8 (ocl_frame_get_geometry (input)) } },
  };
  OclArg *arg = &stage.args[2];

  FOR_EACH (Step, other, code->frames)
    g_ptr_array_add (frames, ocl_frame_ref (run->frames[other->index]));
  /* Stages take only frames. The code uses just their addresses, so any geometry will do. */
  FOR_EACH (Step, other, code->buffers)
    g_ptr_array_add (buffers,
        ocl_frame_ref (ocl_chain_wrap (
            run->chain, ocl_frame_get_geometry (input), launch_get_buffer (run, other))));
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
  /* The reach is rounded up to even, since subsampled chroma mixes the results of two rows. */
  run->reach += ((gint64) code->reach + 1) & ~1;
  run->frames[step->index] = ocl_chain_apply (run->chain, input, &stage);
}

static void
start_array (Run *run, const Step *step)
{
  OclLimits limits = ocl_chain_get_limits (run->chain);
  const Array *array = step->array;
  double count = 1;
  OclCall call = { .source = array_cl, .kernel = step->before ? "script_copy" : "script_clear" };
  gint32 elements;

  for (guint i = 0; i < array->n_dimensions; i++)
    count *= MAX (get_count (run, array->sizes[i]), 0);
  if (count < 1 || count > MAX_ELEMENTS) {
    fail (run, array->at, "%s would have %.0f elements; an array has from 1 to 2^26", array->name,
        count);
    return;
  }
  elements = (gint32) count;
  run->buffers[step->index] = ocl_chain_new_buffer (run->chain, elements * sizeof (gint32));
  call.items[0] = limits.gpu_shape ? elements : 1;
  call.group[0] = limits.gpu_shape ? MIN (GPU_GROUP_ITEMS, limits.group_items) : 1;
  call.args[0] = (OclKernelArg){ .value = &elements, .size = sizeof elements };
  call.args[1] = ocl_writes (run->buffers[step->index]);
  if (step->before)
    call.args[2] = ocl_reads (run->buffers[step->before->index]);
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

static void
gather (Run *run, const Step *step)
{
  const Loop *loop = step->loop;
  OclLimits limits = ocl_chain_get_limits (run->chain);
  gsize state_bytes = (gsize) MAX (loop->carried->len, 1) * CARRIED_BYTES;
  gint32 columns = (gint32) get_count (run, loop->columns),
         rows = (gint32) get_count (run, loop->rows);
  gint32 group = choose_group (&limits, loop, state_bytes);
  gint32 groups = limits.gpu_shape ? CLAMP ((columns * rows + group - 1) / group, 1, MAX_GPU_GROUPS)
                                   : CLAMP (rows, 1, CPU_ITEMS);
  OclBuffer *partials = ocl_chain_new_buffer (run->chain, groups * state_bytes);
  OclBuffer *results = ocl_chain_new_buffer (run->chain, state_bytes);
  float values[SCRIPT_MAX_VALUES] = { 0 };
  OclCall call = {
    .library = run->script->gather_library,
    .source = step->code.source,
    .kernel = "script_gather",
    .constants = { { "GROUP_ITEMS", group } },
    .items = { (gsize) groups * group },
    .group = { group },
    .args = { ocl_value (gint32, columns), ocl_value (gint32, rows), ocl_writes (partials) },
  };
  OclKernelArg *arg = &call.args[3];

  FOR_EACH (Step, array, loop->arrays)
    start_array (run, array);
  if (run->failed)
    return;
  for (guint i = 0; i < step->code.buffers->len; i++)
    *arg++ = (OclKernelArg){ launch_get_buffer (run, step->code.buffers->pdata[i]),
      .writes = i < loop->arrays->len };
  pack_values (run, &step->code, values);
  for (guint i = 0; i < step->code.values->len; i += 16)
    *arg++ = (OclKernelArg){ .value = &values[i], .size = 16 * sizeof (float) };
  ocl_chain_call (run->chain, &call);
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
launch_loop (Run *run, const Step *step)
{
  check_work (run, step->loop);
  if (!run->failed)
    (step->kind == STEP_PAINT ? paint : gather) (run, step);
}
