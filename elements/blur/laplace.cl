/* The four-neighbour Laplacian of luma. */

/* The Laplacian is five times a pixel's distance from the mean of itself and its neighbours. Here
 * that mean is weighted by alpha, so that invisible pixels make no edge. */
INLINE vfloat
OWN (weighted_laplacian) (vfloat y, Place place, Image input)
{
  vfloat sum = 0, opacity = sample (input, ALPHA, place.x, place.y);

  EACH (i, 4) {
    int step = i % 2 * 2 - 1, dx = i < 2 ? step : 0, dy = step - dx;
    vfloat alpha = sample_near (input, ALPHA, place.x, place.y + dy, dx);

    sum += alpha * (y - luma_near (input, place, dx, dy));
    opacity += alpha;
  }
  return 5 * sum * (1 / limit (opacity, 1, MAXFLOAT));
}

INLINE vfloat
OWN (laplacian) (vfloat y, Place place, Image input)
{
  vfloat across = luma_near (input, place, -1, 0) + luma_near (input, place, 1, 0);
  vfloat down = luma_near (input, place, 0, -1) + luma_near (input, place, 0, 1);

  if (HAS_ALPHA (input.format))
    return OWN (weighted_laplacian) (y, place, input);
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
