/* For this folder: the affine maps between codes, RGB and sets of primaries. */
#pragma once

#include "gst/memory/format.h"

/* Three rows of three weights and an offset. */
typedef struct {
  double rows[3][4];
} Matrix;

/* @first, and then @second. */
Matrix matrix_compose (Matrix first, Matrix second);
Matrix matrix_scale (Matrix matrix, double factor);
void matrix_write (Matrix matrix, float floats[12]);

/* From a frame's codes to RGB in 0..1, and back. Grey is YUV whose chroma is not stored. */
Matrix matrix_to_rgb (const OclGeometry *geometry);
Matrix matrix_from_rgb (const OclGeometry *geometry);

/* From each component's codes to those of the same component in another range and depth. */
Matrix matrix_between_levels (const OclGeometry *from, const OclGeometry *to);

/* From linear RGB in one set of primaries to another. White stays white. */
Matrix matrix_between_primaries (GstVideoColorPrimaries from, GstVideoColorPrimaries to);
