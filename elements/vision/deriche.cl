/* Deriche's recursive filters, down columns, with the result transposed.
 *
 * The smoother (1 + alpha |n|) q^|n| and the derivative n q^|n|, where q = e^-alpha, are both made
 * of two running moments, taken from above and from below: the sums of q^n x and of n q^n x over
 * the samples n rows back. In floats these stay accurate for a small alpha, unlike the paper's
 * recurrence. They are linear, so bands of rows can run in parallel: deriche_shares finds each
 * band's own moments, deriche_carries accumulates those, and deriche_bands filters from them. */

#ifdef OWN

INLINE vfloat
OWN (deriche_smooth) (vfloat own, Place place, Image smooth)
{
  return sample (smooth, place.component, place.x, place.y);
}

INLINE vfloat
OWN (deriche_weighted) (vfloat own, Place place, Image smooth, Image opacity, Image input)
{
  int c = place.component;

  if (c == ALPHA)
    return own;
  return unweighted_if_visible (sample (smooth, c, place.x, place.y) * (float) TOP (input.format),
      sample (opacity, opacity_plane (input, c), place.x, place.y), own, input, place);
}

INLINE vfloat
OWN (deriche_gradient) (vfloat y, Place place, Image along, Image down)
{
  vfloat gx = sample (along, 0, place.x, place.y), gy = sample (down, 0, place.x, place.y);

  return sqrt (fma (gx, gx, gy * gy)) * along.per_span;
}

#else

enum { BAND = 32, VECTORS = GPU_SHAPE ? 1 : 8 }; /* as in deriche.c */

/* Only a GPU has the registers to hold a band. */
#if GPU_SHAPE
#define EACH_ROW(i) EACH (i, BAND)
#else
#define EACH_ROW(i) _Pragma ("unroll 4") for (int i = 0; i < BAND; i++)
#endif

#define EACH_COLUMN(x, plane)                                                        \
  for (int x = get_global_id (0) * VECTORS * LANES;                                  \
       x < min ((int) (get_global_id (0) + 1) * VECTORS * LANES, plane.width); x += LANES)

typedef struct {
  vfloat plain, weighted;
} Moments;

INLINE Moments
accumulate (Moments sums, vfloat sample, float q)
{
  return (Moments){ fma (sums.plain, (vfloat) (q), sample), q * (sums.weighted + sums.plain) };
}

/* The 1e-15 keeps sums that decay over black from becoming denormal, which is slow on a CPU. */
INLINE vfloat
read_input (global const Sample *input, Plane plane, int x, int y)
{
  return CONVERT (float, read_column (input, plane, x, y)) + 1e-15f;
}

/* A plane of moments has four rows for each band. */
INLINE Moments
read_moments (global const float *moments, Plane plane, int x, int band, int upwards)
{
  moments += index_of (plane, x, 4 * band + 2 * upwards);
  return (Moments){ AT (global const, vfloat, moments),
    AT (global const, vfloat, moments + plane.stride) };
}

INLINE void
write_moments (global float *moments, Plane plane, int x, int band, int upwards, Moments sums)
{
  moments += index_of (plane, x, 4 * band + 2 * upwards);
  AT (global, vfloat, moments) = sums.plain;
  AT (global, vfloat, moments + plane.stride) = sums.weighted;
}

KERNEL
deriche_shares (global const Sample *restrict input, Plane from, global float *restrict shares,
    Plane bands, float q)
{
  int band = get_global_id (1);

  EACH_COLUMN (x, from) {
    Moments down = { (vfloat) (0), (vfloat) (0) }, up = down;
    vfloat samples[BAND];

    EACH_ROW (i) samples[i] = read_input (input, from, x, band * BAND + i);
    EACH_ROW (i) {
      down = accumulate (down, samples[i], q);
      up = accumulate (up, samples[BAND - 1 - i], q);
    }
    write_moments (shares, bands, x, band, 0, down);
    write_moments (shares, bands, x, band, 1, up);
  }
}

/* @decay is q^BAND. Edges replicate, so the moments start as those of a constant signal. */
KERNEL
deriche_carries (global const Sample *restrict input, Plane from,
    global const float *restrict shares, global float *restrict carries, Plane bands, float q,
    float decay)
{
  enum { AHEAD = GPU_SHAPE ? 16 : 1 }; /* shares that are loaded before the first is needed */
  int upwards = get_global_id (1), count = bands.height / 4;

  EACH_COLUMN (x, from) {
    vfloat plain = read_input (input, from, x, upwards ? from.height - 1 : 0) / (1 - q);
    Moments sums = { plain, plain * (q / (1 - q)) }, next[AHEAD];

#define BAND_AT(step) (upwards ? count - 1 - (step) : (step))
    for (int step = 0; step < count; step += AHEAD) {
      EACH (i, AHEAD)
        next[i] = read_moments (shares, bands, x, BAND_AT (min (step + i, count - 1)), upwards);
      EACH (i, AHEAD) if (step + i < count) {
        write_moments (carries, bands, x, BAND_AT (step + i), upwards, sums);
        sums = (Moments){ decay * sums.plain + next[i].plain,
          decay * (sums.weighted + (float) BAND * sums.plain) + next[i].weighted };
      }
    }
  }
}

/* The filter is @plain q^|n|, plus |n| q^|n| times @above or @below. */
KERNEL
deriche_bands (global const Sample *restrict input, Plane from, global const float *restrict carries,
    Plane bands, global float *restrict output, Plane to, float q, float plain, float above,
    float below)
{
  int band = get_global_id (1);
#if ITEMS > 1
  local float transposed[ITEMS][BAND + 1]; /* the odd pitch spreads a column over the banks */
#endif

  EACH_COLUMN (x, from) {
    Moments down = read_moments (carries, bands, x, band, 0);
    Moments up = read_moments (carries, bands, x, band, 1);
    vfloat samples[BAND], results[BAND];

    EACH_ROW (i) samples[i] = read_input (input, from, x, band * BAND + i);
    EACH_ROW (i) {
      down = accumulate (down, samples[i], q);
      results[i] = plain * (down.plain - samples[i]) + above * down.weighted;
    }
    EACH_ROW (i) {
      up = accumulate (up, samples[BAND - 1 - i], q);
      results[BAND - 1 - i] += plain * up.plain + below * up.weighted;
    }
#if ITEMS > 1
    EACH_ROW (i) transposed[get_local_id (0)][i] = results[i];
#else
    for (int k = 0; k < LANES && x + k < from.width; k++)
      EACH (i, BAND / 4) if (band * BAND + 4 * i < from.height) {
        AT (global, float4, output + index_of (to, band * BAND + 4 * i, x + k))
            = (float4) (LANE (float, results[4 * i], k), LANE (float, results[4 * i + 1], k),
                LANE (float, results[4 * i + 2], k), LANE (float, results[4 * i + 3], k));
      }
#endif
  }

#if ITEMS > 1
  /* Neighbouring work-items store neighbouring vectors, which fill whole lines of memory. */
  SHARE ();
  EACH_SHARE (i, ITEMS * BAND, 4) {
    int item = (uint) i / BAND, x = get_group_id (0) * ITEMS + item, y = band * BAND + i % BAND;
    local const float *four = transposed[item] + i % BAND;

    if (x < from.width && y < from.height)
      AT (global, float4, output + index_of (to, y, x)) = (float4) (four[0], four[1], four[2], four[3]);
  }
#endif
}

#endif
