/* Downsamples images for the next level of a pyramid, and upsamples flow from it. Pixel x of a
 * level covers 2x and 2x + 1 of the finer one. */

/* The outer taps of a Gaussian of sigma 0.8. */
#define FAR_TAP 0.004f
#define MIDDLE_TAP 0.086f

INLINE float
downsample_at (global const float *image, Level fine, int x, int y)
{
  const float far = FAR_TAP, middle = MIDDLE_TAP, near = 0.5f - far - middle;
  float8 rows[6], sum;

  EACH (i, 6) rows[i] = LOAD_ROW (pixel_at (image, fine, 2 * x - 2, 2 * y - 2 + i));
  sum = far * (rows[0] + rows[5]) + middle * (rows[1] + rows[4]) + near * (rows[2] + rows[3]);
  return far * (sum.s0 + sum.s5) + middle * (sum.s1 + sum.s4) + near * (sum.s2 + sum.s3);
}

/* Makes the next level, with its margins. */
PIXEL_KERNEL
flow_halve (Level level, Level fine, global const float *from, global float *to)
{
  EACH_PLACE (column, row, level.image_pitch, level.height + 2 * MARGIN_ROWS, 1) {
    int x = column - MARGIN_COLUMNS, y = row - MARGIN_ROWS;

    to[level.image_origin + y * level.image_pitch + x]
        = downsample_at (from, fine, inside (x, level.width), inside (y, level.height));
  }
}

/* Interpolates coarse row @y linearly, for the fine pixels from @x on. */
INLINE vfloat
upsample_row (global const float *plane, Level coarse, int x, int y)
{
#if LANES == 1
  return 0.75f * fetch (plane, coarse, x >> 1, y)
      + 0.25f * fetch (plane, coarse, (x >> 1) - 1 + 2 * (x & 1), y);
#else
  vfloat row = fetch (plane, coarse, (x >> 1) - 1, y);

  return 0.75f * row.s11223344 + 0.25f * row.s02132435;
#endif
}

/* Starts a level with twice the flow of the coarser one, or with none if that has no pixels. */
PIXEL_KERNEL
flow_enlarge (Level level, Level coarse, global const float *from, global float *to)
{
  EACH_VECTOR (x, y, level) EACH (c, 2) {
    global const float *plane = from + c * coarse.plane_size;
    vfloat value = 0;

    if (coarse.width > 0)
      value = 1.5f * upsample_row (plane, coarse, x, y >> 1)
          + 0.5f * upsample_row (plane, coarse, x, (y >> 1) - 1 + 2 * (y & 1));
    put (to, level, c, x, y, value);
  }
}

/* Writes the flow of level @index, which is @solved, as pairs at the @finest level's size into field
 * @field of @fields, with v in rows of the frame. */
PIXEL_KERNEL
flow_pack (Level finest, Level solved, int index, global const float *flow, int field, int fields,
    global float2 *vectors)
{
  float scale = 1 << index, per_scale = 1 / scale;

  EACH_PIXEL (x, y, finest) {
    float2 vector;

    if (index == 0) {
      vector = flow_at (flow, solved, x, y);
    } else {
      /* From the pixel before the first, so that truncation rounds down. */
      float across = (x + 0.5f) * per_scale + 0.5f, down = (y + 0.5f) * per_scale + 0.5f;
      int column = (int) across, row = (int) down;
      float2 rows[2];

      EACH (j, 2) {
        float2 left = flow_at (flow, solved, column - 1, row - 1 + j);

        rows[j] = left + (across - column) * (flow_at (flow, solved, column, row - 1 + j) - left);
      }
      vector = scale * (rows[0] + (down - row) * (rows[1] - rows[0]));
    }
    vectors[(y * fields + field) * finest.width + x] = (float2) (vector.x, fields * vector.y);
  }
}
