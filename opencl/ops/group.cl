/* Reductions and prefix sums within a work-group of any size, in a fixed order. */

enum { REDUCE_SUM, REDUCE_MIN, REDUCE_MAX };

static inline float
reduce_identity (int reduction)
{
  return reduction == REDUCE_SUM ? 0 : reduction == REDUCE_MIN ? INFINITY : -INFINITY;
}

static inline float
reduce_pair (int reduction, float a, float b)
{
  return reduction == REDUCE_SUM ? a + b : reduction == REDUCE_MIN ? fmin (a, b) : fmax (a, b);
}

/* Returns to every work-item the reduction of all their @value. All @items of the group must call
 * it. @scratch has room for a float from each, and is free again on return. */
INLINE float
group_reduce (int reduction, float value, local float *scratch, int items)
{
  int item = get_local_id (1) * get_local_size (0) + get_local_id (0);

  if (items == 1)
    return value;
  scratch[item] = value;
  barrier (CLK_LOCAL_MEM_FENCE);
  /* Reducing eight values to one in each step needs a third of the barriers that pairs do. */
  for (int left = items; left > 1; left = (left + 7) / 8) {
    int kept = (left + 7) / 8;

    if (item < kept) {
      for (int i = item + kept; i < left; i += kept)
        value = reduce_pair (reduction, value, scratch[i]);
      scratch[item] = value;
    }
    barrier (CLK_LOCAL_MEM_FENCE);
  }
  value = scratch[0];
  barrier (CLK_LOCAL_MEM_FENCE);
  return value;
}

/* Returns the sum of the @value of the work-items before this one in a row of @items, which must all
 * call it, and sets @total to that of all. @scratch has room for two values from each. */
INLINE uint
group_scan (uint value, uint *total, local uint *scratch, int items)
{
  int item = get_local_id (0), side = 0;
  uint sum = *total = value;

  if (items == 1)
    return 0;
  scratch[item] = sum;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int covered = 1; covered < items; covered *= 4) {
    for (int i = 1; i < 4; i++)
      sum += item >= i * covered ? scratch[side + item - i * covered] : 0;
    side = items - side;
    scratch[side + item] = sum;
    barrier (CLK_LOCAL_MEM_FENCE);
  }
  *total = scratch[side + items - 1];
  barrier (CLK_LOCAL_MEM_FENCE);
  return sum - value;
}
