/* Resamples a tile of the output from the input, which is format 0, in local memory.
 *
 * A frame has a grid of pixels (0), and may have one of chroma (1). Components go by a route from
 * the input's grid to the output's: route = from + 2 * to. If they are weighted, alpha goes with
 * them. A route has two steps, and in both a vector holds a *stack*: LANES rows of one column.
 *
 * 1. Down the columns. Each input row is loaded once for a *band* of four output rows, which is
 *    how a GPU's time goes into sums and not into unpacking. The sums are transposed into stacks.
 * 2. Along the rows. A tap is one stack times one weight, so nothing is gathered. The sums are
 *    transposed back into rows, from which the stage's blocks read.
 *
 * Local memory holds SPAN pixels of each input row. The host chooses a tile that needs no more. At
 * a ratio where even the narrowest does, the steps repeat for one span after another.
 * resample.c defines the macros that lay out local memory. */

typedef struct {
  int4 picture; /* left, top, right and bottom */

  /* For each route, the offset of its bands, of which the fields take turns. A band is an int4: its
   * first input row, the row after its last, and the offset of a float4 for each of those rows.
   * Where each output row is one input row, it has the complements of those four instead. */
  int bands[4];

  /* For each route: the offset of its filter, its first output column, its columns and its taps. A
   * filter has a row with each column's first input sample, and then a row of weights for each tap.
   */
  int4 along[4];
} ResampleHeader;

#define BAND_ROWS 4
#define MAX_STACKS (TILE_HEIGHT / LANES)
#define STACKS(route) (MAX_STACKS >> ROUTE_SUB_Y (route))
#define ROUTE_SPAN(route) (SPAN >> SUB_X (0, (route) % 2))
#define ROUTE_WIDTH(route) (TILE_WIDTH >> ROUTE_SUB_X (route))
#define HAS_PLANE(route, c) (ROUTE_PLANES (route) >> (c) & 1)
#define EACH_PLANE(c, route) EACH (c, 4) if (HAS_PLANE (route, c))
#define PLANES_BEFORE(route, c) \
  (((c) > 0 && HAS_PLANE (route, 0)) + ((c) > 1 && HAS_PLANE (route, 1)) + ((c) > 2 && HAS_PLANE (route, 2)))

/* Added to alpha, so that where all is transparent the colours count alike. */
#define LEAST_OPACITY 0x1p-20f

#if LANES == 4

#define BANDS_IN_STACK 1

/* The columns that one task filters along. A GPU's neighbouring work-items take one each. */
#define RUN 1

/* At a ratio of two, neighbouring work-items read every other stack. This spreads those over all
 * banks of local memory. */
#define STACK_AT(x) ((x) ^ ((x) >> 3 & 1))

INLINE void
transpose (vfloat *v)
{
  vfloat a = v[0], b = v[1], c = v[2], d = v[3];

  v[0] = (vfloat) (a.x, b.x, c.x, d.x);
  v[1] = (vfloat) (a.y, b.y, c.y, d.y);
  v[2] = (vfloat) (a.z, b.z, c.z, d.z);
  v[3] = (vfloat) (a.w, b.w, c.w, d.w);
}

#else

#define BANDS_IN_STACK 2
#define RUN LANES
#define STACK_AT(x) (x)

/* Each of its shuffles is one instruction of AVX. */
INLINE void
transpose (vfloat *v)
{
  vfloat pairs[8], quads[8];

  EACH (i, 4) {
    float16 both = (float16) (v[2 * i], v[2 * i + 1]);

    pairs[2 * i] = both.s08194c5d;
    pairs[2 * i + 1] = both.s2a3b6e7f;
  }
  EACH (i, 4) {
    float16 both = (float16) (pairs[i / 2 * 4 + i % 2], pairs[i / 2 * 4 + i % 2 + 2]);

    quads[2 * i] = both.s018945cd;
    quads[2 * i + 1] = both.s23ab67ef;
  }
  EACH (i, 4) {
    v[i] = (vfloat) (quads[i].lo, quads[i + 4].lo);
    v[i + 4] = (vfloat) (quads[i].hi, quads[i + 4].hi);
  }
}

#endif

INLINE local vfloat *
stacks_of (Tile tile, int route, int c, int stack)
{
  return tile.memory + COLUMNS_START (route)
      + (PLANES_BEFORE (route, c) * STACKS (route) + stack) * ROUTE_SPAN (route);
}

INLINE local float *
resampled_row (Tile tile, int route, int c, int row)
{
  return (local float *) (tile.memory + ROWS_START (route))
      + (PLANES_BEFORE (route, c) * STACKS (route) * LANES + row) * ROUTE_WIDTH (route);
}

/* The filter's column for column @x of the tile. Those beside the picture get its edge's. */
INLINE global const float *
filter_column (Tile tile, global const float *table, int route, int4 filter, int x)
{
  return table + filter.x + min (max ((tile.x >> ROUTE_SUB_X (route)) + x - filter.y, 0), filter.z - 1);
}

/* What a tile needs of a route. */
typedef struct {
  int4 filter;
  int start, end; /* of the input's columns */
} Reach;

