/* Adapts the display's scale to the speeds in the stream. */

/* Sums the fourth power of speed along a row. Its mean responds to a small fast object, but hardly
 * to one outlier. */
KERNEL
flow_speeds (global const float2 *vectors, int width, global float *sums)
{
  local float scratch[ITEMS];
  float sum = 0;

  EACH_SHARE (x, width, 1) {
    float2 flow = vectors[get_global_id (1) * width + x];
    float square = flow.x * flow.x + flow.y * flow.y;

    sum += square * square;
  }
  sum = group_reduce (REDUCE_SUM, sum, scratch, ITEMS);
  if (get_local_id (0) == 0)
    sums[get_global_id (1)] = sum;
}

#define LEAST_SCALE 1.0f /* so that a still scene does not show its noise */
#define HEADROOM 1.5f
#define RATE 0.1f /* the most that the scale's logarithm moves in a frame */

/* A stream's first frame has no flow, and leaves a negative scale for the next to replace. */
KERNEL
flow_adapt (global const float *sums, int width, int height, int has_last, global const float *last,
    global float *scale)
{
  local float scratch[ITEMS];
  float sum = 0, wanted;

  EACH_SHARE (y, height, 1) sum += sums[y];
  sum = group_reduce (REDUCE_SUM, sum, scratch, ITEMS);
  wanted = fmax (HEADROOM * sqrt (sqrt (sum / width / height)), LEAST_SCALE);
  if (get_local_id (0) > 0)
    return;
  if (!has_last)
    *scale = sum > 0 ? wanted : -LEAST_SCALE;
  else if (*last < 0)
    *scale = wanted;
  else
    *scale = *last * exp (RATE * clamp (log (wanted / *last), -1.0f, 1.0f));
}
