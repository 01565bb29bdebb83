/* Makes an element type of a GstCLFilterInfo, on any base class whose instances have a runner. */
#pragma once

#include "runner.h"

/* For the base class's class_init: installs the device's properties. */
void gst_cl_element_base_class_init (gpointer klass);

/* The same for a GstAggregator, which also gets its pad templates. Its inputs are of @pad_type. */
void gst_cl_mixer_base_class_init (GstElementClass *klass, GType pad_type);

/* A GstBaseTransform's post_message. A flush that cuts a negotiation short is no fault, since the
 * next frame negotiates again, so it leaves out the base class's warning of that. */
gboolean gst_cl_transform_post_message (GstElement *element, GstMessage *message);

/* @info must be static. "clgamma" gets the type GstCLGamma. */
gboolean gst_cl_element_register (GstPlugin *plugin, GType base, const GstCLFilterInfo *info);

/* Returns NULL for a @type that was not made so. */
const GstCLFilterInfo *gst_cl_element_type_get_info (GType type);
