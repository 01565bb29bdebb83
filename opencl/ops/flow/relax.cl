/* Solves the equations of linearize.cl by red-black over-relaxation, several sweeps in a launch.
 *
 * A work-group keeps a tile of the flow in local memory. Each half of a sweep leaves one more ring
 * of pixels at the tile's border stale, so tiles overlap by HALO, and the result is that of sweeps
 * over the whole level. The two colours are stored apart: a half sweep writes one and reads the
 * other. */

#define HALO 8
#define PAIRS (TILE_WIDTH / 2)

/* A work-item's block is the same pairs of pixels in BLOCK_ROWS rows. On a GPU their equations stay
 * in registers. */
#define ACROSS (TILE_ITEMS < PAIRS ? TILE_ITEMS : PAIRS)
#define BLOCK_ROWS (TILE_HEIGHT * ACROSS / TILE_ITEMS)
#define BLOCK_VECTORS (PAIRS / (ACROSS * LANES))
#if BLOCK_ROWS * BLOCK_VECTORS <= 8
#define EACH_ROW EACH
#else
#define EACH_ROW(i, count) _Pragma ("nounroll") for (int i = 0; i < (count); i++)
#endif

/* Each vector `k` of each row `r` of the block, but for @rings rows at the tile's top and bottom.
 * It is at `pair` of `row` in the tile, and at `x`, `y` in the level. */
#define EACH_IN_BLOCK(rings)                                                                    \
  EACH_ROW (r, BLOCK_ROWS) EACH_ROW (k, BLOCK_VECTORS)                                          \
  for (int row = first_row + r, pair = first_pair + k * ACROSS * LANES, x = left + 2 * pair,    \
           y = top + row, once = 1;                                                             \
       once && row >= (rings) && row < TILE_HEIGHT - (rings); once = 0)

typedef struct {
  vfloat even, odd;
} Pair;

/* The 2 * LANES values from the even column @x on, with zeros outside the level. */
INLINE Pair
fetch_pair (global const float *plane, Level level, int x, int y)
{
  int in_level = y >= 0 && y < level.height;
  global const float *at = plane + (y * level.pitch + x);
#if LANES == 1
  float2 both = in_level && x >= 0 && x < level.width ? *(global const float2 *) at : (float2) (0);

  return (Pair){ both.even, x + 1 < level.width ? both.odd : 0 };
#else
  vfloat halves[2];

  EACH (i, 2) {
    int start = x + i * LANES;

    halves[i] = in_level && start >= 0 && start < level.width ? LOAD (global, at + i * LANES)
                                                              : (vfloat) (0);
  }
  return (Pair){ (vfloat) (halves[0].even, halves[1].even),
    (vfloat) (halves[0].odd, halves[1].odd) };
#endif
}

/* The values to the left of @pair's even ones. */
INLINE vfloat
fetch_before (global const float *plane, Level level, int x, int y, Pair pair)
{
  float before = y >= 0 && y < level.height && x > 0 && x < level.width
      ? plane[y * level.pitch + x - 1] : 0;
#if LANES == 1
  return before;
#else
  return (vfloat) (before, pair.odd.s012, pair.odd.s3456);
#endif
}

/* Stores those of the values that are in columns @begin to @end, where vectors start. */
INLINE void
put_pair (global float *row, int x, int begin, int end, Pair values)
{
#if LANES == 1
  if (x >= begin && x < end)
    *(global float2 *) (row + x) = (float2) (values.even, values.odd);
#else
  float16 both = (float16) (values.even, values.odd);

  if (x >= begin && x < end)
    STORE (global, row + x, both.s08192a3b);
  if (x + LANES >= begin && x + LANES < end)
    STORE (global, row + x + LANES, both.s4c5d6e7f);
#endif
}

/* Where component @c of the pixel of @colour in a pair is. */
#define CELL(c, colour, row, pair) \
  (tile + (((c) * 2 + (colour)) * TILE_HEIGHT + (row)) * PAIRS + (pair))

