/* How a window filter makes and sends the outputs of one input. */
#include "window-filter.h"

#include "relayout.cl.h"

#define RUNNER(self) (&(self)->parent.runner)

#define FIELD_FLAGS                                                                           \
  (GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | GST_VIDEO_BUFFER_FLAG_RFF | \
      GST_VIDEO_BUFFER_FLAG_ONEFIELD)

typedef struct {
  GstCLWindow *window;
  const GstVideoInfo *info; /* of the output */
} Output;

static void
add_output (gconstpointer data, OclChain *chain)
{
  const Output *output = data;
  const GstCLSlot *slot = gst_cl_window_get_slot (output->window, 0);
  const GstCLSnapshot *snapshot = slot->snapshot;
  OclGeometry wanted;

  snapshot->info->window->describe (
      snapshot->plan ? snapshot->plan : snapshot->settings, output->window, chain);

  /* Interlaced 4:2:0 may have one more row of chroma than the progressive frame that it becomes. */
  wanted = gst_cl_format_get_geometry (output->info, ocl_chain_get_geometry (chain)->fields == 2);
  if (!ocl_geometry_equal (ocl_chain_get_geometry (chain), &wanted))
    ocl_chain_add (chain,
        &(OclStage){
            OCL_STAGE_BLOCK, .source = relayout_cl, .function = "relayout", .output = &wanted });
}

static gboolean
remove_caption (GstBuffer *buffer, GstMeta **meta, gpointer unused)
{
  if ((*meta)->info->api == GST_VIDEO_CAPTION_META_API_TYPE)
    *meta = NULL;
  return TRUE;
}

/* Moves what must go out once, however many outputs an input has: its captions, and the mark of a
 * discontinuity. */
static void
move_once_only (GstBuffer *to, GstBuffer *from)
{
  const GstVideoCaptionMeta *caption;
  gpointer state = NULL;

  while ((caption = (GstVideoCaptionMeta *) gst_buffer_iterate_meta_filtered (
              from, &state, GST_VIDEO_CAPTION_META_API_TYPE)))
    gst_buffer_add_video_caption_meta (to, caption->caption_type, caption->data, caption->size);
  gst_buffer_foreach_meta (from, remove_caption, NULL);
  GST_BUFFER_FLAGS (to) |= GST_BUFFER_FLAGS (from) & GST_BUFFER_FLAG_DISCONT;
  GST_BUFFER_FLAG_UNSET (from, GST_BUFFER_FLAG_DISCONT);
}

static GstBuffer *
make_buffer (
    GstCLWindowFilter *self, GstCLWindow *window, const GstClockTime *times, GError **error)
{
  GstCLRunner *runner = RUNNER (self);
  GstCLSlot *slot = gst_cl_window_get_slot (window, 0);
  gboolean retimed = window->plan.pace != GST_CL_PACE_FRAMES;
  GstCLImport source = { slot->input.frame, slot->input.interlaced, .buffer = slot->shell,
    .info = &runner->config.from.info };
  g_autoptr (OclClient) client = ocl_client_enter (&runner->client);
  g_auto (OclOutcome) outcome = { NULL };
  GstBuffer *buffer;

  window->forces_key_unit = FALSE;
  if (!gst_cl_window_filter_run_cycle (window, runner->chain, add_output,
          &(Output){ window, &runner->output_info }, &outcome, error))
    return NULL;
  buffer = gst_cl_runner_emit (runner,
      &(GstCLOutput){
          &source, &self->map.out, retimed ? times : NULL, .count = 1, &slot->snapshot, &outcome },
      error);
  if (!buffer)
    return NULL;
  if (!GST_VIDEO_INFO_IS_INTERLACED (&runner->output_info))
    GST_BUFFER_FLAG_UNSET (buffer, FIELD_FLAGS);
  if (retimed)
    GST_BUFFER_OFFSET (buffer) = GST_BUFFER_OFFSET_END (buffer) = GST_BUFFER_OFFSET_NONE;
  move_once_only (buffer, self->unsent);
  return buffer;
}

static GstClockTime
to_stream_time (const GstSegment *segment, GstClockTime timestamp)
{
  return segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, timestamp)
      : GST_CLOCK_TIME_NONE;
}

