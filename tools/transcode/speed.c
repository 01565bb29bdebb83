/* Times filters on their own, with no decoder or encoder competing for the machine. */
#include "speed.h"

#include "tools/transcode/tracks/filters.h"
#include "opencl/device/profile.h"
#include "tools/transcode/input/pipeline.h"

#include <gst/app/gstappsrc.h>
#include <gst/video/video.h>

#define WARM_UP_FRAMES 3
#define MIN_FRAMES 5
#define MAX_FRAMES 2000
#define FRAME_LENGTH (GST_SECOND / 25)
#define MEASURED_US (G_USEC_PER_SEC / 2)

typedef struct {
  GstSample *frame;
  guint fed;
  gint enough; /* atomic: the source may stop */
  guint frames;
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

  GstBuffer *buffer = gst_buffer_copy (gst_sample_get_buffer (timing->frame));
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
  timing->end_us = g_get_monotonic_time ();
  if (++timing->frames <= WARM_UP_FRAMES)
    timing->start_us = timing->end_us;
  if (timing->frames >= WARM_UP_FRAMES + MIN_FRAMES &&
      timing->end_us - timing->start_us >= MEASURED_US)
    g_atomic_int_set (&timing->enough, TRUE);
  return GST_PAD_PROBE_OK;
}

gboolean
tool_speed_measure (const char *filters, GstSample *frame, ToolSpeed *speed, GError **error)
{
  g_autoptr (GstElement) pipeline = tool_pipeline_new ();
  GstElement *source = gst_element_factory_make ("appsrc", NULL);
  g_autoptr (GstPad) tail = gst_element_get_static_pad (source, "src");
  GstCaps *caps = gst_sample_get_caps (frame);
  Timing timing = { .frame = frame };
  GstVideoInfo info;

  g_object_set (source, "caps", caps, "format", GST_FORMAT_TIME, NULL);
  g_signal_connect (source, "need-data", G_CALLBACK (feed), &timing);
  gst_bin_add (GST_BIN (pipeline), source);
  if (!tool_append (pipeline, &tail, tool_filters_new (filters, error), error) ||
      !tool_append (pipeline, &tail,
          tool_bin_new (error, "queue max-size-buffers=3 max-size-bytes=0"), error))
    return FALSE;
  gst_pad_add_probe (tail, GST_PAD_PROBE_TYPE_BUFFER, receive, &timing, NULL);
  if (!tool_append (pipeline, &tail, tool_bin_new (error, "fakesink sync=false"), error))
    return FALSE;

  ocl_profile_add_listener (add_kernel_time, &timing);
  gboolean ok = tool_pipeline_play (pipeline, NULL, error);
  ocl_profile_remove_listener (add_kernel_time, &timing);
  if (ok && timing.end_us > timing.start_us && gst_video_info_from_caps (&info, caps))
    *speed = (ToolSpeed){ info.width, info.height,
      .frames_per_second = (timing.frames - WARM_UP_FRAMES) * (double) G_USEC_PER_SEC /
          (double) (timing.end_us - timing.start_us),
      .kernel_ms = (double) timing.kernel_ns / GST_MSECOND / timing.frames };
  return ok;
}
