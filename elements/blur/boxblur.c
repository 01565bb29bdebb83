/* clboxblur: the mean of a square, at a cost that does not grow with it. */
#include "elements/elements.h"

#include "opencl/ops/alpha.h"
#include "opencl/ops/scan.h"

#include "boxblur.cl.h"

/* Row means are fixed-point in MEAN_BITS, so that the widest window's sum fits in 32 bits. */
enum { MAX_RADIUS = 1024, MEAN_BITS = 20, TILE_RADIUS = 3, SUBSAMPLINGS = 3 };

typedef struct {
  int radius;
} Settings;

static const GstCLProperty properties[] = {
  { "radius", "How far the square reaches from its centre, in pixels",
      GST_CL_INT (Settings, radius), .max = MAX_RADIUS, .initial = 1 },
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

/* Returns the sums down each column of the row means of @samples, times @unit. */
static OclFrame *
make_table (OclChain *chain, OclPlanes samples, int radius, float unit)
{
  OclPlanes table = ocl_planes_new (chain, &samples, sizeof (guint32));
  guint lanes = ocl_chain_get_limits (chain).gpu_shape ? 1 : 8;

  for (guint i = 0; i < ocl_planes_count (&samples); i++) {
    OclPlane from = ocl_planes_get (&samples, i), sums = ocl_planes_get (&table, i);
    OclPlane means = ocl_plane_new (chain, from.extent.width, from.extent.height, sizeof (guint32));
    OclCall call = ocl_plane_describe_call (chain, boxblur_cl, "mean_along", &from, lanes, 128);
    int along = radius >> samples.geometry.format.sub_x[i / samples.geometry.fields];

    ocl_plane_call (chain, &call, 1, from.extent.height, ocl_reads_plane (&from),
        ocl_writes_plane (&means), ocl_value (cl_int, along),
        ocl_value (cl_float, unit / (float) (2 * along + 1)));
    ocl_plane_scan_columns (chain, &means, &sums);
  }
  return ocl_planes_wrap (chain, &table);
}

static void
add_from_table (OclChain *chain, int radius)
{
  const OclFormat *format = &ocl_chain_get_geometry (chain)->format;
  float unit = (float) (1 << (MEAN_BITS - format->depth));
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .library = ocl_alpha_get_library (),
    .source = boxblur_cl,
    .function = "box_from_table",
    .args = { ocl_place (), ocl_int (radius), ocl_float (1 / unit) },
  };

  if (ocl_format_has_alpha (format)) {
    /* Weighted codes have fractions, so they become fixed-point before their rows are summed. With
     * one bit less than the means, a row's sum fits in a signed integer. */
    stage.function = "weighted_box_from_table";
    stage.args[2] = ocl_input ();
    stage.args[3] =
        ocl_frame (make_table (chain, ocl_planes_of_weighted_colour (chain, unit / 2), radius, 2));
    stage.args[4] =
        ocl_frame (make_table (chain, ocl_planes_of_opacity (chain, unit / 2), radius, 2));
  } else {
    stage.args[3] = ocl_frame (make_table (chain, ocl_planes_of_colour (chain), radius, unit));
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
    add_from_table (chain, radius);
}

const GstCLFilterInfo gst_cl_boxblur = {
  .name = "clboxblur",
  .title = "OpenCL box blur",
  .summary = "Replaces each pixel by the mean of a square around it",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
};
