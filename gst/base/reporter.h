/* Posts results from the device as element messages, in order, without stalling the stream. */
#pragma once

#include "gst/memory/element-link.h"
#include "gst/settings/filter-info.h"

typedef struct _GstCLReporter GstCLReporter;

/* @element and @link must outlast it. */
GstCLReporter *gst_cl_reporter_new (GstElement *element, GstCLElementLink *link);

/* Drains it first. */
void gst_cl_reporter_free (GstCLReporter *reporter);

/* Each message also gets @buffer's timestamp, duration, stream-time and running-time. */
gboolean gst_cl_reporter_add (GstCLReporter *reporter, GstCLReportFunc report,
    const GPtrArray *products, GstBuffer *buffer, const GstSegment *segment, GError **error);

/* Waits until every message has been posted. */
void gst_cl_reporter_drain (GstCLReporter *reporter);
