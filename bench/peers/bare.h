/* Times transfers and a copy kernel through bare OpenCL calls, with none of the plugin's code. */
#pragma once

#include "bench/bench.h"

typedef struct BenchBare BenchBare;

typedef enum {
  BENCH_BARE_UPLOAD,          /* from pinned memory */
  BENCH_BARE_DOWNLOAD,        /* to pinned memory */
  BENCH_BARE_BOTH_WAYS,       /* those two at once */
  BENCH_BARE_ORDINARY_UPLOAD, /* the driver's own path from malloc's memory */
  BENCH_BARE_COPY,            /* a kernel that copies a frame, queued back to back */
  BENCH_BARE_LONE_COPY,       /* that kernel by the device's clock, between upload and download */
  BENCH_BARE_LAUNCH,          /* that kernel with next to nothing to copy */
} BenchBareStep;

/* Makes a context of its own on @device. */
BenchBare *bench_bare_new (const OclDevice *device, GError **error);
void bench_bare_free (BenchBare *bare);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (BenchBare, bench_bare_free)

/* The @seconds of one @step on frames of @in_bytes going up and @out_bytes coming down. A copy
 * moves as many bytes as a filter between such frames must. Takes a tenth of a second or so. */
gboolean bench_bare_time (BenchBare *bare, BenchBareStep step, gsize in_bytes, gsize out_bytes,
    double *seconds, GError **error);
