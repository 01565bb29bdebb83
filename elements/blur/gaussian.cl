/* A separable Gaussian of every component, with colour weighted by alpha. */

#if TILED

#define WEIGHTS_AT(sub) ((sub) == 0 ? full : (sub) == 1 ? halved : quartered)

INLINE void
OWN (gaussian_down) (Tile tile, Place origin, Image input, float16 full, float16 halved,
    float16 quartered)
{
  CONVOLVE_COLUMNS (tile, input, TILE_RADIUS, WEIGHTS_AT (TILE_SUB_Y (plane)),
      sample_weighted (input, from, plane == CHROMA_ALPHA))
}

INLINE vfloat
OWN (gaussian) (vfloat own, Tile tile, Place place, Image input, float16 full, float16 halved,
    float16 quartered)
{
  int c = place.component, sub_x = SUB_X (input.format, c);
  vfloat sum = convolve_row (tile, c, place, TILE_RADIUS, WEIGHTS_AT (sub_x));

  if (!HAS_ALPHA (input.format) || c == ALPHA)
    return sum;
  return unweighted (sum, convolve_row (tile, sub_x ? CHROMA_ALPHA : ALPHA, place,
      TILE_RADIUS, WEIGHTS_AT (sub_x)), own);
}

#else

INLINE vfloat
OWN (gaussian_wide_down) (vfloat own, Place place, Image input, global const float *table, int radius)
{
  vfloat sum;

  SUM_GAUSSIAN (sum, table, radius, SUB_Y (input.format, place.component),
      sample_weighted (input, (Place){ place.x, place.y + d, place.component }, ONLY_ALPHA))
  return sum;
}

INLINE vfloat
OWN (gaussian_wide) (vfloat own, Place place, Image sums, Image alpha, global const float *table,
    int radius)
{
  int c = place.component;
  vfloat sum = sum_gaussian_along (sums, c, place, table, radius);

  if (!HAS_ALPHA (sums.format) || c == ALPHA)
    return sum;
  return unweighted (sum,
      sum_gaussian_along (alpha, SUB_X (sums.format, c) ? c : ALPHA, place, table, radius), own);
}

#endif
