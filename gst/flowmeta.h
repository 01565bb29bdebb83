/* The optical flow that a video buffer carries. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/**
 * GST_CL_FLOW_META_NAME:
 *
 * The name of the #GstCustomMeta that holds the flow, so that any language can read it with
 * gst_buffer_get_custom_meta(). Its structure has the fields `width` and `height` (#guint) and
 * `vectors` (#GstBuffer), as gst_buffer_get_cl_flow() describes them.
 *
 * It is tagged `video` only. Elements that convert or scale the picture pass it on unchanged, so
 * its size may differ from the picture's.
 */
#define GST_CL_FLOW_META_NAME "GstCLFlowMeta"

/**
 * gst_buffer_get_cl_flow:
 * @buffer: a video frame
 * @width: (out) (optional): the number of vectors in a row
 * @height: (out) (optional): the number of rows
 *
 * Finds the flow from the frame before @buffer to @buffer. It is a pair of floats for each pixel of
 * the earlier frame, row by row with no padding: how many pixels it moved right, and how many down.
 *
 * The vectors stay on their device until they are mapped, which waits for them.
 *
 * Returns: (transfer none) (nullable): the vectors, or %NULL if @buffer has no flow
 */
GstBuffer *gst_buffer_get_cl_flow (GstBuffer *buffer, guint *width, guint *height);

/**
 * gst_buffer_set_cl_flow:
 * @buffer: a writable video frame
 * @vectors: (transfer none): @width × @height pairs of floats, in any memory
 * @width: the number of vectors in a row
 * @height: the number of rows
 *
 * Gives @buffer a flow, in place of any that it had.
 */
void gst_buffer_set_cl_flow (GstBuffer *buffer, GstBuffer *vectors, guint width, guint height);

G_END_DECLS
