/* Converts between a frame's codes and a script's 8-bit RGBA. It follows rgba.cl and operators.cl.
 *
 * The constant @direct says that the frame is full-range 8-bit RGB, so that codes need no scaling.
 * Any other frame goes by way of 0..1. */

INLINE int
script_pack (int direct, float r, float g, float b, float a)
{
#define BYTE(value) (as_uint (fma (value, direct ? 1.0f : 255.0f, ROUNDER)) & 255)
  return BYTE (r) | BYTE (g) << 8 | BYTE (b) << 16 | BYTE (a) << 24;
#undef BYTE
}

INLINE float
script_unpack (int direct, int byte)
{
  return (as_float (byte | as_int (ROUNDER)) - ROUNDER) * (direct ? 1.0f : 1.0f / 255);
}

INLINE int
script_read_frame (int direct, Image image, int x, int row, int dy)
{
  int y = row + script_limit_rows (dy);
  uint pixel = HAS_ALPHA (image.format) ? 0 : 255u << 24;
  float4 rgba;

  if (direct) {
    EACH (c, 4) if (c < COMPONENTS (image.format))
      pixel |= (fetch_one (image, c, script_clamp_int (x, 0, image.width - 1), y) & 255) << 8 * c;
    return pixel;
  }
  rgba = rgba_at (image, x, y);
  return script_pack (0, rgba.x, rgba.y, rgba.z, rgba.w);
}

INLINE void
script_get_patch (int direct, Block *block, Image image, RgbaPatch *patch)
{
  if (!direct) {
    get_rgba (block, image, patch);
    return;
  }
  EACH_VECTOR (image, 0, r, k) {
    patch->rgb[r][k] = (Rgb){ block->codes[0][r][k], block->codes[1][r][k], block->codes[2][r][k] };
    patch->alpha[r][k] = HAS_ALPHA (image.format) ? block->codes[ALPHA][r][k] : (vfloat) (255);
  }
}

/* Samples that cover no @touched pixel keep their codes, which the way through 8-bit RGB would
 * change. */
INLINE void
script_set_patch (int direct, Block *block, Image image, RgbaPatch *patch, Patch touched)
{
  Block before = *block;

  if (direct) {
    EACH_VECTOR (image, 0, r, k) {
      block->codes[0][r][k] = patch->rgb[r][k].r;
      block->codes[1][r][k] = patch->rgb[r][k].g;
      block->codes[2][r][k] = patch->rgb[r][k].b;
      block->codes[ALPHA][r][k] = patch->alpha[r][k];
    }
    return;
  }
  set_rgba (block, image, patch);
  EACH (c, 3) if (c < COMPONENTS (image.format))
  EACH_VECTOR (image, c, r, k) {
    vfloat share = c == 0 ? touched[r][k] : downsample_mean (block, touched, image, r, k);

    block->codes[c][r][k] = share > 0.0f ? block->codes[c][r][k] : before.codes[c][r][k];
  }
}
