/* Times whole commands in a scratch folder. */
#pragma once

#include "bench.h"

#define FFMPEG "ffmpeg -v error -nostdin -y "

typedef struct {
  double seconds, cpu_seconds, peak_mib;
} BenchCost;

/* Runs a command line in @folder, with no shell. The first word "ours" stands for gst-cl-transcode.
 * @cost may be NULL. */
gboolean bench_run (const char *folder, BenchCost *cost, GError **error, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

void bench_remove_folder (const char *folder);
