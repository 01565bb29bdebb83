/* Planes of floats for the kernels that follow motion. */
#include "planes.h"

#include "opencl/ops/alpha.h"

#include "floats.cl.h"
#include "stack.cl.h"
#include "weighted.cl.h"

OclGeometry
fields_get_float_geometry (const OclFrame *frame)
{
  OclGeometry geometry = *ocl_frame_get_geometry (frame);

  ocl_geometry_lay_out (&geometry, sizeof (float));
  return geometry;
}

OclPlanes
fields_get_planes (OclChain *chain, OclFrame *frame)
{
  return (OclPlanes){ *ocl_frame_get_geometry (frame), ocl_chain_realize (chain, frame) };
}

OclFrame *
fields_unpack (OclChain *chain, OclFrame *frame)
{
  OclGeometry geometry = fields_get_float_geometry (frame);

  return ocl_chain_apply (chain, frame,
      &(OclStage){
          OCL_STAGE_COMPONENT, .source = floats_cl, .function = "to_floats", .output = &geometry });
}

static OclFrame *
weigh (OclChain *chain, OclFrame *frame, gboolean only_alpha)
{
  OclGeometry geometry = fields_get_float_geometry (frame);

  return ocl_chain_apply (chain, frame,
      &(OclStage){ OCL_STAGE_COMPONENT, ocl_alpha_get_library (), weighted_cl, "to_weighted_floats",
          .args = { ocl_place (), ocl_input (), ocl_int (only_alpha) }, .output = &geometry });
}

OclFrame *
fields_unpack_weighted (OclChain *chain, OclFrame *frame)
{
  return ocl_format_has_alpha (&ocl_frame_get_geometry (frame)->format)
      ? weigh (chain, frame, FALSE)
      : fields_unpack (chain, frame);
}

OclFrame *
fields_unpack_opacity (OclChain *chain, OclFrame *frame)
{
  return weigh (chain, frame, TRUE);
}

OclFrame *
fields_unpack_luma (OclChain *chain, OclFrame *frame)
{
  const OclGeometry *video = ocl_frame_get_geometry (frame);
  OclGeometry geometry = ocl_flow_get_float_geometry (video, video->width, video->height);

  ocl_geometry_lay_out (&geometry, sizeof (float));
  return ocl_chain_apply (chain, frame,
      &(OclStage){ OCL_STAGE_COMPONENT, .source = floats_cl, .function = "luma_to_floats",
          .args = { ocl_place (), ocl_input () }, .output = &geometry });
}

OclFrame *
fields_pack (OclChain *chain, OclFrame *model, const OclPlanes *planes)
{
  return ocl_chain_apply (chain, ocl_planes_wrap (chain, planes),
      &(OclStage){ OCL_STAGE_COMPONENT, .source = floats_cl, .function = "from_floats",
          .output = ocl_frame_get_geometry (model) });
}

void
fields_call_with (OclChain *chain, const char *source, const char *kernel, gint width, gint height,
    const OclKernelArg *args)
{
  OclCall call = ocl_flow_describe_call (chain, ocl_join_sources (stack_cl, source), kernel,
      &(OclPlane){ .sample_bytes = sizeof (float) });

  ocl_plane_call_with (
      chain, &call, ocl_count_pieces (width, ocl_flow_get_lanes (chain)), height, args);
}

OclPlane
fields_new_stack (OclChain *chain, gint width, gint height, gint count)
{
  OclPlanes one = { ocl_flow_get_float_geometry (ocl_chain_get_geometry (chain), width, height) };

  ocl_geometry_lay_out (&one.geometry, sizeof (float));
  one.buffer = ocl_chain_new_buffer (chain, one.geometry.size_bytes * count);
  return ocl_planes_get (&one, 0);
}

OclPlane
fields_blur_rows (OclChain *chain, const char *source, const OclPlane *stack, gint count)
{
  const OclPlaneExtent *one = &stack->extent;
  OclPlane blurred = fields_new_stack (chain, one->width, one->height, count);

  fields_call (chain, source, "blur_rows", one->width, one->height, ocl_reads_plane (stack),
      ocl_value (gint32, count), ocl_writes (blurred.buffer));
  return blurred;
}
