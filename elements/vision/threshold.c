/* clthreshold: white where luma is above a level, and black elsewhere. */
#include "elements/elements.h"

#include "threshold.cl.h"

/* Above luma's rounding error and below one code, so that a code equal to the level stays black. */
#define MARGIN 1e-6

typedef struct {
  double level;
  gboolean invert;
} Settings;

static const GstCLProperty properties[] = {
  { "level", "Luma above this becomes white", GST_CL_DOUBLE (Settings, level), .max = 1,
      .initial = 0.5 },
  { "invert", "Swaps black and white", GST_CL_BOOLEAN (Settings, invert) },
  { NULL },
};

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  OclStage stage = {
    .kind = OCL_STAGE_GREY,
    .source = threshold_cl,
    .function = "threshold",
    .args = { ocl_float (settings->level + MARGIN), ocl_float (!settings->invert),
        ocl_float (!!settings->invert) },
  };

  ocl_chain_add (chain, &stage);
}

const GstCLFilterInfo gst_cl_threshold = {
  .name = "clthreshold",
  .title = "OpenCL threshold",
  .summary = "Makes a black and white mask of a picture",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .scales = TRUE,
};
