/* clsobel: shows the size of luma's 3x3 gradient, in grey. */
#include "elements/elements.h"

#include "sobel.cl.h"

enum { DIRECTION_BOTH, DIRECTION_X, DIRECTION_Y };

typedef struct {
  double scale;
  int direction;
} Settings;

static const GEnumValue directions[] = {
  { DIRECTION_BOTH, "The gradient's length", "both" },
  { DIRECTION_X, "Its horizontal part, which shows vertical edges", "x" },
  { DIRECTION_Y, "Its vertical part, which shows horizontal edges", "y" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "scale", "Multiplies the gradient; at 0.25 a step from black to white gives white",
      GST_CL_DOUBLE (Settings, scale), .max = 100, .initial = 0.25 },
  { "direction", "What to show of the gradient", GST_CL_ENUM (Settings, direction, directions) },
  { NULL },
};

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  OclStage stage = {
    .kind = OCL_STAGE_GREY,
    .source = sobel_cl,
    .function = "sobel",
    .args = { ocl_place (), ocl_input (),
        ocl_float (settings->direction == DIRECTION_Y ? 0 : settings->scale),
        ocl_float (settings->direction == DIRECTION_X ? 0 : settings->scale) },
    .reads_sparingly = TRUE,
  };

  ocl_chain_set_reach (chain, 1);
  ocl_chain_add (chain, &stage);
}

const GstCLFilterInfo gst_cl_sobel = {
  .name = "clsobel",
  .title = "OpenCL Sobel",
  .summary = "Shows the strength of a picture's edges",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .scales = TRUE,
};
