/* One of two greys, by the side of a level that luma is on. */

INLINE vfloat
OWN (threshold) (vfloat y, float level, float above, float below)
{
  return y > level ? (vfloat) (above) : (vfloat) (below);
}
