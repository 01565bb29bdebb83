/* Kehl and Froh's brightness and contrast, about a pivot; and saturation. */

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
