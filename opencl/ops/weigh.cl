/* The stage that makes planes of weighted colour, or of their weights. */

INLINE vfloat
OWN (weigh) (vfloat own, Place place, Image input, float scale)
{
  return sample_weighted (input, place, ONLY_ALPHA) * scale;
}
