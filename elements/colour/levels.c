/* cllevels: contrast * (y + brightness - pivot) + pivot on luma, and a factor on chroma. */
#include "elements/elements.h"

#include "levels.cl.h"

typedef struct {
  double brightness, contrast, pivot, saturation;
} Settings;

static const GstCLProperty properties[] = {
  { "brightness", "Added to luma, which runs from 0 to 1", GST_CL_DOUBLE (Settings, brightness),
      .min = -1, .max = 1 },
  { "contrast", "Multiplies luma's distance from the pivot", GST_CL_DOUBLE (Settings, contrast),
      .max = 10, .initial = 1 },
  { "pivot", "The luma that contrast leaves as it is", GST_CL_DOUBLE (Settings, pivot), .max = 1 },
  { "saturation", "Multiplies chroma", GST_CL_DOUBLE (Settings, saturation), .max = 4,
      .initial = 1 },
  { NULL },
};

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  double lift = settings->contrast * (settings->brightness - settings->pivot) + settings->pivot;
  OclStage curve = {
    .kind = OCL_STAGE_LUMA,
    .source = levels_cl,
    .function = "levels_curve",
    .args = { ocl_float (settings->contrast), ocl_float (lift) },
    .neutral = settings->brightness == 0 && settings->contrast == 1,
  };
  OclStage saturate = {
    .kind = OCL_STAGE_CHROMA,
    .source = levels_cl,
    .function = "levels_saturate",
    .args = { ocl_float (settings->saturation) },
    .neutral = settings->saturation == 1,
  };
  const OclFormat *format = &ocl_chain_get_geometry (chain)->format;

  /* RGB gets one stage for both, since saturation would magnify the rounding between two. */
  if (format->is_rgb) {
    OclStage both = {
      .kind = OCL_STAGE_BLOCK,
      .source = levels_cl,
      .function = "levels_rgb",
      .args = { ocl_from (), curve.args[0], curve.args[1], saturate.args[0] },
      .neutral = curve.neutral && saturate.neutral,
    };

    ocl_chain_add (chain, &both);
    return;
  }
  /* In YUV any order is right. The curve goes last, to share a table with a following curve. */
  if (format->n_components > 1)
    ocl_chain_add (chain, &saturate);
  ocl_chain_add (chain, &curve);
}

const GstCLFilterInfo gst_cl_levels = {
  .name = "cllevels",
  .title = "OpenCL levels",
  .summary = "Adjusts brightness, contrast and saturation",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .scales = TRUE,
};
