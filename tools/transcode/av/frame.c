/* Lends FFmpeg's video frames to GStreamer and back, without a copy.
 *
 * Decoders do not write into the filters' pool. Its frames have default strides and no spare rows,
 * whereas avcodec_align_dimensions2 () asks for more rows at every common size, and a decoder goes
 * on reading a frame after it has given it. So the first filter's upload is the one copy. */
#include "frame.h"

#include "colour.h"
#include "pixels.h"
#include "tools/transcode/monitor.h"

#include <libavutil/imgutils.h>

/* Frames that were stored bottom-up have negative strides, which a GstMemory cannot wrap. */
static AVFrame *
make_top_down (const AVFrame *frame)
{
  if (frame->linesize[0] > 0)
    return av_frame_clone (frame);

  AVFrame *copy = av_frame_alloc ();
  copy->format = frame->format;
  copy->width = frame->width;
  copy->height = frame->height;
  if (av_frame_get_buffer (copy, 0) < 0 || av_frame_copy (copy, frame) < 0)
    av_frame_free (&copy);
  return copy;
}

GstBuffer *
tool_frame_to_buffer (const AVFrame *frame, const GstVideoInfo *info)
{
  g_autoptr (AVFrame) pixels = make_top_down (frame);
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0 };
  ToolFields fields = tool_av_get_fields (frame);

  if (!pixels)
    return NULL;

  GstBuffer *buffer = gst_buffer_new ();
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (info); p++) {
    gsize size = (gsize) pixels->linesize[p] * (GST_VIDEO_INFO_COMP_HEIGHT (info, p) - 1) +
        av_image_get_linesize (pixels->format, pixels->width, (int) p);

    offsets[p] = gst_buffer_get_size (buffer);
    gst_buffer_append_memory (buffer,
        gst_memory_new_wrapped (GST_MEMORY_FLAG_READONLY, pixels->data[p], size, 0, size,
            av_frame_clone (pixels), (GDestroyNotify) tool_free_AVFrame));
  }
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT (info),
      info->width, info->height, GST_VIDEO_INFO_N_PLANES (info), offsets, pixels->linesize);
  buffer->pts = frame->pts;
  buffer->duration = TOOL_FRAME_DURATION (frame);
  if (fields != TOOL_PROGRESSIVE)
    GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  if (fields == TOOL_TOP_FIRST)
    GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_TFF);
  if (tool_pixels_have_transparency (frame))
    GST_BUFFER_FLAG_SET (buffer, TOOL_BUFFER_FLAG_TRANSPARENT);
  return buffer;
}

static void
unmap (void *mapped, uint8_t *data)
{
  gst_video_frame_unmap (mapped);
  g_free (mapped);
}

AVFrame *
tool_frame_from_sample (GstSample *sample, const AVFrame *original, GError **error)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  GstVideoFrame *mapped = g_new (GstVideoFrame, 1);
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      !gst_video_frame_map (mapped, &info, buffer, GST_MAP_READ)) {
    g_free (mapped);
    tool_fail (error, "A filtered frame cannot be read. GST_DEBUG=2 shows why.");
    return NULL;
  }

  AVFrame *frame = av_frame_alloc ();
  frame->buf[0] = av_buffer_create (
      mapped->data[0], mapped->map[0].size, unmap, mapped, AV_BUFFER_FLAG_READONLY);
  for (guint p = 0; p < GST_VIDEO_FRAME_N_PLANES (mapped); p++) {
    frame->data[p] = GST_VIDEO_FRAME_PLANE_DATA (mapped, p);
    frame->linesize[p] = GST_VIDEO_FRAME_PLANE_STRIDE (mapped, p);
  }
  frame->format = tool_pixels_from_gst (GST_VIDEO_INFO_FORMAT (&info));
  frame->width = info.width;
  frame->height = info.height;
  frame->sample_aspect_ratio = av_make_q (info.par_n, info.par_d);
  frame->pts = (gint64) buffer->pts;
  TOOL_FRAME_DURATION (frame) = (gint64) buffer->duration;
  if (GST_VIDEO_FRAME_IS_INTERLACED (mapped))
    tool_av_set_fields (
        frame, GST_VIDEO_FRAME_IS_TFF (mapped) ? TOOL_TOP_FIRST : TOOL_BOTTOM_FIRST);
  tool_colour_write (&info, original, frame);
  return frame;
}

GstBuffer *
tool_buffer_copy_plainly (GstBuffer *buffer, const GstVideoInfo *info)
{
  g_autoptr (GstBuffer) copy = gst_buffer_new_allocate (NULL, info->size, NULL);
  gboolean is_copied = FALSE;
  GstVideoFrame from, to;

  if (!gst_video_frame_map (&from, info, buffer, GST_MAP_READ))
    return NULL;
  gst_buffer_copy_into (copy, buffer, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  if (gst_video_frame_map (&to, info, copy, GST_MAP_WRITE)) {
    is_copied = gst_video_frame_copy (&to, &from);
    gst_video_frame_unmap (&to);
  }
  gst_video_frame_unmap (&from);
  return is_copied ? g_steal_pointer (&copy) : NULL;
}
