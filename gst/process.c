/* What a filter does with one buffer: describe its stages, and launch them or leave that to the
 * next filter. */
#include "filter-private.h"

#include "import.h"

#include <string.h>

void
gst_cl_filter_drop_plan (GstCLFilter *self)
{
  if (self->plan)
    GST_CL_FILTER_GET_INFO (self)->converter->free_plan (g_steal_pointer (&self->plan));
  g_clear_pointer (&self->planned_settings, g_free);
}

static gboolean
update_plan (GstCLFilter *self, gconstpointer snapshot, const OclGeometry *input, GError **error)
{
  const GstCLFilterInfo *info = GST_CL_FILTER_GET_INFO (self);

  if (self->plan && ocl_geometry_equal (input, &self->from.geometry) &&
      memcmp (snapshot, self->planned_settings, info->settings_size) == 0)
    return TRUE;
  gst_cl_filter_drop_plan (self);
  self->from.geometry = *input;
  self->planned_settings = g_memdup2 (snapshot, info->settings_size);
  self->plan = info->converter->plan (snapshot, &self->from, &self->to, error);
  return self->plan != NULL;
}

static OclFrame *
describe (GstCLFilter *self, const GstCLImport *import, GError **error)
{
  const GstCLFilterInfo *info = GST_CL_FILTER_GET_INFO (self);
  g_autofree gpointer snapshot = NULL;

  GST_OBJECT_LOCK (self);
  snapshot = g_memdup2 (self->settings, info->settings_size);
  GST_OBJECT_UNLOCK (self);

  self->to.geometry = gst_cl_format_get_geometry (&self->to.info, import->interlaced);
  if (info->converter &&
      !update_plan (self, snapshot, ocl_frame_get_geometry (import->frame), error))
    return NULL;

  ocl_chain_begin (self->chain, import->frame, &self->to.geometry);
  if (info->describe)
    info->describe (info->converter ? self->plan : snapshot, self->chain);
  return ocl_chain_end (self->chain);
}

/* Returns the sink pad that gets what @pad pushes, past the walls of any bins. */
static GstPad *
get_real_peer (GstPad *pad)
{
  GstPad *peer = gst_pad_get_peer (pad);

  while (peer && GST_IS_PROXY_PAD (peer)) {
    g_autoptr (GstPad) outer = peer;
    g_autoptr (GstPad) inner = GST_PAD (gst_proxy_pad_get_internal (GST_PROXY_PAD (outer)));

    peer = inner ? gst_pad_get_peer (inner) : NULL;
  }
  return peer;
}

/* Only the next element itself can tell: caps and queries pass through a tee or a queue. */
static gboolean
next_can_fuse (GstCLFilter *self)
{
  g_autoptr (GstPad) peer = get_real_peer (GST_BASE_TRANSFORM_SRC_PAD (self));
  g_autoptr (GstElement) next = peer ? gst_pad_get_parent_element (peer) : NULL;

  return next && GST_CL_IS_FILTER (next) &&
      gst_cl_sharing_uses (&GST_CL_FILTER (next)->sharing, self->sharing.context);
}

typedef struct {
  GstCLFilter *filter;
  const GstCLImport *import;
  GstBuffer *output;
} MetaCopy;

static gboolean
copy_meta (GstBuffer *input, GstMeta **meta, gpointer user_data)
{
  const MetaCopy *copy = user_data;
  GstVideoInfo *in = &copy->filter->from.info, *out = &copy->filter->to.info;
  const GstMetaInfo *info = (*meta)->info;

  /* A parent meta would keep one of a camera's few buffers. */
  if (!info->transform_func || info->api == GST_PARENT_BUFFER_META_API_TYPE ||
      gst_meta_api_type_has_tag (info->api, g_quark_from_static_string (GST_META_TAG_MEMORY_STR)) ||
      (info->api == GST_VIDEO_CROP_META_API_TYPE && copy->import->crops))
    return TRUE;

  if (!gst_video_colorimetry_is_equal (&in->colorimetry, &out->colorimetry) &&
      gst_meta_api_type_has_tag (
          info->api, g_quark_from_static_string (GST_META_TAG_VIDEO_COLORSPACE_STR)))
    return TRUE;

  if ((in->width != out->width || in->height != out->height) &&
      gst_meta_api_type_has_tag (
          info->api, g_quark_from_static_string (GST_META_TAG_VIDEO_SIZE_STR)))
    info->transform_func (copy->output, *meta, input, gst_video_meta_transform_scale_get_quark (),
        &(GstVideoMetaTransform){ in, out });
  else
    info->transform_func (copy->output, *meta, input, _gst_meta_transform_copy,
        &(GstMetaTransformCopy){ FALSE, 0, (gsize) -1 });
  return TRUE;
}

