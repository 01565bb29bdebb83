/* The base class of the elements that run other filters: clsplit, clswitch and cladapt. They are
 * not bins, since they run a filter's settings on several chains, and a bin gives all its children
 * one context. */
#pragma once

#include "filter-list.h"

#include "gst/base/inner-chain.h"

typedef struct {
  GstBaseTransform parent;

  /* Under the object lock. */
  char *description;
  FilterList *list;    /* NULL if the description is wrong */
  GError *parse_error; /* of that description */
  FilterList *running; /* from start to stop */
  GstClockTime frame_duration;

  GstCLRunner runner; /* a subclass gives it its device, after the base class has started */

  /* Open if the filters are not one in, one out. They then stream by themselves, and get all events
   * and queries. */
  GstCLInnerChain inner;

  /* For the streaming thread. */
  GstVideoInfo info; /* of the input */
  gboolean live;
} Container;

/* A subclass chains up in start, stop, set_caps, query, the events and submit_input_buffer. */
typedef struct {
  GstBaseTransformClass parent;

  /* Optional: finishes the frames that are under way, before the caps between the filters change.
   */
  void (*drain) (Container *self);
} ContainerClass;

GType container_get_type (void);

/* Call once the runner has its device. It does nothing unless a filter has a window. */
gboolean container_open_inner_chain (Container *self);

/* Adds the time of @least frames to the answer to a latency @query, and room for @most. */
void container_add_latency (Container *self, GstQuery *query, guint least, guint most);

/* Has a live pipeline ask for that again. */
void container_announce_latency (Container *self);
