/* Times filters of the ffmpeg program on PATH. */
#pragma once

#include "bench/stream.h"

/* For a BenchWork whose chain is an FFmpeg filter graph and whose input format is one of FFmpeg's.
 * A graph that starts with hwupload gets the benchmark's device, and may name "ffmpeg.cl". Any may
 * name "look.cube". Sets the
 * rate and the CPU time of @result, and goes by the seconds and frames of @plan. */
gboolean bench_ffmpeg_run (const Bench *bench, const BenchWork *work, const BenchPlan *plan,
    BenchResult *result, GError **error);
