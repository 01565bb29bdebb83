/* Canny's edges: the ridges of a gradient, and hysteresis by union-find.
 *
 * Weak pixels that touch form a set, whose root is the one with the lowest label. All strong pixels
 * share one root, below any other. Each tile makes its own sets in local memory, which settles most
 * of them. Those that reach its border are then joined across the picture, so the number of
 * launches does not depend on the length of an edge. */

#ifdef OWN

INLINE vfloat
OWN (edges) (vfloat y, Place place, Image marks)
{
  return sample (marks, 0, place.x, place.y); /* STRONG clamps to white */
}

#else

enum { NONE, WEAK, STRONG, STRONG_ROOT = -1 };
enum { TILE_WIDTH = GPU_SHAPE ? 64 : 128, TILE_HEIGHT = 16 }; /* as in edges.c */

#ifdef SOBEL
/* A pixel's label is its cell in the tile, plus INNER unless it is on the border. So a set reaches
 * the border only if its root is there. */
enum { INNER = 1 << 12 };
typedef local int *Sets;
#define PARENT(sets, name) ((sets) + ((name) & (INNER - 1)))
#define SINGLE_ITEM (ITEMS == 1)
#else
/* A pixel's label is its index in the plane. */
typedef global int *Sets;
#define PARENT(sets, name) ((sets) + (name))
#define SINGLE_ITEM false
#endif

/* Finds with path splitting. Accesses are atomic where other work-items may change the sets
 * meanwhile, and that is safe since a parent only ever moves towards its root. */
INLINE int
find_root (Sets sets, int pixel)
{
  int child = -1;

  while (pixel != STRONG_ROOT) {
    int parent = SINGLE_ITEM ? *PARENT (sets, pixel) : atomic_or (PARENT (sets, pixel), 0);

    if (parent == pixel)
      break;
    if (child >= 0 && SINGLE_ITEM)
      *PARENT (sets, child) = parent;
    else if (child >= 0)
      atomic_min (PARENT (sets, child), parent);
    child = pixel;
    pixel = parent;
  }
  return pixel;
}

INLINE void
unite (Sets sets, int a, int b)
{
  for (;;) {
    a = find_root (sets, a);
    b = find_root (sets, b);

    int high = max (a, b), low = min (a, b);

    if (a != b && SINGLE_ITEM)
      *PARENT (sets, high) = low;
    if (a == b || SINGLE_ITEM || atomic_cmpxchg (PARENT (sets, high), high, low) == high)
      return;
  }
}

/* A pixel's neighbours are numbered in raster order, from 0 to 8. */
#define NEIGHBOUR_X(i) ((i) % 3 - 1)
#define NEIGHBOUR_Y(i) ((i) / 3 - 1)
enum { ITSELF = 4 };

/* Returns a bit for each neighbour that a weak pixel must join, where ITSELF stands for all strong
 * ones. Later neighbours join this pixel themselves, and earlier ones that touch are one set. */
INLINE int
choose_links (const int marks[9])
{
  enum { ABOVE_LEFT = 1, ABOVE = 2, ABOVE_RIGHT = 4, LEFT = 8 };
  int links = 0;

  EACH (i, ITSELF) links |= (marks[i] == WEAK) << i;
  if (links & ABOVE)
    links = ABOVE;
  if (links & LEFT)
    links &= ~ABOVE_LEFT;
  EACH (i, 9) links |= (marks[i] == STRONG) << ITSELF;
  return links;
}

#define EACH_LINK(i, links) for (int left_ = (links), i; i = 31 - clz (left_), left_; left_ ^= 1 << i)

#ifdef SOBEL

/* The cells are the tile and a halo of one pixel. */
enum { PITCH = TILE_WIDTH + (LANES > 1 ? LANES : 2), CELLS = PITCH * (TILE_HEIGHT + 2) };
enum { ACROSS, DOWN, FALLING, RISING };

/* Rounded as OpenCV rounds it. Its products with 8-bit gradients are exact. */
#define TAN_22_5 (13573 / 32768.0f)

