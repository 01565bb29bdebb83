/* The reference for cldenoise: shrinkage in an 8 by 8 DCT that slides by two samples. */
#include "denoise.h"
#include "invisible.h"
#include "samples.h"

#include <math.h>

enum { SIDE = 8, STEP = 2 };

/* Rounding in floats decides on which side of the threshold so near a coefficient falls. */
#define UNDECIDED 3e-4

typedef double Block[SIDE][SIDE];

static double
basis (int frequency, int position)
{
  return sqrt ((frequency ? 2.0 : 1.0) / SIDE) * cos (G_PI * frequency * (position + 0.5) / SIDE);
}

static void
transform (Block block, gboolean inverse)
{
  for (int axis = 0; axis < 2; axis++) {
    Block turned = { { 0 } };

    for (int to = 0; to < SIDE; to++)
      for (int from = 0; from < SIDE; from++) {
        double weight = inverse ? basis (from, to) : basis (to, from);

        for (int row = 0; row < SIDE; row++)
          turned[to][row] += weight * block[row][from];
      }
    memcpy (block, turned, sizeof turned);
  }
}

static int
mirror (int position, int size)
{
  return CLAMP (
      position < 0 ? -1 - position : MIN (position, 2 * size - 1 - position), 0, size - 1);
}

static void
read_coefficients (const Plane *plane, int left, int top, Block block)
{
  for (int j = 0; j < SIDE; j++)
    for (int i = 0; i < SIDE; i++)
      block[j][i] =
          SAMPLE (plane, mirror (left + i, plane->width), mirror (top + j, plane->height));
  transform (block, FALSE);
}

static double
threshold_gain (double coefficient, double variance)
{
  double excess = fabs (coefficient) - sqrt (variance);

  return fabs (excess) < UNDECIDED ? NAN : (double) (excess > 0);
}

/* With no @guide it thresholds at the root of @variance, and else applies Wiener's gains. */
static Plane
shrink (const Plane *plane, const Plane *guide, double variance)
{
  Plane sums = plane_new (plane->width, plane->height);
  g_auto (Plane) weights = plane_new (plane->width, plane->height);

  for (int top = STEP - SIDE; top < plane->height; top += STEP)
    for (int left = STEP - SIDE; left < plane->width; left += STEP) {
      Block block, truth;
      double squares = 1;

      read_coefficients (plane, left, top, block);
      read_coefficients (guide ? guide : plane, left, top, truth);
      for (int i = 1; i < SIDE * SIDE; i++) {
        double t = truth[i / SIDE][i % SIDE];
        double gain = guide ? t * t / (t * t + variance) : threshold_gain (t, variance);

        block[i / SIDE][i % SIDE] *= gain;
        squares += gain * gain;
      }
      transform (block, TRUE);
      for (int y = MAX (top, 0); y < MIN (top + SIDE, plane->height); y++)
        for (int x = MAX (left, 0); x < MIN (left + SIDE, plane->width); x++) {
          double weight =
              sin (G_PI * (x - left + 1) / 9) * sin (G_PI * (y - top + 1) / 9) / squares;

          SAMPLE (&sums, x, y) += weight * block[y - top][x - left];
          SAMPLE (&weights, x, y) += weight;
        }
    }
  for (gsize i = 0; i < plane_size (&sums); i++)
    sums.samples[i] /= weights.samples[i];
  return sums;
}

static Plane
denoise_field (const Shrinkage *how, gboolean is_chroma, const Plane *field)
{
  double variance = how->sigma * how->sigma, share = how->second_shares[is_chroma];
  Plane guide = shrink (field, NULL, pow (is_chroma ? 3 : 2.8, 2) * how->first_share * variance);
  Plane result;

  if (share == 0)
    return guide;
  result = shrink (field, &guide, share * variance);
  plane_clear (&guide);
  return result;
}

/* RGB is denoised along three orthonormal axes, of which the first is grey. */
static void
turn_rgb (Picture *picture, gboolean back)
{
  const double axes[3][3] = { { 1 / sqrt (3), 1 / sqrt (3), 1 / sqrt (3) },
    { 1 / sqrt (2), 0, -1 / sqrt (2) }, { 1 / sqrt (6), -2 / sqrt (6), 1 / sqrt (6) } };

  for (gsize i = 0; i < plane_size (picture->planes); i++) {
    double turned[3] = { 0 };

    for (int to = 0; to < 3; to++)
      for (int from = 0; from < 3; from++)
        turned[to] += (back ? axes[from][to] : axes[to][from]) * picture->planes[from].samples[i];
    for (int c = 0; c < 3; c++)
      picture->planes[c].samples[i] = turned[c];
  }
}

void
reference_denoise (const Shrinkage *how, Picture *picture)
{
  double codes = (picture_max_code (picture, 0) + 1) / 256.0;
  int fields = picture->interlaced ? 2 : 1, colours = MIN (picture->n_planes, 3);
  g_autoptr (Picture) input = picture_copy (picture);

  reference_cover (picture, SIDE - 1, fields);
  if (GST_VIDEO_INFO_IS_RGB (&picture->info))
    turn_rgb (picture, FALSE);
  for (int c = 0; c < colours; c++) {
    Plane *plane = &picture->planes[c];

    for (int first = 0; first < MIN (fields, plane->height); first++) {
      g_auto (Plane) field =
          plane_new (plane->width, (plane->height - first + fields - 1) / fields);

      for (int y = 0; y < field.height; y++)
        for (int x = 0; x < field.width; x++)
          SAMPLE (&field, x, y) = SAMPLE (plane, x, first + fields * y) / codes;

      g_auto (Plane) result = denoise_field (how, c > 0, &field);
      for (int y = 0; y < field.height; y++)
        for (int x = 0; x < field.width; x++)
          SAMPLE (plane, x, first + fields * y) = SAMPLE (&result, x, y) * codes;
    }
  }
  if (GST_VIDEO_INFO_IS_RGB (&picture->info))
    turn_rgb (picture, TRUE);
  for (int c = 0; c < colours; c++)
    for (gsize i = 0; i < plane_size (&picture->planes[c]); i++) {
      double *sample = &picture->planes[c].samples[i];

      *sample = CLAMP (*sample, 0, picture_max_code (picture, c));
    }
  reference_uncover (picture, input);
}