INLINE Reach
get_reach (Tile tile, global const float *table, int route)
{
  int4 filter = ((global const ResampleHeader *) table)->along[route];
  int last = (tile.width >> ROUTE_SUB_X (route)) - 1;

  return (Reach){ filter, as_int (*filter_column (tile, table, route, filter, 0)) & -LANES,
    as_int (*filter_column (tile, table, route, filter, last)) + filter.w };
}

/* A vector that starts inside the image. Its lanes past the edge get no weight along the row. */
INLINE vfloat
load_inside (Image input, int c, int x, int y)
{
  return decode (input, c,
      fetch (input.pixels + address_of (input, c, x, y), STEP (0, c), OFFSET (0, c),
          SAMPLE_BYTES (0), is_plain (input, c) ? TAG : 0));
}

/* Sets the @codes of the route's planes, times alpha if that is among them. */
INLINE void
load_weighted (vfloat *codes, Image input, int route, int x, int y)
{
  codes[ALPHA] = 1;
  if (HAS_PLANE (route, ALPHA)) {
    codes[ALPHA] = LEAST_OPACITY
        + (route % 2 ? opacity_at (input, (Place){ x, y, 1 }) : load_inside (input, ALPHA, x, y));
  }
  EACH_PLANE (c, route) if (c != ALPHA) codes[c] = load_inside (input, c, x, y) * codes[ALPHA];
}

/* Adds @count input rows from @y on to the rows of @sums from @first on. Their loads are in flight
 * together. Those past @last read that row again, and have no weight. */
INLINE void
add_rows (vfloat sums[4][LANES], int first, Image input, int route, int x, int y, int count, int last,
    global const float4 *weights)
{
  EACH (i, ROWS_AHEAD) if (i < count) {
    float4 shares = weights[i];
    vfloat codes[4];

    load_weighted (codes, input, route, x, count < ROWS_AHEAD ? min (y + i, last) : y + i);
    EACH_PLANE (c, route) EACH (r, BAND_ROWS)
      sums[c][first + r] = multiply_add (codes[c], LANE (float, shares, r), sums[c][first + r]);
  }
}

/* Sets the rows of @sums from @first on. */
INLINE void
sum_band (vfloat sums[4][LANES], int first, Image input, global const float *table, int route, int x,
    int4 band)
{
  global const float4 *weights = (global const float4 *) (table + max (band.z, 0));
  int y = band.x;

  if (band.x < 0) {
    EACH (r, BAND_ROWS) {
      vfloat codes[4];

      load_weighted (codes, input, route, x, ~LANE (int, band, r));
      EACH_PLANE (c, route) sums[c][first + r] = codes[c];
    }
    return;
  }
  EACH_PLANE (c, route) EACH (r, BAND_ROWS) sums[c][first + r] = 0;
  _Pragma ("nounroll") for (; y + ROWS_AHEAD <= band.y; y += ROWS_AHEAD, weights += ROWS_AHEAD)
    add_rows (sums, first, input, route, x, y, ROWS_AHEAD, band.y - 1, weights);
#if ROWS_AHEAD > 1
  _Pragma ("nounroll") for (; y < band.y; y += ROWS_AHEAD / 2, weights += ROWS_AHEAD / 2)
    add_rows (sums, first, input, route, x, y, ROWS_AHEAD / 2, band.y - 1, weights);
#endif
}

INLINE void
filter_down (Tile tile, Image input, global const float *table, int route, Reach reach, int span)
{
  global const int4 *bands
      = (global const int4 *) (table + ((global const ResampleHeader *) table)->bands[route]);
  uint vectors = ROUTE_SPAN (route) / LANES;

  EACH_TASK (task, STACKS (route) * vectors, FIRST_ITEM_DOWN (route)) {
    int stack = task / vectors, column = task % vectors * LANES;
    int x = reach.start + span * ROUTE_SPAN (route) + column;
    int first_band = ((int) get_group_id (1) * STACKS (route) + stack) * BANDS_IN_STACK;
    vfloat sums[4][LANES];

    if (x >= reach.end)
      continue;
    UNROLL (part, BANDS_IN_STACK,
        sum_band (sums, part * BAND_ROWS, input, table, route, x, bands[frame_row (first_band + part)]);)
    EACH_PLANE (c, route) {
      transpose (sums[c]);
      EACH (i, LANES) stacks_of (tile, route, c, stack)[STACK_AT (column + i)] = sums[c][i];
    }
  }
}

INLINE void
add_tap (vfloat sums[4][MAX_STACKS], Tile tile, int route, int x, float weight)
{
  EACH_PLANE (c, route) EACH (stack, MAX_STACKS) if (stack < STACKS (route)) {
    sums[c][stack]
        = multiply_add (stacks_of (tile, route, c, stack)[STACK_AT (x)], weight, sums[c][stack]);
  }
}

