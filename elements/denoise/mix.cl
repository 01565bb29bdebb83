/* Mixes a frame with its warped neighbours, by weights in maps. */

/* The running average is a Kalman filter for each cell. This much change is assumed where none is
 * seen, so that it never stops following the picture. */
#define LEAST_CHANGE 0.01f

KERNEL
denoise_find_gains (COMPARISON, global const float *old_variances, global float *gains, Plane map,
    global float *variances)
{
  Tolerance tolerance = get_tolerance (noise + field, fields, chroma_area);

  EACH_IN_ROW (x, y, map) {
    int at = index_of (map, x, y);
    /* The bicubic warp overshoots. */
    float old = clamp (old_variances[at], LEAST_CHANGE, 1.0f);
    float change = get_mismatch (differences, grid, x, y, tolerance, 1 + old, weights) + LEAST_CHANGE;
    float kept = 1 / (1 + old + change);

    gains[at] = 1 - kept;
    variances[at] = kept * kept * old + (1 - kept) * (1 - kept);
  }
}

KERNEL
denoise_update_average (Component component, global const float *samples, global const float *gains,
    Plane map, global float *average)
{
  EACH_IN_ROW (x, y, component.plane) {
    int at = index_of (component.plane, x, y);

    average[at] = samples[at] + (1 - gains[cell_of (map, component, x, y)]) * (average[at] - samples[at]);
  }
}

KERNEL
denoise_fill_map (float value, global float *cells, Plane map)
{
  EACH_IN_ROW (x, y, map) cells[index_of (map, x, y)] = value;
}

/* How far to trust a neighbour, from 0 to 1. @variance is that of the two frames together. */
KERNEL
denoise_find_trust (COMPARISON, float variance, global float *trust, Plane map, global float *unused)
{
  Tolerance tolerance = get_tolerance (noise + field, fields, chroma_area);

  EACH_IN_ROW (x, y, map) {
    trust[index_of (map, x, y)]
        = 1 / (1 + get_mismatch (differences, grid, x, y, tolerance, variance, weights));
  }
}

/* A stack is the frame, in lane 0, and then its neighbours at -1, 1, -2, 2, -3 and 3. */
#define SIX(name) \
  global const float *name##1, global const float *name##2, global const float *name##3, \
      global const float *name##4, global const float *name##5, global const float *name##6
#define READ_SIX(name, at) \
  name##1[at], name##2[at], name##3[at], name##4[at], name##5[at], name##6[at]

/* What a layer takes from the frame, and from the mean of each pair of neighbours. A layer is what
 * one frequency of a DCT along the seven frames adds to the middle one. Odd frequencies add nothing
 * there, which leaves four layers. */
constant float4 layer_shares[4] = {
  (float4) (0.14285714f, 0.28571429f, 0.28571429f, 0.28571429f),
  (float4) (0.28571429f, 0.35627989f, -0.12715482f, -0.51483935f),
  (float4) (0.28571429f, -0.12715482f, -0.51483935f, 0.35627989f),
  (float4) (0.28571429f, -0.51483935f, 0.35627989f, -0.12715482f),
};

#define LEAST_TRUST 0.3f /* of a pair */

/* The share of each frame of the stack in @layer. A neighbour that is not trusted gives way to the
 * one opposite, and if neither is, the pair before them stands in. */
INLINE float8
get_layer_shares (float8 trust, int layer)
{
  float8 lanes = (float8) (0, 1, 1, 2, 2, 3, 3, 4), pair = (float8) (1, 0, 0, 0, 0, 0, 0, 0);
  float4 of_pairs = layer_shares[layer];
  float8 shares = of_pairs.s0 * pair;

  EACH (i, 3) {
    float8 both = lanes == i + 1 ? trust : (float8) (0);
    float sum = sum_of (both), stand_in = GREATER (LEAST_TRUST - sum, 0.0f);

    pair = (both + stand_in * pair) * (1 / (sum + stand_in));
    shares += LANE (float, of_pairs, i + 1) * pair;
  }
  return shares;
}

/* Writes the shares of the stack in @layer, or with -1 in its weighted mean, and their variance. A
 * neighbour that is not in the lanes of @present has no share. */
KERNEL
denoise_find_shares (SIX (trust), Plane map, float8 present, int layer, global float *shares,
    Plane wide, global float *variances)
{
  EACH_IN_ROW (x, y, map) {
    int at = index_of (map, x, y);
    float8 trust = present > 0 ? (float8) (1, READ_SIX (trust, at), 0) : (float8) (0);
    float8 own = layer < 0 ? trust * (1 / sum_of (trust)) : get_layer_shares (trust, layer);

    ((global float8 *) (shares + index_of (wide, 0, y)))[x] = own;
    variances[at] = sum_of (own * own);
  }
}

KERNEL
denoise_mix_stack (Component component, global const float *samples, SIX (warped),
    global const float *shares, Plane wide, global float *mixed)
{
  EACH_IN_ROW (x, y, component.plane) {
    int at = index_of (component.plane, x, y);
    int row = index_of (wide, 0, min (y << component.sub_y >> 1, wide.height - 1));
    float8 own = ((global const float8 *) (shares + row))[x << component.sub_x >> 1];

    mixed[at] = sum_of (own * (float8) (samples[at], READ_SIX (warped, at), 0));
  }
}
