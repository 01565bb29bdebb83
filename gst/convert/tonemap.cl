/* Applies colour matrices, and works on linear light as LIGHT says: see Light in tonemap.h. */

/* Unless it @mixes, the matrix has only a diagonal and offsets. */
INLINE void
OWN (transform) (vfloat *values, float16 matrix, int mixes)
{
  vfloat old[3] = { values[0], values[1], values[2] };

  EACH (c, 3) {
    values[c] = LANE (float, matrix, 4 * c + 3);
    EACH (i, 3) if (mixes || i == c)
      values[c] = multiply_add (old[i], LANE (float, matrix, 4 * c + i), values[c]);
  }
}

#if !LIGHT

typedef int OWN (Tones);

INLINE void
OWN (map_tones) (vfloat *values, int unused)
{
}

#else

#define FROM_HLG 2
#define LINEAR 3
#define CURVE_STEPS 1024

/* See Table in tonemap.c. */
typedef struct {
  float16 gamut, to_codes;
  float4 scene;
  float2 first[CURVE_STEPS + 1], second[CURVE_STEPS + 1];
} OWN (Table);

typedef global const float *OWN (Tones);

/* Interpolates in a table of values and slopes. @x is in 0..1. */
INLINE vfloat
OWN (look_up_curve) (global const float2 *curve, vfloat x)
{
  vfloat rounded = multiply_add (x, CURVE_STEPS, (vfloat) (ROUNDER));
  vuint index = as_vuint (rounded) & (2 * CURVE_STEPS - 1);
  vfloat past = multiply_add (x, CURVE_STEPS, ROUNDER - rounded), value, slope;

  EACH (i, LANES) {
    float2 entry = curve[LANE (uint, index, i)];

    LANE (float, value, i) = entry.x;
    LANE (float, slope, i) = entry.y;
  }
  return fma (slope, past, value);
}

/* x^(1 / 2.4) of an @x clamped to 0..1. A GPU has instructions for it. On a CPU it is
 * x * (x^(-1/12))^7: that root starts from the float's bits, which are nearly a logarithm, and
 * Newton's method needs no division to refine it. */
INLINE vfloat
OWN (encode_gamma) (vfloat x)
{
  vfloat root, cube;

  x = limit (x, 1e-20f, 1);
  if (NATIVE_IS_FAST)
    return native_exp2 (native_log2 (x) * (1 / 2.4f));
  root = as_vfloat (0x44c2c000 - (as_vuint (x) >> 12) * 341);
  EACH (i, 3) {
    cube = root * root * root;
    root *= multiply_add ((x * (cube * cube)) * (cube * cube), -1.0f / 12, (vfloat) (13.0f / 12));
  }
  cube = root * root * root;
  return x * root * (cube * cube);
}

/* From roots of HDR light to SDR light. */
INLINE void
OWN (compress) (vfloat *values, global const OWN (Table) * table)
{
  vfloat brightest = 0, gain;

  if (LIGHT == FROM_HLG) {
    Rgb scene = { values[0] * values[0], values[1] * values[1], values[2] * values[2] };
    vfloat luminance = weigh_rgb (scene, table->scene.x, table->scene.y, table->scene.z);

    gain = exp2 (table->scene.w * log2 (limit (luminance, 1e-20f, 1)));
    EACH (c, 3) values[c] *= gain;
  }

  /* One gain for all three keeps the hue. Light past the peak becomes as bright as the peak. */
  EACH (c, 3) brightest = values[c] > brightest ? values[c] : brightest;
  gain = OWN (look_up_curve) (table->second, saturate (brightest))
      / limit (brightest * brightest, 1, MAXFLOAT);
  EACH (c, 3) values[c] *= values[c] * gain;
}

/* From the signal's RGB to the output's codes. */
INLINE void
OWN (map_tones) (vfloat *values, OWN (Tones) tones)
{
  global const OWN (Table) *table = (global const OWN (Table) *) tones;

  EACH (c, 3) values[c] = OWN (look_up_curve) (table->first, saturate (values[c]));
  if (LIGHT != LINEAR)
    OWN (compress) (values, table);
  OWN (transform) (values, table->gamut, 1);
  EACH (c, 3) {
    values[c] = LIGHT == LINEAR
        ? OWN (look_up_curve) (table->second, sqrt (sqrt (saturate (values[c]))))
        : OWN (encode_gamma) (values[c]);
  }
  OWN (transform) (values, table->to_codes, 1);
}

#endif
