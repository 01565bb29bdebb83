/* Memory access and lane shuffles for a GPU: four lanes in registers, and aligned words. */

#define LANE_INDEX ((vint) (0, 1, 2, 3))
#define SHARE_TILE() barrier (CLK_LOCAL_MEM_FENCE)
#define UNALIGNED_IS_FAST 0
#define NATIVE_IS_FAST 1

/* As in cpu.cl, @b must not be NaN, and is the result if @a is. */
#define lesser_of fmin
#define greater_of fmax

/* An integer-to-float conversion takes as long as eight additions. A code with these bits set reads
 * as the float ROUNDER + code, so one subtraction converts it. */
#define TAG as_uint (ROUNDER)

INLINE vfloat
to_float (vuint tagged_codes)
{
  return as_vfloat (tagged_codes) - ROUNDER;
}

/* The @bytes bytes of @word from byte @first on, under the upper half of @tag. */
INLINE uint
extract (uint word, int first, int bytes, uint tag)
{
  if (bytes == 4)
    return word;
#ifdef __NV_CL_C_VERSION
  /* One instruction, for which the compiler would use three. */
  uint selector = bytes == 1 ? 0x7640 + first : 0x7610 + 0x11 * first;

  __asm__ ("prmt.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(word), "r"(tag), "r"(selector));
  return word;
#else
  return (word >> 8 * first & (bytes == 1 ? 0xff : 0xffff)) | tag;
#endif
}

/* Each lane of the first or the second half of @vector, twice. */
INLINE vfloat
doubled (vfloat vector, int second)
{
  return second ? vector.s2233 : vector.s0011;
}

/* The lanes of @a and then @b, from lane @first on. */
INLINE vfloat
slide (vfloat a, vfloat b, int first)
{
  return first == 0 ? a
      : first == 1  ? (vfloat) (a.s123, b.s0)
      : first == 2  ? (vfloat) (a.s23, b.s01)
                    : (vfloat) (a.s3, b.s012);
}

INLINE vfloat
fetch_local (local const float *row, int dx)
{
  local const vfloat *vectors = (local const vfloat *) row + (dx >> 2);

  return slide (vectors[0], vectors[(dx & 3) != 0], dx & 3);
}

/* Loads the @step words of a vector of units of @step bytes. Here and in put (), vstore and vload
 * would keep the words in memory on Rusticl. */
INLINE void
load_words (uint *words, global const uchar *units, int step)
{
  global const uint *from = (global const uint *) units;

  if (WHOLE && step % 4 == 0) {
    EACH (i, 2) if (4 * i < step) {
      uint4 four = ((global const uint4 *) from)[i];

      EACH (j, 4) words[4 * i + j] = LANE (uint, four, j);
    }
  } else if (WHOLE && step == 2) {
    uint2 two = *(global const uint2 *) from;

    EACH (j, 2) words[j] = LANE (uint, two, j);
  } else {
    EACH (i, 8) if (i < step) words[i] = from[i];
  }
}

INLINE vuint
extract_samples (const uint *words, int step, int offset, int bytes, uint tag)
{
  vuint samples;

  EACH (i, LANES) {
    int byte = i * step + offset;

    LANE (uint, samples, i) = extract (words[byte / 4], byte % 4, bytes, tag);
  }
  return samples;
}

/* Returns, with @tag, the samples of @bytes at @offset in units of @step bytes (see store.cl). */
INLINE vuint
fetch (global const uchar *units, int step, int offset, int bytes, uint tag)
{
  uint words[8];

  load_words (words, units, step);
  return extract_samples (words, step, offset, bytes, tag);
}

/* A fetch starts at a multiple of this many units. */
#define FETCH_UNITS LANES

/* Like fetch, from unit @first on, which is below LANES. Two aligned loads and a shift in registers
 * take the place of a load for each lane. */
INLINE vuint
fetch_moved (global const uchar *units, int first, int step, int offset, int bytes, uint tag)
{
  uint words[2 * 8 + 1];

  EACH (i, 2 * 8 + 1) words[i] = 0;
  load_words (words, units, step);
  load_words (words + step, units + LANES * step, step);
  if (step == 1)
    words[0] = upsample (words[1], words[0]) >> 8 * first;
  else EACH (bit, 2) EACH (i, 2 * 8) {
    int moved = (2 >> bit) * step, from = i + moved / 4, bits = moved % 4 * 8;

    if (from < 2 * step) {
      /* Two 32-bit shifts would become a funnel shift, which Oclgrind lacks. */
      uint shifted = bits ? (uint) (upsample (words[from + 1], words[from]) >> bits) : words[from];

      words[i] = first & 2 >> bit ? shifted : words[i];
    }
  }
  return extract_samples (words, step, offset, bytes, tag);
}

/* Stores @count vectors of units of @step bytes, but no more than @room bytes. The second four
 * bytes of each unit are in @high. */
INLINE void
put (global uchar *units, int step, const vuint *low, const vuint *high, int count, int room)
{
  global uint *to = (global uint *) units;
  int length = count * step;
  uint words[8 * BLOCK_VECTORS];

  EACH (i, 8 * BLOCK_VECTORS) words[i] = 0;
  EACH (k, BLOCK_VECTORS) EACH (i, LANES) {
    int byte = (k * LANES + i) * step, word = byte / 4, used = byte % 4;

    if (k >= count)
      continue;
    words[word] += LANE (uint, low[k], i) << 8 * used;
    if (step == 8)
      words[word + 1] = LANE (uint, high[k], i);
    else if (used + step > 4)
      words[word + 1] |= LANE (uint, low[k], i) >> (32 - 8 * used);
  }

  if (WHOLE && length % 4 == 0) {
    EACH (i, 2 * BLOCK_VECTORS) if (4 * i < length)
      ((global uint4 *) to)[i]
          = (uint4) (words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3]);
  } else if (WHOLE && length % 2 == 0) {
    EACH (i, 4 * BLOCK_VECTORS) if (2 * i < length)
      ((global uint2 *) to)[i] = (uint2) (words[2 * i], words[2 * i + 1]);
  } else {
    EACH (i, 8 * BLOCK_VECTORS) if (i < length && (WHOLE || 4 * i < room)) to[i] = words[i];
  }
}
