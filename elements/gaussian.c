/* clgaussian: a normalised, sampled Gaussian of radius ceil(3 sigma) on every component. */
#include "elements.h"

#include "gaussian.cl.h"

#include <math.h>

/* For subsampling by 1, 2 and 4. */
enum { BELLS = 3 };

/* A radius is rounded up to one of these, with weights of zero, and each is a program. */
static const int tile_radii[] = { 1, 3, 6, 12 };

typedef struct {
  double sigma;
} Settings;

static const GstCLProperty properties[] = {
  { "sigma", "The standard deviation, in pixels", GST_CL_DOUBLE (Settings, sigma), .max = 64,
      .initial = 1 },
  { NULL },
};

static int
get_radius (double sigma)
{
  return (int) ceil (3 * sigma);
}

/* Fills the centre and one side of the bell. */
static void
make_bell (double sigma, float *weights)
{
  int radius = get_radius (sigma);
  double total = 1;

  for (int i = 1; i <= radius; i++)
    total += 2 * exp (-i * i / (2 * sigma * sigma));
  weights[0] = (float) (1 / total);
  for (int i = 1; i <= radius; i++)
    weights[i] = (float) (exp (-i * i / (2 * sigma * sigma)) / total);
}

static gboolean
needs_cover (const OclFormat *format)
{
  return format->n_components > OCL_ALPHA && format->sub_x[1] > 0;
}

static void
add_tiled (OclChain *chain, double sigma, int radius)
{
  const OclFormat *format = &ocl_chain_get_geometry (chain)->format;
  OclStage stage = {
    .kind = OCL_STAGE_COMPONENT,
    .source = gaussian_cl,
    .function = "gaussian",
    .args = { ocl_place (), ocl_input () },
    .constants = { { "TILED", TRUE } },
    .tiling = { "gaussian_down", radius, format->n_components + needs_cover (format),
        { 0, 1, 2, OCL_ALPHA, 1 } },
    .reads_sparingly = TRUE,
    .neutral = sigma == 0,
  };

  for (int sub = 0; sub < BELLS; sub++) {
    stage.args[2 + sub].kind = OCL_ARG_FLOAT16;
    make_bell (ldexp (sigma, -sub), stage.args[2 + sub].reals);
  }
  ocl_chain_add (chain, &stage);
}

static void
add_wide (OclChain *chain, double sigma)
{
  int radius = get_radius (sigma);
  gsize length = radius + 1;
  float *bells = g_new0 (float, BELLS *length);
  g_autoptr (GBytes) weights = g_bytes_new_take (bells, BELLS * length * sizeof (float));
  OclGeometry floats = *ocl_chain_get_geometry (chain);
  OclStage down = {
    .kind = OCL_STAGE_COMPONENT,
    .source = gaussian_cl,
    .function = "gaussian_wide_down",
    .args = { ocl_place (), ocl_input (), ocl_floats (weights), ocl_int (radius) },
    .constants = { { "TILED", FALSE }, { "ONLY_COVER", FALSE } },
    .output = &floats,
  };
  OclStage along = down;
  OclFrame *sums, *cover;

  for (int sub = 0; sub < BELLS; sub++)
    make_bell (ldexp (sigma, -sub), bells + sub * length);
  ocl_geometry_lay_out (&floats, sizeof (float));
  sums = cover = ocl_chain_branch (chain, &down);
  if (needs_cover (&floats.format)) {
    down.constants[1].value = TRUE;
    cover = ocl_chain_branch (chain, &down);
  }

  along.function = "gaussian_wide";
  along.output = NULL;
  along.args[1] = ocl_frame (sums);
  along.args[2] = ocl_frame (cover);
  along.args[3] = ocl_floats (weights);
  along.args[4] = ocl_int (radius);
  ocl_chain_add (chain, &along);
}

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  double sigma = ((const Settings *) snapshot)->sigma;

  /* Subsampled chroma rounds its radius up to whole samples. */
  ocl_chain_set_reach (chain, (get_radius (sigma) + 1) & ~1);

  for (guint i = 0; i < G_N_ELEMENTS (tile_radii); i++) {
    if (get_radius (sigma) <= tile_radii[i]) {
      add_tiled (chain, sigma, tile_radii[i]);
      return;
    }
  }
  add_wide (chain, sigma);
}

const GstCLFilterInfo gst_cl_gaussian = {
  .name = "clgaussian",
  .title = "OpenCL Gaussian blur",
  .summary = "Blurs a picture",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
};
