/* Makes and links elements, with errors for people to read. */
#include "elements.h"

#include "tools/transcode/monitor.h"

GstElement *
tool_element_new (const char *kind, GError **error)
{
  GstElement *element = gst_element_factory_make (kind, NULL);

  if (!element)
    tool_fail (error,
        "GStreamer has no %s. Install gst-plugins-base (on Debian, gstreamer1.0-plugins-base).",
        kind);
  return element;
}

gboolean
tool_append (GstElement *bin, GstElement **tail, GstElement *element)
{
  if (!element)
    return FALSE;
  gst_bin_add (GST_BIN (bin), element);
  /* Caps are left to negotiation, whose failure says more. */
  if (*tail)
    gst_element_link_pads_full (*tail, "src", element, "sink", GST_PAD_LINK_CHECK_NOTHING);
  *tail = element;
  return TRUE;
}

gboolean
tool_append_new (
    GstElement *bin, GstElement **tail, GError **error, const char *kind, const char *property, ...)
{
  GstElement *element = tool_element_new (kind, error);
  va_list values;

  va_start (values, property);
  if (element && property)
    g_object_set_valist (G_OBJECT (element), property, values);
  va_end (values);
  return tool_append (bin, tail, element);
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
