/* Quinton's MT cells: each responds where the picture has moved by its own velocity. */

/* For each cell: its velocity as two integers, and the colour of its direction. */
#define CELL_FLOATS 5
#define BANK Images past, int span, global const float *cells, int count, float threshold, float per_tolerance
#define PASS_BANK past, span, cells, count, threshold, per_tolerance

/* The mismatch of a cell that luma at or below the threshold silences. */
#define SILENT 1e9f

/* Sets @worst to the greatest mismatch that a @cell sees with the present luma @y. The expression
 * @read gives luma in `earlier`, at the offset `dx`, `dy`. The loop is unrolled, so that the list of
 * frames stays in registers. */
#define COMPARE(worst, y, cell, read)                                       \
  EACH (k, MAX_SPAN) if (k == 0 || k < span) {                              \
    Image earlier = image_at (past, k);                                     \
    int dx = -(k + 1) * as_int ((cell)[0]), dy = -(k + 1) * as_int ((cell)[1]); \
    vfloat then = read;                                                     \
    vfloat change = then > threshold ? fabs (y - then) : (vfloat) (SILENT); \
    worst = k == 0 ? change : greater_of (change, worst);                   \
  }

INLINE vfloat
OWN (respond) (vfloat y, vfloat mismatch, float threshold, float per_tolerance)
{
  return y > threshold ? 1 - saturate (mismatch * per_tolerance) : (vfloat) (0);
}

/* The strongest cell's colour, times its response; or in grey, that response alone. */
INLINE Rgb
OWN (strongest) (vfloat y, Place place, int coloured, BANK)
{
  Rgb colour = { 1, 1, 1 };
  vfloat least = SILENT, best;

  for (global const float *cell = cells; cell < cells + count * CELL_FLOATS; cell += CELL_FLOATS) {
    vfloat worst;

    COMPARE (worst, y, cell, luma_at (earlier, place, dx, dy))
    if (coloured) {
      colour.r = worst < least ? (vfloat) (cell[2]) : colour.r;
      colour.g = worst < least ? (vfloat) (cell[3]) : colour.g;
      colour.b = worst < least ? (vfloat) (cell[4]) : colour.b;
    }
    least = lesser_of (worst, least);
  }
  best = OWN (respond) (y, least, threshold, per_tolerance);
  return (Rgb){ colour.r * best, colour.g * best, colour.b * best };
}

INLINE vfloat
OWN (mt_max) (vfloat y, Place place, BANK)
{
  return OWN (strongest) (y, place, 0, PASS_BANK).r;
}

INLINE void
OWN (mt_color) (Block *block, Image image, BANK)
{
  RgbPatch colours;

  EACH_VECTOR (image, 0, r, k) {
    colours[r][k] = OWN (strongest) (get_luma (block, image, r, k), place_of (block, image, 0, r, k),
        1, PASS_BANK);
  }
  set_rgb (block, image, colours);
}

/* Each tile shows one cell's responses at every @columns-th pixel of every @rows-th row. */
INLINE vfloat
OWN (mt_grid) (vfloat unused, Place place, BANK, Image input, int columns, int rows)
{
  int row = place.y * rows / input.height;
  int y = min (place.y * rows - row * input.height + rows / 2, input.height - 1);
  int last = min (place.x + LANES - 1, input.width - 1) * columns / input.width;
  vfloat shown = 0;

  /* The lanes may lie in more than one tile. */
  for (int column = place.x * columns / input.width; column <= last; column++) {
    vint from_left = (place.x + LANE_INDEX) * columns - column * input.width;
    vint x = min (from_left + columns / 2, (vint) (input.width - 1));
    int index = row * columns + column;
    vfloat now = luma_each (input, x, y), worst = SILENT;

    if (index < count)
      COMPARE (worst, now, cells + index * CELL_FLOATS, luma_each (earlier, x + dx, y + dy))
    shown = from_left >= 0 ? OWN (respond) (now, worst, threshold, per_tolerance) : shown;
  }
  return shown;
}

#undef BANK
#undef PASS_BANK
