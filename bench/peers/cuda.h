/* Times CUDA work through NVIDIA's driver, as the filters' kernels are timed through OpenCL. */
#pragma once

#include "bench/bench.h"

/* The layout of NPP's NppStreamContext. */
typedef struct {
  gpointer stream;
  int device, multiprocessors, threads_per_multiprocessor, threads_per_block;
  size_t shared_bytes_per_block;
  int capability_major, capability_minor;
  unsigned stream_flags;
  int reserved;
} BenchCudaStream;

typedef struct {
  /* From the caller of bench_cuda_time. */
  BenchSize size;
  gsize in_bytes, out_bytes;
  int channels, taps;

  /* From bench_cuda_time. The pointers are the device's. */
  BenchCudaStream stream;
  guint8 *in, *out;
  float *weights; /* @taps of them that sum to 1, within 1 KiB of readable memory */
} BenchCudaJob;

/* Queues the work of one frame. */
typedef gboolean (*BenchCudaFunc) (const BenchCudaJob *job, GError **error);

/* Whether @device is one that CUDA drives. */
gboolean bench_cuda_open (const OclDevice *device, GError **error);

/* After bench_cuda_open: the median @seconds of @func by the device's clock, each time between an
 * upload and a download. */
gboolean bench_cuda_time (BenchCudaFunc func, BenchCudaJob *job, double *seconds, GError **error);

/* For a BenchCudaFunc: queues a copy within the device. */
gboolean bench_cuda_copy (guint8 *to, const guint8 *from, gsize bytes, GError **error);
