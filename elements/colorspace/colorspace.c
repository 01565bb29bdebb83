/* clcolorspace: its properties, and the choice of stages for a pair of caps. */
#include "colorspace.h"

#include "convert.cl.h"
#include "resample.cl.h"
#include "tonemap.cl.h"
#include "unscaled.cl.h"

#include "opencl/device/error.h"

#include <math.h>

typedef enum { RANGE_AUTO, RANGE_FULL, RANGE_LIMITED } Range;

typedef struct {
  double peak;
  int method, input_range;
  gboolean add_borders, dither;
} Settings;

static const GEnumValue methods[] = {
  { METHOD_NEAREST, "The nearest sample", "nearest" },
  { METHOD_BILINEAR, "Bilinear", "bilinear" },
  { METHOD_BICUBIC, "Bicubic (Catmull-Rom)", "bicubic" },
  { METHOD_LANCZOS, "Lanczos, with three lobes", "lanczos" },
  { 0 },
};

static const GEnumValue ranges[] = {
  { RANGE_AUTO, "As the caps say", "auto" },
  { RANGE_FULL, "Full, whatever the caps say", "full" },
  { RANGE_LIMITED, "Limited, whatever the caps say", "limited" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "method", "How to scale", GST_CL_ENUM (Settings, method, methods), .initial = METHOD_BILINEAR },
  { "add-borders", "Add black borders where the display aspect ratio would change",
      GST_CL_BOOLEAN (Settings, add_borders), .initial = TRUE },
  { "dither", "Dither when reducing the depth, mapping tones or changing primaries",
      GST_CL_BOOLEAN (Settings, dither), .initial = TRUE },
  { "peak", "The brightest light of an HDR input, in nits, or 0 to take it from the caps",
      GST_CL_DOUBLE (Settings, peak), .max = 10000 },
  { "input-range", "The range of the input's codes", GST_CL_ENUM (Settings, input_range, ranges) },
  { NULL },
};

/* The arguments and constants that every converting function starts with. */
enum { ARG_FROM, ARG_TO, ARG_MATRIX, ARG_TONES, ARG_READER };
enum { CONSTANT_MIXES, CONSTANT_LIGHT, CONSTANT_DITHERS, CONSTANT_READER };
enum { X, Y };

typedef struct {
  OclStage convert; /* with no function if nothing changes */

  /* Scaling first resamples columns, to the output's height. If chroma is made of all components,
   * they are also resampled to the height of the output's chroma. */
  OclStage down, down_to_chroma;

  OclGeometry output, rows, chroma_rows;
  OclTransform move;
  GBytes *tones, *weights[2];
} Plan;

static void
free_plan (gpointer data)
{
  Plan *plan = data;

  g_bytes_unref (plan->tones);
  g_bytes_unref (plan->weights[X]);
  g_bytes_unref (plan->weights[Y]);
  g_free (plan);
}

/* Whether an output component depends on other input components than its own. */
static gboolean
mixes_components (const OclGeometry *from, const OclGeometry *to)
{
  if (from->format.is_rgb != to->format.is_rgb)
    return TRUE;
  return from->format.n_components > 1 && to->format.n_components > 1 &&
      (from->colour.kr != to->colour.kr || from->colour.kb != to->colour.kb);
}

static void
plan_colour (Plan *plan, const Settings *settings, const GstCLSide *from, const GstCLSide *to)
{
  const OclGeometry *in = &from->geometry, *out = &to->geometry;
  Light light = tonemap_choose (&from->info, &to->info);
  gboolean maps = light != LIGHT_KEPT;
  gboolean mixes = maps || mixes_components (in, out);
  Matrix matrix = mixes ? matrix_to_rgb (in) : matrix_between_levels (in, out);

  if (maps)
    plan->tones = tonemap_make_table (from, to, settings->peak);
  else if (mixes)
    matrix = matrix_compose (matrix, matrix_from_rgb (out));

  plan->output = *out;
  plan->convert = (OclStage){
    .kind = OCL_STAGE_BLOCK,
    .args = { ocl_from (), ocl_to (), { OCL_ARG_FLOAT16, .reals[12] = (float) settings->dither },
        maps ? ocl_floats (plan->tones) : ocl_int (0) },
    .constants = { { "MIXES", mixes }, { "LIGHT", light },
        { "DITHERS", maps || out->format.depth < in->format.depth } },
    .output = &plan->output,
  };
  matrix_write (matrix, plan->convert.args[ARG_MATRIX].reals);
}

