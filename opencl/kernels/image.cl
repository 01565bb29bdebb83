/* Reads the samples of a frame in any format, as codes. Edges replicate. On an interlaced frame an
 * Image is the field that the work-group is in. */

typedef struct {
  global const uchar *pixels;
  global const uchar *table; /* new luma codes for old ones, if has_table */
  int has_table;
  int format; /* a constant index, for the macros of lanes.cl */
  int width, height;
  /* For each component. */
  int offset[4], stride[4], columns[4], last_row[4], allocated_rows[4];
  int fallback[4]; /* bytes back to the other field's row, if this field has no row */
  /* Levels and colour matrix: see ImageArgs in fusion/pass.c. per_x is 1 / x. */
  float black, span, per_span, neutral, chroma_span, per_chroma_span, kr, kg, kb;
  float red_v, green_u, green_v, blue_u, per_red_v, per_blue_u;
  float unused; /* Rusticl keeps a struct with padding in memory */
} Image;

/* The position of a vector's first sample. In a COMPONENT stage it is on that component's grid. */
typedef struct {
  int x, y, component;
} Place;

/* Like clamp, but NaN becomes @low. */
INLINE vfloat
limit (vfloat value, float low, float high)
{
  return lesser_of (greater_of (value, (vfloat) (low)), (vfloat) (high));
}

INLINE int
field_index (void)
{
  return FIELDS > 1 ? get_group_id (2) : 0;
}

/* A field's row as a row of its frame. */
INLINE int
frame_row (int y)
{
  return y * FIELDS + field_index ();
}

INLINE int
rows_in_field (int rows)
{
  return FIELDS > 1 ? (rows + 1 - field_index ()) >> 1 : rows;
}

INLINE Image
make_image (int format, int16 layout, float16 colour)
{
  Image image;

  /* An initializer for the arrays, in braces or left out, can keep the whole Image in memory. */
  image.pixels = image.table = 0;
  image.has_table = 0;
  image.format = format;
  image.width = layout.sc;
  image.height = rows_in_field (layout.sd);
  image.black = colour.s0;
  image.span = colour.s1;
  image.per_span = colour.s2;
  image.neutral = colour.s3;
  image.chroma_span = colour.s4;
  image.per_chroma_span = colour.s5;
  image.kr = colour.s6;
  image.kg = colour.s7;
  image.kb = colour.s8;
  image.red_v = colour.s9;
  image.green_u = colour.sa;
  image.green_v = colour.sb;
  image.blue_u = colour.sc;
  image.per_red_v = colour.sd;
  image.per_blue_u = colour.se;
  image.unused = colour.sf;

  EACH (c, 4) {
    /* Components in one plane read the same layout values, so the compiler merges their loads. */
    int first = PLANE (format, c) == PLANE (format, 0)     ? 0
        : c == 2 && PLANE (format, 2) == PLANE (format, 1) ? 1
                                                           : c;
    int stride = LANE (int, layout, 4 + first);
    int rows = ((layout.sd - 1) >> SUB_Y (format, c)) + 1;

    image.offset[c] = LANE (int, layout, first) + field_index () * stride;
    image.fallback[c] = field_index () == 1 && rows == 1 ? stride : 0;
    image.stride[c] = stride * FIELDS;
    image.columns[c] = ((image.width - 1) >> SUB_X (format, c)) + 1;
    image.last_row[c] = max (rows_in_field (rows) - 1, 0);
    image.allocated_rows[c] = rows_in_field (LANE (int, layout, 8 + first));
  }
  return image;
}

INLINE Image
with_pixels (Image image, global const uchar *pixels)
{
  image.pixels = pixels;
  EACH (c, 4) image.offset[c] -= image.fallback[c];
  return image;
}

/* Several frames of one geometry. */
typedef struct {
  Image image;
  global const uchar *const *pixels;
} Images;

INLINE Image
image_at (Images images, int index)
{
  return with_pixels (images.image, images.pixels[index]);
}

INLINE uint
address_of (Image image, int c, int x, int y)
{
  return image.offset[c] + y * image.stride[c] + x * STEP (image.format, c);
}

INLINE int
row_inside (Image image, int c, int y)
{
  return min (max (y, 0), image.last_row[c]);
}

INLINE uint
entry_of (global const uchar *table, int format, uint code)
{
  return SAMPLE_BYTES (format) == 1 ? table[code] : ((global const ushort *) table)[code];
}

INLINE vuint
look_up (global const uchar *table, int format, vuint codes)
{
  EACH (i, LANES) LANE (uint, codes, i) = entry_of (table, format, LANE (uint, codes, i));
  return codes;
}

