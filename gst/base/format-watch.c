/* Names the format when negotiation fails over one that the elements do not support.
 *
 * A refused query is no failure yet: converters and autopluggers ask in order to choose. So the
 * error is posted only if the peer sends such caps, or says that it has no others. */
#include "format-watch.h"

#include "gst/memory/format.h"

#include <gst/base/gstbasetransform.h>

#define WARNED_KEY "gst-cl-format-warned"

const char *
gst_cl_caps_get_foreign_format (const GstCaps *caps)
{
  const char *foreign = NULL;

  for (guint i = 0; caps && i < gst_caps_get_size (caps); i++) {
    const GstStructure *fields = gst_caps_get_structure (caps, i);
    const GValue *formats = gst_structure_get_value (fields, "format");
    gboolean is_list = formats && GST_VALUE_HOLDS_LIST (formats);

    if (!gst_structure_has_name (fields, "video/x-raw"))
      continue;
    for (guint k = 0; k < (is_list ? gst_value_list_get_size (formats) : 1); k++) {
      const GValue *format = is_list ? gst_value_list_get_value (formats, k) : formats;
      const char *name =
          format && G_VALUE_HOLDS_STRING (format) ? g_value_get_string (format) : NULL;

      if (!name || gst_cl_format_is_known (gst_video_format_from_string (name)))
        return NULL;
      foreign = foreign ? foreign : name;
    }
  }
  return foreign;
}

/* An element that runs others inside it, as clsplit does, speaks for them. */
static gboolean
is_inner (GstElement *element)
{
  g_autoptr (GstObject) parent = gst_element_get_parent (element);

  return parent && !GST_IS_BIN (parent);
}

static void
refuse (GstPad *pad, const GstCaps *caps, gint *refused)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);
  const char *format = gst_cl_caps_get_foreign_format (caps);
  g_autofree char *text = NULL;

  if (!format || !element || is_inner (element) || !GST_PAD_IS_ACTIVE (pad) ||
      !g_atomic_int_compare_and_exchange (refused, FALSE, TRUE))
    return;
  text = gst_caps_to_string (caps);
  if (GST_PAD_IS_SINK (pad))
    GST_ELEMENT_ERROR (element, STREAM, FORMAT,
        ("The video format %s is not supported. Add videoconvert before this element.", format),
        ("Upstream gives %s", text));
  else
    GST_ELEMENT_ERROR (element, STREAM, FORMAT,
        ("The video format %s is not supported. Add videoconvert after this element.", format),
        ("Downstream takes only %s", text));
}

static void
ask_peer (GstPad *pad, gint *refused)
{
  g_autoptr (GstCaps) all = gst_pad_peer_query_caps (pad, NULL);

  refuse (pad, all, refused);
}

static gboolean
is_sibling_transform (GstPad *sink_pad, GstObject *other)
{
  return GST_IS_BASE_TRANSFORM (other) && GST_OBJECT_PARENT (sink_pad) &&
      GST_OBJECT_PARENT (other) == GST_OBJECT_PARENT (GST_OBJECT_PARENT (sink_pad));
}

/* Looks for foreign caps that were sent towards @sink_pad, and that no converter has taken. It does
 * not look past the elements in another bin, which may be about to plug a converter. */
static gboolean
find_sent_caps (GstPad *sink_pad, gpointer result)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (sink_pad);
  g_autoptr (GstCaps) taken = gst_pad_get_current_caps (sink_pad);
  g_autoptr (GstCaps) sent = peer ? gst_pad_get_current_caps (peer) : NULL;
  g_autoptr (GstObject) other = peer ? gst_pad_get_parent (peer) : NULL;

  if (!other || gst_cl_caps_get_foreign_format (taken))
    return FALSE;
  if (gst_cl_caps_get_foreign_format (sent)) {
    *(GstCaps **) result = g_steal_pointer (&sent);
    return TRUE;
  }
  return (GST_PAD_IS_PROXY_CAPS (peer) || is_sibling_transform (sink_pad, other)) &&
      gst_pad_forward (peer, find_sent_caps, result);
}

typedef struct {
  GstElement *element;
  GstPad *entry; /* the unlinked sink pad, its own or upstream, that leads to the element */
} Search;

static gboolean
find_entry (GstPad *sink_pad, gpointer data)
{
  Search *search = data;
  g_autoptr (GstPad) peer = gst_pad_get_peer (sink_pad);

  if (peer)
    gst_pad_forward (peer, find_entry, search);
  else
    search->entry = gst_object_ref (sink_pad);
  return search->entry != NULL;
}

