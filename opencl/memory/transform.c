/* Projective maps between the coordinates of two pictures. */
#include "transform.h"

#include <math.h>

OclTransform
ocl_transform_scale (double scale_x, double scale_y, double shift_x, double shift_y)
{
  return (OclTransform){ { { scale_x, 0, shift_x }, { 0, scale_y, shift_y }, { 0, 0, 1 } } };
}

OclTransform
ocl_transform_chain (OclTransform first, OclTransform second)
{
  OclTransform both = { { { 0 } } };

  for (int i = 0; i < 9; i++) {
    for (int k = 0; k < 3; k++)
      both.rows[i / 3][i % 3] += second.rows[i / 3][k] * first.rows[k][i % 3];
  }
  return both;
}

gboolean
ocl_transform_invert (OclTransform transform, OclTransform *inverse)
{
  double (*m)[3] = transform.rows, determinant = 0;

  for (int i = 0; i < 9; i++) {
    int r = i / 3, c = i % 3, r1 = (r + 1) % 3, r2 = (r + 2) % 3, c1 = (c + 1) % 3,
        c2 = (c + 2) % 3;

    inverse->rows[c][r] = m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1];
    determinant += r == 0 ? m[0][c] * inverse->rows[c][0] : 0;
  }
  for (int i = 0; i < 9; i++)
    inverse->rows[i / 3][i % 3] /= determinant;
  return isnormal (determinant);
}

void
ocl_transform_point (const OclTransform *transform, double *x, double *y)
{
  double moved[3];

  for (int r = 0; r < 3; r++)
    moved[r] = transform->rows[r][0] * *x + transform->rows[r][1] * *y + transform->rows[r][2];
  *x = moved[0] / moved[2];
  *y = moved[1] / moved[2];
}
