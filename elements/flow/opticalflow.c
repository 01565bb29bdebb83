/* clopticalflow: dense motion from the previous frame to this one, as a picture and as a meta. */
#include "elements/elements.h"
#include "display.h"

#include "gst/memory/memory.h"

#include "opencl/chain/history.h"
#include "opencl/ops/flow/flow.h"

#include <gst/opencl/opencl.h>

typedef struct {
  int method, quality;
  double alpha;
  int iterations, levels;
  double epsilon, max_flow;
  int display;
} Settings;

static const GEnumValue methods[] = {
  { OCL_FLOW_HORN_SCHUNCK, "Horn and Schunck at one scale, for motion of a pixel or two",
      "horn-schunck" },
  { OCL_FLOW_MULTISCALE, "Horn and Schunck from coarse to fine, with warping", "multiscale" },
  { OCL_FLOW_ROBUST, "Keeps the edges of objects, and bears changes of brightness", "robust" },
  { 0 },
};

static const GEnumValue qualities[] = {
  { OCL_FLOW_FAST, "The least time", "fast" },
  { OCL_FLOW_BALANCED, "Between the two", "balanced" },
  { OCL_FLOW_BEST, "The least error", "best" },
  { 0 },
};

static const GEnumValue displays[] = {
  { FLOW_DISPLAY_MIDDLEBURY, "The Middlebury colour wheel: rest is white", "middlebury" },
  { FLOW_DISPLAY_IPOL, "The IPOL colour wheel: rest is black", "ipol" },
  { FLOW_DISPLAY_ARROWS, "Arrows over the video", "arrows" },
  { FLOW_DISPLAY_NONE, "The video as it is", "none" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "method", "How to estimate the flow", GST_CL_ENUM (Settings, method, methods),
      .initial = OCL_FLOW_ROBUST },
  { "quality", "How much work the robust method does", GST_CL_ENUM (Settings, quality, qualities),
      .initial = OCL_FLOW_BALANCED },
  { "alpha", "Smoothness is weighted by the square of this (0 = the method's own)",
      GST_CL_DOUBLE (Settings, alpha), .max = 100 },
  { "iterations",
      "The most sweeps after each warp, or in all for horn-schunck (0 = the method's own)",
      GST_CL_INT (Settings, iterations), .max = 10000 },
  { "levels", "The most levels in the pyramid (0 = as many as fit)", GST_CL_INT (Settings, levels),
      .max = 16 },
  { "epsilon", "Sweeps stop once their RMS update is under this many pixels (0 = never)",
      GST_CL_DOUBLE (Settings, epsilon), .max = 100, .initial = 0.001 },
  { "max-flow",
      "The speed that fills the picture's scale, in pixels a frame (0 = follow the video)",
      GST_CL_DOUBLE (Settings, max_flow), .max = 65536 },
  { "display", "What the output shows", GST_CL_ENUM (Settings, display, displays) },
  { NULL },
};

/* With a smaller alpha the equations are too ill-conditioned for floats. */
#define LEAST_ALPHA 1e-4

static OclFlowParams
get_params (const Settings *settings)
{
  OclFlowParams params = ocl_flow_get_preset (settings->method, settings->quality);

  if (settings->alpha > 0)
    params.alpha = (float) MAX (settings->alpha, LEAST_ALPHA);
  if (settings->iterations > 0)
    params.sweeps = settings->iterations;
  if (settings->levels > 0)
    params.max_levels = MIN (params.max_levels, settings->levels);
  params.epsilon = (float) settings->epsilon;
  return params;
}

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  OclFlowParams params = get_params (settings);
  OclFrame *previous = ocl_chain_get_past (chain, 1)->pdata[0];
  OclFrame *flow = ocl_flow_get_with (chain, previous, ocl_chain_get_frame (chain), &params);

  ocl_chain_publish (chain, ocl_chain_realize (chain, flow), NULL);
  if (settings->display != FLOW_DISPLAY_NONE)
    flow_display (chain, settings->display, settings->max_flow, flow);
}

static void
attach (GstBuffer *output, const OclOutcome *outcome)
{
  const OclProduct *product = outcome->products->pdata[0];
  const OclGeometry *video = ocl_frame_get_geometry (outcome->frame);
  OclGeometry pairs = ocl_flow_get_float_geometry (video, 2 * video->width, video->height);
  g_autoptr (OclFrame) frame = ocl_frame_new (product->context, &pairs, product->buffer);
  g_autoptr (GstBuffer) vectors =
      gst_cl_buffer_new_from_frame (frame, gst_buffer_peek_memory (output, 0));

  gst_cl_buffer_set_flow (output, vectors, video->width, video->height);
}

const GstCLFilterInfo gst_cl_opticalflow = {
  .name = "clopticalflow",
  .title = "OpenCL optical flow",
  .summary = "Estimates the motion of every pixel from the previous frame",
  .klass = "Filter/Analyzer/Video",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .attach = attach,
};
