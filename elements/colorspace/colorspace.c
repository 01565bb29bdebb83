/* clcolorspace: its properties, and the choice of stages for a pair of caps. */
#include "elements/elements.h"

#include "gst/convert/negotiate.h"

#include "unscaled.cl.h"

#include <math.h>

typedef enum { RANGE_AUTO, RANGE_FULL, RANGE_LIMITED } Range;

typedef struct {
  double peak;
  int method, input_range;
  gboolean add_borders, dither;
} Settings;

static const GEnumValue ranges[] = {
  { RANGE_AUTO, "As the caps say", "auto" },
  { RANGE_FULL, "Full, whatever the caps say", "full" },
  { RANGE_LIMITED, "Limited, whatever the caps say", "limited" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "method", "How to scale", GST_CL_ENUM (Settings, method, gst_cl_resample_methods),
      .initial = OCL_RESAMPLE_BILINEAR },
  { "add-borders", "Add black borders where the display aspect ratio would change",
      GST_CL_BOOLEAN (Settings, add_borders), .initial = TRUE },
  { "dither", "Dither when reducing the depth, mapping tones or changing primaries",
      GST_CL_BOOLEAN (Settings, dither), .initial = TRUE },
  { "peak", "The brightest light of an HDR input, in nits, or 0 to take it from the caps",
      GST_CL_DOUBLE (Settings, peak), .max = 10000 },
  { "input-range", "The range of the input's codes", GST_CL_ENUM (Settings, input_range, ranges) },
  { NULL },
};

typedef struct {
  GstCLConversion *conversion;
  OclResampler *resampler; /* or NULL, and then */
  OclStage unscaled;       /* has no function if nothing changes */
  OclTransform move;
} Plan;

static void
free_plan (gpointer data)
{
  Plan *plan = data;

  g_clear_pointer (&plan->resampler, ocl_resampler_free);
  gst_cl_conversion_free (plan->conversion);
  g_free (plan);
}

/* Shortens a side of @length to a @share of it, about its middle and in whole @units. */
static void
add_borders_to (gint *start, gint *length, double share, gint unit)
{
  gint whole = *length;

  /* A border under one pixel only comes from rounding a size that kept the aspect ratio. */
  if (whole - whole * share < 1)
    return;
  *length = MIN (MAX ((gint) round (whole * share / unit), 1) * unit, whole);
  *start = (whole - *length) / 2 / unit * unit;
}

/* Borders end on whole chroma samples of each field, so that no colour bleeds into them. */
static void
add_borders (OclRectangle *picture, const GstCLSide *from, const GstCLSide *to)
{
  const OclFormat *format = &to->geometry.format;
  double share = gst_cl_get_display_aspect (&from->info) / gst_cl_get_display_aspect (&to->info);

  if (share < 1)
    add_borders_to (&picture->x, &picture->width, share, 1 << format->sub_x[1]);
  else
    add_borders_to (&picture->y, &picture->height, 1 / share,
        (GST_VIDEO_INFO_IS_INTERLACED (&to->info) ? 2 : 1) << format->sub_y[1]);
}

static void
plan_unscaled (Plan *plan, gboolean interpolates, const OclResampling *how)
{
  OclStage *stage = &plan->unscaled;

  *stage = gst_cl_conversion_get_stage (
      plan->conversion, unscaled_cl, interpolates ? "convert_sited" : "convert_points");
  stage->constants[GST_CL_CONVERSION_FREE_CONSTANT] = (OclConstant){ "INTERPOLATES", interpolates };
  if (!interpolates)
    return;
  stage->reads_sparingly = TRUE;
  ocl_stage_add_arg (stage, ocl_input ());
  ocl_stage_add_arg (stage, ocl_float (MAX (how->from.site_x, how->to.site_x)));
  ocl_stage_add_arg (stage, ocl_float (MAX (how->from.site_y, how->to.site_y)));
}

