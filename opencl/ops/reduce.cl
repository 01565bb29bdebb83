/* Each work-group reduces its slice of a buffer to one float. */

/* A CPU keeps this many partial results, so that the compiler can vectorize the loop. */
#define PARTIALS (GPU_SHAPE ? 1 : 16)

kernel __attribute__ ((reqd_work_group_size (GROUP_ITEMS, 1, 1))) void
reduce (global const float *values, uint count, int reduction, global float *results)
{
  local float scratch[GROUP_ITEMS];
  uint first = (ulong) count * get_group_id (0) / get_num_groups (0);
  uint end = (ulong) count * (get_group_id (0) + 1) / get_num_groups (0);
  uint at = first + get_local_id (0) * PARTIALS;
  float partials[PARTIALS], result = reduce_identity (reduction);

  for (int i = 0; i < PARTIALS; i++)
    partials[i] = result;
  for (; at + PARTIALS <= end; at += GROUP_ITEMS * PARTIALS) {
    for (int i = 0; i < PARTIALS; i++)
      partials[i] = reduce_pair (reduction, partials[i], values[at + i]);
  }
  for (; at < end; at++)
    result = reduce_pair (reduction, result, values[at]);
  for (int i = 0; i < PARTIALS; i++)
    result = reduce_pair (reduction, result, partials[i]);
  result = group_reduce (reduction, result, scratch, GROUP_ITEMS);
  if (get_local_id (0) == 0)
    results[get_group_id (0)] = result;
}