INLINE void
get_gradient (global const Sample *first, global const Sample *second, Plane plane, int x, int y,
    int far_from_sides, vfloat *gx, vfloat *gy)
{
#define READ(samples, dx, dy)                                                   \
  CONVERT (float, far_from_sides ? read_column (samples, plane, x + dx, y + dy) \
                                 : read_samples (samples, plane, x + dx, y + dy))
#if SOBEL
  vfloat falling = READ (first, 1, 1) - READ (first, -1, -1);
  vfloat rising = READ (first, 1, -1) - READ (first, -1, 1);

  *gx = falling + rising + 2 * (READ (first, 1, 0) - READ (first, -1, 0));
  *gy = falling - rising + 2 * (READ (first, 0, 1) - READ (first, 0, -1));
#else
  *gx = READ (first, 0, 0);
  *gy = READ (second, 0, 0);
#endif
}

INLINE vfloat
get_direction (vfloat gx, vfloat gy)
{
  vfloat x = fabs (gx), y = fabs (gy), least = x * TAN_22_5;

  return y < least        ? (vfloat) (ACROSS)
      : y - 2 * x > least ? (vfloat) (DOWN)
      : gx * gy < 0       ? (vfloat) (RISING)
                          : (vfloat) (FALLING);
}

/* Of two equal pixels across an edge, the first is the ridge, as in OpenCV. */
INLINE vint
is_ridge (local const float *centre, vfloat direction)
{
#define NEAR(dx, dy) AT (local const, vfloat, centre + (dy) * PITCH + (dx))
#define ALONG(sign)                         \
  (direction == ACROSS       ? NEAR (sign, 0)    \
      : direction == DOWN    ? NEAR (0, sign)    \
      : direction == FALLING ? NEAR (sign, sign) \
                             : NEAR (-(sign), sign))
  vfloat own = NEAR (0, 0), before = ALONG (-1), after = ALONG (1);

  return (own > before) & ((own > after) | ((own == after) & (direction < FALLING)));
}

INLINE int
label_of (int cell)
{
  uint column = (uint) cell % PITCH - 2, row = (uint) cell / PITCH - 2;

  return column < TILE_WIDTH - 2 && row < TILE_HEIGHT - 2 ? cell + INNER : cell;
}

INLINE int
index_of_cell (Plane plane, int cell)
{
  return index_of (plane, get_group_id (0) * TILE_WIDTH + (uint) cell % PITCH - 1,
      get_group_id (1) * TILE_HEIGHT + (uint) cell / PITCH - 1);
}

/* Makes the sets of the @count cells in @weak, and stores their marks. Only those that reach the
 * border and no strong pixel stay weak, and get parents. */
INLINE void
hysteresis_in_tile (local const uchar *classes, local const ushort *weak, int count, Sets sets,
    global uchar *marks, Plane plane, global int *parents)
{
  EACH_SHARE (k, count, 1) {
    int cell = weak[k], around[9];

    EACH (i, 9) around[i] = classes[cell + NEIGHBOUR_Y (i) * PITCH + NEIGHBOUR_X (i)];
    EACH_LINK (i, choose_links (around)) {
      unite (sets, label_of (cell),
          i == ITSELF ? STRONG_ROOT : label_of (cell + NEIGHBOUR_Y (i) * PITCH + NEIGHBOUR_X (i)));
    }
  }
  SHARE ();
  EACH_SHARE (k, count, 1) {
    int root = find_root (sets, label_of (weak[k])), index = index_of_cell (plane, weak[k]);

    if (root == STRONG_ROOT) {
      marks[index] = STRONG;
    } else if (root >= INNER) {
      marks[index] = NONE;
    } else {
      marks[index] = WEAK;
      parents[index] = index_of_cell (plane, root);
    }
  }
}

