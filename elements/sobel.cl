/* The length of Sobel's gradient of luma, with a factor on each of its parts. */

INLINE vfloat
OWN (sobel) (vfloat y, Place place, Image input, float scale_x, float scale_y)
{
  vfloat rise[3], level[3], gx, gy;

  EACH (i, 3) {
    vfloat left = luma_code_near (input, place, -1, i - 1);
    vfloat right = luma_code_near (input, place, 1, i - 1);

    rise[i] = right - left;
    level[i] = multiply_add (luma_code_near (input, place, 0, i - 1), 2, left + right);
  }
  gx = multiply_add (rise[1], 2, rise[0] + rise[2]) * (scale_x * input.per_span);
  gy = (level[2] - level[0]) * (scale_y * input.per_span);
  return sqrt (fma (gx, gx, gy * gy));
}
