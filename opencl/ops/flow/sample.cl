/* Reads flows, and planes at any position, for LANES pixels of a row. It follows ops/plane.cl, with
 * LANES of 1 or 8. Positions are in samples, whose centres are whole numbers. Edges replicate. */

#if LANES == 1
#define to_vfloat(value) ((float) (value))
#define to_vint(value) ((int) (value))
#else
#define to_vfloat(value) CONVERT (float, value)
#define to_vint(value) CONVERT (int, value)
#endif

typedef struct {
  vfloat x, y;
} Point;

/* The same as OclFlowExtent in warp.h. */
typedef struct {
  int offset, stride, width, height;
  int sub_x, sub_y;
  float scale_x, scale_y;
} Flow;

/* Like clamp, but NaN becomes @low. */
INLINE vfloat
clip (vfloat value, float low, float high)
{
  value = value > low ? value : (vfloat) (low);
  return value < high ? value : (vfloat) (high);
}

INLINE vint
clip_index (vint index, int size)
{
  index = index > 0 ? index : (vint) (0);
  return index < size ? index : (vint) (size - 1);
}

/* Stores a vector at (@x, @y) of a plane of floats, but not the lanes past its width. */
INLINE void
write_floats (global float *samples, Plane plane, int x, int y, vfloat values)
{
  global float *at = samples + index_of (plane, x, y);

  if (x + LANES <= plane.width)
    AT (global, vfloat, at) = values;
  else
    for (int i = 0; i < plane.width - x; i++)
      at[i] = LANE (float, values, i);
}

/* The vectors at whole pixels, as they are stored. */
INLINE Point
gather_flow (global const float2 *vectors, Flow flow, vint x, vint y)
{
  vint index = flow.offset + clip_index (y, flow.height) * flow.stride + clip_index (x, flow.width);
#if LANES == 1
  float2 pairs = vectors[index];
#else
#define PAIR(i) vectors[index.s##i]
  float16 pairs
      = (float16) (PAIR (0), PAIR (1), PAIR (2), PAIR (3), PAIR (4), PAIR (5), PAIR (6), PAIR (7));
#undef PAIR
#endif
  return (Point){ pairs.even, pairs.odd };
}

/* The flow of the samples from (@x, @y) on, in samples of their plane. For a subsampled one it is
 * the mean of the first and the last pixel that it covers. */
INLINE Point
read_flow (global const float2 *vectors, Flow flow, int x, int y)
{
  vint columns = (x + lane_index ()) << flow.sub_x, rows = y << flow.sub_y;
  Point first = gather_flow (vectors, flow, columns, rows), last = first;

  if (flow.sub_x + flow.sub_y > 0)
    last = gather_flow (
        vectors, flow, columns + ((1 << flow.sub_x) - 1), rows + ((1 << flow.sub_y) - 1));
  return (Point){ 0.5f * flow.scale_x * (first.x + last.x), 0.5f * flow.scale_y * (first.y + last.y) };
}

/* Where the flow takes the samples from (@x, @y) on. */
INLINE Point
follow_flow (global const float2 *vectors, Flow flow, int x, int y)
{
  Point step = read_flow (vectors, flow, x, y);

  return (Point){ to_vfloat (x + lane_index ()) + step.x, y + step.y };
}

INLINE vint
lands_inside (Plane plane, Point at)
{
  return at.x >= -0.5f && at.x <= plane.width - 0.5f && at.y >= -0.5f && at.y <= plane.height - 0.5f;
}

/* A position as the sample at or before it, and the fractions past that. */
typedef struct {
  vint x, y;
  vfloat across, down;
} Spot;

INLINE Spot
locate (Point at, int width, int height)
{
  vfloat x = clip (at.x, 0, width - 1), y = clip (at.y, 0, height - 1);
  vint column = to_vint (x), row = to_vint (y);

  return (Spot){ column, row, x - to_vfloat (column), y - to_vfloat (row) };
}

/* The flow between pixels, bilinearly, in the same units as read_flow (). @at is in luma's. */
INLINE Point
sample_flow (global const float2 *vectors, Flow flow, Point at)
{
  Spot spot = locate (at, flow.width, flow.height);
  Point sum = { 0, 0 };

  EACH (j, 2) EACH (i, 2) {
    Point corner = gather_flow (vectors, flow, spot.x + i, spot.y + j);
    vfloat weight = (i ? spot.across : 1 - spot.across) * (j ? spot.down : 1 - spot.down);

    sum = (Point){ sum.x + weight * corner.x, sum.y + weight * corner.y };
  }
  return (Point){ flow.scale_x * sum.x, flow.scale_y * sum.y };
}

/* A plane whose samples are uchar, ushort or float. */
typedef struct {
  global const uchar *bytes;
  int sample_bytes;
  Plane plane;
} Source;

#define SOURCE(samples, plane) ((Source){ (global const uchar *) (samples), sizeof *(samples), plane })

