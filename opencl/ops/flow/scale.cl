/* Adapts the display's scale to the speeds in the stream. */

/* Sums the fourth power of speed, whose mean responds to a small fast object but hardly to one
 * outlier. Only the level's size is used. */
PIXEL_KERNEL
flow_speeds (Level level, global const float2 *vectors, global float *sums)
{
  local float scratch[GROUP_ITEMS];
  float sum = 0;

  EACH_PIXEL (x, y, level) {
    float2 flow = vectors[y * level.width + x];
    float square = flow.x * flow.x + flow.y * flow.y;

    sum += square * square;
  }
  put_group_sum (sums, (vfloat) (sum / LANES), scratch, GROUP_ITEMS);
}

#define LEAST_SCALE 1.0f /* so that a still scene does not show its noise */
#define HEADROOM 1.5f
#define RATE 0.1f /* the most that the scale's logarithm moves in a frame */

/* A stream's first frame has no flow, and leaves a negative scale for the next to replace. */
kernel __attribute__ ((reqd_work_group_size (1, 1, 1))) void
flow_adapt (global const float *sum, float pixels, int has_last, global const float *last,
    global float *scale)
{
  float wanted = fmax (HEADROOM * sqrt (sqrt (*sum / pixels)), LEAST_SCALE);

  if (!has_last)
    *scale = *sum > 0 ? wanted : -LEAST_SCALE;
  else if (*last < 0)
    *scale = wanted;
  else
    *scale = *last * exp (RATE * clamp (log (wanted / *last), -1.0f, 1.0f));
}
