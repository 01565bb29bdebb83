/* Reads the input at any scale, in two launches: down its columns into a frame of floats, and then
 * along that frame's rows as the conversion asks.
 *
 * A table of weights starts with an int4 for each of four filters: from pixels or chroma to pixels,
 * and from either to chroma. It gives the filter's offset, pitch and taps. A filter has a column
 * for each output sample: the index of its first input sample, and then a weight for each tap. */

typedef struct {
  global const float *words;
  int pitch, taps;
} OWN (Filter);

INLINE OWN (Filter)
OWN (get_filter) (global const float *table, int from_sub, int to_sub, int index)
{
  int4 header = ((global const int4 *) table)[(from_sub > 0) + 2 * (to_sub > 0)];

  return (OWN (Filter)){ table + header.x + index, header.y, header.z };
}

/* With @to_chroma every component gets the rows of the output's chroma. */
INLINE vfloat
OWN (resample_down) (vfloat unused, Place place, Image input, Image to, global const float *table,
    int to_chroma)
{
  int c = place.component;
  OWN (Filter) filter = OWN (get_filter) (table, SUB_Y (input.format, c),
      SUB_Y (to.format, c) + to_chroma, frame_row (place.y));
  int first = *(global const int *) filter.words;
  vfloat sum = 0;

  REPEAT (tap, filter.taps) {
    filter.words += filter.pitch;
    sum = multiply_add (sample (input, c, place.x, first + tap), *filter.words, sum);
  }
  return sum;
}

struct OWN (Source) {
  Image rows[2]; /* for the output's pixels and for its chroma */
  global const float *table;
  int left, top, right, bottom;
};

INLINE vfloat
OWN (read) (const struct OWN (Source) * source, const Block *block, Image to, int c, int grid, int r,
    int k)
{
  Image rows = source->rows[grid];
  Place place = place_of (block, to, grid, r, k);
  OWN (Filter) filter
      = OWN (get_filter) (source->table, SUB_X (rows.format, c), SUB_X (to.format, grid), place.x);
  global const float *row = (global const float *) (rows.pixels
      + address_of (rows, c, 0, row_inside (rows, c, place.y)));
  vuint first = *(global const vuint *) filter.words;
  vfloat sum = 0;

  REPEAT (tap, filter.taps) {
    vfloat samples;

    filter.words += filter.pitch;
    EACH (i, LANES) LANE (float, samples, i) = row[LANE (uint, first, i)];
    sum = fma (samples, *(global const vfloat *) filter.words, sum);
    row++;
  }
  return sum;
}

INLINE vint
OWN (in_border) (const struct OWN (Source) * source, Image to, Place place)
{
  vint x = (place.x + LANE_INDEX) << SUB_X (to.format, place.component);
  vint y = frame_row (place.y) << SUB_Y (to.format, place.component);

  return (x < source->left) | (x >= source->right) | (y < source->top) | (y >= source->bottom);
}

INLINE void
OWN (convert_scaled) (Block *block, Image from, Image to, float16 matrix, OWN (Tones) tones,
    Image rows, Image chroma_rows, global const float *table, int left, int top, int right,
    int bottom)
{
  struct OWN (Source) source = { { rows, chroma_rows }, table, left, top, right, bottom };

  OWN (convert) (block, &source, from, to, matrix, tones);
}
