/* Reductions on the device. Each adds in a fixed order, so it gives the same bits on every run. */
#pragma once

#include "opencl/chain/call.h"

/* The same numbers as REDUCE_SUM and so on in ops/group.cl. */
typedef enum { OCL_REDUCE_SUM, OCL_REDUCE_MIN, OCL_REDUCE_MAX } OclReduction;

/* Returns a buffer of one float, made of the first @count floats of @values. It does not wait.
 * Minimum and maximum skip NaN. No values give 0, infinity and minus infinity. */
OclBuffer *ocl_chain_reduce (
    OclChain *chain, OclReduction reduction, OclBuffer *values, guint count);

/* The source of ops/group.cl, for a call's `library`: reductions within a work-group. */
const char *ocl_reduce_get_library (void);

/* The size to give a work-group that reduces: 1 in the CPU shape, else the greatest power of two
 * that is within @most and the device's limit. */
guint ocl_reduce_get_group_items (const OclChain *chain, guint most);
