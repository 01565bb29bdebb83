/* The meta by which a buffer carries the frames before it, and the events that end a history. */
#pragma once

#include "import.h"

#include "opencl/fusion/frame.h"

#include <gst/gst.h>

GType gst_cl_history_meta_api_get_type (void);

/* Says that @past, newest first, came before @frame. Takes its own references, and replaces any
 * earlier such meta. */
void gst_cl_history_meta_set (GstBuffer *buffer, OclFrame *frame, GPtrArray *past);

/* Returns the frames before @frame, which the buffer owns, or NULL if it does not carry them.
 * Elements copy metas onto changed pixels, so the meta counts only for the very frame it names. */
GPtrArray *gst_cl_history_meta_get (GstBuffer *buffer, const OclFrame *frame);

/* The same for the picture of @import. Its frame may be a strip of that, or on another device. */
GPtrArray *gst_cl_history_meta_get_for (const GstCLImport *import);

/* Whether the frames after @event do not continue those before it, which were in @segment. */
gboolean gst_cl_event_breaks_history (GstEvent *event, const GstSegment *segment);
