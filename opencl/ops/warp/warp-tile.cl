/* Resamples through a projective map and a lens, with TAPS by TAPS samples and colour weighted by
 * alpha: see warp.h. Each field is read apart.
 *
 * The work is done into a tile, and not in blocks. On a GPU, neighbouring work-items then take
 * neighbouring pixels, and so read few cache lines at any angle. */

#if MATRIX_IN_MEMORY
typedef global const float *OWN (Matrix);
#define MATRIX_ENTRY(matrix, i) (matrix)[i]
#else
typedef float16 OWN (Matrix);
#define MATRIX_ENTRY(matrix, i) LANE (float, matrix, i)
#endif

enum { BORDER_COLOUR, BORDER_REPLICATE, BORDER_MIRROR };

typedef struct {
  float2 centre, site, per_focal; /* `site` is where chroma lies: 0 on the first pixel, 1 on the last */
  float matrix[9], colour[4], k1, k2;
  int border;
} OWN (Warp);

/* The taps along one axis. */
typedef struct {
  vint first;
  vfloat weights[TAPS];
} OWN (Taps);

/* The components that share the grid of @leader, which is 0 or 1. */
#define EACH_ON_GRID(c, image, leader) \
  EACH (c, 4) if (c < COMPONENTS (image.format) && (SUB_X (image.format, c) > 0) == (leader))

INLINE OWN (Taps)
OWN (get_taps) (vfloat position)
{
  const float signed_rounder = 1.5f * ROUNDER, farthest = ROUNDER / 4;
  vfloat inside = limit (position, -farthest, farthest);
  /* Ties go to even numbers, which would make a shift of half a pixel take samples in pairs. */
  vfloat rounded = (TAPS == 1 ? inside + 0x1p-11f : inside - 0.5f) + signed_rounder;
  vfloat t = inside - (rounded - signed_rounder);
  OWN (Taps) taps;

  taps.first = as_vint (rounded) - as_int (signed_rounder) - (TAPS - 1) / 2;
#if TAPS == 1
  taps.weights[0] = 1;
#elif TAPS == 2
  taps.weights[0] = 1 - t;
  taps.weights[1] = t;
#else
  /* Catmull and Rom's spline. */
  vfloat outer = 0.5f * t * (t - 1);

  taps.weights[3] = outer * t;
  taps.weights[0] = outer - taps.weights[3];
  taps.weights[2] = multiply_add (taps.weights[3], -2, t + taps.weights[0]);
  taps.weights[1] = (1 - outer) - taps.weights[2];
#endif
  return taps;
}

INLINE vfloat
OWN (weigh_row) (const OWN (Warp) * warp, int row, vfloat x, float y)
{
  return multiply_add (x, warp->matrix[3 * row], (vfloat) (warp->matrix[3 * row + 1] * y + warp->matrix[3 * row + 2]));
}

/* Finds where the samples of component @c in @columns of @row come from. */
INLINE void
OWN (locate) (const OWN (Warp) * warp, Image image, int c, vint columns, int row, OWN (Taps) * across,
    OWN (Taps) * down)
{
  /* The distance between samples, and the position of the first. */
  float2 size = (float2) (1 << SUB_X (image.format, c), 1 << SUB_Y (image.format, c));
  float2 pitch = size * (float2) (1, FIELDS);
  float2 first = warp->site * (size - 1) * (float2) (1, FIELDS) + (float2) (0, field_index ()) - warp->centre;
  vfloat x = multiply_add (to_float (as_vuint (columns) | TAG), pitch.x, (vfloat) (first.x));
  float y = row * pitch.y + first.y;
  vfloat depth = OWN (weigh_row) (warp, 2, x, y);
  vfloat scale = 1 / depth;
  vfloat u = OWN (weigh_row) (warp, 0, x, y) * scale, v = OWN (weigh_row) (warp, 1, x, y) * scale;
  vfloat lens_x = u * warp->per_focal.x, lens_y = v * warp->per_focal.y;
  vfloat squared = lens_x * lens_x + lens_y * lens_y;
  vfloat bulge = 1 + squared * multiply_add (squared, warp->k2, (vfloat) (warp->k1));

  *across = OWN (get_taps) ((u * bulge - first.x) * (1 / pitch.x));
  *down = OWN (get_taps) ((v * bulge - first.y) * (1 / pitch.y));
}

/* Reads TAPS samples of component @c, from column @x of row @y on, which are all inside. They come
 * in whole words, and components of one plane share those loads. */
