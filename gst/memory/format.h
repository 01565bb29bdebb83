/* The table of video formats, and their translation for the OpenCL layer. */
#pragma once

#include "opencl/device/error.h"
#include "opencl/memory/geometry.h"

#include <gst/opencl/opencl.h>

gboolean gst_cl_format_is_known (GstVideoFormat format);

/* Returns caps for every format, in each memory that a pad of @direction can have. With
 * GST_PAD_UNKNOWN that is only plain memory. */
OCL_PRIVATE_API GstCaps *gst_cl_format_make_caps (GstPadDirection direction);

/* Returns caps for those with alpha, in plain memory. */
GstCaps *gst_cl_format_make_alpha_caps (void);

/* Returns @caps in plain memory, in ours and then in those of other APIs, so that plain memory is
 * preferred. */
GstCaps *gst_cl_format_in_any_memory (GstCaps *caps);

/* GStreamer 1.22 overlooks the chroma-site of caps that have no colorimetry, as those of untagged
 * H.264. The first returns a reference to @caps, or a copy with the default colorimetry written
 * out. The second is gst_video_info_from_caps () of that. */
GstCaps *gst_cl_format_complete_caps (GstCaps *caps);
gboolean gst_cl_format_read_caps (GstVideoInfo *info, GstCaps *caps);

/* @info has one of the table's formats, in GStreamer's default layout. */
OclGeometry gst_cl_format_get_geometry (const GstVideoInfo *info, gboolean interlaced);

/* Returns the layout and the colour of @info at another size. */
GstVideoInfo gst_cl_format_resize (const GstVideoInfo *info, gint width, gint height);

/* Takes over @caps, and returns them followed by the same with overlays in a meta. */
GstCaps *gst_cl_format_with_overlays (GstCaps *caps);

/* A format with alpha and no subsampling, of YUV or RGB, and of 8 bits or more. */
const GstVideoFormatInfo *gst_cl_format_get_with_alpha (gboolean yuv, gboolean deep);
