/* Pixel formats: those that FFmpeg and the filters share, and conversion to and from the rest. */
#pragma once

#include "av.h"

#include <gst/video/video.h>

/* These give UNKNOWN and NONE for a format that is not shared. */
GstVideoFormat tool_pixels_to_gst (enum AVPixelFormat format);
enum AVPixelFormat tool_pixels_from_gst (GstVideoFormat format);

/* The shared format that holds @format best, without a change between YUV, RGB and grey. */
enum AVPixelFormat tool_pixels_find_shared (enum AVPixelFormat format);

gboolean tool_pixels_are_yuv (enum AVPixelFormat format);
int tool_pixels_get_depth (enum AVPixelFormat format);

/* Whether any pixel of @frame is not opaque, or was not before tool_pixels_convert (). */
gboolean tool_pixels_have_transparency (const AVFrame *frame);

/* States @frame's range in its tag, where FFmpeg implies it by the format. */
void tool_pixels_state_range (AVFrame *frame);

typedef struct SwsContext ToolConverter;

/* Replaces *@frame by one in @format, unless it is in that. It keeps its range and matrix if
 * @format can have them. *@converter starts as NULL. */
gboolean tool_pixels_convert (
    ToolConverter **converter, AVFrame **frame, enum AVPixelFormat format, GError **error);

void tool_converter_free (ToolConverter *converter);
