/* The tracer's summary, for people to read. */
#include "summary.h"

#include "route.h"

#include "opencl/device/profile-totals.h"

#define U64 G_GUINT64_FORMAT

static const char *
plural (guint64 count)
{
  return count == 1 ? "" : "s";
}

static void
write_kernels (GString *text, const OclProfileTotal *rows, guint count)
{
  guint64 launches = 0, total_ns = 0;

  g_string_append (text, "  Launches    Total ms     Mean us      Min us  Elements [stages]\n");
  for (const OclProfileTotal *row = rows; row < rows + count; row++) {
    const OclProfileEntry *sum = &row->sum;

    if (sum->queue != OCL_QUEUE_COMPUTE)
      continue;
    g_string_append_printf (text, "%10" U64 " %11.3f %11.1f %11.1f  %s [%s]\n", row->count,
        (double) sum->duration_ns / 1e6, (double) sum->duration_ns / 1e3 / (double) row->count,
        (double) row->shortest_ns / 1e3, sum->owners ? sum->owners : "?", sum->name);
    launches += row->count;
    total_ns += sum->duration_ns;
  }
  g_string_append_printf (
      text, "%10" U64 " %11.3f %23s  All kernels\n", launches, (double) total_ns / 1e6, "");
}

static void
write_transfers (GString *text, const OclProfileTotal *rows, guint count, OclQueue queue)
{
  guint64 transfers = 0, bytes = 0, total_ns = 0;
  gboolean maps = FALSE;

  for (const OclProfileTotal *row = rows; row < rows + count; row++) {
    maps |= row->sum.queue != OCL_QUEUE_COMPUTE && row->sum.bytes == 0;
    if (row->sum.queue == queue && row->sum.bytes > 0) {
      transfers += row->count;
      bytes += row->sum.bytes;
      total_ns += row->sum.duration_ns;
    }
  }
  g_string_append_printf (text, "  %s: %" U64 " bytes",
      queue == OCL_QUEUE_UPLOAD ? "Host to device" : "Device to host", bytes);
  if (transfers > 0)
    g_string_append_printf (text, " in %" U64 " transfer%s, %.3f ms, %.1f GB/s", transfers,
        plural (transfers), (double) total_ns / 1e6, (double) bytes / (double) MAX (total_ns, 1));
  else if (maps)
    g_string_append (text, ", as they share memory");
  g_string_append_c (text, '\n');
}

static gboolean
has_work (const GArray *rows)
{
  for (guint i = 0; i < rows->len; i++) {
    const OclProfileEntry *sum = &g_array_index (rows, OclProfileTotal, i).sum;

    if (sum->queue == OCL_QUEUE_COMPUTE || sum->bytes > 0)
      return TRUE;
  }
  return FALSE;
}

char *
summary_write (const GArray *rows, const GArray *trips)
{
  GString *text;

  if (!has_work (rows))
    return NULL;
  text = g_string_new (NULL);
  for (guint first = 0, count; first < rows->len; first += count) {
    const OclProfileTotal *own = &g_array_index (rows, OclProfileTotal, first);

    count = 1;
    while (first + count < rows->len && own[count].sum.device_index == own->sum.device_index)
      count++;
    g_string_append_printf (text, "OpenCL device %u: %s\n", own->sum.device_index, own->sum.device);
    write_kernels (text, own, count);
    write_transfers (text, own, count, OCL_QUEUE_UPLOAD);
    write_transfers (text, own, count, OCL_QUEUE_DOWNLOAD);
  }
  for (guint i = 0; i < trips->len; i++) {
    const RoundTrip *trip = &g_array_index (trips, RoundTrip, i);

    g_string_append_printf (text,
        "Hint: %s ran on the CPU between %s and %s.\n"
        "  So %" U64 " frame%s made a round trip through the host. Move that work before or after\n"
        "  the OpenCL filters, or give it to one of them.\n",
        trip->elements, trip->from, trip->to, trip->frames, plural (trip->frames));
  }
  return g_string_free (text, FALSE);
}
