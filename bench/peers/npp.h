/* NVIDIA's NPP functions that do the same work as a filter. */
#pragma once

#include "cuda.h"

/* BenchCudaFuncs. The Gaussians take 3, 7 or 13 taps. */
gboolean bench_npp_gauss (const BenchCudaJob *job, GError **error);
gboolean bench_npp_gauss_advanced (const BenchCudaJob *job, GError **error);
gboolean bench_npp_sharpen (const BenchCudaJob *job, GError **error);
gboolean bench_npp_sepia (const BenchCudaJob *job, GError **error);
gboolean bench_npp_nv12_table (const BenchCudaJob *job, GError **error);
gboolean bench_npp_nv12_to_rgb (const BenchCudaJob *job, GError **error);
gboolean bench_npp_halve_cubic (const BenchCudaJob *job, GError **error);
gboolean bench_npp_erode (const BenchCudaJob *job, GError **error);
gboolean bench_npp_sobel (const BenchCudaJob *job, GError **error);
gboolean bench_npp_threshold (const BenchCudaJob *job, GError **error);
gboolean bench_npp_box (const BenchCudaJob *job, GError **error);
