/* Follows a flow of flow.h: warps planes by it, and joins flows across several frames. */
#pragma once

#include "flow.h"

#include "opencl/ops/plane.h"

/* Returns the flow from A to C, given @first from A to B and @then from B to C. It is cached as
 * flows are. */
OclFrame *ocl_flow_join (OclChain *chain, OclFrame *first, OclFrame *then);

/* Returns @planes, which are of the frame that @flow points into, warped bicubically onto the frame
 * that it starts from. Chroma follows the mean flow of its pixels. The result is unrounded floats.
 * Past the frame's edges it repeats them: a kernel that must give those pixels no weight tests
 * lands_inside (). */
OclPlanes ocl_flow_warp (OclChain *chain, const OclPlanes *planes, OclFrame *flow);

/* For a filter's own kernels, which can warp as they read and save the planes in between.
 *
 * As ocl_plane_describe_call (), but the library also has sample.cl, and a work-item has
 * ocl_flow_get_lanes () pixels of a row. */
OclCall ocl_flow_describe_call (
    const OclChain *chain, const char *source, const char *kernel, const OclPlane *input);
guint ocl_flow_get_lanes (const OclChain *chain);

/* One field of a flow, as seen from the samples of one component. The same as Flow in sample.cl. */
typedef struct {
  gint32 offset, stride, width, height; /* in vectors */
  gint32 sub_x, sub_y;                  /* log2 of the component's subsampling */
  float scale_x, scale_y;               /* from the flow's units to samples of the plane */
} OclFlowExtent;

/* For plane @index of @planes, or with NULL for field @index of luma. */
OclFlowExtent ocl_flow_get_extent (const OclFrame *flow, const OclPlanes *planes, guint index);

/* Two arguments of a call: `global const float2 *` and a Flow. */
#define ocl_reads_flow(chain, flow, extent)        \
  ocl_reads (ocl_chain_realize ((chain), (flow))), \
      ((OclKernelArg){ .value = (extent), .size = sizeof (OclFlowExtent) })
