/* Prefix sums down columns. A work-item has VECTORS vectors side by side, in a band of @rows. */

#define EACH_COLUMN(k, x, plane) \
  for (int k = 0, x = get_global_id (0) * VECTORS * 4; k < VECTORS && x < plane.width; k++, x += 4)

INLINE void
add_rows (uint4 *sums, global const uint *values, Plane plane, int first, int end)
{
#pragma unroll 8
  for (int y = first; y < end; y++)
    EACH_COLUMN (k, x, plane) sums[k] += AT (global const, uint4, values + index_of (plane, x, y));
}

KERNEL
total_bands (global const uint *restrict values, Plane from, global uint *restrict totals, Plane to,
    int rows)
{
  int band = get_global_id (1);
  uint4 sums[VECTORS] = { 0 };

  if (get_global_id (0) * VECTORS * 4 >= from.width)
    return;
  add_rows (sums, values, from, band * rows, (band + 1) * rows);
  EACH_COLUMN (k, x, to) AT (global, uint4, totals + index_of (to, x, band)) = sums[k];
}

KERNEL
scan_bands (global const uint *restrict values, Plane from, global const uint *restrict totals,
    Plane bands, global uint *restrict results, Plane to, int rows)
{
  enum { AHEAD = GPU_SHAPE ? 8 : 1 }; /* rows that are loaded before the first is needed */
  int band = get_global_id (1), end = min ((band + 1) * rows, from.height);
  uint4 sums[VECTORS] = { 0 };

  if (get_global_id (0) * VECTORS * 4 >= from.width)
    return;
  add_rows (sums, totals, bands, 0, band);
  for (int y = band * rows; y < end; y += AHEAD) EACH_COLUMN (k, x, from) {
    uint4 next[AHEAD];

    EACH (i, AHEAD)
      next[i] = AT (global const, uint4, values + index_of (from, x, min (y + i, end - 1)));
    EACH (i, AHEAD) if (y + i < end)
      AT (global, uint4, results + index_of (to, x, y + i)) = sums[k] += next[i];
  }
}
