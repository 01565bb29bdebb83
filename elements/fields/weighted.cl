/* The stage that makes planes of floats of a frame with alpha: colour times alpha in 0..1, and alpha
 * in codes. With @only_alpha, each plane has the alpha of its own grid. */

INLINE vfloat
OWN (to_weighted_floats) (vfloat code, Place place, Image input, int only_alpha)
{
  /* Not quite zero, so that where nothing is visible all colours count alike. */
  vfloat opacity = greater_of (opacity_at (input, place), (vfloat) (1e-9f));

  return only_alpha || place.component == ALPHA ? opacity : code * opacity * (1.0f / TOP (input.format));
}
