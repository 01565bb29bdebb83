/* Markdown tables, printed a row at a time so that a long run shows its progress. */
#pragma once

#include "bench.h"

typedef struct {
  const char *title;
  const char *method; /* a paragraph under the title */
  /* Headings joined by '|'. Spaces after a heading widen its column and align it left. */
  const char *columns;
  gboolean started;
} BenchTable;

/* Whether the user asked for the row called @name. */
gboolean bench_row_wanted (const Bench *bench, const char *name);

/* @format gives the cells after @name, joined by '|'. The first row brings the title and
 * headings with it. */
void bench_table_row (BenchTable *table, const char *name, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

void bench_table_failure (BenchTable *table, const char *name, const GError *error);

/* How many rows all tables have printed. */
guint bench_rows_printed (void);
