/* Reads and writes the flow's planes of floats, LANES pixels of a row at a time. */

/* Contraction is safe here: these kernels are never fused, so they always compile the same way. */
#pragma OPENCL FP_CONTRACT ON

/* The same as FlowLevel in solver.h. */
typedef struct {
  int width, height;
  int pitch, plane_size;          /* floats in a row and in a plane of flow or equations */
  int image_pitch, image_origin;  /* floats in a row of an image, and before its pixel 0, 0 */
} Level;

/* An image repeats its edges this far. */
enum { MARGIN_COLUMNS = 8, MARGIN_ROWS = 4 };

#if GPU_SHAPE

#define LANES 1
#define LANE_INDEX 0
typedef float vfloat;
typedef int vint;
#define LOAD(space, address) (*(address))
#define STORE(space, address, value) (*(address) = (value))
#define LOAD_ROW(address) vload8 (0, address)
#define TO_FLOAT(value) ((float) (value))
#define TO_INT(value) ((int) (value))
#define lesser_of fmin
#define greater_of fmax
#define RECIP(value) native_recip (value)
#define RSQRT(value) native_rsqrt (value)

#define EACH_ON_GPU EACH

/* A work-item has one pixel. */
#define EACH_PLACE(x, y, width, height, step)                             \
  for (int x = get_global_id (0), y = get_global_id (1), once = 1;        \
       once && x < (width) && y < (height); once = 0)

#else

#define LANES 8
#define LANE_INDEX ((vint) (0, 1, 2, 3, 4, 5, 6, 7))
typedef float8 vfloat;
typedef int8 vint;
/* Packed structs and Clang's builtin replace vload and convert, which PoCL splits into scalars. */
typedef struct __attribute__ ((packed, may_alias)) {
  float8 value;
} Unaligned;
#define LOAD(space, address) (((space const Unaligned *) (address))->value)
#define STORE(space, address, from) (((space Unaligned *) (address))->value = (from))
#define LOAD_ROW(address) LOAD (global, address)
#ifdef __clang__
#define TO_FLOAT(value) __builtin_convertvector (value, float8)
#define TO_INT(value) __builtin_convertvector (value, int8)
#else
#define TO_FLOAT convert_float8
#define TO_INT convert_int8
#endif
#define RECIP(value) (1 / (value))
#define RSQRT(value) (1 / sqrt (value))

/* Like fmin and fmax, they give @b if @a is NaN, but in one instruction. */
INLINE vfloat
lesser_of (vfloat a, vfloat b)
{
  return a < b ? a : b;
}

INLINE vfloat
greater_of (vfloat a, vfloat b)
{
  return a > b ? a : b;
}

#define EACH_ON_GPU(i, count) _Pragma ("nounroll") for (int i = 0; i < (count); i++)

/* A work-item walks along a band of rows. */
#define BAND_ROWS 8
#define EACH_PLACE(x, y, width, height, step)                                         \
  for (int y = get_global_id (1) * BAND_ROWS, end = min (y + BAND_ROWS, (height));    \
       y < end; y++)                                                                  \
  _Pragma ("nounroll") for (int x = 0; x < (width); x += (step))

#endif

#define EACH_PIXEL(x, y, level) EACH_PLACE (x, y, level.width, level.height, 1)
#define EACH_VECTOR(x, y, level) EACH_PLACE (x, y, level.width, level.height, LANES)

/* The kernels that use EACH_PLACE. */
#define GROUP_WIDTH (GROUP_ITEMS < 32 ? GROUP_ITEMS : 32)
#define GROUP_HEIGHT (GROUP_ITEMS / GROUP_WIDTH)
#define PIXEL_KERNEL \
  kernel __attribute__ ((reqd_work_group_size (GROUP_WIDTH, GROUP_HEIGHT, 1))) void

/* The kernels that have one work-group, which walks over a small level. */
#define GROUP_KERNEL kernel __attribute__ ((reqd_work_group_size (TILE_ITEMS, 1, 1))) void
#define EACH_IN_GROUP(x, y, level)                                                               \
  _Pragma ("nounroll") for (int at = get_local_id (0) * LANES, x, y;                             \
                            y = at / level.pitch, x = at - y * level.pitch, y < level.height;    \
                            at += TILE_ITEMS * LANES)                                            \
  if (x < level.width)

/* NaN becomes @low. */
INLINE vfloat
limit (vfloat value, float low, float high)
{
  return lesser_of (greater_of (value, (vfloat) (low)), (vfloat) (high));
}

INLINE int
inside (int index, int count)
{
  return min (max (index, 0), count - 1);
}

static __attribute__ ((noinline)) void
copy_across_edge (global const float *row, int x, int width, float *to)
{
  for (int i = 0; i < LANES; i++)
    to[i] = row[inside (x + i, width)];
}

/* LANES values of a plane from any place on. Edges replicate. */
INLINE vfloat
fetch (global const float *plane, Level level, int x, int y)
{
  global const float *row = plane + inside (y, level.height) * level.pitch;
  vfloat values;

  if (LANES == 1)
    return row[inside (x, level.width)];
  if (x >= 0 && x + LANES <= level.width)
    return LOAD (global, row + x);
  copy_across_edge (row, x, level.width, (float *) &values);
  return values;
}

INLINE float2
flow_at (global const float *flow, Level level, int x, int y)
{
  int at = inside (y, level.height) * level.pitch + inside (x, level.width);

  return (float2) (flow[at], flow[level.plane_size + at]);
}

/* @x is a multiple of LANES. A row has room for whole vectors. */
INLINE void
put (global float *planes, Level level, int plane, int x, int y, vfloat values)
{
  STORE (global, planes + plane * level.plane_size + y * level.pitch + x, values);
}

INLINE global const float *
pixel_at (global const float *image, Level level, int x, int y)
{
  return image + (level.image_origin + y * level.image_pitch + x);
}

INLINE float
sum_lanes (vfloat values)
{
  float sum = 0;

  EACH (i, LANES) sum += LANE (float, values, i);
  return sum;
}

/* Stores the sum of the group's @part. All @items of the group must call it. */
INLINE void
put_group_sum (global float *sums, vfloat part, local float *scratch, int items)
{
  float sum = group_reduce (REDUCE_SUM, sum_lanes (part), scratch, items);

  if (get_local_id (0) == 0 && get_local_id (1) == 0)
    sums[get_group_id (1) * get_num_groups (0) + get_group_id (0)] = sum;
}

/* The arguments of the convergence test: the sum of squared updates in the last sweep that was
 * checked, and the sum under which kernels only copy the flow. */
#define CONVERGENCE global const float *change, float tolerance
#define HAS_CONVERGED (tolerance > 0 && *change < tolerance)
