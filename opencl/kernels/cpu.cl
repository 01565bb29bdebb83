/* Memory access and lane shuffles for a CPU: eight lanes in one register, at any alignment.
 * gpu.cl says what each function does. */

#define LANE_INDEX ((vint) (0, 1, 2, 3, 4, 5, 6, 7))
#define SHARE_TILE() /* a group is one work-item */
#define UNALIGNED_IS_FAST 1
#define NATIVE_IS_FAST 0

/* PoCL splits vload and convert into scalars, and does not always join them again. So loads go
 * through packed structs, and conversions through Clang's builtin. */
#define DECLARE_UNALIGNED(type) \
  typedef struct __attribute__ ((packed, may_alias)) { type value; } Unaligned_##type
#define UNALIGNED(space, type, address) (((space Unaligned_##type *) (address))->value)
DECLARE_UNALIGNED (uchar8);
DECLARE_UNALIGNED (ushort8);
DECLARE_UNALIGNED (uint2);
DECLARE_UNALIGNED (uint4);
DECLARE_UNALIGNED (uint8);
DECLARE_UNALIGNED (float8);

#ifdef __clang__
#define CONVERT(type, vector) __builtin_convertvector (vector, type)
#else
#define CONVERT(type, vector) convert_##type (vector)
#endif

/* fmin and fmax would each add two instructions for NaN. These give @b if @a is NaN. */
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

#define TAG 0u

INLINE vfloat
to_float (vuint codes)
{
  return CONVERT (float8, as_vint (codes));
}

INLINE vfloat
doubled (vfloat vector, int second)
{
  return second ? vector.s44556677 : vector.s00112233;
}

INLINE vfloat
slide (vfloat a, vfloat b, int first)
{
  vfloat result;

  EACH (i, LANES) {
    LANE (float, result, i)
        = i + first < LANES ? LANE (float, a, i + first) : LANE (float, b, i + first - LANES);
  }
  return result;
}

INLINE vfloat
fetch_local (local const float *row, int dx)
{
  return UNALIGNED (local const, float8, row + dx);
}

INLINE vuint
fetch (global const uchar *units, int step, int offset, int bytes, uint tag)
{
  uint mask = ~0u >> (32 - 8 * bytes);
  vuint words;

  if (step == 1)
    return CONVERT (uint8, UNALIGNED (global const, uchar8, units));
  if (step == 2)
    return CONVERT (uint8, UNALIGNED (global const, ushort8, units)) >> 8 * offset & mask;

  words = UNALIGNED (global const, uint8, units);
  if (step == 3) {
    words = words.s00123345 >> (vuint) (0, 24, 16, 8, 0, 24, 16, 8)
        | words.s01223455 << (vuint) (0, 8, 16, 24, 0, 8, 16, 24);
  } else if (step == 8) {
    vuint more = UNALIGNED (global const, uint8, units + 32);

    words = offset < 4 ? (vuint) (words.even, more.even) : (vuint) (words.odd, more.odd);
  }
  return words >> offset % 4 * 8 & mask;
}

/* Any alignment will do. With 8, Oclgrind would also miscompute the three-bit remainder. */
#define FETCH_UNITS 1

INLINE vuint
fetch_moved (global const uchar *units, int first, int step, int offset, int bytes, uint tag)
{
  return fetch (units + first * step, step, offset, bytes, tag);
}

/* Stores the part of a vector that is inside its row. */
static __attribute__ ((noinline)) void
put_part (global uchar *units, int step, const uint *low, const uint *high, int room)
{
  for (int byte = 0; byte < room; byte++)
    units[byte] = (byte % step < 4 ? low : high)[byte / step] >> byte % step % 4 * 8;
}

INLINE void
put_vector (global uchar *units, int step, vuint low, vuint high)
{
  if (step == 1) {
    UNALIGNED (global, uchar8, units) = CONVERT (uchar8, low);
  } else if (step == 2) {
    UNALIGNED (global, ushort8, units) = CONVERT (ushort8, low);
  } else if (step == 3) {
    vuint words = low.s01245666 >> (vuint) (0, 8, 16, 0, 8, 16, 0, 0)
        | low.s12356777 << (vuint) (24, 16, 8, 24, 16, 8, 0, 0);

    UNALIGNED (global, uint4, units) = words.lo;
    UNALIGNED (global, uint2, units + 16) = words.s45;
  } else if (step == 4) {
    UNALIGNED (global, uint8, units) = low;
  } else {
    UNALIGNED (global, uint8, units) = ((vuint) (low.lo, high.lo)).s04152637;
    UNALIGNED (global, uint8, units + 32) = ((vuint) (low.hi, high.hi)).s04152637;
  }
}

INLINE void
put (global uchar *units, int step, const vuint *low, const vuint *high, int count, int room)
{
  EACH (k, BLOCK_VECTORS) {
    int start = k * LANES * step;

    if (k < count && (WHOLE || start + LANES * step <= room)) {
      put_vector (units + start, step, low[k], high[k]);
    } else if (k < count) {
      vuint copies[] = { low[k], high[k] };

      put_part (units + start, step, (uint *) &copies[0], (uint *) &copies[1], room - start);
    }
  }
}
