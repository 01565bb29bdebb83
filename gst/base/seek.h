/* Sends a seek with no flush to all the inputs of an aggregator. */
#pragma once

#include <gst/base/gstaggregator.h>

/* Takes over @seek, and leaves the output's segment as it is. @last_seqnum is under the object
 * lock, and tells a copy of the last seek from a new one. */
gboolean gst_cl_forward_seek (GstAggregator *self, GstEvent *seek, guint32 *last_seqnum);
