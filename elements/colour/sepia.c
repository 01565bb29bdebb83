/* clsepia: the sepia matrix on RGB, mixed with the input. */
#include "elements/elements.h"

#include "sepia.cl.h"

typedef struct {
  double amount;
} Settings;

static const GstCLProperty properties[] = {
  { "amount", "0 is the input, 1 is full sepia", GST_CL_DOUBLE (Settings, amount), .max = 1,
      .initial = 1 },
  { NULL },
};

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  OclStage stage = {
    .kind = OCL_STAGE_RGB,
    .source = sepia_cl,
    .function = "sepia_tone",
    .args = { ocl_float (settings->amount) },
    .neutral = settings->amount == 0,
  };

  ocl_chain_add (chain, &stage);
}

const GstCLFilterInfo gst_cl_sepia = {
  .name = "clsepia",
  .title = "OpenCL sepia",
  .summary = "Tones a picture like an old photograph",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .scales = TRUE,
};
