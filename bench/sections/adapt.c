/* The adapt section: how late a live stream's frames are, with four times too much work. */
#include "bench/table.h"

#include <gst/gst.h>

enum { OVERLOAD = 4, SETTLE_SECONDS = 2, SECONDS = 6, TIMED_FRAMES = 8, TIMEOUT_SECONDS = 300 };

/* With no test of convergence, a flow takes the same time on any picture. Each gives about the rate
 * of a camera. */
#define CPU_FILTERS "clopticalflow epsilon=0 quality=fast"
#define GPU_FILTERS "clopticalflow epsilon=0 quality=best iterations=48"

static const struct {
  const char *name, *preference;
} rows[] = {
  { "Live flow, bare" },
  { "Live flow, prefer=balanced", "balanced" },
  { "Live flow, prefer=resolution", "resolution" },
  { "Live flow, prefer=rate", "rate" },
};

typedef struct {
  guint frames;
  double first_at, last_at;
  double latest; /* in seconds, once it has had time to settle */
  guint late_steps;
  int width;
  guint interval;
} Record;

static void
on_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Record *record)
{
  GstMapInfo map;

  if (gst_buffer_map (buffer, &map, GST_MAP_READ))
    gst_buffer_unmap (buffer, &map);
  record->last_at = bench_now ();
  if (record->frames++ == 0)
    record->first_at = record->last_at;
  if (record->last_at - record->first_at > SETTLE_SECONDS)
    record->latest = MAX (record->latest,
        (double) GST_CLOCK_DIFF (
            GST_BUFFER_PTS (buffer), gst_element_get_current_running_time (sink)) /
            GST_SECOND);
}

static void
on_step (GstBus *bus, GstMessage *message, Record *record)
{
  if (!gst_message_has_name (message, "cladapt"))
    return;
  gst_structure_get (gst_message_get_structure (message), "width", G_TYPE_INT, &record->width,
      "interval", G_TYPE_UINT, &record->interval, NULL);
  record->late_steps += bench_now () - record->first_at > SETTLE_SECONDS;
}

/* The source is live unless @rate is 0. */
static gboolean
play (const Bench *bench, const char *preference, int rate, int frames, Record *record,
    GError **error)
{
  const char *bare = bench->device->is_cpu ? CPU_FILTERS : GPU_FILTERS;
  g_autofree char *filters = preference
      ? g_strdup_printf ("cladapt prefer=%s filters=\"%s\"", preference, bare)
      : g_strdup (bare);
  g_autofree char *description =
      g_strdup_printf ("videotestsrc pattern=black is-live=%d num-buffers=%d ! video/x-raw, "
                       "format=NV12, width=%d, height=%d, framerate=%d/1"
                       " ! %s ! fakesink name=sink sync=false signal-handoffs=true",
          rate > 0, frames, bench->size.width, bench->size.height, MAX (rate, 1), filters);
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, error);
  g_autoptr (GstElement) sink = pipeline ? gst_bin_get_by_name (GST_BIN (pipeline), "sink") : NULL;
  g_autoptr (GstMessage) end = NULL;

  *record = (Record){ .width = bench->size.width, .interval = 1 };
  if (!sink)
    return FALSE;
  g_signal_connect (sink, "handoff", G_CALLBACK (on_frame), record);
  gst_bus_enable_sync_message_emission (GST_ELEMENT_BUS (pipeline));
  g_signal_connect (
      GST_ELEMENT_BUS (pipeline), "sync-message::element", G_CALLBACK (on_step), record);
  gst_element_set_state (pipeline, GST_STATE_PLAYING); /* a failure arrives on the bus */
  end = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), TIMEOUT_SECONDS * GST_SECOND,
      GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  if (!end)
    return bench_fail (error, "the stream did not end in %d seconds", TIMEOUT_SECONDS);
  if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR)
    gst_message_parse_error (end, error, NULL);
  return GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS;
}

/* Sets the frame @rate that gives the filters too much work. */
static gboolean
find_rate (const Bench *bench, int *rate, GError **error)
{
  Record record;

  /* The first run compiles. */
  if (!play (bench, NULL, 0, 2, &record, error) ||
      !play (bench, NULL, 0, TIMED_FRAMES + 1, &record, error))
    return FALSE;
  *rate = MAX ((int) (OVERLOAD * TIMED_FRAMES / (record.last_at - record.first_at) + 0.5), 1);
  return TRUE;
}

gboolean
bench_adapt (const Bench *bench, GError **error)
{
  BenchTable table = { "Holding real time",
    "A live source at four times the rate that the filters can take, with warm caches. Lateness "
    "and "
    "steps count from two seconds after the first frame.",
    "Work                        |Frames/s|Latest frame, frames|Width|Interval|Later steps" };
  int rate = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autoptr (GError) failure = NULL;
    Record record;

    if (!bench_row_wanted (bench, rows[i].name))
      continue;
    if (!rate && !find_rate (bench, &rate, error))
      return FALSE;
    if ((i > 0 && !play (bench, rows[i].preference, rate, rate * SECONDS, &record, &failure)) ||
        !play (bench, rows[i].preference, rate, rate * (i > 0 ? SECONDS : 1), &record, &failure))
      bench_table_failure (&table, rows[i].name, failure);
    else
      bench_table_row (&table, rows[i].name, "%d|%.1f|%d|%u|%u", rate, record.latest * rate,
          record.width, record.interval, record.late_steps);
  }
  return TRUE;
}
