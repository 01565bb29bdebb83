/* One input of an aggregator: its caps, the times of its buffers, and the frame that it shows. */
#pragma once

#include "gst/memory/import.h"

#include <gst/base/gstaggregator.h>

/* In running time. The end is the start if a buffer has no duration. Both are GST_CLOCK_TIME_NONE
 * if it has no timestamp. */
typedef struct {
  GstClockTime start, end;
} GstCLSpan;

/* For the aggregator's streaming thread. */
typedef struct {
  GstAggregatorPad parent;

  GstCaps *caps; /* of the buffers to come */
  GstVideoInfo info;

  OclFrame *frame; /* NULL before the first; it outlasts the end of the stream */
  GstCaps *frame_caps;
  GstClockTime shown_until;
  gboolean head_is_shown; /* the frame is that of the buffer at the head of the queue */

  gint flushed; /* atomic: the frame is to be forgotten */
} GstCLAggregatorPad;

GType gst_cl_aggregator_pad_get_type (void);

GstCLSpan gst_cl_aggregator_pad_get_span (const GstCLAggregatorPad *pad, GstBuffer *buffer);

/* Makes @head, the buffer at the head of the queue, the frame that @pad shows. An empty gap leaves
 * the frame as it is. @import starts as zeros. */
gboolean gst_cl_aggregator_pad_show (GstCLAggregatorPad *pad, OclContext *context, GstBuffer *head,
    GstCLImport *import, GError **error);

void gst_cl_aggregator_pad_drop_head (GstCLAggregatorPad *pad);

void gst_cl_aggregator_pad_forget (GstCLAggregatorPad *pad);
