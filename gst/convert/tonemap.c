/* The curves and matrices for work on linear light: between HDR and SDR, and between primaries.
 */
#include "tonemap.h"

#include "matrix.h"

#include <math.h>

enum { CURVE_STEPS = 1024, SDR_WHITE_NITS = 203, USUAL_PEAK_NITS = 1000, PQ_PEAK_NITS = 10000 };

#define TELEVISION_GAMMA 2.4
#define HLG_WHITE_SIGNAL 0.75

/* One piece of a piecewise linear curve, which reaches half a step to each side of its point. */
typedef struct {
  float value, slope;
} Segment;

typedef struct {
  float gamut[16], to_codes[16];
  float scene[4]; /* for HLG: the shares of R, G and B in luminance, and its exponent */

  /* To map tones: from the signal to sqrt (light / peak), which is far closer to linear in it than
   * light is, and from that root to a gain. For a matrix alone: from the signal to light, and from
   * the fourth root of light, for the same reason, to the signal. */
  Segment first[CURVE_STEPS + 1], second[CURVE_STEPS + 1];
} Table;

/* What a curve depends on. */
typedef struct {
  GstVideoTransferFunction transfer;
  double peak_nits;
} Display;

gboolean
tonemap_is_hdr (const GstVideoColorimetry *colorimetry)
{
  return colorimetry->transfer == GST_VIDEO_TRANSFER_SMPTE2084 ||
      colorimetry->transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

static double
get_stream_peak (const GstCaps *caps)
{
  GstVideoMasteringDisplayInfo display;
  GstVideoContentLightLevel level;

  if (!caps)
    return USUAL_PEAK_NITS;
  if (gst_video_content_light_level_from_caps (&level, caps) && level.max_content_light_level)
    return level.max_content_light_level;
  if (gst_video_mastering_display_info_from_caps (&display, caps) &&
      display.max_display_mastering_luminance)
    return display.max_display_mastering_luminance * 1e-4;
  return USUAL_PEAK_NITS;
}

static double
pq_from_nits (double nits)
{
  return gst_video_transfer_function_encode (GST_VIDEO_TRANSFER_SMPTE2084, nits / PQ_PEAK_NITS);
}

static double
nits_from_pq (double signal)
{
  return gst_video_transfer_function_decode (GST_VIDEO_TRANSFER_SMPTE2084, signal) * PQ_PEAK_NITS;
}

static double
root_of_pq (double signal, Display display)
{
  return sqrt (nits_from_pq (signal) / display.peak_nits);
}

/* This is scene light: the kernel applies the display's system gamma afterwards. */
static double
root_of_hlg (double signal, Display display)
{
  return sqrt (gst_video_transfer_function_decode (GST_VIDEO_TRANSFER_ARIB_STD_B67, signal));
}

/* From light over the peak to light over SDR white, by the EETF of ITU-R BT.2390: unchanged up to
 * a knee, and from there a Hermite spline in PQ that levels off at white. */
static double
gain_of_root (double root, Display display)
{
  double peak = display.peak_nits, top = pq_from_nits (peak), white = pq_from_nits (SDR_WHITE_NITS);
  double knee = 1.5 * white - 0.5 * top;
  double signal = pq_from_nits (root * root * peak), rest;

  if (signal <= knee || peak <= SDR_WHITE_NITS)
    return peak / SDR_WHITE_NITS;
  /* With that knee, the spline's terms collect into one cube. */
  rest = (top - signal) / (top - knee);
  return nits_from_pq (white - (white - knee) * rest * rest * rest) /
      (SDR_WHITE_NITS * root * root);
}

/* These tags name a camera's curve. Its display has a gamma of 2.4, by which ITU-R BT.2087 converts
 * primaries so that the picture looks the same. */
static gboolean
is_for_television (GstVideoTransferFunction transfer)
{
  return transfer == GST_VIDEO_TRANSFER_UNKNOWN || transfer == GST_VIDEO_TRANSFER_SMPTE240M ||
      gst_video_transfer_function_is_equivalent (transfer, 8, GST_VIDEO_TRANSFER_BT709, 8);
}

static double
light_of_signal (double signal, Display display)
{
  return is_for_television (display.transfer)
      ? pow (signal, TELEVISION_GAMMA)
      : gst_video_transfer_function_decode (display.transfer, signal);
}

static double
signal_of_fourth_root (double root, Display display)
{
  double light = pow (root, 4);

  return is_for_television (display.transfer)
      ? pow (light, 1 / TELEVISION_GAMMA)
      : gst_video_transfer_function_encode (display.transfer, light);
}

static void
tabulate (Segment *segments, double (*curve) (double x, Display display), Display display)
{
  for (int i = 0; i <= CURVE_STEPS; i++) {
    double low = MAX (i - 0.5, 0), high = MIN (i + 0.5, CURVE_STEPS);
    double rise = curve (high / CURVE_STEPS, display) - curve (low / CURVE_STEPS, display);

    segments[i].value = (float) curve ((double) i / CURVE_STEPS, display);
    segments[i].slope = (float) (rise / (high - low));
  }
}

GstVideoColorPrimaries
tonemap_get_primaries (const GstVideoColorimetry *colorimetry)
{
  switch (colorimetry->primaries) {
    case GST_VIDEO_COLOR_PRIMARIES_BT2020:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTERP431:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432:
    case GST_VIDEO_COLOR_PRIMARIES_ADOBERGB:
      return colorimetry->primaries;
    case GST_VIDEO_COLOR_PRIMARIES_UNKNOWN:
      if (tonemap_is_hdr (colorimetry) || colorimetry->matrix == GST_VIDEO_COLOR_MATRIX_BT2020)
        return GST_VIDEO_COLOR_PRIMARIES_BT2020;
      return GST_VIDEO_COLOR_PRIMARIES_BT709;
    default:
      return GST_VIDEO_COLOR_PRIMARIES_BT709;
  }
}

Light
tonemap_choose (const GstVideoInfo *from, const GstVideoInfo *to)
{
  const GstVideoColorimetry *in = &from->colorimetry, *out = &to->colorimetry;

  if (tonemap_is_hdr (in) && !tonemap_is_hdr (out))
    return in->transfer == GST_VIDEO_TRANSFER_SMPTE2084 ? LIGHT_FROM_PQ : LIGHT_FROM_HLG;
  if (tonemap_is_hdr (out) && !tonemap_is_hdr (in))
    return LIGHT_LINEAR;
  if (GST_VIDEO_INFO_IS_GRAY (from) || GST_VIDEO_INFO_IS_GRAY (to) ||
      tonemap_get_primaries (in) == tonemap_get_primaries (out))
    return LIGHT_KEPT;
  return LIGHT_LINEAR;
}

static void
tabulate_tone_map (Table *table, Display display)
{
  double system_gamma = 1.2 + 0.42 * log10 (display.peak_nits / USUAL_PEAK_NITS), kr, kb;

  gst_video_color_matrix_get_Kr_Kb (GST_VIDEO_COLOR_MATRIX_BT2020, &kr, &kb);
  table->scene[0] = (float) kr;
  table->scene[1] = (float) (1 - kr - kb);
  table->scene[2] = (float) kb;
  table->scene[3] = (float) ((system_gamma - 1) / 2);
  tabulate (table->first,
      display.transfer == GST_VIDEO_TRANSFER_SMPTE2084 ? root_of_pq : root_of_hlg, display);
  tabulate (table->second, gain_of_root, display);
}

/* Where ITU-R BT.2408 puts the white of SDR graphics, as light from 0 to 1. */
static double
get_sdr_white (GstVideoTransferFunction hdr)
{
  return hdr == GST_VIDEO_TRANSFER_SMPTE2084
      ? (double) SDR_WHITE_NITS / PQ_PEAK_NITS
      : gst_video_transfer_function_decode (hdr, HLG_WHITE_SIGNAL);
}

GBytes *
tonemap_make_table (const GstCLSide *from, const GstCLSide *to, double peak_nits)
{
  const GstVideoColorimetry *in = &from->info.colorimetry, *out = &to->info.colorimetry;
  double stated = peak_nits > 0 ? peak_nits : get_stream_peak (from->caps);
  Display display = { in->transfer, CLAMP (stated, SDR_WHITE_NITS, PQ_PEAK_NITS) };
  Matrix gamut = matrix_between_primaries (tonemap_get_primaries (in), tonemap_get_primaries (out));
  Table *table = g_new0 (Table, 1);

  if (tonemap_choose (&from->info, &to->info) == LIGHT_LINEAR) {
    tabulate (table->first, light_of_signal, display);
    if (tonemap_is_hdr (out) && !tonemap_is_hdr (in)) {
      gamut = matrix_scale (gamut, get_sdr_white (out->transfer));
      display.transfer = out->transfer;
    }
    tabulate (table->second, signal_of_fourth_root, display);
  } else {
    tabulate_tone_map (table, display);
  }
  matrix_write (gamut, table->gamut);
  matrix_write (matrix_from_rgb (&to->geometry), table->to_codes);
  return g_bytes_new_take (table, sizeof *table);
}
