/* Colour weighted by alpha, for the filters that mix neighbouring pixels. */
#include "alpha.h"

#include "alpha.cl.h"
#include "weigh.cl.h"

const char *
ocl_alpha_get_library (void)
{
  return alpha_cl;
}

static OclPlanes
make_planes (OclChain *chain, guint components, gboolean only_alpha, double scale)
{
  OclPlanes planes = { *ocl_chain_get_geometry (chain) };
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .library = alpha_cl,
    .source = weigh_cl,
    .function = "weigh",
    .args = { ocl_place (), ocl_input (), ocl_float (scale) },
    .constants = { { "ONLY_ALPHA", only_alpha } },
    .output = &planes.geometry,
  };

  planes.geometry.format.n_components = components;
  ocl_geometry_lay_out (&planes.geometry, sizeof (float));
  planes.buffer = ocl_chain_realize (chain, ocl_chain_branch (chain, &stage));
  return planes;
}

OclPlanes
ocl_planes_of_weighted_colour (OclChain *chain, double scale)
{
  gint top = (1 << ocl_chain_get_geometry (chain)->format.depth) - 1;

  return make_planes (chain, OCL_ALPHA, FALSE, scale / top);
}

OclPlanes
ocl_planes_of_opacity (OclChain *chain, double scale)
{
  return make_planes (chain,
      1 + ocl_format_needs_chroma_alpha (&ocl_chain_get_geometry (chain)->format), TRUE, scale);
}
