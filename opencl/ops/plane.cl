/* Reads and writes planes in whole kernels, as vectors of LANES samples of SAMPLE_BYTES, in
 * work-groups of ITEMS. With one lane a vector is a scalar, so one source serves a CPU and a
 * GPU. */

#define KERNEL kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void

/* This work-item's share of 0, @step, 2 @step and so on below @end. */
#define EACH_SHARE(i, end, step) \
  for (int i = (ITEMS > 1 ? (int) get_local_id (0) : 0) * (step); i < (end); i += ITEMS * (step))

#if ITEMS > 1
#define SHARE() barrier (CLK_LOCAL_MEM_FENCE)
#else
#define SHARE()
#endif

#if LANES == 1
#define VECTOR(type) type
#else
#define VECTOR(type) JOIN (type, LANES)
#endif

/* PoCL splits convert into scalars, and does not always join them again. */
#if LANES > 1 && !GPU_SHAPE && defined(__clang__)
#define CONVERT(type, vector) __builtin_convertvector (vector, VECTOR (type))
#else
#define CONVERT(type, vector) JOIN (convert_, VECTOR (type)) (vector)
#endif

#if SAMPLE_BYTES == 1
#define SAMPLE uchar
#elif SAMPLE_BYTES == 2
#define SAMPLE ushort
#else
#define SAMPLE float
#endif

typedef SAMPLE Sample;
typedef VECTOR (SAMPLE) Samples;
typedef VECTOR (float) vfloat;
typedef VECTOR (int) vint;
typedef VECTOR (uchar) vuchar;

/* The vector at @address. In the GPU shape that must be a multiple of its size. */
#define AT(space, type, address) (((space Unaligned_##type *) (address))->value)
#if GPU_SHAPE
#define DECLARE_UNALIGNED(type) \
  typedef struct __attribute__ ((may_alias)) { type value; } Unaligned_##type
#else
#define DECLARE_UNALIGNED(type) \
  typedef struct __attribute__ ((packed, may_alias)) { type value; } Unaligned_##type
#endif
DECLARE_UNALIGNED (Samples);
DECLARE_UNALIGNED (vfloat);
DECLARE_UNALIGNED (vint);
DECLARE_UNALIGNED (vuchar);
DECLARE_UNALIGNED (float4);
DECLARE_UNALIGNED (uint4);

/* The same as OclPlaneExtent in plane.h. */
typedef struct {
  int offset, stride, width, height;
} Plane;

INLINE int
index_of (Plane plane, int x, int y)
{
  return plane.offset + y * plane.stride + x;
}

INLINE int
within (int position, int size)
{
  return min (max (position, 0), size - 1);
}

INLINE vint
lane_index (void)
{
  vint index;

  EACH (i, LANES) LANE (int, index, i) = i;
  return index;
}

/* A vector that starts within the width. Rows past the top and the bottom replicate. */
INLINE Samples
read_column (global const Sample *samples, Plane plane, int x, int y)
{
  return AT (global const, Samples, samples + index_of (plane, x, within (y, plane.height)));
}

#if LANES > 1
static __attribute__ ((noinline)) void
read_across_edge (global const Sample *row, int x, int width, Sample *lanes)
{
  for (int i = 0; i < LANES; i++)
    lanes[i] = row[within (x + i, width)];
}
#endif

/* A vector from anywhere, for one lane or the CPU shape. All edges replicate. */
INLINE Samples
read_samples (global const Sample *samples, Plane plane, int x, int y)
{
#if LANES > 1
  if (x <= -LANES || x >= plane.width)
    return (Samples) (samples[index_of (plane, within (x, plane.width), within (y, plane.height))]);
  if (x < 0 || x + LANES > plane.width) {
    Samples lanes;

    read_across_edge (samples + index_of (plane, 0, within (y, plane.height)), x, plane.width,
        (Sample *) &lanes);
    return lanes;
  }
#endif
  return read_column (samples, plane, within (x, plane.width), y);
}
