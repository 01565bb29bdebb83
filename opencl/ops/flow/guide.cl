/* A weighted median that moves the flow's edges onto the picture's. A neighbour has a high weight
 * if its luma is like the pixel's, and if it is not occluded in the second frame. */

/* The values at which a neighbour's weight is halved. */
#define GUIDE_LUMA 0.03f /* difference in luma from the pixel */
#define GUIDE_RESIDUAL 0.03f     /* difference in luma from its match in the second frame */
#define GUIDE_DIVERGENCE 0.3f   /* negative divergence, a sign of occlusion */

/* Where the flow varies by fewer pixels than this, it has no edge to move. */
#define GUIDE_LEAST_RANGE 0.2f

/* A weight like a Gaussian, but cheaper: 1 at 0, and 0.5 at @half_at. */
INLINE vfloat
falloff (vfloat value, float half_at)
{
  vfloat ratio = value * (1 / half_at), root = 1 + 0.41f * ratio * ratio;

  return RECIP (root * root);
}

PIXEL_KERNEL
flow_visibility (Level level, global const float *flow, global const float *first,
    global const float *second, global float *visibility)
{
  EACH_VECTOR (x, y, level) {
    global const float *down = flow + level.plane_size;
    vfloat column = TO_FLOAT (x + LANE_INDEX);
    vfloat to_x = limit (column + fetch (flow, level, x, y), 0, level.width - 1);
    vfloat to_y = limit (y + fetch (down, level, x, y), 0, level.height - 1);
    vfloat residual = jet_anywhere (second, level, to_x, to_y).value
        - LOAD (global, pixel_at (first, level, x, y));
    vfloat divergence = 0.5f * (fetch (flow, level, x + 1, y) - fetch (flow, level, x - 1, y)
        + fetch (down, level, x, y + 1) - fetch (down, level, x, y - 1));

    put (visibility, level, 0, x, y, falloff (residual, GUIDE_RESIDUAL)
        * falloff (lesser_of (divergence, (vfloat) (0)), GUIDE_DIVERGENCE) + 1e-4f);
  }
}

/* The least of the @values that has half of all the weight at or below it. */
INLINE vfloat
weighted_median (const vfloat *values, const vfloat *weights, vfloat half_weight)
{
  vfloat median = INFINITY;

  /* A GPU can keep the values in registers only if every index is a constant. */
  EACH_ON_GPU (i, 25) {
    vfloat below = 0;

    EACH (j, 25) below += values[j] <= values[i] ? weights[j] : (vfloat) (0);
    median = below >= half_weight ? lesser_of (median, values[i]) : median;
  }
  return median;
}

/* The window is 5 by 5 pixels that are SPACING apart. */
#define SPACING 2

PIXEL_KERNEL
flow_guide (Level level, global const float *from, global float *to, global const float *first,
    global const float *visibility)
{
  EACH_VECTOR (x, y, level) {
    vfloat centre = LOAD (global, pixel_at (first, level, x, y)), weights[25], total = 0;

    fetch_window (visibility, level, x, y, SPACING, weights);
    EACH (i, 25) {
      global const float *other
          = pixel_at (first, level, x + SPACING * (i % 5 - 2), y + SPACING * (i / 5 - 2));

      weights[i] *= falloff (LOAD (global, other) - centre, GUIDE_LUMA);
      total += weights[i];
    }
    _Pragma ("nounroll") for (int c = 0; c < 2; c++) {
      vfloat window[25], range = 0, result;
      vint on_edge;

      fetch_window (from + c * level.plane_size, level, x, y, SPACING, window);
      result = window[12];
      EACH (i, 25) range = greater_of (range, fabs (window[i] - result));
      on_edge = range >= GUIDE_LEAST_RANGE;
      if (sum_lanes (on_edge ? (vfloat) (1) : (vfloat) (0)) > 0)
        result = on_edge ? weighted_median (window, weights, 0.5f * total) : result;
      put (to, level, c, x, y, result);
    }
  }
}
