/* The copy kernel, a lower bound for any filter: it reads each byte once and writes it once. */
kernel void
copy (global const uint4 *from, global uint4 *to)
{
  to[get_global_id (0)] = from[get_global_id (0)];
}
