/* cldiff: grey of abs (y (t) - y (t - delay)). */
#include "elements/elements.h"

#include "diff.cl.h"

typedef struct {
  int delay;
} Settings;

static const GstCLProperty properties[] = {
  { "delay", "How many frames back the other frame is", GST_CL_INT (Settings, delay), .min = 1,
      .max = OCL_MAX_DEPTH, .initial = 1 },
  { NULL },
};

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  const GPtrArray *past = ocl_chain_get_past (chain, settings->delay);
  OclStage stage = {
    .kind = OCL_STAGE_GREY,
    .source = diff_cl,
    .function = "diff_luma",
    .args = { ocl_place (), ocl_frame (past->pdata[settings->delay - 1]) },
  };

  ocl_chain_set_reach (chain, 0);
  ocl_chain_add (chain, &stage);
}

const GstCLFilterInfo gst_cl_diff = {
  .name = "cldiff",
  .title = "OpenCL frame difference",
  .summary = "Shows how much luma has changed since an earlier frame",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .scales = TRUE,
};
