/* Runs frames through a plan's elements, between an appsrc and an appsink. */
#include "chain.h"

#include "elements.h"
#include "tools/transcode/av/colour.h"
#include "tools/transcode/av/frame.h"

#include <gst/app/app.h>

/* At each end. With the frames that the filters have in flight, the device never idles. */
#define QUEUED_FRAMES 2
#define TICK_US 100000
#define MAX_WARNINGS 20
#define UNKNOWN_DURATION (GST_SECOND / 25)

struct ToolChain {
  ToolPlan plan;
  ToolFeed feed;
  gpointer user_data;
  const ToolMonitor *monitor;
  GstElement *pipeline, *source, *filters, *sink;
  GAsyncQueue *events; /* bus messages, and the chain itself for "look again" */
  GstSample *filters_input;
  GstVideoInfo input; /* of the first frame */
  gboolean is_fed, has_ended;
  guint frames, warnings;
  GstClockTime last, next; /* the start and the end of the latest frame that came out */
};

static void
on_need_data (GstAppSrc *source, guint length, gpointer self)
{
  g_async_queue_push (((ToolChain *) self)->events, self);
}

static GstFlowReturn
on_sample (GstAppSink *sink, gpointer self)
{
  g_async_queue_push (((ToolChain *) self)->events, self);
  return GST_FLOW_OK;
}

static GstBusSyncReply
on_message (GstBus *bus, GstMessage *message, gpointer self)
{
  if (message->type == GST_MESSAGE_ERROR || message->type == GST_MESSAGE_WARNING ||
      message->type == GST_MESSAGE_EOS)
    g_async_queue_push (((ToolChain *) self)->events, gst_message_ref (message));
  gst_message_unref (message);
  return GST_BUS_DROP;
}

/* The encoder takes any strides, so a frame that nothing changes is never copied. */
static GstPadProbeReturn
allow_strides (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (probe);

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

static GstPadProbeReturn
keep_filters_input (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  ToolChain *self = user_data;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  self->filters_input = gst_sample_new (GST_PAD_PROBE_INFO_BUFFER (probe), caps, NULL, NULL);
  return GST_PAD_PROBE_REMOVE;
}

static gboolean
push (ToolChain *self, GstSample *sample, GError **error)
{
  GstAppSrc *source = GST_APP_SRC (self->source);
  GstVideoInfo info;

  if (!sample) {
    self->is_fed = TRUE;
    gst_app_src_end_of_stream (source);
    return TRUE;
  }

  GstBuffer *buffer = gst_sample_get_buffer (sample);
  gst_video_info_from_caps (&info, gst_sample_get_caps (sample));
  buffer = self->plan.traits.has_foreign ? tool_buffer_copy_plainly (buffer, &info)
                                         : gst_buffer_ref (buffer);
  if (!buffer)
    return tool_fail (error, "A decoded frame cannot be read. GST_DEBUG=2 shows why.");
  gst_app_src_set_caps (source, gst_sample_get_caps (sample));
  /* If this fails, the cause is on the bus. */
  gst_app_src_push_buffer (source, buffer);
  return TRUE;
}

static gboolean
build (ToolChain *self, GError **error)
{
  GstElement *tail = NULL;

  if (!tool_append_new (self->pipeline, &tail, error, "appsrc", "format", GST_FORMAT_TIME,
          "max-bytes", (guint64) 0, NULL))
    return FALSE;
  self->source = tail;
  if (!tool_assemble (self->pipeline, &tail, &self->plan, &self->input, &self->filters, error) ||
      !tool_append_new (self->pipeline, &tail, error, "appsink", "sync", FALSE, "async", FALSE,
          "max-buffers", QUEUED_FRAMES, "enable-last-sample", FALSE, "wait-on-eos", FALSE, NULL))
    return FALSE;
  self->sink = tail;

  g_autoptr (GstBus) bus = gst_element_get_bus (self->pipeline);
  gst_bus_set_sync_handler (bus, on_message, self, NULL);
  gst_app_src_set_callbacks (
      GST_APP_SRC (self->source), &(GstAppSrcCallbacks){ .need_data = on_need_data }, self, NULL);
  gst_app_sink_set_callbacks (
      GST_APP_SINK (self->sink), &(GstAppSinkCallbacks){ .new_sample = on_sample }, self, NULL);
  gst_pad_add_probe (
      self->sink->sinkpads->data, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, allow_strides, NULL, NULL);
  if (self->filters)
    gst_pad_add_probe (
        self->filters->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, keep_filters_input, self, NULL);
  return TRUE;
}

GError *
tool_message_get_error (GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  if (message->type == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    return g_steal_pointer (&error);
  }
  if (message->type == GST_MESSAGE_WARNING)
    gst_message_parse_warning (message, &error, NULL);
  return g_error_matches (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS)
      ? g_steal_pointer (&error)
      : NULL;
}

/* All that such an error's text says is "Internal data stream error". */
static gboolean
is_not_negotiated (GstMessage *message)
{
  const GstStructure *details = NULL;
  int flow;

  if (message->type == GST_MESSAGE_ERROR)
    gst_message_parse_error_details (message, &details);
  return details && gst_structure_get_int (details, "flow-return", &flow) &&
      flow == GST_FLOW_NOT_NEGOTIATED;
}

static gboolean
handle (ToolChain *self, GstMessage *message, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (is_not_negotiated (message))
    return tool_fail (error,
        "The filters \"%s\" cannot take its video, which is %dx%d %s at %d/%d frames a second. "
        "Check"
        " their sizes and caps; GST_DEBUG=2 shows which one refuses.",
        self->plan.filters ? self->plan.filters : "", self->input.width, self->input.height,
        GST_VIDEO_INFO_NAME (&self->input), self->input.fps_n, self->input.fps_d);
  if ((cause = tool_message_get_error (message))) {
    g_propagate_error (error, g_steal_pointer (&cause));
    return FALSE;
  }
  self->has_ended |= message->type == GST_MESSAGE_EOS;
  if (message->type != GST_MESSAGE_WARNING)
    return TRUE;
  gst_message_parse_warning (message, &cause, NULL);
  /* A base class warns so of caps that it refuses, and the error above follows. */
  if (!g_error_matches (cause, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT) &&
      self->warnings++ < MAX_WARNINGS)
    tool_note (self->monitor, "%s", cause->message);
  return TRUE;
}

/* Handles all events, after waiting up to @wait_us for the first. */
static gboolean
handle_events (ToolChain *self, guint64 wait_us, GError **error)
{
  for (gpointer event = g_async_queue_timeout_pop (self->events, wait_us); event;
       event = g_async_queue_try_pop (self->events)) {
    g_autoptr (GstMessage) message = event == self ? NULL : event;

    if (message && !handle (self, message, error))
      return FALSE;
  }
  return TRUE;
}

ToolChain *
tool_chain_new (const ToolPlan *plan, ToolFeed feed, gpointer user_data, const ToolMonitor *monitor,
    GError **error)
{
  g_autoptr (ToolChain) self = g_new (ToolChain, 1);
  g_autoptr (GstSample) first = NULL;

  *self = (ToolChain){ *plan, feed, user_data, monitor,
    gst_object_ref_sink (gst_pipeline_new (NULL)), .events = g_async_queue_new () };
  if (!feed (user_data, &first, error))
    return NULL;
  gst_video_info_from_caps (&self->input, gst_sample_get_caps (first));
  if (!build (self, error))
    return NULL;
  if (gst_element_set_state (self->pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
    if (handle_events (self, 0, error))
      tool_fail (error, "The filters did not start. GST_DEBUG=2 shows why.");
    return NULL;
  }
  return push (self, first, error) ? g_steal_pointer (&self) : NULL;
}

static void
note_banding (const ToolChain *self)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (self->filters->srcpads->data);
  GstVideoInfo info;

  if (caps && gst_video_info_from_caps (&info, caps) && tool_colour_is_hdr (&info.colorimetry) &&
      info.finfo->depth[0] <= 8)
    tool_note (self->monitor, "A filter takes only 8 bits, which makes bands in HDR. Add --sdr.");
}

/* Filters may give frames no time, or one twice, and a muxer takes neither. */
static GstSample *
straighten (ToolChain *self, GstSample *sample)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_copy (gst_sample_get_buffer (sample));
  const GstSegment *segment = gst_sample_get_segment (sample);
  GstClockTime time = gst_segment_to_running_time (segment, GST_FORMAT_TIME, buffer->pts);

  if (!GST_CLOCK_TIME_IS_VALID (time))
    time = self->next;
  else if (self->frames > 0 && time <= self->last)
    time = self->last + GST_MSECOND;
  if (!GST_BUFFER_DURATION_IS_VALID (buffer) || buffer->duration == 0)
    buffer->duration = self->frames > 0 ? time - self->last : UNKNOWN_DURATION;
  self->last = buffer->pts = MIN (time, TOOL_FOREVER);
  self->next = time + buffer->duration;
  if (self->frames++ == 0 && self->filters)
    note_banding (self);
  return gst_sample_new (buffer, gst_sample_get_caps (sample), NULL, NULL);
}

