/* Frames of any format as RGBA, for users' code. */
#include "rgba.h"

#include "recode.cl.h"
#include "rgba.cl.h"

const char *
rgba_make_library (const char *more)
{
  return ocl_join_sources (rgba_cl, more);
}

OclGeometry
rgba_make_geometry (gint width, gint height, gint fields, guint depth)
{
  guint8 bytes = depth / 8, step = 4 * bytes;

  return (OclGeometry){
    .format = { 4, TRUE, depth, bytes, .offset = { 0, bytes, 2 * bytes, 3 * bytes },
        .step = { step, step, step, step } },
    .colour = { TRUE, 0.299F, 0.114F },
    .width = width,
    .height = height,
    .fields = fields,
    .planes = { { 0, width * step, height } },
    .size_bytes = (guint64) width * step * height,
  };
}

OclFrame *
rgba_convert (OclChain *chain, OclFrame *frame, const OclGeometry *geometry)
{
  OclStage stage = {
    .kind = OCL_STAGE_BLOCK,
    .library = rgba_cl,
    .source = recode_cl,
    .function = "recode",
    .args = { ocl_from (), ocl_to () },
    .output = geometry,
  };

  if (ocl_geometry_equal (ocl_frame_get_geometry (frame), geometry))
    return frame;
  return ocl_chain_apply (chain, frame, &stage);
}
