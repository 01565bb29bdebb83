/* Labels the 8-connected regions of a mask, by union and find on two levels.
 *
 * A tile is SIDE by SIDE pixels, and each of its rows is the bits of one word. Its runs of ones are
 * joined in local memory into parts. Parts that touch across the tiles' edges are then joined into
 * regions, whose root is their first part. So global memory sees a few parts, and no pixels. */

#define SIDE 32
#define ROW_RUNS (SIDE / 2)
#define TILE_RUNS (SIDE * ROW_RUNS)
#define TILE_PARTS (SIDE * SIDE / 4)
#define AREA_CLASSES 32
#define NONE (-1)

typedef struct {
  int left, top, right, bottom;
  uint area;
} Box;

/* The boxes follow it. A region's class is the logarithm of its area. */
typedef struct {
  uint n_boxes, n_regions;
  uint classes[AREA_CLASSES];
} List;

/* Hangs the greater of two nodes under the lesser, and goes on with the parent that it had, until
 * they meet. Every access is atomic, so any number of work-items may do so at once. */
#define UNITE(parents, first, second)                                  \
  for (int a_ = (first), b_ = (second); a_ != b_;) {                   \
    int greater = max (a_, b_);                                        \
    b_ = min (a_, b_);                                                 \
    a_ = atomic_min (&(parents)[greater], b_);                         \
    a_ = a_ == greater ? b_ : a_;                                      \
  }

INLINE int
highest_bit (uint bits)
{
  return 31 - clz (bits);
}

INLINE int
lowest_bit (uint bits)
{
  return highest_bit (bits & -bits);
}

/* The lowest run of ones. */
INLINE uint
first_run (uint bits)
{
  return bits & ~(bits + (bits & -bits));
}

#define EACH_RUN(run, bits) for (uint rest_ = (bits), run; (run = first_run (rest_)); rest_ ^= run)

/* Numbers the runs of a tile in reading order. This is the one in @row of @bits that has pixel @x. */
INLINE int
run_at (uint bits, int row, int x)
{
  return row * ROW_RUNS + popcount (bits & ~(bits << 1) & ~0u >> (31 - x)) - 1;
}

INLINE uint
read_bits (global const Sample *luma, Plane plane, int x, int y, float middle)
{
  uint bits = 0;

  if (y >= plane.height)
    return 0;
  /* This may read past the row's end, for which buffers have room. */
  EACH (k, SIDE / LANES) {
    vfloat codes = CONVERT (float, AT (global const, Samples, luma + index_of (plane, x + k * LANES, y)));

    EACH (i, LANES) bits |= LANE (float, codes, i) > middle ? 1u << (k * LANES + i) : 0;
  }
  return plane.width - x >= SIDE ? bits : bits & ((1u << (plane.width - x)) - 1);
}

/* Where the parts along the edges of tiles are noted: the first and the last row of each row of
 * tiles, and then the first and the last column of each column of them. */
INLINE size_t
edge_start (int is_column, int tile, int is_last, int across, int down)
{
  return (size_t) SIDE * (is_column ? 2 * across * down + (2 * tile + is_last) * down : (2 * tile + is_last) * across);
}

INLINE int
find_local (local const int *parents, int node)
{
  while (parents[node] != node)
    node = parents[node];
  return node;
}