INLINE void
OWN (read_run) (Image image, int c, vint x, vint y, int more_rows, vfloat *codes)
{
  int step = STEP (image.format, c), bytes = SAMPLE_BYTES (image.format);
  vint starts = image.offset[c] + y * image.stride[c] + x * step;
  global const uchar *pixels = image.pixels + more_rows * image.stride[c];
  vuint words[8];

  EACH (w, 8) if (4 * w < TAPS * step) EACH (i, LANES) {
    uint start = LANE (int, starts, i);
#if UNALIGNED_IS_FAST
    typedef struct __attribute__ ((packed, may_alias)) { uint value; } Word;

    LANE (uint, words[w], i) = ((global const Word *) (pixels + start))[w].value;
#else
    global const uint *aligned = (global const uint *) (pixels + (start & ~3u)) + w;

    LANE (uint, words[w], i)
        = step % 4 == 0 ? aligned[0] : (uint) (upsample (aligned[1], aligned[0]) >> (start & 3) * 8);
#endif
  }
  EACH (tap, TAPS) {
    int byte = tap * step + OFFSET (image.format, c);
    vuint samples;

#if UNALIGNED_IS_FAST
    samples = words[byte / 4] >> byte % 4 * 8 & ~0u >> (32 - 8 * bytes);
#else
    EACH (i, LANES) {
      LANE (uint, samples, i)
          = extract (LANE (uint, words[byte / 4], i), byte % 4, bytes, is_plain (image, c) ? TAG : 0);
    }
#endif
    codes[tap] = decode (image, c, samples);
  }
}

/* Not quite zero, so that where nothing is visible all colours count alike. */
INLINE vfloat
OWN (opacity) (vfloat alpha)
{
  return greater_of (alpha, (vfloat) (1e-9f));
}

/* Sets the @sums of a grid's components, and that of the opacity in place of alpha's, from taps that
 * are all inside. */
INLINE void
OWN (sum_inside) (Image image, int leader, const OWN (Taps) * across, const OWN (Taps) * down, vfloat *sums)
{
  EACH (row, TAPS) {
    vfloat weights[TAPS], codes[TAPS];

    if (HAS_ALPHA (image.format))
      OWN (read_run) (image, ALPHA, across->first, down->first, row, codes);
    EACH (tap, TAPS)
      weights[tap] = HAS_ALPHA (image.format) ? across->weights[tap] * OWN (opacity) (codes[tap]) : across->weights[tap];
    EACH_ON_GRID (c, image, leader) {
      vfloat sum;

      OWN (read_run) (image, c, across->first, down->first, row, codes);
      sum = c == ALPHA ? weights[0] : weights[0] * codes[0];
      EACH (tap, TAPS) if (tap > 0)
        sum = c == ALPHA ? sum + weights[tap] : fma (weights[tap], codes[tap], sum);
      sums[c] = fma (down->weights[row], sum, sums[c]);
    }
  }
}

/* The sample inside @size that stands for @index. */
INLINE vint
OWN (fold) (vint index, int size, int border)
{
  if (border == BORDER_MIRROR) {
    index = (index < 0 ? -1 - index : index) % (2 * size);
    return min (index, 2 * size - 1 - index);
  }
  return min (max (index, (vint) (0)), (vint) (size - 1));
}

INLINE vfloat
OWN (gather) (Image image, int c, vint x, vint y)
{
  vuint samples;

  EACH (i, LANES) LANE (uint, samples, i) = fetch_one (image, c, LANE (int, x, i), LANE (int, y, i));
  return decode (image, c, samples);
}

/* The mean of alpha over the pixels of those samples of component @c. */
INLINE vfloat
OWN (gather_alpha) (Image image, int c, vint x, vint y)
{
  int sub_x = SUB_X (image.format, c), sub_y = SUB_Y (image.format, c);
  vfloat sum = 0;

  EACH (dy, 2) EACH (dx, 4) if (dy < 1 << sub_y && dx < 1 << sub_x)
    sum += OWN (gather) (image, ALPHA, min ((x << sub_x) + dx, (vint) (image.width - 1)), (y << sub_y) + dy);
  return sum * (1.0f / (1 << (sub_x + sub_y)));
}

