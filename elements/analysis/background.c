/* clbackground: learns a still scene's luma, and shows in white what differs from it. */
#include "elements/elements.h"

#include "background.cl.h"
#include "opencl/ops/alpha.h"

#include <math.h>

/* Two counts of up to this share one float of the model. */
enum { MAX_SUPPORT = 4000 };

typedef struct {
  double rate, threshold;
} Settings;

static const GstCLProperty properties[] = {
  { "rate", "How fast the background learns; what stands still for 1 / rate frames joins it",
      GST_CL_DOUBLE (Settings, rate), .min = 1.0 / MAX_SUPPORT, .max = 1, .initial = 0.01 },
  { "threshold", "Differences of luma up to this are background, however little noise there is",
      GST_CL_DOUBLE (Settings, threshold), .max = 1, .initial = 0.06 },
  { NULL },
};

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  OclFrame *input = ocl_chain_get_frame (chain);
  OclGeometry picture = *ocl_chain_get_geometry (chain), floats = picture;
  OclFrame *blank, *model;

  floats.format = (OclFormat){ .n_components = 4, .depth = 8 };
  ocl_geometry_lay_out (&floats, sizeof (float));
  /* The first frame reads a model too, so that it needs no kernel of its own, but uses none of it.
   */
  blank = ocl_chain_wrap (chain, &floats, ocl_chain_new_buffer (chain, floats.size_bytes));
  model = ocl_chain_recall (chain, 0, 1, blank)->pdata[0];
  ocl_chain_add (chain,
      &(OclStage){ OCL_STAGE_BLOCK, .source = background_cl, .function = "learn_background",
          .args = { ocl_from (), ocl_frame (model), ocl_int (model == blank),
              ocl_float (round (1 / settings->rate)), ocl_float (settings->threshold) },
          .output = &floats });
  ocl_chain_remember (chain, 0, 1, ocl_chain_get_frame (chain));
  ocl_chain_add (chain,
      &(OclStage){ OCL_STAGE_BLOCK, .source = background_cl, .function = "show_foreground",
          .args = { ocl_to (),
              ocl_format_has_alpha (&picture.format) ? ocl_frame (input) : ocl_to () },
          .output = &picture });
}

const GstCLFilterInfo gst_cl_background = {
  .name = "clbackground",
  .title = "OpenCL background subtraction",
  .summary = "Shows in white what differs from a learnt background",
  .klass = "Filter/Analyzer/Video",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .scales = TRUE,
};
