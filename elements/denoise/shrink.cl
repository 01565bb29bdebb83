/* Slides an 8 by 8 DCT over a plane in steps of 2, scales down the coefficients that are mostly noise, and adds
 * the blocks back, each weighted by how little noise it has kept.
 *
 * A work-group walks down a band that is SLICES slices wide, and a slice is STEP columns. The
 * blocks of one row share their columns, so the vertical transforms are done once for each column,
 * and only the horizontal ones for each block. Sums stay with the work-item that has their columns,
 * so nothing is added in memory. */

#define SLICES 64 /* as in shrink.c */
#define STEP 2

/* Each slice `slice` of this work-item, which is its `own`th. */
#define OWN_SLICES (SLICES / ITEMS)
#define EACH_SLICE(own, slice)                                                                  \
  _Pragma ("nounroll") for (int own = 0, slice = ITEMS > 1 ? get_local_id (0) : 0;               \
                            own < OWN_SLICES; own++, slice += ITEMS)

/* sin (pi (i + 1) / 9) */
#define WINDOW ((float8) (0.342020f, 0.642788f, 0.866025f, 0.984808f, 0.984808f, 0.866025f, 0.642788f, 0.342020f))

/* Local memory has rows of a float8 for each slice. A GPU keeps their halves apart, so that
 * neighbouring work-items meet in no bank. */
#if GPU_SHAPE
typedef local float4 *Shared;
#define DECLARE_SHARED(name, rows) local float4 name[2 * (rows) * SLICES]

INLINE float8
get_shared (Shared shared, int row, int slice)
{
  return (float8) (shared[2 * row * SLICES + slice], shared[(2 * row + 1) * SLICES + slice]);
}

INLINE void
put_shared (Shared shared, int row, int slice, float8 values)
{
  shared[2 * row * SLICES + slice] = values.lo;
  shared[(2 * row + 1) * SLICES + slice] = values.hi;
}
#else
typedef local float8 *Shared;
#define DECLARE_SHARED(name, rows) local float8 name[(rows) * SLICES]
#define get_shared(shared, row, slice) (shared)[(row) * SLICES + (slice)]
#define put_shared(shared, row, slice, values) ((shared)[(row) * SLICES + (slice)] = (values))
#endif

typedef struct {
  int has_guide; /* a constant */
  Component component;
  global const float *samples, *guide, *variances;
  Plane map;
  global const Noise *noise;
  float factor;  /* of the noise's variance */
  int is_detail; /* its mean is shrunk too, and it is added to the result */
  int band_rows;
  global float *result;
} Job;

INLINE int
mirror (int position, int size)
{
  return within (position < 0 ? -1 - position : min (position, 2 * size - 1 - position), size);
}

INLINE float
get_block_variance (const Job *job, int x, int y)
{
  float sum = 0;

  EACH (j, 2) EACH (i, 2) {
    sum += job->variances[cell_of (
        job->map, job->component, max (x + 2 + 4 * i, 0), max (y + 2 + 4 * j, 0))];
  }
  return GREATER (0.25f * sum, 1e-4f);
}

/* The coefficients of the block that starts at @slice, from the columns that begin at row @first. */
INLINE void
read_block (Shared columns, int first, int slice, float8 *block)
{
  EACH (i, 8) block[i] = get_shared (columns, first + i % STEP, slice + i / STEP);
  transform_rows (block);
}

/* Leaves the block's weighted columns in @blocks, and returns its weight. */
INLINE float
shrink_block (const Job *job, Shared columns, Shared blocks, int slice, float variance)
{
  float8 block[8], guide[8], squares = 0, window = WINDOW;
  float scale = job->factor * variance, weight;

  if (job->has_guide)
    read_block (columns, STEP, slice, guide);
  read_block (columns, 0, slice, block);
  EACH (u, 8) {
    float8 noise = scale * job->noise[job->component.index].spectrum[u], gain;

    if (job->has_guide)
      gain = guide[u] * guide[u] * RECIP (guide[u] * guide[u] + noise);
    else
      gain = block[u] * block[u] > noise ? (float8) (1) : (float8) (0);
    if (u == 0 && !job->is_detail)
      gain.s0 = 1;
    block[u] *= gain;
    squares += gain * gain;
  }
  weight = RECIP (variance * GREATER (sum_of (squares), 1.0f));
  invert_rows (block);
  EACH (i, 8) put_shared (blocks, i, slice, weight * LANE (float, window, i) * block[i]);
  return weight;
}

