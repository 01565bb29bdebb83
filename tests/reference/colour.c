/* References for the filters that read one pixel: cllevels, clgamma, clgray and clsepia. */
#include "samples.h"
#include "filters.h"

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
