/* Projective maps between the coordinates of two pictures, in which pixel (0, 0) spans 0 to 1. One
 * may have a lens in it. */
#pragma once

#include <glib.h>

typedef struct {
  double rows[3][3];

  /* Unless k1 and k2 are 0, a point first goes through `before`, and then through the lens. */
  struct {
    double k1, k2;
    gboolean undone;
    double before[3][3];
  } lens;
} OclTransform;

#define OCL_TRANSFORM_IDENTITY ((OclTransform){ { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } })

/* x becomes @scale_x * x + @shift_x, and y likewise. */
OclTransform ocl_transform_scale (double scale_x, double scale_y, double shift_x, double shift_y);

/* Multiplies a point at a distance of r from the origin by 1 + @k1 r^2 + @k2 r^4. */
OclTransform ocl_transform_lens (double k1, double k2);

/* @first, and then @second. If both have a lens, that of @second is left out. */
OclTransform ocl_transform_chain (OclTransform first, OclTransform second);

/* Returns FALSE if @transform is singular. */
gboolean ocl_transform_invert (OclTransform transform, OclTransform *inverse);

gboolean ocl_transform_is_identity (const OclTransform *transform);

void ocl_transform_point (const OclTransform *transform, double *x, double *y);
