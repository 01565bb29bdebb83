/* The optical flow that a video buffer carries. */
#include <gst/opencl/opencl.h>

static gboolean
has_size (GstBuffer *vectors, guint width, guint height)
{
  gsize pair_bytes = 2 * sizeof (float), size = gst_buffer_get_size (vectors);

  return size > 0 && size % pair_bytes == 0 && size / pair_bytes == (guint64) width * height;
}

GstBuffer *
gst_cl_buffer_get_flow (GstBuffer *buffer, guint *width, guint *height)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, GST_CL_FLOW_META_NAME);
  g_autoptr (GstBuffer) vectors = NULL;
  guint columns, rows;

  /* Anybody can change a custom meta's fields. */
  if (!meta ||
      !gst_structure_get (gst_custom_meta_get_structure (meta), "width", G_TYPE_UINT, &columns,
          "height", G_TYPE_UINT, &rows, "vectors", GST_TYPE_BUFFER, &vectors, NULL) ||
      !vectors || !has_size (vectors, columns, rows))
    return NULL;
  if (width)
    *width = columns;
  if (height)
    *height = rows;
  return vectors; /* the meta keeps its reference */
}

/* Converters and encoders copy metas of the same tags, so the buffer has to tell them apart. On a
 * packet, the flow would keep megabytes alive in every queue and muxer. */
static gboolean
may_be_raw_video (GstBuffer *buffer, GstBuffer *source)
{
  gsize size = gst_buffer_get_size (buffer);

  return buffer->pool || gst_buffer_get_video_meta (buffer) || size == 0 ||
      size == gst_buffer_get_size (source);
}

static gboolean
transform_meta (GstBuffer *to, GstCustomMeta *meta, GstBuffer *from, GQuark type, gpointer data,
    gpointer unused)
{
  guint width, height;
  GstBuffer *vectors = gst_cl_buffer_get_flow (from, &width, &height);

  if (vectors && may_be_raw_video (to, from))
    gst_cl_buffer_set_flow (to, vectors, width, height);
  return TRUE;
}

static gpointer
register_meta (gpointer unused)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR, NULL };

  if (!gst_meta_get_info (GST_CL_FLOW_META_NAME))
    gst_meta_register_custom (GST_CL_FLOW_META_NAME, tags, transform_meta, NULL, NULL);
  return NULL;
}

void
gst_cl_buffer_set_flow (GstBuffer *buffer, GstBuffer *vectors, guint width, guint height)
{
  static GOnce once = G_ONCE_INIT;
  GstCustomMeta *meta;

  g_return_if_fail (gst_buffer_is_writable (buffer));
  g_return_if_fail (has_size (vectors, width, height));

  g_once (&once, register_meta, NULL);
  meta = gst_buffer_get_custom_meta (buffer, GST_CL_FLOW_META_NAME);
  if (!meta)
    meta = gst_buffer_add_custom_meta (buffer, GST_CL_FLOW_META_NAME);
  gst_structure_set (gst_custom_meta_get_structure (meta), "width", G_TYPE_UINT, width, "height",
      G_TYPE_UINT, height, "vectors", GST_TYPE_BUFFER, vectors, NULL);
}
