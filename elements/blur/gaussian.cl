/* A separable Gaussian of every component, with colour weighted by alpha.
 *
 * The sums of weighted colour are divided by the sums of alpha on the same grid. So subsampled
 * chroma needs alpha blurred on its own grid too, which is the tile's plane CHROMA_ALPHA. */

#define CHROMA_ALPHA 4

/* The mean of alpha over the pixels of each sample at @place. */
INLINE vfloat
OWN (opacity) (Image image, Place place)
{
  int c = place.component, sub_x = SUB_X (image.format, c), sub_y = SUB_Y (image.format, c);
  vint x = min (place.x + LANE_INDEX, (vint) (image.columns[c] - 1)) << sub_x;
  int y = row_inside (image, c, place.y) << sub_y;
  vfloat sum = 0;

  if (sub_x + sub_y == 0)
    return sample (image, ALPHA, place.x, place.y);
  EACH (dy, 2) EACH (dx, 4) if (dy < 1 << sub_y && dx < 1 << sub_x)
    sum += sample_each (image, ALPHA, x + dx, y + dy);
  return sum * (1.0f / (1 << (sub_x + sub_y)));
}

INLINE vfloat
OWN (weighted) (Image image, Place place, int only_alpha)
{
  vfloat codes = sample (image, place.component, place.x, place.y);

  if (only_alpha)
    return OWN (opacity) (image, place);
  if (!HAS_ALPHA (image.format) || place.component == ALPHA)
    return codes;
  return codes * OWN (opacity) (image, place);
}

/* Where the whole window is transparent, a pixel keeps its @own colour. */
INLINE vfloat
OWN (unweighted) (vfloat sum, vfloat opacity, vfloat own)
{
  return opacity > 1e-20f ? sum * (1 / opacity) : own;
}

#if TILED

#define WEIGHTS_AT(sub) ((sub) == 0 ? full : (sub) == 1 ? halved : quartered)

INLINE void
OWN (gaussian_down) (Tile tile, Place origin, Image input, float16 full, float16 halved,
    float16 quartered)
{
  CONVOLVE_COLUMNS (tile, input, TILE_RADIUS, WEIGHTS_AT (TILE_SUB_Y (plane)),
      OWN (weighted) (input, from, plane == CHROMA_ALPHA))
}

INLINE vfloat
OWN (gaussian) (vfloat own, Tile tile, Place place, Image input, float16 full, float16 halved,
    float16 quartered)
{
  int c = place.component, sub_x = SUB_X (input.format, c);
  vfloat sum = convolve_row (tile, c, place, TILE_RADIUS, WEIGHTS_AT (sub_x));

  if (!HAS_ALPHA (input.format) || c == ALPHA)
    return sum;
  return OWN (unweighted) (sum, convolve_row (tile, sub_x ? CHROMA_ALPHA : ALPHA, place,
      TILE_RADIUS, WEIGHTS_AT (sub_x)), own);
}

#else

INLINE vfloat
OWN (gaussian_wide_down) (vfloat own, Place place, Image input, global const float *table, int radius)
{
  vfloat sum;

  SUM_GAUSSIAN (sum, table, radius, SUB_Y (input.format, place.component),
      OWN (weighted) (input, (Place){ place.x, place.y + d, place.component }, ONLY_ALPHA))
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
  return OWN (unweighted) (sum,
      sum_gaussian_along (alpha, SUB_X (sums.format, c) ? c : ALPHA, place, table, radius), own);
}

#endif
