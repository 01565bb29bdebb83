/* Decoding on an NVIDIA GPU, through libavcodec's CUDA hwaccel. */
#include "gpu.h"

#include "opencl/cuda/driver.h"

#include <libavutil/hwcontext.h>

AVBufferRef *
tool_gpu_open (const OclDevice *device)
{
  int number = ocl_cuda_find_device (device);
  g_autofree char *name = g_strdup_printf ("%d", number);
  AVBufferRef *context = NULL;

  if (number >= 0)
    av_hwdevice_ctx_create (&context, AV_HWDEVICE_TYPE_CUDA, name, NULL, 0);
  return context;
}

/* These standards fix every bit of the picture, whereas MPEG-2 and JPEG let transforms round. */
gboolean
tool_gpu_is_exact (const AVCodecParameters *parameters)
{
  enum AVCodecID codec = parameters->codec_id;
  enum AVPixelFormat format = parameters->format;

  return (codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_VP9) &&
      (format == AV_PIX_FMT_YUV420P || format == AV_PIX_FMT_YUVJ420P ||
          format == AV_PIX_FMT_YUV420P10LE);
}

int
tool_gpu_download (AVFrame *frame)
{
  if (!frame->hw_frames_ctx)
    return 0;

  g_autoptr (AVFrame) host = av_frame_alloc ();
  int code;

  /* libavcodec leaves the left and top edges of a GPU's frame uncropped. */
  if ((code = av_hwframe_transfer_data (host, frame, 0)) < 0 ||
      (code = av_frame_copy_props (host, frame)) < 0 ||
      (code = av_frame_apply_cropping (host, AV_FRAME_CROP_UNALIGNED)) < 0)
    return code;
  av_frame_unref (frame);
  av_frame_move_ref (frame, host);
  return 0;
}
