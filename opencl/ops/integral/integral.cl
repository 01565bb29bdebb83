/* Makes a summed-area table. The sum of a row fits in 32 bits, and only the columns' need 64. */

INLINE uint
code_of (Sample sample)
{
#if SAMPLE_BYTES == 4
  return (uint) (sample + 0.5f);
#else
  return sample;
#endif
}

/* A group makes the prefix sums of one row. */
KERNEL
sum_rows (global const Sample *restrict input, Plane from, int step, global uint *restrict output,
    Plane to)
{
  enum { RUN = 8 };
  local uint scratch[2 * ITEMS];
  global const Sample *row = input + index_of (from, 0, get_global_id (1));
  uint carry = 0;

  for (int start = 0; start < from.width; start += ITEMS * RUN) {
    int x = start + get_local_id (0) * RUN;
    uint sums[RUN], sum = 0, before, total;

    EACH (i, RUN) sums[i] = sum += x + i < from.width ? code_of (row[(x + i) * step]) : 0;
    before = carry + group_scan (sum, &total, scratch, ITEMS);
    carry += total;
    EACH (k, RUN / 4) if (x + 4 * k < from.width) {
      AT (global, uint4, output + index_of (to, x + 4 * k, get_global_id (1)))
          = before + (uint4) (sums[4 * k], sums[4 * k + 1], sums[4 * k + 2], sums[4 * k + 3]);
    }
  }
}

/* In the other kernels a work-item has COLUMNS columns of a band of @rows. */
#define EACH_COLUMN(k) for (int k = 0; k < (COLUMNS > 1 ? min (COLUMNS, from.width - x) : 1); k++)

KERNEL
total_bands (global const uint *restrict along, Plane from, global ulong *restrict totals, int rows)
{
  int x = get_global_id (0) * COLUMNS, band = get_global_id (1);

  if (x >= from.width)
    return;
  EACH_COLUMN (k) {
    ulong sum = 0;

#pragma unroll 8
    for (int y = band * rows; y < (band + 1) * rows; y++)
      sum += along[index_of (from, x + k, y)];
    totals[band * from.width + x + k] = sum;
  }
}

KERNEL
sum_columns (global const uint *restrict along, Plane from, global const ulong *restrict totals,
    global ulong *restrict table, int rows)
{
  enum { AHEAD = GPU_SHAPE ? 8 : 1 }; /* rows that are loaded before the first is needed */
  int x = get_global_id (0) * COLUMNS, band = get_global_id (1);
  int end = min ((band + 1) * rows, from.height);
  size_t pitch = from.width + 1;
  ulong sums[COLUMNS];

  if (x >= from.width)
    return;
  EACH_COLUMN (k) {
    sums[k] = 0;
    for (int above = 0; above < band; above++)
      sums[k] += totals[above * from.width + x + k];
    if (band == 0)
      table[1 + x + k] = 0;
  }
  for (int y = band * rows; x == 0 && y <= end; y++) {
    if (y > band * rows || band == 0)
      table[y * pitch] = 0;
  }
  for (int y = band * rows; y < end; y += AHEAD) EACH_COLUMN (k) {
    uint next[AHEAD];

    EACH (i, AHEAD) next[i] = along[index_of (from, x + k, min (y + i, end - 1))];
    EACH (i, AHEAD) if (y + i < end) table[(y + i + 1) * pitch + 1 + x + k] = sums[k] += next[i];
  }
}
