/* Decides which device an element runs on, together with its neighbours and the application.
 * Thread-safe. */
#pragma once

#include "gst/memory/element-link.h"

#include "opencl/device/context.h"

#include <gst/opencl/opencl.h>

/* Part of an element, and guarded by its object lock. */
typedef struct {
  GstElement *element;
  char *device;        /* the property; NULL for the default */
  OclContext *context; /* in use; constant from open to close */
} GstCLSharing;

enum { GST_CL_PROP_DEVICE = 1, GST_CL_PROP_DEVICE_NAME, GST_CL_FIRST_FREE_PROP };

void gst_cl_sharing_install_properties (GObjectClass *klass);
void gst_cl_sharing_set_device (GstCLSharing *sharing, const GValue *value);
void gst_cl_sharing_get_property (GstCLSharing *sharing, guint id, GValue *value);

/* Sets `context`: the application's, unless another device is named; else that of the named device,
 * else a neighbour's, else one from the bus, else that of the default device. */
gboolean gst_cl_sharing_open (GstCLSharing *sharing, GError **error);
void gst_cl_sharing_close (GstCLSharing *sharing);
void gst_cl_sharing_clear (GstCLSharing *sharing);

/* Returns a GstContext for @context. Elements keep a @persistent one when they stop. */
GstContext *gst_cl_sharing_wrap (OclContext *context, gboolean persistent);

/* Returns whether @query asked for our context, and has been answered. */
gboolean gst_cl_sharing_answer (GstCLSharing *sharing, GstQuery *query);

/* Whether the element is running on @context. */
gboolean gst_cl_sharing_uses (GstCLSharing *sharing, const OclContext *context);
