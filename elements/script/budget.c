/* Bounds a script's work and memory, and paces its launches. */
#include "budget.h"

#define MAX_ELEMENTS 0x1p26
#define MAX_TURNS 0x1p30
#define MAX_TURN_OPERATIONS 0x1p28
#define MAX_OPERATIONS 0x1p42

/* A script may take this much memory and this many frames of RGBA, up to half of the device's. */
#define FIXED_BYTES 0x1p30
#define FRAMES_OF_MEMORY 256

/* Up to this many operations a pixel, a script is no slower than a built-in filter, so it stays
 * fused however large the frame is. */
#define FILTER_LIKE_OPERATIONS 256

/* Guesses, in operations. A built-in filter has stages, and maybe whole kernels, whose work grows
 * with the memory that they take. */
#define FILTER_PIXEL_OPERATIONS 8
#define LEAST_FILTER_OPERATIONS 0x1p24
#define FILTER_BYTE_OPERATIONS 4
#define FIT_PIXEL_OPERATIONS 16
#define ELEMENT_OPERATIONS 2

/* Each access to a large array may miss every cache. */
#define CACHED_ELEMENTS 0x1p23
#define ACCESS_OPERATIONS 16
#define UNCACHED_ACCESS_OPERATIONS 192

/* A compute unit of a GPU runs from 8 to 128 work-items at once. */
enum { GPU_UNIT_LANES = 16 };

static OclContext *
get_context (const Run *run)
{
  return ocl_frame_get_context (ocl_chain_get_frame (run->chain));
}

static gboolean
is_loop (const Step *step)
{
  return step->kind == STEP_PAINT || step->kind == STEP_GATHER;
}

static double
count_pixels (const Run *run, const Step *image)
{
  return run_get_count (run, image->width) * run_get_count (run, image->height);
}

/* A paint runs for the pixels of its image that the loop covers. */
static double
count_turns (const Run *run, const Step *step)
{
  double turns = run_get_count (run, step->loop->columns) * run_get_count (run, step->loop->rows);

  return step->kind == STEP_PAINT ? MIN (turns, count_pixels (run, step)) : turns;
}

static double
count_turn_operations (const Run *run, const Step *step)
{
  double total = 0, access = ACCESS_OPERATIONS;

  FOR_EACH (Step, other, step->code.buffers) {
    if (other->array && run_count_elements (run, other->array) > CACHED_ELEMENTS)
      access = UNCACHED_ACCESS_OPERATIONS;
  }
  FOR_EACH (Tally, tally, step->code.tallies) {
    double operations = tally->operations + access * tally->accesses;

    /* The product stays finite, so that a loop of no turns makes it 0. */
    for (const Tally *loop = tally; loop; loop = loop->outer)
      operations = MIN (operations, 0x1p63) * run_get_count (run, loop->count);
    total += operations;
  }
  return total;
}

gboolean
budget_cuts (const Run *run, const Step *step)
{
  double operations = count_turn_operations (run, step);

  return operations * count_turns (run, step) > run->budget.piece &&
      (step->kind == STEP_GATHER || operations > FILTER_LIKE_OPERATIONS);
}

gint32
budget_get_piece_turns (const Run *run, const Step *step)
{
  return (gint32) MIN (run->budget.piece / count_turn_operations (run, step), MAX_TURNS);
}

static double
count_operations (const Run *run, const Step *step)
{
  double operations = 0;

  if (step->kind == STEP_FILTER)
    return MAX (FILTER_PIXEL_OPERATIONS * count_pixels (run, step), LEAST_FILTER_OPERATIONS);
  if (step->kind == STEP_FIT && step->input->kind != STEP_PICTURE)
    return FIT_PIXEL_OPERATIONS * (count_pixels (run, step) + count_pixels (run, step->input));
  if (step->kind == STEP_SUMS)
    return FILTER_PIXEL_OPERATIONS * count_pixels (run, step);
  if (!is_loop (step))
    return 0;
  for (guint i = 0; step->kind == STEP_GATHER && i < step->loop->arrays->len; i++)
    operations += ELEMENT_OPERATIONS *
        run_count_elements (run, ((const Step *) step->loop->arrays->pdata[i])->array);
  return operations + count_turns (run, step) * count_turn_operations (run, step);
}

