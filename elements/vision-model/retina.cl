/* Quinton's retina: resolution and colour fall away from the fovea, and the picture persists. */

/* The squared distance from the fovea to the samples at @place. @view has the fovea's x and y and a
 * pixel's width and height, as fractions of the whole picture, and then this strip's first row. */
INLINE vfloat
OWN (squared_distance) (Image image, Place place, float16 view)
{
  float across = 1 << SUB_X (image.format, place.component);
  float down = 1 << SUB_Y (image.format, place.component);
  float row = ((place.y + 0.5f) * down - 0.5f) * FIELDS + field_index () + view.s4;
  vfloat x = (to_float (as_vuint (place.x + LANE_INDEX) | TAG) + 0.5f) * across;
  vfloat dx = multiply_add (x, view.s2, (vfloat) (-view.s0));
  float dy = fma (row + 0.5f, view.s3, -view.s1);

  return fma (dx, dx, (vfloat) (dy * dy));
}

#if TILED

#define WEIGHTS_AT(sub) ((sub) == 0 ? full : (sub) == 1 ? halved : quartered)

INLINE void
OWN (retina_down) (Tile tile, Place origin, Image input, float16 view, float ring, float16 full,
    float16 halved, float16 quartered)
{
  CONVOLVE_COLUMNS (tile, input, TILE_RADIUS, WEIGHTS_AT (TILE_SUB_Y (plane)),
      sample (input, plane, from.x, from.y))
}

INLINE vfloat
OWN (retina_ring_in_tile) (vfloat own, Tile tile, Place place, Image input, float16 view, float ring,
    float16 full, float16 halved, float16 quartered)
{
  int c = place.component;
  vfloat sum;

  if (c == ALPHA)
    return own;
  sum = convolve_row (tile, c, place, TILE_RADIUS, WEIGHTS_AT (SUB_X (input.format, c)));
  return OWN (squared_distance) (input, place, view) > ring * ring ? sum * (1.0f / 9) : own;
}

#endif

INLINE vfloat
OWN (pair) (Image image, int c, int x, int y, int apart)
{
  return sample_at (image, c, x - apart, y) + sample_at (image, c, x + apart, y);
}

/* The sum of three samples in row @y, @spacing pixels apart. Subsampled chroma is interpolated,
 * which equals upsampling it, summing, and downsampling again. */
INLINE vfloat
OWN (sum_of_three) (Image image, int c, int x, int y, int spacing)
{
  int sub = SUB_X (image.format, c), whole = spacing >> sub;
  float part = (spacing - (whole << sub)) * (1.0f / (1 << sub));
  vfloat pair = OWN (pair) (image, c, x, y, whole);

  if (part > 0)
    pair = multiply_add (OWN (pair) (image, c, x, y, whole + 1) - pair, part, pair);
  return pair + sample (image, c, x, y);
}

INLINE vfloat
OWN (retina_ring) (vfloat own, Place place, Image input, float16 view, float ring, int spacing)
{
  int c = place.component, sub = SUB_Y (input.format, c), whole = spacing >> sub;
  int between = spacing != whole << sub;
  vfloat sum = 0;

  if (c == ALPHA)
    return own;
  _Pragma ("nounroll") for (int i = -1 - between; i <= 1 + between; i++) {
    int dy = i == 0 ? 0 : i < 0 ? -whole + i + 1 : whole + i - 1;

    sum = multiply_add (OWN (sum_of_three) (input, c, place.x, place.y + dy, spacing),
        between && i != 0 ? 0.5f : 1.0f, sum);
  }
  return OWN (squared_distance) (input, place, view) > ring * ring ? sum * (1.0f / 9) : own;
}

/* The share of its colour that each sample at @place loses. */
INLINE vfloat
OWN (fading) (Image image, Place place, float16 view, float first_ring, float per_fade, float rods)
{
  return rods * saturate ((sqrt (OWN (squared_distance) (image, place, view)) - first_ring) * per_fade);
}

INLINE void
OWN (retina_finish) (Block *block, Image before, float16 view, float first_ring, float per_fade,
    float rods, float persistence)
{
  int rgb = IS_RGB (before.format);

  if (COMPONENTS (before.format) > 1) EACH_VECTOR (before, 1, r, k) {
    vfloat fading = OWN (fading) (before, place_of (block, before, 1, r, k), view, first_ring,
        per_fade, rods);
    vfloat grey = !rgb ? (vfloat) (before.neutral)
        : luma_of (before, (Rgb){ block->codes[0][r][k], block->codes[1][r][k], block->codes[2][r][k] });

    EACH (c, 3) if (rgb || c > 0)
      block->codes[c][r][k] = fma (grey - block->codes[c][r][k], fading, block->codes[c][r][k]);
  }
  EACH (c, 3) if (c < COMPONENTS (before.format)) EACH_VECTOR (before, c, r, k) {
    Place place = place_of (block, before, c, r, k);
    vfloat now = block->codes[c][r][k];

    block->codes[c][r][k] = round_codes (before,
        multiply_add (sample (before, c, place.x, place.y) - now, persistence, now));
  }
}
