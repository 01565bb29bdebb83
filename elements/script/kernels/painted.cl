/* The body for paint.cl that takes each pixel from what piece.cl has stored. */

#define PARAMETERS , Images stored
#define ARGUMENTS , stored

INLINE int
OWN (body) (int x, int y, int row, int own, int4 *result PARAMETERS)
{
  int2 pixel = ((global const int2 *) stored.pixels[0])[frame_row (row) * stored.image.width + x];

  *result = convert_int4 (as_uchar4 (pixel.x));
  return pixel.y;
}
