/* Builds and runs the program's pipelines, with errors for people to read. */
#include "pipeline.h"

#include "tools/transcode/interrupt.h"

#define TICK (100 * GST_MSECOND)
#define MAX_NOTES 20
#define STOPPED_KEY "tool-stopped"

static GRecMutex change_lock; /* for STOPPED_KEY; pipelines run one at a time */

/* An element that is in no row is in the base plugins. */
static const struct {
  const char *package, *elements;
} packages[] = {
  { "plugins-good",
      " aacparse deinterlace jpegenc matroskamux mp4mux qtmux videocrop videoflip vp9enc "
      "webmmux " },
  { "plugins-bad", " av1enc av1parse h264parse h265parse vp9parse x265enc " },
  { "plugins-ugly", " x264enc " },
  { "libav", " avenc_aac " },
};

gboolean
tool_fail (GError **error, const char *format, ...)
{
  va_list values;

  va_start (values, format);
  g_propagate_error (error,
      g_error_new_valist (g_quark_from_static_string ("gst-cl-transcode"), 0, format, values));
  va_end (values);
  return FALSE;
}

gboolean
tool_require (const char *element, GError **error)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (element);
  g_autofree char *word = g_strconcat (" ", element, " ", NULL);
  const char *package = "plugins-base";

  for (gsize i = 0; i < G_N_ELEMENTS (packages); i++) {
    if (strstr (packages[i].elements, word))
      package = packages[i].package;
  }
  return factory ||
      tool_fail (error, "GStreamer has no %s. Install gst-%s (on Debian, gstreamer1.0-%s).",
          element, package, package);
}

GstElementFactory *
tool_find_factory (GstElementFactoryListType type, const GstCaps *caps)
{
  GList *all = gst_element_factory_list_get_elements (type, GST_RANK_MARGINAL);
  GList *fit = g_list_sort (gst_element_factory_list_filter (all, caps, GST_PAD_SINK, FALSE),
      gst_plugin_feature_rank_compare_func);
  GstElementFactory *best = fit ? gst_object_ref (fit->data) : NULL;

  gst_plugin_feature_list_free (all);
  gst_plugin_feature_list_free (fit);
  return best;
}

void
tool_set_rank (const char *element, guint rank)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (element);

  if (factory)
    gst_plugin_feature_set_rank (GST_PLUGIN_FEATURE (factory), rank);
}

GstElement *
tool_bin_new (GError **error, const char *format, ...)
{
  g_autoptr (GstParseContext) context = gst_parse_context_new ();
  g_autoptr (GError) cause = NULL;
  va_list values;

  va_start (values, format);
  g_autofree char *description = g_strdup_vprintf (format, values);
  va_end (values);

  GstElement *bin = gst_parse_bin_from_description_full (
      description, TRUE, context, GST_PARSE_FLAG_FATAL_ERRORS, &cause);
  g_auto (GStrv) missing = gst_parse_context_get_missing_elements (context);
  if (cause && (!missing || tool_require (missing[0], error)))
    g_propagate_error (error, g_steal_pointer (&cause));
  return bin;
}

void
tool_bin_set (GstElement *bin, const char *name, const char *property, ...)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (bin), name);
  va_list values;

  va_start (values, property);
  g_object_set_valist (G_OBJECT (element), property, values);
  va_end (values);
}

void
tool_add_probe (GstElement *element, const char *name, const char *pad_name, GstPadProbeType type,
    GstPadProbeCallback callback, gpointer user_data)
{
  g_autoptr (GstElement) child = name ? gst_bin_get_by_name (GST_BIN (element), name) : NULL;
  g_autoptr (GstPad) pad = gst_element_get_static_pad (name ? child : element, pad_name);

  gst_pad_add_probe (pad, type, callback, user_data, NULL);
}

GstCaps *
tool_probed_caps (GstPadProbeInfo *probe)
{
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (probe);
  GstCaps *caps = NULL;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    gst_event_parse_caps (event, &caps);
  return caps;
}

void
tool_replace_probed_event (GstPadProbeInfo *probe, GstEvent *event)
{
  gst_event_unref (GST_PAD_PROBE_INFO_EVENT (probe));
  GST_PAD_PROBE_INFO_DATA (probe) = event;
}