KERNEL
label_tiles (global const Sample *restrict luma, Plane plane, float middle, global int *restrict counts,
    global int *restrict edges, global int *restrict parents, global Box *restrict boxes, global List *restrict list)
{
  local uint rows[SIDE], n_roots[SIDE];
  local int links[TILE_RUNS];
  local uchar parts[TILE_RUNS];
  local uint columns_of[TILE_PARTS], rows_of[TILE_PARTS], areas[TILE_PARTS];
  int across = get_num_groups (0), down = get_num_groups (1);
  int x = get_group_id (0) * SIDE, y = get_group_id (1) * SIDE;
  int tile = get_group_id (1) * across + get_group_id (0), first_part = tile * TILE_PARTS, count = 0;

  if (tile == 0)
    EACH_SHARE (i, 2 + AREA_CLASSES, 1) ((global uint *) list)[i] = 0;
  EACH_SHARE (row, SIDE, 1) {
    int node = row * ROW_RUNS;

    rows[row] = read_bits (luma, plane, x, y + row, middle);
    EACH_RUN (run, rows[row]) {
      links[node] = node;
      node++;
    }
  }
  SHARE ();

  EACH_SHARE (row, SIDE, 1) {
    uint above = row > 0 ? rows[row - 1] : 0;
    int node = row * ROW_RUNS;

    EACH_RUN (run, rows[row]) {
      for (uint near = above & (run | run << 1 | run >> 1); near; near ^= first_run (near))
        UNITE (links, node, run_at (above, row - 1, lowest_bit (near)))
      node++;
    }
  }
  SHARE ();

  EACH_SHARE (row, SIDE, 1) {
    int node = row * ROW_RUNS, roots = 0;

    EACH_RUN (run, rows[row]) {
      roots += links[node] == node;
      node++;
    }
    n_roots[row] = roots;
  }
  SHARE ();

  /* Parts are numbered in reading order too, so that the results are the same on every run. */
  for (int row = 0; row < SIDE; row++) {
    int node = row * ROW_RUNS, part = count;

    count += n_roots[row];
    if (ITEMS > 1 && row % ITEMS != get_local_id (0))
      continue;
    for (; part < count; node++) {
      if (links[node] == node) {
        columns_of[part] = rows_of[part] = areas[part] = 0;
        parts[node] = part++;
      }
    }
  }
  SHARE ();

  EACH_SHARE (row, SIDE, 1) {
    int node = row * ROW_RUNS, ends[2] = { NONE, NONE };

    EACH_RUN (run, rows[row]) {
      int root = find_local (links, node), part = parts[root];

      atomic_or (&columns_of[part], run);
      atomic_or (&rows_of[part], 1u << row);
      atomic_add (&areas[part], popcount (run));
      ends[0] = run & 1 ? first_part + part : ends[0];
      ends[1] = run >> 31 ? first_part + part : ends[1];
      if (node != root)
        parts[node] = part;
      node++;
    }
    EACH (last, 2) edges[edge_start (1, get_group_id (0), last, across, down) + y + row] = ends[last];
  }
  SHARE ();

  EACH_SHARE (column, SIDE, 1) EACH (last, 2) {
    int row = last * (SIDE - 1);

    edges[edge_start (0, get_group_id (1), last, across, down) + x + column]
        = rows[row] >> column & 1 ? first_part + parts[run_at (rows[row], row, column)] : NONE;
  }
  EACH_SHARE (part, count, 1) {
    parents[first_part + part] = first_part + part;
    boxes[first_part + part] = (Box){ x + lowest_bit (columns_of[part]), y + lowest_bit (rows_of[part]),
      x + highest_bit (columns_of[part]), y + highest_bit (rows_of[part]), areas[part] };
  }
  if (get_local_id (0) == 0)
    counts[tile] = count;
}

/* Each tile has two groups, for its upper edge and its left one. */
KERNEL
join_tiles (global const int *restrict edges, global int *parents)
{
  int across = get_num_groups (0), down = get_num_groups (1) / 2, is_column = get_group_id (1) % 2;
  int tile_x = get_group_id (0), tile_y = get_group_id (1) / 2;
  int tile = is_column ? tile_x : tile_y, start = SIDE * (is_column ? tile_y : tile_x);
  int length = SIDE * (is_column ? down : across);

  if (tile == 0)
    return;

  global const int *own = edges + edge_start (is_column, tile, 0, across, down);
  global const int *other = edges + edge_start (is_column, tile - 1, 1, across, down);

  EACH_SHARE (offset, SIDE, 1) {
    int i = start + offset, part = own[i];

    for (int j = max (i - 1, 0); part != NONE && j <= min (i + 1, length - 1); j++) {
      /* The pixel before, if it is of the same part, has met all but the last. And the pixels of a run
       * on the other side belong together anyway. */
      int is_known = (j <= i && offset > 0 && own[i - 1] == part) || (j >= i && j > 0 && other[j - 1] == other[j]);

      if (other[j] != NONE && !is_known)
        UNITE (parents, part, other[j])
    }
  }
}

