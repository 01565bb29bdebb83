/* clsplit and clswitch, which run one chain of filters on several devices. */
#pragma once

#include "container.h"
#include "output-queue.h"

#include "gst/base/qos.h"

typedef struct {
  Container parent; /* its runner is on the first device, and strips are joined in that pool */

  /* Under the object lock. */
  char *devices;
  Mode mode;
  GstStructure *last_stats;
  GstCLQos qos;

  /* From start to stop, which set them under the object lock. */
  Scheduler *scheduler;
  OutputQueue *queue;
} GstCLDistributor;

/* Fills in how the elements stream. */
void distributor_init_streaming (ContainerClass *container_class);
