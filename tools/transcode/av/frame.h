/* Lends FFmpeg's video frames to GStreamer and back, without a copy. */
#pragma once

#include "av.h"

#include <gst/video/video.h>

/* Marks a buffer whose frame, as it was decoded, has a pixel that is not opaque. */
#define TOOL_BUFFER_FLAG_TRANSPARENT GST_VIDEO_BUFFER_FLAG_LAST

/* Returns a read-only buffer with the pixels, times and fields of @frame, which @info describes. */
GstBuffer *tool_frame_to_buffer (const AVFrame *frame, const GstVideoInfo *info);

/* Returns a frame that keeps @sample's buffer mapped. See tool_colour_write () for @original. */
AVFrame *tool_frame_from_sample (GstSample *sample, const AVFrame *original, GError **error);

/* Returns a copy of @buffer in ordinary memory with default strides, or NULL if it cannot be read.
 */
GstBuffer *tool_buffer_copy_plainly (GstBuffer *buffer, const GstVideoInfo *info);
