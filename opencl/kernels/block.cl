/* A block is what a work-item carries through the steps of a pass: BLOCK_ROWS rows of
 * BLOCK_VECTORS vectors of pixels, as rounded codes. A subsampled component uses only the first of
 * its rows and vectors. */

#define BLOCK_WIDTH (BLOCK_VECTORS * LANES)

/* One component of a block. */
typedef vfloat Patch[BLOCK_ROWS][BLOCK_VECTORS];

typedef struct {
  int x, y;
  Patch codes[4];
} Block;

INLINE Place
tile_origin (void)
{
  return (Place){ get_group_id (0) * TILE_WIDTH, get_group_id (1) * TILE_HEIGHT, 0 };
}

/* Steps @variable through this work-item's blocks along one @axis of the tile. */
#define ALONG(variable, axis, origin, tile_size, group_size, block_size, size)                  \
  _Pragma ("nounroll") for (int nth##axis = 0;                                                 \
                            nth##axis < (tile_size) / ((group_size) * (block_size))            \
                            && (variable = (origin) + (block_size) * (nth##axis * (group_size) \
                                    + ((group_size) > 1 ? (int) get_local_id (axis) : 0)))      \
                                < (size);                                                       \
                            nth##axis++)

/* The blocks of this work-item that start inside @image. */
#define EACH_BLOCK(block, image)                                                           \
  Block block;                                                                             \
  ALONG (block.y, 1, tile_origin ().y, TILE_HEIGHT, GROUP_HEIGHT, BLOCK_ROWS, image.height) \
  ALONG (block.x, 0, tile_origin ().x, TILE_WIDTH, GROUP_WIDTH, BLOCK_WIDTH, image.width)

/* The vectors of component @c, at row @r and column @k of its patch. */
#define EACH_VECTOR(image, c, r, k) \
  EACH (r, BLOCK_ROWS) EACH (k, BLOCK_VECTORS) if (HAS_VECTOR (image, c, r, k))
#define UNROLL_VECTORS(image, c, r, k, body) \
  UNROLL (r, BLOCK_ROWS, UNROLL (k, BLOCK_VECTORS, if (HAS_VECTOR (image, c, r, k)) body))
#define HAS_VECTOR(image, c, r, k) \
  (r < BLOCK_ROWS >> SUB_Y ((image).format, c) && k < BLOCK_VECTORS >> SUB_X ((image).format, c))

/* The place of row @r and vector @k of component @c. Rows past the bottom repeat the last one, so
 * that a mean over them replicates the edge. */
INLINE Place
place_of (const Block *block, Image image, int c, int r, int k)
{
  int sub_y = SUB_Y (image.format, c), y = block->y + (r << sub_y);

  return (Place){ (block->x >> SUB_X (image.format, c)) + k * LANES,
    (WHOLE ? y : min (y, image.height - 1)) >> sub_y, c };
}

#define LOAD_BLOCK(image)                                             \
  EACH (c, 4) if (c < COMPONENTS (image.format))                      \
  EACH_VECTOR (image, c, r, k) {                                      \
    Place from = place_of (&block, image, c, r, k);                   \
    block.codes[c][r][k] = sample (image, c, from.x, from.y);         \
  }

INLINE vfloat
round_codes (Image image, vfloat codes)
{
  return IS_FLOAT (image.format) ? codes : nearest (limit (codes, 0, TOP (image.format)));
}

INLINE void
map_luma (Block *block, Image image, global const uchar *table)
{
  EACH_VECTOR (image, 0, r, k) {
    vuint codes = as_vuint (block->codes[0][r][k] + ROUNDER) & TOP (image.format);

    block->codes[0][r][k] = to_float (look_up (table, image.format, codes) | TAG);
  }
}

/* The @chroma of the pixels of row @r and vector @k, by repeating its samples. */
INLINE vfloat
upsample_chroma (Patch chroma, Image image, int r, int k)
{
  int sub_x = SUB_X (image.format, 1);
  vfloat vector = chroma[r >> SUB_Y (image.format, 1)][k >> sub_x];

  if (sub_x > 1)
    vector = doubled (vector, k & 2);
  return sub_x > 0 ? doubled (vector, k & 1) : vector;
}

INLINE vfloat
alternate (vfloat a, vfloat b, int odd)
{
  return odd ? (vfloat) (a.odd, b.odd) : (vfloat) (a.even, b.even);
}

/* For each lane, pixel @phase of the 2^@sub_x that its chroma sample covers. */
INLINE vfloat
pixels_in_phase (const vfloat *row, int sub_x, int phase)
{
  if (sub_x == 0)
    return row[0];
  if (sub_x == 1)
    return alternate (row[0], row[1], phase);
  return alternate (alternate (row[0], row[1], phase & 1), alternate (row[2], row[3], phase & 1),
      phase >> 1);
}

/* The mean of the @pixels under each chroma sample of row @r and vector @k. Opposite pixels are added
 * first, so that a block gives the very same sum however it is flipped or turned. */
INLINE vfloat
downsample_mean (const Block *block, Patch pixels, Image image, int r, int k)
{
  int sub_x = SUB_X (image.format, 1), sub_y = SUB_Y (image.format, 1);
  int count = 1 << (sub_x + sub_y);
  vint first_x = block->x + ((k * LANES + LANE_INDEX) << sub_x);
  vfloat each[4];

  EACH (i, 4) if (i < count) {
    int phase = i & ((1 << sub_x) - 1);

    each[i] = pixels_in_phase (&pixels[(r << sub_y) + (i >> sub_x)][k << sub_x], sub_x, phase);
    if (!WHOLE && phase > 0)
      each[i] = first_x + phase < image.width ? each[i] : each[i - 1];
  }
  if (count == 4)
    return ((each[0] + each[3]) + (each[1] + each[2])) * 0.25f;
  return count == 2 ? (each[0] + each[1]) * 0.5f : each[0];
}
