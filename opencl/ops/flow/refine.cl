/* On a small level a GPU spends its time between launches. So this linearizes, relaxes and takes the
 * median in one, with the same steps as those kernels.
 *
 * A work-group keeps a tile of the flow in local memory, and its equations in registers. As in
 * relax.cl, each half of a sweep leaves one more ring stale where a tile ends within the level, so
 * tiles overlap by twice the halo. A level that is one tile needs none, and takes any number of warps
 * and rounds. */

#if GPU_SHAPE && TILE_ITEMS >= 256

/* These three as in launch.c and solver.h. */
#define REFINE_PIXELS 1024

typedef struct {
  int width, height, halo; /* of a tile; all but the height are even */
} Tiling;

typedef struct {
  int rounds, warps, sweeps;
  int has_median, sums_change;
  int robust;
  float data_weight, omega;
} Steps;

/* A work-item has both pixels of this many pairs. */
#define OWN_PAIRS (REFINE_PIXELS / 2 / TILE_ITEMS)

typedef struct {
  local float *cells; /* u, and then v, in rows of the pitch */
  int pitch;
  int2 origin, size; /* what it has of the level */
  int2 begin, end;   /* the part of that which comes out right */
} Tile;

INLINE Tile
place_tile (Level level, Tiling tiling, local float *cells)
{
  int2 full = (int2) (tiling.width, tiling.height), whole = (int2) (level.width, level.height);
  int2 origin = (int2) ((int) get_group_id (0), (int) get_group_id (1)) * (full - 2 * tiling.halo);
  int2 size = min (full, whole - origin);

  return (Tile){ cells, tiling.width, origin, size, min (origin, (int2) (tiling.halo)),
    origin + full < whole ? full - tiling.halo : size };
}

/* Where in the tile this work-item's pixel of @colour in pair @own is. */
INLINE int2
find_own_pixel (Tile tile, int own, int colour)
{
  int first = 2 * (own * TILE_ITEMS + get_local_id (0)), y = first / tile.pitch;

  return (int2) (first - y * tile.pitch + ((y + colour) & 1), y);
}

/* Edges replicate. */
INLINE local float *
find_cell (Tile tile, int c, int x, int y)
{
  return tile.cells + (c * REFINE_PIXELS + inside (y, tile.size.y) * tile.pitch + inside (x, tile.size.x));
}

INLINE Equation
linearize_cell (Tile tile, Level level, int2 at, global const float *first,
    global const float *second, Steps steps)
{
  float flows[2][5];

  EACH (c, 2) EACH (side, 5) flows[c][side] = *find_cell (tile, c, at.x + SIDE_X (side), at.y + SIDE_Y (side));
  at += tile.origin;
  return linearize (level, at.x, at.y, flows[0], flows[1], first, second, steps.robust, steps.data_weight);
}

/* Returns the squared update. */
INLINE float
relax_cell (Tile tile, const Equation *e, int2 at, float omega, float fastest)
{
  float sums[2], targets[2], squares = 0;

  EACH (c, 2) {
    sums[c] = e->west * *find_cell (tile, c, at.x - 1, at.y) + e->east * *find_cell (tile, c, at.x + 1, at.y)
        + e->north * *find_cell (tile, c, at.x, at.y - 1) + e->south * *find_cell (tile, c, at.x, at.y + 1);
  }
  solve_equation (e, sums, targets);
  EACH (c, 2) {
    local float *cell = find_cell (tile, c, at.x, at.y);
    float step = omega * (targets[c] - *cell);

    *cell = limit (*cell + step, -fastest, fastest);
    squares += step * step;
  }
  return squares;
}

#define IS_WITHIN(at, begin, end) \
  ((at).x >= (begin).x && (at).y >= (begin).y && (at).x < (end).x && (at).y < (end).y)

