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

/* Runs the iterations from @first up to @end, and adds their results to those of the earlier ones. */
kernel __attribute__ ((reqd_work_group_size (GROUP_ITEMS, 1, 1))) void
script_gather (int columns, int first, int end, global State *partials PARAMETERS)
{
  local State shared[GROUP_ITEMS];
  int item = get_global_id (0), items = get_global_size (0);
  State state;

  start (&state, first == 0 && item == 0 ARGUMENTS);
#if GPU_SHAPE
  for (int iteration = first + item; iteration < end; iteration += items)
    run_body (&state, (uint) iteration % columns, (uint) iteration / columns, iteration ARGUMENTS);
#else
  /* Each run of iterations has sums of its own, since a real sum of millions would drift. */
  enum { RUN = 2048 };
  int from = first + (long) (end - first) * item / items;
  int own_end = first + (long) (end - first) * (item + 1) / items;

  for (; from < own_end; from += RUN) {
    int to = min (from + RUN, own_end);
    State run;

    if (SERIAL)
      run = state;
    else
      start (&run, 0 ARGUMENTS);
    for (int y = from / columns; y * columns < to; y++) {
      int x_end = min (to - y * columns, columns);

      for (int x = max (from - y * columns, 0); x < x_end; x++)
        run_body (&run, x, y, y * columns + x ARGUMENTS);
    }
    state = SERIAL ? run : merge (state, run);
  }
#endif
#if CARRIED
  state = merge_group (state, shared, GROUP_ITEMS);
  if (get_local_id (0) == 0)
    partials[get_group_id (0)] = first == 0 ? state : merge (partials[get_group_id (0)], state);
#endif
}

kernel __attribute__ ((reqd_work_group_size (GROUP_ITEMS, 1, 1))) void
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
