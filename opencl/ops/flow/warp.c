/* Warps planes by a flow, and joins flows. */
#include "warp.h"

#include "opencl/chain/cache.h"

#include "sample.cl.h"
#include "warp.cl.h"

enum { GPU_ITEMS = 128, CPU_LANES = 8 };

guint
ocl_flow_get_lanes (const OclChain *chain)
{
  return ocl_chain_get_limits (chain).gpu_shape ? 1 : CPU_LANES;
}

OclCall
ocl_flow_describe_call (
    const OclChain *chain, const char *source, const char *kernel, const OclPlane *input)
{
  OclCall call =
      ocl_plane_describe_call (chain, source, kernel, input, ocl_flow_get_lanes (chain), GPU_ITEMS);

  call.library = ocl_join_sources (call.library, sample_cl);
  return call;
}

OclFlowExtent
ocl_flow_get_extent (const OclFrame *flow, const OclPlanes *planes, guint index)
{
  const OclGeometry *pairs = ocl_frame_get_geometry (flow);
  gint width = pairs->width / 2, fields = pairs->fields, field = (gint) index % fields;
  gint sub_x = planes ? planes->geometry.format.sub_x[index / fields] : 0;
  gint sub_y = planes ? planes->geometry.format.sub_y[index / fields] : 0;

  return (OclFlowExtent){ field * width, fields * width, width,
    ocl_count_pieces (pairs->height - field, fields), sub_x, sub_y, 1.0f / (float) (1 << sub_x),
    1.0f / (float) (fields << sub_y) };
}

OclFrame *
ocl_flow_join (OclChain *chain, OclFrame *first, OclFrame *then)
{
  const OclGeometry *pairs = ocl_frame_get_geometry (first);
  OclCacheKey key = { first, then, "flow: joined" };
  OclFrame *known = ocl_chain_look_up (chain, &key);
  OclCall call = ocl_flow_describe_call (
      chain, warp_cl, "flow_join", &(OclPlane){ .sample_bytes = sizeof (float) });
  OclBuffer *joined;

  if (known)
    return known;
  joined = ocl_chain_new_buffer (chain, pairs->size_bytes);
  for (gint field = 0; field < pairs->fields; field++) {
    OclFlowExtent extent = ocl_flow_get_extent (first, NULL, field);

    ocl_plane_call (chain, &call, ocl_count_pieces (extent.width, ocl_flow_get_lanes (chain)),
        extent.height, ocl_reads_flow (chain, first, &extent),
        ocl_reads (ocl_chain_realize (chain, then)), ocl_writes (joined));
  }
  return ocl_chain_store (chain, &key, ocl_chain_wrap (chain, pairs, joined));
}

OclPlanes
ocl_flow_warp (OclChain *chain, const OclPlanes *planes, OclFrame *flow)
{
  OclPlanes warped = ocl_planes_new (chain, planes, sizeof (float));

  for (guint i = 0; i < ocl_planes_count (planes); i++) {
    OclPlane from = ocl_planes_get (planes, i), to = ocl_planes_get (&warped, i);
    OclFlowExtent extent = ocl_flow_get_extent (flow, planes, i);
    OclCall call = ocl_flow_describe_call (chain, warp_cl, "flow_warp", &from);

    ocl_plane_call (chain, &call, ocl_count_pieces (to.extent.width, ocl_flow_get_lanes (chain)),
        to.extent.height, ocl_reads_flow (chain, flow, &extent), ocl_reads_plane (&from),
        ocl_writes_plane (&to));
  }
  return warped;
}
