/* Finds where a warped neighbour does not show what this frame does.
 *
 * A Difference is the local mean of four things: the difference in luma, its square, and the
 * differences in the two chromas. The square sees any change that is as strong as the noise. The
 * plain means see much fainter ones, if they are some pixels wide, which is what a ghost is. */

typedef float4 Difference;

/* Marks a cell that is across a cut, or outside the neighbour. No mean square is negative. */
#define NO_MATCH -1.0f

/* Gaussians of sigma 2 pixels, and 3 for the square, less what a cell has already. */
#define RADIUS 4
constant float4 difference_taps[RADIUS + 1] = {
  (float4) (0.41128f, 0.27008f, 0.41128f, 0.41128f),
  (float4) (0.24174f, 0.21496f, 0.24174f, 0.24174f),
  (float4) (0.04909f, 0.10838f, 0.04909f, 0.04909f),
  (float4) (0.00344f, 0.03462f, 0.00344f, 0.00344f),
  (float4) (0.00008f, 0.00700f, 0.00008f, 0.00008f),
};

/* A plain mean over sigma 2 leaves a fiftieth of white noise. Twice that is no evidence. */
#define COARSE_SHARE (1 / 25.0f)

/* Luma shows nearly every mismatch. Chroma is for the few that it misses, and needs more evidence. */
#define CHROMA_SHARE (4 * COARSE_SHARE)

INLINE global Difference *
differences_in_row (global const float *floats, Plane map, int y)
{
  return (global Difference *) (floats + index_of (map, 0, y));
}

/* The sum of the differences under a cell, and of their squares. */
INLINE float2
compare_cell (global const float *samples, global const float *warped, Component component, int x, int y)
{
  Plane plane = component.plane;
  float2 sums = 0;

  EACH (j, 2) EACH (i, 2) {
    int at = index_of (plane, min ((2 * x + i) >> component.sub_x, plane.width - 1),
        min ((2 * y + j) >> component.sub_y, plane.height - 1));
    float difference = samples[at] - warped[at];

    sums += (float2) (difference, difference * difference);
  }
  return sums;
}

/* A @chroma of no height is absent. The second follows it at @chroma_step. */
KERNEL
denoise_compare (Component luma, Component chroma, int chroma_step, global const float *samples,
    global const float *warped, global const float2 *vectors, Plane flow, float row_step,
    global const float *first_cut, global const float *second_cut, global const float *third_cut,
    global float *differences, Plane map)
{
  int y = get_global_id (1), row = min (2 * y, flow.height - 1);
  int is_cut = fmax (first_cut[luma.index], fmax (second_cut[luma.index], third_cut[luma.index])) > CUT_PERCENT / 100.0f;

  EACH_SHARE (x, map.width / 4, 1) {
    float2 step = vectors[index_of (flow, 2 * x, row)];
    float to_x = 2 * x + step.x, to_y = row + row_step * step.y;
    Difference sums = (float4) (compare_cell (samples, warped, luma, x, y), 0, 0);

    if (chroma.plane.height > 0) {
      sums.z = compare_cell (samples, warped, chroma, x, y).x;
      sums.w = compare_cell (samples + chroma_step, warped + chroma_step, chroma, x, y).x;
    }
    differences_in_row (differences, map, y)[x]
        = is_cut || to_x < -1 || to_x > flow.width - 1 || to_y < -1 || to_y > flow.height - 1
        ? (float4) (0, NO_MATCH, 0, 0) : 0.25f * sums;
  }
}

/* Next to a cell with no match, the mark lowers the mean square by less than one code. */
KERNEL
denoise_blur_down (global const float *from, Plane map, global float *to)
{
  int y = get_global_id (1);

  EACH_SHARE (x, map.width / 4, 1) {
    Difference sum = 0, centre = differences_in_row (from, map, y)[x];

    EACH (i, 2 * RADIUS + 1) {
      sum += difference_taps[abs (i - RADIUS)]
          * differences_in_row (from, map, within (y + i - RADIUS, map.height))[x];
    }
    sum.y = centre.y < 0 ? NO_MATCH : GREATER (sum.y, 0.0f);
    differences_in_row (to, map, y)[x] = sum;
  }
}

/* What the noise of one field makes of a Difference between two frames of variance 1 in all, and the
 * reciprocal of the variance that an excess over that is measured by. */
typedef struct {
  float4 expected, per_variance;
} Tolerance;

/* The noise of the chromas is @fields and twice that after luma's. With no chroma @fields is 0. */
INLINE Tolerance
get_tolerance (global const Noise *noise, int fields, float chroma_area)
{
  float4 variance = (float4) (noise->variance, noise->variance, noise[fields].variance,
      noise[2 * fields].variance);

  /* Clean chroma must not stop the averaging of noisy luma. */
  return (Tolerance){ (float4) (COARSE_SHARE * noise->coarse, noise->variance,
                          CHROMA_SHARE * chroma_area * noise[fields].coarse,
                          CHROMA_SHARE * chroma_area * noise[2 * fields].coarse),
    1 / fmax (variance, (float4) (noise->variance)) };
}

/* Returns the variance of the neighbour's error at a cell, beyond the @variance of the two frames'
 * noise together. Each part of the Difference counts by its share of @weights. */
INLINE float
get_mismatch (global const float *differences, Plane map, int x, int y, Tolerance tolerance,
    float variance, float4 weights)
{
  global const Difference *row = differences_in_row (differences, map, y);
  Difference sum = 0;
  float4 excess;

  EACH (i, 2 * RADIUS + 1)
    sum += difference_taps[abs (i - RADIUS)] * row[within (x + i - RADIUS, map.width / 4)];
  excess = sum * (float4) (sum.x, 1, sum.zw) - variance * tolerance.expected;
  excess = weights * tolerance.per_variance * GREATER (excess, (float4) (0));
  return row[x].y < 0 ? INFINITY : (excess.x + excess.y) + (excess.z + excess.w);
}

#define COMPARISON                                                                             \
  global const float *differences, Plane grid, global const Noise *noise, int field, int fields, \
      float chroma_area, float4 weights
