/* A pool of video buffers in our memory. It recycles only their shells: storage goes back to the
 * context's free list, where every element can reuse it. */
#include "pool.h"

#include "format.h"

G_DECLARE_FINAL_TYPE (GstCLBufferPool, gst_cl_buffer_pool, GST_CL, BUFFER_POOL, GstBufferPool)

struct _GstCLBufferPool {
  GstBufferPool parent;
  OclContext *context;
  GstCLElementLink *link;
  gboolean holds_video;
  GstVideoInfo info;
  gsize size;
};

G_DEFINE_TYPE (GstCLBufferPool, gst_cl_buffer_pool, GST_TYPE_BUFFER_POOL)

/* Video alignment is not offered: with it, the libav decoders copy every frame. */
static const gchar **
get_options (GstBufferPool *pool)
{
  static const gchar *options[] = { GST_BUFFER_POOL_OPTION_VIDEO_META, NULL };

  return options;
}

static gboolean
set_config (GstBufferPool *pool, GstStructure *config)
{
  GstCLBufferPool *self = GST_CL_BUFFER_POOL (pool);
  guint size, least, most;
  GstCaps *caps;

  if (!gst_buffer_pool_config_get_params (config, &caps, &size, &least, &most) || !caps ||
      (self->holds_video && !gst_cl_format_read_caps (&self->info, caps)))
    return FALSE;
  self->size = MAX (size, self->info.size);
  gst_buffer_pool_config_set_params (config, caps, self->size, least, most);
  return GST_BUFFER_POOL_CLASS (gst_cl_buffer_pool_parent_class)->set_config (pool, config);
}

static GstFlowReturn
alloc_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstCLBufferPool *self = GST_CL_BUFFER_POOL (pool);
  GstVideoInfo *info = &self->info;

  *buffer = gst_buffer_new ();
  gst_buffer_append_memory (*buffer, gst_cl_memory_new (self->context, self->link, self->size));
  if (self->holds_video)
    gst_buffer_add_video_meta_full (*buffer, GST_VIDEO_FRAME_FLAG_NONE,
        GST_VIDEO_INFO_FORMAT (info), info->width, info->height, GST_VIDEO_INFO_N_PLANES (info),
        info->offset, info->stride);
  return GST_FLOW_OK;
}

/* Storage is found here and not at the first map, because many sources crash if that fails. */
static GstFlowReturn
acquire_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstFlowReturn flow = GST_BUFFER_POOL_CLASS (gst_cl_buffer_pool_parent_class)
                           ->acquire_buffer (pool, buffer, params);
  OclGeometry geometry;

  if (flow != GST_FLOW_OK || (params && (params->flags & GST_CL_ACQUIRE_FLAG_EMPTY)))
    return flow;
  /* As progressive, so that an interlaced frame's spare row is cleared too. */
  geometry = gst_cl_format_get_geometry (&GST_CL_BUFFER_POOL (pool)->info, FALSE);
  if (gst_cl_memory_reserve (gst_buffer_peek_memory (*buffer, 0), &geometry))
    return flow;
  gst_cl_memory_set_frame (gst_buffer_peek_memory (*buffer, 0), NULL);
  GST_BUFFER_POOL_GET_CLASS (pool)->release_buffer (pool, g_steal_pointer (buffer));
  return GST_FLOW_ERROR;
}

static void
reset_buffer (GstBufferPool *pool, GstBuffer *buffer)
{
  /* Memory that another buffer shares keeps its frame, and the pool discards this buffer. */
  if (!GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_TAG_MEMORY) &&
      gst_buffer_is_all_memory_writable (buffer))
    gst_cl_memory_set_frame (gst_buffer_peek_memory (buffer, 0), NULL);
  GST_BUFFER_POOL_CLASS (gst_cl_buffer_pool_parent_class)->reset_buffer (pool, buffer);
}

static void
finalize (GObject *object)
{
  GstCLBufferPool *self = GST_CL_BUFFER_POOL (object);

  gst_cl_element_link_unref (self->link);
  ocl_context_unref (self->context);
  G_OBJECT_CLASS (gst_cl_buffer_pool_parent_class)->finalize (object);
}

static void
gst_cl_buffer_pool_class_init (GstCLBufferPoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  pool_class->get_options = get_options;
  pool_class->set_config = set_config;
  pool_class->alloc_buffer = alloc_buffer;
  pool_class->acquire_buffer = acquire_buffer;
  pool_class->reset_buffer = reset_buffer;
}

static void
gst_cl_buffer_pool_init (GstCLBufferPool *self)
{
}

/* A @size of 0 stands for that of a frame of @caps. */
static GstBufferPool *
pool_new (OclContext *context, GstCLElementLink *link, GstCaps *caps, gsize size)
{
  GstCLBufferPool *self = gst_object_ref_sink (g_object_new (gst_cl_buffer_pool_get_type (), NULL));
  g_autoptr (GstBufferPool) pool = GST_BUFFER_POOL (self);
  GstStructure *config = gst_buffer_pool_get_config (pool);

  self->context = ocl_context_ref (context);
  self->link = gst_cl_element_link_ref (link);
  self->holds_video = size == 0;
  gst_buffer_pool_config_set_params (config, caps, size, 0, 0);
  if (self->holds_video)
    gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  return gst_buffer_pool_set_config (pool, config) ? g_steal_pointer (&pool) : NULL;
}

GstBufferPool *
gst_cl_buffer_pool_new (OclContext *context, GstCLElementLink *link, GstCaps *caps)
{
  return pool_new (context, link, caps, 0);
}

GstBufferPool *
gst_cl_buffer_pool_new_for_data (
    OclContext *context, GstCLElementLink *link, GstCaps *caps, gsize size)
{
  return pool_new (context, link, caps, size);
}
