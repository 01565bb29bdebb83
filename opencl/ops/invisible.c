/* Keeps the colour of invisible pixels out of a filter. */
#include "invisible.h"

#include "alpha.h"

#include "invisible.cl.h"

OclFrame *
ocl_invisible_cover (OclChain *chain, OclFrame *frame, gint reach, gint row_step)
{
  OclStage stage = { OCL_STAGE_COMPONENT, ocl_alpha_get_library (), invisible_cl, "cover_invisible",
    .args = { ocl_place (), ocl_input (), ocl_int (reach), ocl_int (row_step) } };

  return ocl_format_has_alpha (&ocl_frame_get_geometry (frame)->format)
      ? ocl_chain_apply (chain, frame, &stage)
      : frame;
}

OclFrame *
ocl_invisible_uncover (OclChain *chain, OclFrame *filtered, OclFrame *plain)
{
  OclStage stage = { OCL_STAGE_COMPONENT, ocl_alpha_get_library (), invisible_cl,
    "uncover_invisible", .args = { ocl_place (), ocl_frame (filtered) } };

  return ocl_format_has_alpha (&ocl_frame_get_geometry (filtered)->format)
      ? ocl_chain_apply (chain, plain, &stage)
      : filtered;
}
