/* Vector types of LANES adjacent samples, and the macros that describe a format. */

/* Has the preprocessor write @body once for each @i below @count, which is a plain number up to 5.
 * It is for the outer loops of a pass: Rusticl unrolls no loop that has another inside, and Intel's
 * compiler none with a large body. @body has no comma outside parentheses. */
#define UNROLL(i, count, body) JOIN (UNROLL_, count) (i, body)
#define UNROLL_1(i, body) { enum { i = 0 }; body }
#define UNROLL_2(i, body) UNROLL_1 (i, body) { enum { i = 1 }; body }
#define UNROLL_3(i, body) UNROLL_2 (i, body) { enum { i = 2 }; body }
#define UNROLL_4(i, body) UNROLL_3 (i, body) { enum { i = 3 }; body }
#define UNROLL_5(i, body) UNROLL_4 (i, body) { enum { i = 4 }; body }

/* For a loop of a variable count that is inlined many times. PoCL 7 puts barriers into a loop that
 * it knows all work-items to run alike, and then takes minutes to compile. The index is always 0. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define REPEAT(i, count) for (int i = get_local_id (2); i < (count); i++)
#else
#define REPEAT(i, count) for (int i = 0; i < (count); i++)
#endif

typedef JOIN (float, LANES) vfloat;
typedef JOIN (int, LANES) vint;
typedef JOIN (uint, LANES) vuint;
#define as_vfloat JOIN (as_float, LANES)
#define as_vint JOIN (as_int, LANES)
#define as_vuint JOIN (as_uint, LANES)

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
