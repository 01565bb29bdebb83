/* Scales and converts a frame into a rectangle of a canvas, over what is there. */
#include "paint.h"

#include "opencl/ops/alpha.h"

#include "layer.cl.h"

gboolean
paint_intersect (OclRectangle a, OclRectangle b, OclRectangle *both)
{
  gint left = MAX (a.x, b.x), right = MIN (a.x + a.width, b.x + b.width);
  gint top = MAX (a.y, b.y), bottom = MIN (a.y + a.height, b.y + b.height);

  if (both)
    *both = (OclRectangle){ left, top, right - left, bottom - top };
  return left < right && top < bottom;
}

OclResampler *
paint_make_resampler (
    const GstCLConversion *conversion, OclResampleMethod method, OclRectangle place)
{
  OclResampling resampling = gst_cl_conversion_get_resampling (conversion, method, place);

  resampling.borders = FALSE;
  resampling.weighted = ocl_format_has_alpha (&conversion->from.geometry.format);
  return ocl_resampler_new (&resampling);
}

void
paint (OclChain *chain, OclBuffer *canvas, OclFrame *frame, const GstCLConversion *conversion,
    const OclResampler *resampler, double opacity)
{
  OclStage stage =
      gst_cl_conversion_get_scaled_stage (conversion, resampler, chain, layer_cl, "paint_layer");

  ocl_stage_add_arg (&stage, ocl_float (opacity));
  ocl_stage_add_arg (&stage, ocl_canvas ());
  ocl_chain_paint (chain, canvas, frame, &stage);
}
