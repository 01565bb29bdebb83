/* Adds up the profile, for each kind of command on each device. Thread-safe. */
#pragma once

#include "profile.h"

typedef struct _OclTally OclTally;

typedef struct {
  OclProfileEntry sum; /* its bytes and duration are totals */
  guint64 count;
  guint64 shortest_ns;
} OclTallyRow;

/* It listens to the profile until it is freed. */
OclTally *ocl_tally_new (void);
void ocl_tally_free (OclTally *tally);

/* Returns the OclTallyRow so far, by device and then in order of first use, and starts afresh. */
GArray *ocl_tally_take (OclTally *tally);
