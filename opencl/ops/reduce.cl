/* Each work-group reduces its slice of a buffer to one float. */

/* A CPU keeps this many results side by side, which the compiler makes a vector of. */
#define WAYS (GPU_SHAPE ? 1 : 16)

kernel __attribute__ ((reqd_work_group_size (GROUP_ITEMS, 1, 1))) void
reduce (global const float *values, uint count, int reduction, global float *results)
{
  local float scratch[GROUP_ITEMS];
  uint first = (ulong) count * get_group_id (0) / get_num_groups (0);
  uint end = (ulong) count * (get_group_id (0) + 1) / get_num_groups (0);
  uint at = first + get_local_id (0) * WAYS;
  float ways[WAYS], result = reduce_identity (reduction);

  for (int way = 0; way < WAYS; way++)
    ways[way] = result;
  for (; at + WAYS <= end; at += GROUP_ITEMS * WAYS) {
    for (int way = 0; way < WAYS; way++)
      ways[way] = reduce_pair (reduction, ways[way], values[at + way]);
  }
  for (; at < end; at++)
    result = reduce_pair (reduction, result, values[at]);
  for (int way = 0; way < WAYS; way++)
    result = reduce_pair (reduction, result, ways[way]);
  result = group_reduce (reduction, result, scratch, GROUP_ITEMS);
  if (get_local_id (0) == 0)
    results[get_group_id (0)] = result;
}
