/* clonoff: the retina's centre-surround ganglion cells, as a difference of Gaussians of luma. */
#include "elements/elements.h"

#include "onoff.cl.h"
#include "opencl/ops/gaussian.h"

enum { POLARITY_ON, POLARITY_OFF, POLARITY_BOTH };

typedef struct {
  double center, surround, gain;
  int polarity;
} Settings;

static const GEnumValue polarities[] = {
  { POLARITY_ON, "Bright where the centre is brighter than its surround", "on" },
  { POLARITY_OFF, "Bright where the centre is darker than its surround", "off" },
  { POLARITY_BOTH, "The signed difference, about mid grey", "both" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "center", "The centre's standard deviation, in pixels", GST_CL_DOUBLE (Settings, center),
      .unit = GST_CL_UNIT_PIXELS, .max = 64, .initial = 1 },
  { "surround", "The surround's standard deviation, in pixels", GST_CL_DOUBLE (Settings, surround),
      .unit = GST_CL_UNIT_PIXELS, .max = 64, .initial = 3 },
  { "gain", "Multiplies the difference", GST_CL_DOUBLE (Settings, gain), .max = 100, .initial = 4 },
  { "polarity", "Which cells to show", GST_CL_ENUM (Settings, polarity, polarities) },
  { NULL },
};

static void
add_tiled (OclChain *chain, const Settings *settings, OclArg gain, OclArg rest)
{
  gint center = ocl_gaussian_get_tile_radius (settings->center);
  gint surround = ocl_gaussian_get_tile_radius (settings->surround);
  OclStage stage = {
    .kind = OCL_STAGE_GREY,
    .source = onoff_cl,
    .function = "onoff",
    .args = { ocl_place (), ocl_input (), ocl_gaussian_get_arg (settings->center),
        ocl_gaussian_get_arg (settings->surround), gain, rest },
    .constants = { { "TILED", TRUE }, { "CENTER_RADIUS", center },
        { "SURROUND_RADIUS", surround } },
    .tiling = { "onoff_down", MAX (center, surround), 2, { 0, 0 } },
    .reads_sparingly = TRUE,
  };

  ocl_chain_add (chain, &stage);
}

/* Returns luma, blurred down its columns. */
static OclFrame *
blur_down (OclChain *chain, GBytes *table, double sigma)
{
  OclGeometry floats = *ocl_chain_get_geometry (chain);
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .library = ocl_gaussian_get_library (),
    .source = onoff_cl,
    .function = "onoff_wide_down",
    .args = { ocl_place (), ocl_input (), ocl_floats (table),
        ocl_int (ocl_gaussian_get_radius (sigma)) },
    .constants = { { "TILED", FALSE } },
    .output = &floats,
  };

  floats.format.n_components = 1;
  floats.format.is_rgb = FALSE;
  ocl_geometry_lay_out (&floats, sizeof (float));
  return ocl_chain_branch (chain, &stage);
}

static void
add_wide (OclChain *chain, const Settings *settings, OclArg gain, OclArg rest)
{
  g_autoptr (GBytes) center = ocl_gaussian_get_table (settings->center);
  g_autoptr (GBytes) surround = ocl_gaussian_get_table (settings->surround);
  OclFrame *center_sums = blur_down (chain, center, settings->center);
  OclFrame *surround_sums = blur_down (chain, surround, settings->surround);
  OclStage stage = {
    .kind = OCL_STAGE_GREY,
    .library = ocl_gaussian_get_library (),
    .source = onoff_cl,
    .function = "onoff_wide",
    .args = { ocl_place (), ocl_frame (center_sums), ocl_floats (center),
        ocl_int (ocl_gaussian_get_radius (settings->center)), ocl_frame (surround_sums),
        ocl_floats (surround), ocl_int (ocl_gaussian_get_radius (settings->surround)), gain, rest },
    .constants = { { "TILED", FALSE } },
  };

  ocl_chain_add (chain, &stage);
}

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  double widest = MAX (settings->center, settings->surround);
  OclArg gain = ocl_float (settings->polarity == POLARITY_OFF ? -settings->gain : settings->gain);
  OclArg rest = ocl_float (settings->polarity == POLARITY_BOTH ? 0.5 : 0);

  ocl_chain_set_reach (chain, ocl_gaussian_get_radius (widest));
  if (ocl_gaussian_get_tile_radius (widest))
    add_tiled (chain, settings, gain, rest);
  else
    add_wide (chain, settings, gain, rest);
}

const GstCLFilterInfo gst_cl_onoff = {
  .name = "clonoff",
  .title = "OpenCL on-off cells",
  .summary = "Shows local contrast, as the retina's centre-surround cells do",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .scales = TRUE,
};
