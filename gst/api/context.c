/* Contexts, as applications see them. A GstCLContext is an OclContext under its public name. */
#include "gst/base/sharing.h"

#include <gst/opencl/interop.h>

GstCLContext *
gst_cl_context_new (const gchar *device, GError **error)
{
  OclDevice *found = ocl_device_find (device, error);

  return found ? (GstCLContext *) ocl_context_get (found, error) : NULL;
}

GstCLContext *
gst_cl_context_new_wrapped (cl_context handle, cl_device_id device, GError **error)
{
  OclDevice *found;

  g_return_val_if_fail (handle != NULL, NULL);

  found = ocl_device_of_context (handle, device, error);
  return found ? (GstCLContext *) ocl_context_adopt (found, handle, error) : NULL;
}

GstCLContext *
gst_cl_context_ref (GstCLContext *context)
{
  g_return_val_if_fail (context != NULL, NULL);

  return (GstCLContext *) ocl_context_ref ((OclContext *) context);
}

void
gst_cl_context_unref (GstCLContext *context)
{
  g_return_if_fail (context != NULL);

  ocl_context_unref ((OclContext *) context);
}

cl_context
gst_cl_context_get_handle (GstCLContext *context)
{
  g_return_val_if_fail (context != NULL, NULL);

  return ocl_context_get_queues ((OclContext *) context)->context;
}

cl_device_id
gst_cl_context_get_device (GstCLContext *context)
{
  g_return_val_if_fail (context != NULL, NULL);

  return ocl_context_get_device ((OclContext *) context)->id;
}

const gchar *
gst_cl_context_get_device_name (GstCLContext *context)
{
  g_return_val_if_fail (context != NULL, NULL);

  return ocl_context_get_device ((OclContext *) context)->name;
}

void
gst_cl_context_give_to (GstCLContext *context, GstElement *element)
{
  g_autoptr (GstContext) wrapped = NULL;

  g_return_if_fail (context != NULL);
  g_return_if_fail (GST_IS_ELEMENT (element));

  wrapped = gst_cl_sharing_wrap ((OclContext *) context, TRUE);
  gst_element_set_context (element, wrapped);
}
