/* Separable filters in local memory. A stage's `prepare` filters the columns of the work-group's
 * tile, a slice at a time in registers, and the stage then filters along the rows. The input is
 * always format 0. */

typedef struct {
  local float *samples;
  int x, y;
} Tile;

/* LANES columns by SLICE_ROWS rows of a tile. It covers all planes of one leader, which is the
 * first of the planes that are read from the same memory. */
typedef struct {
  int x, y; /* where to read: inside the image */
  int side; /* -1 or 1 if it stands for columns past the left or the right edge */
  int needed;
  local float *samples;
} Slice;

#define TILE_SUB_X(plane) SUB_X (0, TILE_GRID (plane))
#define TILE_SUB_Y(plane) SUB_Y (0, TILE_GRID (plane))
#define RADIUS_AT(pixels, sub) (((pixels) + (1 << (sub)) - 1) >> (sub))
#define GROUP_ITEMS (GROUP_WIDTH * GROUP_HEIGHT)

INLINE uint
first_slice (int plane)
{
  uint item = get_local_id (1) * GROUP_WIDTH + get_local_id (0);

  return GROUP_ITEMS > 1 ? (item + GROUP_ITEMS - TILE_FIRST_ITEM (plane)) % GROUP_ITEMS : 0;
}

#define EACH_SLICE(index, plane)                                                              \
  _Pragma ("nounroll") for (uint index = first_slice (plane); index < TILE_PITCH (plane) / LANES \
                                * (TILE_HEIGHT >> TILE_SUB_Y (plane)) / SLICE_ROWS;           \
                            index += GROUP_ITEMS)

INLINE Slice
get_slice (Tile tile, Image image, int plane, uint index)
{
  uint vectors = TILE_PITCH (plane) / LANES;
  int column = index % vectors * LANES, row = index / vectors * SLICE_ROWS;
  int x = (tile.x >> TILE_SUB_X (plane)) + column - TILE_MARGIN (plane);
  int y = (tile.y >> TILE_SUB_Y (plane)) + row;
  int last_x = (image.columns[TILE_GRID (plane)] - 1) & -LANES;

  return (Slice){ min (max (x, 0), last_x), y, (x > last_x) - (x < 0),
    x <= last_x + TILE_MARGIN (plane) && y << TILE_SUB_Y (plane) < image.height,
    tile.samples + row * TILE_PITCH (plane) + column };
}

INLINE local vfloat *
slice_row (Slice slice, int plane, int row)
{
  return (local vfloat *) (slice.samples + TILE_START (plane) + row * TILE_PITCH (plane));
}

/* Replicates the edge column over a slice that lies past the left or the right edge. */
INLINE void
finish_slice (Slice slice, int leader)
{
  if (slice.side == 0)
    return;
  EACH (plane, TILE_PLANES) if (TILE_LEADER (plane) == leader) EACH (row, SLICE_ROWS) {
    local vfloat *samples = slice_row (slice, plane, row);

    *samples = (vfloat) (((local float *) samples)[slice.side < 0 ? 0 : LANES - 1]);
  }
}

/* What `prepare` made of the samples a constant @dx from @place, which is on the plane's grid. */
INLINE vfloat
tile_at (Tile tile, int plane, Place place, int dx)
{
  int column = place.x - (tile.x >> TILE_SUB_X (plane)) + TILE_MARGIN (plane);
  int row = place.y - (tile.y >> TILE_SUB_Y (plane));

  return fetch_local (tile.samples + TILE_START (plane) + row * TILE_PITCH (plane) + column, dx);
}

/* The weighted sum of 2 * @radius + 1 vectors. @weights has the centre's, then one side's. */
INLINE vfloat
convolve (const vfloat *centre, int radius, float16 weights)
{
  vfloat sum = centre[0] * weights.s0;

  EACH (i, TILE_RADIUS) if (i < radius)
    sum = multiply_add (centre[-i - 1] + centre[i + 1], LANE (float, weights, i + 1), sum);
  return sum;
}

/* The filter's horizontal half. @pixels is a constant radius, up to the tile's. */
INLINE vfloat
convolve_row (Tile tile, int plane, Place place, int pixels, float16 weights)
{
  int radius = RADIUS_AT (pixels, TILE_SUB_X (plane));
  vfloat row[2 * TILE_RADIUS + 1];

  EACH (i, 2 * TILE_RADIUS + 1) if (i <= 2 * radius) row[i] = tile_at (tile, plane, place, i - radius);
  return convolve (row + radius, radius, weights);
}

/* The filter's vertical half: fills each `plane` of the tile from the expression @read, which may
 * use the Place `from`. Planes with one leader are filled together, to share their loads. */
#define CONVOLVE_COLUMNS(tile, image, pixels, weights, read) \
  FILTER_COLUMNS (tile, image, pixels, convolve (column + i + radius, radius, weights), read)

/* The same for any @filter of the 2 * `radius` + 1 vectors from `column + i` on. */
#define FILTER_COLUMNS(tile, image, pixels, filter, read)                                \
  UNROLL (leader, TILE_PLANES, if (TILE_LEADER (leader) == leader)                       \
  EACH_SLICE (index, leader) {                                                           \
    Slice slice = get_slice (tile, image, leader, index);                                \
    if (!slice.needed)                                                                   \
      continue;                                                                          \
    UNROLL (plane, TILE_PLANES, if (TILE_LEADER (plane) == leader) {                     \
      int radius = RADIUS_AT (pixels, TILE_SUB_Y (plane));                               \
      vfloat column[SLICE_ROWS + 2 * TILE_RADIUS];                                       \
      EACH (i, SLICE_ROWS + 2 * TILE_RADIUS) if (i < SLICE_ROWS + 2 * radius) {          \
        Place from = ((Place){ slice.x, slice.y + (i - radius), TILE_GRID (plane) });    \
        column[i] = read;                                                                \
      }                                                                                  \
      EACH (i, SLICE_ROWS) *slice_row (slice, plane, i) = filter;                        \
    })                                                                                   \
    finish_slice (slice, leader);                                                        \
  })
