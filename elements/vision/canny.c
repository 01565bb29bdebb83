/* clcanny: thin white edges, from Sobel's gradient of luma. */
#include "elements/elements.h"

#include "edges.h"

typedef struct {
  EdgeThresholds thresholds;
} Settings;

static const GstCLProperty properties[] = {
  EDGE_THRESHOLD_PROPERTIES (Settings, thresholds),
  { NULL },
};

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  OclPlanes luma = ocl_planes_of_luma (chain);

  edges_add (chain, &luma, NULL, ((const Settings *) snapshot)->thresholds);
}

const GstCLFilterInfo gst_cl_canny = {
  .name = "clcanny",
  .title = "OpenCL Canny edges",
  .summary = "Finds thin, connected edges",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .scales = TRUE,
};
