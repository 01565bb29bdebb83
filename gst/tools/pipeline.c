/* Builds and runs the pipelines of a command-line program, with errors for people to read. */
#include "pipeline.h"

#include <glib-unix.h>

typedef struct {
  gboolean ended;
  GError *error;
} Playback;

GstElement *
tool_bin_new (const char *description, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GstElement *bin = gst_parse_bin_from_description_full (
      description, TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &cause);

  if (g_error_matches (cause, GST_PARSE_ERROR, GST_PARSE_ERROR_NO_SUCH_ELEMENT))
    g_set_error (error, cause->domain, cause->code,
        "GStreamer has %s. Install its base, good, ugly and libav plugins.", cause->message);
  else if (cause)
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

static gboolean
on_message (GstBus *bus, GstMessage *message, gpointer user_data)
{
  Playback *playback = user_data;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    playback->ended = TRUE;
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR && !playback->error)
    gst_message_parse_error (message, &playback->error, NULL);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_signal (gpointer user_data)
{
  Playback *playback = user_data;

  if (!playback->error)
    g_set_error (&playback->error, G_FILE_ERROR, G_FILE_ERROR_INTR, "Interrupted.");
  return G_SOURCE_CONTINUE;
}

gboolean
tool_pipeline_play (GstElement *pipeline, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  Playback playback = { 0 };
  guint interrupt = g_unix_signal_add (SIGINT, on_signal, &playback);
  guint terminate = g_unix_signal_add (SIGTERM, on_signal, &playback);

  gst_bus_add_watch (bus, on_message, &playback);
  gboolean started =
      gst_element_set_state (pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE;
  /* After a failed start the cause is on the bus already, if anywhere. */
  while (!playback.ended && !playback.error && (started || gst_bus_have_pending (bus)))
    g_main_context_iteration (NULL, TRUE);
  gst_bus_remove_watch (bus);
  g_source_remove (interrupt);
  g_source_remove (terminate);

  if (playback.error)
    g_propagate_error (error, playback.error);
  else if (!started)
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_STATE_CHANGE,
        "The pipeline did not start. GST_DEBUG=2 shows why.");
  return started && !playback.error;
}
