/* Prefix sums on the device. Those within a work-group are in ops/group.cl. */
#pragma once

#include "plane.h"

/* Sets each sample of @sums to the sum, modulo 2^32, of those of @values down to it. Both are new
 * planes of one size, of unsigned integers. */
void ocl_plane_scan_columns (OclChain *chain, const OclPlane *values, const OclPlane *sums);
