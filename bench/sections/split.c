/* The split section: clsplit and clswitch on all devices, beside the bare chain on each. */
#include "bench/stream.h"
#include "bench/table.h"

/* Both elements have made their choice within 60 frames. */
enum { ROUNDS = 3, LEAST_FRAMES = 12, SETTLING_FRAMES = 60 };

#define SPLIT_CHAIN "clgaussian sigma=4 ! cllaplace ! clsepia"

typedef struct {
  char *name, *chain;
  gboolean bare;
  double rate[ROUNDS], cpu[ROUNDS];
  GError *error;
} Row;

static void
row_clear (gpointer data)
{
  Row *row = data;

  g_free (row->name);
  g_free (row->chain);
  g_clear_error (&row->error);
}

static void
add_row (GArray *rows, char *name, char *chain, gboolean bare)
{
  g_array_append_vals (rows, &(Row){ name, chain, bare }, 1);
}

static void
add_element (GArray *rows, const char *element, const char *filters)
{
  g_autoptr (GString) quoted = g_string_new (filters);

  g_string_replace (quoted, "\\", "\\\\", 0);
  g_string_replace (quoted, "\"", "\\\"", 0);
  add_row (
      rows, g_strdup (element), g_strdup_printf ("%s filters=\"%s\"", element, quoted->str), FALSE);
}

static GArray *
make_rows (const Bench *bench, const GPtrArray *devices)
{
  static const char *const shared[] = { "clsplit devices=all mode=strips",
    "clsplit devices=all mode=frames", "clsplit devices=all", "clswitch devices=all" };
  const char *filters = bench->chain ? bench->chain : SPLIT_CHAIN;
  g_autofree char *single = g_strdup_printf ("clsplit devices=%u", bench->device->index);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (Row));

  g_array_set_clear_func (rows, row_clear);
  /* A neutral filter does no work, and its neighbours adopt its device. */
  for (guint i = 0; i < devices->len; i++)
    add_row (rows, g_strdup_printf ("Bare chain on device %u", i),
        g_strdup_printf ("clgamma device=%u ! %s", i, filters), TRUE);
  add_element (rows, single, filters);
  for (gsize i = 0; devices->len > 1 && i < G_N_ELEMENTS (shared); i++)
    add_element (rows, shared[i], filters);
  return rows;
}

static void
time_row (const Bench *bench, Row *row, int round)
{
  const BenchPlan plan = { bench->seconds, LEAST_FRAMES,
    .settling_frames = row->bare ? 0 : SETTLING_FRAMES };
  BenchResult result;

  if (row->error ||
      !bench_stream_run (
          bench, &(BenchWork){ row->chain, { bench->format } }, &plan, &result, &row->error))
    return;
  row->rate[round] = result.frames_per_second;
  row->cpu[round] = result.cpu_seconds_per_frame;
}

static void
print_row (BenchTable *table, Row row, const Row *baseline)
{
  double gain[ROUNDS];

  if (row.error || baseline->error) {
    bench_table_failure (table, row.name, row.error ? row.error : baseline->error);
    return;
  }
  for (int round = 0; round < ROUNDS; round++)
    gain[round] = row.rate[round] / baseline->rate[round];
  bench_table_row (table, row.name, "%.1f|%.3f|%.2f×", bench_median (row.rate, ROUNDS),
      bench_median (row.cpu, ROUNDS) * 1e3, bench_median (gain, ROUNDS));
}

gboolean
bench_split (const Bench *bench, GError **error)
{
  const GPtrArray *devices = ocl_device_list (error);
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_context_unref);
  g_autoptr (GArray) rows = devices ? make_rows (bench, devices) : NULL;
  BenchTable table = { "Several devices",
    "Host memory to host memory, after 60 frames to settle. Medians of three rounds that take\n"
    "the rows in turn. The last column compares with the bare chain on the default device.\n"
    "Unless --chain gives another, the chain is " SPLIT_CHAIN ".",
    "Work                           |Frames/s|CPU ms/frame|Compared" };
  gboolean wanted = FALSE;

  for (guint i = 0; rows && i < rows->len; i++)
    wanted |= bench_row_wanted (bench, g_array_index (rows, Row, i).name);
  if (!wanted)
    return rows != NULL;

  /* Keeps the programs from one pipeline to the next. A row reports a device that does not open. */
  for (guint i = 0; i < devices->len; i++) {
    OclContext *context = ocl_context_get (devices->pdata[i], NULL);

    if (context)
      g_ptr_array_add (held, context);
  }
  for (int round = 0; round < ROUNDS; round++) {
    for (guint i = 0; i < rows->len; i++) {
      Row *row = &g_array_index (rows, Row, i);

      if (i == bench->device->index || bench_row_wanted (bench, row->name))
        time_row (bench, row, round);
    }
  }
  for (guint i = 0; i < rows->len; i++) {
    const Row *row = &g_array_index (rows, Row, i);

    if (bench_row_wanted (bench, row->name))
      print_row (&table, *row, &g_array_index (rows, Row, bench->device->index));
  }
  return TRUE;
}
