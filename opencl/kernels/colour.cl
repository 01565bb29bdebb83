/* Converts a block's codes to what each kind of stage takes, and its result back to codes. */

typedef struct {
  vfloat r, g, b;
} Rgb;

typedef Rgb RgbPatch[BLOCK_ROWS][BLOCK_VECTORS];

INLINE int
is_yuv (Image image)
{
  return !IS_RGB (image.format) && COMPONENTS (image.format) > 1;
}

INLINE vfloat
saturate (vfloat value)
{
  return limit (value, 0, 1);
}

/* From codes of luma, red, green or blue to 0..1. */
INLINE vfloat
normalize_codes (Image image, vfloat codes)
{
  return (codes - image.black) * image.per_span;
}

/* From codes of chroma to -0.5..0.5. */
INLINE vfloat
normalize_chroma (Image image, vfloat codes)
{
  return (codes - image.neutral) * image.per_chroma_span;
}

/* The reverse of normalize_codes, for a value in 0..1. */
INLINE vfloat
quantize (Image image, vfloat value)
{
  vfloat codes = multiply_add (value, image.span, (vfloat) (image.black));

  return IS_FLOAT (image.format) ? codes : nearest (codes);
}

INLINE vfloat
quantize_chroma (Image image, vfloat value)
{
  return round_codes (image,
      multiply_add (limit (value, -0.5f, 0.5f), image.chroma_span, (vfloat) (image.neutral)));
}

INLINE vfloat
weigh_rgb (Rgb rgb, float r, float g, float b)
{
  return multiply_add (rgb.b, b, multiply_add (rgb.g, g, rgb.r * r));
}

INLINE vfloat
luma_of (Image image, Rgb rgb)
{
  return weigh_rgb (rgb, image.kr, image.kg, image.kb);
}

/* Luma in 0..1, from the codes of the first three components. YUV needs only the first. */
#define LUMA_FROM(image, codes_of)                                                            \
  normalize_codes (image,                                                                     \
      IS_RGB (image.format) ? luma_of (image, (Rgb){ codes_of (0), codes_of (1), codes_of (2) }) \
                            : codes_of (0))

/* Luma in unscaled codes, at a constant @dx of -1, 0 or 1 and any @dy from @place. */
INLINE vfloat
luma_code_near (Image image, Place place, int dx, int dy)
{
#define CODES(c) sample_near (image, c, place.x, place.y + dy, dx)
  return IS_RGB (image.format) ? luma_of (image, (Rgb){ CODES (0), CODES (1), CODES (2) }) : CODES (0);
#undef CODES
}

/* The same in 0..1. */
INLINE vfloat
luma_near (Image image, Place place, int dx, int dy)
{
  return normalize_codes (image, luma_code_near (image, place, dx, dy));
}

/* Luma at any distance from @place. */
INLINE vfloat
luma_at (Image image, Place place, int dx, int dy)
{
#define CODES(c) sample_at (image, c, place.x + dx, place.y + dy)
  return LUMA_FROM (image, CODES);
#undef CODES
}

/* Luma at each lane's own column @x of row @y. */
INLINE vfloat
luma_each (Image image, vint x, int y)
{
#define CODES(c) sample_each (image, c, x, y)
  return LUMA_FROM (image, CODES);
#undef CODES
}

INLINE vfloat
get_luma (const Block *block, Image image, int r, int k)
{
#define CODES(c) block->codes[c][r][k]
  return LUMA_FROM (image, CODES);
#undef CODES
}

/* On RGB each channel moves as far as luma does. That keeps I and Q of YIQ, as Kehl and Froh do. */
INLINE void
set_luma (Block *block, Image image, int r, int k, vfloat y)
{
  vfloat change = saturate (y) - get_luma (block, image, r, k);

  if (!IS_RGB (image.format)) {
    block->codes[0][r][k] = quantize (image, saturate (y));
    return;
  }
  EACH (c, 3) {
    block->codes[c][r][k] = nearest (limit (multiply_add (change, image.span, block->codes[c][r][k]),
        image.black, image.black + image.span));
  }
}

INLINE void
set_grey (Block *block, Image image, int r, int k, vfloat y)
{
  block->codes[0][r][k] = quantize (image, saturate (y));
  block->codes[1][r][k] = block->codes[2][r][k]
      = IS_RGB (image.format) ? block->codes[0][r][k] : (vfloat) (image.neutral);
}