static void
force_key_unit (GstCLWindowFilter *self, GstClockTime timestamp)
{
  const GstSegment *segment = &self->map.out;
  GstClockTime running_time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, timestamp)
      : GST_CLOCK_TIME_NONE;

  gst_pad_push_event (RUNNER (self)->src_pad,
      gst_video_event_new_downstream_force_key_unit (
          timestamp, to_stream_time (segment, timestamp), running_time, FALSE, 0));
}

/* Cuts @times to the segment, and returns whether any of them is left. */
static gboolean
clip (const GstSegment *segment, GstClockTime times[2])
{
  guint64 start, stop;

  if (segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (times[0]))
    return TRUE;
  if (times[1] == 0 ||
      !gst_segment_clip (segment, GST_FORMAT_TIME, times[0], times[0] + times[1], &start, &stop))
    return FALSE;
  times[0] = start;
  times[1] = stop - start;
  return TRUE;
}

static GstFlowReturn
send_output (GstCLWindowFilter *self, GstCLWindow *window, GstClockTime times[2])
{
  const GstSegment *segment = &self->map.out;
  g_autoptr (GError) error = NULL;
  GstClockTime end;
  GstBuffer *buffer;

  if (window->plan.pace != GST_CL_PACE_FRAMES && !clip (segment, times))
    return GST_FLOW_OK;
  if (gst_base_transform_is_qos_enabled (&self->parent.parent) &&
      gst_cl_qos_skips (&self->qos, GST_ELEMENT (self), segment, times[0], times[1])) {
    GST_BUFFER_FLAG_SET (self->unsent, GST_BUFFER_FLAG_DISCONT);
    return GST_FLOW_OK;
  }
  buffer = make_buffer (self, window, times, &error);
  if (!buffer)
    return gst_cl_runner_fail (RUNNER (self), error);
  if (window->forces_key_unit)
    force_key_unit (self, times[0]);

  end = times[0];
  if (GST_CLOCK_TIME_IS_VALID (end) && GST_CLOCK_TIME_IS_VALID (times[1]) && segment->rate > 0)
    end += times[1];
  GST_OBJECT_LOCK (self);
  self->position = to_stream_time (segment, end);
  GST_OBJECT_UNLOCK (self);
  return gst_pad_push (RUNNER (self)->src_pad, buffer);
}

static void
follow_speed (GstCLWindowFilter *self, const GstCLSnapshot *snapshot)
{
  g_autoptr (GstEvent) last = NULL;
  gboolean has_new_segment;
  GstEvent *event;

  GST_OBJECT_LOCK (self);
  has_new_segment =
      gst_cl_speed_change (&self->map, gst_cl_timeline_get_next_time (&self->timeline),
          snapshot->info->window->get_speed (snapshot->settings));
  GST_OBJECT_UNLOCK (self);
  if (!has_new_segment)
    return;
  last = gst_pad_get_sticky_event (self->parent.parent.sinkpad, GST_EVENT_SEGMENT, 0);
  event = gst_event_new_segment (&self->map.out);
  if (last)
    gst_event_set_seqnum (event, gst_event_get_seqnum (last));
  gst_pad_push_event (RUNNER (self)->src_pad, event);
}

GstFlowReturn
gst_cl_window_filter_send (GstCLWindowFilter *self, GstCLWindow *window)
{
  GstCLSlot *slot = gst_cl_window_get_slot (window, 0);
  GstFlowReturn flow = GST_FLOW_OK;
  GstClockTime times[2];

  gst_cl_window_filter_send_events (self, &slot->events);
  move_once_only (self->unsent, slot->shell);
  gst_cl_timeline_begin (&self->timeline, window, &RUNNER (self)->output_info, &self->map);
  if (window->plan.pace == GST_CL_PACE_CLOCK && slot->snapshot->info->window->get_speed)
    follow_speed (self, slot->snapshot);

  /* After a refusal the timeline still moves past this input, since a stream that was not linked
   * may go on. */
  while (gst_cl_timeline_advance (&self->timeline, window, &self->map, times)) {
    if (GST_PAD_IS_FLUSHING (RUNNER (self)->src_pad))
      return GST_FLOW_FLUSHING;
    /* This may be the stream's last output, so it takes the captions of the inputs that it covers.
     */
    for (gint i = 1;
         i <= window->last && gst_cl_timeline_skips (&self->timeline, window, &self->map, i); i++)
      move_once_only (self->unsent, gst_cl_window_get_slot (window, i)->shell);
    if (flow == GST_FLOW_OK)
      flow = send_output (self, window, times);
  }
  return flow;
}
