/* The tracer's records, for programs that read GStreamer's log. */
#pragma once

#include "route.h"

#include "opencl/device/profile.h"

/* Announces them in the log. Call it once, before the others. */
void records_init (void);

/* An OclProfileFunc. */
void records_log_command (const OclProfileEntry *entry, gpointer unused);

void records_log_round_trip (const RoundTrip *trip);