static Axis
get_axis (const GstCLSide *side, int along)
{
  const OclGeometry *geometry = &side->geometry;
  gint pixels = along == X ? geometry->width : geometry->height;
  gint sub = along == X ? geometry->format.sub_x[1] : geometry->format.sub_y[1];
  gboolean cosited = colorspace_get_siting (&side->info) &
      (along == X ? GST_VIDEO_CHROMA_SITE_H_COSITED : GST_VIDEO_CHROMA_SITE_V_COSITED);

  return (Axis){ pixels, 0, pixels, along == X ? 1 : geometry->fields, sub,
    cosited ? 0 : ((1 << sub) - 1) / 2.0 };
}

static double
get_display_aspect (const GstVideoInfo *info)
{
  return (double) info->width * MAX (info->par_n, 1) / ((double) info->height * info->par_d);
}

/* Borders end on whole chroma samples of each field, so that no colour bleeds into them. */
static void
add_borders (Axis axes[2], const GstVideoInfo *in, const GstVideoInfo *out)
{
  double share = get_display_aspect (in) / get_display_aspect (out);
  Axis *axis = &axes[share < 1 ? X : Y];
  gint unit = (share >= 1 && GST_VIDEO_INFO_IS_INTERLACED (out) ? 2 : 1) << axis->chroma_sub;
  double length = axis->pixels * MIN (share, 1 / share);

  /* A border under one pixel only comes from rounding a size that kept the aspect ratio. */
  if (axis->pixels - length < 1)
    return;
  axis->length = MIN (MAX ((gint) round (length / unit), 1) * unit, axis->pixels);
  axis->start = (axis->pixels - axis->length) / 2 / unit * unit;
}

static OclStage
make_down_stage (const Plan *plan, OclGeometry *rows, gboolean to_chroma)
{
  ocl_geometry_lay_out (rows, sizeof (float));
  return (OclStage){
    .kind = OCL_STAGE_COMPONENT,
    .source = plan->convert.source,
    .function = "resample_down",
    .args = { ocl_place (), ocl_input (), ocl_to (), ocl_floats (plan->weights[Y]),
        ocl_int (to_chroma) },
    .constants = { { "MIXES", FALSE }, { "LIGHT", LIGHT_KEPT }, { "DITHERS", FALSE } },
    .output = rows,
    .reads_sparingly = TRUE,
  };
}

static void
plan_scaled (Plan *plan, Method method, const OclGeometry *input, const Axis *in, const Axis *out)
{
  gboolean mixes = plan->convert.constants[CONSTANT_MIXES].value != 0;
  const OclFormat *format = &plan->output.format;
  OclArg *args = plan->convert.args + ARG_READER;

  plan->convert.source = ocl_join_sources (tonemap_cl, convert_cl, resample_cl);
  plan->convert.function = "convert_scaled";
  args[0] = args[1] = ocl_input ();
  for (int along = X; along <= Y; along++) {
    plan->weights[along] = resample_make_weights (method, &in[along], &out[along]);
    args[3 + along] = ocl_int (out[along].start);
    args[5 + along] = ocl_int (out[along].start + out[along].length);
  }
  args[2] = ocl_floats (plan->weights[X]);

  plan->rows = *input;
  plan->rows.height = plan->output.height;
  plan->rows.format.n_components =
      MIN (input->format.n_components, MAX (format->n_components, mixes ? 3 : 1));
  plan->rows.format.sub_y[1] = plan->rows.format.sub_y[2] = mixes ? 0 : format->sub_y[1];
  plan->down = make_down_stage (plan, &plan->rows, FALSE);
  if (mixes && format->sub_y[1]) {
    plan->chroma_rows = plan->rows;
    plan->chroma_rows.height = ocl_geometry_get_rows (&plan->output, 1);
    plan->chroma_rows.format.n_components = MIN (input->format.n_components, 3);
    plan->down_to_chroma = make_down_stage (plan, &plan->chroma_rows, TRUE);
  }
}