static GstBuffer *
wrap (GstCLFilter *self, const GstCLImport *import, GstBuffer *input, OclFrame *result)
{
  GstBuffer *output = NULL;
  GstFlowReturn flow = gst_buffer_pool_acquire_buffer (self->pool, &output, NULL);

  g_assert (flow == GST_FLOW_OK); /* the pool is ours, active and unbounded */
  gst_cl_memory_set_frame (gst_buffer_peek_memory (output, 0), result);
  gst_buffer_copy_into (
      output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, (gsize) -1);
  if (result != import->frame)
    GST_BUFFER_FLAG_UNSET (output, GST_BUFFER_FLAG_GAP); /* black need not stay black */
  gst_buffer_foreach_meta (input, copy_meta, &(MetaCopy){ self, import, output });
  return output;
}

static gboolean
start_upload (OclFrame *frame, GError **error)
{
  OclBuffer *buffer = ocl_frame_realize (frame, error);

  return buffer && ocl_buffer_start_upload (buffer, error);
}

/* Keeps a source that nothing slows from queueing work without end. */
static gboolean
bound_work (GstCLFilter *self, GError **error)
{
  OclEvent **slot = &self->in_flight[self->launches++ % GST_CL_FRAMES_IN_FLIGHT];
  g_autoptr (OclEvent) oldest = *slot;

  *slot = ocl_events_newest (self->sharing.context, OCL_QUEUE_COMPUTE);
  return ocl_event_wait (self->sharing.context, oldest, error);
}

static gboolean
launch (GstCLFilter *self, GstBuffer *output, gboolean download, GError **error)
{
  for (guint i = 0; i < gst_buffer_n_memory (output); i++) {
    if (!gst_cl_memory_launch (gst_buffer_peek_memory (output, i), download, error))
      return FALSE;
  }
  return bound_work (self, error);
}

GstBuffer *
gst_cl_filter_process (GstCLFilter *self, GstBuffer *input, GError **error)
{
  GstCLTransfer transfer = GST_CL_FILTER_GET_INFO (self)->transfer;
  gboolean uploads = transfer == GST_CL_TRANSFER_UPLOAD;
  gboolean downloads = transfer == GST_CL_TRANSFER_DOWNLOAD;
  g_auto (GstCLImport) import = { NULL };
  g_autoptr (OclFrame) result = NULL;
  g_autoptr (GstBuffer) output = NULL;

  if (GST_BUFFER_FLAG_IS_SET (input, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size (input) == 0)
    return gst_buffer_ref (input);
  if (!gst_cl_import_begin (&import, self->sharing.context, &self->from.info, input, error))
    return NULL;

  result = describe (self, &import, error);
  if (!result)
    return NULL;
  if (result == import.frame && !uploads && !import.crops &&
      !(import.unfilled && self->promises_cl_memory) &&
      (!import.needs_video_meta || self->peer_reads_video_meta)) {
    output = gst_buffer_ref (input);
  } else {
    if (!gst_cl_import_fill (&import, uploads || !ocl_chain_is_neutral (self->chain), error) ||
        (uploads && !start_upload (result, error)))
      return NULL;
    output = wrap (self, &import, input, result);
  }

  if ((downloads || !next_can_fuse (self)) && !launch (self, output, downloads, error))
    return NULL;
  return g_steal_pointer (&output);
}
