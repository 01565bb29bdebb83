/* One input of an aggregator: its caps, the times of its buffers, and the frame that it shows. */
#pragma once

#include "gst/memory/import.h"

#include <gst/base/gstaggregator.h>

/* In running time. The end is the start if a buffer has no duration. Both are GST_CLOCK_TIME_NONE
 * if it has no timestamp. */
typedef struct {
  GstClockTime start, end;
} GstCLSpan;

typedef enum {
  GST_CL_SEGMENT_PLAYING,
  GST_CL_SEGMENT_DONE,
  GST_CL_SEGMENT_EOS,
} GstCLSegmentState;

/* For the aggregator's streaming thread. */
typedef struct {
  GstAggregatorPad parent;

  GstCaps *caps; /* of the buffers to come */
  GstVideoInfo info;

  OclFrame *frame; /* NULL before the first; it outlasts the end of the stream */
  GstCaps *frame_caps;
  gboolean frame_is_stale; /* it is from before a flush, and serves only if the input ends */
  gboolean has_matched;    /* some frame of it had the first input's size */
  GstClockTime shown_until;
  gboolean head_is_shown; /* the frame is that of the buffer at the head of the queue */

  GstCLSegmentState segment_state;
  guint32 segment_seqnum;
  gboolean excused; /* its segment is done, and GstAggregator takes it for ended */

  gint flushed; /* atomic: gst_cl_aggregator_pad_rewind () is due */
} GstCLAggregatorPad;

GType gst_cl_aggregator_pad_get_type (void);

GstCLSpan gst_cl_aggregator_pad_get_span (const GstCLAggregatorPad *pad, GstBuffer *buffer);

/* Makes @head, the buffer at the head of the queue, the frame that @pad shows. An empty gap leaves
 * the frame as it is. @import starts as zeros. */
gboolean gst_cl_aggregator_pad_show (GstCLAggregatorPad *pad, OclContext *context, GstBuffer *head,
    GstCLImport *import, GError **error);

void gst_cl_aggregator_pad_drop_head (GstCLAggregatorPad *pad);

/* Whether it has given a frame since its last flush. */
gboolean gst_cl_aggregator_pad_has_begun (const GstCLAggregatorPad *pad);

/* After a flush, and as the stream stops. */
void gst_cl_aggregator_pad_rewind (GstCLAggregatorPad *pad);
void gst_cl_aggregator_pad_reset (GstCLAggregatorPad *pad);
