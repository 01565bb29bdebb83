/* Sends a seek to all the inputs of an aggregator, and once to each source. */
#pragma once

#include <gst/base/gstaggregator.h>

gboolean gst_cl_seek_flushes (GstEvent *seek);

/* Takes over @seek. One that flushes goes to the @parent class, and any other leaves the output's
 * segment as it is. @last_seqnum is under the object lock, and tells a copy of the last seek from a
 * new one. */
gboolean gst_cl_forward_seek (
    GstAggregator *self, GstAggregatorClass *parent, GstEvent *seek, guint32 *last_seqnum);
