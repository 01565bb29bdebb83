/* The four-neighbour Laplacian of luma. */

INLINE vfloat
OWN (laplacian) (vfloat y, Place place, Image input)
{
  vfloat across = luma_near (input, place, -1, 0) + luma_near (input, place, 1, 0);
  vfloat down = luma_near (input, place, 0, -1) + luma_near (input, place, 0, 1);

  return multiply_add (y, 4, -(across + down));
}

INLINE vfloat
OWN (laplace_sharpen) (vfloat y, Place place, Image input, float strength)
{
  return multiply_add (OWN (laplacian) (y, place, input), strength, y);
}

INLINE vfloat
OWN (laplace_edges) (vfloat y, Place place, Image input, float strength)
{
  return strength * fabs (OWN (laplacian) (y, place, input));
}
