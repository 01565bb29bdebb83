/* clwarp: undoes a lens, and then applies a perspective, a turn and a zoom, in one resampling. */
#include "elements/elements.h"

#include "gst/parse/numbers.h"
#include "opencl/ops/warp/warp.h"

#include <math.h>

#define IDENTITY "1,0,0,0,1,0,0,0,1"

typedef struct {
  char *matrix;
  double angle, zoom, k1, k2;
  int method, border;
  guint color;
} Settings;

static const GEnumValue methods[] = {
  { OCL_WARP_BICUBIC, "Bicubic (Catmull-Rom)", "bicubic" },
  { OCL_WARP_BILINEAR, "Bilinear", "bilinear" },
  { OCL_WARP_NEAREST, "The nearest sample", "nearest" },
  { 0 },
};

static const GEnumValue borders[] = {
  { OCL_BORDER_COLOUR, "The color property", "color" },
  { OCL_BORDER_REPLICATE, "The nearest pixel of the edge", "replicate" },
  { OCL_BORDER_MIRROR, "The picture, mirrored at its edges", "mirror" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "matrix", "Nine numbers, row by row, that take a pixel of the input to the output",
      GST_CL_STRING (Settings, matrix), .initial_text = IDENTITY },
  { "angle", "Degrees to turn by, clockwise about the centre", GST_CL_DOUBLE (Settings, angle),
      .min = -360, .max = 360 },
  { "zoom", "Magnifies about the centre", GST_CL_DOUBLE (Settings, zoom), .min = 0.01, .max = 100,
      .initial = 1 },
  { "k1", "The lens's radial distortion; negative for a barrel", GST_CL_DOUBLE (Settings, k1),
      .min = -10, .max = 10 },
  { "k2", "The lens's radial distortion of the next order", GST_CL_DOUBLE (Settings, k2),
      .min = -10, .max = 10 },
  { "method", "How to read between pixels", GST_CL_ENUM (Settings, method, methods) },
  { "border", "What lies outside the input", GST_CL_ENUM (Settings, border, borders) },
  { "color", "The colour for border=color, as 0xAARRGGBB", GST_CL_UINT (Settings, color),
      .max = G_MAXUINT32, .initial = 0xff000000 },
  { NULL },
};

static const GstCLNumberList matrix_list = { "matrix", IDENTITY, .group_size = 1, .min_groups = 9,
  .max_groups = 9, .min = -1e12, .max = 1e12 };

typedef struct {
  const Settings *settings; /* those of the snapshot that owns the plan */
  OclWarp warp;             /* but for its matrix */
} Plan;

static gpointer
make_plan (gconstpointer snapshot, const GstCLSide *from, const GstCLSide *to, GError **error)
{
  const Settings *settings = snapshot;
  const GstVideoInfo *info = &from->info;
  OclWarp warp = {
    .k1 = settings->k1,
    .k2 = settings->k2,
    .pixel_aspect = info->par_n > 0 ? (double) info->par_n / info->par_d : 1,
    .method = settings->method,
    .border = settings->border,
    .colour = settings->color,
    .cosited = { (info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0,
        (info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0 },
  };

  return g_memdup2 (&(Plan){ settings, warp }, sizeof (Plan));
}

/* From the output back to before the turn, about the centre. A turn is one of the picture as it is
 * shown, so pixels that are not square do not shear it. */
static OclTransform
undo_turn_and_zoom (const Settings *settings, double pixel_aspect)
{
  double radians = remainder (settings->angle, 360) * G_PI / 180;
  double cosine = cos (radians) / settings->zoom, sine = sin (radians) / settings->zoom;

  return (OclTransform){ { { cosine, sine / pixel_aspect, 0 }, { -sine * pixel_aspect, cosine, 0 },
      { 0, 0, 1 } } };
}

/* The inverse of the `matrix` property, about the centre. */
static OclTransform
undo_matrix (const Settings *settings, OclChain *chain)
{
  const OclGeometry *geometry = ocl_chain_get_geometry (chain);
  double x = (geometry->width - 1) / 2.0, y = (geometry->height - 1) / 2.0, numbers[9];
  OclTransform matrix = OCL_TRANSFORM_IDENTITY, inverse;

  if (!settings->matrix ||
      gst_cl_numbers_parse (&matrix_list, settings->matrix, numbers, chain) < 0)
    return matrix;
  memcpy (matrix.rows, numbers, sizeof numbers);
  if (!ocl_transform_invert (matrix, &inverse)) {
    ocl_chain_fail (chain, OCL_ERROR_INPUT,
        "The matrix is singular: it squeezes the picture into a line or a point. Write it row by "
        "row, "
        "like \"" IDENTITY "\".");
    return OCL_TRANSFORM_IDENTITY;
  }
  return ocl_transform_chain (ocl_transform_chain (ocl_transform_scale (1, 1, x, y), inverse),
      ocl_transform_scale (1, 1, -x, -y));
}

static void
describe (gconstpointer data, OclChain *chain)
{
  const Plan *plan = data;
  OclWarp warp = plan->warp;

  warp.matrix = ocl_transform_chain (
      undo_turn_and_zoom (plan->settings, warp.pixel_aspect), undo_matrix (plan->settings, chain));
  ocl_warp_add (chain, &warp);
}

const GstCLFilterInfo gst_cl_warp = {
  .name = "clwarp",
  .title = "OpenCL warp",
  .summary = "Turns, zooms, and corrects perspective and lens distortion",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .plan = make_plan,
  .free_plan = g_free,
};
