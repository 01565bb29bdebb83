/* Chooses one of two greys by comparing luma with a level. */

INLINE vfloat
OWN (threshold) (vfloat y, float level, float above, float below)
{
  return y > level ? (vfloat) (above) : (vfloat) (below);
}
