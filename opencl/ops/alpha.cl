/* Weights colour by alpha, so that the colour of invisible pixels does not bleed into a blur.
 *
 * Sums of weighted colour are divided by sums of alpha on the same grid. So subsampled chroma needs
 * alpha summed on its own grid too, which in a tile is the plane CHROMA_ALPHA. Several libraries in
 * one program may include this, hence the guard. */
#ifndef ALPHA_CL
#define ALPHA_CL

#define CHROMA_ALPHA 4

/* The mean of alpha over the pixels of each sample at @place. */
INLINE vfloat
opacity_at (Image image, Place place)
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
sample_weighted (Image image, Place place, int only_alpha)
{
  vfloat codes = sample (image, place.component, place.x, place.y);

  if (only_alpha)
    return opacity_at (image, place);
  if (!HAS_ALPHA (image.format) || place.component == ALPHA)
    return codes;
  return codes * opacity_at (image, place);
}

/* Where the whole window is transparent, a pixel keeps its @own colour. */
INLINE vfloat
unweighted (vfloat sum, vfloat opacity, vfloat own)
{
  return opacity > 1e-20f ? sum * (1 / opacity) : own;
}

/* The same for a filter that keeps alpha as it is, so that an invisible pixel stays so. */
INLINE vfloat
unweighted_if_visible (vfloat sum, vfloat opacity, vfloat own, Image input, Place place)
{
  return opacity_at (input, place) > 0 ? unweighted (sum, opacity, own) : own;
}

/* The plane of ocl_planes_of_opacity () that has the grid of component @c. */
INLINE int
opacity_plane (Image image, int c)
{
  return SUB_X (image.format, c) > 0;
}

#endif
