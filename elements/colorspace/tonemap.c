/* The curves and matrices that take PQ or HLG to SDR. */
#include "colorspace.h"

#include <math.h>

enum { CURVE_STEPS = 1024, SDR_WHITE_NITS = 203, USUAL_PEAK_NITS = 1000, PQ_PEAK_NITS = 10000 };

/* One piece of a piecewise linear curve, which reaches half a step to each side of its point. */
typedef struct {
  float value, slope;
} Segment;

/* The curves use sqrt (light / peak), which is far closer to linear in the signal than light is. */
typedef struct {
  float gamut[16], to_codes[16];
  float scene[4]; /* for HLG: the shares of R, G and B in luminance, and its exponent */
  Segment root_of_signal[CURVE_STEPS + 1], gain_of_root[CURVE_STEPS + 1];
} Table;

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
root_of_pq (double signal, double peak)
{
  return sqrt (nits_from_pq (signal) / peak);
}

/* This is scene light: the kernel applies the display's system gamma afterwards. */
static double
root_of_hlg (double signal, double peak)
{
  return sqrt (gst_video_transfer_function_decode (GST_VIDEO_TRANSFER_ARIB_STD_B67, signal));
}

/* From light over the peak to light over SDR white, by the EETF of ITU-R BT.2390: unchanged up to
 * a knee, and from there a Hermite spline in PQ that levels off at white. */
static double
gain_of_root (double root, double peak)
{
  double top = pq_from_nits (peak), white = pq_from_nits (SDR_WHITE_NITS);
  double knee = 1.5 * white - 0.5 * top;
  double signal = pq_from_nits (root * root * peak), rest;

  if (signal <= knee || peak <= SDR_WHITE_NITS)
    return peak / SDR_WHITE_NITS;
  /* With that knee, the spline's terms collect into one cube. */
  rest = (top - signal) / (top - knee);
  return nits_from_pq (white - (white - knee) * rest * rest * rest) /
      (SDR_WHITE_NITS * root * root);
}

static void
tabulate (Segment *segments, double (*curve) (double x, double peak), double peak)
{
  for (int i = 0; i <= CURVE_STEPS; i++) {
    double low = MAX (i - 0.5, 0), high = MIN (i + 0.5, CURVE_STEPS);
    double rise = curve (high / CURVE_STEPS, peak) - curve (low / CURVE_STEPS, peak);

    segments[i].value = (float) curve ((double) i / CURVE_STEPS, peak);
    segments[i].slope = (float) (rise / (high - low));
  }
}

static GstVideoColorPrimaries
get_primaries (const GstCLSide *side, GstVideoColorPrimaries usual)
{
  GstVideoColorPrimaries primaries = side->info.colorimetry.primaries;

  return primaries == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN ? usual : primaries;
}

GBytes *
tonemap_make_table (const GstCLSide *from, const GstCLSide *to, double peak_nits)
{
  gboolean hlg = from->info.colorimetry.transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
  double stated = peak_nits > 0 ? peak_nits : get_stream_peak (from->caps);
  double peak = CLAMP (stated, SDR_WHITE_NITS, PQ_PEAK_NITS);
  double system_gamma = 1.2 + 0.42 * log10 (peak / USUAL_PEAK_NITS), kr, kb;
  Table *table = g_new0 (Table, 1);

  matrix_write (matrix_between_primaries (get_primaries (from, GST_VIDEO_COLOR_PRIMARIES_BT2020),
                    get_primaries (to, GST_VIDEO_COLOR_PRIMARIES_BT709)),
      table->gamut);
  matrix_write (matrix_from_rgb (&to->geometry), table->to_codes);
  gst_video_color_matrix_get_Kr_Kb (GST_VIDEO_COLOR_MATRIX_BT2020, &kr, &kb);
  table->scene[0] = (float) kr;
  table->scene[1] = (float) (1 - kr - kb);
  table->scene[2] = (float) kb;
  table->scene[3] = (float) ((system_gamma - 1) / 2);
  tabulate (table->root_of_signal, hlg ? root_of_hlg : root_of_pq, peak);
  tabulate (table->gain_of_root, gain_of_root, peak);
  return g_bytes_new_take (table, sizeof *table);
}