static gboolean
warn_of_pad (GstElement *other, GstPad *src_pad, gpointer data)
{
  const Search *search = data;
  g_autoptr (GstCaps) caps =
      gst_pad_is_linked (src_pad) ? NULL : gst_pad_get_current_caps (src_pad);
  const char *format = gst_cl_caps_get_foreign_format (caps);
  g_autoptr (GstCaps) taken = format ? gst_pad_query_caps (search->entry, caps) : NULL;

  /* One link asks several times. */
  if (taken && gst_caps_is_empty (taken) &&
      g_object_replace_data (G_OBJECT (src_pad), WARNED_KEY, NULL, src_pad, NULL, NULL))
    GST_ELEMENT_WARNING (search->element, STREAM, FORMAT,
        ("The video format %s, which %s gives, is not supported. Add videoconvert before this "
         "element.",
            format, GST_OBJECT_NAME (other)),
        (NULL));
  return TRUE;
}

static void
warn_of_element (const GValue *other, gpointer search)
{
  gst_element_foreach_src_pad (g_value_get_object (other), warn_of_pad, search);
}

/* A link that fails, as decodebin's may once the stream has started, shows here only as a query
 * that names no caps. So the pad that waits to be linked is looked for. That is a guess, and the
 * application may yet add a converter, so it makes only a warning. */
static void
warn_of_unlinked_pads (GstPad *pad)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);
  g_autoptr (GstObject) parent = element ? gst_element_get_parent (element) : NULL;
  Search search = { element };
  GstIterator *others;

  if (!GST_IS_BIN (parent) || !GST_PAD_IS_ACTIVE (pad) || gst_pad_has_current_caps (pad) ||
      !find_entry (pad, &search))
    return;
  others = gst_bin_iterate_elements (GST_BIN (parent));
  while (gst_iterator_foreach (others, warn_of_element, &search) == GST_ITERATOR_RESYNC)
    gst_iterator_resync (others);
  gst_iterator_free (others);
  gst_object_unref (search.entry);
}

static GstPadProbeReturn
watch_input (GstPad *pad, GstPadProbeInfo *probe, gpointer refused)
{
  g_autoptr (GstCaps) sent = NULL;
  GstCaps *caps = NULL;

  if (GST_IS_EVENT (probe->data)) {
    if (GST_EVENT_TYPE (probe->data) == GST_EVENT_CAPS)
      gst_event_parse_caps (probe->data, &caps);
    refuse (pad, caps, refused);
    return GST_PAD_PROBE_OK;
  }
  /* A queue or a capsfilter before the element stops the event, and sends only a query. */
  if (GST_QUERY_TYPE (probe->data) == GST_QUERY_ACCEPT_CAPS)
    gst_query_parse_accept_caps (probe->data, &caps);
  else if (GST_QUERY_TYPE (probe->data) == GST_QUERY_CAPS)
    gst_query_parse_caps (probe->data, &caps);
  if (!caps && GST_QUERY_TYPE (probe->data) == GST_QUERY_CAPS)
    warn_of_unlinked_pads (pad);
  if (!gst_cl_caps_get_foreign_format (caps))
    return GST_PAD_PROBE_OK;
  if (find_sent_caps (pad, &sent))
    refuse (pad, sent, refused);
  else
    ask_peer (pad, refused);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
watch_output (GstPad *pad, GstPadProbeInfo *probe, gpointer refused)
{
  GstCaps *filter, *result;

  if (GST_QUERY_TYPE (probe->data) != GST_QUERY_CAPS)
    return GST_PAD_PROBE_OK;
  gst_query_parse_caps (probe->data, &filter);
  gst_query_parse_caps_result (probe->data, &result);
  if (!filter)
    refuse (pad, result, refused);
  else if (result && gst_caps_is_empty (result))
    ask_peer (pad, refused);
  return GST_PAD_PROBE_OK;
}

/* The error is posted once for each stream. */
static GstPadProbeReturn
watch_start (GstPad *pad, GstPadProbeInfo *probe, gpointer refused)
{
  if (GST_EVENT_TYPE (probe->data) == GST_EVENT_STREAM_START)
    g_atomic_int_set ((gint *) refused, FALSE);
  return GST_PAD_PROBE_OK;
}

static gboolean
watch_pad (GstElement *element, GstPad *pad, gpointer unused)
{
  gint *refused = g_new0 (gint, 1);

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, watch_start, refused, g_free);
  if (GST_PAD_IS_SINK (pad))
    gst_pad_add_probe (pad,
        GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM |
            GST_PAD_PROBE_TYPE_PUSH,
        watch_input, refused, NULL);
  else
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PULL,
        watch_output, refused, NULL);
  return TRUE;
}

void
gst_cl_watch_formats (GstElement *element)
{
  gst_element_foreach_pad (element, watch_pad, NULL);
  g_signal_connect (element, "pad-added", G_CALLBACK (watch_pad), NULL);
}
