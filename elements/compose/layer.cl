/* Lays the converted picture over what the output holds already, by Porter and Duff's "over" on
 * straight alpha. A chroma sample that the picture's edge cuts gets that share of it. */

/* Reads no sample of another block, which its work-item may be writing. */
INLINE void
OWN (load_canvas) (Block *block, Image canvas, global const uchar *pixels)
{
  canvas.pixels = pixels;
  /* A second field's last line may have a spare row of chroma. */
  EACH (c, 4) canvas.last_row[c] = max (canvas.allocated_rows[c] - 1, 0);
  EACH (c, 4) if (c < COMPONENTS (canvas.format)) EACH_VECTOR (canvas, c, r, k) {
    Place place = place_of (block, canvas, c, r, k);

    block->codes[c][r][k] = WHOLE || place.x + LANES <= canvas.columns[c]
        ? decode (canvas, c, fetch_vector (canvas, c, place.x, place.y))
        : sample_each (canvas, c, place.x + LANE_INDEX, place.y);
  }
}

INLINE void
OWN (paint_vector) (Block *block, const struct OWN (Source) * source, Image from, Image to,
    float16 matrix, OWN (Tones) tones, float opacity, int grid, int r, int k)
{
  Place place = place_of (block, to, grid, r, k);
  vfloat share = resampled_coverage (source->tile, source->table, to, place) * opacity, codes[3];

  OWN (convert_colour) (codes, block, source, from, to, matrix, tones, grid, r, k);
  if (HAS_ALPHA (from.format))
    share *= saturate (resampled (source->tile, ALPHA, grid, place) * (1.0f / TOP (from.format)));
  if (HAS_ALPHA (to.format)) {
    vfloat above = share * (float) TOP (to.format);
    vfloat below
        = grid ? downsample_mean (block, block->codes[ALPHA], to, r, k) : block->codes[ALPHA][r][k];
    vfloat both = above + below * (1 - share);

    share = above * (1 / limit (both, 1e-20f, MAXFLOAT));
    if (grid == 0)
      block->codes[ALPHA][r][k] = round_codes (to, both);
  }
  EACH (c, 3) if (OWN (is_on_grid) (to, c, grid)) {
    vfloat old = block->codes[c][r][k];

    block->codes[c][r][k] = round_codes (to, old + share * (limit (codes[c], 0, TOP (to.format)) - old));
  }
}

INLINE void
OWN (paint_layer) (Block *block, Tile tile, Image input, global const float *table, Image from,
    Image to, float16 matrix, OWN (Tones) tones, float opacity, global const uchar *canvas)
{
  struct OWN (Source) source = { tile, table };

  OWN (load_canvas) (block, to, canvas);
  /* Chroma comes first, since it needs the alpha that was there. */
  if (SUB_X (to.format, 1) > 0) {
    UNROLL_VECTORS (to, 1, r, k,
        OWN (paint_vector) (block, &source, from, to, matrix, tones, opacity, 1, r, k);)
  }
  UNROLL_VECTORS (to, 0, r, k,
      OWN (paint_vector) (block, &source, from, to, matrix, tones, opacity, 0, r, k);)
}
