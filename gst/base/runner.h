/* What every element does to run on a device: start and stop, negotiate, and send frames on.
 * For the streaming thread. Functions without a GError post their errors themselves. */
#pragma once

#include "gst/memory/format.h"
#include "gst/memory/memory.h"
#include "reporter.h"
#include "sharing.h"

#include "opencl/chain/cycle.h"
#include "opencl/fusion/planner.h"

/* Enough for an upload, the kernels and a download to overlap, with one to spare. */
enum { GST_CL_FRAMES_IN_FLIGHT = 4 };

/* Part of an element, which sets `sharing.element`. */
typedef struct {
  GstCLSharing sharing;

  /* From start to stop. */
  GstCLElementLink *link;
  GstCLReporter *reporter;
  GstBufferPool *pool;
  OclEvent *in_flight[GST_CL_FRAMES_IN_FLIGHT];
  guint launches;
} GstCLRunner;

gboolean gst_cl_runner_start (GstCLRunner *runner);
void gst_cl_runner_stop (GstCLRunner *runner);

/* Fills @info, if the device can take such frames. */
gboolean gst_cl_runner_read_caps (GstCLRunner *runner, GstCaps *caps, GstVideoInfo *info);

gboolean gst_cl_runner_set_output (GstCLRunner *runner, GstCaps *caps);
gboolean gst_cl_runner_propose_allocation (GstCLRunner *runner, GstQuery *query);

/* Returns a buffer of the output's caps that holds @frame, or undefined pixels if that is NULL. */
GstBuffer *gst_cl_runner_wrap (GstCLRunner *runner, OclFrame *frame);

/* Returns the sink pad that gets what @pad pushes, past the walls of any bins, or NULL. */
GstPad *gst_cl_pad_get_real_peer (GstPad *pad);

/* Call before @pad pushes @buffer. Queues its kernels, unless the next element can fuse them with
 * its own. Waits while too many earlier frames are unfinished. */
gboolean gst_cl_runner_launch (
    GstCLRunner *runner, GstPad *pad, GstBuffer *buffer, gboolean download, GError **error);

/* Call before the end of a stream is sent on: its last frames may yet fail, and then it must not
 * end well. */
gboolean gst_cl_runner_finish (GstCLRunner *runner);
