/* The absolute difference in luma from an earlier frame. */

INLINE vfloat
OWN (diff_luma) (vfloat y, Place place, Image earlier)
{
  return fabs (y - luma_near (earlier, place, 0, 0));
}
