/* An unsharp mask of luma. With alpha, the Gaussian is weighted by it, so that invisible pixels make
 * no edge. Its sums are then in two planes. */

enum { OWN (LUMA_PLANE), OWN (OPACITY_PLANE) };

INLINE vfloat
OWN (read_plane) (Image input, Place place, int plane)
{
  vfloat y = luma_near (input, place, 0, 0);

  if (!HAS_ALPHA (input.format))
    return y;
  return sample (input, ALPHA, place.x, place.y) * (plane == OWN (LUMA_PLANE) ? y : (vfloat) (1));
}

INLINE vfloat
OWN (sharpen) (vfloat y, vfloat blurred, float amount, float threshold)
{
  vfloat detail = y - blurred;

  return fabs (detail) >= threshold ? multiply_add (detail, amount, y) : y;
}

#if TILED

INLINE void
OWN (unsharp_down) (Tile tile, Place origin, Image input, float16 weights, float amount, float threshold)
{
  CONVOLVE_COLUMNS (tile, input, TILE_RADIUS, weights, OWN (read_plane) (input, from, plane))
}

INLINE vfloat
OWN (unsharp) (vfloat y, Tile tile, Place place, Image input, float16 weights, float amount, float threshold)
{
  vfloat blurred = convolve_row (tile, OWN (LUMA_PLANE), place, TILE_RADIUS, weights);

  if (HAS_ALPHA (input.format))
    blurred = unweighted (blurred, convolve_row (tile, OWN (OPACITY_PLANE), place, TILE_RADIUS, weights), y);
  return OWN (sharpen) (y, blurred, amount, threshold);
}

#else

INLINE vfloat
OWN (unsharp_wide_down) (vfloat unused, Place place, Image input, global const float *table, int radius)
{
  vfloat sum;

  SUM_GAUSSIAN (sum, table, radius, 0, OWN (read_plane) (input, (Place){ place.x, place.y + d, 0 }, place.component))
  return sum;
}

INLINE vfloat
OWN (unsharp_wide) (vfloat y, Place place, Image sums, global const float *table, int radius, float amount,
    float threshold)
{
  vfloat blurred = sum_gaussian_along (sums, OWN (LUMA_PLANE), place, table, radius);

  if (COMPONENTS (sums.format) > 1)
    blurred = unweighted (blurred, sum_gaussian_along (sums, OWN (OPACITY_PLANE), place, table, radius), y);
  return OWN (sharpen) (y, blurred, amount, threshold);
}

#endif
