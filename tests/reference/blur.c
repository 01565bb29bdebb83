/* References for the filters that read a neighbourhood: cllaplace, clgaussian and clunsharp. */
#include "samples.h"
#include "filters.h"

#include <math.h>

void
reference_laplace (Picture *picture, const char *filter)
{
  double strength = setting_number (filter, "strength", 0.5);
  gboolean edges = setting_is (filter, "mode", "edges"), fields = picture->interlaced;
  const Plane *alpha =
      GST_VIDEO_INFO_HAS_ALPHA (&picture->info) ? &picture->planes[GST_VIDEO_COMP_A] : NULL;

  if (strength == 0 && !edges)
    return;

  g_auto (Plane) luma = picture_get_luma (picture);
  g_auto (Plane) result = plane_new (luma.width, luma.height);
  for (int y = 0; y < luma.height; y++)
    for (int x = 0; x < luma.width; x++) {
      static const int cross[5][2] = { { 0, 0 }, { -1, 0 }, { 1, 0 }, { 0, -1 }, { 0, 1 } };
      double centre = SAMPLE (&luma, x, y), sum = 0, total = 0, laplacian;

      for (int i = 0; i < 5; i++) {
        double weight = alpha ? plane_neighbour (alpha, fields, x, y, cross[i][0], cross[i][1]) : 1;

        sum += weight * plane_neighbour (&luma, fields, x, y, cross[i][0], cross[i][1]);
        total += weight;
      }
      laplacian = total > 0 ? 5 * (centre - sum / total) : 0;
      SAMPLE (&result, x, y) = edges ? strength * fabs (laplacian) : centre + strength * laplacian;
    }
  if (edges)
    picture_set_grey (picture, &result);
  else
    picture_set_luma (picture, &result);
}

/* Along the direction dx, dy. */
static Plane
blur_one_way (const Plane *plane, gboolean fields, double sigma, int dx, int dy)
{
  int radius = (int) ceil (3 * sigma);
  Plane result = plane_new (plane->width, plane->height);
  double total = 0;

  for (int tap = -radius; tap <= radius; tap++) {
    double weight = tap == 0 ? 1 : exp (-tap * tap / (2 * sigma * sigma));

    for (int y = 0; y < plane->height; y++)
      for (int x = 0; x < plane->width; x++)
        SAMPLE (&result, x, y) +=
            weight * plane_neighbour (plane, fields, x, y, tap * dx, tap * dy);
    total += weight;
  }
  for (gsize i = 0; i < plane_size (plane); i++)
    result.samples[i] /= total;
  return result;
}

Plane
plane_blur (const Picture *picture, int c, const Plane *plane, double sigma)
{
  const GstVideoFormatInfo *format = picture->info.finfo;
  g_auto (Plane) across =
      blur_one_way (plane, picture->interlaced, sigma / (1 << format->w_sub[c]), 1, 0);

  return blur_one_way (&across, picture->interlaced, sigma / (1 << format->h_sub[c]), 0, 1);
}

/* Weights this small underflow in a float, so whether a pixel is invisible is a matter of rounding.
 */
#define VANISHING_ALPHA 1e-20

static void
blur_weighted_by_alpha (Picture *picture, int c, double sigma)
{
  Plane *colour = &picture->planes[c];
  g_auto (Plane) alpha = block_means (picture, c, &picture->planes[GST_VIDEO_COMP_A]);
  g_auto (Plane) product = plane_new (colour->width, colour->height);

  for (gsize i = 0; i < plane_size (colour); i++)
    product.samples[i] = colour->samples[i] * alpha.samples[i];

  g_auto (Plane) sums = plane_blur (picture, c, &product, sigma);
  g_auto (Plane) weights = plane_blur (picture, c, &alpha, sigma);
  for (gsize i = 0; i < plane_size (colour); i++) {
    double weight = weights.samples[i];

    if (weight > 0)
      colour->samples[i] = weight < VANISHING_ALPHA ? NAN : sums.samples[i] / weight;
  }
}

void
reference_gaussian (Picture *picture, const char *filter)
{
  double sigma = setting_number (filter, "sigma", 1);

  if (sigma == 0)
    return;

  /* Alpha comes last, so the colours see it unblurred. */
  for (int c = 0; c < picture->n_planes; c++) {
    if (GST_VIDEO_INFO_HAS_ALPHA (&picture->info) && c != GST_VIDEO_COMP_A) {
      blur_weighted_by_alpha (picture, c, sigma);
    } else {
      Plane blurred = plane_blur (picture, c, &picture->planes[c], sigma);

      plane_clear (&picture->planes[c]);
      picture->planes[c] = blurred;
    }
  }
}

/* A difference this near to the threshold may fall on either side of it in floats. */
#define THRESHOLD_TIE 1e-5

void
reference_unsharp (Picture *picture, const char *filter)
{
  double sigma = setting_number (filter, "sigma", 1),
         amount = setting_number (filter, "amount", 0.5);
  double threshold = setting_number (filter, "threshold", 0);

  if (sigma == 0 || amount == 0)
    return;

  g_auto (Plane) luma = picture_get_luma (picture);
  g_auto (Plane) alpha = plane_new (luma.width, luma.height);
  g_auto (Plane) product = plane_new (luma.width, luma.height);
  for (gsize i = 0; i < plane_size (&luma); i++) {
    alpha.samples[i] = GST_VIDEO_INFO_HAS_ALPHA (&picture->info)
        ? picture->planes[GST_VIDEO_COMP_A].samples[i]
        : 1;
    product.samples[i] = alpha.samples[i] * luma.samples[i];
  }

  g_auto (Plane) sums = plane_blur (picture, 0, &product, sigma);
  g_auto (Plane) weights = plane_blur (picture, 0, &alpha, sigma);
  for (gsize i = 0; i < plane_size (&luma); i++) {
    double detail =
        weights.samples[i] > 0 ? luma.samples[i] - sums.samples[i] / weights.samples[i] : 0;

    if ((threshold > 0 && fabs (fabs (detail) - threshold) < THRESHOLD_TIE) ||
        (weights.samples[i] > 0 && weights.samples[i] < VANISHING_ALPHA))
      luma.samples[i] = NAN;
    else if (fabs (detail) >= threshold)
      luma.samples[i] += amount * detail;
  }
  picture_set_luma (picture, &luma);
}
