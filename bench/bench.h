/* The benchmark's options, and the sections that use them. */
#pragma once

#include "opencl/device/context.h"

#define BENCH_VISION_MODEL "clretina ! clonoff ! clmt"
/* The same as in opencv.py. */
#define BENCH_PERSPECTIVE "matrix=1.05,0.08,-60,-0.06,1.02,20,0.00001,-0.000005,1"
#define BENCH_ENHANCE_CHAIN                                                           \
  "cllevels brightness=0.02 contrast=1.1 ! clgamma gamma=1.2 ! clgaussian sigma=1 ! " \
  "cllaplace strength=0.5 ! clsepia"

typedef struct {
  int width, height;
} BenchSize;

typedef struct {
  OclDevice *device; /* the one that the filters choose too */
  BenchSize size;
  const char *only;   /* NULL for every row */
  const char *chain;  /* the user's filters, or NULL */
  const char *format; /* what the user's filters take */
  const char *chart;  /* an SVG file to write, or NULL */
  double seconds;     /* the length of one timing of a pipeline */
  int steady_frames;
} Bench;

/* Each prints its tables. A row that fails says why in its table; FALSE ends the whole run. */
gboolean bench_adapt (const Bench *bench, GError **error);
gboolean bench_ceilings (const Bench *bench, GError **error);
gboolean bench_decode (const Bench *bench, GError **error);
gboolean bench_edit (const Bench *bench, GError **error);
gboolean bench_job (const Bench *bench, GError **error);
gboolean bench_kernels (const Bench *bench, GError **error);
gboolean bench_pipelines (const Bench *bench, GError **error);
gboolean bench_scaling (const Bench *bench, GError **error);
gboolean bench_split (const Bench *bench, GError **error);
gboolean bench_start (const Bench *bench, GError **error);
gboolean bench_steady (const Bench *bench, GError **error);
gboolean bench_transcode (const Bench *bench, GError **error);

/* Sets @error and returns FALSE. */
gboolean bench_fail (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Sorts @values, of which there is at least one. */
double bench_median (double *values, gsize count);

/* Monotonic, in seconds. */
double bench_now (void);

/* Fills @bytes with random 16-bit words that have only the bits of @mask. */
void bench_fill_noise (gpointer data, gsize bytes, guint16 mask);
