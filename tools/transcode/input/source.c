/* Opens a file as its tracks, still encoded, and decodes those that need it. */
#include "source.h"

#include "pipeline.h"

typedef struct {
  GstElement *pipeline;
  ToolTracksFunc on_tracks; /* one of these two is set */
  ToolDecodedFunc on_decoded;
  gpointer user_data;
  GPtrArray *pads;
  gboolean is_complete;
} Listener;

static void
listener_free (gpointer data)
{
  Listener *listener = data;

  g_ptr_array_unref (listener->pads);
  g_free (listener);
}

static void
on_pad_added (GstElement *decodebin, GstPad *pad, Listener *listener)
{
  g_autoptr (GError) error = NULL;

  if (!listener->is_complete) {
    g_ptr_array_add (listener->pads, gst_object_ref (pad));
    return;
  }
  tool_fail (&error, "Its tracks change midway. Cut it there, and give each part alone.");
  tool_post_error (decodebin, error);
}

static void
on_no_more_pads (GstElement *decodebin, Listener *listener)
{
  g_autoptr (GError) error = NULL;

  if (listener->is_complete || !listener->pads->len ||
      !tool_pipeline_begin_change (listener->pipeline))
    return;
  listener->is_complete = TRUE;
  if (listener->on_tracks
          ? !listener->on_tracks (listener->pads, listener->user_data, &error)
          : !listener->on_decoded (listener->pads->pdata[0], listener->user_data, &error))
    tool_post_error (decodebin, error);
  g_ptr_array_set_size (listener->pads, 0);
  tool_pipeline_end_change (listener->pipeline);
}

static GstElement *
make_decodebin (const Listener *model, GError **error)
{
  if (!tool_require ("decodebin", error))
    return NULL;

  GstElement *decodebin = gst_element_factory_make ("decodebin", NULL);
  Listener *listener = g_memdup2 (model, sizeof *model);

  listener->pads = g_ptr_array_new_with_free_func (gst_object_unref);
  g_object_set_data_full (G_OBJECT (decodebin), "listener", listener, listener_free);
  g_signal_connect (decodebin, "pad-added", G_CALLBACK (on_pad_added), listener);
  g_signal_connect (decodebin, "no-more-pads", G_CALLBACK (on_no_more_pads), listener);
  return decodebin;
}

/* This makes of decodebin a parsebin that has queues, and says when it has shown every track. */
static gboolean
continue_with_demuxers (GstElement *decodebin, GstPad *pad, GstCaps *caps, gpointer user_data)
{
  if (gst_caps_get_size (caps) == 0)
    return TRUE;
  /* GStreamer 1.22's GIF demuxer never ends its stream. */
  if (gst_structure_has_name (gst_caps_get_structure (caps, 0), "image/gif")) {
    g_autoptr (GError) error = NULL;

    tool_fail (&error, "GIF is not supported. Convert it to a video first.");
    tool_post_error (decodebin, error);
    return FALSE;
  }

  g_autoptr (GstElementFactory) demuxer =
      tool_find_factory (GST_ELEMENT_FACTORY_TYPE_DEMUXER, caps);
  return demuxer != NULL;
}

GstElement *
tool_source_add (
    GstElement *pipeline, const char *path, ToolTracksFunc func, gpointer user_data, GError **error)
{
  Listener listener = { pipeline, .on_tracks = func, .user_data = user_data };
  GstElement *decodebin = make_decodebin (&listener, error);

  if (!decodebin)
    return NULL;

  GstElement *file = gst_element_factory_make ("filesrc", NULL);
  g_object_set (file, "location", path, NULL);
  g_signal_connect (decodebin, "autoplug-continue", G_CALLBACK (continue_with_demuxers), NULL);
  gst_bin_add_many (GST_BIN (pipeline), file, decodebin, NULL);
  gst_element_link (file, decodebin);
  return file;
}

gboolean
tool_source_decode (
    GstElement *pipeline, GstPad *pad, ToolDecodedFunc func, gpointer user_data, GError **error)
{
  Listener listener = { pipeline, .on_decoded = func, .user_data = user_data };
  g_autoptr (GstPad) tail = gst_object_ref (pad);

  /* GStreamer 1.22's pngdec shifts 16-bit colour by one channel, so let gdkpixbufdec go first. */
  tool_set_rank ("gdkpixbufdec", GST_RANK_SECONDARY);
  tool_set_rank ("pngdec", GST_RANK_SECONDARY - 1);
  return tool_append (pipeline, &tail, make_decodebin (&listener, error), error);
}

gboolean
tool_source_can_decode (const GstCaps *caps)
{
  const char *type = gst_structure_get_name (gst_caps_get_structure (caps, 0));
  /* A parser may change any of the fields. */
  g_autoptr (GstCaps) kind = gst_caps_new_empty_simple (type);
  g_autoptr (GstElementFactory) decoder =
      tool_find_factory (GST_ELEMENT_FACTORY_TYPE_DECODER, kind);

  return decoder || g_str_has_suffix (type, "/x-raw");
}

GstCaps *
tool_source_get_caps (GstPad *pad)
{
  GstCaps *caps = gst_pad_get_current_caps (pad);

  if (!caps)
    caps = gst_pad_query_caps (pad, NULL);
  if (gst_caps_get_size (caps) > 0)
    return caps;
  gst_caps_unref (caps);
  return gst_caps_new_empty_simple ("application/x-unknown");
}

GstTagList *
tool_source_get_tags (GstPad *pad)
{
  GstTagList *all = gst_tag_list_new_empty ();

  for (guint i = 0;; i++) {
    g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_TAG, i);
    GstTagList *tags;

    if (!event)
      return all;
    gst_event_parse_tag (event, &tags);
    gst_tag_list_insert (all, tags, GST_TAG_MERGE_KEEP);
  }
}
