/* Skips frames that downstream has said will be late, for an element that pushes from a thread of
 * its own. GstBaseTransform does this for the others. Any thread. */
#pragma once

#include <gst/gst.h>

/* Part of an element, under its object lock. */
typedef struct {
  GstClockTime earliest; /* the running time up to which frames are late */
  double proportion;
  guint64 processed, dropped;
} GstCLQos;

/* Call at the start and after a flush. */
void gst_cl_qos_reset (GstCLQos *qos, GstElement *element);

/* Takes note of any upstream @event. */
void gst_cl_qos_note (GstCLQos *qos, GstElement *element, GstEvent *event);

/* Counts a frame. Returns TRUE, and posts a QoS message, if it is to be skipped. */
gboolean gst_cl_qos_skips (GstCLQos *qos, GstElement *element, const GstSegment *segment,
    GstClockTime timestamp, GstClockTime duration);
