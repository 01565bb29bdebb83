/* Vector types of LANES adjacent samples, and the macros that describe a format. */

/* Contraction would vary with a stage's neighbours, so fusing would change the output's bytes. */
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__ ((always_inline))
#define EACH(i, count) _Pragma ("unroll") for (int i = 0; i < (count); i++)

/* For a loop of a variable count that is inlined many times. PoCL 7 puts barriers into a loop that
 * it knows all work-items to run alike, and then takes minutes to compile. The index is always 0. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define REPEAT(i, count) for (int i = get_local_id (2); i < (count); i++)
#else
#define REPEAT(i, count) for (int i = 0; i < (count); i++)
#endif

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_ (a, b)
typedef JOIN (float, LANES) vfloat;
typedef JOIN (int, LANES) vint;
typedef JOIN (uint, LANES) vuint;
#define as_vfloat JOIN (as_float, LANES)
#define as_vint JOIN (as_int, LANES)
#define as_vuint JOIN (as_uint, LANES)

/* One lane of a vector, at an index that is constant once loops are unrolled. */
#define LANE(type, vector, index) (((type *) &(vector))[index])

/* Where component @c of a format is: its plane, its offset and step in bytes, and the log2 of its
 * subsampling. TOP is the greatest code. */
#define DIGIT(digits, c) ((digits) >> 4 * (c) & 15)
#define PLANE(format, c) DIGIT (PLANE_DIGITS (format), c)
#define OFFSET(format, c) DIGIT (OFFSET_DIGITS (format), c)
#define STEP(format, c) DIGIT (STEP_DIGITS (format), c)
#define SUB_X(format, c) DIGIT (SUB_X_DIGITS (format), c)
#define SUB_Y(format, c) DIGIT (SUB_Y_DIGITS (format), c)
#define TOP(format) ((1 << DEPTH (format)) - 1)
#define IS_FLOAT(format) (SAMPLE_BYTES (format) == 4)
#define ALPHA 3
#define HAS_ALPHA(format) (COMPONENTS (format) > ALPHA)

/* Added to a float from 0 to 2^23, it leaves the nearest integer in the low bits. */
#define ROUNDER 0x1p23f

INLINE vfloat
nearest (vfloat value)
{
  return (value + ROUNDER) - ROUNDER;
}

INLINE vfloat
multiply_add (vfloat a, float b, vfloat c)
{
  return fma (a, (vfloat) (b), c);
}
