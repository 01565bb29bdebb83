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

INLINE vfloat
OWN (box_from_means) (vfloat own, Place place, Image means)
{
  return sample (means, place.component, place.x, place.y);
}

INLINE vfloat
OWN (weighted_box_from_means) (vfloat own, Place place, Image input, Image means, Image opacity)
{
  if (place.component == ALPHA)
    return own;
  return unweighted_if_visible (sample (means, place.component, place.x, place.y),
      sample (opacity, opacity_plane (input, place.component), place.x, place.y), own, input, place);
}

/* In both kernels a window's sum is the one before it, plus the sample that comes in, less the one
 * that leaves. So a line of sums is a prefix sum of those changes, from @radius before the frame. */

#elif DOWN

/* A group has VECTORS side by side. A frame has too few columns to fill a GPU, so there each is cut
 * into BANDS, one for a work-item. On a CPU one work-item has them all, and walks along rows. */
enum {
  VECTORS = !GPU_SHAPE ? 64 : ITEMS < 8 ? ITEMS : 8, /* as in boxblur.c */
  OWN_VECTORS = GPU_SHAPE ? 1 : VECTORS,
  BANDS = GPU_SHAPE ? ITEMS / VECTORS : 1,
  AHEAD = GPU_SHAPE ? 8 : 1, /* rows that are loaded before the first is needed */
};

INLINE vint
change_down (global const Sample *input, Plane from, int x, int y, int radius)
{
  return CONVERT (int, read_column (input, from, x, y + radius))
      - CONVERT (int, read_column (input, from, x, y - radius - 1));
}

/* Makes window sums times @scale, as integers. */
KERNEL
mean_down (global const Sample *restrict input, Plane from, global int *restrict output, Plane to,
    int radius, float scale)
{
  local vint totals[ITEMS];
  int item = GPU_SHAPE ? get_local_id (0) : 0, band = item / VECTORS;
  int left = (get_group_id (0) * VECTORS + item % VECTORS) * LANES;
  int count = min ((int) OWN_VECTORS, (from.width - left + LANES - 1) / LANES);
  int rows = (from.height + radius + BANDS - 1) / BANDS;
  int first = band * rows - radius, end = min (first + rows, from.height);
  vint sums[OWN_VECTORS], before = 0;

  if (BANDS > 1) {
    vint total = 0;

    if (count > 0) {
#pragma unroll 8
      for (int y = first; y < end; y++)
        total += change_down (input, from, left, y, radius);
    }
    totals[item] = total;
    SHARE ();
    for (int above = item - VECTORS; above >= 0; above -= VECTORS)
      before += totals[above];
  }
  for (int k = 0; k < OWN_VECTORS && k < count; k++)
    sums[k] = before + (2 * radius + 1) * CONVERT (int, read_column (input, from, left + k * LANES, 0));
  for (int y = first; y < end; y += AHEAD) for (int k = 0; k < OWN_VECTORS && k < count; k++) {
    int x = left + k * LANES;
    vint changes[AHEAD];

    EACH (i, AHEAD) changes[i] = change_down (input, from, x, y + i, radius);
    EACH (i, AHEAD) {
      sums[k] += changes[i];
      if (y + i >= 0 && y + i < end)
        AT (global, vint, output + index_of (to, x, y + i))
            = CONVERT (int, CONVERT (float, sums[k]) * scale + 0.5f);
    }
  }
}

#else

typedef JOIN (SAMPLE, 4) Four;
DECLARE_UNALIGNED (Four);

/* A vector from anywhere in @row. The edges replicate. */
INLINE vint
read_means (global const int *row, int x, int width)
{
  vint means;

  if (x <= -LANES || x >= width)
    return row[within (x, width)];
  if (x < 0 || x + LANES + (GPU_SHAPE ? LANES : 0) > width) {
    EACH (i, LANES) LANE (int, means, i) = row[within (x + i, width)];
    return means;
  }
#if GPU_SHAPE
  int4 next = AT (global const, vint, row + (x | 3) + 1);

  means = AT (global const, vint, row + (x & -4));
  if (x & 2) {
    means = (int4) (means.s23, next.s01);
    next.s0 = next.s2;
  }
  return x & 1 ? (int4) (means.s123, next.s0) : means;
#else
  return AT (global const, vint, row + x);
#endif
}

/* A group makes a row of window sums times @scale. */
KERNEL
mean_along (global const int *restrict input, Plane from, global Sample *restrict output, Plane to,
    int radius, float scale)
{
  enum { RUN = 8 };
  local uint scratch[2 * ITEMS];
  int y = get_global_id (1);
  global const int *row = input + index_of (from, 0, y);
  uint carry = (2 * radius + 1) * (uint) row[0];

  for (int start = -radius & -RUN; start < from.width; start += ITEMS * RUN) {
    int x = start + get_local_id (0) * RUN;
    vint changes[RUN / LANES];
    uint sums[RUN], sum = 0, before, total;

    EACH (k, RUN / LANES) {
      changes[k] = read_means (row, x + k * LANES + radius, from.width)
          - read_means (row, x + k * LANES - radius - 1, from.width);
    }
    EACH (i, RUN) sums[i] = sum += LANE (int, changes[i / LANES], i % LANES);
    before = carry + group_scan (sum, &total, scratch, ITEMS);
    carry += total;
    EACH (k, RUN / 4) if (x >= 0 && x + 4 * k < from.width) {
      Four means;

      EACH (i, 4) {
        float mean = (sums[4 * k + i] + before) * scale;

        LANE (Sample, means, i) = SAMPLE_BYTES == 4 ? (Sample) mean : (Sample) (int) (mean + 0.5f);
      }
      AT (global, Four, output + index_of (to, x + 4 * k, y)) = means;
    }
  }
}

#endif
