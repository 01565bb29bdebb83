/* Queues the kernels that estimate one flow, from coarse to fine. It never waits: once a reduction
 * on the device finds that the flow has converged, the kernels after it only pass the flow on. */
#include "solver.h"

#include "opencl/device/context.h"
#include "opencl/ops/reduce.h"

#include "luma.cl.h"

enum {
  MARGIN_COLUMNS = 8, /* these two as in planes.cl */
  MARGIN_ROWS = 4,
  ROW_UNIT = 8,
  EQUATION_PLANES = 7,
  /* The equations, two flows, the result, and two pyramids of 4/3 of a plane each. */
  ALL_PLANES = EQUATION_PLANES + 4 + 2 + 3,
  LEAST_SIDE = 12,
  MAX_LEVELS = 16,
  SWEEPS_PER_CHECK = 8,
};

#define OVER_RELAXATION 1.9f

typedef struct {
  FlowLevel level;
  OclBuffer *first, *second;
} Images;

typedef struct {
  OclChain *chain;
  const FlowParams *params;
  const Images *images;

  /* Every level uses these, which have room for the finest. */
  OclBuffer *flow, *spare, *equations, *partial_sums;

  OclBuffer *change; /* the sum of squared updates at the last check, or NULL */
} Solver;

static FlowLevel
make_level (gint width, gint height)
{
  gint pitch = (width + ROW_UNIT - 1) / ROW_UNIT * ROW_UNIT;
  gint image_pitch = pitch + 2 * MARGIN_COLUMNS;

  return (FlowLevel){ width, height, pitch, pitch * height, image_pitch,
    MARGIN_ROWS * image_pitch + MARGIN_COLUMNS };
}

static OclBuffer *
new_floats (OclChain *chain, gsize count)
{
  return ocl_chain_new_buffer (chain, count * sizeof (float));
}

static OclCall
over_pixels (const Solver *solver, const char *kernel)
{
  const FlowLevel *level = &solver->images->level;

  return flow_call_pixels (solver->chain, kernel, level->width, level->height);
}

static float
get_tolerance (const Solver *solver)
{
  const FlowLevel *level = &solver->images->level;
  double epsilon = solver->change ? solver->params->epsilon : 0;

  return (float) (epsilon * epsilon * level->width * level->height);
}

/* Kernels' first arguments. Before the first check, any buffer stands in for `change`. */
#define LEVEL(solver) flow_level_arg (&(solver)->images->level)
#define CONVERGENCE(solver)                                         \
  ocl_reads ((solver)->change ? (solver)->change : (solver)->flow), \
      ocl_value (float, get_tolerance (solver))
#define FROM_AND_TO(solver) ocl_reads ((solver)->flow), ocl_writes ((solver)->spare)
#define IMAGES(solver) ocl_reads ((solver)->images->first), ocl_reads ((solver)->images->second)

static void
swap_flows (Solver *solver)
{
  OclBuffer *newer = solver->spare;

  solver->spare = solver->flow;
  solver->flow = newer;
}

static OclBuffer *
reduce_change (Solver *solver, const OclCall *sweep)
{
  return ocl_chain_reduce (
      solver->chain, OCL_REDUCE_SUM, solver->partial_sums, flow_call_count_groups (sweep));
}

static gboolean
is_check_due (const Solver *solver, gint sweeps_done)
{
  const FlowParams *params = solver->params;

  return params->epsilon > 0 && sweeps_done % SWEEPS_PER_CHECK == 0 && sweeps_done < params->sweeps;
}

static void
run_horn_schunck (Solver *solver)
{
  const FlowParams *params = solver->params;
  OclCall call = over_pixels (solver, "flow_jacobi");

  for (gint done = 1; done <= params->sweeps; done++) {
    gboolean sums_change = is_check_due (solver, done);

    flow_launch (solver->chain, call, LEVEL (solver), CONVERGENCE (solver), FROM_AND_TO (solver),
        ocl_value (gint32, sums_change), ocl_writes (solver->partial_sums), IMAGES (solver),
        ocl_value (float, (float) (params->alpha * params->alpha)));
    swap_flows (solver);
    if (sums_change)
      solver->change = reduce_change (solver, &call);
  }
}

