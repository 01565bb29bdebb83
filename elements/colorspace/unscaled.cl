/* Reads an input of the output's size: from the block alone, or with neighbours from memory. */

struct OWN (Source) {
  Image from;
  float site_x, site_y; /* of the first chroma sample, on whichever side is subsampled */
};

INLINE vint
OWN (in_border) (const struct OWN (Source) * source, Image to, Place place)
{
  return 0;
}

#if !INTERPOLATES

/* Chroma is upsampled by repeating it, and downsampled by a mean. Where alpha is kept, it weights
 * that mean. */
INLINE vfloat
OWN (read) (const struct OWN (Source) * source, const Block *block, Image to, int c, int grid, int r,
    int k)
{
  Image from = source->from;
  vfloat (*codes)[BLOCK_VECTORS] = ((Block *) block)->codes[c];
  int is_chroma = c == 1 || c == 2;
  int weighted = HAS_ALPHA (from.format) && HAS_ALPHA (to.format);
  Patch pixels, weights;

  if (SUB_X (from.format, c) == SUB_X (to.format, grid)
      && SUB_Y (from.format, c) == SUB_Y (to.format, grid))
    return codes[r][k];
  if (grid == 0)
    return upsample_chroma (codes, from, r, k);
  EACH_VECTOR (from, 0, i, j) {
    /* Where all is transparent, the colours count alike. */
    weights[i][j] = weighted ? block->codes[ALPHA][i][j] + 0x1p-20f : (vfloat) (1);
    pixels[i][j] = weights[i][j] * (is_chroma ? upsample_chroma (codes, from, i, j) : codes[i][j]);
  }
  if (!weighted)
    return downsample_mean (block, pixels, to, r, k);
  return downsample_mean (block, pixels, to, r, k) * (1 / downsample_mean (block, weights, to, r, k));
}

INLINE void
OWN (convert_points) (Block *block, Image from, Image to, float16 matrix, OWN (Tones) tones)
{
  struct OWN (Source) source = { from };

  OWN (convert) (block, &source, from, to, matrix, tones);
}

#else

/* Bilinear resampling by a factor of two, up or down. */

/* Upsamples: the value at the first or the @second pixel of the sample @own, next to @other. */
INLINE vfloat
OWN (interpolate) (vfloat own, vfloat other, float site, int second)
{
  return multiply_add (other - own, 0.5f * (second ? 1 - site : site), own);
}

/* Downsamples: a tent filter over four pixels, with its peak at @site past @b. */
INLINE vfloat
OWN (decimate) (vfloat a, vfloat b, vfloat c, vfloat d, float site)
{
  return multiply_add (d, 0.25f * site,
      multiply_add (c, 0.25f + 0.25f * site,
          multiply_add (b, 0.5f - 0.25f * site, a * (0.25f - 0.25f * site))));
}

INLINE vfloat
OWN (fetch) (Image image, int c, int x, int y, int single)
{
  return single ? (vfloat) (sample_one (image, c, x, y)) : sample (image, c, x, y);
}

/* The input's columns from @x on, or that @single one, at row @r of the block on a grid of @sub. */
INLINE vfloat
OWN (read_down) (const struct OWN (Source) * source, const Block *block, int c, int sub, int r, int x,
    int single)
{
  Image from = source->from;
  int own_sub = SUB_Y (from.format, c), y = (block->y >> own_sub) + (r << sub >> own_sub);
  float site = (source->site_y + field_index ()) * (1.0f / FIELDS);
  vfloat own = OWN (fetch) (from, c, x, y, single);

  if (own_sub > sub)
    return OWN (interpolate) (own, OWN (fetch) (from, c, x, y + 2 * r - 1, single), site, r);
  if (own_sub < sub)
    return OWN (decimate) (OWN (fetch) (from, c, x, y - 1, single), own,
        OWN (fetch) (from, c, x, y + 1, single), OWN (fetch) (from, c, x, y + 2, single), site);
  return own;
}

INLINE vfloat
OWN (read) (const struct OWN (Source) * source, const Block *block, Image to, int c, int grid, int r,
    int k)
{
#define AT(dx, single) OWN (read_down) (source, block, c, SUB_Y (to.format, grid), r, x + (dx), single)
  int sub = SUB_X (to.format, grid), own_sub = SUB_X (source->from.format, c);
  int x = (block->x >> own_sub) + (k << sub >> own_sub) * LANES;
  vfloat own = AT (0, 0), before, after, even, odd;

  if (own_sub == sub)
    return own;
  before = AT (-1, 1);
  after = AT (own_sub > sub ? LANES : 2 * LANES, 1);
  if (own_sub > sub) {
    even = OWN (interpolate) (own, slide (before, own, LANES - 1), source->site_x, 0);
    odd = OWN (interpolate) (own, slide (own, after, 1), source->site_x, 1);
    return (LANE_INDEX & 1) != 0 ? doubled (odd, k & 1) : doubled (even, k & 1);
  }
  odd = AT (LANES, 0);
  even = alternate (own, odd, 0);
  odd = alternate (own, odd, 1);
  return OWN (decimate) (slide (before, odd, LANES - 1), even, odd, slide (even, after, 1),
      source->site_x);
#undef AT
}

INLINE void
OWN (convert_sited) (Block *block, Image from, Image to, float16 matrix, OWN (Tones) tones,
    Image input, float site_x, float site_y)
{
  struct OWN (Source) source = { input, site_x, site_y };

  OWN (convert) (block, &source, from, to, matrix, tones);
}

#endif