/* The same as sum_inside for any taps, one at a time. */
INLINE void
OWN (sum_anywhere) (const OWN (Warp) * warp, Image image, int leader, const OWN (Taps) * across,
    const OWN (Taps) * down, vfloat *sums)
{
  int columns = image.columns[leader], rows = image.last_row[leader] + 1;
  vint xs[TAPS], ys[TAPS];

  EACH (i, TAPS) {
    xs[i] = OWN (fold) (across->first + i, columns, warp->border);
    ys[i] = OWN (fold) (down->first + i, rows, warp->border);
  }
  _Pragma ("nounroll") REPEAT (tap, TAPS * TAPS) {
    vint x = xs[0], y = ys[0], coloured;
    vfloat weight = across->weights[0], row_weight = down->weights[0];

    /* An index that varies would put the arrays into memory. */
    EACH (i, TAPS) {
      x = tap % TAPS == i ? xs[i] : x;
      y = tap / TAPS == i ? ys[i] : y;
      weight = tap % TAPS == i ? across->weights[i] : weight;
      row_weight = tap / TAPS == i ? down->weights[i] : row_weight;
    }
    coloured = ((x != across->first + tap % TAPS) | (y != down->first + tap / TAPS)) & -(warp->border == BORDER_COLOUR);
    weight *= row_weight;
    if (HAS_ALPHA (image.format)) {
      weight *= OWN (opacity) (coloured ? (vfloat) (warp->colour[ALPHA]) : OWN (gather_alpha) (image, leader, x, y));
      sums[ALPHA] += weight;
    }
    EACH_ON_GRID (c, image, leader) if (c != ALPHA)
      sums[c] += weight * (coloured ? (vfloat) (warp->colour[c]) : OWN (gather) (image, c, x, y));
  }
}

/* Sets the @codes of a grid's components in @columns of @row. */
INLINE void
OWN (resample) (const OWN (Warp) * warp, Image image, int leader, vint columns, int row, vfloat *codes)
{
  int width = image.columns[leader], height = image.last_row[leader] + 1;
  int alpha_is_apart = HAS_ALPHA (image.format) && leader > 0;
  OWN (Taps) across, down;
  vint x, y;

  OWN (locate) (warp, image, leader, columns, row, &across, &down);
  x = across.first;
  y = down.first;
  EACH (c, 4) codes[c] = 0;
  if (!alpha_is_apart && !any (x | y | (width - TAPS - x) | (height - TAPS - y))) {
    OWN (sum_inside) (image, leader, &across, &down, codes);
  } else if (warp->border == BORDER_COLOUR && all ((x + TAPS - 1) | (y + TAPS - 1) | (width - 1 - x) | (height - 1 - y))) {
    EACH (c, 4) codes[c] = warp->colour[c];
    return;
  } else {
    OWN (sum_anywhere) (warp, image, leader, &across, &down, codes);
  }
  if (HAS_ALPHA (image.format))
    EACH (c, 3) codes[c] *= 1 / codes[ALPHA];
}

INLINE void
OWN (fill_grid) (const OWN (Warp) * warp, Tile tile, Image image, int leader)
{
  int sub_x = SUB_X (image.format, leader), sub_y = SUB_Y (image.format, leader);
  uint vectors = (TILE_WIDTH >> sub_x) / LANES, rows = TILE_HEIGHT >> sub_y;
  /* The lanes of a vector are this far apart, and as many work-items interleave theirs. */
  uint spread = GROUP_ITEMS == 1 ? 1 : vectors < 16 ? vectors : 16;
  uint item = GROUP_ITEMS == 1 ? 0 : get_local_id (1) * GROUP_WIDTH + get_local_id (0);

  _Pragma ("nounroll") for (uint index = item; index < vectors * rows; index += GROUP_ITEMS) {
    int column = index / (spread * rows) * spread * LANES + index % spread, row = index / spread % rows;
    int x = (tile.x >> sub_x) + column, y = (tile.y >> sub_y) + row;
    vfloat codes[4];

    if (x >= image.columns[leader] || y << sub_y >= image.height)
      continue;
    OWN (resample) (warp, image, leader, min (x + (int) spread * LANE_INDEX, (vint) (image.columns[leader] - 1)), y, codes);
    EACH_ON_GRID (c, image, leader) {
      local float *samples = tile.samples + TILE_START (c) + row * TILE_PITCH (c) + column;

      if (spread == 1)
        *(local vfloat *) samples = codes[c];
      else
        EACH (i, LANES) samples[i * spread] = LANE (float, codes[c], i);
    }
  }
}

INLINE void
OWN (fill_tile) (Tile tile, Place origin, Image input, OWN (Matrix) matrix, float16 view, int border)
{
  OWN (Warp) warp;

  EACH (i, 9) warp.matrix[i] = MATRIX_ENTRY (matrix, i);
  EACH (c, 4) warp.colour[c] = LANE (float, view, c);
  warp.centre = view.s45;
  warp.site = view.s67;
  warp.per_focal = view.s89;
  warp.k1 = view.sa;
  warp.k2 = view.sb;
  warp.border = border;
  OWN (fill_grid) (&warp, tile, input, 0);
  if (SUB_X (input.format, 1) > 0)
    OWN (fill_grid) (&warp, tile, input, 1);
}

INLINE vfloat
OWN (warp) (vfloat unused, Tile tile, Place place, Image input, OWN (Matrix) matrix, float16 view, int border)
{
  return tile_at (tile, place.component, place, 0);
}