/* Memory is reused only at its exact size, so sizes are rounded up to a power of two. */
gsize
budget_get_array_bytes (const Run *run, const Array *array)
{
  return sizeof (gint32) << g_bit_storage ((gulong) run_count_elements (run, array) - 1);
}

static void
check_loop (Run *run, const Step *step)
{
  const Loop *loop = step->loop;
  double columns = run_get_count (run, loop->columns), rows = run_get_count (run, loop->rows);

  if (loop->over_windows && (columns < 1 || rows < 1))
    run_fail (run, loop->at, "the window is larger than the image that it moves over");
  if (count_turns (run, step) > MAX_TURNS)
    run_fail (run, loop->at, "this loop is too much work: it has %.0f turns, and the limit is 2^30",
        count_turns (run, step));
  if (count_turn_operations (run, step) > MAX_TURN_OPERATIONS)
    run_fail (run, loop->at,
        "this loop is too much work: a turn takes %.3g operations, and the limit is 2^28. "
        "Shorten the loops inside it",
        count_turn_operations (run, step));
  FOR_EACH (Step, contents, loop->arrays) {
    double count = run_count_elements (run, contents->array);

    if (count < 1 || count > MAX_ELEMENTS)
      run_fail (run, contents->array->at,
          "%s would have %.0f elements; an array has from 1 to 2^26", contents->array->name, count);
  }
}

static double
count_image_bytes (const Run *run, const Step *image)
{
  return image->root->kind == STEP_FRAME ? (double) ocl_chain_get_geometry (run->chain)->size_bytes
                                         : 4 * count_pixels (run, image);
}

/* The RGBA copies of those of @steps that are images, each of which is made once. */
static double
count_copy_bytes (const Run *run, const GPtrArray *steps, gboolean *copied)
{
  double bytes = 0;

  FOR_EACH (Step, step, steps) {
    if (step->root->kind == STEP_FRAME && step->kind != STEP_SUMS && !copied[step->index])
      bytes += 4 * count_pixels (run, step);
    copied[step->index] = TRUE;
  }
  return bytes;
}

static double
count_array_bytes (const Run *run, const Step *step)
{
  double bytes = 0;

  for (guint i = 0; step->kind == STEP_GATHER && i < step->loop->arrays->len; i++)
    bytes +=
        (double) budget_get_array_bytes (run, ((const Step *) step->loop->arrays->pdata[i])->array);
  return bytes;
}

static double
count_bytes (const Run *run, const Step *step, gboolean *copied)
{
  switch (step->kind) {
    case STEP_PICTURE:
    case STEP_FIT:
    case STEP_FILTER:
      return count_image_bytes (run, step);
    case STEP_HISTORY:
      return step->count * count_image_bytes (run, step);
    case STEP_SUMS: /* 8 bytes for the table, and 4 for the rows' sums */
      return 12 * count_pixels (run, step) + count_copy_bytes (run, step->needs, copied);
    case STEP_GATHER:
      return count_array_bytes (run, step) + count_copy_bytes (run, step->code.buffers, copied);
    case STEP_PAINT:
      if (!budget_cuts (run, step))
        return count_image_bytes (run, step) + count_copy_bytes (run, step->code.buffers, copied);
      /* In pieces it reads copies of all its images, and stores two words for each pixel. */
      return count_image_bytes (run, step) + count_copy_bytes (run, step->needs, copied) +
          8 * count_pixels (run, step);
    default:
      return 0;
  }
}

static void
add_bytes (Run *run, const Step *step, double bytes)
{
  Budget *budget = &run->budget;

  budget->bytes += bytes;
  if (budget->bytes > budget->max_bytes)
    run_fail (run, step->at,
        "by here the script needs %.0f MiB, and its limit with these frames on this device is %.0f "
        "MiB. Use smaller arrays, fewer loops that change them, or fewer images and past frames",
        budget->bytes / 0x1p20, budget->max_bytes / 0x1p20);
}

