/* References for the filters that read one pixel: cllevels, clgamma, clgray, clsepia and
 * clchromakey. */
#include "samples.h"
#include "filters.h"

#include <complex.h>
#include <math.h>

static void
saturate (Picture *picture, double saturation)
{
  gboolean is_rgb = GST_VIDEO_INFO_IS_RGB (&picture->info);
  g_auto (Plane) luma = picture_get_luma (picture);

  for (int c = is_rgb ? 0 : 1; c < MIN (picture->n_planes, 3); c++)
    for (gsize i = 0; i < plane_size (&picture->planes[c]); i++) {
      double *code = &picture->planes[c].samples[i];
      double grey = is_rgb ? luma.samples[i] : 0;

      *code =
          unit_to_code (picture, c, grey + saturation * (code_to_unit (picture, c, *code) - grey));
    }
}

void
reference_levels (Picture *picture, const char *filter)
{
  double brightness = setting_number (filter, "brightness", 0);
  double contrast = setting_number (filter, "contrast", 1);
  double pivot = setting_number (filter, "pivot", 0);
  double saturation = setting_number (filter, "saturation", 1);

  if (brightness != 0 || contrast != 1) {
    g_auto (Plane) luma = picture_get_luma (picture);

    for (gsize i = 0; i < plane_size (&luma); i++)
      luma.samples[i] = contrast * (luma.samples[i] + brightness - pivot) + pivot;
    picture_set_luma (picture, &luma);
  }
  if (saturation != 1)
    saturate (picture, saturation);
}

void
reference_gamma (Picture *picture, const char *filter)
{
  double gamma = setting_number (filter, "gamma", 1);

  if (gamma == 1)
    return;

  g_auto (Plane) luma = picture_get_luma (picture);
  for (gsize i = 0; i < plane_size (&luma); i++)
    luma.samples[i] = pow (CLAMP (luma.samples[i], 0, 1), 1 / gamma);
  picture_set_luma (picture, &luma);
}

void
reference_gray (Picture *picture, const char *filter)
{
  g_auto (Plane) luma = picture_get_luma (picture);

  picture_set_grey (picture, &luma);
}

void
reference_sepia (Picture *picture, const char *filter)
{
  /* From Kehl and Froh. */
  static const double matrix[3][3] = {
    { 0.393, 0.769, 0.189 },
    { 0.349, 0.686, 0.168 },
    { 0.272, 0.534, 0.131 },
  };
  double amount = setting_number (filter, "amount", 1);

  if (amount == 0)
    return;

  g_auto (Rgb) rgb = picture_get_rgb (picture);
  double *channels[3] = { rgb.red.samples, rgb.green.samples, rgb.blue.samples };
  for (gsize i = 0; i < plane_size (&rgb.red); i++) {
    const double in[3] = { channels[0][i], channels[1][i], channels[2][i] };

    for (int c = 0; c < 3; c++) {
      double toned = matrix[c][0] * in[0] + matrix[c][1] * in[1] + matrix[c][2] * in[2];

      channels[c][i] = in[c] + amount * (MIN (toned, 1) - in[c]);
    }
  }
  picture_set_rgb (picture, &rgb);
}

/* Saturation and hue, as a length and an angle: the primaries are 120 degrees apart. */
static double complex
get_tint (const double rgb[3])
{
  return rgb[0] + rgb[1] * cexp (2 * G_PI / 3 * I) + rgb[2] * cexp (-2 * G_PI / 3 * I);
}

static double
get_brightness (const double rgb[3])
{
  return fmax (fmax (rgb[0], rgb[1]), fmax (rgb[2], 0.1));
}

Picture *
reference_chromakey (const Picture *input, const char *filter, const GstVideoInfo *output)
{
  guint32 colour = (guint32) setting_number (filter, "color", 0xff00ff00);
  const double key[3] = { (colour >> 16 & 255) / 255.0, (colour >> 8 & 255) / 255.0,
    (colour & 255) / 255.0 };
  double complex hue = get_tint (key), centre = hue / get_brightness (key);
  double grey = fmin (key[0], fmin (key[1], key[2]));
  g_auto (Rgb) rgb = picture_get_rgb (input);
  double *channels[3] = { rgb.red.samples, rgb.green.samples, rgb.blue.samples };
  Picture *result = picture_new (output);

  for (gsize i = 0; i < plane_size (&rgb.red); i++) {
    const double own[3] = { channels[0][i], channels[1][i], channels[2][i] };
    double distance =
        cabs (get_tint (own) / get_brightness (own) - centre) / fmax (cabs (centre), 0.1);
    double opacity = (distance - setting_number (filter, "similarity", 0.45)) /
        setting_number (filter, "smoothness", 0.2);
    double alpha =
        input->n_planes == 4 ? input->planes[3].samples[i] / picture_max_code (input, 3) : 1;
    double complex relative = cabs (hue) > 0 ? get_tint (own) / hue : 0;
    double excess = fmax (creal (relative) - fabs (cimag (relative)) / tan (G_PI / 3), 0);

    result->planes[3].samples[i] = alpha * CLAMP (opacity, 0, 1) * picture_max_code (result, 3);
    for (int c = 0; c < 3; c++)
      channels[c][i] =
          fmax (own[c] - setting_number (filter, "spill", 0.5) * excess * (key[c] - grey), 0);
  }
  picture_set_rgb (result, &rgb);
  return result;
}
