/* Converts frames and blocks of any format to and from RGBA pixels. Several libraries in one
 * program may include it, hence the guard. */
#ifndef RGBA_CL
#define RGBA_CL

/* A block's pixels, from 0 to 1. */
typedef struct {
  RgbPatch rgb;
  Patch alpha;
} RgbaPatch;

INLINE float
per_top (Image image)
{
  return 1.0f / TOP (image.format);
}

/* One pixel from anywhere. */
INLINE float4
rgba_at (Image image, int x, int y)
{
  int format = image.format;
  vfloat codes[4];
  Rgb rgb;

  x = clamp (x, 0, image.width - 1);
  y = clamp (y, 0, max (image.height - 1, 0));
  EACH (c, 4) {
    int from = c < COMPONENTS (format) ? c : 0;

    codes[c] = decode (image, from,
        (vuint) (fetch_one (image, from, x >> SUB_X (format, from), y >> SUB_Y (format, from))));
  }
  rgb = (Rgb){ normalize_codes (image, codes[0]), normalize_codes (image, codes[1]),
    normalize_codes (image, codes[2]) };
  if (is_yuv (image))
    rgb = rgb_from_yuv (
        image, rgb.r, normalize_chroma (image, codes[1]), normalize_chroma (image, codes[2]));
  rgb = saturate_rgb (rgb);
  return (float4) (
      rgb.r.s0, rgb.g.s0, rgb.b.s0, HAS_ALPHA (format) ? codes[ALPHA].s0 * per_top (image) : 1.0f);
}

INLINE void
get_rgba (Block *block, Image image, RgbaPatch *patch)
{
  EACH_VECTOR (image, 0, r, k) {
    patch->rgb[r][k] = saturate_rgb (get_rgb (block, image, r, k));
    patch->alpha[r][k]
        = HAS_ALPHA (image.format) ? block->codes[ALPHA][r][k] * per_top (image) : (vfloat) (1.0f);
  }
}

/* @patch is in 0..1. */
INLINE void
set_rgba (Block *block, Image image, RgbaPatch *patch)
{
  set_rgb (block, image, patch->rgb);
  EACH_VECTOR (image, 0, r, k)
  block->codes[ALPHA][r][k] = nearest (patch->alpha[r][k] * (float) TOP (image.format));
}

#endif
