/* The weights of a normalised, sampled Gaussian, for the stages that blur. */
#pragma once

#include "opencl/fusion/stage.h"

/* ceil (3 sigma) */
gint ocl_gaussian_get_radius (double sigma);

/* The radius of the size class that a tile uses for it, or 0 if it is too wide for a tile. */
gint ocl_gaussian_get_tile_radius (double sigma);

/* For a tile: the centre and one side, and then zeros. */
OclArg ocl_gaussian_get_arg (double sigma);

/* For the functions of gaussian.cl: the centre and one side for subsampling by 1, 2 and 4, each
 * padded to the radius plus one. */
GBytes *ocl_gaussian_get_table (double sigma);

/* Sums of any radius: see gaussian.cl. */
const char *ocl_gaussian_get_library (void);
