/* The length of Sobel's gradient of luma, with a factor on each of its parts. */

INLINE vfloat
OWN (sobel) (vfloat y, Place place, Image input, float scale_x, float scale_y)
{
  vfloat rise[3], level[3], gx, gy;

  /* Down the columns first, since neighbouring lanes can then share the results. */
  EACH (i, 3) {
    vfloat above = luma_code_near (input, place, i - 1, -1);
    vfloat below = luma_code_near (input, place, i - 1, 1);

    rise[i] = below - above;
    level[i] = multiply_add (luma_code_near (input, place, i - 1, 0), 2, above + below);
  }
  gx = (level[2] - level[0]) * (scale_x * input.per_span);
  gy = multiply_add (rise[1], 2, rise[0] + rise[2]) * (scale_y * input.per_span);
  return sqrt (fma (gx, gx, gy * gy));
}
