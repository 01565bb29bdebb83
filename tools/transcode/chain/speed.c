/* Times filters on their own, with no decoder or encoder competing for the machine. */
#include "speed.h"

#include "chain.h"
#include "elements.h"
#include "opencl/device/profile.h"
#include "tools/transcode/av/frame.h"

#include <gst/app/gstappsrc.h>
#include <gst/video/video.h>

#define WARM_UP_FRAMES 3
#define TICK (100 * GST_MSECOND)
#define MIN_FRAMES 5
#define MAX_FRAMES 2000
#define FRAME_LENGTH (GST_SECOND / 25)
#define MEASURED_US (G_USEC_PER_SEC / 2)

typedef struct {
  GstBuffer *frame;
  guint fed;
  gint enough;              /* atomic: the source may stop */
  guint frames, all_frames; /* that came out until it was enough, and in the end */
  gint64 start_us, end_us;
  guint64 kernel_ns;
} Timing;

static void
add_kernel_time (const OclProfileEntry *entry, gpointer user_data)
{
  Timing *timing = user_data;

  if (entry->queue == OCL_QUEUE_COMPUTE && entry->bytes == 0)
    timing->kernel_ns += entry->duration_ns;
}

static void
feed (GstAppSrc *source, guint length, gpointer user_data)
{
  Timing *timing = user_data;

  if (g_atomic_int_get (&timing->enough) || timing->fed == MAX_FRAMES) {
    gst_app_src_end_of_stream (source);
    return;
  }

  GstBuffer *buffer = gst_buffer_copy (timing->frame);
  buffer->duration = FRAME_LENGTH;
  buffer->pts = timing->fed++ * FRAME_LENGTH;
  gst_app_src_push_buffer (source, buffer);
}

static GstPadProbeReturn
receive (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  Timing *timing = user_data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (probe);
  GstMapInfo map;

  /* The map is what waits for the device. If it fails, the filter posts the error. */
  if (gst_buffer_map (buffer, &map, GST_MAP_READ))
    gst_buffer_unmap (buffer, &map);
  timing->all_frames++;
  /* Filters that look ahead give their last frames in a rush. */
  if (g_atomic_int_get (&timing->enough))
    return GST_PAD_PROBE_OK;
  timing->end_us = g_get_monotonic_time ();
  if (++timing->frames <= WARM_UP_FRAMES)
    timing->start_us = timing->end_us;
  if (timing->frames >= WARM_UP_FRAMES + MIN_FRAMES &&
      timing->end_us - timing->start_us >= MEASURED_US)
    g_atomic_int_set (&timing->enough, TRUE);
  return GST_PAD_PROBE_OK;
}

static gboolean
play (GstElement *pipeline, const ToolMonitor *monitor, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  gboolean has_ended = FALSE;
  GError *cause = NULL;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  while (!has_ended && !cause && tool_monitor_check (monitor, &cause)) {
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop_filtered (bus, TICK, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

    has_ended = message && message->type == GST_MESSAGE_EOS;
    cause = message ? tool_message_get_error (message) : NULL;
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
  if (cause)
    g_propagate_error (error, cause);
  return has_ended;
}

GstSample *
tool_speed_copy_frame (GstSample *frame, GError **error)
{
  GstCaps *caps = gst_sample_get_caps (frame);
  GstVideoInfo info;

  gst_video_info_from_caps (&info, caps);

  g_autoptr (GstBuffer) plain = tool_buffer_copy_plainly (gst_sample_get_buffer (frame), &info);
  if (plain)
    return gst_sample_new (plain, caps, NULL, NULL);
  tool_fail (error, "An unfiltered frame cannot be read. GST_DEBUG=2 shows why.");
  return NULL;
}

gboolean
tool_speed_measure (const char *filters, GstSample *frame, const ToolMonitor *monitor,
    ToolSpeed *speed, GError **error)
{
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  GstCaps *caps = gst_sample_get_caps (frame);
  Timing timing = { gst_sample_get_buffer (frame) };
  GstElement *tail = NULL;
  GstVideoInfo info;

  gst_video_info_from_caps (&info, caps);
  if (!tool_append_new (
          pipeline, &tail, error, "appsrc", "caps", caps, "format", GST_FORMAT_TIME, NULL))
    return FALSE;
  g_signal_connect (tail, "need-data", G_CALLBACK (feed), &timing);
  if (!tool_append (pipeline, &tail, tool_filters_new (filters, FALSE, error)) ||
      !tool_append_new (
          pipeline, &tail, error, "queue", "max-size-buffers", 3, "max-size-bytes", 0, NULL))
    return FALSE;
  gst_pad_add_probe (tail->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, receive, &timing, NULL);
  if (!tool_append_new (pipeline, &tail, error, "fakesink", "sync", FALSE, NULL))
    return FALSE;

  ocl_profile_add_listener (add_kernel_time, &timing);
  gboolean ok = play (pipeline, monitor, error);
  ocl_profile_remove_listener (add_kernel_time, &timing);
  if (ok && timing.end_us > timing.start_us)
    *speed = (ToolSpeed){ info.width, info.height,
      .frames_per_second = (timing.frames - WARM_UP_FRAMES) * (double) G_USEC_PER_SEC /
          (double) (timing.end_us - timing.start_us),
      .kernel_ms = (double) timing.kernel_ns / GST_MSECOND / timing.all_frames };
  return ok;
}
