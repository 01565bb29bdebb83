/* Warps the second frame by the flow so far, and writes the linear equations for a better flow:
 *
 *   flow = C + M * (the sum over the four neighbours of weight * their flow)
 *
 * A frame is read as the cubic B-spline that has its pixels for coefficients. That is a blur of
 * sigma 0.58, and gives a value and two orders of derivatives from the same 16 samples. */

enum { M_UU, M_UV, M_VV, C_U, C_V, WEIGHT_EAST, WEIGHT_SOUTH };

/* The robust energy. Residuals are divided by their gradients' lengths, and so are in pixels. */
#define BRIGHTNESS_WEIGHT 0.6f
#define DATA_EPSILON 0.1f    /* the penalty is quadratic under this */
#define LEAST_GRADIENT 0.01f /* keeps flat regions from counting as much as edges */
#define SMOOTH_EPSILON 0.015f
#define EDGE_FALLOFF 15.0f /* how fast an image edge weakens smoothness */

/* Keeps the equations solvable at a pixel that has neither a data term nor neighbours. */
#define DAMPING 1e-4f

typedef vfloat Taps[4][4];

typedef struct {
  vfloat value, x, y, xx, xy, yy;
} Jet;

typedef struct {
  vfloat value[4], slope[4], curvature[4];
} Basis;

/* The four B-spline weights at the fraction @t, and their first two derivatives. */
INLINE Basis
basis_at (vfloat t)
{
  vfloat s = 1 - t;

  return (Basis){
    { s * s * s * (1 / 6.0f), t * t * (0.5f * t - 1) + 2 / 3.0f,
        t * (t * (0.5f - 0.5f * t) + 0.5f) + 1 / 6.0f, t * t * t * (1 / 6.0f) },
    { -0.5f * s * s, t * (1.5f * t - 2), s * (2 - 1.5f * s), 0.5f * t * t },
    { s, 3 * t - 2, 3 * s - 2, t },
  };
}

/* A dot product in a fixed order, so that identical frames give a residual of exactly 0. */
INLINE vfloat
weigh (const vfloat *weights, const vfloat *values)
{
  return fma (weights[3], values[3],
      fma (weights[2], values[2], fma (weights[1], values[1], weights[0] * values[0])));
}

/* The jet (value, first and second derivatives) at (@tx, @ty) past tap 1, 1. */
INLINE Jet
jet_at (Taps taps, vfloat tx, vfloat ty)
{
  Basis across = basis_at (tx), down = basis_at (ty);
  vfloat values[4], slopes[4], curvatures[4];

  EACH (j, 4) {
    values[j] = weigh (across.value, taps[j]);
    slopes[j] = weigh (across.slope, taps[j]);
    curvatures[j] = weigh (across.curvature, taps[j]);
  }
  return (Jet){ weigh (down.value, values), weigh (down.value, slopes), weigh (down.slope, values),
    weigh (down.value, curvatures), weigh (down.slope, slopes), weigh (down.curvature, values) };
}

/* Gathers four consecutive floats for each lane, and transposes them into four vectors. */
INLINE void
gather_row (global const float *image, vint offsets, vfloat *taps)
{
#if LANES == 1
  EACH (i, 4) taps[i] = image[offsets + i];
#else
  vfloat pairs[4], a, b, c, d;

  EACH (i, 4) {
    pairs[i] = (vfloat) (LOAD_ROW (image + LANE (int, offsets, i)).lo,
        LOAD_ROW (image + LANE (int, offsets, i + 4)).lo);
  }
  a = ((float16) (pairs[0], pairs[1])).s08194c5d;
  b = ((float16) (pairs[0], pairs[1])).s2a3b6e7f;
  c = ((float16) (pairs[2], pairs[3])).s08194c5d;
  d = ((float16) (pairs[2], pairs[3])).s2a3b6e7f;
  taps[0] = ((float16) (a, c)).s018945cd;
  taps[1] = ((float16) (a, c)).s23ab67ef;
  taps[2] = ((float16) (b, d)).s018945cd;
  taps[3] = ((float16) (b, d)).s23ab67ef;
#endif
}

/* @x and @y are inside the image. */
INLINE Jet
jet_anywhere (global const float *image, Level level, vfloat x, vfloat y)
{
  vint column = TO_INT (x), row = TO_INT (y);
  Taps taps;

  EACH (j, 4) {
    gather_row (pixel_at (image, level, -1, j - 1), row * level.image_pitch + column, taps[j]);
  }
  return jet_at (taps, x - TO_FLOAT (column), y - TO_FLOAT (row));
}

/* The data term is du A du + 2 g du. */
typedef struct {
  vfloat uu, uv, vv, u, v;
} Quadric;

INLINE void
add_constraint (Quadric *sum, vfloat weight, vfloat ix, vfloat iy, vfloat it)
{
  sum->uu += weight * ix * ix;
  sum->uv += weight * ix * iy;
  sum->vv += weight * iy * iy;
  sum->u += weight * ix * it;
  sum->v += weight * iy * it;
}

INLINE vfloat
per_length_squared (vfloat ix, vfloat iy)
{
  return RECIP (ix * ix + iy * iy + LEAST_GRADIENT * LEAST_GRADIENT);
}

