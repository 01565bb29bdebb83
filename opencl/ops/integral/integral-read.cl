/* Reads a summed-area table. Several libraries in one program may include it, hence the guard. */
#ifndef INTEGRAL_READ_CL
#define INTEGRAL_READ_CL

/* Coordinates are clamped to this, which is more than any frame's size, so no sum overflows. */
#define INTEGRAL_FAR (1 << 20)

/* The sum of the samples above and to the left of @x, @y, where the picture is @width by @height
 * and its edges replicate. Past an edge every further row or column adds as much as the last did, so
 * the table goes on linearly. The sum of a box is that of two of its corners less the other two. */
INLINE long
integral_at (global const uchar *table, int width, int height, int x, int y)
{
  global const long *sums = (global const long *) table, *cell;
  size_t pitch = width + 1;
  int left = min (max (x, 0), width - 1), top = min (max (y, 0), height - 1);
  long across, down, upper, lower;

  if (x >= 0 && y >= 0 && x <= width && y <= height)
    return sums[y * pitch + x];
  across = min (max (x, -INTEGRAL_FAR), INTEGRAL_FAR) - left;
  down = min (max (y, -INTEGRAL_FAR), INTEGRAL_FAR) - top;
  cell = sums + top * pitch + left;
  upper = cell[0] + across * (cell[1] - cell[0]);
  lower = cell[pitch] + across * (cell[pitch + 1] - cell[pitch]);
  return upper + down * (lower - upper);
}

#endif
