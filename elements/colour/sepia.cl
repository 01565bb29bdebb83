/* The sepia matrix (Kehl and Froh, equation 5), mixed with the input by `amount`. */

INLINE vfloat
OWN (tone) (vfloat own, vfloat toned, float amount)
{
  return multiply_add (saturate (toned) - own, amount, own);
}

INLINE Rgb
OWN (sepia_tone) (Rgb rgb, float amount)
{
  return (Rgb){ OWN (tone) (rgb.r, weigh_rgb (rgb, 0.393f, 0.769f, 0.189f), amount),
    OWN (tone) (rgb.g, weigh_rgb (rgb, 0.349f, 0.686f, 0.168f), amount),
    OWN (tone) (rgb.b, weigh_rgb (rgb, 0.272f, 0.534f, 0.131f), amount) };
}