/* Not clamped: YUV has colours that RGB lacks. */
INLINE Rgb
rgb_from_yuv (Image image, vfloat y, vfloat u, vfloat v)
{
  return (Rgb){ multiply_add (v, image.red_v, y),
    multiply_add (u, image.green_u, multiply_add (v, image.green_v, y)),
    multiply_add (u, image.blue_u, y) };
}

INLINE Rgb
get_rgb (Block *block, Image image, int r, int k)
{
  vfloat first = normalize_codes (image, block->codes[0][r][k]);

  if (IS_RGB (image.format))
    return (Rgb){ first, normalize_codes (image, block->codes[1][r][k]),
      normalize_codes (image, block->codes[2][r][k]) };
  if (!is_yuv (image))
    return (Rgb){ first, first, first };
  return rgb_from_yuv (image, first,
      normalize_chroma (image, upsample_chroma (block->codes[1], image, r, k)),
      normalize_chroma (image, upsample_chroma (block->codes[2], image, r, k)));
}

INLINE Rgb
saturate_rgb (Rgb rgb)
{
  return (Rgb){ saturate (rgb.r), saturate (rgb.g), saturate (rgb.b) };
}

/* @rgb is in 0..1. */
INLINE void
set_rgb (Block *block, Image image, RgbPatch rgb)
{
  Patch blue, red; /* B - Y and R - Y */

  EACH_VECTOR (image, 0, r, k) {
    vfloat y = luma_of (image, rgb[r][k]);

    blue[r][k] = rgb[r][k].b - y;
    red[r][k] = rgb[r][k].r - y;
    block->codes[0][r][k] = quantize (image, IS_RGB (image.format) ? rgb[r][k].r : y);
  }
  if (COMPONENTS (image.format) == 1)
    return;
  EACH_VECTOR (image, 1, r, k) {
    block->codes[1][r][k] = IS_RGB (image.format)
        ? quantize (image, rgb[r][k].g)
        : quantize_chroma (image, downsample_mean (block, blue, image, r, k) * image.per_blue_u);
    block->codes[2][r][k] = IS_RGB (image.format)
        ? quantize (image, rgb[r][k].b)
        : quantize_chroma (image, downsample_mean (block, red, image, r, k) * image.per_red_v);
  }
}

/* One macro for each OclStageKind. @call reads `value` and `place`; all of them change `block`. */

#define APPLY_TO_LUMA(image, setter, call)           \
  UNROLL_VECTORS (image, 0, r, k, {                  \
    Place place = place_of (&block, image, 0, r, k); \
    vfloat value = get_luma (&block, image, r, k);   \
    setter (&block, image, r, k, call);              \
  })

#define APPLY_LUMA(image, same, call) APPLY_TO_LUMA (image, set_luma, call)
#define APPLY_GREY(image, same, call) APPLY_TO_LUMA (image, set_grey, call)

#define APPLY_CHROMA(image, same, call)                               \
  UNROLL_VECTORS (image, 1, r, k, {                                   \
    Place place = place_of (&block, image, 1, r, k);                  \
    vfloat y = get_luma (&block, image, r, k);                        \
    vfloat value;                                                     \
    UNROLL (c, 3, {                                                   \
      if (IS_RGB (image.format)) {                                    \
        value = normalize_codes (image, block.codes[c][r][k]) - y;    \
        block.codes[c][r][k] = quantize (image, saturate (y + call)); \
      } else if (is_yuv (image) && c > 0) {                           \
        value = normalize_chroma (image, block.codes[c][r][k]);       \
        block.codes[c][r][k] = quantize_chroma (image, call);         \
      }                                                               \
    })                                                                \
  })

#define APPLY_RGB(image, same, call)                          \
  RgbPatch results;                                           \
  UNROLL_VECTORS (image, 0, r, k, {                           \
    Place place = place_of (&block, image, 0, r, k);          \
    Rgb value = saturate_rgb (get_rgb (&block, image, r, k)); \
    results[r][k] = saturate_rgb (call);                      \
  })                                                          \
  set_rgb (&block, image, results);

#define APPLY_COMPONENT(from, to, call)                                          \
  UNROLL (c, 4, if (c < COMPONENTS (to.format)) { UNROLL_VECTORS (to, c, r, k, { \
    Place place = place_of (&block, to, c, r, k);                                \
    vfloat value = block.codes[c][r][k];                                         \
    block.codes[c][r][k] = round_codes (to, call);                               \
  }) })

#define APPLY_BLOCK(from, to, call) \
  Block *value = &block;            \
  call;
