/* The inside of a filter, for the files of this folder. */
#pragma once

#include "filter.h"
#include "sharing.h"

/* Enough for an upload, the kernels and a download to overlap, with one to spare. */
enum { GST_CL_FRAMES_IN_FLIGHT = 4 };

typedef struct {
  GstBaseTransform parent;

  /* Under the object lock. */
  GstCLSharing sharing;
  gpointer settings;

  /* From start to stop, and for the streaming thread. */
  GstCLOrigin *origin;
  OclChain *chain;
  GstCLSide from, to;
  gpointer plan, planned_settings; /* of a converter */
  GstBufferPool *pool;
  gboolean peer_reads_video_meta;
  gboolean promises_cl_memory; /* by the feature in its output caps */
  OclEvent *in_flight[GST_CL_FRAMES_IN_FLIGHT];
  guint launches;
} GstCLFilter;

typedef struct {
  GstBaseTransformClass parent;
  const GstCLFilterInfo *info;
} GstCLFilterClass;

GType gst_cl_filter_get_type (void);

#define GST_CL_FILTER(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, gst_cl_filter_get_type (), GstCLFilter)
#define GST_CL_IS_FILTER(object) G_TYPE_CHECK_INSTANCE_TYPE (object, gst_cl_filter_get_type ())
#define GST_CL_FILTER_GET_INFO(object) (((GstCLFilterClass *) G_OBJECT_GET_CLASS (object))->info)

void gst_cl_filter_drop_plan (GstCLFilter *self);

/* Returns the buffer to push for @input, which may be a new reference to @input. */
GstBuffer *gst_cl_filter_process (GstCLFilter *self, GstBuffer *input, GError **error);
