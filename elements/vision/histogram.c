/* clhistogram: counts luma into 256 bins, posts them, and can equalise the picture by them. */
#include "elements/elements.h"

#include "opencl/ops/plane.h"

#include "histogram.cl.h"

enum { BINS = 256, GROUPS_PER_UNIT = 5 };

typedef struct {
  gboolean equalize, post_messages;
} Settings;

static const GstCLProperty properties[] = {
  { "equalize", "Spreads luma evenly from black to white", GST_CL_BOOLEAN (Settings, equalize) },
  { "post-messages", "Posts each frame's bins as an element message",
      GST_CL_BOOLEAN (Settings, post_messages), .initial = TRUE },
  { NULL },
};

static void
add_equalize (OclChain *chain, OclCall *call, OclBuffer *bins)
{
  const OclGeometry *geometry = ocl_chain_get_geometry (chain);
  /* The curve reaches the stage as a small frame. */
  OclPlanes model = { { .format = { .n_components = 1, .depth = 8 },
      .width = BINS / 4,
      .height = 4,
      .fields = geometry->fields } };
  OclPlanes curve = ocl_planes_new (chain, &model, sizeof (float));
  OclStage stage = { OCL_STAGE_LUMA, .source = histogram_cl, .function = "equalize" };

  call->kernel = "make_curve";
  ocl_plane_call (chain, call, 1, 1, ocl_reads (bins), ocl_writes (curve.buffer),
      ocl_value (cl_uint, (guint) geometry->width * geometry->height));
  stage.args[0] = ocl_from ();
  stage.args[1] = ocl_frame (ocl_planes_wrap (chain, &curve));
  ocl_chain_add (chain, &stage);
}

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;

  if (!settings->equalize && !settings->post_messages)
    return;

  OclLimits limits = ocl_chain_get_limits (chain);
  OclPlanes luma = ocl_planes_of_luma (chain);
  OclLevels levels = ocl_geometry_get_levels (&luma.geometry);
  OclBuffer *next_bins = ocl_chain_new_buffer (chain, BINS * sizeof (cl_uint));
  OclBuffer *bins = ocl_chain_swap_spare (chain, next_bins);
  OclPlane plane = ocl_planes_get (&luma, 0);
  OclCall call = ocl_plane_describe_call (chain, histogram_cl, "clear_bins", &plane,
      limits.gpu_shape ? 4 / plane.sample_bytes : 8, BINS);

  if (!bins) {
    bins = ocl_chain_new_buffer (chain, BINS * sizeof (cl_uint));
    ocl_plane_call (chain, &call, 1, 1, ocl_writes (bins));
  }
  call.kernel = "count_bins";
  for (guint i = 0; i < ocl_planes_count (&luma); i++) {
    plane = ocl_planes_get (&luma, i);
    ocl_plane_call (chain, &call, 1,
        MIN (GROUPS_PER_UNIT * limits.compute_units, (guint) plane.extent.height),
        ocl_reads_plane (&plane), ocl_writes (bins), ocl_writes (next_bins),
        ocl_value (cl_float, (float) levels.black),
        ocl_value (cl_float, (float) ((BINS - 1) / levels.span)));
  }
  if (settings->post_messages)
    ocl_chain_publish (chain, bins, NULL);
  if (settings->equalize)
    add_equalize (chain, &call, bins);
}

static GstStructure *
report (const OclProduct *product, gconstpointer data, GError **error)
{
  GstStructure *fields = gst_structure_new_empty ("clhistogram");
  GValue bins = G_VALUE_INIT;

  gst_value_array_init (&bins, BINS);
  for (guint i = 0; i < BINS; i++) {
    GValue count = G_VALUE_INIT;

    g_value_set_uint (g_value_init (&count, G_TYPE_UINT), ((const guint32 *) data)[i]);
    gst_value_array_append_and_take_value (&bins, &count);
  }
  gst_structure_take_value (fields, "bins", &bins);
  return fields;
}

const GstCLFilterInfo gst_cl_histogram = {
  .name = "clhistogram",
  .title = "OpenCL histogram",
  .summary = "Posts the histogram of luma, and can equalise it",
  .klass = "Filter/Analyzer/Video",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .report = report,
};
