/* Luma as it is: a GREY stage drops the colour. */

INLINE vfloat
OWN (gray_luma) (vfloat y)
{
  return y;
}
