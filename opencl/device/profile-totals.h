/* Adds up the profile, for each kind of command on each device. Thread-safe. */
#pragma once

#include "profile.h"

typedef struct _OclProfileTotals OclProfileTotals;

typedef struct {
  OclProfileEntry sum; /* its bytes and duration are totals */
  guint64 count;
  guint64 shortest_ns;
} OclProfileTotal;

/* It listens to the profile until it is freed. */
OCL_PRIVATE_API OclProfileTotals *ocl_profile_totals_new (void);
OCL_PRIVATE_API void ocl_profile_totals_free (OclProfileTotals *totals);

/* Returns the OclProfileTotal so far, by device and then in order of first use, and starts afresh.
 */
OCL_PRIVATE_API GArray *ocl_profile_totals_take (OclProfileTotals *totals);
