/* The base of every filter that looks ahead or changes the frame rate. Authors read window.h. */
#pragma once

#include "timeline.h"

#include "gst/base/filter.h"
#include "gst/base/qos.h"

typedef struct {
  GstCLFilter parent;

  /* Under the object lock. Only the streaming thread writes the first three. */
  GstCLSpeed map;
  GstClockTime latency;
  GstClockTime position; /* in stream time, where the last output ended */
  GstCLQos qos;
  double announced_speed; /* that of the duration which the application was last told of */

  /* For the streaming thread, from start to stop. */
  GstCLWindowPlan plan;
  GPtrArray *slots; /* GstCLSlot, oldest first */
  guint done;       /* how many of those have had their outputs */
  gint64 run_start;
  GQueue events;      /* those that came after the last input */
  GstBuffer *unsent;  /* the flags and captions of inputs that have had no output */
  OclChain *analysis; /* the runner's chain is for the outputs */
  GstCLTimeline timeline;
  gboolean live;
} GstCLWindowFilter;

GType gst_cl_window_filter_get_type (void);

#define GST_CL_IS_WINDOW_FILTER(object) \
  G_TYPE_CHECK_INSTANCE_TYPE (object, gst_cl_window_filter_get_type ())

/* For this folder. These push what they make, and post their errors. */

/* Takes in one buffer, and sends the outputs that it completes. */
GstFlowReturn gst_cl_window_filter_process (GstCLWindowFilter *self, GstBuffer *input);

/* Ends the run: sends all outputs and events that are held back. */
GstFlowReturn gst_cl_window_filter_drain (GstCLWindowFilter *self);

/* Ends the run without its outputs. Its events stay queued. */
void gst_cl_window_filter_discard (GstCLWindowFilter *self);

/* Sends the events before the current input of @window, and its outputs. */
GstFlowReturn gst_cl_window_filter_send (GstCLWindowFilter *self, GstCLWindow *window);

/* Sends @events on, and empties that queue. */
void gst_cl_window_filter_send_events (GstCLWindowFilter *self, GQueue *events);

/* Runs one cycle of @chain on the current input of @window. */
gboolean gst_cl_window_filter_run_cycle (GstCLWindow *window, OclChain *chain,
    GstCLDescribeFunc describe, gconstpointer data, OclOutcome *outcome, GError **error);
