/* cllaplace: sharpens luma by its Laplacian, or shows the Laplacian's size. */
#include "elements/elements.h"

#include "laplace.cl.h"

enum { MODE_SHARPEN, MODE_EDGES };

typedef struct {
  double strength;
  int mode;
} Settings;

static const GEnumValue modes[] = {
  { MODE_SHARPEN, "Add the Laplacian to luma", "sharpen" },
  { MODE_EDGES, "Show the size of the Laplacian, in grey", "edges" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "strength", "Multiplies the Laplacian", GST_CL_DOUBLE (Settings, strength), .max = 10,
      .initial = 0.5 },
  { "mode", "What to make of the Laplacian", GST_CL_ENUM (Settings, mode, modes) },
  { NULL },
};

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  gboolean edges = settings->mode == MODE_EDGES;
  OclStage stage = {
    .kind = edges ? OCL_STAGE_GREY : OCL_STAGE_LUMA,
    .source = laplace_cl,
    .function = edges ? "laplace_edges" : "laplace_sharpen",
    .args = { ocl_place (), ocl_input (), ocl_float (settings->strength) },
    .reads_sparingly = TRUE,
    .neutral = !edges && settings->strength == 0,
  };

  ocl_chain_set_reach (chain, 1);
  ocl_chain_add (chain, &stage);
}

const GstCLFilterInfo gst_cl_laplace = {
  .name = "cllaplace",
  .title = "OpenCL Laplacian",
  .summary = "Sharpens a picture, or shows its edges",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .scales = TRUE,
};
