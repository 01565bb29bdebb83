/* The scaling, start and steady sections: what one chain costs in memory and in time to start. */
#include "bench/fresh.h"
#include "bench/table.h"

#define MIB (1024.0 * 1024.0)

enum { STARTS = 3 };

static const struct {
  const char *name;
  BenchSize size;
} sizes[] = {
  { "Scaling, 1080p", { 1920, 1080 } },
  { "Scaling, 8K", { 7680, 4320 } },
};

/* Fills the program caches, so that a compiler's time and memory are not counted. */
static gboolean
warm_caches (const Bench *bench, BenchSize size, GError **error)
{
  BenchResult unused;

  return bench_fresh_run (bench, size, 0, &unused, error);
}

gboolean
bench_scaling (const Bench *bench, GError **error)
{
  BenchTable table = {
    "Scaling",
    "The chain from host to host, each size in a new process. Memory is the growth since the\n"
    "context was made. The figures per pixel should not rise with the size.",
    "Size            |Frames/s|ns/pixel|Host bytes/pixel|Device bytes/pixel",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    double pixels = (double) sizes[i].size.width * sizes[i].size.height;
    g_autoptr (GError) failure = NULL;
    BenchResult result;

    if (!bench_row_wanted (bench, sizes[i].name))
      continue;
    if (!warm_caches (bench, sizes[i].size, &failure) ||
        !bench_fresh_run (bench, sizes[i].size, bench->seconds, &result, &failure)) {
      bench_table_failure (&table, sizes[i].name, failure);
      continue;
    }

    BenchMemory before = result.memory_at_context, after = result.memory_at_end;
    bench_table_row (&table, sizes[i].name,
        after.device > 0 ? "%.1f|%.4f|%.1f|%.1f" : "%.1f|%.4f|%.1f|not reported",
        result.frames_per_second, 1e9 / result.frames_per_second / pixels,
        (after.host - before.host) / pixels, (after.device - before.device) / pixels);
  }
  return TRUE;
}

gboolean
bench_start (const Bench *bench, GError **error)
{
  BenchTable table = {
    "Start",
    "The chain in a new process with warm caches, until its first frame is mapped on the host.\n"
    "Medians of three.",
    "Start         |Making the context, ms|From there to the first frame, ms",
  };
  const char *name = "Second start";
  double context[STARTS], first_frame[STARTS];
  g_autoptr (GError) failure = NULL;
  BenchResult result;

  if (!bench_row_wanted (bench, name))
    return TRUE;

  warm_caches (bench, bench->size, &failure);
  for (int i = 0; i < STARTS; i++) {
    if (failure || !bench_fresh_run (bench, bench->size, 0, &result, &failure)) {
      bench_table_failure (&table, name, failure);
      return TRUE;
    }
    context[i] = result.context_seconds;
    first_frame[i] = result.first_frame_seconds - result.context_seconds;
  }
  bench_table_row (&table, name, "%.1f|%.1f", bench_median (context, STARTS) * 1e3,
      bench_median (first_frame, STARTS) * 1e3);
  return TRUE;
}

static void
print_memory (BenchTable *table, const char *name, double before, double after)
{
  if (after > 0)
    bench_table_row (
        table, name, "%.1f|%.1f|%+.1f", before / MIB, after / MIB, (after - before) / MIB);
  else
    bench_table_row (table, name, "not reported");
}

gboolean
bench_steady (const Bench *bench, GError **error)
{
  g_autofree char *method = g_strdup_printf (
      "Memory after the chain's warm-up and %d frames later. The device's counts all its users.",
      bench->steady_frames);
  BenchTable table = { "Steady state", method,
    "Memory                 |Before, MiB|After, MiB|Growth, MiB" };
  const char *host = "Steady, host resident", *device = "Steady, device";
  const BenchWork work = bench_default_work (bench);
  const BenchPlan plan = { .frames = bench->steady_frames, .watch_memory = TRUE };
  g_autoptr (GError) failure = NULL;
  BenchResult result;

  if (!bench_row_wanted (bench, host) && !bench_row_wanted (bench, device))
    return TRUE;

  bench_memory_now (bench->device); /* loads the driver's library now, not between two frames */
  if (!bench_stream_run (bench, &work, &plan, &result, &failure)) {
    bench_table_failure (&table, host, failure);
    return TRUE;
  }
  print_memory (&table, host, result.memory_when_warm.host, result.memory_at_end.host);
  print_memory (&table, device, result.memory_when_warm.device, result.memory_at_end.device);
  return TRUE;
}
