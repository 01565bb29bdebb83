/* Prefix sums on the device. Those within a work-group are in ops/group.cl. */
#pragma once

#include "plane.h"

/* Sets each sample of @sums to the sum, modulo 2^32, of those of @values down to it. Both are new
 * sheets of one size, of unsigned integers. */
void ocl_sheet_scan_columns (OclChain *chain, const OclSheet *values, const OclSheet *sums);
