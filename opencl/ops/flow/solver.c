/* Queues the kernels that estimate one flow, from coarse to fine. It never waits: once a reduction
 * on the device finds that the flow has converged, the kernels after it only pass the flow on. */
#include "solver.h"

#include "opencl/ops/reduce.h"

enum { SWEEPS_PER_CHECK = 8 };

#define OVER_RELAXATION 1.9f

typedef struct {
  FlowLevel level;
  OclBuffer *first, *second;
} Images;

typedef struct {
  OclChain *chain;
  const OclFlowParams *params;
  const Images *images;

  /* Every level uses these, which have room for the finest. */
  OclBuffer *flow, *spare, *equations, *partial_sums;

  OclBuffer *change; /* the sum of squared updates at the last check, or NULL */
  gint change_parts; /* on a level that flow_refine solves, that is still a sum for each tile */

  OclFlowProbe *probe; /* or NULL */
  gint record;         /* the level's, in the probe */
  gint sweeps_left;    /* on this level */
} Solver;

/* The same as Steps in refine.cl. */
typedef struct {
  gint32 rounds, warps, sweeps;
  gint32 has_median, sums_change;
  gint32 robust;
  float data_weight, omega;
} Steps;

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
  double epsilon = solver->params->epsilon;

  return (float) (epsilon * epsilon * level->width * level->height);
}

/* Kernels' first arguments. Before the first check, any buffer stands in for `change`. */
#define LEVEL(solver) flow_level_arg (&(solver)->images->level)
#define CONVERGENCE(solver)                                         \
  ocl_reads ((solver)->change ? (solver)->change : (solver)->flow), \
      ocl_value (float, (solver)->change ? get_tolerance (solver) : 0)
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

/* Counts the @sweeps of a launch, or with none starts the level's record. */
static void
note_sweeps (Solver *solver, const OclCall *launch, gint sweeps)
{
  solver->sweeps_left -= sweeps;
  if (solver->probe)
    flow_launch (solver->chain, flow_call_group (solver->chain, "flow_record"), LEVEL (solver),
        ocl_reads (launch ? solver->partial_sums : solver->flow),
        ocl_value (gint32, launch ? (gint) flow_call_count_groups (launch) : 0),
        ocl_value (gint32, sweeps), ocl_writes (solver->probe->records),
        ocl_value (gint32, solver->record));
}

static gboolean
is_check_due (const Solver *solver, gint sweeps_done)
{
  const OclFlowParams *params = solver->params;

  return params->epsilon > 0 && sweeps_done % SWEEPS_PER_CHECK == 0 && sweeps_done < params->sweeps;
}

static void
run_horn_schunck (Solver *solver)
{
  const OclFlowParams *params = solver->params;
  OclCall call = over_pixels (solver, "flow_jacobi");

  for (gint done = 1; done <= params->sweeps && solver->sweeps_left > 0; done++) {
    gboolean sums_change = is_check_due (solver, done);

    flow_launch (solver->chain, call, LEVEL (solver), CONVERGENCE (solver), FROM_AND_TO (solver),
        ocl_value (gint32, sums_change || solver->probe), ocl_writes (solver->partial_sums),
        IMAGES (solver), ocl_value (float, (float) (params->alpha * params->alpha)));
    swap_flows (solver);
    note_sweeps (solver, &call, 1);
    if (sums_change)
      solver->change = reduce_change (solver, &call);
  }
}

static float
get_data_weight (const OclFlowParams *params)
{
  /* Horn and Schunck weigh the mean of the neighbours, not their sum. */
  double smoothness = params->alpha * params->alpha / (params->method == OCL_FLOW_ROBUST ? 1 : 4);

  return (float) (1 / smoothness);
}

