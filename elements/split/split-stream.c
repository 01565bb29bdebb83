/* How clsplit and clswitch start, negotiate, and take buffers, events and queries. */
#include "split.h"

#include "gst/memory/history-meta.h"

#define SELF(object) ((GstCLDistributor *) (object))

/* For the latency of a stream that gives no frame rate. */
#define USUAL_FRAME_DURATION (GST_SECOND / 25)

static GstBaseTransformClass *parent_class;

FilterList *
distributor_get_filter_list (GstCLDistributor *self)
{
  FilterList *list;

  GST_OBJECT_LOCK (self);
  list = self->running ? self->running : self->list;
  if (list)
    filter_list_ref (list);
  GST_OBJECT_UNLOCK (self);
  return list;
}

static gboolean
stop (GstBaseTransform *base)
{
  GstCLDistributor *self = SELF (base);
  g_autoptr (FilterList) list = NULL;
  OutputQueue *queue;
  Scheduler *scheduler;

  gst_cl_inner_chain_close (&self->inner);
  if (self->queue)
    output_queue_drain (self->queue);
  GST_OBJECT_LOCK (self);
  gst_clear_structure (&self->last_stats);
  if (self->scheduler)
    self->last_stats = scheduler_get_stats (self->scheduler);
  list = g_steal_pointer (&self->running);
  scheduler = g_steal_pointer (&self->scheduler);
  queue = g_steal_pointer (&self->queue);
  GST_OBJECT_UNLOCK (self);

  g_clear_pointer (&queue, output_queue_free);
  g_clear_pointer (&scheduler, scheduler_free);
  if (list)
    filter_list_stop (list);
  gst_cl_runner_stop (&self->runner);
  return TRUE;
}

static gboolean
open_scheduler (GstCLDistributor *self, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (GST_ELEMENT (self));
  g_autofree char *devices = NULL;
  Scheduler *scheduler;

  GST_OBJECT_LOCK (self);
  devices = g_strdup (self->devices);
  if (self->list)
    self->running = filter_list_ref (self->list);
  else
    *error = g_error_copy (self->parse_error);
  GST_OBJECT_UNLOCK (self);
  if (!self->running)
    return FALSE;
  scheduler = scheduler_new (
      GST_ELEMENT (self), &self->runner, devices, self->running->filters->len, error);
  if (!scheduler)
    return FALSE;
  for (guint i = 0; i < self->running->filters->len; i++)
    gst_element_set_bus (self->running->filters->pdata[i], bus);

  GST_OBJECT_LOCK (self);
  self->scheduler = scheduler;
  self->queue = output_queue_new (&self->parent, &self->runner, scheduler);
  self->runner.holds = output_queue_get_most (scheduler);
  self->runner.sharing.context = ocl_context_ref (scheduler_get_primary (scheduler));
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

/* A window filter's outputs depend on when its inputs come, so its chain is linked for real. */
static gboolean
open_inner_chain (GstCLDistributor *self)
{
  const char *filter = filter_list_find_window (self->running);

  if (!filter)
    return TRUE;
  scheduler_stand_aside (self->scheduler, filter);
  for (guint i = 0; i < self->running->filters->len; i++)
    gst_base_transform_set_qos_enabled (
        self->running->filters->pdata[i], gst_base_transform_is_qos_enabled (&self->parent));
  return gst_cl_inner_chain_open (&self->inner, self->running->elements);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_cl_inner_chain_interrupt (&SELF (element)->inner);
  return GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);
}

static gboolean
start (GstBaseTransform *base)
{
  GstCLDistributor *self = SELF (base);
  g_autoptr (GError) error = NULL;

  gst_video_info_init (&self->info);
  gst_cl_qos_reset (&self->qos, GST_ELEMENT (self));
  gst_cl_runner_start (&self->runner);
  if (!open_scheduler (self, &error))
    gst_cl_element_link_fail (self->runner.link, error);
  else if (open_inner_chain (self))
    return TRUE;
  stop (base);
  return FALSE;
}

