/* The reference for how filters keep the colour of invisible pixels out. */
#include "invisible.h"
#include "samples.h"

#include <math.h>

enum { ALPHA = GST_VIDEO_COMP_A };

static double
find_visible (const Plane *plane, const Plane *opacity, int x, int y, int reach, int row_step)
{
  static const int steps[][2] = { { 0, -1 }, { 0, 1 }, { -1, 0 }, { 1, 0 }, { -1, -1 }, { 1, -1 },
    { -1, 1 }, { 1, 1 } };

  for (int distance = 0; distance <= reach; distance++) {
    for (gsize i = 0; i < G_N_ELEMENTS (steps); i++) {
      int column = x + distance * steps[i][0], row = y + distance * row_step * steps[i][1];

      if (column >= 0 && column < plane->width && row >= 0 && row < plane->height &&
          SAMPLE (opacity, column, row) > 0)
        return SAMPLE (plane, column, row);
    }
  }
  return NAN;
}

void
reference_cover (Picture *picture, int reach, int row_step)
{
  for (int c = 0; c < ALPHA && picture->n_planes > ALPHA; c++) {
    Plane *plane = &picture->planes[c];
    g_auto (Plane) opacity = block_means (picture, c, &picture->planes[ALPHA]);

    for (int y = 0; y < plane->height; y++) {
      for (int x = 0; x < plane->width; x++) {
        double code = find_visible (plane, &opacity, x, y, reach, row_step);

        SAMPLE (plane, x, y) = isnan (code) ? unit_to_code (picture, c, 0) : code;
      }
    }
  }
}

void
reference_uncover (Picture *filtered, const Picture *plain)
{
  for (int c = 0; c < ALPHA && filtered->n_planes > ALPHA; c++) {
    g_auto (Plane) opacity = block_means (filtered, c, &filtered->planes[ALPHA]);

    for (gsize i = 0; i < plane_size (&opacity); i++) {
      if (opacity.samples[i] < 1)
        filtered->planes[c].samples[i] = opacity.samples[i] > 0 ? NAN : plain->planes[c].samples[i];
    }
  }
}
