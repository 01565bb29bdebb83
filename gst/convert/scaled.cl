/* Reads the input for convert.cl from the resampler's tile. */

struct OWN (Source) {
  Tile tile;
  global const float *table;
};

INLINE vfloat
OWN (read) (const struct OWN (Source) * source, const Block *block, Image to, int c, int grid, int r,
    int k)
{
  return resampled (source->tile, c, grid, place_of (block, to, grid, r, k));
}

INLINE vint
OWN (in_border) (const struct OWN (Source) * source, Image to, Place place)
{
  return resampled_coverage (source->tile, source->table, to, place) == 0;
}

INLINE void
OWN (convert_scaled) (Block *block, Tile tile, Image input, global const float *table, Image from,
    Image to, float16 matrix, OWN (Tones) tones)
{
  struct OWN (Source) source = { tile, table };

  OWN (convert) (block, &source, from, to, matrix, tones);
}