/* Only roots are written, and only other parts are read. */
KERNEL
gather_boxes (global const int *restrict counts, global const int *restrict parents, global Box *boxes)
{
  EACH_SHARE (nth, counts[get_group_id (0)], 1) {
    int part = get_group_id (0) * TILE_PARTS + nth, root = part;

    while (parents[root] != root)
      root = parents[root];
    if (root == part)
      continue;

    Box own = boxes[part];

    /* The root is in the region's first row of tiles, but another tile there may reach higher. */
    atomic_min (&boxes[root].left, own.left);
    atomic_min (&boxes[root].top, own.top);
    atomic_max (&boxes[root].right, own.right);
    atomic_max (&boxes[root].bottom, own.bottom);
    atomic_add (&boxes[root].area, own.area);
  }
}

/* The class of the region whose root is @part, or NONE if there is no such region of @min_area. */
INLINE int
class_of (global const int *parents, global const Box *boxes, int part, uint min_area)
{
  return parents[part] == part && boxes[part].area >= min_area ? highest_bit (boxes[part].area) : NONE;
}

KERNEL
count_regions (global const int *restrict counts, global const int *restrict parents,
    global const Box *restrict boxes, uint min_area, global List *list)
{
  EACH_SHARE (nth, counts[get_group_id (0)], 1) {
    int size_class = class_of (parents, boxes, get_group_id (0) * TILE_PARTS + nth, min_area);

    if (size_class != NONE)
      atomic_inc (&list->classes[size_class]);
  }
}

INLINE void
add_box (global List *list, Box box)
{
  ((global Box *) (list + 1))[atomic_inc (&list->n_boxes)] = box;
}

/* Lists whole classes, from the largest down, for as long as they fit. A group for each tile does
 * that, in any order. The last group fills what room is left from the next class, in the tiles' order. */
KERNEL
list_regions (global const int *restrict counts, global const int *restrict parents,
    global const Box *restrict boxes, uint min_area, global List *list, uint room)
{
  local uint scratch[2 * ITEMS];
  int tiles = get_num_groups (0) - 1, is_last = get_group_id (0) == tiles, cut_class = NONE;
  uint total = 0, listed = 0;

  for (int size_class = AREA_CLASSES - 1; size_class >= 0; size_class--) {
    total += list->classes[size_class];
    cut_class = total > room ? max (cut_class, size_class) : cut_class;
    listed = total > room ? listed : total;
  }
  EACH_SHARE (nth, is_last ? 0 : counts[get_group_id (0)], 1) {
    int part = get_group_id (0) * TILE_PARTS + nth;

    if (class_of (parents, boxes, part, min_area) > cut_class)
      add_box (list, boxes[part]);
  }
  if (is_last && get_local_id (0) == 0)
    list->n_regions = total;

  for (int first = 0; is_last && cut_class != NONE && listed < room && first < tiles; first += ITEMS) {
    int tile = first + get_local_id (0), count = tile < tiles ? counts[tile] : 0;
    uint found = 0, all;

    for (int nth = 0; nth < count; nth++)
      found += class_of (parents, boxes, tile * TILE_PARTS + nth, min_area) == cut_class;

    uint rank = listed + group_scan (found, &all, scratch, ITEMS);

    for (int nth = 0; nth < count && rank < room; nth++) {
      if (class_of (parents, boxes, tile * TILE_PARTS + nth, min_area) == cut_class) {
        add_box (list, boxes[tile * TILE_PARTS + nth]);
        rank++;
      }
    }
    listed += all;
  }
}