/* The sums for the eight rows of one column that the current blocks cover. */
typedef struct {
  float8 values, weights;
} Sums;

/* Adds what the blocks have for @column of @slice. */
INLINE void
gather_column (Sums *sums, Shared blocks, local const float *weights, int slice, int column)
{
  float8 coefficients = 0, rows[2] = { 0, 0 }, window = WINDOW;
  float weight = 0;

  EACH (i, 8) if (i % STEP == column) {
    coefficients += get_shared (blocks, i, slice - i / STEP);
    weight += weights[slice - i / STEP] * LANE (float, window, i);
  }
  EACH (v, 8) rows[v & 1] += LANE (float, coefficients, v) * (basis_of_frequency (v) * window);
  sums->values += rows[0] + rows[1];
  sums->weights += weight * window;
}

/* Writes the first STEP rows of @sums, which no later block reaches, and moves the others up. */
INLINE void
finish_rows (const Job *job, Sums *sums, int x, int y, int top)
{
  Plane plane = job->component.plane;
  float2 means = sums->values.s01 * RECIP (sums->weights.s01);

  EACH (row, STEP) if (y >= top && x < plane.width && y + row < plane.height) {
    global float *to = job->result + index_of (plane, x, y + row);

    *to = LANE (float, means, row) + (job->is_detail ? *to : 0);
  }
  sums->values = (float8) (sums->values.s23, sums->values.hi, 0, 0);
  sums->weights = (float8) (sums->weights.s23, sums->weights.hi, 0, 0);
}

INLINE void
shrink_band (const Job *job, Shared columns, Shared blocks, local float *weights)
{
  Plane plane = job->component.plane;
  /* A block reaches this many slices past its first, so as many at each side are incomplete. */
  const int overlap = 8 / STEP - 1;
  int left = (get_group_id (0) * (SLICES - 2 * overlap) - overlap) * STEP;
  int top = get_group_id (1) * job->band_rows, bottom = min (top + job->band_rows, plane.height);
  Sums sums[OWN_SLICES][STEP];

  EACH_SLICE (own, slice) EACH (i, STEP) sums[own][i] = (Sums){ (float8) (0), (float8) (0) };
  _Pragma ("nounroll") for (int y = top - overlap * STEP; y < bottom; y += STEP) {
    int rows[8];

    EACH (row, 8) rows[row] = index_of (plane, 0, mirror (y + row, plane.height));
    EACH_SLICE (own, slice) if (left + slice * STEP < plane.width + 8) {
      EACH (i, STEP) {
        int x = mirror (left + slice * STEP + i, plane.width);

        put_shared (columns, i, slice, transform_column (job->samples, rows, x));
        if (job->has_guide)
          put_shared (columns, STEP + i, slice, transform_column (job->guide, rows, x));
      }
    }
    SHARE ();
    EACH_SLICE (own, slice) if (slice < SLICES - overlap && left + slice * STEP < plane.width) {
      weights[slice] = shrink_block (
          job, columns, blocks, slice, get_block_variance (job, left + slice * STEP, y));
    }
    SHARE ();
    EACH_SLICE (own, slice) {
      if (slice < overlap || slice >= SLICES - overlap || left + slice * STEP >= plane.width)
        continue;
      EACH (i, STEP) {
        gather_column (&sums[own][i], blocks, weights, slice, i);
        finish_rows (job, &sums[own][i], left + slice * STEP + i, y, top);
      }
    }
  }
}

#define SHRINK_KERNEL(name, has_guide)                                                           \
  KERNEL name (Component component, global const float *samples, global const float *guide,      \
      global const float *variances, Plane map, global const Noise *noise, float factor,         \
      int is_detail, int band_rows, global float *result)                                        \
  {                                                                                              \
    DECLARE_SHARED (columns, 2 * STEP);                                                          \
    DECLARE_SHARED (blocks, 8);                                                                  \
    local float weights[SLICES];                                                                 \
    Job job = { has_guide, component, samples, guide, variances, map, noise, factor,             \
      is_detail, band_rows, result };                                                            \
                                                                                                 \
    shrink_band (&job, columns, blocks, weights);                                                \
  }

SHRINK_KERNEL (denoise_threshold, 0)
SHRINK_KERNEL (denoise_wiener, 1)
