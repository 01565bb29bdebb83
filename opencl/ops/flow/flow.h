/* Optical flow and cut detection, for the filters that follow motion. See warp.h for what to do
 * with a flow. Nothing here waits for the device.
 *
 * Results are frames of floats. A stage reads one through ocl_frame (), and a call through
 * ocl_chain_realize (). They come from the cache (chain/cache.h): a frame's pyramid is built once,
 * and asking again for the same frames costs nothing, also from another filter. So ask in each
 * cycle for all that it reads, and pass the very same OclFrames; remembering a flow is not needed.
 *
 * The two frames have one size and as many fields, and any formats: only their luma counts. Each
 * field is matched with the same field of the other frame. */
#pragma once

#include "opencl/chain/call.h"

typedef enum { OCL_FLOW_FAST, OCL_FLOW_BALANCED, OCL_FLOW_BEST } OclFlowQuality;

/* Returns the flow from @from to @to: what is at (x, y) in @from is at (x + u, y + v) in @to. So it
 * warps @to onto @from. It is finite everywhere, and zero between equal frames.
 *
 * A flow has a float2 (u, v) for each pixel, row after row with nothing between them. As a frame it
 * is twice as wide as the video. With two fields, v counts rows of the frame. */
OclFrame *ocl_flow_get (OclChain *chain, OclFrame *from, OclFrame *to, OclFlowQuality quality);

/* Returns how unlike the frames are once their motion is taken out, as one float for each field: 0
 * for the same picture, also if it is brighter or darker, and about 1 for unrelated ones. Over
 * OCL_FLOW_CUT_SCORE there is a cut between them.
 *
 * It looks at about 90 by 70 pixels whatever the size. The fast flow from @from to @to shares that
 * work, so give the frames in the same order. */
OclFrame *ocl_flow_get_cut_score (OclChain *chain, OclFrame *from, OclFrame *to);

/* Shots with fast action reach about 0.3. Cuts mostly give 0.7 to 0.9, but the flow can bend two
 * smooth pictures to within 0.5. */
#define OCL_FLOW_CUT_SCORE 0.4f

/* The same for a kernel, as the whole number CUT_PERCENT. */
#define OCL_FLOW_CUT_CONSTANT ((OclConstant){ "CUT_PERCENT", (gssize) (100 * OCL_FLOW_CUT_SCORE) })

/* Rows of @columns floats with nothing between them, and as many fields as @video has. */
OclGeometry ocl_flow_get_float_geometry (const OclGeometry *video, gint columns, gint rows);

/* The rest is for a filter that needs other settings of the solver. */

typedef enum { OCL_FLOW_HORN_SCHUNCK, OCL_FLOW_MULTISCALE, OCL_FLOW_ROBUST } OclFlowMethod;

/* The work on one level. */
typedef struct {
  gint farthest; /* flow propagates from this distance, then from half of it, down to 2 */
  gint rounds;   /* each has some warps, then a median and a test of convergence */
  gint warps;    /* in a round */
  gint guided;   /* this many of the last rounds also move the flow's edges onto the picture's */
} OclFlowSchedule;

/* It has no padding, since it is a key in the cache. */
typedef struct {
  OclFlowMethod method;
  float alpha, epsilon;
  gint sweeps; /* after each warp */
  gint max_levels;
  gint last_level; /* finer ones are only interpolated; level n has a 2^n-th of the width */
  OclFlowSchedule schedules[3]; /* on the finest level, the next, and the others */
  OclFlowSchedule coarsest; /* optional: replaces the third on the level that starts from zero */
} OclFlowParams;

/* Only the robust method has qualities. */
OclFlowParams ocl_flow_get_preset (OclFlowMethod method, OclFlowQuality quality);

OclFrame *ocl_flow_get_with (
    OclChain *chain, OclFrame *from, OclFrame *to, const OclFlowParams *params);

/* What the solver did on one level. */
typedef struct {
  gint32 width, height;
  gint32 sweeps;  /* until it converged or was stopped */
  float residual; /* the RMS update of the last, in the level's pixels */
} OclFlowRecord;

/* Looks inside the solver. */
typedef struct {
  gint last_sweep; /* it stops after so many sweeps on its last level, unless that is negative */

  /* Set by the call: a record for each level of the first field, from the last one solved. */
  OclBuffer *records;
  gint first_level;
} OclFlowProbe;

/* Like ocl_flow_get_with (), but slower, and shares nothing with other filters. */
OclFrame *ocl_flow_probe (OclChain *chain, OclFrame *from, OclFrame *to,
    const OclFlowParams *params, OclFlowProbe *probe);