/* Linearizes and solves. Returns the last sweep's change if @check_last, else the earlier one. */
static OclBuffer *
warp (Solver *solver, gboolean check_last)
{
  const OclFlowParams *params = solver->params;
  gboolean robust = params->method == OCL_FLOW_ROBUST;
  OclCall call = flow_call_tiles (solver->chain, &solver->images->level);
  OclBuffer *before = solver->change;

  flow_launch (solver->chain, over_pixels (solver, "flow_linearize"), LEVEL (solver),
      CONVERGENCE (solver), ocl_reads (solver->flow), IMAGES (solver), ocl_value (gint32, robust),
      ocl_value (float, get_data_weight (params)), ocl_writes (solver->equations));
  for (gint done = 0; done < params->sweeps && solver->sweeps_left > 0;) {
    gint most = MIN (solver->sweeps_left, FLOW_SWEEPS_PER_LAUNCH);
    gint sweeps = MIN (params->sweeps - done, most);
    gboolean ends_early = is_check_due (solver, done += sweeps);

    flow_launch (solver->chain, call, LEVEL (solver), CONVERGENCE (solver), FROM_AND_TO (solver),
        ocl_value (gint32, ends_early || solver->probe || (check_last && done == params->sweeps)),
        ocl_writes (solver->partial_sums), ocl_reads (solver->equations),
        ocl_value (gint32, sweeps), ocl_value (float, OVER_RELAXATION));
    swap_flows (solver);
    note_sweeps (solver, &call, sweeps);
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
propagate (Solver *solver, gint farthest)
{
  const FlowLevel *level = &solver->images->level;

  for (gint distance = farthest; distance >= 2; distance /= 2) {
    if (distance >= MAX (level->width, level->height))
      continue;
    flow_launch (solver->chain, over_pixels (solver, "flow_propagate"), LEVEL (solver),
        FROM_AND_TO (solver), IMAGES (solver), ocl_value (gint32, distance));
    swap_flows (solver);
  }
}

static void
run_round (Solver *solver, gint warps, gboolean sums_change)
{
  OclBuffer *change = NULL;

  for (gint i = 1; i <= warps && solver->sweeps_left > 0; i++)
    change = warp (solver, sums_change && i == warps);
  if (solver->sweeps_left == 0)
    return;
  flow_launch (solver->chain, over_pixels (solver, "flow_median"), LEVEL (solver),
      CONVERGENCE (solver), FROM_AND_TO (solver));
  swap_flows (solver);
  solver->change = change;
}

static void
refine (Solver *solver, const Steps *steps)
{
  const FlowLevel *level = &solver->images->level;
  FlowTiling tiling = flow_get_tiling (level, steps->sweeps, steps->has_median);
  OclCall call = flow_call_refine (solver->chain, level, &tiling);
  guint tiles = flow_call_count_groups (&call);
  OclBuffer *sums =
      steps->sums_change ? flow_new_floats (solver->chain, tiles) : solver->partial_sums;

  flow_launch (solver->chain, call, LEVEL (solver), { .value = &tiling, .size = sizeof tiling },
      { .value = steps, .size = sizeof *steps },
      ocl_reads (solver->change ? solver->change : solver->flow),
      ocl_value (gint32, solver->change ? solver->change_parts : 0),
      ocl_value (float, get_tolerance (solver)), FROM_AND_TO (solver), IMAGES (solver),
      ocl_writes (sums));
  swap_flows (solver);
  if (steps->sums_change) {
    solver->change = sums;
    solver->change_parts = (gint) tiles;
  }
}

/* Like run_round () for @rounds: in one launch if the level is one tile, else in one for each warp.
 */
static void
refine_rounds (Solver *solver, gint rounds, gint warps, gboolean sums_change)
{
  const OclFlowParams *params = solver->params;
  gboolean is_whole = flow_get_tiling (&solver->images->level, params->sweeps, TRUE).halo == 0;
  gint launches = is_whole ? 1 : rounds * warps;

  for (gint i = 1; i <= launches; i++) {
    gboolean ends_round = is_whole || i % warps == 0;

    refine (solver,
        &(Steps){
            .rounds = is_whole ? rounds : 1,
            .warps = is_whole ? warps : 1,
            .sweeps = params->sweeps,
            .has_median = ends_round,
            .sums_change = ends_round && params->epsilon > 0 && (i < launches || sums_change),
            .robust = params->method == OCL_FLOW_ROBUST,
            .data_weight = get_data_weight (params),
            .omega = OVER_RELAXATION,
        });
  }
}

static void
run_level (Solver *solver, const OclFlowSchedule *schedule)
{
  const OclFlowParams *params = solver->params;
  /* Not after many sweeps: the last of those is small however far the warp moved. */
  gboolean checks_rounds = params->sweeps <= SWEEPS_PER_CHECK;
  gboolean refines = checks_rounds && !solver->probe &&
      flow_can_refine (solver->chain, &solver->images->level, params->sweeps);
  gint plain_rounds = schedule->rounds - schedule->guided;

  for (gint done = 0; done < schedule->rounds && solver->sweeps_left > 0;) {
    gint rounds = refines && done < plain_rounds ? plain_rounds : 1;
    gboolean sums_change;

    done += rounds;
    sums_change = checks_rounds && params->epsilon > 0 && done < schedule->rounds;
    if (refines)
      refine_rounds (solver, rounds, schedule->warps, sums_change);
    else
      run_round (solver, schedule->warps, sums_change);
    if (done > plain_rounds && solver->sweeps_left > 0)
      guide (solver);
  }
}

FlowState
flow_solve (OclChain *chain, const OclFlowParams *params, const FlowPair *pair, FlowState start,
    gint last_level, OclFlowProbe *probe)
{
  const FlowLevel *levels = pair->from.levels, *finest = &levels[last_level], none = { 0 };
  OclCall pixels = flow_call_pixels (chain, NULL, finest->width, finest->height);
  OclCall tiles = flow_call_tiles (chain, finest);
  gint others = G_N_ELEMENTS (params->schedules) - 1;
  Images images;
  Solver state = { chain, params, &images, flow_new_floats (chain, 2 * (gsize) finest->plane_size),
    flow_new_floats (chain, 2 * (gsize) finest->plane_size),
    flow_new_floats (chain, FLOW_EQUATION_PLANES * (gsize) finest->plane_size),
    flow_new_floats (
        chain, MAX (flow_call_count_groups (&pixels), flow_call_count_groups (&tiles))),
    .probe = probe };
  Solver *solver = &state;

  for (gint i = start.level - 1; i >= last_level; i--) {
    gboolean is_coarsest = !start.planes;

    images = (Images){ levels[i], flow_pyramid_get_image (&pair->from, i),
      flow_pyramid_get_image (&pair->to, i) };
    solver->change = NULL;
    flow_launch (chain, over_pixels (solver, "flow_enlarge"), LEVEL (solver),
        flow_level_arg (is_coarsest ? &none : &levels[i + 1]),
        ocl_reads (is_coarsest ? solver->flow : start.planes), ocl_writes (solver->spare));
    swap_flows (solver);
    solver->sweeps_left =
        probe && i == last_level && probe->last_sweep >= 0 ? probe->last_sweep : G_MAXINT;
    solver->record = i - last_level;
    note_sweeps (solver, NULL, 0);
    if (params->method == OCL_FLOW_HORN_SCHUNCK) {
      run_horn_schunck (solver);
    } else {
      const OclFlowSchedule *schedule = is_coarsest && i >= others && params->coarsest.rounds > 0
          ? &params->coarsest
          : &params->schedules[MIN (i, others)];

      /* A flow of zero has nothing to propagate. */
      if (!is_coarsest && solver->sweeps_left > 0)
        propagate (solver, schedule->farthest);
      run_level (solver, schedule);
    }
    start = (FlowState){ solver->flow, i };
  }
  ocl_chain_drop_buffer (chain, solver->equations);
  ocl_chain_drop_buffer (chain, solver->spare);
  return start;
}
