/* Carries a buffer's timestamps, flags and metas over to the frame that was made of it. */
#include "metadata.h"

typedef struct {
  const GstCLImport *import;
  const GstVideoInfo *info;
  GstBuffer *output;
} MetaCopy;

static gboolean
copy_meta (GstBuffer *input, GstMeta **meta, gpointer user_data)
{
  const MetaCopy *copy = user_data;
  const GstVideoInfo *in = copy->import->info, *out = copy->info;
  const GstMetaInfo *info = (*meta)->info;

  /* A parent meta is dropped, since it would keep the input, which may be one of a camera's few. */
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
        &(GstVideoMetaTransform){ (GstVideoInfo *) in, (GstVideoInfo *) out });
  else
    info->transform_func (copy->output, *meta, input, _gst_meta_transform_copy,
        &(GstMetaTransformCopy){ FALSE, 0, (gsize) -1 });
  return TRUE;
}

void
gst_cl_copy_metadata (
    GstBuffer *output, const GstVideoInfo *info, const GstCLImport *import, gboolean same_pixels)
{
  gst_buffer_copy_into (
      output, import->buffer, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, (gsize) -1);
  if (!same_pixels)
    GST_BUFFER_FLAG_UNSET (output, GST_BUFFER_FLAG_GAP); /* black need not stay black */
  gst_buffer_foreach_meta (import->buffer, copy_meta, &(MetaCopy){ import, info, output });
}
