/* clhistory: gives each buffer its predecessors, by reference. */
#include "elements/elements.h"

#include "gst/memory/history-meta.h"

typedef struct {
  int depth;
} Settings;

static const GstCLProperty properties[] = {
  { "depth", "How many earlier frames each buffer carries", GST_CL_INT (Settings, depth), .min = 1,
      .max = OCL_MAX_DEPTH, .initial = 1 },
  { NULL },
};

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  ocl_chain_get_past (chain, ((const Settings *) snapshot)->depth);
}

static void
attach (GstBuffer *output, const OclOutcome *outcome)
{
  gst_cl_history_meta_set (output, outcome->frame, outcome->past);
}

const GstCLFilterInfo gst_cl_history = {
  .name = "clhistory",
  .title = "OpenCL frame history",
  .summary = "Lets each frame carry the ones before it, on the device",
  .klass = "Filter/Video",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .attach = attach,
  /* A frame that the next filter skips is still the predecessor of the one after it. */
  .keeps_late_frames = TRUE,
};