/* The map waits for the device. After a failure it gives zeros, and the error is on the bus. */
static gboolean
fetch (ToolChain *self, GstSample *sample, GError **error)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  GstMapInfo map;

  if (gst_buffer_map_range (buffer, 0, 1, &map, GST_MAP_READ))
    gst_buffer_unmap (buffer, &map);
  return handle_events (self, 0, error);
}

gboolean
tool_chain_pull (ToolChain *self, GstSample **sample, GError **error)
{
  for (*sample = NULL; tool_monitor_check (self->monitor, error);) {
    gboolean had_ended = self->has_ended;
    g_autoptr (GstSample) next = NULL;

    /* Feeding comes first, so that the filters work while the caller encodes. */
    if (!self->is_fed &&
        gst_app_src_get_current_level_buffers (GST_APP_SRC (self->source)) < QUEUED_FRAMES) {
      if (!self->feed (self->user_data, &next, error) || !push (self, next, error))
        return FALSE;
    } else if ((next = gst_app_sink_try_pull_sample (GST_APP_SINK (self->sink), 0))) {
      if (!fetch (self, next, error))
        return FALSE;
      if (gst_buffer_get_size (gst_sample_get_buffer (next)) == 0) /* a gap */
        continue;
      *sample = straighten (self, next);
      return TRUE;
    } else if (had_ended) {
      return TRUE;
    } else if (!handle_events (self, TICK_US, error)) {
      return FALSE;
    }
  }
  return FALSE;
}

char *
tool_chain_get_device (const ToolChain *self)
{
  return self->filters ? tool_filters_get_device (self->filters) : NULL;
}

GstSample *
tool_chain_get_filters_input (const ToolChain *self)
{
  return self->filters_input;
}

void
tool_chain_free (ToolChain *self)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (self->pipeline);

  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  gst_bus_set_sync_handler (bus, NULL, NULL, NULL);
  gst_object_unref (self->pipeline);
  for (gpointer event; (event = g_async_queue_try_pop (self->events));) {
    if (event != self)
      gst_message_unref (event);
  }
  g_async_queue_unref (self->events);
  g_clear_pointer (&self->filters_input, gst_sample_unref);
  g_free (self);
}