/* Sets @sums to the part of column @x that comes from this span. */
INLINE void
sum_taps (vfloat sums[4][MAX_STACKS], Tile tile, global const float *table, int route, Reach reach,
    int span, int x)
{
  global const float *column = filter_column (tile, table, route, reach.filter, x);
  int first = as_int (*column) - reach.start - span * ROUTE_SPAN (route);
  int tap = max (-first, 0), end = min (reach.filter.w, ROUTE_SPAN (route) - first);
  int pitch = reach.filter.z;

  EACH_PLANE (c, route) EACH (stack, MAX_STACKS) sums[c][stack] = 0;
#if TAPS_AHEAD > 1
  _Pragma ("nounroll") for (; tap + TAPS_AHEAD <= end; tap += TAPS_AHEAD) {
    EACH (i, TAPS_AHEAD) add_tap (sums, tile, route, first + tap + i, column[(tap + i + 1) * pitch]);
  }
#endif
  _Pragma ("nounroll") for (; tap < end; tap++)
    add_tap (sums, tile, route, first + tap, column[(tap + 1) * pitch]);
}

/* Stores the RUN stacks of @run, from column @x on, or adds them to those of the earlier spans. */
INLINE void
store_run (vfloat *run, Tile tile, int route, int c, int stack, int x, int adds)
{
#if RUN == 1
#define SUM(r) LANE (float, run[0], r)
#define STORED(r) resampled_row (tile, route, c, stack * LANES + r)[x]
#else
#define SUM(r) run[r]
#define STORED(r) *(local vfloat *) (resampled_row (tile, route, c, stack * LANES + r) + x)
  transpose (run);
#endif
  if (adds) {
    EACH (r, LANES) SUM (r) += STORED (r);
  }
  EACH (r, LANES) STORED (r) = SUM (r);
#undef SUM
#undef STORED
}

INLINE void
filter_along (Tile tile, global const float *table, int route, Reach reach, int span)
{
  EACH_TASK (task, (tile.width >> ROUTE_SUB_X (route)) / RUN, FIRST_ITEM_ALONG (route)) {
    vfloat runs[4][MAX_STACKS][RUN];

    _Pragma ("nounroll") for (int i = 0; i < RUN; i++) {
      vfloat sums[4][MAX_STACKS];

      sum_taps (sums, tile, table, route, reach, span, task * RUN + i);
      EACH_PLANE (c, route) EACH (stack, MAX_STACKS) if (stack < STACKS (route))
        runs[c][stack][RUN > 1 ? i : 0] = sums[c][stack];
    }
    EACH_PLANE (c, route) EACH (stack, MAX_STACKS) if (stack < STACKS (route))
      store_run (runs[c][stack], tile, route, c, stack, task * RUN, span > 0);
  }
}

#define EACH_ROUTE(route, body) UNROLL (route, 4, if (ROUTE_PLANES (route)) body)

INLINE void
resample_tile (Tile tile, Image input, global const float *table)
{
  Reach reaches[4];
  int spans = 1;

  EACH_ROUTE (route, {
    reaches[route] = get_reach (tile, table, route);
    spans = max (spans, (reaches[route].end - reaches[route].start - 1) / ROUTE_SPAN (route) + 1);
  })
  for (int span = 0; span < spans; span++) {
    EACH_ROUTE (route, filter_down (tile, input, table, route, reaches[route], span);)
    SHARE_TILE ();
    EACH_ROUTE (route, filter_along (tile, table, route, reaches[route], span);)
    SHARE_TILE ();
  }
}

/* For the stage: the input's component @c at @place, which is on the output's @grid, in unrounded
 * codes. Outside the picture it is some finite number. */
INLINE vfloat
resampled (Tile tile, int c, int grid, Place place)
{
  int route = (SUB_X (0, c == ALPHA ? grid : c) > 0) + 2 * grid;
  int x = place.x - (tile.x >> ROUTE_SUB_X (route)), y = place.y - (tile.y >> ROUTE_SUB_Y (route));
#define SUM(c) (*(local vfloat *) (resampled_row (tile, route, c, y) + x))

  if (c == ALPHA || !HAS_PLANE (route, ALPHA))
    return SUM (c);
  return SUM (c) * (1 / (fabs (SUM (ALPHA)) > 1e-20f ? SUM (ALPHA) : (vfloat) (1)));
#undef SUM
}

/* The share of each sample at @place that the picture covers. */
INLINE vfloat
resampled_coverage (Tile tile, global const float *table, Image to, Place place)
{
  int4 picture = ((global const ResampleHeader *) table)->picture;
  int sub_x = SUB_X (to.format, place.component), sub_y = SUB_Y (to.format, place.component), rows = 0;
  vint x = (place.x + LANE_INDEX) << sub_x;
  vint columns = min (x + (1 << sub_x), (vint) (picture.z)) - max (x, (vint) (picture.x));

  if (tile.x >= picture.x && tile.x + tile.width <= picture.z && tile.y * FIELDS >= picture.y
      && (tile.y + TILE_HEIGHT) * FIELDS <= picture.w)
    return 1;
  EACH (i, 2) if (i < 1 << sub_y) {
    int y = frame_row (min ((place.y << sub_y) + i, to.height - 1));

    rows += y >= picture.y && y < picture.w;
  }
  return to_float (as_vuint (max (columns, (vint) (0))) | TAG) * (rows * (1.0f / (1 << (sub_x + sub_y))));
}
