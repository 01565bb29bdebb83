/* clgamma: y^(1/gamma) on luma. Above 1 brightens, as in GStreamer's `gamma`. */
#include "elements/elements.h"

#include "gamma.cl.h"

typedef struct {
  double gamma;
} Settings;

static const GstCLProperty properties[] = {
  { "gamma", "Above 1 brightens, below 1 darkens", GST_CL_DOUBLE (Settings, gamma), .min = 0.01,
      .max = 10, .initial = 1 },
  { NULL },
};

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  OclStage stage = {
    .kind = OCL_STAGE_LUMA,
    .source = gamma_cl,
    .function = "gamma_curve",
    .args = { ocl_float (1 / settings->gamma) },
    .neutral = settings->gamma == 1,
  };

  ocl_chain_add (chain, &stage);
}

const GstCLFilterInfo gst_cl_gamma = {
  .name = "clgamma",
  .title = "OpenCL gamma",
  .summary = "Adjusts the gamma of luma",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .scales = TRUE,
};
