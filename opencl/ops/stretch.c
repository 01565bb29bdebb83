/* Gives a frame another size by the nearest sample. */
#include "stretch.h"

#include "opencl/chain/cycle.h"

#include "stretch.cl.h"

OclFrame *
ocl_frame_stretch (OclFrame *frame, const OclGeometry *geometry, GError **error)
{
  g_autoptr (OclChain) chain = ocl_chain_new ();
  g_auto (OclOutcome) outcome = { NULL };
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .source = stretch_cl,
    .function = "stretch",
    .args = { ocl_place (), ocl_input (), ocl_to () },
    .output = geometry,
  };

  ocl_chain_begin (chain, &(OclChainInput){ frame });
  ocl_chain_add (chain, &stage);
  return ocl_chain_end (chain, &outcome, error) ? ocl_frame_ref (outcome.frame) : NULL;
}
