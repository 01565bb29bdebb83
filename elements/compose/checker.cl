/* Fills a frame with squares of two colours. @colours has four codes for each. */

#define SQUARE_PIXELS 8

INLINE vfloat
OWN (checker) (vfloat unused, Place place, float16 colours, global const uchar *canvas)
{
  int c = place.component;

  /* The two have the same chroma, so its grid does not matter. */
  return (((place.x + LANE_INDEX) ^ frame_row (place.y)) & SQUARE_PIXELS) != 0
      ? (vfloat) (LANE (float, colours, 4 + c))
      : (vfloat) (LANE (float, colours, c));
}
