/* clderiche: Deriche's recursive smoother, its gradient, and the edges of that. */
#include "elements/elements.h"

#include "edges.h"

#include "opencl/ops/alpha.h"

#include "deriche.cl.h"

#include <math.h>

enum { MODE_EDGES, MODE_GRADIENT, MODE_SMOOTH };
enum { BAND = 32, CPU_LANES = 8, CPU_VECTORS = 8 }; /* as in deriche.cl */

/* With Sobel's gain at a step, the thresholds mean what they do in clcanny. */
#define SOBEL_STEP_RESPONSE 4

typedef struct {
  double alpha;
  int mode;
  EdgeThresholds thresholds;
} Settings;

static const GEnumValue modes[] = {
  { MODE_EDGES, "Thin white edges", "edges" },
  { MODE_GRADIENT, "The gradient's length, in grey", "gradient" },
  { MODE_SMOOTH, "The smoothed picture", "smooth" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "alpha", "The filter's sharpness: it is as wide as a Gaussian of sigma 2 / alpha",
      GST_CL_DOUBLE (Settings, alpha), .unit = GST_CL_UNIT_PER_PIXEL, .min = 0.01, .max = 10,
      .initial = 1 },
  { "mode", "What to show", GST_CL_ENUM (Settings, mode, modes) },
  EDGE_THRESHOLD_PROPERTIES (Settings, thresholds),
  { NULL },
};

/* The arguments of deriche_bands. */
typedef struct {
  float q, plain, above, below;
} Filter;

/* Its weights add up to 1. */
static Filter
make_smoother (double alpha)
{
  double q = (float) exp (-alpha), k = (1 - q) * (1 - q) / (1 + 2 * alpha * q - q * q);

  return (Filter){ (float) q, (float) k, (float) (k * alpha), (float) (k * alpha) };
}

/* Its peak at a step of 1 is @gain. */
static Filter
make_derivative (double alpha, double gain)
{
  double q = (float) exp (-alpha), k = gain * (1 - q) * (1 - q) / q;

  return (Filter){ (float) q, 0, (float) -k, (float) k };
}

/* The columns of a plane, with the moments at the ends of their bands. These serve every filter of
 * one q. */
typedef struct {
  OclPlane samples, carries;
  OclCall call;
  gsize items;
  int bands;
} Columns;

static Columns
compute_moments (OclChain *chain, OclPlane from, float q)
{
  gboolean gpu = ocl_chain_get_limits (chain).gpu_shape;
  guint lanes = gpu ? 1 : CPU_LANES;
  int width = from.extent.width, bands = ocl_count_pieces (from.extent.height, BAND);
  OclPlane shares = ocl_plane_new (chain, GST_ROUND_UP_N (width, lanes), 4 * bands, sizeof (float));
  Columns columns = { from, ocl_plane_new (chain, shares.extent.width, 4 * bands, sizeof (float)),
    ocl_plane_describe_call (chain, deriche_cl, "deriche_shares", &from, lanes, 64),
    ocl_count_pieces (width, gpu ? 1 : CPU_LANES * CPU_VECTORS), bands };
  double decay = pow (q, BAND);

  ocl_plane_call (chain, &columns.call, columns.items, bands, ocl_reads_plane (&from),
      ocl_writes_plane (&shares), ocl_value (cl_float, q));
  columns.call.kernel = "deriche_carries";
  ocl_plane_call (chain, &columns.call, columns.items, bands > 0 ? 2 : 0, ocl_reads_plane (&from),
      ocl_reads (shares.buffer), ocl_writes_plane (&columns.carries), ocl_value (cl_float, q),
      ocl_value (cl_float, decay > 1e-15 ? (float) decay : 0));
  columns.call.kernel = "deriche_bands";
  return columns;
}

static void
filter_and_transpose (OclChain *chain, const Columns *from, const OclPlane *to, Filter filter)
{
  ocl_plane_call (chain, &from->call, from->items, from->bands, ocl_reads_plane (&from->samples),
      ocl_reads_plane (&from->carries), ocl_writes_plane (to), ocl_value (cl_float, filter.q),
      ocl_value (cl_float, filter.plain), ocl_value (cl_float, filter.above),
      ocl_value (cl_float, filter.below));
}

