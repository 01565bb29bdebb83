/* Moves whole pixels: see map.h. A map may take one field's rows to the other, so it reads the
 * source by the rows of its frame. */

typedef struct {
  Image frame;
  int x, y, step_x, step_y;
  float border;
  float unused; /* Rusticl keeps a struct with padding in memory */
} OWN (Map);

INLINE Image
OWN (both_fields) (Image field, int height)
{
  Image frame = field;

  frame.height = height;
  EACH (c, 4) {
    frame.stride[c] /= FIELDS;
    frame.offset[c] += field.fallback[c] - field_index () * frame.stride[c];
    frame.last_row[c] = (height - 1) >> SUB_Y (field.format, c);
  }
  return frame;
}

/* The row of component @c that the pixels of row @y have. Rows of interlaced 4:2:0 chroma take turns
 * between the fields, and a line that has none repeats its field's last. */
INLINE int
OWN (component_row) (Image frame, int c, int y)
{
  int sub_y = SUB_Y (frame.format, c), row = (y >> 1 >> sub_y) * 2 + (y & 1);

  if (SOURCE_FIELDS == 1 || sub_y == 0)
    return y >> sub_y;
  return row > frame.last_row[c] ? row - 2 : row;
}

/* Component @c of the output's pixels in the columns @across of row @down. */
INLINE vfloat
OWN (read_pixels) (OWN (Map) map, int c, vint across, int down)
{
  Image frame = map.frame;
  vint x = map.x + map.step_x * (TRANSPOSED ? (vint) (down) : across);
  vint y = map.y + map.step_y * (TRANSPOSED ? across : (vint) (down));
  vint columns = min (max (x, (vint) (0)), (vint) (frame.width - 1)) >> SUB_X (frame.format, c);
  vuint samples;

  EACH (i, LANES) {
    LANE (uint, samples, i)
        = fetch_one (frame, c, LANE (int, columns, i), OWN (component_row) (frame, c, LANE (int, y, i)));
  }
  if (!HAS_BORDER)
    return decode (frame, c, samples);
  return (x >= 0) & (x < frame.width) & (y >= 0) & (y < frame.height) ? decode (frame, c, samples)
                                                                      : (vfloat) (map.border);
}

/* The same for samples that lie side by side in the source too, from pixel @across on. */
INLINE vfloat
OWN (read_row) (OWN (Map) map, int c, int across, int down)
{
  Image frame = map.frame;
  int x = (map.x + map.step_x * across) >> SUB_X (frame.format, c), y = map.y + map.step_y * down;
  vfloat codes = sample_at (frame, c, map.step_x > 0 ? x : x - (LANES - 1), OWN (component_row) (frame, c, y));
  vint columns = x + LANE_INDEX;
  vfloat reversed;

  if (HAS_BORDER) {
    codes = (columns >= 0) & (columns < frame.columns[c]) ? codes : (vfloat) (map.border);
    return y >= 0 && y < frame.height ? codes : (vfloat) (map.border);
  }
  EACH (i, LANES) LANE (float, reversed, i) = LANE (float, codes, LANES - 1 - i);
  return map.step_x > 0 ? codes : reversed;
}

INLINE vfloat
OWN (map) (vfloat unused, Place place, Image input, Image to, int x, int y, int step_x, int step_y,
    int source_height, float16 border)
{
  int c = place.component, sub_x = SUB_X (to.format, c), sub_y = SUB_Y (to.format, c);
  OWN (Map) map = { OWN (both_fields) (input, source_height), x, y, step_x, step_y, LANE (float, border, c), 0 };
  int down = place.y << sub_y;
  vint across = (place.x + LANE_INDEX) << sub_x;
  vfloat sum = 0;

  if (!AVERAGES || sub_x + sub_y == 0)
    return TRANSPOSED ? OWN (read_pixels) (map, c, across, frame_row (down))
                      : OWN (read_row) (map, c, place.x << sub_x, frame_row (down));
  _Pragma ("nounroll") REPEAT (i, 1 << (sub_x + sub_y)) {
    sum += OWN (read_pixels) (map, c, min (across + (i & ((1 << sub_x) - 1)), (vint) (to.width - 1)),
        frame_row (min (down + (i >> sub_x), to.height - 1)));
  }
  return sum * (1.0f / (1 << (sub_x + sub_y)));
}
