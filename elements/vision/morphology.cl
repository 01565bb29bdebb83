/* The least or the greatest luma in a square: stages for 3x3 and for a tile, and whole kernels for any size. */

#ifdef OWN

INLINE vfloat
OWN (pick) (vfloat a, vfloat b, int greatest)
{
  return greatest ? greater_of (a, b) : lesser_of (a, b);
}

INLINE vfloat
OWN (extreme) (Place place, Image input, int greatest)
{
  vfloat rows[3];

  EACH (i, 3) {
    rows[i] = luma_code_near (input, place, 0, i - 1);
    EACH (side, 2)
      rows[i] = OWN (pick) (rows[i], luma_code_near (input, place, 2 * side - 1, i - 1), greatest);
  }
  return normalize_codes (input,
      OWN (pick) (OWN (pick) (rows[0], rows[1], greatest), rows[2], greatest));
}

INLINE vfloat
OWN (erode) (vfloat y, Place place, Image input)
{
  return OWN (extreme) (place, input, 0);
}

INLINE vfloat
OWN (dilate) (vfloat y, Place place, Image input)
{
  return OWN (extreme) (place, input, 1);
}

INLINE vfloat
OWN (dilate_less_erode) (vfloat y, Place place, Image input)
{
  return OWN (extreme) (place, input, 1) - OWN (extreme) (place, input, 0);
}

#if TILED

INLINE vfloat
OWN (extreme_of) (const vfloat *window)
{
  vfloat extreme = window[0];

  EACH (i, 2 * TILE_RADIUS) extreme = OWN (pick) (extreme, window[i + 1], GREATEST);
  return extreme;
}

INLINE void
OWN (extreme_down) (Tile tile, Place origin, Image input)
{
  FILTER_COLUMNS (tile, input, TILE_RADIUS, OWN (extreme_of) (column + i),
      luma_code_near (input, from, 0, 0))
}

INLINE vfloat
OWN (extreme_in_tile) (vfloat y, Tile tile, Place place, Image input)
{
  vfloat row[2 * TILE_RADIUS + 1];

  EACH (i, 2 * TILE_RADIUS + 1) row[i] = tile_at (tile, 0, place, i - TILE_RADIUS);
  return normalize_codes (input, OWN (extreme_of) (row));
}

#endif

/* Puts the whole kernels' @result into the frame. A gradient @subtracts the erosion, @less. */
INLINE vfloat
OWN (morphology) (vfloat y, Place place, Image result, Image less, int subtracts)
{
  y = luma_near (result, place, 0, 0);
  return subtracts ? y - luma_near (less, place, 0, 0) : y;
}

#else

enum { SPAN = 1024, MAX_SIZE = 255 }; /* as in morphology.c */

INLINE Samples
pick (Samples a, Samples b)
{
  return (GREATEST ? a > b : a < b) ? a : b;
}

/* A group makes SPAN samples of a row. Each step joins four windows into one up to four times as
 * wide, so the widest takes four steps. */
KERNEL
extreme_along (global const Sample *restrict input, Plane from, global Sample *restrict output,
    Plane to, int radius)
{
  enum { ROOM = SPAN + MAX_SIZE + 1 + 2 * LANES };
  local Sample memory[2 * ROOM];
  int x = get_group_id (0) * SPAN, y = get_global_id (1), size = 2 * radius + 1, side = 0;
  int count = min ((int) SPAN, from.width - x);

  EACH_SHARE (i, count + size - 1, LANES)
    AT (local, Samples, memory + i) = read_samples (input, from, x + i - radius, y);
  SHARE ();
  for (int covered = 1; covered < size; covered *= 4) {
    int wider = min (4 * covered, size);

    EACH_SHARE (i, count + size - wider, LANES) {
      Samples extreme = AT (local, Samples, memory + side + i);

      EACH (k, 3) {
        extreme = pick (extreme,
            AT (local, Samples, memory + side + i + min ((k + 1) * covered, wider - covered)));
      }
      AT (local, Samples, memory + ROOM - side + i) = extreme;
    }
    side = ROOM - side;
    SHARE ();
  }
  EACH_SHARE (i, count, LANES)
    AT (global, Samples, output + index_of (to, x + i, y)) = AT (local, Samples, memory + side + i);
}

/* A work-item makes up to RUN rows of a vector, as van Herk does: their windows share a core, and
 * each adds some rows above it and some below. @run is at most the window's size. */
KERNEL
extreme_down (global const Sample *restrict input, Plane from, global Sample *restrict output,
    Plane to, int radius, int run)
{
  enum { RUN = 32, VECTORS = GPU_SHAPE ? 1 : 16 }; /* as in morphology.c */
  int y = get_global_id (1) * run, first = get_global_id (0) * VECTORS * LANES;

  for (int x = first; x < min (first + VECTORS * LANES, from.width); x += LANES) {
    Samples extreme = read_column (input, from, x, y + radius), below = extreme, above[RUN];

#pragma unroll 8
    for (int row = y + run - radius; row < y + radius; row++)
      extreme = pick (extreme, read_column (input, from, x, row));
    EACH (k, RUN) if (RUN - 1 - k < run)
      above[RUN - 1 - k] = extreme
          = pick (extreme, read_column (input, from, x, y + RUN - 1 - k - radius));
    EACH (i, RUN) if (i < run && y + i < to.height) {
      below = pick (below, read_column (input, from, x, y + i + radius));
      AT (global, Samples, output + index_of (to, x, y + i)) = pick (above[i], below);
    }
  }
}

#endif
