/* Brightness and contrast about a pivot, as in Kehl and Froh, and saturation. */

INLINE vfloat
OWN (levels_curve) (vfloat y, float gain, float lift)
{
  return multiply_add (y, gain, (vfloat) (lift));
}

INLINE vfloat
OWN (levels_saturate) (vfloat difference, float saturation)
{
  return difference * saturation;
}

INLINE void
OWN (levels_rgb) (Block *block, Image image, float gain, float lift, float saturation)
{
  EACH_VECTOR (image, 0, r, k) {
    Rgb rgb = get_rgb (block, image, r, k);
    vfloat y = luma_of (image, rgb);

    if (gain != 1 || lift != 0) {
      vfloat change = saturate (OWN (levels_curve) (y, gain, lift)) - y;

      rgb = saturate_rgb ((Rgb){ rgb.r + change, rgb.g + change, rgb.b + change });
      y = luma_of (image, rgb);
    }
    EACH (c, 3) {
      vfloat difference = (c == 0 ? rgb.r : c == 1 ? rgb.g : rgb.b) - y;

      block->codes[c][r][k] = quantize (image, saturate (multiply_add (difference, saturation, y)));
    }
  }
}
