/* Quinton's MT cells: each responds where the picture has moved by its own velocity. */

/* For each cell: its velocity, and the colour of its direction. */
#define CELL_FLOATS 5
#define BANK Images past, int span, global const float *cells, int count, float threshold, float per_tolerance
#define PASS_BANK past, span, cells, count, threshold, per_tolerance

/* Sets @response of a @cell to the present luma @y. The expression @read gives luma in `earlier`,
 * at the offset `dx`, `dy`. The loop is unrolled, so that the list of frames stays in registers. */
#define RESPOND(response, y, cell, read)                                                   \
  {                                                                                        \
    vfloat worst = 0, darkest = y;                                                         \
    EACH (k, MAX_SPAN) if (k == 0 || k < span) {                                           \
      Image earlier = image_at (past, k);                                                  \
      int dx = -(k + 1) * (int) (cell)[0], dy = -(k + 1) * (int) (cell)[1];                \
      vfloat then = read, change = fabs (y - then);                                        \
      worst = change > worst ? change : worst;                                             \
      darkest = then < darkest ? then : darkest;                                           \
    }                                                                                      \
    response = darkest > threshold ? 1 - saturate (worst * per_tolerance) : (vfloat) (0);  \
  }

/* The strongest cell's colour, times its response; or in grey, that response alone. */
INLINE Rgb
OWN (strongest) (vfloat y, Place place, int coloured, BANK)
{
  Rgb colour = { 1, 1, 1 };
  vfloat best = 0;

  for (global const float *cell = cells; cell < cells + count * CELL_FLOATS; cell += CELL_FLOATS) {
    vfloat response;

    RESPOND (response, y, cell, luma_at (earlier, place, dx, dy))
    if (coloured) {
      colour.r = response > best ? (vfloat) (cell[2]) : colour.r;
      colour.g = response > best ? (vfloat) (cell[3]) : colour.g;
      colour.b = response > best ? (vfloat) (cell[4]) : colour.b;
    }
    best = response > best ? response : best;
  }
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
    vfloat now = luma_each (input, x, y), response = 0;

    if (index < count)
      RESPOND (response, now, cells + index * CELL_FLOATS, luma_each (earlier, x + dx, y + dy))
    shown = from_left >= 0 ? response : shown;
  }
  return shown;
}

#undef BANK
#undef PASS_BANK
