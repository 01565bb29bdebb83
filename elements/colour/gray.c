/* clgray: keeps luma and drops the colour. */
#include "elements/elements.h"

#include "gray.cl.h"

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  OclStage stage = { .kind = OCL_STAGE_GREY, .source = gray_cl, .function = "gray_luma" };

  ocl_chain_add (chain, &stage);
}

const GstCLFilterInfo gst_cl_gray = {
  .name = "clgray",
  .title = "OpenCL grey",
  .summary = "Removes the colour from a picture",
  .describe = describe,
  .scales = TRUE,
};
