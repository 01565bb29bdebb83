/* Projective maps between the coordinates of two pictures, in which pixel (0, 0) spans 0 to 1. One
 * may have lenses in it. */
#pragma once

#include <glib.h>

enum { OCL_MAX_LENSES = 8 };

/* A point goes through `before`, and then through the lens. */
typedef struct {
  double before[3][3];
  double k1, k2;
  gboolean undone;
} OclLens;

/* A point goes through the lenses in order, and then through `rows`. */
typedef struct {
  double rows[3][3];
  guint n_lenses;
  OclLens lenses[OCL_MAX_LENSES];
} OclTransform;

#define OCL_TRANSFORM_IDENTITY ((OclTransform){ { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } })

/* x becomes @scale_x * x + @shift_x, and y likewise. */
OclTransform ocl_transform_scale (double scale_x, double scale_y, double shift_x, double shift_y);

/* Multiplies a point at a distance of r from the origin by 1 + @k1 r^2 + @k2 r^4. */
OclTransform ocl_transform_lens (double k1, double k2);

/* @first, and then @second. Together they have at most OCL_MAX_LENSES. */
OclTransform ocl_transform_chain (OclTransform first, OclTransform second);

/* Returns FALSE if @transform is singular. */
gboolean ocl_transform_invert (OclTransform transform, OclTransform *inverse);

gboolean ocl_transform_is_identity (const OclTransform *transform);

void ocl_transform_point (const OclTransform *transform, double *x, double *y);
