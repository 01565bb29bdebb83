/* The stages between frames of any format and planes of floats. The pass itself converts the codes. */

INLINE vfloat
OWN (to_floats) (vfloat code)
{
  return code;
}

INLINE vfloat
OWN (from_floats) (vfloat code)
{
  return code;
}

INLINE vfloat
OWN (luma_to_floats) (vfloat unused, Place place, Image input)
{
  return 255 * luma_near (input, place, 0, 0);
}
