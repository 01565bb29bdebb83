/* What an application can call in gst-opencl; interop.h adds the functions that need OpenCL's
 * headers. Call gst_init () first. Every function may be called from any thread. */
#pragma once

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

/**
 * GST_CL_CAPS_FEATURE_MEMORY:
 *
 * The caps feature that demands frames on the device. They also travel under plain `video/x-raw`.
 */
#define GST_CL_CAPS_FEATURE_MEMORY "memory:CLMemory"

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
 * gst_cl_buffer_copy_to_cuda:
 * @buffer: a frame, a tensor or a flow
 * @pointer: the address of CUDA memory in any context, such as a PyTorch tensor's `data_ptr ()`
 * @size: the size of that memory, which must be the buffer's
 * @error: return location for an error
 *
 * Copies the bytes of @buffer, after any work on CUDA's default stream, and waits for that. If
 * @buffer is on the same GPU nothing crosses the bus; otherwise the copy goes through the host.
 *
 * Returns: whether it was copied
 *
 * Since: 0.2
 */
GST_CL_API gboolean gst_cl_buffer_copy_to_cuda (
    GstBuffer *buffer, guint64 pointer, gsize size, GError **error);

/**
 * GST_CL_FLOW_META_NAME:
 *
 * The name of the #GstCustomMeta that holds the flow, so that any language can read it with
 * gst_buffer_get_custom_meta(). Its structure has the fields `width` and `height` (#guint) and
 * `vectors` (#GstBuffer), as gst_cl_buffer_get_flow() describes them.
 *
 * It is tagged `video` only. Elements that convert or scale the picture pass it on unchanged, so
 * its size may differ from the picture's. It does not pass on to an encoder's packets.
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
