/* clderiche: Deriche's recursive smoother, its gradient, and the edges of that. */
#include "elements.h"

#include "edges.h"

#include "deriche.cl.h"

#include <math.h>

enum { MODE_EDGES, MODE_GRADIENT, MODE_SMOOTH };
enum { BAND = 32, CPU_LANES = 8, CPU_VECTORS = 8 }; /* as in deriche.cl */

/* So that the thresholds mean what they do in clcanny. */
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
      GST_CL_DOUBLE (Settings, alpha), .min = 0.01, .max = 10, .initial = 1 },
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

static void
filter_and_transpose (OclChain *chain, const OclSheet *from, const OclSheet *to, Filter filter)
{
  gboolean gpu = ocl_chain_get_limits (chain).gpu_shape;
  guint lanes = gpu ? 1 : CPU_LANES;
  int width = from->layout.width, bands = ocl_count_pieces (from->layout.height, BAND);
  gsize columns = ocl_count_pieces (width, gpu ? 1 : CPU_LANES * CPU_VECTORS);
  OclSheet shares = ocl_sheet_new (chain, GST_ROUND_UP_N (width, lanes), 4 * bands, sizeof (float));
  OclSheet carries = ocl_sheet_new (chain, shares.layout.width, 4 * bands, sizeof (float));
  OclCall call = ocl_sheet_describe_call (chain, deriche_cl, "deriche_shares", from, lanes, 64);
  double fade = pow (filter.q, BAND);

  if (bands == 0)
    return;
  ocl_sheet_call (chain, &call, columns, bands, ocl_reads_sheet (from), ocl_writes_sheet (&shares),
      ocl_value (cl_float, filter.q));
  call.kernel = "deriche_carries";
  ocl_sheet_call (chain, &call, columns, 2, ocl_reads_sheet (from), ocl_reads (shares.buffer),
      ocl_writes_sheet (&carries), ocl_value (cl_float, filter.q),
      ocl_value (cl_float, fade > 1e-15 ? (float) fade : 0));
  call.kernel = "deriche_bands";
  ocl_sheet_call (chain, &call, columns, bands, ocl_reads_sheet (from), ocl_reads_sheet (&carries),
      ocl_writes_sheet (to), ocl_value (cl_float, filter.q), ocl_value (cl_float, filter.plain),
      ocl_value (cl_float, filter.above), ocl_value (cl_float, filter.below));
}

static void
filter_sheet (OclChain *chain, const OclStack *input, const OclStack *output, guint index,
    Filter along, Filter down)
{
  OclSheet from = ocl_stack_get (input, index), to = ocl_stack_get (output, index);
  OclSheet turned = ocl_sheet_new (chain, from.layout.height, from.layout.width, sizeof (float));

  filter_and_transpose (chain, &from, &turned, down);
  filter_and_transpose (chain, &turned, &to, along);
}

static void
add_smooth (OclChain *chain, double alpha)
{
  OclStack colour = ocl_stack_of_colour (chain);
  OclStack smooth = ocl_stack_new (chain, &colour, sizeof (float));
  OclStage stage = { OCL_STAGE_COMPONENT, .source = deriche_cl, .function = "deriche_smooth" };

  for (guint i = 0; i < ocl_stack_count (&colour); i++) {
    guint c = i / colour.geometry.fields;

    filter_sheet (chain, &colour, &smooth, i,
        make_smoother (ldexp (alpha, colour.geometry.format.sub_x[c])),
        make_smoother (ldexp (alpha, colour.geometry.format.sub_y[c])));
  }
  stage.args[0] = ocl_place ();
  stage.args[1] = ocl_frame (ocl_stack_wrap (chain, &smooth));
  ocl_chain_add (chain, &stage);
}

static void
add_from_gradient (OclChain *chain, const Settings *settings)
{
  gboolean edges = settings->mode == MODE_EDGES;
  Filter smoother = make_smoother (settings->alpha);
  Filter derivative = make_derivative (settings->alpha, edges ? SOBEL_STEP_RESPONSE : 1);
  OclStack luma = ocl_stack_of_luma (chain);
  OclStack along = ocl_stack_new (chain, &luma, sizeof (float));
  OclStack down = ocl_stack_new (chain, &luma, sizeof (float));
  OclStage stage = { OCL_STAGE_GREY, .source = deriche_cl, .function = "deriche_gradient" };

  for (guint i = 0; i < ocl_stack_count (&luma); i++) {
    filter_sheet (chain, &luma, &along, i, derivative, smoother);
    filter_sheet (chain, &luma, &down, i, smoother, derivative);
  }
  if (edges) {
    edges_add (chain, &along, &down, settings->thresholds);
    return;
  }
  stage.args[0] = ocl_place ();
  stage.args[1] = ocl_frame (ocl_stack_wrap (chain, &along));
  stage.args[2] = ocl_frame (ocl_stack_wrap (chain, &down));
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
};
