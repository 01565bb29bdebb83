/* The tracer's summary, for people to read. */
#pragma once

#include <glib.h>

/* Returns lines about @rows, of OclProfileTotal, and @trips, of RoundTrip. Returns NULL if no
 * kernel has run and no byte has moved. */
char *summary_write (const GArray *rows, const GArray *trips);
