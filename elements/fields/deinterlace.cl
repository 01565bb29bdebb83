/* The stage that keeps a field's rows, and fills in the others as adaptive.cl does. */

INLINE vfloat
OWN (deinterlace) (vfloat code, Place place, Image input, Image near_before, Image near_after,
    Image far_before, Image far_after, int parity, int alone)
{
  if ((place.y & 1) == parity)
    return code;
  return fill_adaptively (place, input, near_before, near_after, far_before, far_after, alone);
}
