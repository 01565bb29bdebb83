/* The ceilings section: the limits of the device, which no filter can beat. */
#include "bench/peers/bare.h"
#include "bench/table.h"

static const struct {
  const char *name;
  BenchBareStep step;
  int bits_per_pixel;
  int frames_moved;
} rows[] = {
  { "NV12 up, pinned", BENCH_BARE_UPLOAD, 12, 1 },
  { "NV12 down, pinned", BENCH_BARE_DOWNLOAD, 12, 1 },
  { "NV12 both ways at once, pinned", BENCH_BARE_BOTH_WAYS, 12, 2 },
  { "NV12 up from ordinary memory", BENCH_BARE_ORDINARY_UPLOAD, 12, 1 },
  { "Copy kernel, NV12", BENCH_BARE_COPY, 12, 2 },
  { "Copy kernel, RGBA", BENCH_BARE_COPY, 32, 2 },
  { "One launch", BENCH_BARE_LAUNCH, 0, 0 },
};

gboolean
bench_ceilings (const Bench *bench, GError **error)
{
  BenchTable table = {
    "Ceilings",
    "Bare OpenCL calls, queued back to back, on buffers in rotation. On a CPU device a transfer\n"
    "is a copy in memory, which the filters do not need.",
    "Step                          |   Time, µs|Per second|  GB/s",
  };
  const char *context_row = "Creating a context";
  double start = bench_now ();
  g_autoptr (BenchBare) bare = bench_bare_new (bench->device, error);
  double context_seconds = bench_now () - start;

  if (!bare)
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    gsize bytes = (gsize) bench->size.width * bench->size.height * rows[i].bits_per_pixel / 8;
    g_autoptr (GError) failure = NULL;
    double seconds;

    if (!bench_row_wanted (bench, rows[i].name))
      continue;
    if (!bench_bare_time (bare, rows[i].step, bytes, bytes, &seconds, &failure))
      bench_table_failure (&table, rows[i].name, failure);
    else
      bench_table_row (&table, rows[i].name, bytes ? "%.1f|%.0f|%.1f" : "%.1f|%.0f", seconds * 1e6,
          1 / seconds, (double) bytes * rows[i].frames_moved / seconds * 1e-9);
  }
  if (bench_row_wanted (bench, context_row))
    bench_table_row (&table, context_row, "%.0f", context_seconds * 1e6);
  return TRUE;
}