/* Updates the pixels of @colour, which are in odd columns if @odd. Returns the squared update. */
INLINE vfloat
relax (local float *tile, const Equation *e, int colour, int odd, int row, int pair, float omega)
{
  vfloat sums[2], steps[2];

  EACH (c, 2) {
    local const float *other = CELL (c, !colour, row, pair);

    sums[c] = e->west * LOAD (local, other + odd - 1) + e->east * LOAD (local, other + odd)
        + e->north * LOAD (local, other - PAIRS) + e->south * LOAD (local, other + PAIRS);
  }
  solve_equation (e, sums, steps);
  EACH (c, 2) {
    vfloat old = LOAD (local, CELL (c, colour, row, pair));

    steps[c] = omega * (steps[c] - old);
    STORE (local, CELL (c, colour, row, pair), old + steps[c]);
  }
  return steps[0] * steps[0] + steps[1] * steps[1];
}

/* @sweeps is at most HALO / 2. */
kernel __attribute__ ((reqd_work_group_size (TILE_ITEMS, 1, 1))) void
flow_relax (Level level, CONVERGENCE, global const float *from, global float *to, int sums_change,
    global float *partial_sums, global const float *equations, int sweeps, float omega)
{
  local float tile[2 * TILE_WIDTH * TILE_HEIGHT] __attribute__ ((aligned (32)));
  Equation block[BLOCK_ROWS][BLOCK_VECTORS][2];
  /* left and top are even, so a pixel's colour is the same in the tile and in the level. */
  int left = get_group_id (0) * (TILE_WIDTH - 2 * HALO) - HALO;
  int top = get_group_id (1) * (TILE_HEIGHT - 2 * HALO) - HALO;
  int first_row = get_local_id (0) / ACROSS * BLOCK_ROWS, first_pair = get_local_id (0) % ACROSS;
  int right = min (left + TILE_WIDTH - HALO, level.width);
  float fastest = max (level.width, level.height);
  vfloat squares = 0;

  if (HAS_CONVERGED)
    sweeps = 0;
  EACH_IN_BLOCK (0) {
    Pair e[7], north;
    vfloat west;

    EACH (c, 2) {
      Pair flow = fetch_pair (from + c * level.plane_size, level, x, y);

      STORE (local, CELL (c, r & 1, row, pair), flow.even);
      STORE (local, CELL (c, ~r & 1, row, pair), flow.odd);
    }
    /* A pixel outside has zeros for its equation, and stays zero. */
    y = sweeps > 0 ? y : -1;
    EACH (i, 7) e[i] = fetch_pair (equations + i * level.plane_size, level, x, y);
    west = fetch_before (equations + WEIGHT_EAST * level.plane_size, level, x, y, e[WEIGHT_EAST]);
    north = fetch_pair (equations + WEIGHT_SOUTH * level.plane_size, level, x, y - 1);
    block[r][k][0] = (Equation){ e[0].even, e[1].even, e[2].even, e[3].even, e[4].even, e[5].even,
      e[6].even, west, north.even };
    block[r][k][1] = (Equation){ e[0].odd, e[1].odd, e[2].odd, e[3].odd, e[4].odd, e[5].odd,
      e[6].odd, e[WEIGHT_EAST].even, north.odd };
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  for (int sweep = 0; sweep < sweeps; sweep++) {
    squares = 0;
    EACH (colour, 2) {
      EACH_IN_BLOCK (HALO + 2 * (sweep - sweeps) + colour + 1) {
        int odd = (r + colour) & 1;
        vint column = x + 2 * LANE_INDEX + odd;
        vfloat square;

        if (y < 0 || y >= level.height || x >= level.width)
          continue;
        square = relax (tile, &block[r][k][odd], colour, odd, row, pair, omega);
        if (sums_change && row >= HALO && row < TILE_HEIGHT - HALO)
          squares += column >= left + HALO && column < right ? square : (vfloat) (0);
      }
      barrier (CLK_LOCAL_MEM_FENCE);
    }
  }

  EACH_IN_BLOCK (HALO) EACH (c, 2) if (y < level.height) {
    put_pair (to + c * level.plane_size + y * level.pitch, x, left + HALO, right,
        (Pair){ limit (LOAD (local, CELL (c, r & 1, row, pair)), -fastest, fastest),
            limit (LOAD (local, CELL (c, ~r & 1, row, pair)), -fastest, fastest) });
  }
  barrier (CLK_LOCAL_MEM_FENCE);
  if (sums_change)
    put_group_sum (partial_sums, squares, tile, TILE_ITEMS);
}
