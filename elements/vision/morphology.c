/* clmorphology: erosion and dilation of luma by a square, and what is made of them. */
#include "elements/elements.h"

#include "opencl/ops/plane.h"

#include "morphology.cl.h"

enum { ERODE, DILATE, OPEN, CLOSE, GRADIENT };

/* As in morphology.cl. */
enum { SPAN = 1024, MAX_SIZE = 255, RUN = 32, CPU_VECTORS = 16 };

/* Up to this radius, a tile is faster than the whole kernels. */
enum { TILE_RADIUS = 3 };

typedef struct {
  int operation, size;
} Settings;

static const GEnumValue operations[] = {
  { ERODE, "The least luma in the window", "erode" },
  { DILATE, "The greatest luma in the window", "dilate" },
  { OPEN, "Erode, then dilate: removes bright specks", "open" },
  { CLOSE, "Dilate, then erode: fills dark holes", "close" },
  { GRADIENT, "Dilate less erode: outlines", "gradient" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "operation", "What to do", GST_CL_ENUM (Settings, operation, operations) },
  { "size", "The window's width and height, which is odd", GST_CL_INT (Settings, size),
      .unit = GST_CL_UNIT_PIXELS, .min = 1, .max = MAX_SIZE, .initial = 3 },
  { NULL },
};

static const char *
review (gconstpointer snapshot)
{
  return ((const Settings *) snapshot)->size % 2
      ? NULL
      : "A window of an even size has no centre, so the size is rounded up. Give an odd size.";
}

/* At a @radius of 0 an erosion or a dilation is neutral. */
static void
add_small (OclChain *chain, int operation, int radius)
{
  static const char *const functions[] = {
    [ERODE] = "erode", [DILATE] = "dilate", [GRADIENT] = "dilate_less_erode"
  };
  OclStage stage = {
    .kind = OCL_STAGE_LUMA,
    .source = morphology_cl,
    .function = functions[operation],
    .args = { ocl_place (), ocl_input () },
    .reads_sparingly = TRUE,
    .neutral = radius == 0,
  };

  if (radius > 1) {
    stage.function = "extreme_in_tile";
    stage.constants[0] = (OclConstant){ "TILED", TRUE };
    stage.constants[1] = (OclConstant){ "GREATEST", operation == DILATE };
    stage.tiling = (OclTiling){ "extreme_down", radius, .n_planes = 1 };
  }
  ocl_chain_add (chain, &stage);
}

static OclPlanes
find_extremes (OclChain *chain, const OclPlanes *input, int radius, gboolean greatest)
{
  gboolean gpu = ocl_chain_get_limits (chain).gpu_shape;
  guint bytes = input->geometry.format.sample_bytes, lanes = gpu ? 4 : 16 / bytes;
  OclPlanes result = ocl_planes_new (chain, input, bytes);
  int run = MIN (2 * radius + 1, RUN);

  for (guint i = 0; i < ocl_planes_count (input); i++) {
    OclPlane from = ocl_planes_get (input, i), to = ocl_planes_get (&result, i);
    int width = from.extent.width, height = from.extent.height;
    OclPlane rows = ocl_plane_new (chain, width, height, bytes);
    OclCall along =
        ocl_plane_describe_call (chain, morphology_cl, "extreme_along", &from, gpu ? 1 : lanes, 64);
    OclCall down = ocl_plane_describe_call (chain, morphology_cl, "extreme_down", &from, lanes, 64);

    along.constants[3] = down.constants[3] = (OclConstant){ "GREATEST", greatest };
    ocl_plane_call (chain, &along, ocl_count_pieces (width, SPAN) * along.group[0], height,
        ocl_reads_plane (&from), ocl_writes_plane (&rows), ocl_value (cl_int, radius));
    ocl_plane_call (chain, &down, ocl_count_pieces (width, (gsize) lanes * (gpu ? 1 : CPU_VECTORS)),
        ocl_count_pieces (height, run), ocl_reads_plane (&rows), ocl_writes_plane (&to),
        ocl_value (cl_int, radius), ocl_value (cl_int, run));
  }
  return result;
}

static void
add_large (OclChain *chain, int operation, int radius)
{
  OclPlanes luma = ocl_planes_of_luma (chain);
  OclPlanes first = find_extremes (chain, &luma, radius, operation == DILATE || operation == CLOSE);
  OclPlanes last = operation < OPEN
      ? first
      : find_extremes (chain, operation == GRADIENT ? &luma : &first, radius, operation != CLOSE);
  OclStage stage = {
    .kind = OCL_STAGE_LUMA,
    .source = morphology_cl,
    .function = "morphology",
    .args = { ocl_place (), ocl_frame (ocl_planes_wrap (chain, &last)),
        ocl_frame (ocl_planes_wrap (chain, &first)), ocl_int (operation == GRADIENT) },
  };

  ocl_chain_add (chain, &stage);
}

static void
describe (gconstpointer snapshot, OclChain *chain)
{
  const Settings *settings = snapshot;
  int operation = settings->operation, radius = settings->size / 2;
  gboolean twice = operation == OPEN || operation == CLOSE;
  int reach = twice ? 2 * radius : radius;
  /* RGB clips when its luma is set, so it cannot carry luma from one stage to another. */
  gboolean clips = ocl_chain_get_geometry (chain)->format.is_rgb && twice && radius > 0;

  ocl_chain_set_reach (chain, reach);
  if (operation == GRADIENT ? radius != 1 : clips || radius > TILE_RADIUS) {
    add_large (chain, operation, radius);
  } else if (twice) {
    add_small (chain, operation == OPEN ? ERODE : DILATE, radius);
    add_small (chain, operation == OPEN ? DILATE : ERODE, radius);
  } else {
    add_small (chain, operation, radius);
  }
}

const GstCLFilterInfo gst_cl_morphology = {
  .name = "clmorphology",
  .title = "OpenCL morphology",
  .summary = "Erodes, dilates, opens or closes a picture",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .review = review,
  .scales = TRUE,
};
