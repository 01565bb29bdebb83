/* The edit section: how long a live edit takes, and whether the stream waits for it. */
#include "bench/source.h"
#include "bench/table.h"

enum { FRAME_RATE = 30, EDITS = 3, FRAMES_AFTER = 10, TIMEOUT_SECONDS = 120 };

/* A random number makes each version of the code miss every cache. */
static const struct {
  const char *name, *element, *code;
} rows[] = {
  { "Edit a snippet", "clkernel",
      "PARAM (float, %s, 1); float4 effect (Pixel p) { return at (p, 0, 0) * 0.%uf; }" },
  { "Edit a script", "clscript", "GLOBAL{ %s = 1; } p1@img_in{ p1 = p1 * 0.%u; }" },
};

typedef struct {
  const char *code;
  GstElement *source, *filter;
  guint edits, frames_left; /* until the next edit */
  char parameter[16];       /* only the newest version has it, so it shows the takeover */
  double last_frame_at, edited_at;
  double gaps[EDITS], delays[EDITS];
} Session;

static void
edit (Session *session)
{
  g_autofree char *code = NULL;

  g_snprintf (session->parameter, sizeof session->parameter, "version%u", session->edits);
  code = g_strdup_printf (session->code, session->parameter, g_random_int ());
  g_object_set (session->filter, "source", code, NULL);
  session->frames_left = FRAMES_AFTER;
  session->edited_at = bench_now ();
}

static void
on_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Session *session)
{
  g_autoptr (GObject) taken_over =
      gst_child_proxy_get_child_by_name (GST_CHILD_PROXY (session->filter), session->parameter);
  GstMapInfo map;
  double now;

  if (gst_buffer_map (buffer, &map, GST_MAP_READ))
    gst_buffer_unmap (buffer, &map);
  now = bench_now ();
  if (session->edits > 0 && session->edits <= EDITS) {
    double *gap = &session->gaps[session->edits - 1];

    *gap = MAX (*gap, now - session->last_frame_at);
    if (session->frames_left == FRAMES_AFTER)
      session->delays[session->edits - 1] = now - session->edited_at;
  }
  session->last_frame_at = now;

  if (taken_over && session->edits <= EDITS && --session->frames_left == 0)
    ++session->edits <= EDITS ? edit (session)
                              : bench_source_finish (BENCH_SOURCE (session->source), 0);
  /* Sleeps, since a syncing sink would rush through the frames that a stall made late. */
  g_usleep (G_USEC_PER_SEC / FRAME_RATE);
}

static gboolean
run (const Bench *bench, const char *element, Session *session, GError **error)
{
  g_autofree char *description = g_strdup_printf (
      "%s name=filter ! fakesink name=sink sync=false signal-handoffs=true", element);
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, error);
  g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING,
      bench->format, "width", G_TYPE_INT, bench->size.width, "height", G_TYPE_INT,
      bench->size.height, "framerate", GST_TYPE_FRACTION, FRAME_RATE, 1, NULL);
  g_autoptr (GstElement) filter = NULL, sink = NULL;
  g_autoptr (GstMessage) end = NULL;

  if (!pipeline)
    return FALSE;
  session->filter = filter = gst_bin_get_by_name (GST_BIN (pipeline), "filter");
  session->source = bench_source_new (caps, FALSE, FALSE);
  sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  gst_bin_add (GST_BIN (pipeline), session->source);
  gst_element_link (session->source, filter);
  g_signal_connect (sink, "handoff", G_CALLBACK (on_frame), session);
  edit (session);

  gst_element_set_state (pipeline, GST_STATE_PLAYING); /* a failure arrives on the bus */
  end = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), TIMEOUT_SECONDS * GST_SECOND,
      GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  if (!end)
    return bench_fail (error, "the edits did not take over in %d seconds", TIMEOUT_SECONDS);
  if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR)
    gst_message_parse_error (end, error, NULL);
  return GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS;
}

gboolean
bench_edit (const Bench *bench, GError **error)
{
  BenchTable table = {
    "Live edits",
    "Three edits that no cache has seen, while frames are mapped on the host with a pause of 1/30 "
    "s\n"
    "after each. The longest gap is that between two frames, less the pause.",
    "Edit          |Until it takes over, ms|Longest gap, ms",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    Session session = { rows[i].code };
    g_autoptr (GError) failure = NULL;
    double gap = 0;

    if (!bench_row_wanted (bench, rows[i].name))
      continue;
    if (!run (bench, rows[i].element, &session, &failure)) {
      bench_table_failure (&table, rows[i].name, failure);
      continue;
    }
    for (int n = 0; n < EDITS; n++)
      gap = MAX (gap, session.gaps[n] - 1.0 / FRAME_RATE);
    bench_table_row (
        &table, rows[i].name, "%.0f|%.1f", bench_median (session.delays, EDITS) * 1e3, gap * 1e3);
  }
  return TRUE;
}
