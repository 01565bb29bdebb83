/* Summed-area tables, which give the sum of any box at constant cost. */
#pragma once

#include "opencl/ops/plane.h"

/* Returns the table of @plane, as OpenCV's `integral` lays it out: height + 1 rows of width + 1
 * numbers, with no padding, each the sum of the samples above and to the left of it. They have 64
 * bits, so they are exact at any size. Samples are @step apart in a row, and floats are rounded. */
OclBuffer *ocl_integral_new (OclChain *chain, const OclPlane *plane, gint step);

/* The size of that table. */
gsize ocl_integral_count_bytes (gint width, gint height);

/* integral-read.cl, for kernels and stages that read such a table. */
const char *ocl_integral_get_library (void);
