/* Stacks: planes of floats of one extent, each after the other in one buffer. */

#define LAYER(samples, plane, index) ((samples) + (size_t) (index) * (plane).stride * (plane).height)

/* Starts a kernel whose work-items have LANES samples each, at (x, y) of @plane. */
#define AT_SAMPLES(plane)                                     \
  int x = get_global_id (0) * LANES, y = get_global_id (1); \
  if (x >= (plane).width)                                     \
    return

/* A loop that stays one. It starts at a local id that is always 0, since PoCL 7 puts barriers into a
 * loop that it knows all work-items to run alike, and then takes minutes to compile. */
#define LOOP(i, count) _Pragma ("nounroll") for (int i = get_local_id (1); i < (count); i++)

/* A GPU wants the loads of all rounds in flight at once. For a CPU that would only be slow to compile. */
#if GPU_SHAPE
#define EACH_ON_GPU EACH
#else
#define EACH_ON_GPU LOOP
#endif

#define BLUR_RADIUS 4

/* A Gaussian of sigma 2. */
INLINE float
blur_tap (int distance)
{
  distance = distance < 0 ? -distance : distance;
  return distance == 0 ? 0.2042f
      : distance == 1  ? 0.1802f
      : distance == 2  ? 0.1238f
      : distance == 3  ? 0.0663f
                       : 0.0276f;
}

INLINE vfloat
square (vfloat value)
{
  return value * value;
}

INLINE vfloat
if_set (vint mask, vfloat value)
{
  return mask ? value : (vfloat) (0);
}

/* The other half of the blur that blur_rows starts. */
INLINE vfloat
blur_column (global const float *samples, Plane plane, int x, int y)
{
  vfloat sum = 0;

  EACH (j, 2 * BLUR_RADIUS + 1)
    sum += blur_tap (j - BLUR_RADIUS) * read_column (samples, plane, x, y + j - BLUR_RADIUS);
  return sum;
}

KERNEL
blur_rows (global const float *stack, Plane plane, int count, global float *blurred)
{
  AT_SAMPLES (plane);
  LOOP (layer, count) {
    vfloat sum = 0;

    EACH (i, 2 * BLUR_RADIUS + 1) {
      sum += blur_tap (i - BLUR_RADIUS)
          * read_samples (LAYER (stack, plane, layer), plane, x + i - BLUR_RADIUS, y);
    }
    write_floats (LAYER (blurred, plane, layer), plane, x, y, sum);
  }
}
