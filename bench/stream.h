/* Times any chain of video elements from host memory to host memory. */
#pragma once

#include "memory-use.h"

#include <gst/gst.h>

typedef struct {
  const char *format;
  const char *colorimetry; /* NULL for the default */
} BenchVideo;

/* What is timed. */
typedef struct {
  const char *chain; /* as gst-launch-1.0 takes it */
  BenchVideo in;
  BenchVideo out; /* all NULL for whatever the chain gives */
  int shrink;     /* the output is this many times smaller each way; 0 leaves it to the chain */
  BenchSize size; /* of the input; 0 for the run's size */
  gboolean ordinary_memory;
  gboolean pans; /* a smooth picture that moves, of 8 bits, where noise would be all cuts */

  /* The chain is one compositor, whose output has the size. It tiles that with the square of this
   * many inputs, each of half the size. */
  int tiles;
} BenchWork;

/* How it is timed: after a warm-up, until both @seconds and @frames have passed. */
typedef struct {
  double seconds;
  guint frames;
  gboolean one_in_flight; /* no queue before the sink, so that no two commands overlap */
  gboolean watch_memory;
  guint settling_frames; /* the warm-up has at least these */
} BenchPlan;

typedef struct {
  double frames_per_second;
  double cpu_seconds_per_frame; /* of all the process's threads */
  double context_seconds;       /* from the start to an OpenCL context; 0 if none was announced */
  double first_frame_seconds;   /* from the start */
  guint frames;                 /* all that reached the sink, the warm-up included */
  gsize in_bytes, out_bytes;    /* for one frame */
  BenchMemory memory_at_context, memory_when_warm, memory_at_end;
} BenchResult;

/* The user's chain, or else the enhance chain, on the user's format. */
BenchWork bench_default_work (const Bench *bench);

BenchSize bench_work_size (const Bench *bench, const BenchWork *work);

gboolean bench_stream_run (const Bench *bench, const BenchWork *work, const BenchPlan *plan,
    BenchResult *result, GError **error);
