/* Keys by hue and saturation, which do not change with the light on the screen. */

/* Darker colours count as less saturated, since their hue is mostly noise. */
#define DARKEST 0.1f
/* Distances are in units of the key's own from grey, which a grey key lacks. */
#define PALEST 0.1f

/* A colour's place on the hexagon of hues, whose corners are 1 from grey at full brightness. */
typedef struct {
  vfloat x, y;
} OWN (Tint);

INLINE OWN (Tint)
OWN (tint_of) (Rgb rgb)
{
  return (OWN (Tint)){ rgb.r - 0.5f * (rgb.g + rgb.b), 0.8660254f * (rgb.g - rgb.b) };
}

INLINE vfloat
OWN (brightness_of) (Rgb rgb)
{
  return greater_of (greater_of (rgb.r, rgb.g), greater_of (rgb.b, (vfloat) (DARKEST)));
}

INLINE vfloat
OWN (length_of) (vfloat x, vfloat y)
{
  return sqrt (x * x + y * y);
}

INLINE void
OWN (chromakey) (Block *block, Image from, Image to, float red, float green, float blue, float similarity,
    float per_smoothness, float spill)
{
  Rgb key = { (vfloat) (red), (vfloat) (green), (vfloat) (blue) };
  OWN (Tint) hue = OWN (tint_of) (key);
  vfloat per_key_brightness = 1 / OWN (brightness_of) (key), chroma = OWN (length_of) (hue.x, hue.y);
  vfloat per_saturation = 1 / greater_of (chroma * per_key_brightness, (vfloat) (PALEST));
  vfloat per_chroma = 1 / greater_of (chroma, (vfloat) (1e-3f));
  float grey = fmin (red, fmin (green, blue));
  RgbaPatch patch;

  get_rgba (block, from, &patch);
  EACH_VECTOR (to, 0, r, k) {
    Rgb rgb = patch.rgb[r][k];
    OWN (Tint) tint = OWN (tint_of) (rgb);
    vfloat per_brightness = 1 / OWN (brightness_of) (rgb);
    vfloat distance = per_saturation * OWN (length_of) (tint.x * per_brightness - hue.x * per_key_brightness,
        tint.y * per_brightness - hue.y * per_key_brightness);
    /* How much of the key's hue has to go for the colour's to be 60 degrees from it. For a green key,
     * that is green less the greater of red and blue. */
    vfloat along = tint.x * hue.x + tint.y * hue.y, across = fabs (tint.x * hue.y - tint.y * hue.x);
    vfloat excess = greater_of (along - 0.57735027f * across, (vfloat) (0)) * (spill * per_chroma * per_chroma);

    patch.alpha[r][k] *= saturate ((distance - similarity) * per_smoothness);
    patch.rgb[r][k] = saturate_rgb ((Rgb){ multiply_add (excess, grey - red, rgb.r),
        multiply_add (excess, grey - green, rgb.g), multiply_add (excess, grey - blue, rgb.b) });
  }
  set_rgba (block, to, &patch);
}
