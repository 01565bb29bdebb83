/* Lets each pixel take the flow of a neighbour, if that matches its patch better. A pyramid loses
 * small fast objects and blurs the edges of large ones, and warping never brings them back. */

#define PATCH 5

/* Flows closer than this, in pixels, are left for the warps to decide between. */
#define LEAST_DIFFERENCE 0.4f

/* A pixel counts half if its luma is this far from the centre's: it may be of another object. */
#define HALF_WEIGHT_LUMA 0.025f

/* This share of the patches' mean difference is ignored, to allow for changes of brightness. */
#define OFFSET_SHARE 0.5f

/* A neighbour's flow is taken only if its mismatch is under this share of the pixel's own. */
#define COST_RATIO 0.9f

/* Rows of a patch. Only the first PATCH values of each count. */
typedef struct {
  float8 pixels[PATCH], weights[PATCH];
  float per_weight;
} Patch;

INLINE float
sum_row (float8 row)
{
  return (row.s0 + row.s1) + (row.s2 + row.s3) + row.s4;
}

INLINE void
read_patch (Patch *patch, global const float *image, Level level, int x, int y)
{
  float centre = *pixel_at (image, level, x, y);
  float8 total = 0;

  EACH (j, PATCH) {
    float8 distance;

    patch->pixels[j] = LOAD_ROW (pixel_at (image, level, x - PATCH / 2, y + j - PATCH / 2));
    distance = (patch->pixels[j] - centre) * (1 / HALF_WEIGHT_LUMA);
    patch->weights[j] = RECIP (1 + distance * distance);
    total += patch->weights[j];
  }
  patch->per_weight = RECIP (sum_row (total));
}

/* The mean absolute difference from the patch at @to in @image. */
INLINE float
mismatch (const Patch *patch, global const float *image, Level level, float2 to)
{
  float x = clamp (to.x, 0.0f, level.width - 1.0f), y = clamp (to.y, 0.0f, level.height - 1.0f);
  int column = (int) x, row = (int) y;
  float8 rows[PATCH + 1], total = 0;
  float offset;

  EACH (j, PATCH + 1) {
    float8 taps = LOAD_ROW (pixel_at (image, level, column - PATCH / 2, row + j - PATCH / 2));

    rows[j] = taps + (x - column) * (taps.s12345677 - taps);
  }
  EACH (j, PATCH) {
    rows[j] += (y - row) * (rows[j + 1] - rows[j]) - patch->pixels[j];
    total += patch->weights[j] * rows[j];
  }
  offset = OFFSET_SHARE * sum_row (total) * patch->per_weight;
  total = 0;
  EACH (j, PATCH) total += patch->weights[j] * fabs (rows[j] - offset);
  return sum_row (total) * patch->per_weight;
}

INLINE int
lands_inside (Level level, float2 to)
{
  return to.x > -0.5f && to.y > -0.5f && to.x < level.width - 0.5f && to.y < level.height - 0.5f;
}

INLINE int2
side_of (int side, int distance)
{
  return distance * (int2) ((side == 0) - (side == 1), (side == 2) - (side == 3));
}

INLINE float2
choose (global const float *flow, global const float *first, global const float *second,
    Level level, int x, int y, int distance)
{
  float2 here = (float2) (x, y), own = flow_at (flow, level, x, y), best = own;
  float least = 0;
  Patch patch;

  if (!lands_inside (level, here + own))
    return own;
  read_patch (&patch, first, level, x, y);
  /* Side -1 is the pixel's own flow. */
  _Pragma ("nounroll") for (int side = -1; side < 4; side++) {
    int2 step = side_of (side, distance);
    float2 other = flow_at (flow, level, x + step.x, y + step.y), apart = fabs (other - own);
    float cost;

    if (side >= 0 && (apart.x + apart.y < LEAST_DIFFERENCE || !lands_inside (level, here + other)))
      continue;
    cost = mismatch (&patch, second, level, here + other);
    if (side < 0) {
      least = COST_RATIO * cost;
    } else if (cost < least) {
      least = cost;
      best = other;
    }
  }
  return best;
}

PIXEL_KERNEL
flow_propagate (Level level, global const float *from, global float *to, global const float *first,
    global const float *second, int distance)
{
  EACH_VECTOR (x, y, level) {
    vfloat u = fetch (from, level, x, y), v = fetch (from + level.plane_size, level, x, y);
    vfloat apart = 0;

    EACH (side, 4) {
      int2 at = (int2) (x, y) + side_of (side, distance);

      apart = greater_of (apart, fabs (fetch (from, level, at.x, at.y) - u)
          + fabs (fetch (from + level.plane_size, level, at.x, at.y) - v));
    }
    put (to, level, 0, x, y, u);
    put (to, level, 1, x, y, v);
    _Pragma ("nounroll") for (int i = 0; i < min (LANES, level.width - x); i++) {
      if (LANE (float, apart, i) >= LEAST_DIFFERENCE) {
        float2 best = choose (from, first, second, level, x + i, y, distance);

        to[y * level.pitch + x + i] = best.x;
        to[level.plane_size + y * level.pitch + x + i] = best.y;
      }
    }
  }
}
