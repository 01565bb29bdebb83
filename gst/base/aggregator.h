/* The base of elements with several inputs of one size. It matches them by running time.
 *
 * The first input that has a frame to give leads: each of its frames makes one output, with its
 * time and metas, from the frames that the others show then. An input that has ended, or is live
 * and late, goes on showing its last frame. */
#pragma once

#include "aggregator-pad.h"
#include "runner.h"

typedef struct {
  GstAggregator parent;

  /* For the streaming thread. */
  GstCLRunner runner;
  OclChain *chain;
  GstCaps *caps; /* of the first input that shows a frame, which the output takes */
  GstVideoInfo info;
  gconstpointer last_leader; /* only compared */
  GstClockTime made_until;   /* in running time */
} GstCLAggregator;

typedef struct {
  GstAggregatorClass parent;

  /* Adds the stages for one output, after controllers have been synced. @inputs has an OclFrame for
   * each pad in the order of their numbers, or NULL if the pad has had none yet. They have one size
   * and as many fields, but any formats. The chain starts at the first. @time is the output's
   * timestamp. */
  void (*describe) (
      GstCLAggregator *self, OclChain *chain, const GPtrArray *inputs, GstClockTime time);
} GstCLAggregatorClass;

GType gst_cl_aggregator_get_type (void);

#define GST_CL_AGGREGATOR(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, gst_cl_aggregator_get_type (), GstCLAggregator)

/* For this folder: GstAggregatorClass's aggregate and get_next_time. */
GstFlowReturn gst_cl_aggregator_aggregate (GstAggregator *base, gboolean timeout);
GstClockTime gst_cl_aggregator_get_next_time (GstAggregator *base);