static GstCaps *
transform_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (FilterList) list = distributor_get_filter_list (SELF (base));
  /* With a wrong description it still links, so that starting can say what is wrong. */
  g_autoptr (GstCaps) other = list ? filter_list_transform_caps (list, direction, caps)
                                   : gst_cl_format_make_caps (GST_PAD_SINK);

  return filter ? gst_caps_intersect_full (filter, other, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&other);
}

static GstCaps *
fixate_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  g_autoptr (GstCaps) candidates = other;

  return gst_cl_export_choose_memory (
      base->srcpad, filter_list_choose_caps (SELF (base)->running, caps, candidates));
}

/* Across a bus, our pinned memory saves a copy. Several devices that share the host's memory copy
 * each strip anyway, and to allocate ours takes a lock that some drivers hold while a kernel runs.
 */
static gboolean
prefers_cl_memory (const GstCLDistributor *self)
{
  return scheduler_get_size (self->scheduler) == 1 ||
      !ocl_context_shares_memory (scheduler_get_primary (self->scheduler));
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

static gboolean
has_same_frames (const GstVideoInfo *known, const GstVideoInfo *info)
{
  OclGeometry before, after = gst_cl_format_get_geometry (info, FALSE);

  if (known->size == 0)
    return FALSE;
  before = gst_cl_format_get_geometry (known, FALSE);
  return ocl_geometry_equal (&before, &after);
}

static void
announce_latency (GstCLDistributor *self)
{
  if (self->live)
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *in_caps, GstCaps *out_caps)
{
  GstCLDistributor *self = SELF (base);
  GstVideoInfo in, out;

  output_queue_drain (self->queue);
  if (!gst_cl_runner_read_caps (&self->runner, in_caps, &in) ||
      !gst_cl_runner_read_caps (&self->runner, out_caps, &out) ||
      !filter_list_set_caps (self->running, in_caps, out_caps))
    return FALSE;
  if (!has_same_frames (&self->info, &in))
    output_queue_forget (self->queue);
  scheduler_retime (self->scheduler);
  self->info = in;
  self->live = is_live (base);
  GST_OBJECT_LOCK (self);
  self->frame_duration = in.fps_n > 0 ? gst_util_uint64_scale_int (GST_SECOND, in.fps_d, in.fps_n)
                                      : USUAL_FRAME_DURATION;
  GST_OBJECT_UNLOCK (self);
  announce_latency (self);
  return gst_cl_runner_set_output (&self->runner, out_caps, !prefers_cl_memory (self));
}

static gboolean
decide_allocation (GstBaseTransform *base, GstQuery *query)
{
  return gst_cl_runner_decide_allocation (&SELF (base)->runner, query);
}

static gboolean
propose_allocation (GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
  GstCLDistributor *self = SELF (base);

  if (!gst_cl_runner_propose_allocation (&self->runner, query))
    return FALSE;
  if (!prefers_cl_memory (self)) {
    guint last = gst_query_get_n_allocation_pools (query) - 1, size, least;

    gst_query_parse_nth_allocation_pool (query, last, NULL, &size, &least, NULL);
    gst_query_set_nth_allocation_pool (query, last, NULL, size, least, 0);
  }
  return TRUE;
}

/* To keep up, the devices must finish a frame in as many frame times as they work on at once. */
static void
add_latency (GstCLDistributor *self, GstQuery *query)
{
  GstClockTime least, most;
  gboolean live;

  gst_query_parse_latency (query, &live, &least, &most);
  GST_OBJECT_LOCK (self);
  if (self->scheduler) {
    least += scheduler_get_parallel_frames (self->scheduler) * self->frame_duration;
    if (GST_CLOCK_TIME_IS_VALID (most))
      most += output_queue_get_capacity (self->queue) * self->frame_duration;
  }
  GST_OBJECT_UNLOCK (self);
  gst_query_set_latency (query, live, least, most);
}

/* GstBaseTransform knows only the position of frames that it pushes itself. */
static gboolean
answer_position (GstCLDistributor *self, GstQuery *query)
{
  GstClockTime position = GST_CLOCK_TIME_NONE;
  GstFormat format;

  gst_query_parse_position (query, &format, NULL);
  GST_OBJECT_LOCK (self);
  if (self->queue && format == GST_FORMAT_TIME)
    position = output_queue_get_position (self->queue);
  GST_OBJECT_UNLOCK (self);
  if (!GST_CLOCK_TIME_IS_VALID (position))
    return FALSE;
  gst_query_set_position (query, format, (gint64) position);
  return TRUE;
}

static gboolean
query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  GstCLDistributor *self = SELF (base);

  if (gst_cl_inner_chain_is_open (&self->inner))
    return gst_cl_inner_chain_query (&self->inner, direction, query);
  if (direction == GST_PAD_SINK && GST_QUERY_IS_SERIALIZED (query))
    output_queue_drain (self->queue);
  if (gst_cl_sharing_answer (&self->runner.sharing, query) ||
      (GST_QUERY_TYPE (query) == GST_QUERY_POSITION && answer_position (self, query)))
    return TRUE;
  if (!parent_class->query (base, direction, query))
    return FALSE;
  if (direction == GST_PAD_SRC && GST_QUERY_TYPE (query) == GST_QUERY_LATENCY)
    add_latency (self, query);
  return TRUE;
}

