/* Markdown tables, printed a row at a time so that a long run shows its progress. */
#include "table.h"

#include <string.h>

static guint rows_printed;

gboolean
bench_row_wanted (const Bench *bench, const char *name)
{
  if (!bench->only)
    return TRUE;

  g_autofree char *folded_name = g_ascii_strdown (name, -1);
  g_autofree char *folded_only = g_ascii_strdown (bench->only, -1);
  return strstr (folded_name, folded_only) != NULL;
}

/* Keeps outside text within one cell. */
static char *
as_cell (const char *text)
{
  return g_strdelimit (g_utf8_make_valid (text, -1), "|\r\n", ' ');
}

static void
print_cells (char **headings, char **cells)
{
  for (; *headings; headings++) {
    const char *cell = *cells ? *cells++ : "";
    int padding = (int) MAX (g_utf8_strlen (*headings, -1) - g_utf8_strlen (cell, -1), 0);
    int before = g_str_has_suffix (*headings, " ") ? 0 : padding;

    g_print ("| %*s%s%*s ", before, "", cell, padding - before, "");
  }
  g_print ("|\n");
}

static void
print_head (const BenchTable *table, char **headings)
{
  g_print ("\n## %s\n\n%s\n\n", table->title, table->method);
  print_cells (headings, headings);
  for (; *headings; headings++) {
    g_autofree char *rule = g_strnfill (g_utf8_strlen (*headings, -1) + 1, '-');

    g_print ("|%s%c", rule, g_str_has_suffix (*headings, " ") ? '-' : ':');
  }
  g_print ("|\n");
}

void
bench_table_row (BenchTable *table, const char *name, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *figures = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *label = as_cell (name);
  g_autofree char *line = g_strconcat (label, "|", figures, NULL);
  g_auto (GStrv) headings = g_strsplit (table->columns, "|", -1);
  g_auto (GStrv) cells = g_strsplit (line, "|", -1);

  if (!table->started)
    print_head (table, headings);
  table->started = TRUE;
  print_cells (headings, cells);
  rows_printed++;
}

void
bench_table_failure (BenchTable *table, const char *name, const GError *error)
{
  g_autofree char *reason = as_cell (error->message);

  bench_table_row (table, name, "not available: %s", reason);
}

guint
bench_rows_printed (void)
{
  return rows_printed;
}
