/* Projective maps between the coordinates of two pictures, which may have lenses in them. */
#include "transform.h"

#include <math.h>
#include <string.h>

enum { LENS_STEPS = 20 };

/* A determinant this small beside its terms is their rounding error. */
#define SINGULAR 1e-12

typedef double Matrix[3][3];

OclTransform
ocl_transform_scale (double scale_x, double scale_y, double shift_x, double shift_y)
{
  return (OclTransform){ { { scale_x, 0, shift_x }, { 0, scale_y, shift_y }, { 0, 0, 1 } } };
}

OclTransform
ocl_transform_lens (double k1, double k2)
{
  OclTransform transform = OCL_TRANSFORM_IDENTITY;

  transform.n_lenses = k1 != 0 || k2 != 0;
  transform.lenses[0] = (OclLens){ .k1 = k1, .k2 = k2 };
  memcpy (transform.lenses[0].before, transform.rows, sizeof (Matrix));
  return transform;
}

/* Makes @later do @earlier first. */
static void
prepend (Matrix later, Matrix earlier)
{
  Matrix both = { { 0 } };

  for (int i = 0; i < 9; i++) {
    for (int k = 0; k < 3; k++)
      both[i / 3][i % 3] += later[i / 3][k] * earlier[k][i % 3];
  }
  memcpy (later, both, sizeof both);
}

OclTransform
ocl_transform_chain (OclTransform first, OclTransform second)
{
  g_assert (first.n_lenses + second.n_lenses <= OCL_MAX_LENSES);
  prepend (second.n_lenses > 0 ? second.lenses[0].before : second.rows, first.rows);
  memcpy (first.rows, second.rows, sizeof (Matrix));
  memcpy (first.lenses + first.n_lenses, second.lenses, second.n_lenses * sizeof (OclLens));
  first.n_lenses += second.n_lenses;
  return first;
}

static gboolean
invert (Matrix m, Matrix inverse)
{
  double determinant = 0, terms = 0;

  for (int i = 0; i < 9; i++) {
    int r = i / 3, c = i % 3, r1 = (r + 1) % 3, r2 = (r + 2) % 3, c1 = (c + 1) % 3,
        c2 = (c + 2) % 3;

    inverse[c][r] = m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1];
    determinant += r == 0 ? m[0][c] * inverse[c][0] : 0;
    terms += fabs (m[r][c] * m[r1][c1] * m[r2][c2]) + fabs (m[r][c] * m[r1][c2] * m[r2][c1]);
  }
  for (int i = 0; i < 9; i++)
    inverse[i / 3][i % 3] /= determinant;
  return isnormal (determinant) && fabs (determinant) > SINGULAR * terms;
}

gboolean
ocl_transform_invert (OclTransform transform, OclTransform *inverse)
{
  Matrix *last = &transform.rows;

  *inverse = transform;
  for (guint i = 0; i < transform.n_lenses; i++) {
    OclLens *lens = &transform.lenses[transform.n_lenses - 1 - i];

    inverse->lenses[i] = (OclLens){ .k1 = lens->k1, .k2 = lens->k2, .undone = !lens->undone };
    if (!invert (*last, inverse->lenses[i].before))
      return FALSE;
    last = &lens->before;
  }
  return invert (*last, inverse->rows);
}

gboolean
ocl_transform_is_identity (const OclTransform *transform)
{
  for (int i = 0; i < 9; i++) {
    if (transform->rows[i / 3][i % 3] != (i % 4 == 0))
      return FALSE;
  }
  return transform->n_lenses == 0;
}

static void
project (const Matrix matrix, double *x, double *y)
{
  double moved[3];

  for (int r = 0; r < 3; r++)
    moved[r] = matrix[r][0] * *x + matrix[r][1] * *y + matrix[r][2];
  *x = moved[0] / moved[2];
  *y = moved[1] / moved[2];
}

/* What the lens multiplies a point by, whose distance from the origin has that @square. */
static double
get_bulge (const OclLens *lens, double square)
{
  double k1 = lens->k1, k2 = lens->k2, factor = 1;

  if (!lens->undone)
    return 1 + square * (k1 + k2 * square);
  /* Newton's method. It stops where a barrel folds back, since nothing beyond comes from there. */
  for (int i = 0; i < LENS_STEPS; i++) {
    double r2 = factor * factor * square, slope = 1 + r2 * (3 * k1 + 5 * k2 * r2);

    if (slope <= 0)
      break;
    factor -= (factor * (1 + r2 * (k1 + k2 * r2)) - 1) / slope;
  }
  return factor;
}

void
ocl_transform_point (const OclTransform *transform, double *x, double *y)
{
  for (guint i = 0; i < transform->n_lenses; i++) {
    double bulge;

    project (transform->lenses[i].before, x, y);
    bulge = get_bulge (&transform->lenses[i], *x * *x + *y * *y);
    *x *= bulge;
    *y *= bulge;
  }
  project (transform->rows, x, y);
}
