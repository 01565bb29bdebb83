/* clopticalflow: dense motion from the previous frame to this one, as a picture and as a meta. */
#include "elements/elements.h"
#include "display.h"

#include "gst/memory/memory.h"

#include "opencl/chain/history.h"
#include "opencl/ops/flow/flow.h"
#include "opencl/ops/plane.h"

#include "enlarge.cl.h"

#include <gst/opencl/opencl.h>

typedef struct {
  int method, quality;
  double alpha;
  int iterations, levels;
  double epsilon, max_flow;
  int display;
  int stop_level, stop_sweep;
  gboolean post_messages;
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
      GST_CL_DOUBLE (Settings, max_flow), .unit = GST_CL_UNIT_PIXELS_A_FRAME, .max = 65536 },
  { "display", "What the output shows", GST_CL_ENUM (Settings, display, displays) },
  { "stop-level", "The finest level to solve, whose sides are halved this many times",
      GST_CL_INT (Settings, stop_level), .max = 15 },
  { "stop-sweep", "Stop after this many sweeps on that level (-1 = finish it)",
      GST_CL_INT (Settings, stop_sweep), .min = -1, .max = 500, .initial = -1 },
  { "post-messages", "Post the sweeps and the residual of each level, for each frame",
      GST_CL_BOOLEAN (Settings, post_messages) },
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
  params.last_level = settings->stop_level;
  params.epsilon = (float) settings->epsilon;
  return params;
}

/* The meta counts the pixels and frames of the stream, also where cladapt gives the filter fewer.
 */
static void
publish (OclChain *chain, OclFrame *flow)
{
  const OclGeometry *video = ocl_chain_get_geometry (chain);
  OclDecimation decimation = ocl_chain_get_decimation (chain);
  OclBuffer *vectors = ocl_chain_realize (chain, flow);
  cl_int2 own = { { video->width, video->height } }, size = own;
  g_autoptr (GBytes) detail = NULL;

  if (decimation.frames > 0) {
    OclCall call = ocl_plane_describe_call (chain, enlarge_cl, "flow_enlarge_fully",
        &(OclPlane){ .sample_bytes = sizeof (float) }, 1, 128);
    OclBuffer *small = vectors;

    size = (cl_int2){ { decimation.full_width, decimation.full_height } };
    vectors = ocl_chain_new_buffer (chain, sizeof (cl_float2) * size.s[0] * size.s[1]);
    ocl_plane_call (chain, &call, 1, size.s[1], ocl_reads (small),
        (OclKernelArg){ .value = &own, .size = sizeof own }, ocl_writes (vectors),
        (OclKernelArg){ .value = &size, .size = sizeof size }, ocl_value (cl_int, video->fields),
        ocl_value (cl_int, decimation.frames));
  }
  detail = g_bytes_new (&size, sizeof size);
  ocl_chain_publish (chain, vectors, detail)->only_for_meta = TRUE;
}

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  OclFlowParams params = get_params (settings);
  OclFrame *previous = ocl_chain_get_past (chain, 1)->pdata[0];
  OclFlowProbe probe = { settings->stop_sweep };
  OclFrame *flow = settings->stop_sweep >= 0 || settings->post_messages
      ? ocl_flow_probe (chain, previous, ocl_chain_get_frame (chain), &params, &probe)
      : ocl_flow_get_with (chain, previous, ocl_chain_get_frame (chain), &params);

  publish (chain, flow);
  if (settings->post_messages && probe.records) {
    g_autoptr (GBytes) first_level = g_bytes_new (&probe.first_level, sizeof probe.first_level);

    ocl_chain_publish (chain, probe.records, first_level);
  }
  if (settings->display != FLOW_DISPLAY_NONE)
    flow_display (chain, settings->display, settings->max_flow, flow);
}

static void
attach (GstBuffer *output, const OclOutcome *outcome)
{
  const OclProduct *product = outcome->products->pdata[0];
  const OclGeometry *video = ocl_frame_get_geometry (outcome->frame);
  const cl_int *size = g_bytes_get_data (product->detail, NULL);
  OclGeometry pairs = ocl_flow_get_float_geometry (video, 2 * size[0], size[1]);
  g_autoptr (OclFrame) frame = ocl_frame_new (product->context, &pairs, product->buffer);
  g_autoptr (GstBuffer) vectors =
      gst_cl_buffer_new_from_frame (frame, gst_buffer_peek_memory (output, 0));

  gst_cl_buffer_set_flow (output, vectors, size[0], size[1]);
}

static GstStructure *
report (const OclProduct *product, gconstpointer data, GError **error)
{
  gint first_level = *(const gint *) g_bytes_get_data (product->detail, NULL);
  GstStructure *fields = gst_structure_new_empty ("clopticalflow");
  GValue levels = G_VALUE_INIT;

  gst_value_array_init (&levels, 0);
  for (gint i = (gint) (ocl_buffer_get_size (product->buffer) / sizeof (OclFlowRecord)) - 1; i >= 0;
       i--) {
    const OclFlowRecord *record = (const OclFlowRecord *) data + i;
    GValue level = G_VALUE_INIT;

    g_value_take_boxed (g_value_init (&level, GST_TYPE_STRUCTURE),
        gst_structure_new ("level", "index", G_TYPE_INT, first_level + i, "width", G_TYPE_INT,
            record->width, "height", G_TYPE_INT, record->height, "sweeps", G_TYPE_INT,
            record->sweeps, "residual", G_TYPE_DOUBLE, (double) record->residual, NULL));
    gst_value_array_append_and_take_value (&levels, &level);
  }
  gst_structure_take_value (fields, "levels", &levels);
  return fields;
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
  .report = report,
  .scales = TRUE,
};
