/* clsplit and clswitch, which run one chain of filters on several devices. */
#pragma once

#include "output-queue.h"

#include "gst/base/inner-chain.h"
#include "gst/base/qos.h"

typedef struct {
  GstBaseTransform parent;

  /* Under the object lock. */
  char *description, *devices;
  Mode mode;
  FilterList *list;    /* NULL if the description is wrong */
  GError *parse_error; /* of that description */
  GstStructure *last_stats;
  GstClockTime frame_duration;
  GstCLQos qos;

  /* From start to stop, which set the first three under the object lock. */
  FilterList *running;
  Scheduler *scheduler;
  OutputQueue *queue;
  GstCLRunner runner; /* on the first device; strips are joined in its pool */

  /* Open if the filters are not one in, one out. They then stream by themselves, on the first
   * device. */
  GstCLInnerChain inner;

  /* For the streaming thread. */
  GstVideoInfo info; /* of the input */
  gboolean live;
} GstCLDistributor;

/* Fills in how the elements stream. */
void distributor_init_streaming (GstBaseTransformClass *klass);

/* Returns a reference to the filters that run, or else to those that would, or NULL. */
FilterList *distributor_get_filter_list (GstCLDistributor *self);
