/* Initializes an array before a loop writes it: to zeros, or to its earlier contents. */

#define EACH_ELEMENT(i, count) \
  for (int i = GPU_SHAPE ? get_global_id (0) : 0; i < (count); i += GPU_SHAPE ? (count) : 1)

kernel __attribute__ ((reqd_work_group_size (GROUP_ITEMS, 1, 1))) void
script_clear (int count, global int *array)
{
  EACH_ELEMENT (i, count) array[i] = 0;
}

kernel __attribute__ ((reqd_work_group_size (GROUP_ITEMS, 1, 1))) void
script_copy (int count, global int *restrict array, global const int *restrict before)
{
  EACH_ELEMENT (i, count) array[i] = before[i];
}
