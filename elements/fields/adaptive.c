/* Motion-adaptive deinterlacing of one field. */
#include "fields.h"

#include "adaptive.cl.h"

OclFrame *
fields_fill_adaptively (OclChain *chain, const GstCLWindow *window, gint position)
{
  Field field = fields_get (window, position);
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .source = adaptive_cl,
    .function = "deinterlace",
    .args = { ocl_place (), ocl_input () },
  };
  gboolean alone = FALSE;
  guint arg = 2;

  /* At the ends of a run, the field on the other side stands in for a missing one. */
  for (gint distance = 1; distance <= 2; distance++) {
    gint parity = (field.parity + distance) % 2;
    OclFrame *before = fields_get_rows (window, position - distance, parity);
    OclFrame *after = fields_get_rows (window, position + distance, parity);

    alone |= !before && !after;
    stage.args[arg++] = ocl_frame (before ? before : after ? after : field.frame);
    stage.args[arg++] = ocl_frame (after ? after : before ? before : field.frame);
  }
  stage.args[arg++] = ocl_int (field.parity);
  stage.args[arg] = ocl_int (alone);
  return ocl_chain_apply (chain, field.frame, &stage);
}