/* Returns whether the stream may end well. */
static gboolean
finish (GstCLDistributor *self)
{
  GstFlowReturn flow = output_queue_take_flow (self->queue);

  gst_cl_reporter_drain (self->runner.reporter);
  /* With several devices, every result has reached the host. */
  if (gst_cl_element_link_has_failed (self->runner.link) ||
      (scheduler_get_size (self->scheduler) == 1 && !gst_cl_runner_finish (&self->runner)))
    return FALSE;
  /* Downstream refused the last frames after upstream had finished, so nobody else will say so. */
  if (flow == GST_FLOW_NOT_LINKED || flow < GST_FLOW_EOS)
    GST_ELEMENT_FLOW_ERROR (self, flow);
  return TRUE;
}

static gboolean
check_input (GstCLDistributor *self, GstCaps *caps)
{
  g_autoptr (GError) error = NULL;

  if (caps && !filter_list_check_input (self->running, caps, &error))
    gst_cl_runner_fail (&self->runner, error);
  return !error;
}

static GstFlowReturn
submit_input_buffer (GstBaseTransform *base, gboolean is_discont, GstBuffer *input)
{
  GstCLDistributor *self = SELF (base);

  if (gst_cl_inner_chain_is_open (&self->inner)) {
    scheduler_note_bypass (self->scheduler);
    return gst_cl_inner_chain_push (&self->inner, input);
  }
  if (filter_list_sync (self->running, GST_BUFFER_PTS (input), &base->segment)) {
    g_autoptr (GstCaps) in = gst_pad_get_current_caps (base->sinkpad);
    g_autoptr (GstCaps) out = gst_pad_get_current_caps (base->srcpad);

    output_queue_drain (self->queue);
    if (!check_input (self, in)) {
      gst_buffer_unref (input);
      return GST_FLOW_ERROR;
    }
    /* The caps between the filters may change though those outside stay. */
    if (in && out)
      filter_list_set_caps (self->running, in, out);
    gst_cl_resend_orientation (base);
    gst_base_transform_reconfigure_src (base);
  }
  return parent_class->submit_input_buffer (base, is_discont, input);
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCLDistributor *self = SELF (base);
  GstEventType type = GST_EVENT_TYPE (event);
  GstCaps *caps = NULL;

  if (gst_cl_inner_chain_is_open (&self->inner))
    return gst_cl_inner_chain_send_event (&self->inner, GST_PAD_SINK, event);
  if (type == GST_EVENT_CAPS)
    gst_event_parse_caps (event, &caps);
  if (GST_EVENT_IS_SERIALIZED (event))
    output_queue_drain (self->queue);
  if (gst_cl_event_breaks_history (event, &base->segment))
    output_queue_restart (self->queue);
  if (type == GST_EVENT_FLUSH_STOP)
    gst_cl_qos_reset (&self->qos, GST_ELEMENT (self));
  if (!check_input (self, caps) ||
      ((type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT_DONE) && !finish (self))) {
    gst_event_unref (event);
    return FALSE;
  }
  return parent_class->sink_event (base, filter_list_handle_event (self->running, event));
}

