/* The inside of the flow, for this folder: pyramids, kernel launches and the solver. */
#pragma once

#include "flow.h"

#include "opencl/ops/plane.h"

enum {
  FLOW_MARGIN_COLUMNS = 8, /* these two as in planes.cl */
  FLOW_MARGIN_ROWS = 4,
  FLOW_EQUATION_PLANES = 7,
  FLOW_MAX_LEVELS = 16,
};

/* The sizes of one level of a pyramid, in floats. The same as Level in planes.cl. */
typedef struct {
  gint32 width, height;
  gint32 pitch, plane_size;
  gint32 image_pitch, image_origin;
} FlowLevel;

#define flow_level_arg(level) ((OclKernelArg){ .value = (level), .size = sizeof (FlowLevel) })

/* pyramid.c */

/* One field's luma in 0..1, at sizes that halve. Level 0 is the finest. */
typedef struct {
  gint n_levels;
  FlowLevel levels[FLOW_MAX_LEVELS];
  OclBuffer *finest, *coarser; /* level 0, and all others */
} FlowPyramid;

/* With a @max_levels of 1 it builds no more than that. */
FlowPyramid flow_pyramid_get (OclChain *chain, OclFrame *frame, gint field, gint max_levels);

/* Keeps what the cache has of @frame's pyramids for another cycle. */
void flow_pyramid_keep (OclChain *chain, OclFrame *frame);

static inline OclBuffer *
flow_pyramid_get_image (const FlowPyramid *pyramid, gint level)
{
  return level == 0 ? pyramid->finest : pyramid->coarser;
}

/* Makes a frame of any @buffer of floats, for the cache. */
OclFrame *flow_wrap_floats (OclChain *chain, OclBuffer *buffer);

/* solver.c */

/* The two pictures of a flow, whose pyramids have the same levels. */
typedef struct {
  FlowPyramid from, to;
} FlowPair;

/* A flow on one level, as a plane of u and then one of v. With no buffer it is zero. */
typedef struct {
  OclBuffer *planes;
  gint level;
} FlowState;

/* Solves the levels that are finer than @start, which it only reads, down to @last_level. @probe
 * may be NULL. */
FlowState flow_solve (OclChain *chain, const OclFlowParams *params, const FlowPair *pair,
    FlowState start, gint last_level, OclFlowProbe *probe);

/* launch.c */

/* A launch of @kernel over each pixel of @width by @height, with no arguments yet. */
OclCall flow_call_pixels (const OclChain *chain, const char *kernel, gint width, gint height);

/* The same for flow_relax, which does up to FLOW_SWEEPS_PER_LAUNCH sweeps over @level. */
OclCall flow_call_tiles (const OclChain *chain, const FlowLevel *level);
enum { FLOW_SWEEPS_PER_LAUNCH = 4 };

/* The same for a kernel that has one work-group. */
OclCall flow_call_group (const OclChain *chain, const char *kernel);

/* How flow_refine divides a level. The same as Tiling in refine.cl. */
typedef struct {
  gint32 width, height;
  gint32 halo; /* 0 if the level is one tile */
} FlowTiling;

/* Whether flow_refine can do warps of @sweeps on @level, and is the faster way. */
gboolean flow_can_refine (const OclChain *chain, const FlowLevel *level, gint sweeps);

/* For one warp of @sweeps, and a median if it @has_median. */
FlowTiling flow_get_tiling (const FlowLevel *level, gint sweeps, gboolean has_median);
OclCall flow_call_refine (const OclChain *chain, const FlowLevel *level, const FlowTiling *tiling);

guint flow_call_count_groups (const OclCall *call);

/* Queues @call with these arguments. */
#define flow_launch(chain, call, ...) \
  flow_launch_with ((chain), (call), (OclKernelArg[OCL_MAX_CALL_ARGS]){ __VA_ARGS__ })
void flow_launch_with (OclChain *chain, OclCall call, const OclKernelArg *args);

static inline OclBuffer *
flow_new_floats (OclChain *chain, gsize count)
{
  return ocl_chain_new_buffer (chain, count * sizeof (float));
}
