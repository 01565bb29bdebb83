/* The base of every element with one input and one output. It owns properties, caps, the device,
 * pools and errors, so that an element is its maths. */
#pragma once

#include "gst/settings/property.h"
#include "gst/base/reporter.h"

#include "opencl/chain/cycle.h"
#include "opencl/chain/history.h"
#include "opencl/fusion/planner.h"

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

typedef enum {
  GST_CL_TRANSFER_ON_DEMAND,
  GST_CL_TRANSFER_UPLOAD,   /* each frame's upload starts here */
  GST_CL_TRANSFER_DOWNLOAD, /* each frame's download starts here */
} GstCLTransfer;

/* The frames on one pad. */
typedef struct {
  GstCaps *caps;
  GstVideoInfo info;
  OclGeometry geometry;
} GstCLSide;

/* For a filter whose output has other caps than its input. The base class sees to caps features. */
typedef struct {
  /* Returns all that the other pad could have while one pad has @caps. */
  GstCaps *(*widen) (GstCaps *caps);

  /* Returns the best fixed caps among @candidates for the other pad. */
  GstCaps *(*choose) (GstCaps *caps, GstCaps *candidates);

  /* Returns what `describe` gets in place of the snapshot. It is kept until the caps, the number of
   * fields or the settings change. */
  gpointer (*plan) (
      gconstpointer snapshot, const GstCLSide *from, const GstCLSide *to, GError **error);
  GDestroyNotify free_plan;
} GstCLConverter;

typedef struct {
  const char *name;    /* "clgamma" */
  const char *title;   /* "OpenCL gamma" */
  const char *summary; /* for gst-inspect-1.0 */
  const char *klass;   /* NULL for an effect */
  const GstCLProperty *properties;
  gsize settings_size;

  /* Adds the stages for one frame. It runs on a snapshot of the settings, so it needs no lock. */
  void (*describe) (gconstpointer snapshot, OclChain *chain);

  /* Optional: returns a static warning about settings that `describe` has to bend, or NULL. Each is
   * posted once. */
  const char *(*review) (gconstpointer snapshot);

  /* Optional: adds metas to the buffer that holds the outcome's frame. */
  void (*attach) (GstBuffer *output, const OclOutcome *outcome);

  /* Optional: makes an element message of each of the outcome's products. */
  GstCLReportFunc report;

  GstCLTransfer transfer;
  const GstCLConverter *converter; /* NULL if the caps are kept */
} GstCLFilterInfo;

/* Makes an element of @info, which must be static. */
gboolean gst_cl_filter_register (GstPlugin *plugin, const GstCLFilterInfo *info);
