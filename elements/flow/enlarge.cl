/* Gives the flow of a reduced stream the size and the units of the full one. */

/* A group makes a row, from the nearest vectors of the same field. */
KERNEL
flow_enlarge_fully (global const float2 *restrict small, int2 from, global float2 *restrict full,
    int2 to, int fields, int frames)
{
  int y = get_global_id (1), row = (2L * y + 1) * from.y / (2 * to.y) / fields * fields + y % fields;
  float2 gain = convert_float2 (to) / convert_float2 (from * frames);
  float step = (float) from.x / to.x;

  small += min (row, from.y - 1) * from.x;
  EACH_SHARE (x, to.x, 1)
    full[y * to.x + x] = small[min ((int) ((x + 0.5f) * step), from.x - 1)] * gain;
}
