/* Remembers what was computed from one frame or two, so that other filters need not compute it
 * again. Frames never change, so a result never goes stale. Thread-safe.
 *
 * A result is let go as soon as one of its source frames is freed, or its last lease is. So it
 * keeps no frame alive, and a frame that waits in a queue does not keep it alive either. */
#pragma once

#include "frame.h"

/* A counted lease on one result. */
typedef struct _OclDerived OclDerived;

/* @key says what was computed. Either source may be NULL. */
OclDerived *ocl_derived_new (OclFrame *source, OclFrame *other, GBytes *key, OclFrame *result);

/* Returns a new lease, or NULL if there is no such result. One with no source is only found
 * among the @known leases. */
OclDerived *ocl_derived_find (const GSList *known, OclFrame *source, OclFrame *other, GBytes *key);

/* The caller holds the sources, and the result lasts as long as they and the lease do. */
OclFrame *ocl_derived_get_result (const OclDerived *derived);

void ocl_derived_release (OclDerived *derived);
