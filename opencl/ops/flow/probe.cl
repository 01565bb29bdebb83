/* Keeps count of a level's sweeps, for those who watch the solver. */

/* Adds a launch of @sweeps, whose last made the @count sums of squared updates, to the level's
 * @record: see OclFlowRecord. A launch after convergence changes nothing, and does not count. With no
 * sweeps it empties the record. */
kernel __attribute__ ((reqd_work_group_size (TILE_ITEMS, 1, 1))) void
flow_record (Level level, global const float *partial_sums, int count, int sweeps,
    global int4 *records, int index)
{
  local float scratch[TILE_ITEMS];
  float sum = 0;

  for (int i = get_local_id (0); i < count; i += TILE_ITEMS)
    sum += partial_sums[i];
  sum = group_reduce (REDUCE_SUM, sum, scratch, TILE_ITEMS);
  if (get_local_id (0) == 0 && (sum > 0 || sweeps == 0))
    records[index] = (int4) (level.width, level.height, sweeps ? records[index].z + sweeps : 0,
        as_int (sqrt (sum / ((float) level.width * level.height))));
}
