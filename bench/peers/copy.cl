/* The least that a filter can do: read each byte once and write it once. */
kernel void
copy (global const uint4 *from, global uint4 *to)
{
  to[get_global_id (0)] = from[get_global_id (0)];
}
