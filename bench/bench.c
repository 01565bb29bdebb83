/* Errors, clocks, medians and noise for all sections. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

gboolean
bench_fail (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (
      error, g_error_new_valist (g_quark_from_static_string ("bench-error"), 0, format, arguments));
  va_end (arguments);
  return FALSE;
}

static int
compare_doubles (const void *first, const void *second)
{
  double a = *(const double *) first, b = *(const double *) second;

  return (a > b) - (a < b);
}

double
bench_median (double *values, gsize count)
{
  qsort (values, count, sizeof *values, compare_doubles);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

double
bench_now (void)
{
  return (double) g_get_monotonic_time () / G_USEC_PER_SEC;
}

void
bench_fill_noise (gpointer data, gsize bytes, guint16 mask)
{
  /* Not GRand, which takes longer over one frame than the filters take over a hundred. */
  guint64 state = g_random_int (), word = 0;
  gsize at = 0;

  for (; at + sizeof word <= bytes; at += sizeof word) {
    state += G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
    word = (state ^ (state >> 30)) * G_GUINT64_CONSTANT (0xbf58476d1ce4e5b9);
    word = (word ^ (word >> 31)) & (mask * G_GUINT64_CONSTANT (0x0001000100010001));
    memcpy ((guint8 *) data + at, &word, sizeof word);
  }
  memcpy ((guint8 *) data + at, &word, bytes - at);
}
