/* The window filter's class: its life cycle, its events and its queries. */
#include "window-filter.h"

#include "gst/memory/history-meta.h"

typedef GstBaseTransformClass GstCLWindowFilterClass;

G_DEFINE_ABSTRACT_TYPE (GstCLWindowFilter, gst_cl_window_filter, gst_cl_filter_get_type ())

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_window_filter_parent_class)
#define SELF(object) ((GstCLWindowFilter *) (object))
#define RUNNER(object) (&SELF (object)->parent.runner)

static void
forget_times (GstCLWindowFilter *self)
{
  GST_OBJECT_LOCK (self);
  gst_cl_speed_reset (&self->map);
  self->position = GST_CLOCK_TIME_NONE;
  GST_OBJECT_UNLOCK (self);
  gst_cl_qos_reset (&self->qos, GST_ELEMENT (self));
  gst_cl_timeline_reset (&self->timeline, &self->map.in);
  gst_clear_buffer (&self->unsent);
  self->unsent = gst_buffer_new ();
}

static gboolean
start (GstBaseTransform *base)
{
  GstCLWindowFilter *self = SELF (base);

  if (!PARENT_CLASS->start (base))
    return FALSE;
  self->slots = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_slot_free);
  self->done = 0;
  self->analysis = ocl_chain_new ();
  forget_times (self);
  return TRUE;
}

static gboolean
stop (GstBaseTransform *base)
{
  GstCLWindowFilter *self = SELF (base);

  g_clear_pointer (&self->slots, g_ptr_array_unref);
  g_clear_pointer (&self->analysis, ocl_chain_free);
  g_queue_clear_full (&self->events, (GDestroyNotify) gst_event_unref);
  gst_clear_buffer (&self->unsent);
  GST_OBJECT_LOCK (self);
  self->latency = 0;
  GST_OBJECT_UNLOCK (self);
  return PARENT_CLASS->stop (base);
}

static gboolean
is_live (GstBaseTransform *base)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean live = FALSE;

  if (gst_pad_peer_query (base->sinkpad, query))
    gst_query_parse_latency (query, &live, NULL, NULL);
  return live;
}

/* New input caps have drained the window by now. If only the output's change, the clock's pace can
 * go on at the new rate; any other was planned for the old caps. */
static gboolean
set_caps (GstBaseTransform *base, GstCaps *in_caps, GstCaps *out_caps)
{
  GstCLWindowFilter *self = SELF (base);

  if (self->plan.pace != GST_CL_PACE_CLOCK)
    gst_cl_window_filter_drain (self);
  self->live = is_live (base);
  return PARENT_CLASS->set_caps (base, in_caps, out_caps);
}

static double
get_speed (GstCLWindowFilter *self)
{
  const GstCLConfig *config = &RUNNER (self)->config;
  double speed = 1;

  GST_OBJECT_LOCK (self);
  if (config->info->window->get_speed)
    speed = config->info->window->get_speed (config->settings);
  GST_OBJECT_UNLOCK (self);
  return speed;
}

/* A player asks for the duration again only when it is told to. */
static void
notify (GObject *object, GParamSpec *spec)
{
  GstCLWindowFilter *self = SELF (object);
  double speed = get_speed (self);
  gboolean changed;

  GST_OBJECT_LOCK (self);
  changed = speed != self->announced_speed;
  self->announced_speed = speed;
  GST_OBJECT_UNLOCK (self);
  if (changed)
    gst_element_post_message (
        GST_ELEMENT (self), gst_message_new_duration_changed (GST_OBJECT (self)));
}

static void
add_latency (GstCLWindowFilter *self, GstQuery *query)
{
  GstClockTime least, most;
  gboolean live;

  gst_query_parse_latency (query, &live, &least, &most);
  GST_OBJECT_LOCK (self);
  least += self->latency;
  if (GST_CLOCK_TIME_IS_VALID (most))
    most += self->latency;
  GST_OBJECT_UNLOCK (self);
  gst_query_set_latency (query, live, least, most);
}

static gboolean
answer_position (GstCLWindowFilter *self, GstQuery *query)
{
  GstClockTime position;

  GST_OBJECT_LOCK (self);
  position = self->position;
  GST_OBJECT_UNLOCK (self);
  return gst_cl_answer_position (query, position);
}

static gboolean
query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  GstCLWindowFilter *self = SELF (base);
  gboolean asks_position = GST_QUERY_TYPE (query) == GST_QUERY_POSITION;

  if (direction == GST_PAD_SINK)
    return PARENT_CLASS->query (base, direction, query);
  if (asks_position && answer_position (self, query))
    return TRUE;
  if (!(asks_position ? gst_pad_peer_query (base->sinkpad, query)
                      : PARENT_CLASS->query (base, direction, query)))
    return FALSE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY)
    add_latency (self, query);
  gst_cl_speed_map_answer (get_speed (self), query);
  return TRUE;
}

static gboolean
src_event (GstBaseTransform *base, GstEvent *event)
{
  GstCLWindowFilter *self = SELF (base);
  double speed = get_speed (self);

  gst_cl_qos_note (&self->qos, GST_ELEMENT (self), event);
  GST_OBJECT_LOCK (self);
  event = gst_cl_speed_map_upstream (&self->map, speed, event);
  GST_OBJECT_UNLOCK (self);
  return PARENT_CLASS->src_event (base, event);
}

void
gst_cl_window_filter_send_events (GstCLWindowFilter *self, GQueue *events)
{
  while (!g_queue_is_empty (events))
    PARENT_CLASS->sink_event (&self->parent.parent, g_queue_pop_head (events));
}

