/* The stages that replace the colour of invisible pixels before a filter, and put it back after. */

/* PoCL's any () is a loop. */
INLINE int
OWN (is_any_set) (vint mask)
{
  int bits = 0;

  EACH (i, LANES) bits |= LANE (int, mask, i);
  return bits != 0;
}

/* Whether all pixels within @reach steps of the samples at @place are invisible. That is most of a
 * title or a logo, and takes far less time to find than the nearest visible pixel. */
INLINE int
OWN (is_empty_around) (Image input, Place place, int reach, int row_step)
{
  int sub_x = SUB_X (input.format, place.component), sub_y = SUB_Y (input.format, place.component);
  int left = (place.x - reach) * (1 << sub_x), right = (place.x + LANES + reach) << sub_x;
  vfloat sum = 0;

  REPEAT (i, (2 * reach + 1) << sub_y) {
    int y = (place.y + ((i >> sub_y) - reach) * row_step) * (1 << sub_y) + (i & sub_y);

    REPEAT (k, (right - left + LANES - 1) / LANES) sum += sample_at (input, ALPHA, left + k * LANES, y);
  }
  return !OWN (is_any_set) (sum > 0);
}

INLINE vfloat
OWN (cover_invisible) (vfloat code, Place place, Image input, int reach, int row_step)
{
  /* One more than each of the eight steps: up, down, left, right, and then the diagonals. */
  const uint steps_x = 0x20202011, steps_y = 0x22001120;
  int c = place.component, is_chroma = c > 0 && !IS_RGB (input.format);
  vint missing;

  if (c == ALPHA)
    return code;
  missing = opacity_at (input, place) == 0;
  if (!OWN (is_any_set) (missing))
    return code;
  code = missing ? (vfloat) (is_chroma ? input.neutral : input.black) : code;
  if (OWN (is_empty_around) (input, place, reach, row_step))
    return code;
  REPEAT (i, 8 * reach) {
    int distance = (i >> 3) + 1, direction = i & 7;
    Place there = { place.x + distance * ((int) DIGIT (steps_x, direction) - 1),
      place.y + distance * row_step * ((int) DIGIT (steps_y, direction) - 1), c };
    vint x = there.x + LANE_INDEX, found;

    if (there.y < 0 || there.y > input.last_row[c])
      continue;
    found = (SUB_X (input.format, c) > 0 ? opacity_at (input, there) : sample_at (input, ALPHA, there.x, there.y)) > 0;
    found &= missing & (x >= 0) & (x < input.columns[c]);
    if (OWN (is_any_set) (found)) {
      code = found ? sample_at (input, c, there.x, there.y) : code;
      missing &= ~found;
    }
  }
  return code;
}

INLINE vfloat
OWN (uncover_invisible) (vfloat plain, Place place, Image filtered)
{
  vfloat code = sample (filtered, place.component, place.x, place.y);

  if (place.component == ALPHA)
    return code;
  return opacity_at (filtered, place) > 0 ? code : plain;
}
