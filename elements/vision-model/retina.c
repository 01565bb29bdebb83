/* clretina: Quinton's retina. Ring k blurs what lies outside it with a 3x3 grid of spacing k,
 * colour fades to the rods' grey from the first ring to the last, and the last output persists. */
#include "elements/elements.h"

#include "gst/parse/numbers.h"
#include "retina.cl.h"

enum { MAX_RINGS = 32, TILE_RADIUS = 3, SUBSAMPLINGS = 3 };

#define PAPERS_RINGS "0.1,0.2,0.3"

typedef struct {
  double fovea_x, fovea_y, rods, persistence;
  char *rings;
} Settings;

static const GstCLProperty properties[] = {
  { "fovea-x", "Where the eye looks, as a fraction of the width", GST_CL_DOUBLE (Settings, fovea_x),
      .max = 1, .initial = 0.5 },
  { "fovea-y", "Where the eye looks, as a fraction of the height",
      GST_CL_DOUBLE (Settings, fovea_y), .max = 1, .initial = 0.5 },
  { "rings",
      "Distances from the fovea, in fractions of the picture, past each of which it blurs more",
      GST_CL_STRING (Settings, rings), .initial_text = PAPERS_RINGS },
  { "rods", "How much colour is lost at the last ring", GST_CL_DOUBLE (Settings, rods), .max = 1,
      .initial = 1 },
  { "persistence", "The share of the previous output in this one",
      GST_CL_DOUBLE (Settings, persistence), .max = 1, .initial = 0.3 },
  { NULL },
};

static const GstCLNumberList ring_list = { "rings", PAPERS_RINGS, .group_size = 1,
  .max_groups = MAX_RINGS, .max = 10 };

/* A narrow grid is a separable filter with few weights, which is fastest in a tile. */
static void
use_tile (OclStage *stage, const OclFormat *format, gint spacing)
{
  stage->function = "retina_ring_in_tile";
  stage->constants[0] = (OclConstant){ "TILED", TRUE };
  stage->tiling =
      (OclTiling){ "retina_down", TILE_RADIUS, MIN (format->n_components, OCL_ALPHA), { 0, 1, 2 } };
  for (gint sub = 0; sub < SUBSAMPLINGS; sub++) {
    OclArg weights = { OCL_ARG_FLOAT16, .reals = { 1 } };
    gint whole = spacing >> sub;
    float part = (float) spacing / (float) (1 << sub) - (float) whole;

    weights.reals[whole] += whole ? 1 - part : 2 * (1 - part);
    weights.reals[whole + 1] = part;
    stage->args[4 + sub] = weights;
  }
}

/* The rings' stages pass floats on, so that rounding happens only once. */
static void
add_rings (OclChain *chain, OclArg view, const double *rings, gint count)
{
  OclGeometry floats = *ocl_chain_get_geometry (chain);
  gint reach = 0;

  ocl_geometry_lay_out (&floats, sizeof (float));
  for (gint k = 1; k <= count; k++) {
    OclStage stage = {
      .kind = OCL_STAGE_COMPONENT,
      .source = retina_cl,
      .function = "retina_ring",
      .args = { ocl_place (), ocl_input (), view, ocl_float (rings[k - 1]), ocl_int (k) },
      .output = &floats,
    };

    if (k <= TILE_RADIUS)
      use_tile (&stage, &floats.format, k);
    ocl_chain_add (chain, &stage);
    reach += GST_ROUND_UP_2 (k); /* subsampled chroma reads whole samples */
  }
  ocl_chain_set_reach (chain, reach);
}

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  OclFrame *input = ocl_chain_get_frame (chain);
  OclGeometry geometry = *ocl_chain_get_geometry (chain);
  OclStrip strip = ocl_chain_get_strip (chain);
  OclArg view = { OCL_ARG_FLOAT16,
    .reals = { (float) settings->fovea_x, (float) settings->fovea_y, 1.0f / (float) geometry.width,
        1.0f / (float) strip.full_height, (float) strip.first_row } };
  double rings[MAX_RINGS] = { 0 };
  gint count = gst_cl_numbers_parse (&ring_list, settings->rings, rings, chain);
  /* With one ring the fade has no width, so colour ends there at once. */
  double fade = MAX (rings[MAX (count, 1) - 1] - rings[0], 1e-9);
  OclStage finish = {
    .kind = OCL_STAGE_BLOCK,
    .source = retina_cl,
    .function = "retina_finish",
    .args = { ocl_frame (settings->persistence > 0 ? ocl_chain_get_feedback (chain) : input), view,
        ocl_float (rings[0]), ocl_float (1 / fade), ocl_float (count > 0 ? settings->rods : 0),
        ocl_float (settings->persistence) },
    .output = &geometry,
    .neutral = count <= 0 && settings->persistence == 0,
  };

  if (!finish.neutral)
    ocl_chain_keep_feedback (chain);
  ocl_chain_set_feedback_in_place (chain);
  add_rings (chain, view, rings, count);
  ocl_chain_add (chain, &finish);
}

const GstCLFilterInfo gst_cl_retina = {
  .name = "clretina",
  .title = "OpenCL retina",
  .summary = "Shows a picture as a retina takes it in: sharp and coloured only at the fovea",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .scales = TRUE,
};
