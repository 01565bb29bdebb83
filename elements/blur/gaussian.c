/* clgaussian: a normalised, sampled Gaussian of radius ceil(3 sigma) on every component. */
#include "elements/elements.h"

#include "gaussian.cl.h"
#include "opencl/ops/alpha.h"
#include "opencl/ops/gaussian.h"

typedef struct {
  double sigma;
} Settings;

static const GstCLProperty properties[] = {
  { "sigma", "The standard deviation, in pixels", GST_CL_DOUBLE (Settings, sigma),
      .unit = GST_CL_UNIT_PIXELS, .max = 64, .initial = 1 },
  { NULL },
};

static void
add_tiled (OclChain *chain, double sigma)
{
  const OclFormat *format = &ocl_chain_get_geometry (chain)->format;
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .library = ocl_alpha_get_library (),
    .source = gaussian_cl,
    .function = "gaussian",
    .args = { ocl_place (), ocl_input (), ocl_gaussian_get_arg (sigma),
        ocl_gaussian_get_arg (sigma / 2), ocl_gaussian_get_arg (sigma / 4) },
    .constants = { { "TILED", TRUE } },
    .tiling = { "gaussian_down", ocl_gaussian_get_tile_radius (sigma),
        format->n_components + ocl_format_needs_chroma_alpha (format), { 0, 1, 2, OCL_ALPHA, 1 } },
    .reads_sparingly = TRUE,
    .neutral = sigma == 0,
  };

  ocl_chain_add (chain, &stage);
}

static void
add_wide (OclChain *chain, double sigma)
{
  int radius = ocl_gaussian_get_radius (sigma);
  g_autoptr (GBytes) weights = ocl_gaussian_get_table (sigma);
  OclGeometry floats = *ocl_chain_get_geometry (chain);
  OclStage down = {
    .kind = OCL_STAGE_COMPONENT,
    .library = ocl_join_sources (ocl_alpha_get_library (), ocl_gaussian_get_library ()),
    .source = gaussian_cl,
    .function = "gaussian_wide_down",
    .args = { ocl_place (), ocl_input (), ocl_floats (weights), ocl_int (radius) },
    .constants = { { "TILED", FALSE }, { "ONLY_ALPHA", FALSE } },
    .output = &floats,
  };
  OclStage along = down;
  OclFrame *sums, *alpha;

  ocl_geometry_lay_out (&floats, sizeof (float));
  sums = alpha = ocl_chain_branch (chain, &down);
  if (ocl_format_needs_chroma_alpha (&floats.format)) {
    down.constants[1].value = TRUE;
    alpha = ocl_chain_branch (chain, &down);
  }

  along.function = "gaussian_wide";
  along.output = NULL;
  along.args[1] = ocl_frame (sums);
  along.args[2] = ocl_frame (alpha);
  along.args[3] = ocl_floats (weights);
  along.args[4] = ocl_int (radius);
  ocl_chain_add (chain, &along);
}

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  double sigma = ((const Settings *) snapshot)->sigma;

  /* Subsampled chroma rounds its radius up to whole samples. */
  ocl_chain_set_reach (chain, GST_ROUND_UP_2 (ocl_gaussian_get_radius (sigma)));
  if (ocl_gaussian_get_tile_radius (sigma))
    add_tiled (chain, sigma);
  else
    add_wide (chain, sigma);
}

const GstCLFilterInfo gst_cl_gaussian = {
  .name = "clgaussian",
  .title = "OpenCL Gaussian blur",
  .summary = "Blurs a picture",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .scales = TRUE,
};