/* Linearizes and solves. Returns the last sweep's change if @check_last, else the earlier one. */
static OclBuffer *
warp (Solver *solver, gboolean check_last)
{
  const FlowParams *params = solver->params;
  gboolean robust = params->method == FLOW_ROBUST;
  /* Horn and Schunck weigh the mean of the neighbours, not their sum. */
  double smoothness = params->alpha * params->alpha / (robust ? 1 : 4);
  OclCall call = flow_call_tiles (solver->chain, &solver->images->level);
  OclBuffer *before = solver->change;

  flow_launch (solver->chain, over_pixels (solver, "flow_linearize"), LEVEL (solver),
      CONVERGENCE (solver), ocl_reads (solver->flow), IMAGES (solver), ocl_value (gint32, robust),
      ocl_value (float, (float) (1 / smoothness)), ocl_writes (solver->equations));
  for (gint done = 0; done < params->sweeps;) {
    gint sweeps = MIN (params->sweeps - done, FLOW_SWEEPS_PER_LAUNCH);
    gboolean ends_early = is_check_due (solver, done += sweeps);

    flow_launch (solver->chain, call, LEVEL (solver), CONVERGENCE (solver), FROM_AND_TO (solver),
        ocl_value (gint32, ends_early || (check_last && done == params->sweeps)),
        ocl_writes (solver->partial_sums), ocl_reads (solver->equations),
        ocl_value (gint32, sweeps), ocl_value (float, OVER_RELAXATION));
    swap_flows (solver);
    if (ends_early)
      solver->change = reduce_change (solver, &call);
  }
  /* The next warp has new equations, so convergence on these must not skip it. */
  solver->change = before;
  return check_last ? reduce_change (solver, &call) : before;
}

static void
guide (Solver *solver)
{
  OclBuffer *visibility = solver->equations; /* free until the next warp */

  flow_launch (solver->chain, over_pixels (solver, "flow_visibility"), LEVEL (solver),
      ocl_reads (solver->flow), IMAGES (solver), ocl_writes (visibility));
  flow_launch (solver->chain, over_pixels (solver, "flow_guide"), LEVEL (solver),
      FROM_AND_TO (solver), ocl_reads (solver->images->first), ocl_reads (visibility));
  swap_flows (solver);
}

static void
run_level (Solver *solver, const FlowSchedule *schedule)
{
  const FlowParams *params = solver->params;
  const FlowLevel *level = &solver->images->level;

  for (gint distance = schedule->farthest; distance >= 2; distance /= 2) {
    if (distance >= MAX (level->width, level->height))
      continue;
    flow_launch (solver->chain, over_pixels (solver, "flow_propagate"), LEVEL (solver),
        FROM_AND_TO (solver), IMAGES (solver), ocl_value (gint32, distance));
    swap_flows (solver);
  }
  for (gint round = 1; round <= schedule->rounds; round++) {
    /* Not after many sweeps: the last of those is small however far the warp moved. */
    gboolean sums_change =
        params->epsilon > 0 && round < schedule->rounds && params->sweeps <= SWEEPS_PER_CHECK;
    OclBuffer *change = NULL;

    for (gint i = 1; i <= schedule->warps; i++)
      change = warp (solver, sums_change && i == schedule->warps);
    flow_launch (solver->chain, over_pixels (solver, "flow_median"), LEVEL (solver),
        CONVERGENCE (solver), FROM_AND_TO (solver));
    swap_flows (solver);
    if (round > schedule->rounds - schedule->guided)
      guide (solver);
    solver->change = change;
  }
}

/* Fills in the levels after the first, and returns how many there are in all. */
static gint
build_pyramid (OclChain *chain, Images *pyramid, gint max_levels)
{
  gint count = 1;

  for (; count < MIN (max_levels, MAX_LEVELS); count++) {
    const Images *fine = &pyramid[count - 1];
    FlowLevel level = make_level ((fine->level.width + 1) / 2, (fine->level.height + 1) / 2);
    gint rows = level.height + 2 * MARGIN_ROWS;
    Images *images = &pyramid[count];

    if (MIN (level.width, level.height) < LEAST_SIDE)
      break;
    *images = (Images){ level, new_floats (chain, (gsize) level.image_pitch * rows),
      new_floats (chain, (gsize) level.image_pitch * rows) };
    flow_launch (chain, flow_call_pixels (chain, "flow_halve", level.image_pitch, rows),
        flow_level_arg (&level), flow_level_arg (&fine->level), ocl_reads (fine->first),
        ocl_reads (fine->second), ocl_writes (images->first), ocl_writes (images->second));
  }
  return count;
}