/* A work-group finds the gradient, the ridges and the local sets of one tile. */
KERNEL
mark_ridges (global const Sample *second, global const Sample *first, Plane from,
    global uchar *restrict marks, Plane to, global int *restrict parents, float low, float high)
{
  local float strengths[CELLS], directions[CELLS];
  local uchar classes[CELLS];
  local ushort weak[TILE_WIDTH * TILE_HEIGHT];
  local int shared_count;
  Sets sets = (Sets) directions; /* reused once every cell has its class */
  int left = get_group_id (0) * TILE_WIDTH, top = get_group_id (1) * TILE_HEIGHT, count = 0;

  EACH_SHARE (i, 1, 1) shared_count = 0;
  EACH_SHARE (i, CELLS, LANES) {
    int x = left - 1 + (uint) i % PITCH, y = top - 1 + (uint) i / PITCH;
    vint columns = x + lane_index ();
    vfloat gx = 0, gy = 0;

    if (y >= 0 && y < from.height) {
      if (LANES > 1 && x > 0 && x + LANES < from.width)
        get_gradient (first, second, from, x, y, true, &gx, &gy);
      else if (x < from.width)
        get_gradient (first, second, from, x, y, false, &gx, &gy);
    }
    AT (local, vfloat, strengths + i)
        = ((columns >= 0) & (columns < from.width)) ? fabs (gx) + fabs (gy) : (vfloat) (0);
    AT (local, vfloat, directions + i) = get_direction (gx, gy);
    AT (local, vuchar, classes + i) = NONE;
  }
  SHARE ();
  EACH_SHARE (i, TILE_WIDTH * TILE_HEIGHT, LANES) {
    int column = (uint) i % TILE_WIDTH, row = (uint) i / TILE_WIDTH;
    int cell = (row + 1) * PITCH + column + 1;
    vfloat strength = AT (local, vfloat, strengths + cell);
    /* In floats, since Oclgrind gets a choice between these two integers wrong. */
    vfloat kind = strength > high ? (vfloat) (STRONG) : (vfloat) (WEAK);
    vint ridge = is_ridge (strengths + cell, AT (local, vfloat, directions + cell));
    vint mark = CONVERT (int, (ridge & (strength > low)) ? kind : (vfloat) (NONE));

    if (left + column >= to.width || top + row >= to.height)
      continue;
    AT (local, vuchar, classes + cell) = CONVERT (uchar, mark);
    if (SINGLE_ITEM || LANE (int, mark, 0) != WEAK) /* hysteresis stores the weak ones */
      AT (global, vuchar, marks + index_of (to, left + column, top + row)) = CONVERT (uchar, mark);
    EACH (k, LANES) {
      if (SINGLE_ITEM) { /* a CPU stores faster than it branches */
        weak[count] = cell + k;
        count += LANE (int, mark, k) == WEAK;
      } else if (LANE (int, mark, k) == WEAK) {
        weak[atomic_inc (&shared_count)] = cell + k;
      }
    }
  }
  SHARE ();
  count = SINGLE_ITEM ? count : shared_count;
  EACH_SHARE (k, count, 1) sets[weak[k]] = label_of (weak[k]);
  SHARE ();
  hysteresis_in_tile (classes, weak, count, sets, marks, to, parents);
}

#else

/* A work-group joins the weak pixels on a tile's border to their neighbours in other tiles. */
KERNEL
join_edges (global const uchar *restrict marks, Plane plane, Sets sets)
{
  EACH_SHARE (k, 2 * (TILE_WIDTH + TILE_HEIGHT - 2), 1) {
    int aside = k - 2 * TILE_WIDTH, around[9];
    int column = aside < 0 ? k % TILE_WIDTH : aside % 2 * (TILE_WIDTH - 1);
    int row = aside < 0 ? k / TILE_WIDTH * (TILE_HEIGHT - 1) : aside / 2 + 1;
    int x = get_group_id (0) * TILE_WIDTH + column, y = get_group_id (1) * TILE_HEIGHT + row;
    int outside = 1 << ITSELF;

    if (x >= plane.width || y >= plane.height || marks[index_of (plane, x, y)] != WEAK)
      continue;
    EACH (i, 9) {
      int dx = NEIGHBOUR_X (i), dy = NEIGHBOUR_Y (i);
      int exists = (uint) (x + dx) < plane.width && (uint) (y + dy) < plane.height;

      around[i] = exists ? marks[index_of (plane, x + dx, y + dy)] : NONE;
      outside |= ((uint) (column + dx) >= TILE_WIDTH || (uint) (row + dy) >= TILE_HEIGHT) << i;
    }
    EACH_LINK (i, choose_links (around) & outside) {
      unite (sets, index_of (plane, x, y),
          i == ITSELF ? STRONG_ROOT : index_of (plane, x + NEIGHBOUR_X (i), y + NEIGHBOUR_Y (i)));
    }
  }
}

/* Makes each weak pixel strong or none. A work-item has four pixels, or on a CPU a row. */
KERNEL
settle_edges (global uchar *marks, Plane plane, Sets sets)
{
  for (int x = 4 * get_global_id (0); x < plane.width; x += 4 * get_global_size (0)) {
    int word = index_of (plane, x, get_global_id (1));

    if (!(*(global const uint *) (marks + word) & WEAK * 0x01010101))
      continue;
    for (int own = word; own < word + min (4, plane.width - x); own++) {
      if (marks[own] == WEAK)
        marks[own] = find_root (sets, own) == STRONG_ROOT ? STRONG : NONE;
    }
  }
}

#endif
#endif
