/* Tiles for a stage that lays out local memory itself. The launch covers an area of the output, in
 * tiles of up to TILE_WIDTH. That area and the width are arguments, so they can change at no cost. */

#define GROUP_ITEMS GROUP_WIDTH

typedef struct {
  local vfloat *memory;
  int x, y;
  int width; /* whole blocks */
} Tile;

/* @area has its left, top and right, and the width of a tile. */
INLINE Tile
make_tile (local vfloat *memory, int4 area)
{
  int x = area.x + get_group_id (0) * area.w;

  return (Tile){ memory, x, area.y + get_group_id (1) * TILE_HEIGHT,
    min (area.w, (area.z - x + BLOCK_WIDTH - 1) & -BLOCK_WIDTH) };
}

INLINE uint
first_task (int first_item)
{
  return GROUP_ITEMS > 1
      ? ((uint) get_local_id (0) + GROUP_ITEMS - first_item % GROUP_ITEMS) % GROUP_ITEMS
      : 0;
}

/* This work-item's share of @count tasks. The first goes to @first_item, so that several short
 * lists keep different work-items busy. */
#define EACH_TASK(task, count, first_item) \
  _Pragma ("nounroll") for (uint task = first_task (first_item); task < (count); task += GROUP_ITEMS)

#define BLOCKS_ACROSS (TILE_WIDTH / BLOCK_WIDTH)

/* The blocks of this work-item that start inside @tile and @image. */
#define EACH_BLOCK_OF_TILE(block, tile, image)                                         \
  Block block;                                                                         \
  EACH_TASK (task, BLOCKS_ACROSS * (TILE_HEIGHT / BLOCK_ROWS), 0)                      \
  if ((block.x = tile.x + task % BLOCKS_ACROSS * BLOCK_WIDTH) < tile.x + tile.width    \
      && (block.y = tile.y + task / BLOCKS_ACROSS * BLOCK_ROWS) < image.height)
