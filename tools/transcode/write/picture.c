/* Writes one frame as a JPEG or PNG file. */
#include "picture.h"

#include "tools/transcode/av/frame.h"
#include "tools/transcode/monitor.h"

#define JPEG_QUANTIZER 2
/* A still is wanted at once, and zlib's default takes several times as long. */
#define PNG_COMPRESSION 1

static gboolean
is_png (const ToolContainer *type)
{
  return g_str_equal (type->sdr_encoder, "png");
}

/* JPEG has full range and BT.601's matrix, and no tag to deny it. */
void
tool_picture_set_shape (const ToolContainer *type, ToolShape *shape)
{
  shape->format = is_png (type) ? GST_VIDEO_FORMAT_RGB : GST_VIDEO_FORMAT_I420;
  shape->colorimetry = (GstVideoColorimetry){ GST_VIDEO_COLOR_RANGE_0_255,
    is_png (type) ? GST_VIDEO_COLOR_MATRIX_RGB : GST_VIDEO_COLOR_MATRIX_BT601,
    GST_VIDEO_TRANSFER_SRGB, GST_VIDEO_COLOR_PRIMARIES_BT709 };
  shape->siting = GST_VIDEO_CHROMA_SITE_JPEG;
  shape->square_pixels = TRUE;
}

gboolean
tool_picture_write (
    const ToolContainer *type, GstSample *sample, ToolOutput *output, GError **error)
{
  const AVCodec *encoder = tool_encoder_find (type->sdr_encoder, error);
  g_autoptr (AVFrame) frame = encoder ? tool_frame_from_sample (sample, NULL, error) : NULL;
  g_autoptr (AVCodecContext) codec = avcodec_alloc_context3 (encoder);
  g_autoptr (AVPacket) packet = av_packet_alloc ();
  int code;

  if (!frame)
    return FALSE;
  codec->width = frame->width;
  codec->height = frame->height;
  codec->pix_fmt = frame->format;
  codec->color_range = frame->color_range;
  codec->sample_aspect_ratio = frame->sample_aspect_ratio;
  codec->time_base = av_make_q (1, 1);
  codec->flags |= AV_CODEC_FLAG_QSCALE;
  codec->compression_level = PNG_COMPRESSION;
  frame->quality = codec->global_quality = JPEG_QUANTIZER * FF_QP2LAMBDA;
  frame->pts = 0;
  if ((code = avcodec_open2 (codec, NULL, NULL)) < 0 ||
      (code = avcodec_send_frame (codec, frame)) < 0 ||
      (code = avcodec_send_frame (codec, NULL)) < 0 ||
      (code = avcodec_receive_packet (codec, packet)) < 0)
    return tool_fail (error, "%s cannot be encoded: %s.", output->path, av_err2str (code));
  return tool_output_fill (output, packet->data, packet->size, error);
}
