/* A plugin that stands in for the reader of the manual, in gst-launch-1.0: a screen for
 * autovideosink, and a tracer that stops endless sources and notes what reached each sink.
 *
 * It appends lines to the file $GST_CL_TEST_MONITOR_LOG. Those that do not start with "ok" are
 * faults. With $GST_CL_TEST_PARSE_ONLY set, the program ends once its pipeline is made and linked.
 */
#define GST_USE_UNSTABLE_API

#include <gst/base/gstbasesrc.h>
#include <gst/video/gstvideosink.h>
#include <gst/video/video.h>
#include <stdio.h>
#include <unistd.h>

enum { FRAMES_WATCHED = 12 };

static void G_GNUC_PRINTF (1, 2) note (const char *format, ...)
{
  const char *path = g_getenv ("GST_CL_TEST_MONITOR_LOG");
  FILE *log = path ? fopen (path, "a") : NULL;
  g_autofree char *line = NULL;
  va_list arguments;

  va_start (arguments, format);
  line = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (!log || fprintf (log, "%s\n", line) < 0 || fclose (log))
    g_error ("GST_CL_TEST_MONITOR_LOG names no file to write to");
}

typedef GstVideoSink Screen;
typedef GstVideoSinkClass ScreenClass;
GType screen_get_type (void);
G_DEFINE_TYPE (Screen, screen, GST_TYPE_VIDEO_SINK)

static GstFlowReturn
screen_show_frame (GstVideoSink *screen, GstBuffer *frame)
{
  GstMapInfo map;

  if (gst_buffer_map (frame, &map, GST_MAP_READ))
    gst_buffer_unmap (frame, &map);
  else
    note ("the screen could not read a frame");
  return GST_FLOW_OK;
}

static void
screen_class_init (ScreenClass *klass)
{
  /* All that ximagesink takes, so a line that plays here plays on the plainest desktop. */
  g_autoptr (GstCaps) caps = gst_caps_from_string (GST_VIDEO_CAPS_MAKE ("BGRx"));

  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "Screen", "Sink/Video", "Stands in for a display", PACKAGE);
  klass->show_frame = screen_show_frame;
}

static void
screen_init (Screen *screen)
{
}

typedef GstTracer Monitor;
typedef GstTracerClass MonitorClass;
GType monitor_get_type (void);
G_DEFINE_TYPE (Monitor, monitor, GST_TYPE_TRACER)

static GstPadProbeReturn
mark_fed (GstPad *pad, GstPadProbeInfo *info, gpointer sink)
{
  g_object_set_data (sink, "fed", sink);
  return GST_PAD_PROBE_REMOVE;
}

static gboolean
watch_pad (GstElement *sink, GstPad *pad, gpointer unused)
{
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_BUFFER_LIST, mark_fed, sink, NULL);
  return TRUE;
}

static void
shorten (GstElement *source)
{
  const char *full = g_getenv ("GST_CL_TEST_FULL");
  int count;

  g_object_get (source, "num-buffers", &count, NULL);
  if (count < 0 || (count > FRAMES_WATCHED && (!full || !*full || g_str_equal (full, "0"))))
    g_object_set (source, "num-buffers", FRAMES_WATCHED, NULL);
}

static void
on_state_change (GstTracer *tracer, GstClockTime time, GstElement *element, GstStateChange change)
{
  gboolean is_sink = GST_IS_BASE_SINK (element);

  if (GST_IS_PIPELINE (element) && g_getenv ("GST_CL_TEST_PARSE_ONLY"))
    _exit (EXIT_SUCCESS);
  if (change == GST_STATE_CHANGE_READY_TO_PAUSED) {
    if (g_str_has_suffix (G_OBJECT_TYPE_NAME (element), "TestSrc"))
      shorten (element);
    if (is_sink)
      gst_element_foreach_sink_pad (element, watch_pad, NULL);
  } else if (change == GST_STATE_CHANGE_PAUSED_TO_READY && is_sink) {
    note (g_object_get_data (G_OBJECT (element), "fed") ? "ok %s" : "nothing reached %s",
        GST_OBJECT_NAME (element));
  }
}

static void
on_message (GstTracer *tracer, GstClockTime time, GstElement *element, GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    g_printerr ("ERROR: from element %s: %s\n", GST_OBJECT_NAME (element), error->message);
    /* GStreamer 1.22's launcher can miss an early error, and wait for ever. */
    _exit (EXIT_FAILURE);
  }
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING &&
      GST_MESSAGE_SRC (message) == GST_OBJECT (element)) {
    gst_message_parse_warning (message, &error, NULL);
    /* That the machine is slow is no fault of the manual's. */
    if (!g_error_matches (error, GST_CORE_ERROR, GST_CORE_ERROR_CLOCK))
      note ("%s warns: %s", GST_OBJECT_NAME (element), error->message);
  }
}

static void
monitor_class_init (MonitorClass *klass)
{
}

static void
monitor_init (Monitor *monitor)
{
  gst_tracing_register_hook (monitor, "element-change-state-pre", G_CALLBACK (on_state_change));
  gst_tracing_register_hook (monitor, "element-post-message-pre", G_CALLBACK (on_message));
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (plugin, "screen", 2 * GST_RANK_PRIMARY, screen_get_type ()) &&
      gst_tracer_register (plugin, "monitor", monitor_get_type ());
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, monitor,
    "Stands in for the reader of the manual", plugin_init, VERSION, "LGPL", PACKAGE,
    "Unknown package origin")