INLINE Quadric
data_term (Jet a, Jet b, vfloat weight, int robust)
{
  vfloat ix = 0.5f * (a.x + b.x), iy = 0.5f * (a.y + b.y), it = b.value - a.value;
  Quadric sum = { 0, 0, 0, 0, 0 };

  if (robust) {
    vfloat ixx = 0.5f * (a.xx + b.xx), ixy = 0.5f * (a.xy + b.xy), iyy = 0.5f * (a.yy + b.yy);
    vfloat ixt = b.x - a.x, iyt = b.y - a.y, norm = per_length_squared (ix, iy);
    vfloat norm_x = per_length_squared (ixx, ixy), norm_y = per_length_squared (ixy, iyy);
    vfloat confidence = weight
        * RSQRT (norm_x * ixt * ixt + norm_y * iyt * iyt + DATA_EPSILON * DATA_EPSILON);

    add_constraint (&sum, confidence * norm_x, ixx, ixy, ixt);
    add_constraint (&sum, confidence * norm_y, ixy, iyy, iyt);
    weight *= BRIGHTNESS_WEIGHT * norm * RSQRT (norm * it * it + DATA_EPSILON * DATA_EPSILON);
  }
  add_constraint (&sum, weight, ix, iy, it);
  return sum;
}

/* The robust weight between a pixel and its neighbour at (@dx, @dy), whose flows differ by
 * (@du, @dv). It is the same from both sides. */
INLINE vfloat
link_weight (Taps taps, int dx, int dy, vfloat du, vfloat dv)
{
  vfloat edge = 0, falloff;

  EACH (i, 3) {
    int column = dx ? 1 : i, row = dx ? i : 1;

    edge += (taps[row + dy][column + dx] - taps[row][column]) * (i == 1 ? 2 / 3.0f : 1 / 6.0f);
  }
  /* (1 + e / 4)^-4 stands in for exp (-e). */
  falloff = 1 + 0.25f * EDGE_FALLOFF * fabs (edge);
  falloff *= falloff;
  falloff *= falloff;
  return RSQRT (falloff * falloff * (du * du + dv * dv + SMOOTH_EPSILON * SMOOTH_EPSILON));
}

/* A pixel's neighbours to the east, south, west and north, and then the pixel itself. */
#define SIDE_X(side) (((side) == 0) - ((side) == 2))
#define SIDE_Y(side) (((side) == 1) - ((side) == 3))

typedef struct {
  vfloat m_uu, m_uv, m_vv, c_u, c_v, east, south, west, north;
} Equation;

/* Sets the @flow that @e asks for, given the weighted @sums of the neighbours'. */
INLINE void
solve_equation (const Equation *e, const vfloat *sums, vfloat *flow)
{
  flow[0] = e->c_u + e->m_uu * sums[0] + e->m_uv * sums[1];
  flow[1] = e->c_v + e->m_uv * sums[0] + e->m_vv * sums[1];
}

/* @us and @vs are the flow at the five sides. @data_weight is 1 over the smoothness term's weight. */
INLINE Equation
linearize (Level level, int x, int y, const vfloat *us, const vfloat *vs, global const float *first,
    global const float *second, int robust, float data_weight)
{
  vfloat u = us[4], v = vs[4], weights[4];
  vfloat column = TO_FLOAT (x + LANE_INDEX), links = 0, uu, vv, per_determinant, rhs_u, rhs_v;
  vfloat to_x = limit (column + u, 0, level.width - 1), to_y = limit (y + v, 0, level.height - 1);
  /* A pixel that leaves the frame has nothing to match. */
  vint stays = fabs (column + u - to_x) + fabs (y + v - to_y) < 0.5f;
  Quadric data;
  Taps taps;

  EACH (j, 4) EACH (i, 4) {
    taps[j][i] = i < 3 && j < 3 ? LOAD (global, pixel_at (first, level, x + i - 1, y + j - 1))
                                : (vfloat) (0);
  }
  data = data_term (jet_at (taps, 0, 0), jet_anywhere (second, level, to_x, to_y),
      stays ? (vfloat) (data_weight) : (vfloat) (0), robust);

  EACH (side, 4) {
    int dx = SIDE_X (side), dy = SIDE_Y (side);
    vfloat weight = y + dy >= 0 && y + dy < level.height ? 1 : 0;

    weight = column + dx >= 0 && column + dx < level.width ? weight : (vfloat) (0);
    if (robust)
      weight *= link_weight (taps, dx, dy, us[side] - u, vs[side] - v);
    links += weights[side] = weight;
  }

  /* A is often singular, where the plain determinant would be only rounding error. */
  rhs_u = links * u + data.u;
  rhs_v = links * v + data.v;
  links += DAMPING * (1 + data.uu + data.vv);
  per_determinant = RECIP (greater_of (data.uu * data.vv - data.uv * data.uv, (vfloat) (0))
      + links * (data.uu + data.vv + links));
  uu = (data.vv + links) * per_determinant;
  vv = (data.uu + links) * per_determinant;
  data.uv *= -per_determinant;
  return (Equation){ uu, data.uv, vv, u - (uu * rhs_u + data.uv * rhs_v),
    v - (data.uv * rhs_u + vv * rhs_v), weights[0], weights[1], weights[2], weights[3] };
}

PIXEL_KERNEL
flow_linearize (Level level, CONVERGENCE, global const float *flow, global const float *first,
    global const float *second, int robust, float data_weight, global float *equations)
{
  if (HAS_CONVERGED)
    return;
  EACH_VECTOR (x, y, level) {
    vfloat flows[2][5];
    Equation e;

    EACH (c, 2) EACH (side, 5)
      flows[c][side] = fetch (flow + c * level.plane_size, level, x + SIDE_X (side), y + SIDE_Y (side));
    e = linearize (level, x, y, flows[0], flows[1], first, second, robust, data_weight);
    put (equations, level, M_UU, x, y, e.m_uu);
    put (equations, level, M_UV, x, y, e.m_uv);
    put (equations, level, M_VV, x, y, e.m_vv);
    put (equations, level, C_U, x, y, e.c_u);
    put (equations, level, C_V, x, y, e.c_v);
    put (equations, level, WEIGHT_EAST, x, y, e.east);
    put (equations, level, WEIGHT_SOUTH, x, y, e.south);
  }
}
