/* Decoding on an NVIDIA GPU, through libavcodec's CUDA hwaccel. */
#pragma once

#include "opencl/device/device.h"
#include "tools/transcode/av/av.h"

/* Returns FFmpeg's context for the GPU that @device is, or NULL if CUDA does not know it. */
AVBufferRef *tool_gpu_open (const OclDevice *device);

/* Whether a GPU that takes such video decodes it to the same pixels as the CPU. */
gboolean tool_gpu_is_exact (const AVCodecParameters *parameters);

/* Moves @frame's pixels to the host, unless they are there. Returns FFmpeg's code. */
int tool_gpu_download (AVFrame *frame);
