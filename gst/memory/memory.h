/* A GstMemory that holds a device frame, and maps on the host like any other. Thread-safe.
 *
 * Frames never change. A write map of a frame that somebody else holds makes a copy, so recipes
 * and other memories can share frames freely. */
#pragma once

#include "element-link.h"

#include "opencl/fusion/frame.h"

#define GST_CL_MEMORY_TYPE "CLMemory"

/* It has no storage until it is given a frame, or mapped. */
GstMemory *gst_cl_memory_new (OclContext *context, GstCLElementLink *link, gsize size);

/* Gives new, unshared @memory its storage on the host, with the padding of @geometry cleared. Posts
 * any error. */
gboolean gst_cl_memory_reserve (GstMemory *memory, const OclGeometry *geometry);

/* A buffer of one memory that holds @frame. Its failures go to the element that made
 * our memory @beside, or with NULL only to the log. */
GstBuffer *gst_cl_buffer_new_from_frame (OclFrame *frame, GstMemory *beside);

gboolean gst_is_cl_memory (GstMemory *memory);

/* Whether any @memory holds a frame, as it does from a filter's output until the host writes. */
gboolean gst_cl_memory_holds_frame (GstMemory *memory);

/* Replaces the contents of a writable, unmapped memory. NULL leaves them undefined. */
void gst_cl_memory_set_frame (GstMemory *memory, OclFrame *frame);

/* Returns a reference to the contents of any @memory as a frame of @geometry, or NULL if they have
 * to be copied to become one: it is not ours, is on another context, or is being written. */
OclFrame *gst_cl_memory_get_frame (
    GstMemory *memory, OclContext *context, const OclGeometry *geometry);

/* Returns a reference to the frame that any @memory was given, or NULL if it no longer holds one.
 */
OclFrame *gst_cl_memory_recall_frame (GstMemory *memory);

/* Whether any @memory is ours, with its contents in @context from their first byte. */
gboolean gst_cl_memory_is_in (GstMemory *memory, const OclContext *context);

/* Makes the contents of our @memory, and returns their device side as ocl_foreign_lend () does. */
cl_mem gst_cl_memory_lend (GstMemory *memory, cl_event *ready, GError **error);

/* Queues the kernels that the contents still need. Then starts their download if @download is set
 * or the frames before were mapped. Does nothing to a memory that is not ours. */
gboolean gst_cl_memory_launch (GstMemory *memory, gboolean download, GError **error);