/* Whether no frame after @event continues those before it. */
static gboolean
ends_run (GstBaseTransform *base, GstEvent *event)
{
  GstCaps *caps, *known = RUNNER (base)->config.from.caps;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      return !known || !gst_caps_is_equal (caps, known);
    case GST_EVENT_EOS:
    case GST_EVENT_GAP:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_STREAM_GROUP_DONE:
      return TRUE;
    default:
      return gst_cl_event_breaks_history (event, &base->segment) ||
          gst_video_event_parse_still_frame (event, NULL);
  }
}

/* Returns whether @event may go on. */
static gboolean
drain_for (GstCLWindowFilter *self, GstEvent *event)
{
  GstFlowReturn flow = gst_cl_window_filter_drain (self);

  if (GST_EVENT_TYPE (event) != GST_EVENT_EOS ||
      gst_cl_element_link_has_failed (RUNNER (self)->link))
    return flow != GST_FLOW_FLUSHING;
  /* Downstream refused the last frames after upstream had finished, so nobody else will say so. */
  if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, flow);
  return TRUE;
}

/* A flush drops the frames, but not the sticky events that waited with them. */
static void
flush (GstCLWindowFilter *self)
{
  gst_cl_window_filter_discard (self);
  for (GList *link = self->events.head, *next; link; link = next) {
    next = link->next;
    if (!GST_EVENT_IS_STICKY (link->data)) {
      gst_event_unref (link->data);
      g_queue_delete_link (&self->events, link);
    }
  }
  forget_times (self);
}

static gboolean
send_segment (GstCLWindowFilter *self, GstEvent *event, gboolean is_new)
{
  GstBaseTransform *base = &self->parent.parent;
  double speed = get_speed (self);
  GstEvent *mapped;

  gst_event_copy_segment (event, &base->segment);
  base->have_segment = TRUE;
  if (is_new) {
    GST_OBJECT_LOCK (self);
    gst_cl_speed_set_segment (&self->map, &base->segment, speed);
    self->position = GST_CLOCK_TIME_NONE;
    GST_OBJECT_UNLOCK (self);
    gst_cl_timeline_reset (&self->timeline, &base->segment);
  }
  if (gst_segment_is_equal (&self->map.out, &base->segment))
    return gst_pad_push_event (base->srcpad, event);
  mapped = gst_event_new_segment (&self->map.out);
  gst_event_set_seqnum (mapped, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return gst_pad_push_event (base->srcpad, mapped);
}

/* Takes over @event. */
static GstEvent *
map_gap (const GstCLWindowFilter *self, GstEvent *event)
{
  GstClockTime timestamp, duration;

  gst_event_parse_gap (event, &timestamp, &duration);
  gst_cl_speed_map_span (&self->map, &timestamp, &duration);
  event = gst_event_make_writable (event);
  gst_structure_set (gst_event_writable_structure (event), "timestamp", GST_TYPE_CLOCK_TIME,
      timestamp, "duration", GST_TYPE_CLOCK_TIME, duration, NULL);
  return event;
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCLWindowFilter *self = SELF (base);
  GstEventType type = GST_EVENT_TYPE (event);
  gboolean ends;

  if (!GST_EVENT_IS_SERIALIZED (event))
    return PARENT_CLASS->sink_event (base, event);
  if (type == GST_EVENT_FLUSH_STOP) {
    flush (self);
    return PARENT_CLASS->sink_event (base, event);
  }
  ends = ends_run (base, event);
  if (ends && !drain_for (self, event)) {
    gst_event_unref (event);
    return FALSE;
  }
  if (type == GST_EVENT_SEGMENT)
    return send_segment (self, event, ends);
  if (type == GST_EVENT_GAP)
    event = map_gap (self, event);
  if (ends || type == GST_EVENT_CAPS || self->done == self->slots->len)
    return PARENT_CLASS->sink_event (base, event);

  /* Any other event keeps its place between the frames. */
  g_queue_push_tail (&self->events, event);
  return TRUE;
}

/* If an input is late as it arrives, so are all outputs that are held back. */
static GstFlowReturn
submit_input_buffer (GstBaseTransform *base, gboolean is_discont, GstBuffer *input)
{
  GstFlowReturn flow = PARENT_CLASS->submit_input_buffer (base, is_discont, input);

  if (flow == GST_BASE_TRANSFORM_FLOW_DROPPED) {
    gst_cl_window_filter_discard (SELF (base));
    gst_cl_window_filter_send_events (SELF (base), &SELF (base)->events);
    GST_BUFFER_FLAG_SET (SELF (base)->unsent, GST_BUFFER_FLAG_DISCONT);
  }
  return flow;
}

/* Never gives a buffer, since GstBaseTransform would put this input's flags on an earlier output.
 */
static GstFlowReturn
generate_output (GstBaseTransform *base, GstBuffer **output)
{
  g_autoptr (GstBuffer) input = g_steal_pointer (&base->queued_buf);

  if (!input)
    return GST_FLOW_OK;
  if (gst_cl_element_link_has_failed (RUNNER (base)->link))
    return GST_FLOW_ERROR;
  return gst_cl_window_filter_process (SELF (base), input);
}

static void
gst_cl_window_filter_class_init (GstCLWindowFilterClass *klass)
{
  gst_type_mark_as_plugin_api (G_TYPE_FROM_CLASS (klass), 0);
  G_OBJECT_CLASS (klass)->notify = notify;
  klass->start = start;
  klass->stop = stop;
  klass->set_caps = set_caps;
  klass->query = query;
  klass->src_event = src_event;
  klass->sink_event = sink_event;
  klass->submit_input_buffer = submit_input_buffer;
  klass->generate_output = generate_output;
}

static void
gst_cl_window_filter_init (GstCLWindowFilter *self)
{
  gst_cl_speed_reset (&self->map);
  self->position = GST_CLOCK_TIME_NONE;
  self->announced_speed = 1;
}
