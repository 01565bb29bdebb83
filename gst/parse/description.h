/* Reads a description of filters, such as "clgamma gamma=1.2 ! clsepia", and lets no mistake pass.
 */
#pragma once

#include "opencl/device/error.h"

#include <gst/gst.h>

/* @text is a straight line of elements with their properties, and of caps, as gst-launch-1.0 takes
 * them. Returns the elements in order, unlinked and at least one; caps become a capsfilter. The
 * error is an OCL_ERROR_INPUT that quotes what is wrong. */
OCL_PRIVATE_API GPtrArray *gst_cl_description_parse (const char *text, GError **error);

/* Sets one property from its @text, which has no quotes, as strictly and with the same errors. */
OCL_PRIVATE_API gboolean gst_cl_description_set_property (
    GstElement *element, const char *name, const char *text, GError **error);
