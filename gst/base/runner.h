/* What every element does to run on a device: start and stop, negotiate, and send frames on. Each
 * base class decides only when a frame is made, and from which inputs.
 * For the streaming thread. Functions without a GError post their errors themselves. */
#pragma once

#include "reporter.h"
#include "sharing.h"

#include "gst/memory/export.h"
#include "gst/memory/import.h"
#include "gst/settings/config.h"

#include "opencl/program/client.h"

/* Enough for an upload, the kernels and a download to overlap, with one to spare. */
enum { GST_CL_FRAMES_IN_FLIGHT = 4 };

/* Part of an element. */
typedef struct {
  GstCLSharing sharing;
  GstPad *src_pad;
  gboolean fuses_input; /* it takes frames that are still recipes, and launches them with its own */
  guint holds;          /* how many input buffers it may keep while more arrive */
  GstCLConfig config;   /* unused by an element that runs other filters */

  /* Where the last frame's pixels went, for pointer events; under the object lock. */
  OclTransform move;
  OclDeviceMove *device_move;

  /* From start to stop. */
  OclClient client; /* every thread that makes its frames enters this */
  GstCLElementLink *link;
  GstCLReporter *reporter;
  OclChain *chain;
  OclEvent *in_flight[GST_CL_FRAMES_IN_FLIGHT];
  guint launches;

  /* From negotiation. */
  GstVideoInfo output_info;
  GstBufferPool *pool;
  gboolean promises_cl_memory; /* by the feature in its output caps */
  gboolean peer_reads_video_meta;
  GstCaps *foreign_caps;    /* the output's, if they are for another API's memory */
  GstBufferPool *peer_pool; /* then the one that downstream offers, or NULL */
  GstCLExporter *exporter;  /* from the first such frame */
  guint peer_holds;         /* how many buffers downstream needs at once */
} GstCLRunner;

void gst_cl_runner_init (GstCLRunner *runner, gpointer element, GstPad *src_pad);

/* Returns the runner of any @element, or NULL if it is none of ours. Any thread. */
GstCLRunner *gst_cl_runner_of (gpointer element);

/* Returns the sink pad that gets what @pad pushes, through any ghost pads, or NULL. */
GstPad *gst_cl_pad_get_real_peer (GstPad *pad);

/* Returns FALSE unless @query asks for a time, and @position is one. */
gboolean gst_cl_answer_position (GstQuery *query, GstClockTime position);

/* Starting is these two, or the first and setting `sharing.context`. */
void gst_cl_runner_start (GstCLRunner *runner);
gboolean gst_cl_runner_open_device (GstCLRunner *runner);
void gst_cl_runner_stop (GstCLRunner *runner);

/* Posts @error, unless it only says that the stream is stopping, and returns the flow for it. */
GstFlowReturn gst_cl_runner_fail (GstCLRunner *runner, const GError *error);

/* Fills @info, if the device can take such frames. */
gboolean gst_cl_runner_read_caps (GstCLRunner *runner, GstCaps *caps, GstVideoInfo *info);

/* Sets the output's caps, and makes a pool for them: in our memory unless @in_system_memory. */
gboolean gst_cl_runner_set_output (GstCLRunner *runner, GstCaps *caps, gboolean in_system_memory);

/* The same for an output that is no video, if the device can hold it. */
gboolean gst_cl_runner_set_data_output (GstCLRunner *runner, const GstCLSide *side);

gboolean gst_cl_runner_propose_allocation (GstCLRunner *runner, GstQuery *query);
gboolean gst_cl_runner_decide_allocation (GstCLRunner *runner, GstQuery *query);

/* Whether downstream can have the very buffer of @import, if the element changes no pixel. */
gboolean gst_cl_runner_can_pass (const GstCLRunner *runner, const GstCLImport *import);

/* What one output buffer is made of. */
typedef struct {
  const GstCLImport *source; /* the input whose flags, metas and times it gets */
  const GstSegment *segment;
  const GstClockTime *times; /* optional: its own timestamp and duration */

  /* One for each filter that took part, in order. The last outcome has the picture. With a `buffer`
   * there may be none. */
  guint count;
  GstCLSnapshot *const *snapshots;
  const OclOutcome *outcomes;

  GstBuffer *buffer; /* optional, and taken over: it holds the picture already */
  gboolean repeats;  /* the outcomes have gone out before, and so have their messages */
  gboolean launched; /* the picture's kernels have been queued */
} GstCLOutput;

/* The one way out for a frame. Returns the buffer to push: it has its metas, its messages are on
 * their way, and its kernels are queued unless the next element can fuse them with its own. Waits
 * while too many earlier frames are unfinished. */
GstBuffer *gst_cl_runner_emit (GstCLRunner *runner, const GstCLOutput *output, GError **error);

/* Call before the end of a stream is sent on: its last frames may yet fail, and then it must not
 * end well. */
gboolean gst_cl_runner_finish (GstCLRunner *runner);
