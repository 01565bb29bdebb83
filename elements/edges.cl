/* Canny's edges: the ridges of a gradient, and hysteresis by union-find.
 *
 * Weak pixels that touch form a set, whose root is the one at the lowest index. All strong pixels
 * are one root, below any other. So two launches settle a weak edge of any length. */

#ifdef OWN

INLINE vfloat
OWN (edges) (vfloat y, Place place, Image marks)
{
  return sample (marks, 0, place.x, place.y); /* STRONG clamps to white */
}

#else

enum { NONE, WEAK, STRONG, STRONG_ROOT = -1 };

#ifdef SOBEL

/* As in edges.c. */
enum { TILE_WIDTH = GPU_SHAPE ? 64 : 128, TILE_HEIGHT = 16 };
enum { PITCH = TILE_WIDTH + (LANES > 1 ? LANES : 2), ACROSS = 0, DOWN, FALLING, RISING };

/* Rounded as OpenCV rounds it. Its products with 8-bit gradients are exact. */
#define TAN_22_5 (13573 / 32768.0f)

INLINE void
get_gradient (global const Sample *first, global const Sample *second, Sheet sheet, int x, int y,
    int far_from_sides, vfloat *gx, vfloat *gy)
{
#define READ(samples, dx, dy)                                                   \
  CONVERT (float, far_from_sides ? read_column (samples, sheet, x + dx, y + dy) \
                                 : read_samples (samples, sheet, x + dx, y + dy))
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

/* Marks a tile, and makes each weak pixel a set of its own. */
KERNEL
mark_ridges (global const Sample *second, global const Sample *first, Sheet from,
    global uchar *restrict marks, Sheet to, global int *restrict parents, float low, float high)
{
  local float strengths[PITCH * (TILE_HEIGHT + 2)], directions[PITCH * (TILE_HEIGHT + 2)];
  int left = get_group_id (0) * TILE_WIDTH, top = get_group_id (1) * TILE_HEIGHT;

  EACH_SHARE (i, PITCH * (TILE_HEIGHT + 2), LANES) {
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
  }
  SHARE ();
  EACH_SHARE (i, TILE_WIDTH * TILE_HEIGHT, LANES) {
    int column = (uint) i % TILE_WIDTH, row = (uint) i / TILE_WIDTH;
    int centre = (row + 1) * PITCH + column + 1, index = index_of (to, left + column, top + row);
    vfloat strength = AT (local, vfloat, strengths + centre);
    /* In floats, since Oclgrind gets a choice between these two integers wrong. */
    vfloat grade = strength > high ? (vfloat) (STRONG) : (vfloat) (WEAK);
    vint ridge = is_ridge (strengths + centre, AT (local, vfloat, directions + centre));
    vint mark = CONVERT (int, (ridge & (strength > low)) ? grade : (vfloat) (NONE));

    if (left + column >= to.width || top + row >= to.height)
      continue;
    AT (global, vuchar, marks + index) = CONVERT (uchar, mark);
    if (LANES > 1 || LANE (int, mark, 0) == WEAK) /* a CPU stores faster than it branches */
      AT (global, vint, parents + index) = index + lane_index ();
  }
}

#else

/* Other work-items change the sets meanwhile, so every access is atomic. A parent only ever moves
 * towards its root, and on the way each pixel is hung from its grandparent. */
INLINE int
find_root (volatile global int *parents, int pixel)
{
  int child = -1;

  while (pixel != STRONG_ROOT) {
    int parent = atomic_or (parents + pixel, 0);

    if (parent == pixel)
      break;
    if (child >= 0)
      atomic_min (parents + child, parent);
    child = pixel;
    pixel = parent;
  }
  return pixel;
}

INLINE void
unite (volatile global int *parents, int a, int b)
{
  for (;;) {
    a = find_root (parents, a);
    b = find_root (parents, b);
    if (a == b || atomic_cmpxchg (parents + max (a, b), max (a, b), min (a, b)) == max (a, b))
      return;
  }
}

/* The weak pixels of this work-item, which has a word of a row, or alone in its group all of it. */
#define EACH_WEAK(x, y, marks, sheet)                                                          \
  for (int y = get_global_id (1), word = 4 * get_global_id (0); word < sheet.width;            \
       word += 4 * get_global_size (0))                                                        \
    if (*(global const uint *) (marks + index_of (sheet, word, y)) & WEAK * 0x01010101)        \
      for (int x = word; x < min (word + 4, sheet.width); x++)                                 \
        if (marks[index_of (sheet, x, y)] == WEAK)

KERNEL
join_edges (global const uchar *restrict marks, Sheet sheet, volatile global int *parents)
{
  enum { ABOVE_LEFT = 1, ABOVE = 2, ABOVE_RIGHT = 4, LEFT = 8 };

  EACH_WEAK (x, y, marks, sheet) {
    int own = index_of (sheet, x, y), weak = 0, strong = 0;

    EACH (i, 9) {
      int column = x + i % 3 - 1, row = y + i / 3 - 1;
      int inside = column >= 0 && column < sheet.width && row >= 0 && row < sheet.height;
      int mark = inside ? marks[index_of (sheet, column, row)] : NONE;

      weak |= (mark == WEAK) << i;
      strong |= mark == STRONG;
    }
    /* Later neighbours join this pixel themselves, and earlier ones that touch are one set. */
    if (weak & ABOVE)
      weak &= ~(ABOVE_LEFT | ABOVE_RIGHT | LEFT);
    if (weak & LEFT)
      weak &= ~ABOVE_LEFT;
    if (strong)
      unite (parents, own, STRONG_ROOT);
    for (int i = 0; i < 4; i++) {
      if (weak >> i & 1)
        unite (parents, own, index_of (sheet, x + i % 3 - 1, y + i / 3 - 1));
    }
  }
}

KERNEL
settle_edges (global uchar *marks, Sheet sheet, volatile global int *parents)
{
  EACH_WEAK (x, y, marks, sheet) {
    int own = index_of (sheet, x, y);

    marks[own] = find_root (parents, own) == STRONG_ROOT ? STRONG : NONE;
  }
}

#endif
#endif
