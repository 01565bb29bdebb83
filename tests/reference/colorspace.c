/* What clcolorspace should give, one sample at a time, from the standards' formulas. */
#include "colorspace.h"

#include "samples.h"

#include <math.h>

#define WHITE_NITS 203.0

typedef enum { REPEAT_OR_MEAN, NEAREST, TENT, CUBIC, LANCZOS } Curve;

/* One component's samples along one axis. */
typedef struct {
  int spacing, count;
  double site;
} Line;

static Line
get_line (const Picture *picture, int c, gboolean down)
{
  const GstVideoFormatInfo *format = picture->info.finfo;
  int spacing = 1 << (down ? format->h_sub[c] : format->w_sub[c]);
  gboolean cosited = picture->info.chroma_site &
      (down ? GST_VIDEO_CHROMA_SITE_V_COSITED : GST_VIDEO_CHROMA_SITE_H_COSITED);

  return (Line){ spacing, down ? picture->planes[c].height : picture->planes[c].width,
    cosited ? 0 : (spacing - 1) / 2.0 };
}

static double
sinc (double x)
{
  return x == 0 ? 1 : sin (G_PI * x) / (G_PI * x);
}

static double
weigh (Curve curve, double x)
{
  x = fabs (x);
  if (curve == TENT)
    return MAX (1 - x, 0);
  if (curve == LANCZOS)
    return x < 3 ? sinc (x) * sinc (x / 3) : 0;
  if (x < 1)
    return 1.5 * x * x * x - 2.5 * x * x + 1;
  return x < 2 ? -0.5 * x * x * x + 2.5 * x * x - 4 * x + 2 : 0;
}

/* The share of each of @in's samples in sample @index of @out. */
static double *
get_weights (Curve curve, Line in, Line out, int index, int start, double ratio, int fields)
{
  double *weights = g_new0 (double, in.count), total = 0;
  int field = index % fields, last = MAX ((in.count - 1 - field) / fields, 0);
  double pixel = (index * out.spacing + out.site - start + 0.5) * ratio - 0.5;
  double centre = ((pixel - in.site) / in.spacing - field) / fields;
  double stretch = MAX (1, ratio * out.spacing / in.spacing);
  int low = (int) floor (centre - 3 * stretch), high = (int) ceil (centre + 3 * stretch);

  if (curve == NEAREST) {
    low = high = (int) floor (centre + 0.5 + 1e-9);
  } else if (curve == REPEAT_OR_MEAN) {
    low = index / fields * out.spacing / in.spacing;
    high = ((index / fields + 1) * out.spacing - 1) / in.spacing;
  }
  for (int i = low; i <= high; i++) {
    double weight = curve <= NEAREST ? 1 : weigh (curve, (i - centre) / stretch);

    weights[MIN (CLAMP (i, 0, last) * fields + field, in.count - 1)] += weight;
    total += weight;
  }
  for (int i = 0; i < in.count; i++)
    weights[i] /= total;
  return weights;
}

