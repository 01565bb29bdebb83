/* Shares an OpenCL context, and frames in it, with an application that calls OpenCL itself. */
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <CL/cl.h>
#include <gst/opencl/opencl.h>

G_BEGIN_DECLS

/**
 * gst_cl_context_new_wrapped:
 * @handle: the application's context, which is retained
 * @device: a device of @handle, or %NULL for its first
 * @error: return location for an error
 *
 * Lets elements work in the application's own OpenCL context, on queues of their own.
 *
 * Returns: (transfer full): the context, or %NULL on an error
 */
GST_CL_API GstCLContext *gst_cl_context_new_wrapped (
    cl_context handle, cl_device_id device, GError **error);

/**
 * gst_cl_context_get_handle:
 * @context: a context
 *
 * Returns: the OpenCL context, which lasts as long as @context
 */
GST_CL_API cl_context gst_cl_context_get_handle (GstCLContext *context);

/**
 * gst_cl_context_get_device:
 * @context: a context
 *
 * Returns: the device that elements use in @context
 */
GST_CL_API cl_device_id gst_cl_context_get_device (GstCLContext *context);

/**
 * GST_CL_MEM_PADDING:
 *
 * Kernels load whole vectors, so they read a `cl_mem` in place only if it has this many bytes to
 * spare after the frame. Their values do not matter.
 */
#define GST_CL_MEM_PADDING 4096

/**
 * GstCLReleaseFunc:
 * @mem: what was wrapped
 * @done: ends when the last command that reads @mem does; %NULL if that has happened. Retain it to
 *   keep it.
 * @user_data: what was given with @mem
 *
 * Hands @mem back: the application may write to it once @done has ended. It is called on any
 * thread, with locks held, so it must not wait, and must not call GStreamer or this library.
 */
typedef void (*GstCLReleaseFunc) (cl_mem mem, cl_event done, gpointer user_data);

/**
 * gst_cl_buffer_new_wrapped:
 * @context: the context of @mem
 * @info: the frame's format and size, and the offsets and strides of its planes in @mem
 * @mem: an OpenCL buffer, which is retained and never written
 * @ready: (nullable): an event of a flushed queue that ends when @mem holds the frame
 * @release: (nullable): called exactly once, even on an error, when @mem is no longer needed
 * @user_data: for @release
 * @error: return location for an error
 *
 * Makes a video buffer of the application's device memory, without waiting. @mem is read in place
 * if it has GStreamer's default layout and %GST_CL_MEM_PADDING; otherwise it is copied on the
 * device. A filter that remembers past frames keeps it for that long.
 *
 * Returns: (transfer full): a buffer in the default layout, or %NULL on an error
 */
GST_CL_API GstBuffer *gst_cl_buffer_new_wrapped (GstCLContext *context, const GstVideoInfo *info,
    cl_mem mem, cl_event ready, GstCLReleaseFunc release, gpointer user_data, GError **error);

/**
 * gst_cl_buffer_get_mem:
 * @buffer: a frame, a past frame or a flow from an element that works in @context
 * @context: the context in which the application will read it
 * @ready: (out): set to an event that ends when the contents are there, and that the caller
 *   releases; or to %NULL if they are there now
 * @error: return location for an error
 *
 * Gives the device memory of @buffer, without waiting and without a download. A frame has
 * GStreamer's default layout for its caps, from byte 0. Only read it, and keep @buffer until the
 * commands that do have ended.
 *
 * Returns: (transfer none): the memory, or %NULL on an error
 */
GST_CL_API cl_mem gst_cl_buffer_get_mem (
    GstBuffer *buffer, GstCLContext *context, cl_event *ready, GError **error);

G_END_DECLS
