/* The mean of a square, on every component but alpha, by which it is weighted. */

#if TILED

#define WEIGHTS_AT(sub) ((sub) == 0 ? full : (sub) == 1 ? halved : quartered)

INLINE void
OWN (box_down) (Tile tile, Place origin, float16 full, float16 halved, float16 quartered, Image input)
{
  CONVOLVE_COLUMNS (tile, input, TILE_RADIUS, WEIGHTS_AT (TILE_SUB_Y (plane)),
      sample_weighted (input, from, plane == CHROMA_ALPHA))
}

INLINE vfloat
OWN (box) (vfloat own, Tile tile, Place place, float16 full, float16 halved, float16 quartered,
    Image input)
{
  int c = place.component, sub_x = SUB_X (input.format, c);
  vfloat sum = convolve_row (tile, c, place, TILE_RADIUS, WEIGHTS_AT (sub_x));

  if (!HAS_ALPHA (input.format) || c == ALPHA)
    return c == ALPHA ? own : sum;
  return unweighted_if_visible (sum,
      convolve_row (tile, sub_x ? CHROMA_ALPHA : ALPHA, place, TILE_RADIUS, WEIGHTS_AT (sub_x)), own,
      input, place);
}

#elif defined(OWN)

INLINE vuint
OWN (sum_to) (Image table, Place place, int y)
{
  return y < 0 ? (vuint) (0) : fetch_vector (table, place.component, place.x, y);
}

/* @table has the sums of mean_along's results down each column. They wrap, but their differences
 * do not. Rows past an edge count as the row at that edge. */
INLINE vfloat
OWN (mean_down) (Image table, Place place, int radius, float per_unit)
{
  int c = place.component, last, top, bottom;
  vuint sum;

  radius >>= SUB_Y (table.format, c);
  last = table.last_row[c];
  top = min (place.y, last) - radius;
  bottom = top + 2 * radius;
  sum = OWN (sum_to) (table, place, bottom) - OWN (sum_to) (table, place, top - 1);
  if (top < 0)
    sum += (uint) -top * OWN (sum_to) (table, place, 0);
  if (bottom > last)
    sum += (uint) (bottom - last)
        * (OWN (sum_to) (table, place, last) - OWN (sum_to) (table, place, last - 1));
  return multiply_add (to_float (sum >> 16 | TAG), 0x1p16f, to_float ((sum & 0xffff) | TAG))
      * (per_unit / (2 * radius + 1));
}

INLINE vfloat
OWN (box_from_table) (vfloat own, Place place, int radius, float per_unit, Image table)
{
  return OWN (mean_down) (table, place, radius, per_unit);
}

INLINE vfloat
OWN (weighted_box_from_table) (vfloat own, Place place, int radius, Image input, Image table,
    Image opacity)
{
  Place beside = { place.x, place.y, opacity_plane (input, place.component) };

  if (place.component == ALPHA)
    return own;
  return unweighted_if_visible (OWN (mean_down) (table, place, radius, TOP (input.format)),
      OWN (mean_down) (opacity, beside, radius, 1), own, input, place);
}

#else

/* A group makes a row of window sums times @scale, as integers. A sum is the one before it, plus
 * the sample that comes in, less the one that leaves: so the row is a prefix sum of those changes. */
KERNEL
mean_along (global const Sample *restrict input, Plane from, global uint *restrict output, Plane to,
    int radius, float scale)
{
  enum { RUN = 8 };
  local uint scratch[2 * ITEMS];
  int y = get_global_id (1);
  uint carry = (2 * radius + 1) * (uint) input[index_of (from, 0, y)];

  for (int start = -radius & -RUN; start < from.width; start += ITEMS * RUN) {
    int x = start + get_local_id (0) * RUN;
    vint changes[RUN / LANES];
    uint sums[RUN], sum = 0, before, total;

    EACH (k, RUN / LANES) {
      changes[k] = CONVERT (int, read_samples (input, from, x + k * LANES + radius, y))
          - CONVERT (int, read_samples (input, from, x + k * LANES - radius - 1, y));
    }
    EACH (i, RUN) sums[i] = sum += LANE (int, changes[i / LANES], i % LANES);
    before = carry + group_scan (sum, &total, scratch, ITEMS);
    carry += total;
    EACH (i, RUN) sums[i] = (int) ((int) (sums[i] + before) * scale + 0.5f);
    EACH (k, RUN / 4) if (x >= 0 && x + 4 * k < from.width) {
      AT (global, uint4, output + index_of (to, x + 4 * k, y))
          = (uint4) (sums[4 * k], sums[4 * k + 1], sums[4 * k + 2], sums[4 * k + 3]);
    }
  }
}

#endif
