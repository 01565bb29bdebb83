/* Draws frame rates as a bar chart in SVG. */
#pragma once

#include "bench.h"

typedef struct {
  const char *name;
  double frames_per_second;
  double ceiling; /* marked beside the bar; 0 for none */
  gboolean ours;
} BenchBar;

/* @bars holds BenchBars. */
gboolean bench_chart_write (const Bench *bench, const char *title, const char *subtitle,
    const GArray *bars, GError **error);
