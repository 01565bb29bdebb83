/* All that an application can call in gst-opencl. Call gst_init () first. Every function may be
 * called from any thread. */
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <CL/cl.h>
#include <gst/opencl/version.h>
#include <gst/video/video.h>

G_BEGIN_DECLS

#define GST_CL_API extern __attribute__ ((visibility ("default")))

/**
 * gst_cl_version:
 * @major: (out) (optional): the major version
 * @minor: (out) (optional): the minor version
 * @micro: (out) (optional): the micro version
 *
 * Gives the version of the library that is running.
 */
GST_CL_API void gst_cl_version (guint *major, guint *minor, guint *micro);

/**
 * gst_cl_register_elements:
 * @plugin: (nullable): the plugin that they are to belong to; %NULL in an application
 *
 * Makes the elements known to GStreamer. Only an application that does without the installed plugin
 * needs this. It touches no device.
 *
 * Returns: whether all were registered
 */
GST_CL_API gboolean gst_cl_register_elements (GstPlugin *plugin);

/**
 * GstCLError:
 * @GST_CL_ERROR_NO_DEVICE: there is no driver, or no such device
 * @GST_CL_ERROR_CALL: the driver refused a call, or a queued command failed
 * @GST_CL_ERROR_BUILD: a kernel did not compile
 * @GST_CL_ERROR_LIMIT: the work is too large for the device
 * @GST_CL_ERROR_INPUT: an argument is malformed
 *
 * The codes of the domain %GST_CL_ERROR. The message names the cause and the remedy.
 */
typedef enum {
  GST_CL_ERROR_NO_DEVICE,
  GST_CL_ERROR_CALL,
  GST_CL_ERROR_BUILD,
  GST_CL_ERROR_LIMIT,
  GST_CL_ERROR_INPUT,
} GstCLError;

#define GST_CL_ERROR (gst_cl_error_quark ())
GST_CL_API GQuark gst_cl_error_quark (void);

/* Contexts */

/**
 * GST_CL_CONTEXT_TYPE:
 *
 * The type of the #GstContext by which elements share a device. Its field `context` is a
 * #GstCLContext.
 */
#define GST_CL_CONTEXT_TYPE "gst.opencl.context"

/**
 * GstCLContext:
 *
 * An OpenCL context, one of its devices, and the queues and programs that elements use there.
 */
typedef struct _GstCLContext GstCLContext;

#define GST_TYPE_CL_CONTEXT (gst_cl_context_get_type ())
GST_CL_API GType gst_cl_context_get_type (void);

/**
 * gst_cl_context_new:
 * @device: (nullable): a name as the elements' `device` property takes it, or %NULL for the default
 * @error: return location for an error
 *
 * Opens the context that all elements on that device share.
 *
 * Returns: (transfer full): the context, or %NULL on an error
 */
GST_CL_API GstCLContext *gst_cl_context_new (const gchar *device, GError **error);

/**
 * gst_cl_context_new_wrapped: (skip)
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
 * gst_cl_context_ref:
 * @context: a context
 *
 * Returns: (transfer full): @context
 */
GST_CL_API GstCLContext *gst_cl_context_ref (GstCLContext *context);

/**
 * gst_cl_context_unref:
 * @context: (transfer full): a context
 *
 * Drops a reference. Dropping the last one waits for the commands that elements have queued.
 */
GST_CL_API void gst_cl_context_unref (GstCLContext *context);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLContext, gst_cl_context_unref)

/**
 * gst_cl_context_get_handle: (skip)
 * @context: a context
 *
 * Returns: the OpenCL context, which lasts as long as @context
 */
GST_CL_API cl_context gst_cl_context_get_handle (GstCLContext *context);

/**
 * gst_cl_context_get_device: (skip)
 * @context: a context
 *
 * Returns: the device that elements use in @context
 */
GST_CL_API cl_device_id gst_cl_context_get_device (GstCLContext *context);

/**
 * gst_cl_context_get_device_name:
 * @context: a context
 *
 * Returns: the name of that device
 */
GST_CL_API const gchar *gst_cl_context_get_device_name (GstCLContext *context);

/**
 * gst_cl_context_give_to:
 * @context: a context
 * @element: an element, or a bin or pipeline, that has not started
 *
 * Sets a persistent #GstContext, so that @element, and all that is in it now or later, works in
 * @context. Elements that name another device, `clsplit` and `clswitch` keep to their own.
 */
GST_CL_API void gst_cl_context_give_to (GstCLContext *context, GstElement *element);

/* Frames on the device */

/**
 * GST_CL_CAPS_FEATURE_MEMORY:
 *
 * The caps feature that demands frames on the device. They also travel under plain `video/x-raw`.
 */
#define GST_CL_CAPS_FEATURE_MEMORY "memory:CLMemory"

/**
 * GST_CL_MEM_PADDING:
 *
 * Kernels load whole vectors, so they read a `cl_mem` in place only if it has this many bytes to
 * spare after the frame. Their values do not matter.
 */
#define GST_CL_MEM_PADDING 4096

/**
 * GstCLReleaseFunc: (skip)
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
 * gst_cl_buffer_new_wrapped: (skip)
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
 * gst_cl_buffer_get_mem: (skip)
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

/* History and flow */

/**
 * gst_cl_buffer_get_past:
 * @buffer: a frame from `clhistory`
 * @age: 1 for the frame before @buffer, 2 for the one before that, up to the element's `depth`
 *
 * Finds an earlier frame. It has the caps of @buffer and no timestamps, is not copied, and stays on
 * the device until it is mapped. Where the stream is younger than @age, it is the oldest frame.
 *
 * Returns: (transfer full) (nullable): the frame, or %NULL if @buffer carries none of that age or
 *   its pixels have changed since `clhistory`
 */
GST_CL_API GstBuffer *gst_cl_buffer_get_past (GstBuffer *buffer, guint age);

/**
 * GST_CL_FLOW_META_NAME:
 *
 * The name of the #GstCustomMeta that holds the flow, so that any language can read it with
 * gst_buffer_get_custom_meta(). Its structure has the fields `width` and `height` (#guint) and
 * `vectors` (#GstBuffer), as gst_cl_buffer_get_flow() describes them.
 *
 * It is tagged `video` only. Elements that convert or scale the picture pass it on unchanged, so
 * its size may differ from the picture's.
 */
#define GST_CL_FLOW_META_NAME "GstCLFlowMeta"

/**
 * gst_cl_buffer_get_flow:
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
GST_CL_API GstBuffer *gst_cl_buffer_get_flow (GstBuffer *buffer, guint *width, guint *height);

/**
 * gst_cl_buffer_set_flow:
 * @buffer: a writable video frame
 * @vectors: (transfer none): @width × @height pairs of floats, in any memory
 * @width: the number of vectors in a row
 * @height: the number of rows
 *
 * Gives @buffer a flow, in place of any that it had, as `clfloenc` expects it.
 */
GST_CL_API void gst_cl_buffer_set_flow (
    GstBuffer *buffer, GstBuffer *vectors, guint width, guint height);

G_END_DECLS
