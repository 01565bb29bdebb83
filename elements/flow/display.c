/* Shows a flow as a picture, on a scale that is steady from frame to frame. */
#include "display.h"

#include "opencl/chain/history.h"
#include "opencl/ops/flow/flow.h"
#include "opencl/ops/plane.h"

#include "display.cl.h"
#include "scale.cl.h"

enum { SLOT_SCALE, LEAST_CELL = 16, CELLS_DOWN = 32, CELL_UNIT = 8, GROUP_ITEMS = 256 };

/* Returns the scale as a frame of one float: the last scale, moved towards @flow's speed. */
static OclFrame *
adapt_scale (OclChain *chain, OclFrame *flow)
{
  const OclGeometry *video = ocl_chain_get_geometry (chain);
  OclGeometry one = ocl_flow_get_float_geometry (video, 1, 1);
  OclFrame *last = ocl_chain_recall (chain, SLOT_SCALE, 1, flow)->pdata[0], *next;
  OclCall call = ocl_plane_describe_call (chain, scale_cl, "flow_speeds",
      &(OclPlane){ .sample_bytes = sizeof (float) }, 1, GROUP_ITEMS);
  OclBuffer *sums = ocl_chain_new_buffer (chain, video->height * sizeof (float));
  OclBuffer *scale = ocl_chain_new_buffer (chain, one.size_bytes);

  ocl_plane_call (chain, &call, 1, video->height, ocl_reads (ocl_chain_realize (chain, flow)),
      ocl_value (gint32, video->width), ocl_writes (sums));
  call.kernel = "flow_adapt";
  ocl_plane_call (chain, &call, 1, 1, ocl_reads (sums), ocl_value (gint32, video->width),
      ocl_value (gint32, video->height), ocl_value (gint32, last != flow),
      ocl_reads (ocl_chain_realize (chain, last)), ocl_writes (scale));
  next = ocl_chain_wrap (chain, &one, scale);
  ocl_chain_remember (chain, SLOT_SCALE, 1, next);
  return next;
}

void
flow_display (OclChain *chain, FlowDisplay display, double max_flow, OclFrame *flow)
{
  static const char *const functions[] = {
    [FLOW_DISPLAY_MIDDLEBURY] = "flow_middlebury",
    [FLOW_DISPLAY_IPOL] = "flow_ipol",
    [FLOW_DISPLAY_ARROWS] = "flow_arrows",
  };
  const OclGeometry *video = ocl_chain_get_geometry (chain);
  OclStage stage = {
    .kind = OCL_STAGE_RGB,
    .source = display_cl,
    .function = functions[display],
    .args = { ocl_place (), ocl_frame (flow),
        ocl_frame (max_flow > 0 ? flow : adapt_scale (chain, flow)),
        ocl_float (max_flow > 0 ? MAX (max_flow, 1e-6) : 0) },
  };

  if (display == FLOW_DISPLAY_ARROWS)
    stage.args[4] = ocl_int (MAX (video->height / CELLS_DOWN / CELL_UNIT * CELL_UNIT, LEAST_CELL));
  ocl_chain_add (chain, &stage);
}
