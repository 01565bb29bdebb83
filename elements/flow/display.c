/* Shows a flow as a picture, on a scale that is steady from frame to frame. */
#include "opencl/ops/flow/solver.h"

#include "opencl/ops/reduce.h"

#include "display.cl.h"

enum { SLOT_SCALE, LEAST_CELL = 16, CELLS_DOWN = 32, CELL_UNIT = 8 };

/* Returns the scale as a frame of one float: the last scale, moved towards @flow's speed. */
static OclFrame *
adapt_scale (OclChain *chain, OclBuffer *vectors, OclFrame *flow)
{
  const OclGeometry *video = ocl_chain_get_geometry (chain);
  OclGeometry one = flow_get_float_geometry (video, 1, 1);
  OclFrame *last = ocl_chain_recall (chain, SLOT_SCALE, 1, flow)->pdata[0], *next;
  OclCall speeds = flow_call_pixels (chain, "flow_speeds", video->width, video->height);
  OclCall adapt = flow_call_single (chain, "flow_adapt");
  guint groups = flow_call_count_groups (&speeds);
  OclBuffer *sums = ocl_chain_new_buffer (chain, groups * sizeof (float));
  OclBuffer *scale = ocl_chain_new_buffer (chain, one.size_bytes);
  FlowLevel size = { video->width, video->height };

  flow_launch (chain, speeds, flow_level_arg (&size), ocl_reads (vectors), ocl_writes (sums));
  flow_launch (chain, adapt, ocl_reads (ocl_chain_reduce (chain, OCL_REDUCE_SUM, sums, groups)),
      ocl_value (float, (float) video->width *(float) video->height),
      ocl_value (gint32, last != flow), ocl_reads (ocl_chain_realize (chain, last)),
      ocl_writes (scale));
  next = ocl_chain_wrap (chain, &one, scale);
  ocl_chain_remember (chain, SLOT_SCALE, 1, next);
  return next;
}

void
flow_display (OclChain *chain, FlowDisplay display, double max_flow, OclBuffer *vectors)
{
  static const char *const functions[] = {
    [FLOW_DISPLAY_MIDDLEBURY] = "flow_middlebury",
    [FLOW_DISPLAY_IPOL] = "flow_ipol",
    [FLOW_DISPLAY_ARROWS] = "flow_arrows",
  };
  const OclGeometry *video = ocl_chain_get_geometry (chain);
  OclGeometry pairs = flow_get_float_geometry (video, 2 * video->width, video->height);
  OclFrame *flow = ocl_chain_wrap (chain, &pairs, vectors);
  OclStage stage = {
    .kind = OCL_STAGE_RGB,
    .source = display_cl,
    .function = functions[display],
    .args = { ocl_place (), ocl_frame (flow),
        ocl_frame (max_flow > 0 ? flow : adapt_scale (chain, vectors, flow)),
        ocl_float (max_flow > 0 ? MAX (max_flow, 1e-6) : 0) },
  };

  if (display == FLOW_DISPLAY_ARROWS)
    stage.args[4] = ocl_int (MAX (video->height / CELLS_DOWN / CELL_UNIT * CELL_UNIT, LEAST_CELL));
  ocl_chain_add (chain, &stage);
}
