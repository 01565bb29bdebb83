/* clunsharp: sharpens luma by its difference from a Gaussian of itself. */
#include "elements/elements.h"

#include "opencl/ops/alpha.h"
#include "opencl/ops/gaussian.h"
#include "unsharp.cl.h"

typedef struct {
  double sigma, amount, threshold;
} Settings;

static const GstCLProperty properties[] = {
  { "sigma", "The Gaussian's standard deviation, in pixels", GST_CL_DOUBLE (Settings, sigma),
      .unit = GST_CL_UNIT_PIXELS, .max = 64, .initial = 1 },
  { "amount", "Multiplies the difference from the Gaussian", GST_CL_DOUBLE (Settings, amount),
      .max = 10, .initial = 0.5 },
  { "threshold", "Leaves differences below this alone, such as noise",
      GST_CL_DOUBLE (Settings, threshold), .max = 1 },
  { NULL },
};

static void
add_tiled (OclChain *chain, const Settings *settings, double sigma)
{
  OclStage stage = {
    .kind = OCL_STAGE_LUMA,
    .library = ocl_alpha_get_library (),
    .source = unsharp_cl,
    .function = "unsharp",
    .args = { ocl_place (), ocl_input (), ocl_gaussian_get_arg (sigma),
        ocl_float (settings->amount), ocl_float (settings->threshold) },
    .constants = { { "TILED", TRUE } },
    .tiling = { "unsharp_down", ocl_gaussian_get_tile_radius (sigma),
        1 + ocl_format_has_alpha (&ocl_chain_get_geometry (chain)->format), { 0, OCL_ALPHA } },
    .reads_sparingly = TRUE,
    .neutral = sigma == 0,
  };

  ocl_chain_add (chain, &stage);
}

static void
add_wide (OclChain *chain, const Settings *settings)
{
  g_autoptr (GBytes) weights = ocl_gaussian_get_table (settings->sigma);
  OclArg radius = ocl_int (ocl_gaussian_get_radius (settings->sigma));
  OclGeometry floats = *ocl_chain_get_geometry (chain);
  OclStage down = {
    .kind = OCL_STAGE_COMPONENT,
    .library = ocl_join_sources (ocl_alpha_get_library (), ocl_gaussian_get_library ()),
    .source = unsharp_cl,
    .function = "unsharp_wide_down",
    .args = { ocl_place (), ocl_input (), ocl_floats (weights), radius },
    .constants = { { "TILED", FALSE } },
    .output = &floats,
  };

  floats.format =
      (OclFormat){ 1 + ocl_format_has_alpha (&floats.format), .depth = floats.format.depth };
  ocl_geometry_lay_out (&floats, sizeof (float));
  ocl_chain_add (chain,
      &(OclStage){ OCL_STAGE_LUMA, down.library, unsharp_cl, "unsharp_wide",
          { ocl_place (), ocl_frame (ocl_chain_branch (chain, &down)), ocl_floats (weights), radius,
              ocl_float (settings->amount), ocl_float (settings->threshold) },
          { { "TILED", FALSE } } });
}

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  double sigma = settings->amount > 0 ? settings->sigma : 0;

  ocl_chain_set_reach (chain, ocl_gaussian_get_radius (sigma));
  if (ocl_gaussian_get_tile_radius (sigma))
    add_tiled (chain, settings, sigma);
  else
    add_wide (chain, settings);
}

const GstCLFilterInfo gst_cl_unsharp = {
  .name = "clunsharp",
  .title = "OpenCL unsharp mask",
  .summary = "Sharpens details of a chosen size",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .scales = TRUE,
};
