/* The planes and maps that cldenoise works on, and the program that works on them. */
#include "denoise.h"

#include "opencl/ops/invisible.h"

#include "common.cl.h"
#include "compare.cl.h"
#include "mix.cl.h"
#include "noise.cl.h"
#include "planes.cl.h"
#include "shrink.cl.h"

enum { GROUP_ITEMS = 64 };

/* The farthest that two samples of one block of the DCT lie apart. */
enum { BLOCK_REACH = 7 };

OclPlanes
denoise_load (OclChain *chain, OclFrame *frame)
{
  OclPlanes planes = { *ocl_frame_get_geometry (frame) };
  OclStage stage = {
    .kind = OCL_STAGE_BLOCK,
    .source = planes_cl,
    .function = "denoise_load",
    .args = { ocl_from () },
    .output = &planes.geometry,
  };

  planes.geometry.format.n_components = MIN (planes.geometry.format.n_components, OCL_ALPHA);
  planes.geometry.format.depth = 8;
  planes.geometry.format.is_rgb = FALSE;
  ocl_geometry_lay_out (&planes.geometry, sizeof (float));
  planes.buffer = ocl_chain_realize (
      chain, ocl_chain_apply (chain, ocl_invisible_cover (chain, frame, BLOCK_REACH, 1), &stage));
  return planes;
}

void
denoise_store (OclChain *chain, const OclPlanes *planes)
{
  OclFrame *input = ocl_chain_get_frame (chain);
  OclFrame *stored = ocl_chain_branch (chain,
      &(OclStage){
          .kind = OCL_STAGE_COMPONENT,
          .source = planes_cl,
          .function = "denoise_store",
          .args = { ocl_place (), ocl_from (), ocl_frame (ocl_planes_wrap (chain, planes)) },
      });

  ocl_chain_set_frame (chain, ocl_invisible_uncover (chain, stored, input));
}

OclPlanes
denoise_new_planes (OclChain *chain, const OclPlanes *model)
{
  return ocl_planes_new (chain, model, sizeof (float));
}

OclPlanes
denoise_new_map (OclChain *chain, const OclPlanes *model, gint floats)
{
  const OclGeometry *video = &model->geometry;
  gint rows = 2 * video->fields; /* each field gets whole cells */
  OclPlanes map = { { .format = { .n_components = 1, .depth = 8, .sub_x = { 1 }, .sub_y = { 1 } },
      .width = ocl_count_pieces (video->width, 2) * 2 * floats,
      .height = ocl_count_pieces (video->height, rows) * rows,
      .fields = video->fields } };

  ocl_geometry_lay_out (&map.geometry, sizeof (float));
  map.buffer = ocl_chain_new_buffer (chain, map.geometry.size_bytes);
  return map;
}

OclPlanes
denoise_unwrap (OclChain *chain, OclFrame *frame)
{
  return (OclPlanes){ *ocl_frame_get_geometry (frame), ocl_chain_realize (chain, frame) };
}

DenoiseComponent
denoise_get_component (const OclPlanes *planes, guint index)
{
  const OclGeometry *geometry = &planes->geometry;
  guint c = index / geometry->fields;

  return (DenoiseComponent){ ocl_planes_get (planes, index).extent, (gint32) index,
    geometry->format.sub_x[c], geometry->format.sub_y[c] };
}

void
denoise_launch_with (
    OclChain *chain, const char *kernel, gint groups, gint rows, const OclKernelArg *args)
{
  OclCall call = ocl_plane_describe_call (chain,
      ocl_join_sources (common_cl, noise_cl, compare_cl, mix_cl, shrink_cl), kernel,
      &(OclPlane){ .sample_bytes = sizeof (float) }, 1, GROUP_ITEMS);

  call.constants[3] = OCL_FLOW_CUT_CONSTANT;
  ocl_plane_call_with (chain, &call, groups * call.group[0], rows, args);
}
