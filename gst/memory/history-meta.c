/* The meta by which a buffer carries the frames before it, and the events that end a history. */
#include "history-meta.h"

#include "memory.h"

typedef struct {
  GstMeta meta;
  OclFrame *frame;
  GPtrArray *past;
} HistoryMeta;

static gpointer
register_api (gpointer unused)
{
  static const gchar *tags[] = { NULL };

  return GSIZE_TO_POINTER (gst_meta_api_type_register ("GstCLHistoryMetaAPI", tags));
}

GType
gst_cl_history_meta_api_get_type (void)
{
  static GOnce once = G_ONCE_INIT;

  return GPOINTER_TO_SIZE (g_once (&once, register_api, NULL));
}

static gboolean
meta_init (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  const HistoryMeta *values = params;
  HistoryMeta *self = (HistoryMeta *) meta;

  self->frame = ocl_frame_ref (values->frame);
  self->past = g_ptr_array_ref (values->past);
  return TRUE;
}

static void
meta_free (GstMeta *meta, GstBuffer *buffer)
{
  HistoryMeta *self = (HistoryMeta *) meta;

  g_ptr_array_unref (self->past);
  ocl_frame_unref (self->frame);
}

static gboolean
meta_transform (GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
  const HistoryMeta *self = (HistoryMeta *) meta;
  g_autoptr (OclFrame) frame = gst_buffer_n_memory (to) == 1
      ? gst_cl_memory_recall_frame (gst_buffer_peek_memory (to, 0))
      : NULL;

  /* On any other buffer, such as an encoder's packet, it would only keep frames alive. */
  if (GST_META_TRANSFORM_IS_COPY (type) && frame == self->frame)
    gst_cl_history_meta_set (to, self->frame, self->past);
  return TRUE;
}

static gpointer
register_meta (gpointer unused)
{
  return (gpointer) gst_meta_register (gst_cl_history_meta_api_get_type (), "GstCLHistoryMeta",
      sizeof (HistoryMeta), meta_init, meta_free, meta_transform);
}

void
gst_cl_history_meta_set (GstBuffer *buffer, OclFrame *frame, GPtrArray *past)
{
  static GOnce once = G_ONCE_INIT;
  GstMeta *earlier = gst_buffer_get_meta (buffer, gst_cl_history_meta_api_get_type ());

  if (earlier)
    gst_buffer_remove_meta (buffer, earlier);
  gst_buffer_add_meta (
      buffer, g_once (&once, register_meta, NULL), &(HistoryMeta){ .frame = frame, .past = past });
}

GPtrArray *
gst_cl_history_meta_get (GstBuffer *buffer, const OclFrame *frame)
{
  const HistoryMeta *meta =
      (HistoryMeta *) gst_buffer_get_meta (buffer, gst_cl_history_meta_api_get_type ());

  return meta && meta->frame == frame ? meta->past : NULL;
}

GPtrArray *
gst_cl_history_meta_get_for (const GstCLImport *import)
{
  GstBuffer *buffer = import->buffer;
  g_autoptr (OclFrame) frame = gst_buffer_n_memory (buffer) == 1
      ? gst_cl_memory_recall_frame (gst_buffer_peek_memory (buffer, 0))
      : NULL;
  OclGeometry whole = gst_cl_format_get_geometry (import->info, import->interlaced);

  return frame && !import->needs_video_meta && !import->crops &&
          ocl_geometry_equal (ocl_frame_get_geometry (frame), &whole)
      ? gst_cl_history_meta_get (buffer, frame)
      : NULL;
}

gboolean
gst_cl_event_breaks_history (GstEvent *event, const GstSegment *segment)
{
  const GstSegment *next;
  GstSegment old = *segment;

  if (GST_EVENT_TYPE (event) != GST_EVENT_SEGMENT)
    return GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP ||
        GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START;
  /* A seek without a flush shows only as a new segment. The position changes with every buffer,
   * so it is left out of the comparison. */
  gst_event_parse_segment (event, &next);
  old.position = next->position;
  return !gst_segment_is_equal (&old, next);
}
