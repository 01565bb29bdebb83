/* The stages between a frame and cldenoise's planes. RGB becomes a luma and two differences that are
 * orthogonal and of one length, so white noise stays white, with a third of the variance. */

#define RED_BLUE 0.40824829f    /* 1 / sqrt (6) */
#define GREEN_PURPLE 0.23570226f /* 1 / sqrt (18) */

INLINE void
OWN (denoise_load) (Block *block, Image from)
{
  EACH (c, 3) if (c < COMPONENTS (from.format)) EACH_VECTOR (from, c, r, k) {
    block->codes[c][r][k] *= 256.0f / (1 << DEPTH (from.format));
  }
  if (!IS_RGB (from.format))
    return;
  EACH_VECTOR (from, 0, r, k) {
    Rgb rgb = { block->codes[0][r][k], block->codes[1][r][k], block->codes[2][r][k] };

    block->codes[0][r][k] = (rgb.r + rgb.g + rgb.b) * (1 / 3.0f);
    block->codes[1][r][k] = (rgb.r - rgb.b) * RED_BLUE;
    block->codes[2][r][k] = (rgb.r + rgb.b - 2 * rgb.g) * GREEN_PURPLE;
  }
}

INLINE vfloat
OWN (denoise_store) (vfloat code, Place place, Image image, Image planes)
{
  int c = place.component;
  vfloat value;

  if (c == ALPHA)
    return code;
  value = sample (planes, IS_RGB (image.format) ? 0 : c, place.x, place.y);
  if (IS_RGB (image.format))
    value += 3 * RED_BLUE * (1 - c) * sample (planes, 1, place.x, place.y)
        + 3 * GREEN_PURPLE * (c == 1 ? -2 : 1) * sample (planes, 2, place.x, place.y);
  return value * ((1 << DEPTH (image.format)) / 256.0f);
}

#undef RED_BLUE
#undef GREEN_PURPLE