INLINE vuint
swap_bytes (vuint words)
{
  /* Written with shifts, it becomes a vector byte swap, which Oclgrind gets wrong. */
  return (words & 0xffff) * 0x10001 >> 8 & 0xffff;
}

INLINE vuint
codes_of (int format, vuint samples)
{
  return (IS_BIG_ENDIAN (format) ? swap_bytes (samples) : samples) >> SHIFT (format) & TOP (format);
}

INLINE int
is_mapped (Image image, int c)
{
  return SOURCE_HAS_TABLE && image.has_table && c == 0;
}

/* Whether samples are codes as they stand, so that they can get their TAG as they are fetched. */
INLINE int
is_plain (Image image, int c)
{
  return DEPTH (image.format) == 8 * SAMPLE_BYTES (image.format) && !IS_BIG_ENDIAN (image.format)
      && !is_mapped (image, c);
}

INLINE vfloat
decode (Image image, int c, vuint samples)
{
  vuint codes = SAMPLE_BYTES (image.format) == 1 ? samples : codes_of (image.format, samples);

  if (IS_FLOAT (image.format))
    return as_vfloat (samples);
  if (is_plain (image, c))
    return to_float (samples);
  return to_float ((is_mapped (image, c) ? look_up (image.table, image.format, codes) : codes) | TAG);
}

INLINE uint
fetch_one (Image image, int c, int x, int y)
{
  global const uchar *at
      = image.pixels + address_of (image, c, x, row_inside (image, c, y)) + OFFSET (image.format, c);
  int bytes = SAMPLE_BYTES (image.format);
  uint tag = is_plain (image, c) ? TAG : 0;

  return (bytes == 1 ? *at : bytes == 2 ? *(global const ushort *) at : *(global const uint *) at)
      | tag;
}

INLINE vuint
fetch_vector (Image image, int c, int x, int y)
{
  return fetch (image.pixels + address_of (image, c, x, row_inside (image, c, y)),
      STEP (image.format, c), OFFSET (image.format, c), SAMPLE_BYTES (image.format),
      is_plain (image, c) ? TAG : 0);
}

/* One sample from anywhere. */
INLINE float
sample_one (Image image, int c, int x, int y)
{
  return decode (image, c, (vuint) (fetch_one (image, c, min (max (x, 0), image.columns[c] - 1), y)))
      .s0;
}

/* One sample from anywhere in row @y, for each lane. */
INLINE vfloat
sample_each (Image image, int c, vint x, int y)
{
  vuint samples;

  /* Oclgrind gets min and max of a vector and a scalar wrong. */
  x = min (max (x, (vint) (0)), (vint) (image.columns[c] - 1));
  EACH (i, LANES) LANE (uint, samples, i) = fetch_one (image, c, LANE (int, x, i), y);
  return decode (image, c, samples);
}

/* The fastest read. @x is a multiple of LANES, in a block that starts inside the image. */
INLINE vfloat
sample (Image image, int c, int x, int y)
{
  vuint samples = fetch_vector (image, c, x, y);
  int columns = image.columns[c];

  if (!WHOLE)
    samples = x + LANE_INDEX < columns ? samples : (vuint) (fetch_one (image, c, columns - 1, y));
  return decode (image, c, samples);
}

/* The same, moved by a constant @dx of -1, 0 or 1. */
INLINE vfloat
sample_near (Image image, int c, int x, int y, int dx)
{
  if (UNALIGNED_IS_FAST && !is_mapped (image, c) && x > 0 && x + LANES < image.columns[c])
    return decode (image, c, fetch_vector (image, c, x + dx, y));
  if (dx < 0)
    return slide ((vfloat) (sample_one (image, c, x - 1, y)), sample (image, c, x, y), LANES - 1);
  if (dx > 0)
    return slide (sample (image, c, x, y), (vfloat) (sample_one (image, c, x + LANES, y)), 1);
  return sample (image, c, x, y);
}

/* LANES samples from any @x on. */
INLINE vfloat
sample_at (Image image, int c, int x, int y)
{
  int format = image.format;

  if (x < 0 || x + LANES > image.columns[c])
    return sample_each (image, c, x + LANE_INDEX, y);
  return decode (image, c,
      fetch_moved (image.pixels + address_of (image, c, x & -FETCH_UNITS, row_inside (image, c, y)),
          x & (FETCH_UNITS - 1), STEP (format, c), OFFSET (format, c), SAMPLE_BYTES (format),
          is_plain (image, c) ? TAG : 0));
}
