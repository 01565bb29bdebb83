/* Runs the iterations of a gather, and merges the work-items' results. Each work-item goes in
 * raster order. GROUP_ITEMS is a power of two. */

/* Returns to the first work-item the merged state of the first @count. */
INLINE State
merge_group (State state, local State *shared, int count)
{
  int item = get_local_id (0);

  for (int stride = GROUP_ITEMS / 2; stride > 0; stride /= 2) {
    if (item >= stride && item < 2 * stride)
      shared[item] = state;
    barrier (CLK_LOCAL_MEM_FENCE);
    if (item < stride && item + stride < count)
      state = merge (state, shared[item + stride]);
  }
  return state;
}

kernel void
script_gather (int columns, int rows, global State *partials PARAMETERS)
{
  local State shared[GROUP_ITEMS];
  int item = get_global_id (0), items = get_global_size (0);
  State state;

  start (&state, item == 0 ARGUMENTS);
#if GPU_SHAPE
  for (int iteration = item; iteration < columns * rows; iteration += items)
    run_body (&state, (uint) iteration % columns, (uint) iteration / columns, iteration ARGUMENTS);
#else
  for (int y = (long) rows * item / items; y < (long) rows * (item + 1) / items; y++) {
    for (int x = 0; x < columns; x++)
      run_body (&state, x, y, y * columns + x ARGUMENTS);
  }
#endif
#if CARRIED
  state = merge_group (state, shared, GROUP_ITEMS);
  if (get_local_id (0) == 0)
    partials[get_group_id (0)] = state;
#endif
}

kernel void
script_finish (int count, global const State *partials, global long *results)
{
  local State shared[GROUP_ITEMS];
  int item = get_local_id (0);
  State state = partials[min (item, count - 1)];

  for (int i = item + GROUP_ITEMS; i < count; i += GROUP_ITEMS)
    state = merge (state, partials[i]);
  state = merge_group (state, shared, count);
  if (item == 0)
    finish (state, results);
}
