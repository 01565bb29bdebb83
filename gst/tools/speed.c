/* Times filters on their own, with no decoder or encoder competing for the machine. */
#include "speed.h"

#include "opencl/profile.h"
#include "pipeline.h"

#include <gst/app/gstappsrc.h>

#define WARM_UP_FRAMES 3
#define MIN_FRAMES 5
#define MEASURED_US (G_USEC_PER_SEC / 2)

typedef struct {
  GstSample *frame;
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

  if (g_atomic_int_get (&timing->enough))
    gst_app_src_end_of_stream (source);
  else
    gst_app_src_push_sample (source, timing->frame);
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

static void
find_device_name (const GValue *item, gpointer user_data)
{
  GObject *element = g_value_get_object (item);
  char **name = user_data;

  if (!*name && g_object_class_find_property (G_OBJECT_GET_CLASS (element), "device-name"))
    g_object_get (element, "device-name", name, NULL);
}

gboolean
tool_speed_measure (const char *filters, GstSample *frame, ToolSpeed *speed, GError **error)
{
  g_autofree char *description = g_strdup_printf (
      "appsrc name=source format=time ! %s ! queue max-size-buffers=3 max-size-bytes=0"
      " ! fakesink name=sink",
      filters);
  GstElement *bin = tool_bin_new (description, error);

  if (!bin)
    return FALSE;

  Timing timing = { .frame = frame };
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (bin), "source");
  gst_bin_add (GST_BIN (pipeline), bin);
  g_signal_connect (source, "need-data", G_CALLBACK (feed), &timing);
  tool_add_probe (bin, "sink", "sink", GST_PAD_PROBE_TYPE_BUFFER, receive, &timing);

  ocl_profile_set_listener (add_kernel_time, &timing);
  gboolean ok = tool_pipeline_play (pipeline, error);
  if (ok) {
    g_autoptr (GstIterator) elements = gst_bin_iterate_recurse (GST_BIN (bin));

    *speed = (ToolSpeed){
      .frames_per_second = (timing.frames - WARM_UP_FRAMES) * (double) G_USEC_PER_SEC /
          (double) (timing.end_us - timing.start_us),
      .kernel_ms = (double) timing.kernel_ns / GST_MSECOND / timing.frames,
    };
    gst_iterator_foreach (elements, find_device_name, &speed->device);
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
  ocl_profile_set_listener (NULL, NULL);
  return ok;
}
