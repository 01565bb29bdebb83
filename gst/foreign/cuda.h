/* GStreamer's CUDA memory, which NVIDIA's decoders give and its encoders take. */
#pragma once

#include "kind.h"

#define GST_CL_CUDA_MEMORY_TYPE "gst.cuda.memory"

/* With this flag, a map of such memory gives its address on the GPU. */
#define GST_CL_MAP_CUDA (GST_MAP_FLAG_LAST << 1)

extern const GstCLMemoryKind gst_cl_cuda_kind;
