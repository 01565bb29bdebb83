/* Horn and Schunck's method as Ihrke, Ritschel and Fritz teach it: one Jacobi sweep. */

INLINE vfloat
average_around (global const float *plane, Level level, int x, int y)
{
  vfloat sum = 0;

  EACH (j, 3) EACH (i, 3) if (i != 1 || j != 1) {
    sum += fetch (plane, level, x + i - 1, y + j - 1) * (i == 1 || j == 1 ? 1 / 6.0f : 1 / 12.0f);
  }
  return sum;
}

/* Each derivative is the mean of four differences along the edges of the cube that two pixels, two
 * rows and the two frames make. */
INLINE void
derive (global const float *first, global const float *second, int pitch, vfloat *ix, vfloat *iy,
    vfloat *it)
{
  *ix = *iy = *it = 0;
  EACH (j, 2) EACH (i, 2) {
    vfloat a = LOAD (global, first + j * pitch + i), b = LOAD (global, second + j * pitch + i);

    *ix += (i ? 0.25f : -0.25f) * (a + b);
    *iy += (j ? 0.25f : -0.25f) * (a + b);
    *it += 0.25f * (b - a);
  }
}

PIXEL_KERNEL
flow_jacobi (Level level, CONVERGENCE, global const float *from, global float *to, int sums_change,
    global float *partial_sums, global const float *first, global const float *second,
    float alpha_squared)
{
  local float scratch[GROUP_ITEMS];
  vfloat squares = 0;

  EACH_VECTOR (x, y, level) {
    vfloat old_u = fetch (from, level, x, y), old_v = fetch (from + level.plane_size, level, x, y);
    vfloat u = old_u, v = old_v;

    if (!HAS_CONVERGED) {
      vfloat ix, iy, it, residual;

      derive (pixel_at (first, level, x, y), pixel_at (second, level, x, y), level.image_pitch, &ix,
          &iy, &it);
      u = average_around (from, level, x, y);
      v = average_around (from + level.plane_size, level, x, y);
      residual = (ix * u + iy * v + it) * RECIP (alpha_squared + ix * ix + iy * iy);
      u -= ix * residual;
      v -= iy * residual;
    }
    put (to, level, 0, x, y, u);
    put (to, level, 1, x, y, v);
    squares += x + LANE_INDEX < level.width
        ? (u - old_u) * (u - old_u) + (v - old_v) * (v - old_v) : (vfloat) (0);
  }
  if (sums_change)
    put_group_sum (partial_sums, squares, scratch, GROUP_ITEMS);
}
