/* Gaussian sums of any radius. A blur that is too wide for a tile takes two launches, with a frame
 * of floats between them. @table is from ocl_gaussian_get_table (), and @radius is in pixels. */

/* Sets @sum to the weighted sum of @read, which uses the offset `d`, on a grid subsampled by @sub. */
#define SUM_GAUSSIAN(sum, table, radius, sub, read)                           \
  {                                                                       \
    global const float *weights = (table) + (sub) * ((radius) + 1);       \
    int d = 0;                                                            \
    sum = (read) * weights[0];                                            \
    for (int i = 1; i <= ((radius) + (1 << (sub)) - 1) >> (sub); i++) {   \
      d = -i;                                                             \
      vfloat before = (read);                                             \
      d = i;                                                              \
      sum = multiply_add (before + (read), weights[i], sum);              \
    }                                                                     \
  }

INLINE vfloat
sum_gaussian_along (Image image, int c, Place place, global const float *table, int radius)
{
  vfloat sum;

  SUM_GAUSSIAN (sum, table, radius, SUB_X (image.format, c), sample_at (image, c, place.x + d, place.y))
  return sum;
}
