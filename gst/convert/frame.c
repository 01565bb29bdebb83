/* Converts a single frame between two caps, for an element that does not usually convert. */
#include "frame.h"

#include "opencl/chain/cycle.h"

OclFrame *
gst_cl_convert_frame (OclFrame *frame, const GstCLSide *from, const GstCLSide *to, GError **error)
{
  g_autoptr (GstCLConversion) conversion = gst_cl_conversion_new (from, to, 0, TRUE, error);
  g_autoptr (OclResampler) resampler = NULL;
  g_autoptr (OclChain) chain = ocl_chain_new ();
  g_auto (OclOutcome) outcome = { NULL };
  OclResampling how;
  OclStage stage;

  if (!conversion)
    return NULL;
  how = gst_cl_conversion_get_resampling (
      conversion, OCL_RESAMPLE_BILINEAR, (OclRectangle){ 0, 0, to->info.width, to->info.height });
  resampler = ocl_resampler_new (&how);
  ocl_chain_begin (chain, &(OclChainInput){ frame });
  stage = gst_cl_conversion_get_scaled_stage (conversion, resampler, chain, "", "convert_scaled");
  ocl_chain_add (chain, &stage);
  return ocl_chain_end (chain, &outcome, error) ? ocl_frame_ref (outcome.frame) : NULL;
}