/* GstBaseTransform gets no QoS event, since it can neither count nor mark frames that another
 * thread pushes. */
static gboolean
src_event (GstBaseTransform *base, GstEvent *event)
{
  if (gst_cl_inner_chain_is_open (&SELF (base)->inner))
    return gst_cl_inner_chain_send_event (&SELF (base)->inner, GST_PAD_SRC, event);
  gst_cl_qos_note (&SELF (base)->qos, GST_ELEMENT (base), event);
  return gst_pad_push_event (base->sinkpad, event);
}

/* Fills in @work, and leaves it with no request if @input can go on as it is. */
static gboolean
plan_work (
    GstCLDistributor *self, GstBuffer *input, GstCLImport *import, Work *work, GError **error)
{
  *work = (Work){ .live = self->live, .pool = self->runner.pool };
  GST_OBJECT_LOCK (self);
  work->mode = self->mode;
  GST_OBJECT_UNLOCK (self);

  import->buffer = input;
  if (gst_cl_buffer_is_empty_gap (input))
    return TRUE;
  if (!gst_cl_import_begin (
          import, scheduler_get_primary (self->scheduler), &self->info, input, error))
    return FALSE;
  work->request = filter_list_make_request (self->running, import, &self->parent.segment, error);
  if (!work->request)
    return FALSE;
  if (!work->request->needs.works && gst_cl_runner_can_pass (&self->runner, import)) {
    g_clear_pointer (&work->request, request_unref);
    output_queue_forget (self->queue);
  }
  return TRUE;
}

/* Never gives a buffer: the output queue's thread pushes them. */
static GstFlowReturn
generate_output (GstBaseTransform *base, GstBuffer **output)
{
  GstCLDistributor *self = SELF (base);
  g_autoptr (GstBuffer) input = g_steal_pointer (&base->queued_buf);
  g_auto (GstCLImport) import = { NULL };
  g_autoptr (GError) error = NULL;
  guint parallel_frames = scheduler_get_parallel_frames (self->scheduler);
  GstFlowReturn flow;
  Work work;

  if (!input)
    return GST_FLOW_OK;
  if (gst_cl_element_link_has_failed (self->runner.link))
    return GST_FLOW_ERROR;
  if (gst_base_transform_is_qos_enabled (base) &&
      gst_cl_qos_skips (&self->qos, GST_ELEMENT (self), &base->segment, GST_BUFFER_PTS (input),
          GST_BUFFER_DURATION (input))) {
    output_queue_note_skip (self->queue);
    return GST_FLOW_OK;
  }
  if (!plan_work (self, input, &import, &work, &error)) {
    output_queue_drain (self->queue);
    return gst_cl_runner_fail (&self->runner, error);
  }
  flow = output_queue_add (self->queue, &import, &work);
  if (scheduler_get_parallel_frames (self->scheduler) != parallel_frames)
    announce_latency (self);
  return flow;
}

/* GstBaseTransform takes a class without this for passthrough. */
static GstFlowReturn
transform (GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
  g_return_val_if_reached (GST_FLOW_ERROR);
}

void
distributor_init_streaming (GstBaseTransformClass *klass)
{
  parent_class = g_type_class_peek_parent (klass);
  GST_ELEMENT_CLASS (klass)->change_state = change_state;
  klass->start = start;
  klass->stop = stop;
  klass->transform_caps = transform_caps;
  klass->fixate_caps = fixate_caps;
  klass->set_caps = set_caps;
  klass->decide_allocation = decide_allocation;
  klass->propose_allocation = propose_allocation;
  klass->query = query;
  klass->sink_event = sink_event;
  klass->src_event = src_event;
  klass->submit_input_buffer = submit_input_buffer;
  klass->generate_output = generate_output;
  klass->transform = transform;
}