static void
plan_unscaled (Plan *plan, gboolean interpolates, const Axis *in, const Axis *out)
{
  OclArg *args = plan->convert.args + ARG_READER;

  plan->convert.source = ocl_join_sources (tonemap_cl, convert_cl, unscaled_cl);
  plan->convert.function = interpolates ? "convert_sited" : "convert_points";
  plan->convert.constants[CONSTANT_READER] = (OclConstant){ "INTERPOLATES", interpolates };
  if (!interpolates)
    return;
  plan->convert.reads_sparingly = TRUE;
  args[0] = ocl_input ();
  for (int along = X; along <= Y; along++)
    args[1 + along] = ocl_float (MAX (in[along].chroma_site, out[along].chroma_site));
}

/* Chooses the cheapest reader that is right: the block alone, chroma by two, or the scaler. */
static void
plan_reader (Plan *plan, const Settings *settings, const GstCLSide *from, const GstCLSide *to)
{
  Axis in[] = { get_axis (from, X), get_axis (from, Y) };
  Axis out[] = { get_axis (to, X), get_axis (to, Y) };
  gboolean has_chroma = from->geometry.format.n_components > 1 &&
      (to->geometry.format.n_components > 1 || plan->tones);
  gboolean scales = FALSE, moves_chroma = FALSE, by_two = TRUE;

  if (settings->add_borders)
    add_borders (out, &from->info, &to->info);
  plan->move = ocl_transform_scale ((double) out[X].length / in[X].length,
      (double) out[Y].length / in[Y].length, out[X].start, out[Y].start);
  for (int along = X; along <= Y; along++) {
    const Axis *a = &in[along], *b = &out[along];
    gboolean same = a->chroma_sub == b->chroma_sub && a->chroma_site == b->chroma_site;

    scales |= a->pixels != b->pixels || a->length != b->length;
    moves_chroma |= !same && has_chroma && settings->method != METHOD_NEAREST;
    by_two &= same || a->chroma_sub + b->chroma_sub == 1;
  }

  if (scales || (moves_chroma && !by_two))
    plan_scaled (plan, scales ? settings->method : METHOD_BILINEAR, &from->geometry, in, out);
  else if (moves_chroma || plan->tones || !ocl_geometry_equal (&from->geometry, &to->geometry))
    plan_unscaled (plan, moves_chroma, in, out);
}

static gpointer
make_plan (gconstpointer snapshot, const GstCLSide *input, const GstCLSide *to, GError **error)
{
  const Settings *settings = snapshot;
  GstVideoTransferFunction transfer = input->info.colorimetry.transfer;
  GstCLSide from = *input;
  Plan *plan;

  /* A stream that states no transfer function may well have the one that is asked for. */
  if (!tonemap_can_convert (&from.info.colorimetry, &to->info.colorimetry) &&
      transfer != GST_VIDEO_TRANSFER_UNKNOWN) {
    g_autofree char *had = gst_video_colorimetry_to_string (&from.info.colorimetry);
    g_autofree char *wanted = gst_video_colorimetry_to_string (&to->info.colorimetry);

    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "Colorimetry %s cannot be converted to %s: an HDR output must have the input's transfer "
        "function. Ask for an SDR colorimetry, or correct a wrong tag with capssetter.",
        had, wanted);
    return NULL;
  }

  if (transfer == GST_VIDEO_TRANSFER_UNKNOWN && tonemap_is_hdr (&to->info.colorimetry))
    from.info.colorimetry.transfer = to->info.colorimetry.transfer;
  if (settings->input_range != RANGE_AUTO)
    from.geometry.colour.full_range = settings->input_range == RANGE_FULL;
  plan = g_new0 (Plan, 1);
  plan_colour (plan, settings, &from, to);
  plan_reader (plan, settings, &from, to);
  return plan;
}

static void
describe (gconstpointer data, OclChain *chain)
{
  const Plan *plan = data;
  OclStage convert = plan->convert;

  if (plan->down_to_chroma.function)
    convert.args[ARG_READER + 1] = ocl_frame (ocl_chain_branch (chain, &plan->down_to_chroma));
  if (plan->down.function)
    ocl_chain_add (chain, &plan->down);
  if (convert.function)
    ocl_chain_add (chain, &convert);
  ocl_chain_note_move (chain, plan->move);
}

const GstCLFilterInfo gst_cl_colorspace = {
  .name = "clcolorspace",
  .title = "OpenCL converter and scaler",
  .summary = "Converts format, colorimetry and size, and maps HDR to SDR",
  .klass = "Filter/Converter/Video/Scaler/Colorspace",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .converter = &(const GstCLConverter){ colorspace_widen, colorspace_choose },
  .plan = make_plan,
  .free_plan = free_plan,
};