/* Linearizes and solves. Returns this work-item's part of the last sweep's change. */
INLINE float
warp_tile (Tile tile, Level level, global const float *first, global const float *second, Steps steps)
{
  Equation equations[2 * OWN_PAIRS];
  int2 pixels[2 * OWN_PAIRS];
  float squares = 0;

  /* Results move along the arrays, so that the code is there once and every index is a constant.
   * They start as zeros: given undefined values to move, NVIDIA's assembler loses defined ones too. */
  EACH (k, 2 * OWN_PAIRS) {
    equations[k] = (Equation){ 0, 0, 0, 0, 0, 0, 0, 0, 0 };
    pixels[k] = 0;
  }
  _Pragma ("nounroll") for (int i = 0; i < 2 * OWN_PAIRS; i++) {
    int2 at = find_own_pixel (tile, i / 2, i % 2);

    EACH (k, 2 * OWN_PAIRS - 1) {
      equations[k] = equations[k + 1];
      pixels[k] = pixels[k + 1];
    }
    pixels[2 * OWN_PAIRS - 1] = at;
    if (IS_WITHIN (at, (int2) (0), tile.size))
      equations[2 * OWN_PAIRS - 1] = linearize_cell (tile, level, at, first, second, steps);
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  _Pragma ("nounroll") for (int sweep = 0; sweep < steps.sweeps; sweep++) {
    squares = 0;
    EACH (colour, 2) {
      EACH (own, OWN_PAIRS) if (IS_WITHIN (pixels[2 * own + colour], (int2) (0), tile.size)) {
        int2 at = pixels[2 * own + colour];
        float square = relax_cell (
            tile, &equations[2 * own + colour], at, steps.omega, max (level.width, level.height));

        squares += IS_WITHIN (at, tile.begin, tile.end) ? square : 0;
      }
      barrier (CLK_LOCAL_MEM_FENCE);
    }
  }
  return squares;
}

INLINE void
load_tile (Tile tile, Level level, global const float *flow)
{
  EACH (own, OWN_PAIRS) EACH (colour, 2) {
    int2 at = find_own_pixel (tile, own, colour);

    EACH (c, 2) if (IS_WITHIN (at, (int2) (0), tile.size)) {
      *find_cell (tile, c, at.x, at.y)
          = fetch (flow + c * level.plane_size, level, tile.origin.x + at.x, tile.origin.y + at.y);
    }
  }
}

INLINE void
store_tile (Tile tile, Level level, global float *flow, int takes_median)
{
  int2 size = tile.end - tile.begin;

  _Pragma ("nounroll") for (int i = get_local_id (0); i < 2 * size.x * size.y; i += TILE_ITEMS) {
    int row = i / size.x, c = row >= size.y;
    int2 at = tile.begin + (int2) (i - row * size.x, row - c * size.y);
    float value = *find_cell (tile, c, at.x, at.y), window[25];

    if (takes_median) {
      EACH (k, 25) window[k] = *find_cell (tile, c, at.x + k % 5 - 2, at.y + k / 5 - 2);
      value = median_of (window);
    }
    put (flow, level, c, tile.origin.x + at.x, tile.origin.y + at.y, value);
  }
}

/* @changes are the @n_changes sums that the tiles of the last round wrote as their @partial_sums. */
GROUP_KERNEL
flow_refine (Level level, Tiling tiling, Steps steps, global const float *changes, int n_changes,
    float tolerance, global const float *from, global float *to, global const float *first,
    global const float *second, global float *partial_sums)
{
  local float cells[2 * REFINE_PIXELS], scratch[TILE_ITEMS];
  Tile tile = place_tile (level, tiling, cells);
  float squares = n_changes > 0 ? 0 : INFINITY;

  for (int i = get_local_id (0); i < n_changes; i += TILE_ITEMS)
    squares += changes[i];
  _Pragma ("nounroll") for (int round = 0; round < steps.rounds; round++) {
    int warps;

    load_tile (tile, level, round == 0 ? from : to);
    /* Its barriers also complete the tile. */
    warps = group_reduce (REDUCE_SUM, squares, scratch, TILE_ITEMS) < tolerance ? 0 : steps.warps;
    squares = 0;
    _Pragma ("nounroll") for (int i = 0; i < warps; i++)
      squares = warp_tile (tile, level, first, second, steps);
    store_tile (tile, level, to, steps.has_median && warps > 0);
    barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
  if (steps.sums_change)
    put_group_sum (partial_sums, squares, scratch, TILE_ITEMS);
}

#endif
