/* Projective maps between the coordinates of two pictures, in which pixel (0, 0) spans 0 to 1. */
#pragma once

#include <glib.h>

typedef struct {
  double rows[3][3];
} OclTransform;

#define OCL_TRANSFORM_IDENTITY ((OclTransform){ { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } })

/* x becomes @scale_x * x + @shift_x, and y likewise. */
OclTransform ocl_transform_scale (double scale_x, double scale_y, double shift_x, double shift_y);

/* @first, and then @second. */
OclTransform ocl_transform_chain (OclTransform first, OclTransform second);

/* Returns FALSE if @transform is singular. */
gboolean ocl_transform_invert (OclTransform transform, OclTransform *inverse);

void ocl_transform_point (const OclTransform *transform, double *x, double *y);
