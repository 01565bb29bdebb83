/* Video buffers made of an application's device memory, and the device memory of ours. */
#include "gst/memory/format.h"
#include "gst/memory/memory.h"

#include "opencl/memory/foreign.h"

#include <gst/opencl/interop.h>

G_STATIC_ASSERT (GST_CL_MEM_PADDING >= OCL_SLACK_BYTES);

/* Sets @standard to @info in GStreamer's default layout. */
static gboolean
get_geometry (OclContext *context, const GstVideoInfo *info, GstVideoInfo *standard,
    OclGeometry *geometry, GError **error)
{
  gboolean whole_frames = info->interlace_mode != GST_VIDEO_INTERLACE_MODE_FIELDS &&
      info->interlace_mode != GST_VIDEO_INTERLACE_MODE_ALTERNATE;

  if (!info->finfo || !gst_cl_format_is_known (GST_VIDEO_INFO_FORMAT (info)) || !whole_frames ||
      info->width < 1 || info->height < 1 ||
      !gst_video_info_set_interlaced_format (standard, GST_VIDEO_INFO_FORMAT (info),
          info->interlace_mode, info->width, info->height)) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "A %dx%d %s frame cannot be wrapped. Give whole frames of under 2 GiB, in a format that "
        "clupload takes.",
        info->width, info->height, info->finfo ? GST_VIDEO_INFO_NAME (info) : "formatless");
    return FALSE;
  }
  *geometry = gst_cl_format_get_geometry (standard, GST_VIDEO_INFO_IS_INTERLACED (standard));
  return ocl_frame_check_size (context, geometry, error);
}

GstBuffer *
gst_cl_buffer_new_wrapped (GstCLContext *context, const GstVideoInfo *info, cl_mem mem,
    cl_event ready, GstCLReleaseFunc release, gpointer user_data, GError **error)
{
  OclContext *inner = (OclContext *) context;
  OclForeign foreign = { mem, .ready = ready, .release = release, .user_data = user_data };
  g_autoptr (OclBuffer) pixels = NULL;
  g_autoptr (OclFrame) frame = NULL;
  GstVideoInfo standard;
  OclGeometry geometry;

  g_return_val_if_fail (context != NULL, NULL);
  g_return_val_if_fail (info != NULL, NULL);
  g_return_val_if_fail (mem != NULL, NULL);

  if (!get_geometry (inner, info, &standard, &geometry, error)) {
    if (release)
      release (mem, NULL, user_data);
    return NULL;
  }
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (info); p++)
    foreign.planes[p] = (OclPlaneLayout){ info->offset[p] <= G_MAXINT ? (gint) info->offset[p] : -1,
      info->stride[p] };
  pixels = ocl_foreign_borrow (inner, &foreign, &geometry, error);
  if (!pixels)
    return NULL;
  frame = ocl_frame_new (inner, &geometry, pixels);
  return gst_cl_buffer_new_from_frame (frame, NULL);
}

cl_mem
gst_cl_buffer_get_mem (GstBuffer *buffer, GstCLContext *context, cl_event *ready, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);
  g_return_val_if_fail (context != NULL, NULL);
  g_return_val_if_fail (ready != NULL, NULL);

  *ready = NULL;
  if (gst_buffer_n_memory (buffer) == 1 &&
      gst_cl_memory_is_in (gst_buffer_peek_memory (buffer, 0), (OclContext *) context))
    return gst_cl_memory_lend (gst_buffer_peek_memory (buffer, 0), ready, error);
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
      "This buffer is not in that OpenCL context on %s. Give the context to the pipeline before it "
      "starts, and end the pipeline with clupload.",
      gst_cl_context_get_device_name (context));
  return NULL;
}
