/* The operators and memory accesses of generated code. Each operator is defined for all operands,
 * and each access stays inside its buffer. operators.c has the same operators for the host. */

#define SCRIPT_ORDERED(T)                                                          \
  INLINE int script_less_##T (T a, T b) { return a < b; }                          \
  INLINE int script_at_most_##T (T a, T b) { return a <= b; }                      \
  INLINE int script_more_##T (T a, T b) { return a > b; }                          \
  INLINE int script_at_least_##T (T a, T b) { return a >= b; }                     \
  INLINE int script_equal_##T (T a, T b) { return a == b; }                        \
  INLINE int script_unequal_##T (T a, T b) { return a != b; }                      \
  INLINE int script_both_##T (T a, T b) { return (a != 0) & (b != 0); }            \
  INLINE int script_either_##T (T a, T b) { return (a != 0) | (b != 0); }          \
  INLINE int script_not_##T (T a) { return a == 0; }                               \
  INLINE T script_choose_##T (T a, T b, T c) { return a != 0 ? b : c; }            \
  INLINE T script_min_##T (T a, T b) { return b < a || a != a ? b : a; }           \
  INLINE T script_max_##T (T a, T b) { return b > a || a != a ? b : a; }           \
  INLINE T script_clamp_##T (T a, T b, T c) { return script_min_##T (script_max_##T (a, b), c); }

/* Signed overflow would let a compiler drop the bounds checks, so sums wrap as unsigned ones. */
#define SCRIPT_INTEGER(T)                                                                    \
  SCRIPT_ORDERED (T)                                                                       \
  INLINE T script_add_##T (T a, T b) { return (u##T) a + (u##T) b; }                       \
  INLINE T script_subtract_##T (T a, T b) { return (u##T) a - (u##T) b; }                  \
  INLINE T script_multiply_##T (T a, T b) { return (u##T) a * (u##T) b; }                  \
  INLINE T script_negate_##T (T a) { return -(u##T) a; }                                   \
  INLINE T script_divide_##T (T a, T b) { return b == 0 ? 0 : b == -1 ? -(u##T) a : a / b; } \
  INLINE T script_modulo_##T (T a, T b) { return b == 0 || b == -1 ? 0 : a % b; }          \
  INLINE T script_abs_##T (T a) { return abs (a); }                                        \
  INLINE T script_and_##T (T a, T b) { return a & b; }                                     \
  INLINE T script_or_##T (T a, T b) { return a | b; }                                      \
  INLINE T script_xor_##T (T a, T b) { return a ^ b; }                                     \
  INLINE T script_invert_##T (T a) { return ~a; }                                          \
  INLINE T script_left_##T (T a, T b) { return (u##T) a << (b & 31); }                     \
  INLINE T script_right_##T (T a, T b) { return a >> (b & 31); }                           \
  INLINE int script_truncate_##T (T a) { return script_clamp_##T (a, INT_MIN, INT_MAX); }  \
  INLINE int script_nearest_##T (T a) { return script_truncate_##T (a); }                  \
  INLINE int script_byte_##T (T a) { return script_clamp_##T (a, 0, 255); }                \
  INLINE T script_result_##T (global const uchar *results, int slot)                       \
  {                                                                                        \
    return ((global const long *) results)[slot];                                          \
  }

SCRIPT_INTEGER (int)
SCRIPT_INTEGER (long)
SCRIPT_ORDERED (float)

INLINE float script_add_float (float a, float b) { return a + b; }
INLINE float script_subtract_float (float a, float b) { return a - b; }
INLINE float script_multiply_float (float a, float b) { return a * b; }
INLINE float script_negate_float (float a) { return -a; }
INLINE float script_divide_float (float a, float b) { return b == 0 ? 0 : a / b; }
INLINE float script_modulo_float (float a, float b) { return b == 0 ? 0 : fmod (a, b); }
INLINE float script_abs_float (float a) { return fabs (a); }

INLINE int
script_truncate_float (float a)
{
  return a >= 0x1p31f ? INT_MAX : a > -0x1p31f ? (int) a : a < 0 ? INT_MIN : 0;
}

INLINE int
script_nearest_float (float a)
{
  return script_truncate_float (rint (a));
}

/* Adding 2^23 leaves the nearest integer in the low bits, which avoids a slow conversion. */
INLINE int
script_byte_float (float a)
{
  a = a > 0 ? a : 0;
  return as_int ((a < 255 ? a : 255) + 0x1p23f) & 255;
}

INLINE float
script_result_float (global const uchar *results, int slot)
{
  return as_float (script_result_int (results, slot));
}

/* Pixels are ints, with red in the lowest byte. */

INLINE int
script_channel_int (int pixel, int c)
{
  return pixel >> 8 * c & 255;
}

INLINE int
script_distance_int (int a, int b)
{
  int sum = 0;

#ifdef __NV_CL_C_VERSION
  __asm__ ("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;"
           : "=r"(sum)
           : "r"(a & 0xffffff), "r"(b & 0xffffff), "r"(0));
#else
  for (int c = 0; c < 3; c++)
    sum += script_abs_int (script_channel_int (a, c) - script_channel_int (b, c));
#endif
  return sum;
}

INLINE int
script_read_inside (global const uchar *pixels, int width, int x, int y)
{
  return ((global const int *) pixels)[y * width + x];
}

/* Clamps an offset to more than any frame's height, so that adding it to a row cannot overflow. */
INLINE int
script_limit_rows (int rows)
{
  return script_clamp_int (rows, -(1 << 20), 1 << 20);
}

/* @dy counts the rows of y's field. */
INLINE int
script_read (global const uchar *pixels, int width, int height, int fields, int x, int y, int dy)
{
  int field;

  y = script_clamp_int (y, 0, height - 1);
  field = y & (fields - 1);
  y = script_clamp_int (y + script_limit_rows (dy) * fields, field,
      height - 1 - ((height - 1 - field) & (fields - 1)));
  return script_read_inside (pixels, width, script_clamp_int (x, 0, width - 1), y);
}

/* An element's flat index is negative if any of its indexes is out of range. */

INLINE int
script_index_int (int outer, int index, int size)
{
  return outer >= 0 && (uint) index < (uint) size ? outer * size + index : -1;
}

INLINE int
script_element (global const uchar *array, int index)
{
  return index >= 0 ? ((global const int *) array)[index] : 0;
}

INLINE void
script_store (global uchar *array, int index, int value)
{
  if (index >= 0)
    ((global int *) array)[index] = value;
}

INLINE void
script_accumulate (global uchar *array, int index, int value)
{
  if (index >= 0)
    atomic_add ((global int *) array + index, value);
}
