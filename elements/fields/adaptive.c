/* Motion-adaptive deinterlacing of one field. adaptive.cl has the method. */
#include "fields.h"

#include "opencl/ops/invisible.h"

#include "adaptive.cl.h"
#include "deinterlace.cl.h"

const char *
fields_get_library (void)
{
  return adaptive_cl;
}

OclFrame *
fields_fill_adaptively (
    OclChain *chain, GstCLWindow *window, gint position, const OclGeometry *output)
{
  Field field = fields_get (window, position);
  FieldSources sources = fields_find_sources (window, position, window->first, window->last);
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .library = adaptive_cl,
    .source = deinterlace_cl,
    .function = "deinterlace",
    .args = { ocl_place (), ocl_input (), [6] = ocl_int (field.parity), ocl_int (sources.alone) },
    .output = output,
  };
  OclFrame *filled;

  for (guint i = 0; i < G_N_ELEMENTS (sources.offsets); i++)
    stage.args[2 + i] = ocl_frame (fields_get_covered (chain, window, sources.offsets[i]));
  filled = ocl_chain_apply (chain, fields_get_covered (chain, window, field.offset), &stage);
  return output ? filled : ocl_invisible_uncover (chain, filled, field.frame);
}