/* The memory of arrays whose sizes have changed would otherwise pile up, unused. */
static void
free_old_arrays (Run *run, guint sizes)
{
  Script *script = (Script *) run->script;
  OclContext *context = get_context (run);
  gpointer last;

  g_mutex_lock (&script->lock);
  last = g_hash_table_lookup (script->array_sizes, context);
  g_hash_table_insert (script->array_sizes, context, GUINT_TO_POINTER (sizes));
  g_mutex_unlock (&script->lock);
  if (last != GUINT_TO_POINTER (sizes) && ocl_chain_wait (run->chain))
    ocl_context_trim (context);
}

void
budget_check (Run *run)
{
  /* Arrays that take less than this in all cannot pile up to much. */
  const double small_bytes = 0x1p24;
  const Program *program = &run->script->program;
  const OclDevice *device = ocl_context_get_device (get_context (run));
  double pixels = count_pixels (run, program->frame), operations = 0, array_bytes = 0;
  gboolean copied[SCRIPT_MAX_STEPS] = { FALSE };
  Budget *budget = &run->budget;
  guint array_sizes = 0;

  budget->piece =
      MAX_TURN_OPERATIONS * MAX (device->compute_units, 1) * (device->is_cpu ? 1 : GPU_UNIT_LANES);
  budget->max_fused = MAX (budget->piece, FILTER_LIKE_OPERATIONS * pixels);
  budget->max_bytes =
      MIN (FIXED_BYTES + FRAMES_OF_MEMORY * 4 * pixels, (double) device->memory_bytes / 2);
  FOR_EACH (Step, step, program->order) {
    if (is_loop (step))
      check_loop (run, step);
    if (run->failed)
      return;
    operations += budget->operations[step->index] = count_operations (run, step);
    if (operations > MAX_OPERATIONS)
      run_fail (run, step->at,
          "the script is too much work: by here a frame takes %.3g operations, and the limit is "
          "2^42. Use shorter loops, or scale the frames down first",
          operations);
    add_bytes (run, step, count_bytes (run, step, copied));
    array_bytes += count_array_bytes (run, step);
    array_sizes = 31 * array_sizes + (guint) (guint64) (count_array_bytes (run, step) / 4);
  }
  if (array_bytes > small_bytes && !run->failed && !ocl_chain_is_dry (run->chain))
    free_old_arrays (run, array_sizes);
}

/* Launches the images that are still recipes, and waits for them. */
static void
catch_up (Run *run)
{
  Budget *budget = &run->budget;

  FOR_EACH (Step, step, run->script->program.order) {
    if (budget->lazy[step->index] > 0 && run->frames[step->index]) {
      ocl_chain_realize (run->chain, run->frames[step->index]);
      budget->lazy[step->index] = 0;
    }
  }
  ocl_chain_wait (run->chain);
  budget->queued = 0;
}

static void
queue (Run *run, double operations)
{
  Budget *budget = &run->budget;

  /* A dry run's signature must not depend on how fast the device is. */
  if (ocl_chain_is_dry (run->chain))
    return;
  if (budget->queued > 0 && budget->queued + operations > budget->max_fused)
    catch_up (run);
  else if (budget->queued <= budget->piece && budget->queued + operations > budget->piece)
    ocl_chain_wait (run->chain); /* for the earlier frames */
  budget->queued += operations;
}

void
budget_begin_step (Run *run, const Step *step)
{
  Budget *budget = &run->budget;
  double own = budget->operations[step->index], again = 0;

  /* Each launch that fuses a recipe computes it anew. */
  for (guint i = 0; step->needs && i < step->needs->len; i++) {
    guint needed = ((const Step *) step->needs->pdata[i])->index;

    again += budget->used[needed] ? budget->lazy[needed] : 0;
    budget->used[needed] = TRUE;
  }
  queue (run, own + again);
  if (step->kind == STEP_PAINT || step->kind == STEP_FILTER || step->kind == STEP_ALIAS)
    budget->lazy[step->index] = own + budget->lazy[step->input->index];
}

void
budget_add_filter (Run *run, const Step *step, guint64 bytes)
{
  add_bytes (run, step, (double) bytes);
  /* Its kernels have been queued already, so the next step is the one to wait. */
  run->budget.queued += FILTER_BYTE_OPERATIONS * (double) bytes;
}
