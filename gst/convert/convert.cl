/* Makes each output sample from the input's components at that sample's own position: matrix, tone
 * mapping, dither and rounding. The output has a grid of pixels (0), and may have one of chroma (1).
 *
 * @matrix has three rows of three weights and an offset, and then the size of the dither. */

/* scaled.cl or another reader follows this file, and defines these three. */
struct OWN (Source);

/* Component @c of the input, in unrounded codes, at row @r and vector @k of @grid. */
INLINE vfloat OWN (read) (const struct OWN (Source) * source, const Block *block, Image to, int c,
    int grid, int r, int k);
INLINE vint OWN (in_border) (const struct OWN (Source) * source, Image to, Place place);

/* Ordered dither by Bayer's 8x8 matrix, within -0.5..0.5 so that an exact code stays as it is. */
INLINE vfloat
OWN (dither) (Place place)
{
#define SCATTER(n) (((n) & 1) << 4 | ((n) & 2) << 1 | ((n) & 4) >> 2)
  vint columns = SCATTER (LANE_INDEX) << 1;
  int rest = SCATTER (place.x & -LANES) << 1 ^ SCATTER (place.y) * 3;

  return multiply_add (to_float (as_vuint (columns ^ rest) | TAG), 1.0f / 64,
      (vfloat) (-63.0f / 128));
#undef SCATTER
}

INLINE int
OWN (is_on_grid) (Image to, int c, int grid)
{
  return c < COMPONENTS (to.format) && (SUB_X (to.format, c) > 0) == grid;
}

/* Sets the unrounded @codes of the output's colour at row @r and vector @k of @grid. */
INLINE void
OWN (convert_colour) (vfloat *codes, const Block *block, const struct OWN (Source) * source,
    Image from, Image to, float16 matrix, OWN (Tones) tones, int grid, int r, int k)
{
  EACH (c, 3) {
    codes[c] = c < COMPONENTS (from.format) && (MIXES || OWN (is_on_grid) (to, c, grid))
        ? OWN (read) (source, block, to, c, grid, r, k)
        : (vfloat) (0);
  }
  OWN (transform) (codes, matrix, MIXES);
  OWN (map_tones) (codes, tones);
  EACH (c, 3) if (DITHERS)
    codes[c] = multiply_add (OWN (dither) (place_of (block, to, grid, r, k)), matrix.sc, codes[c]);
}

INLINE void
OWN (convert_vector) (Block *result, const Block *block, const struct OWN (Source) * source,
    Image from, Image to, float16 matrix, OWN (Tones) tones, int grid, int r, int k)
{
  vint border = OWN (in_border) (source, to, place_of (block, to, grid, r, k));
  vfloat codes[3], alpha = TOP (to.format);

  OWN (convert_colour) (codes, block, source, from, to, matrix, tones, grid, r, k);
  EACH (c, 3) if (OWN (is_on_grid) (to, c, grid)) {
    float black = c > 0 && is_yuv (to) ? to.neutral : to.black;

    result->codes[c][r][k] = border ? (vfloat) (black) : round_codes (to, codes[c]);
  }
  if (grid == 0 && HAS_ALPHA (from.format) && HAS_ALPHA (to.format)) {
    float scale = (float) TOP (to.format) / TOP (from.format);

    alpha = border ? alpha : round_codes (to, OWN (read) (source, block, to, ALPHA, 0, r, k) * scale);
  }
  if (grid == 0)
    result->codes[ALPHA][r][k] = alpha;
}

INLINE void
OWN (convert) (Block *block, const struct OWN (Source) * source, Image from, Image to,
    float16 matrix, OWN (Tones) tones)
{
  Block result;

  UNROLL_VECTORS (to, 0, r, k,
      OWN (convert_vector) (&result, block, source, from, to, matrix, tones, 0, r, k);)
  if (SUB_X (to.format, 1) > 0) {
    UNROLL_VECTORS (to, 1, r, k,
        OWN (convert_vector) (&result, block, source, from, to, matrix, tones, 1, r, k);)
  }

  /* Later stages count on a row past the bottom to repeat the last one. */
  EACH (c, 4) if (c < COMPONENTS (to.format)) EACH_VECTOR (to, c, r, k) {
    block->codes[c][r][k]
        = WHOLE || block->y + r < to.height ? result.codes[c][r][k] : result.codes[c][0][k];
  }
}