static gboolean
is_hdr (const GstVideoInfo *info)
{
  return info->colorimetry.transfer == GST_VIDEO_TRANSFER_SMPTE2084 ||
      info->colorimetry.transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

static Curve
choose_curve (const Picture *in, const Picture *out, const Conversion *conversion)
{
  static const char *const names[] = { "", "nearest", "bilinear", "bicubic", "lanczos", NULL };
  gboolean same_grids = TRUE;
  Curve curve = NEAREST;

  while (!g_str_equal (names[curve], conversion->method))
    curve++;
  if (conversion->resamples || in->info.width != out->info.width ||
      in->info.height != out->info.height || conversion->picture.w != out->info.width ||
      conversion->picture.h != out->info.height)
    return curve;
  for (int down = 0; down < 2; down++) {
    Line a = get_line (in, 1, down), b = get_line (out, 1, down);

    same_grids &= a.spacing == b.spacing && a.site == b.site;
  }
  return same_grids || curve == NEAREST || in->n_planes == 1 ? REPEAT_OR_MEAN : TENT;
}

void
conversion_get_scale (const GstVideoInfo *info, int c, double *zero, double *span)
{
  double unit = 1 << (info->finfo->depth[0] - 8);
  gboolean full = info->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255 || c == 3;
  gboolean chroma = (c == 1 || c == 2) && !GST_VIDEO_INFO_IS_RGB (info);

  *zero = chroma ? 128 * unit : full ? 0 : 16 * unit;
  *span = full ? 256 * unit - 1 : (chroma ? 224 : 219) * unit;
}

static void
get_shares (const GstVideoInfo *info, double *kr, double *kb)
{
  fail_unless (gst_video_color_matrix_get_Kr_Kb (
      GST_VIDEO_INFO_IS_YUV (info) ? info->colorimetry.matrix : GST_VIDEO_COLOR_MATRIX_BT601, kr,
      kb));
}

static double
pq_encode (double nits)
{
  double power = pow (nits / 10000, 2610.0 / 16384);

  return pow ((3424 + 77216 * power) / (4096 + 76544 * power), 2523.0 / 32);
}

static double
pq_decode (double signal)
{
  double power = pow (signal, 32.0 / 2523);

  return 10000 * pow (MAX (4096 * power - 3424, 0) / (77216 - 76544 * power), 16384.0 / 2610);
}

static double
hlg_decode (double signal)
{
  return signal <= 0.5 ? signal * signal / 3
                       : (exp ((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

static double
compress (double nits, double peak)
{
  double top = pq_encode (peak), e = pq_encode (MIN (nits, peak)) / top;
  double most = pq_encode (WHITE_NITS) / top, knee = 1.5 * most - 0.5;

  if (e > knee) {
    double t = (e - knee) / (1 - knee);

    e = (2 * t * t * t - 3 * t * t + 1) * knee + (t * t * t - 2 * t * t + t) * (1 - knee) +
        (-2 * t * t * t + 3 * t * t) * most;
  }
  return pq_decode (e * top);
}

/* On linear light, to BT.709's primaries and from them. */
static const double from_bt2020[3][3] = { { 1.6604910, -0.5876411, -0.0728499 },
  { -0.1245505, 1.1328999, -0.0083494 }, { -0.0181508, -0.1005789, 1.1187297 } };
static const double to_bt2020[3][3] = { { 0.6274039, 0.3292830, 0.0433131 },
  { 0.0690973, 0.9195404, 0.0113623 }, { 0.0163914, 0.0880133, 0.8955953 } };
static const double from_p3[3][3] = { { 1.2249402, -0.2249402, 0 }, { -0.0420570, 1.0420570, 0 },
  { -0.0196376, -0.0786360, 1.0982736 } };

static double
srgb_decode (double signal)
{
  return signal <= 0.04045 ? signal / 12.92 : pow ((signal + 0.055) / 1.055, 2.4);
}

static double
srgb_encode (double light)
{
  return light <= 0.0031308 ? 12.92 * light : 1.055 * pow (light, 1 / 2.4) - 0.055;
}

static gboolean
is_wide (const GstVideoInfo *info)
{
  return info->colorimetry.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020 ||
      info->colorimetry.primaries == GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432;
}

gboolean
conversion_needs_light (const GstVideoInfo *input, const GstVideoInfo *output)
{
  return is_hdr (input) != is_hdr (output) || is_wide (input) != is_wide (output);
}

/* Of SDR: from BT.2020 or P3 to the ordinary primaries, or from those to BT.2020. */
static void
change_primaries (double rgb[3], const GstVideoInfo *in)
{
  const double (*gamut)[3] = !is_wide (in)                            ? to_bt2020
      : in->colorimetry.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020 ? from_bt2020
                                                                      : from_p3;
  gboolean srgb = in->colorimetry.transfer == GST_VIDEO_TRANSFER_SRGB;
  double light[3];

  for (int c = 0; c < 3; c++)
    light[c] = srgb ? srgb_decode (CLAMP (rgb[c], 0, 1)) : pow (CLAMP (rgb[c], 0, 1), 2.4);
  for (int c = 0; c < 3; c++) {
    double mix = gamut[c][0] * light[0] + gamut[c][1] * light[1] + gamut[c][2] * light[2];

    /* At the gamut's edge the power's slope has no bound. */
    if (fabs (mix) < 5e-3 * (light[0] + light[1] + light[2]))
      rgb[c] = NAN;
    else
      rgb[c] = srgb ? srgb_encode (CLAMP (mix, 0, 1)) : pow (CLAMP (mix, 0, 1), 1 / 2.4);
  }
}

/* From BT.2020 to BT.709. */
static void
map_tones (double rgb[3], gboolean hlg, double peak)
{
  const double (*gamut)[3] = from_bt2020;
  double light[3], luminance, most;

  for (int c = 0; c < 3; c++)
    light[c] = (hlg ? hlg_decode : pq_decode) (CLAMP (rgb[c], 0, 1));
  luminance = 0.2627 * light[0] + 0.6780 * light[1] + 0.0593 * light[2];
  for (int c = 0; hlg && luminance > 0 && c < 3; c++)
    light[c] *= peak * pow (luminance, 0.2 + 0.42 * log10 (peak / 1000));
  most = MAX (MAX (light[0], light[1]), MAX (light[2], 1e-30));
  for (int c = 0; c < 3; c++) {
    double share =
        (gamut[c][0] * light[0] + gamut[c][1] * light[1] + gamut[c][2] * light[2]) / most;

    /* At the gamut's edge the power's slope has no bound. */
    rgb[c] = fabs (share) < 5e-3 && most > 1e-3
        ? NAN
        : pow (CLAMP (share * compress (most, peak) / WHITE_NITS, 0, 1), 1 / 2.4);
  }
}

/* From sRGB to PQ in BT.2020, with white at 203 nits. */
static void
lift_to_pq (double rgb[3])
{
  double light[3];

  for (int c = 0; c < 3; c++)
    light[c] = WHITE_NITS * srgb_decode (CLAMP (rgb[c], 0, 1));
  for (int c = 0; c < 3; c++)
    rgb[c] = pq_encode (
        to_bt2020[c][0] * light[0] + to_bt2020[c][1] * light[1] + to_bt2020[c][2] * light[2]);
}

/* On components scaled to 1. */
static void
convert_colour (double v[3], const GstVideoInfo *in, const GstVideoInfo *out, double peak)
{
  gboolean maps = is_hdr (in) && !is_hdr (out);
  double kr, kb, y = v[0], u = v[1];

  if (!maps && GST_VIDEO_INFO_IS_YUV (in) && GST_VIDEO_INFO_IS_GRAY (out))
    return;
  if (!GST_VIDEO_INFO_IS_RGB (in)) {
    get_shares (in, &kr, &kb);
    v[0] = y + 2 * (1 - kr) * v[2];
    v[2] = y + 2 * (1 - kb) * u;
    v[1] = (y - kr * v[0] - kb * v[2]) / (1 - kr - kb);
  }
  if (maps)
    map_tones (v, in->colorimetry.transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67, peak);
  else if (is_hdr (out) && !is_hdr (in))
    lift_to_pq (v);
  else if (is_wide (in) != is_wide (out))
    change_primaries (v, in);
  if (!GST_VIDEO_INFO_IS_RGB (out)) {
    get_shares (out, &kr, &kb);
    y = kr * v[0] + (1 - kr - kb) * v[1] + kb * v[2];
    v[1] = (v[2] - y) / (2 * (1 - kb));
    v[2] = (v[0] - y) / (2 * (1 - kr));
    v[0] = y;
  }
}

/* Component @from of @in, scaled to 1, at sample (@x, @y) of component @to of @out. It is weighted
 * by @opacity, unless that is NULL or nothing is visible. */
static double
resample (const Picture *in, int from, const Picture *out, int to, int x, int y,
    const Conversion *conversion, const Plane *opacity)
{
  const GstVideoRectangle *box = &conversion->picture;
  const Plane *plane = &in->planes[from];
  Curve curve = choose_curve (in, out, conversion);
  g_autofree double *along = get_weights (curve, get_line (in, from, FALSE),
      get_line (out, to, FALSE), x, box->x, (double) in->info.width / box->w, 1);
  g_autofree double *down = get_weights (curve, get_line (in, from, TRUE), get_line (out, to, TRUE),
      y, box->y, (double) in->info.height / box->h, in->interlaced ? 2 : 1);
  double sum = 0, weighted = 0, total = 0, size = 0, zero, span;

  for (int j = 0; j < plane->height; j++) {
    for (int i = 0; down[j] != 0 && i < plane->width; i++) {
      double weight = opacity ? down[j] * along[i] * SAMPLE (opacity, i, j) : 0;

      sum += down[j] * along[i] * SAMPLE (plane, i, j);
      weighted += weight * SAMPLE (plane, i, j);
      total += weight;
      size += fabs (weight);
    }
  }
  /* Any colour will do where alpha rounds to nothing, or negative lobes all but cancel it. */
  if (size > 0)
    sum = total < MAX (0.25, 0.05 * size) ? NAN : weighted / total;
  conversion_get_scale (&in->info, from, &zero, &span);
  return (sum - zero) / span;
}

void
convert_at (const Picture *in, const Picture *out, int c, int x, int y,
    const Conversion *conversion, const Plane *opacities, double values[4])
{
  values[1] = values[2] = 0;
  values[3] = 1;
  for (int from = 0; from < in->n_planes; from++)
    values[from] = resample (in, from, out, c, x, y, conversion,
        opacities && from != GST_VIDEO_COMP_A ? &opacities[from] : NULL);
  /* Between two subsampled grids, chroma is as opaque as the blocks that it comes from. */
  if (opacities && in->info.finfo->w_sub[1] > 0 && out->info.finfo->w_sub[c] > 0) {
    Picture blocks = *in;
    double zero, span;

    blocks.planes[1] = opacities[1];
    conversion_get_scale (&in->info, 1, &zero, &span);
    values[3] = (zero + span * resample (&blocks, 1, out, c, x, y, conversion, NULL)) /
        picture_max_code (in, GST_VIDEO_COMP_A);
  }
  convert_colour (values, &in->info, &out->info, conversion->peak_nits);
}

static double
convert_sample (const Picture *in, const Picture *out, int c, int x, int y,
    const Conversion *conversion, const Plane *opacities)
{
  const GstVideoRectangle *box = &conversion->picture;
  int left = (x << out->info.finfo->w_sub[c]) - box->x;
  int top = (y << out->info.finfo->h_sub[c]) - box->y;
  double values[4] = { 0, 0, 0, 1 }, zero, span;

  if (left >= 0 && left < box->w && top >= 0 && top < box->h)
    convert_at (in, out, c, x, y, conversion, opacities, values);
  conversion_get_scale (&out->info, c, &zero, &span);
  return CLAMP (zero + span * values[c], 0, picture_max_code (out, c));
}

Picture *
convert_picture (const Picture *input, const GstVideoInfo *output, Conversion conversion)
{
  Picture *result = picture_new (output);
  gboolean weighted = GST_VIDEO_INFO_HAS_ALPHA (&input->info) && GST_VIDEO_INFO_HAS_ALPHA (output);
  Plane opacities[GST_VIDEO_COMP_A];

  for (int c = 0; weighted && c < GST_VIDEO_COMP_A; c++)
    opacities[c] = block_means (input, c, &input->planes[GST_VIDEO_COMP_A]);
  result->interlaced = input->interlaced;
  if (conversion.picture.w == 0)
    conversion.picture = (GstVideoRectangle){ 0, 0, output->width, output->height };
  for (int c = 0; c < result->n_planes; c++) {
    Plane *plane = &result->planes[c];

    for (int y = 0; y < plane->height; y++) {
      for (int x = 0; x < plane->width; x++)
        SAMPLE (plane, x, y) =
            convert_sample (input, result, c, x, y, &conversion, weighted ? opacities : NULL);
    }
  }
  for (int c = 0; weighted && c < GST_VIDEO_COMP_A; c++)
    plane_clear (&opacities[c]);
  return result;
}
