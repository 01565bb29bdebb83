/* What cldenoise's kernels share: their arguments, and the orthonormal 8 by 8 DCT.
 *
 * A block is eight float8, one for each column or horizontal frequency, whose lanes are the rows or
 * vertical frequencies. So the DCT along a row is the same steps in every lane. */

/* Contraction is safe here: these kernels are never fused, so they always compile the same way. */
#pragma OPENCL FP_CONTRACT ON

#define EACH_IN_ROW(x, y, plane) \
  for (int y = get_global_id (1), once = 1; once; once = 0) EACH_SHARE (x, (plane).width, 1)

#if GPU_SHAPE
#define RECIP(value) native_recip (value)
#else
#define RECIP(value) (1 / (value))
#endif

/* The same as DenoiseComponent in denoise.h. */
typedef struct {
  Plane plane;
  int index, sub_x, sub_y;
} Component;

/* The noise of one plane, as variances. Its size is NOISE_BYTES of noise.c. */
typedef struct {
  float8 spectrum[8]; /* of each coefficient */
  float variance;     /* of a sample */
  float coarse;       /* of the lowest frequencies */

  /* What was measured so far, and in how many frames. */
  float white, frames;
  float8 temporal[8];
} Noise;

/* Keeps quotients finite where there is no noise. It is far under a 16-bit code. */
#define LEAST_VARIANCE 1e-8f

INLINE float
sum_of (float8 values)
{
  float4 halves = values.lo + values.hi;

  return (halves.s0 + halves.s2) + (halves.s1 + halves.s3);
}

/* Like fmax, but in one instruction on a CPU. */
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* The index of the cell that has sample (@x, @y) of @component. */
INLINE int
cell_of (Plane map, Component component, int x, int y)
{
  return index_of (map, min (x << component.sub_x >> 1, map.width - 1),
      min (y << component.sub_y >> 1, map.height - 1));
}

/* cos (n pi / 16) / 2 */
#define C1 0.49039264f
#define C2 0.46193977f
#define C3 0.41573481f
#define C4 0.35355339f
#define C5 0.27778512f
#define C6 0.19134172f
#define C7 0.09754516f

/* The coefficients of a column that is 1 in @row and 0 elsewhere. */
INLINE float8
basis_of_row (int row)
{
  int upper = row < 4 ? row : 7 - row;
  float8 basis = upper == 0 ? (float8) (C4, C1, C2, C3, C4, C5, C6, C7)
      : upper == 1          ? (float8) (C4, C3, C6, -C7, -C4, -C1, -C2, -C5)
      : upper == 2          ? (float8) (C4, C5, -C6, -C1, -C4, C7, C2, C3)
                            : (float8) (C4, C7, -C2, -C5, C4, C3, -C6, -C1);

  return row < 4 ? basis : basis * (float8) (1, -1, 1, -1, 1, -1, 1, -1);
}

/* The column whose only coefficient is a 1 at @frequency. */
INLINE float8
basis_of_frequency (int frequency)
{
  float8 column;

  EACH (row, 8) {
    float8 basis = basis_of_row (row);

    LANE (float, column, row) = LANE (float, basis, frequency);
  }
  return column;
}

/* The DCT of the samples at @column in eight @rows, which are indices. */
INLINE float8
transform_column (global const float *samples, const int *rows, int column)
{
  float8 sums[2] = { 0, 0 };

  EACH (row, 8) sums[row & 1] += samples[rows[row] + column] * basis_of_row (row);
  return sums[0] + sums[1];
}

INLINE void
transform_rows (float8 *block)
{
  float8 even[4], odd[4], outer, inner;

  EACH (i, 4) {
    even[i] = block[i] + block[7 - i];
    odd[i] = block[i] - block[7 - i];
  }
  outer = even[0] + even[3];
  inner = even[1] + even[2];
  block[0] = C4 * (outer + inner);
  block[4] = C4 * (outer - inner);
  outer = even[0] - even[3];
  inner = even[1] - even[2];
  block[2] = C2 * outer + C6 * inner;
  block[6] = C6 * outer - C2 * inner;
  block[1] = C1 * odd[0] + C3 * odd[1] + C5 * odd[2] + C7 * odd[3];
  block[3] = C3 * odd[0] - C7 * odd[1] - C1 * odd[2] - C5 * odd[3];
  block[5] = C5 * odd[0] - C1 * odd[1] + C7 * odd[2] + C3 * odd[3];
  block[7] = C7 * odd[0] - C5 * odd[1] + C3 * odd[2] - C1 * odd[3];
}

INLINE void
invert_rows (float8 *block)
{
  float8 outer = C4 * (block[0] + block[4]), inner = C4 * (block[0] - block[4]);
  float8 wide = C2 * block[2] + C6 * block[6], narrow = C6 * block[2] - C2 * block[6];
  float8 even[4] = { outer + wide, inner + narrow, inner - narrow, outer - wide };
  float8 odd[4] = {
    C1 * block[1] + C3 * block[3] + C5 * block[5] + C7 * block[7],
    C3 * block[1] - C7 * block[3] - C1 * block[5] - C5 * block[7],
    C5 * block[1] - C1 * block[3] + C7 * block[5] + C3 * block[7],
    C7 * block[1] - C5 * block[3] + C3 * block[5] - C1 * block[7],
  };

  EACH (i, 4) {
    block[i] = even[i] + odd[i];
    block[7 - i] = even[i] - odd[i];
  }
}
