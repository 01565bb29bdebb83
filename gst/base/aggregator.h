/* The base of elements with several inputs of one size. It matches them by running time.
 *
 * The first input that has a frame to give leads: each of its frames makes one output, with its
 * time and metas, from the frames that the others show then. An input that has ended, or is live
 * and late, goes on showing its last frame. */
#pragma once

#include "aggregator-pad.h"
#include "element-type.h"

typedef struct {
  GstAggregator parent;

  /* For the streaming thread. */
  GstCLRunner runner;
  gconstpointer last_leader; /* only compared */
  GstClockTime made_until;   /* in running time */
} GstCLAggregator;

GType gst_cl_aggregator_get_type (void);

/* For this folder: GstAggregatorClass's aggregate and get_next_time. */
GstFlowReturn gst_cl_aggregator_aggregate (GstAggregator *base, gboolean timeout);
GstClockTime gst_cl_aggregator_get_next_time (GstAggregator *base);