gboolean
tool_append (GstElement *pipeline, GstPad **tail, GstElement *element, GError **error)
{
  if (!element)
    return FALSE;

  g_autoptr (GstPad) sink = gst_element_get_static_pad (element, "sink");
  gst_bin_add (GST_BIN (pipeline), element);
  /* Caps are left to negotiation, whose failure says more. */
  GstPadLinkReturn linked = gst_pad_link_full (*tail, sink, GST_PAD_LINK_CHECK_HIERARCHY);
  if (GST_PAD_LINK_FAILED (linked))
    return tool_fail (error, "A track cannot be linked: %s.", gst_pad_link_get_name (linked));
  gst_object_unref (*tail);
  *tail = gst_element_get_static_pad (element, "src");
  /* An element that fails to start posts its own error. */
  gst_element_sync_state_with_parent (element);
  return TRUE;
}

void
tool_post_error (GstElement *element, const GError *error)
{
  gst_element_post_message (
      element, gst_message_new_error (GST_OBJECT (element), (GError *) error, NULL));
}

void
tool_post_note (GstElement *element, const char *format, ...)
{
  va_list values;

  va_start (values, format);
  g_autoptr (GError) note = g_error_new_valist (GST_STREAM_ERROR, 0, format, values);
  va_end (values);
  gst_element_post_message (element, gst_message_new_warning (GST_OBJECT (element), note, NULL));
}

gboolean
tool_pipeline_begin_change (GstElement *pipeline)
{
  g_rec_mutex_lock (&change_lock);
  if (!g_object_get_data (G_OBJECT (pipeline), STOPPED_KEY))
    return TRUE;
  g_rec_mutex_unlock (&change_lock);
  return FALSE;
}

void
tool_pipeline_end_change (GstElement *pipeline)
{
  g_rec_mutex_unlock (&change_lock);
}

GstElement *
tool_pipeline_new (void)
{
  return gst_object_ref_sink (gst_pipeline_new (NULL));
}

static GError *
read_error (GstMessage *message)
{
  const GstStructure *details = NULL;
  g_autofree char *debug = NULL;
  GError *error;
  int flow;

  gst_message_parse_error (message, &error, &debug);
  /* The system's reason for a failed read or write is only at the end of the debugging text. */
  if (debug && g_strrstr (debug, ": ") &&
      (g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ) ||
          g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE))) {
    g_free (error->message);
    error->message = g_strconcat (g_strrstr (debug, ": ") + 2, ".", NULL);
  }
  gst_message_parse_error_details (message, &details);
  /* All that its text says is "Internal data stream error". */
  if (details && gst_structure_get_int (details, "flow-return", &flow) &&
      flow == GST_FLOW_NOT_NEGOTIATED) {
    g_clear_error (&error);
    tool_fail (&error,
        "Two elements found no format in common. Put clcolorspace before a filter or caps that"
        " need another format. GST_DEBUG=2 shows where.");
  }
  return error;
}

/* Returns an error, or NULL if the warning is only a note. */
static GError *
read_warning (GstMessage *message, GPtrArray *notes)
{
  g_autoptr (GError) warning = NULL;

  gst_message_parse_warning (message, &warning, NULL);
  if (g_error_matches (warning, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS))
    return g_steal_pointer (&warning);
  if (notes && notes->len < MAX_NOTES &&
      !g_ptr_array_find_with_equal_func (notes, warning->message, g_str_equal, NULL))
    g_ptr_array_add (notes, g_strdup (warning->message));
  return NULL;
}

static gboolean
wait_for_end (GstBus *bus, gboolean started, const ToolWatcher *watcher, GError **error)
{
  while (tool_interrupt_check (error)) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        bus, started ? TICK : 0, GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);

    if (watcher->tick)
      watcher->tick (watcher->run);
    /* After a failed start the cause is on the bus already, if anywhere. */
    if (!message && !started)
      return tool_fail (error, "The pipeline did not start. GST_DEBUG=2 shows why.");
    if (!message)
      continue;
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
      return TRUE;

    GError *cause = GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR
        ? read_error (message)
        : read_warning (message, watcher->notes);
    if (cause) {
      g_propagate_error (error, cause);
      return FALSE;
    }
  }
  return FALSE;
}

gboolean
tool_pipeline_play (GstElement *pipeline, const ToolWatcher *watcher, GError **error)
{
  static const ToolWatcher nobody;
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  gboolean started =
      gst_element_set_state (pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE;
  gboolean ended = wait_for_end (bus, started, watcher ? watcher : &nobody, error);

  g_rec_mutex_lock (&change_lock);
  g_object_set_data (G_OBJECT (pipeline), STOPPED_KEY, GINT_TO_POINTER (TRUE));
  g_rec_mutex_unlock (&change_lock);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return ended;
}
