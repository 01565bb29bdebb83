/* clboxblur: the mean of a square, at a cost that does not grow with it. */
#include "elements/elements.h"

#include "opencl/ops/alpha.h"

#include "boxblur.cl.h"

/* Column means are fixed-point in MEAN_BITS, so that the widest window's sum fits in 32 bits. */
enum { MAX_RADIUS = 1024, MEAN_BITS = 20, TILE_RADIUS = 3, SUBSAMPLINGS = 3 };

/* As in boxblur.cl. */
enum { GPU_VECTORS = 8, CPU_VECTORS = 64, CPU_LANES = 8 };

typedef struct {
  int radius;
} Settings;

static const GstCLProperty properties[] = {
  { "radius", "How far the square reaches from its centre, in pixels",
      GST_CL_INT (Settings, radius), .unit = GST_CL_UNIT_PIXELS, .max = MAX_RADIUS, .initial = 1 },
  { NULL },
};

static void
add_tiled (OclChain *chain, int radius)
{
  const OclFormat *format = &ocl_chain_get_geometry (chain)->format;
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .library = ocl_alpha_get_library (),
    .source = boxblur_cl,
    .function = "box",
    .args = { ocl_place (), [1 + SUBSAMPLINGS] = ocl_input () },
    .constants = { { "TILED", TRUE } },
    .tiling = { "box_down", TILE_RADIUS,
        format->n_components + ocl_format_needs_chroma_alpha (format), { 0, 1, 2, OCL_ALPHA, 1 } },
    .reads_sparingly = TRUE,
    .neutral = radius == 0,
  };

  for (int sub = 0; sub < SUBSAMPLINGS; sub++) {
    stage.args[1 + sub].kind = OCL_ARG_FLOAT16;
    for (int i = 0; i <= radius >> sub; i++)
      stage.args[1 + sub].reals[i] = 1 / (float) (2 * (radius >> sub) + 1);
  }
  ocl_chain_add (chain, &stage);
}

/* Returns the means of @radius rows above and below each sample of @from, times @unit. */
static OclPlane
add_means_down (OclChain *chain, const OclPlane *from, int radius, float unit)
{
  gboolean gpu = ocl_chain_get_limits (chain).gpu_shape;
  guint lanes = gpu ? 4 / from->sample_bytes : CPU_LANES;
  int width = from->extent.width;
  OclPlane means = ocl_plane_new (
      chain, GST_ROUND_UP_N (width, CPU_LANES), from->extent.height, sizeof (guint32));
  OclCall call = ocl_plane_describe_call (chain, boxblur_cl, "mean_down", from, lanes, 256);
  gsize vectors = gpu ? MIN (GPU_VECTORS, call.group[0]) : CPU_VECTORS;

  means.extent.width = width;
  call.constants[3] = (OclConstant){ "DOWN", TRUE };
  ocl_plane_call (chain, &call, ocl_count_pieces (width, vectors * lanes) * call.group[0],
      from->extent.height > 0, ocl_reads_plane (from), ocl_writes_plane (&means),
      ocl_value (cl_int, radius), ocl_value (cl_float, unit / (float) (2 * radius + 1)));
  return means;
}

/* Returns the means of @samples, times @scale, as samples of @bytes. Between the two directions
 * they are integers, times @unit, so sums are exact and do not depend on where a strip begins. */
static OclFrame *
add_means (OclChain *chain, OclPlanes samples, int radius, float unit, float scale, guint bytes)
{
  const OclFormat *format = &samples.geometry.format;
  OclPlanes result = ocl_planes_new (chain, &samples, bytes);
  guint lanes = ocl_chain_get_limits (chain).gpu_shape ? 4 : CPU_LANES;

  for (guint i = 0; i < ocl_planes_count (&samples); i++) {
    guint c = i / samples.geometry.fields;
    OclPlane from = ocl_planes_get (&samples, i), to = ocl_planes_get (&result, i);
    OclPlane means = add_means_down (chain, &from, radius >> format->sub_y[c], unit);
    OclCall call = ocl_plane_describe_call (chain, boxblur_cl, "mean_along", &to, lanes, 128);
    int along = radius >> format->sub_x[c];

    ocl_plane_call (chain, &call, 1, from.extent.height, ocl_reads_plane (&means),
        ocl_writes_plane (&to), ocl_value (cl_int, along),
        ocl_value (cl_float, scale / unit / (float) (2 * along + 1)));
  }
  return ocl_planes_wrap (chain, &result);
}

static void
add_large (OclChain *chain, int radius)
{
  const OclFormat *format = &ocl_chain_get_geometry (chain)->format;
  float unit = (float) (1 << (MEAN_BITS - format->depth));
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .library = ocl_alpha_get_library (),
    .source = boxblur_cl,
    .function = "box_from_means",
    .args = { ocl_place () },
  };

  if (ocl_format_has_alpha (format)) {
    /* Weighted codes have fractions, so they become fixed-point before their columns are summed.
     * With one bit less than the means, a column's sum fits in a signed integer. */
    float top = (float) ((1 << format->depth) - 1);

    stage.function = "weighted_box_from_means";
    stage.args[1] = ocl_input ();
    stage.args[2] = ocl_frame (add_means (chain, ocl_planes_of_weighted_colour (chain, unit / 2),
        radius, 2, 2 * top / unit, sizeof (float)));
    stage.args[3] = ocl_frame (add_means (
        chain, ocl_planes_of_opacity (chain, unit / 2), radius, 2, 2 / unit, sizeof (float)));
  } else {
    stage.args[1] = ocl_frame (
        add_means (chain, ocl_planes_of_colour (chain), radius, unit, 1, format->sample_bytes));
  }
  ocl_chain_add (chain, &stage);
}

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  int radius = ((const Settings *) snapshot)->radius;

  ocl_chain_set_reach (chain, radius);
  if (radius <= TILE_RADIUS)
    add_tiled (chain, radius);
  else
    add_large (chain, radius);
}

const GstCLFilterInfo gst_cl_boxblur = {
  .name = "clboxblur",
  .title = "OpenCL box blur",
  .summary = "Replaces each pixel by the mean of a square around it",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .scales = TRUE,
};