INLINE float
read_one (global const uchar *bytes, int sample_bytes, int index)
{
  return sample_bytes == 1 ? (float) bytes[index]
      : sample_bytes == 2  ? (float) ((global const ushort *) bytes)[index]
                           : ((global const float *) bytes)[index];
}

#if LANES > 1
DECLARE_UNALIGNED (uint);
DECLARE_UNALIGNED (uint2);

static __attribute__ ((noinline)) void
gather_across_edge (global const uchar *bytes, int sample_bytes, int width, const int *rows,
    const int *columns, float *taps)
{
  for (int i = 0; i < 4 * LANES; i++) {
    taps[i] = read_one (
        bytes, sample_bytes, rows[i % LANES] + within (columns[i % LANES] + i / LANES, width));
  }
}

/* Loads four consecutive samples for each lane, and transposes them into four vectors. */
INLINE void
gather_inside (Source source, vint index, vfloat *taps)
{
#define FOUR(type, i) AT (global const, type, source.bytes + index.s##i * source.sample_bytes)
#define ALL(type) \
  FOUR (type, 0), FOUR (type, 1), FOUR (type, 2), FOUR (type, 3), FOUR (type, 4), FOUR (type, 5), \
      FOUR (type, 6), FOUR (type, 7)
  if (source.sample_bytes == 1) {
    uint8 words = (uint8) (ALL (uint));

    EACH (i, 4) taps[i] = to_vfloat (as_int8 (words >> 8 * i & 0xff));
  } else if (source.sample_bytes == 2) {
    uint16 words = (uint16) (ALL (uint2));

    EACH (i, 4) taps[i] = to_vfloat (as_int8 ((i < 2 ? words.even : words.odd) >> i % 2 * 16 & 0xffff));
  } else {
    float16 first = (float16) (FOUR (float4, 0), FOUR (float4, 4), FOUR (float4, 1), FOUR (float4, 5));
    float16 last = (float16) (FOUR (float4, 2), FOUR (float4, 6), FOUR (float4, 3), FOUR (float4, 7));
    float16 low = (float16) (first.s08194c5d, last.s08194c5d);
    float16 high = (float16) (first.s2a3b6e7f, last.s2a3b6e7f);

    taps[0] = low.s018945cd;
    taps[1] = low.s23ab67ef;
    taps[2] = high.s018945cd;
    taps[3] = high.s23ab67ef;
  }
#undef ALL
#undef FOUR
}

/* Whether any lane of a comparison's result is set. PoCL's any () is a loop. */
INLINE int
any_lane (vint mask)
{
  long4 words = as_long4 (mask);

  return (words.s0 | words.s1 | words.s2 | words.s3) != 0;
}
#else
#define any_lane(mask) (mask)
#endif

/* The four samples from (@x, @y) on, for each lane. */
INLINE void
gather_four (Source source, vint x, vint y, vfloat *taps)
{
  vint rows = source.plane.offset + clip_index (y, source.plane.height) * source.plane.stride;

#if LANES == 1
  EACH (i, 4) {
    taps[i] = read_one (source.bytes, source.sample_bytes, rows + within (x + i, source.plane.width));
  }
#else
  if (any_lane (x < 0 || x + 4 > source.plane.width)) {
    vint copies[2] = { rows, x }; /* so that only this branch needs them in memory */
    vfloat edge[4];

    gather_across_edge (source.bytes, source.sample_bytes, source.plane.width, (int *) copies,
        (int *) (copies + 1), (float *) edge);
    EACH (i, 4) taps[i] = edge[i];
  } else {
    gather_inside (source, rows + x, taps);
  }
#endif
}

INLINE vfloat
sample_bilinear (Source source, Point at)
{
  Spot spot = locate (at, source.plane.width, source.plane.height);
  vfloat rows[2], taps[4];

  EACH (j, 2) {
    gather_four (source, spot.x, spot.y + j, taps);
    rows[j] = taps[0] + spot.across * (taps[1] - taps[0]);
  }
  return rows[0] + spot.down * (rows[1] - rows[0]);
}

/* Keys's cubic with a = -0.75, which loses less detail in repeated warps than Catmull and Rom's. */
INLINE void
get_cubic_weights (vfloat t, vfloat *weights)
{
  vfloat s = 1 - t;

  weights[0] = -0.75f * t * s * s;
  weights[3] = -0.75f * s * t * t;
  weights[1] = 1 + t * t * (1.25f * t - 2.25f);
  weights[2] = 1 + s * s * (1.25f * s - 2.25f);
}

INLINE vfloat
sample_bicubic (Source source, Point at)
{
  Spot spot = locate (at, source.plane.width, source.plane.height);
  vfloat across[4], down[4], taps[4], sum = 0;

  get_cubic_weights (spot.across, across);
  get_cubic_weights (spot.down, down);
  EACH (j, 4) {
    gather_four (source, spot.x - 1, spot.y + j - 1, taps);
    sum += down[j]
        * (across[0] * taps[0] + across[1] * taps[1] + across[2] * taps[2] + across[3] * taps[3]);
  }
  return sum;
}
