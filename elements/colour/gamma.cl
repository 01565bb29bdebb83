/* Raises luma to a power. */

INLINE vfloat
OWN (gamma_curve) (vfloat y, float exponent)
{
  /* Limited-range video can go below black, where there is no logarithm. This is as exact as a
   * code needs, at a fraction of powr's cost; the native functions' error has no bound. */
  return exp2 (exponent * log2 (saturate (y)));
}
