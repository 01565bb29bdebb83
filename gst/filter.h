/* The base of every element with one input and one output. It owns properties, caps, the device,
 * pools and errors, so that an element is its maths. */
#pragma once

#include "property.h"

#include "opencl/chain.h"

#include <gst/base/gstbasetransform.h>

typedef enum {
  GST_CL_TRANSFER_ON_DEMAND,
  GST_CL_TRANSFER_UPLOAD,   /* each frame's upload starts here */
  GST_CL_TRANSFER_DOWNLOAD, /* each frame's download starts here */
} GstCLTransfer;

typedef struct {
  const char *name;    /* "clgamma" */
  const char *title;   /* "OpenCL gamma" */
  const char *summary; /* for gst-inspect-1.0 */
  const char *klass;   /* NULL for an effect */
  const GstCLProperty *properties;
  gsize settings_size;

  /* Adds the stages for one frame. It runs on a snapshot of the settings, so it needs no lock. */
  void (*describe) (gconstpointer snapshot, OclChain *chain);

  GstCLTransfer transfer;
} GstCLFilterInfo;

/* Makes an element of @info, which must be static. */
gboolean gst_cl_filter_register (GstPlugin *plugin, const GstCLFilterInfo *info);
