/* Packs a block into the planes of any format. A plane's row is made of units, one for each sample
 * of its coarsest component: a pixel of RGBA, a U and a V of NV12, two pixels of YUY2. */

/* Samples past the right edge become zeros, so that a row's padding is the same on every run. */
INLINE vuint
encode (Image image, int c, vfloat codes, vint x)
{
  int format = image.format;
  vuint samples = (as_vuint (codes + ROUNDER) - as_uint (ROUNDER)) << SHIFT (format);

  if (IS_FLOAT (format))
    samples = as_vuint (codes);
  else if (IS_BIG_ENDIAN (format))
    samples = swap_bytes (samples);
  return WHOLE ? samples : x < image.columns[c] ? samples : (vuint) (0);
}

/* Stores row @r of the plane whose @coarsest component is given. */
INLINE void
store_row (Block *block, Image image, global uchar *pixels, int coarsest, int r)
{
  int format = image.format, step = STEP (format, coarsest), sub_x = SUB_X (format, coarsest);
  int x = block->x >> sub_x, y = (block->y >> SUB_Y (format, coarsest)) + r;
  vuint low[BLOCK_VECTORS], high[BLOCK_VECTORS];

  EACH (k, BLOCK_VECTORS) if (k < BLOCK_VECTORS >> sub_x) {
    /* The spare byte of RGBx is set, for the sinks that take it for alpha. */
    uint spare = IS_RGB (format) && step == 4 && SAMPLE_BYTES (format) == 1 ? ~0u : 0;

    low[k] = high[k] = 0;
    EACH (c, 4) EACH (phase, 2) {
      int finer = sub_x - SUB_X (format, c), byte = OFFSET (format, c) + phase * STEP (format, c);
      vuint samples;

      if (c >= COMPONENTS (format) || PLANE (format, c) != PLANE (format, coarsest)
          || phase > finer)
        continue;
      samples = encode (image, c, pixels_in_phase (&block->codes[c][r][k << finer], finer, phase),
          ((x + k * LANES + LANE_INDEX) << finer) + phase);
      if (byte < 4)
        low[k] += samples << 8 * byte;
      else
        high[k] += samples << 8 * (byte - 4);
      spare &= ~(255u << 8 * byte);
    }
    low[k] += spare;
  }
  if (WHOLE || (y < image.allocated_rows[coarsest] && y << SUB_Y (format, coarsest) < image.height))
    put (pixels + address_of (image, coarsest, x, y), step, low, high, BLOCK_VECTORS >> sub_x,
        ((image.columns[coarsest] - x) * step + 3) & -4);
}
