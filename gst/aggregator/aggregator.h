/* The base of elements with several inputs of one size. It matches them by running time.
 *
 * The first input that has a frame to give leads: each of its frames makes one output, with its
 * time and metas, from the frames that the others show then. An input that has ended, or is live
 * and late, goes on showing its last frame. Until each input has given a frame or ended, the output
 * is a gap, so that a mask cannot be missed. */
#pragma once

#include "aggregator-pad.h"
#include "gst/base/element-type.h"
#include "gst/base/qos.h"

typedef struct {
  GstAggregator parent;

  /* Under the object lock. */
  GstCLQos qos;
  GstClockTime position; /* in stream time */
  guint32 seek_seqnum;

  gint frames_in_transit; /* atomic: made before upstream heard of downstream's last reconfigure */

  /* For the streaming thread. */
  GstCLRunner runner;
  gconstpointer last_leader; /* only compared */
  GstClockTime made_until;   /* in running time: the end of the last leading frame */
  GstClockTime sent_until;   /* the same, or the end of a later gap */
  GstSegment segment;        /* of the output */
  guint32 segment_seqnum;
  GstEvent *segment_done; /* it waits for the output's segment to end */
  gboolean segment_is_new, renegotiates, discont;
  gboolean converts; /* the output's caps are not the first input's, for a frame in transit */
} GstCLAggregator;

GType gst_cl_aggregator_get_type (void);

/* For this folder. */

/* aggregator.c */
GPtrArray *gst_cl_aggregator_list_pads (GstAggregator *base); /* in the order of their numbers */

/* Gives the output the @caps of an input. While upstream changes to the caps that downstream now
 * wants, it gives the output those, and sets `converts`. */
GstFlowReturn gst_cl_aggregator_negotiate (GstCLAggregator *self, GstCaps *caps);

/* aggregator-stream.c: GstAggregatorClass's aggregate and get_next_time. */
GstFlowReturn gst_cl_aggregator_aggregate (GstAggregator *base, gboolean timeout);
GstClockTime gst_cl_aggregator_get_next_time (GstAggregator *base);

/* aggregator-segment.c */

/* Moves the output on to the @span of @leader, and returns that as positions in its segment. */
GstCLSpan gst_cl_aggregator_advance (
    GstCLAggregator *self, const GPtrArray *pads, const GstCLAggregatorPad *leader, GstCLSpan span);
void gst_cl_aggregator_push_gap (GstCLAggregator *self, GstCLSpan positions);

/* Takes note of a serialized @event that GstAggregator is yet to see. */
void gst_cl_aggregator_note_event (GstCLAggregator *self, GstCLAggregatorPad *pad, GstEvent *event);

/* Call when an input's segment may have begun or ended. */
void gst_cl_aggregator_review_segments (GstCLAggregator *self);
