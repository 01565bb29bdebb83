/* What the examples share that is plain GStreamer. */
#pragma once

#include <gst/app/app.h>

/* Returns the next frame of an appsink; NULL at the end, or with the pipeline's error. */
static inline GstSample *
example_pull (GstElement *sink, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (GST_ELEMENT_PARENT (sink));

  for (;;) {
    GstSample *sample = gst_app_sink_try_pull_sample (GST_APP_SINK (sink), 100 * GST_MSECOND);
    g_autoptr (GstMessage) message = sample ? NULL : gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);

    if (message)
      gst_message_parse_error (message, error, NULL);
    if (sample || message || gst_app_sink_is_eos (GST_APP_SINK (sink)))
      return sample;
  }
}

/* Frees @pipeline, which may be NULL, and returns the program's exit status. */
static inline int
example_end (GstElement *pipeline, const GError *error)
{
  if (pipeline) {
    gst_element_set_state (pipeline, GST_STATE_NULL);
    gst_object_unref (pipeline);
  }
  if (error)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