/* Each of the two passes filters columns and transposes, so the second one filters the rows. */
static void
filter_plane (OclChain *chain, const Columns *from, OclPlane to, Filter along, Filter down)
{
  OclPlane transposed = ocl_plane_new (chain, to.extent.height, to.extent.width, sizeof (float));
  Columns rows;

  filter_and_transpose (chain, from, &transposed, down);
  rows = compute_moments (chain, transposed, along.q);
  filter_and_transpose (chain, &rows, &to, along);
}

static OclFrame *
smooth_planes (OclChain *chain, OclPlanes samples, double alpha)
{
  OclPlanes smooth = ocl_planes_new (chain, &samples, sizeof (float));

  for (guint i = 0; i < ocl_planes_count (&samples); i++) {
    guint c = i / samples.geometry.fields;
    Filter along = make_smoother (ldexp (alpha, samples.geometry.format.sub_x[c]));
    Filter down = make_smoother (ldexp (alpha, samples.geometry.format.sub_y[c]));
    Columns columns = compute_moments (chain, ocl_planes_get (&samples, i), down.q);

    filter_plane (chain, &columns, ocl_planes_get (&smooth, i), along, down);
  }
  return ocl_planes_wrap (chain, &smooth);
}

static void
add_smooth (OclChain *chain, double alpha)
{
  OclStage stage = { OCL_STAGE_COMPONENT, ocl_alpha_get_library (), deriche_cl, "deriche_smooth",
    { ocl_place () } };

  if (ocl_format_has_alpha (&ocl_chain_get_geometry (chain)->format)) {
    stage.function = "deriche_weighted";
    stage.args[1] =
        ocl_frame (smooth_planes (chain, ocl_planes_of_weighted_colour (chain, 1), alpha));
    stage.args[2] = ocl_frame (smooth_planes (chain, ocl_planes_of_opacity (chain, 1), alpha));
    stage.args[3] = ocl_input ();
  } else {
    stage.args[1] = ocl_frame (smooth_planes (chain, ocl_planes_of_colour (chain), alpha));
  }
  ocl_chain_add (chain, &stage);
}

static void
add_from_gradient (OclChain *chain, const Settings *settings)
{
  gboolean edges = settings->mode == MODE_EDGES;
  Filter smoother = make_smoother (settings->alpha);
  Filter derivative = make_derivative (settings->alpha, edges ? SOBEL_STEP_RESPONSE : 1);
  OclPlanes luma = ocl_planes_of_luma (chain);
  OclPlanes along = ocl_planes_new (chain, &luma, sizeof (float));
  OclPlanes down = ocl_planes_new (chain, &luma, sizeof (float));
  OclStage stage = { OCL_STAGE_GREY, ocl_alpha_get_library (), deriche_cl, "deriche_gradient" };

  for (guint i = 0; i < ocl_planes_count (&luma); i++) {
    Columns columns = compute_moments (chain, ocl_planes_get (&luma, i), smoother.q);

    filter_plane (chain, &columns, ocl_planes_get (&along, i), derivative, smoother);
    filter_plane (chain, &columns, ocl_planes_get (&down, i), smoother, derivative);
  }
  if (edges) {
    edges_add (chain, &along, &down, settings->thresholds);
    return;
  }
  stage.args[0] = ocl_place ();
  stage.args[1] = ocl_frame (ocl_planes_wrap (chain, &along));
  stage.args[2] = ocl_frame (ocl_planes_wrap (chain, &down));
  ocl_chain_add (chain, &stage);
}

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;

  if (settings->mode == MODE_SMOOTH)
    add_smooth (chain, settings->alpha);
  else
    add_from_gradient (chain, settings);
}

const GstCLFilterInfo gst_cl_deriche = {
  .name = "clderiche",
  .title = "OpenCL Deriche filter",
  .summary = "Finds edges or smooths at any scale, with a recursive filter",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .scales = TRUE,
};
