/* The base of every element with one input and one output. */
#pragma once

#include "element-type.h"

#include <gst/base/gstbasetransform.h>

typedef struct {
  GstBaseTransform parent;
  GstCLRunner runner;
} GstCLFilter;

GType gst_cl_filter_get_type (void);

/* Handles the stream's orientation tags again, since other settings may send on other tags. */
void gst_cl_resend_orientation (GstBaseTransform *base);

#define GST_CL_FILTER(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, gst_cl_filter_get_type (), GstCLFilter)
#define GST_CL_IS_FILTER(object) G_TYPE_CHECK_INSTANCE_TYPE (object, gst_cl_filter_get_type ())
