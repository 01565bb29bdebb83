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
OclProfileTotals *ocl_profile_totals_new (void);
void ocl_profile_totals_free (OclProfileTotals *totals);

/* Returns the OclProfileTotal so far, by device and then in order of first use, and starts afresh.
 */
GArray *ocl_profile_totals_take (OclProfileTotals *totals);