/* Chooses the cheapest reader that is right: the block alone, chroma by two, or the resampler. */
static void
plan_reader (Plan *plan, OclResampling how)
{
  const OclGeometry *from = how.from.geometry, *to = how.to.geometry;
  const OclFormat *in = &from->format, *out = &to->format;
  gboolean same_x = in->sub_x[1] == out->sub_x[1] && how.from.site_x == how.to.site_x;
  gboolean same_y = in->sub_y[1] == out->sub_y[1] && how.from.site_y == how.to.site_y;
  gboolean has_chroma = in->n_components > 1 && (out->n_components > 1 || plan->conversion->tones);
  gboolean moves_chroma = !(same_x && same_y) && has_chroma && how.method != OCL_RESAMPLE_NEAREST;
  gboolean by_two = (same_x || in->sub_x[1] + out->sub_x[1] == 1) &&
      (same_y || in->sub_y[1] + out->sub_y[1] == 1);
  gboolean scales = from->width != to->width || from->height != to->height ||
      how.picture.width != to->width || how.picture.height != to->height;

  if (!scales)
    how.method = OCL_RESAMPLE_BILINEAR;
  if (scales || (moves_chroma && (!by_two || how.weighted)))
    plan->resampler = ocl_resampler_new (&how);
  else if (moves_chroma || plan->conversion->tones || !ocl_geometry_equal (from, to))
    plan_unscaled (plan, moves_chroma, &how);
}

static gboolean
check_colour (const GstVideoColorimetry *from, const GstVideoColorimetry *to, GError **error)
{
  g_autofree char *had = gst_video_colorimetry_to_string (from);
  g_autofree char *wanted = gst_video_colorimetry_to_string (to);

  if (gst_cl_can_convert_colour (from, to))
    return TRUE;
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
      "Colorimetry %s cannot be converted to %s: an HDR output must have the input's transfer "
      "function. Ask for an SDR colorimetry, or correct a wrong tag with capssetter.",
      had, wanted);
  return FALSE;
}

static gpointer
make_plan (gconstpointer snapshot, const GstCLSide *input, const GstCLSide *to, GError **error)
{
  const Settings *settings = snapshot;
  GstCLSide from = *input;
  GstVideoColorimetry *colorimetry = &from.info.colorimetry;
  OclRectangle picture = { 0, 0, to->info.width, to->info.height };
  Plan plan = { NULL };

  /* A stream that states no transfer function may well have the one that is asked for. */
  if (colorimetry->transfer == GST_VIDEO_TRANSFER_UNKNOWN && tonemap_is_hdr (&to->info.colorimetry))
    colorimetry->transfer = to->info.colorimetry.transfer;
  if (settings->input_range != RANGE_AUTO)
    from.geometry.colour.full_range = settings->input_range == RANGE_FULL;
  if (check_colour (colorimetry, &to->info.colorimetry, error))
    plan.conversion = gst_cl_conversion_new (&from, to, settings->peak, settings->dither, error);
  if (!plan.conversion)
    return NULL;

  if (settings->add_borders)
    add_borders (&picture, &from, to);
  plan.move = ocl_transform_scale ((double) picture.width / from.info.width,
      (double) picture.height / from.info.height, picture.x, picture.y);
  plan_reader (
      &plan, gst_cl_conversion_get_resampling (plan.conversion, settings->method, picture));
  return g_memdup2 (&plan, sizeof plan);
}

static void
describe (gconstpointer data, OclChain *chain)
{
  const Plan *plan = data;
  OclStage stage = plan->resampler ? gst_cl_conversion_get_scaled_stage (plan->conversion,
                                         plan->resampler, chain, "", "convert_scaled")
                                   : plan->unscaled;

  if (stage.function)
    ocl_chain_add (chain, &stage);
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
  .converter = &(const GstCLConverter){ gst_cl_widen_converted_caps, gst_cl_choose_converted_caps },
  .plan = make_plan,
  .free_plan = free_plan,
};