/* Leaves the flow between the @finest images in solver->flow. */
static void
solve (Solver *solver, const Images *finest)
{
  const FlowParams *params = solver->params;
  Images pyramid[MAX_LEVELS + 1] = { *finest };
  gint coarsest = build_pyramid (solver->chain, pyramid, params->max_levels) - 1;
  gint others = G_N_ELEMENTS (params->schedules) - 1;

  for (gint i = coarsest; i >= 0; i--) {
    solver->images = &pyramid[i];
    solver->change = NULL;
    flow_launch (solver->chain, over_pixels (solver, "flow_enlarge"), LEVEL (solver),
        flow_level_arg (&pyramid[i + 1].level), FROM_AND_TO (solver));
    swap_flows (solver);
    if (params->method == FLOW_HORN_SCHUNCK)
      run_horn_schunck (solver);
    else if (i == coarsest && i >= others && params->coarsest.rounds > 0)
      run_level (solver, &params->coarsest);
    else
      run_level (solver, &params->schedules[MIN (i, others)]);
  }
  solver->images = finest;
}

/* Returns @frame's luma as floats with margins. Each field has its own, in alternate rows. */
static OclBuffer *
read_luma (OclChain *chain, OclFrame *frame, const FlowLevel *level)
{
  const OclGeometry *video = ocl_frame_get_geometry (frame);
  OclGeometry image = flow_get_float_geometry (
      video, level->image_pitch, video->height + 2 * MARGIN_ROWS * video->fields);
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .source = luma_cl,
    .function = "flow_luma",
    .args = { ocl_place (), ocl_input (), ocl_int (MARGIN_COLUMNS), ocl_int (MARGIN_ROWS) },
    .output = &image,
  };

  return ocl_chain_realize (chain, ocl_chain_apply (chain, frame, &stage));
}

/* Kernels address a flow in bytes with 32-bit integers. */
static gboolean
check_room (OclChain *chain, const OclGeometry *video)
{
  const OclDevice *device =
      ocl_context_get_device (ocl_frame_get_context (ocl_chain_get_frame (chain)));
  guint64 plane_bytes = sizeof (float) * (video->width + ROW_UNIT + 2 * MARGIN_COLUMNS) *
      (video->height + 4 * MARGIN_ROWS);

  if (2 * plane_bytes <= OCL_MAX_FRAME_BYTES && ALL_PLANES * plane_bytes <= device->memory_bytes &&
      EQUATION_PLANES * plane_bytes <= device->max_buffer_bytes)
    return TRUE;
  ocl_chain_fail (chain, OCL_ERROR_LIMIT,
      "The flow of a %dx%d frame needs %" G_GUINT64_FORMAT " bytes, which is too large for %s. "
      "Scale the video down first.",
      video->width, video->height, ALL_PLANES * plane_bytes, device->name);
  return FALSE;
}

static void
estimate_fields (OclChain *chain, const FlowParams *params, OclFrame *first, OclFrame *second,
    OclBuffer *vectors)
{
  Solver state = { chain, params }, *solver = &state;
  const OclGeometry *video = ocl_frame_get_geometry (second);
  FlowLevel whole = make_level (video->width, video->height);
  Images images = { .first = read_luma (chain, first, &whole),
    .second = read_luma (chain, second, &whole) };
  OclCall pixels = flow_call_pixels (chain, NULL, whole.width, whole.height);
  OclCall tiles = flow_call_tiles (chain, &whole);

  solver->flow = new_floats (chain, 2 * (gsize) whole.plane_size);
  solver->spare = new_floats (chain, 2 * (gsize) whole.plane_size);
  solver->equations = new_floats (chain, EQUATION_PLANES * (gsize) whole.plane_size);
  solver->partial_sums =
      new_floats (chain, MAX (flow_call_count_groups (&pixels), flow_call_count_groups (&tiles)));

  for (gint field = 0; field < MIN (video->fields, video->height); field++) {
    images.level = make_level (video->width, (video->height - 1 - field) / video->fields + 1);
    images.level.image_pitch *= video->fields;
    images.level.image_origin =
        (MARGIN_ROWS * video->fields + field) * whole.image_pitch + MARGIN_COLUMNS;
    solve (solver, &images);
    flow_launch (chain, over_pixels (solver, "flow_pack"), LEVEL (solver), ocl_reads (solver->flow),
        ocl_value (gint32, field), ocl_value (gint32, video->fields), ocl_writes (vectors));
  }
}

OclBuffer *
flow_estimate (OclChain *chain, const FlowParams *params, OclFrame *first, OclFrame *second)
{
  const OclGeometry *video = ocl_frame_get_geometry (second);
  gboolean fits = check_room (chain, video);
  OclBuffer *vectors = new_floats (chain, 2 * (gsize) video->width * video->height);

  if (fits)
    estimate_fields (chain, params, first, second, vectors);
  return vectors;
}
