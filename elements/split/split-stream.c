/* How clsplit and clswitch start, negotiate, and take buffers, events and queries. */
#include "split.h"

#include "gst/memory/history-meta.h"

#define SELF(object) ((GstCLDistributor *) (object))

static GstBaseTransformClass *parent_class;

static gboolean
stop (GstBaseTransform *base)
{
  GstCLDistributor *self = SELF (base);
  OutputQueue *queue;
  Scheduler *scheduler;

  if (self->queue)
    output_queue_drain (self->queue);
  GST_OBJECT_LOCK (self);
  gst_clear_structure (&self->last_stats);
  if (self->scheduler)
    self->last_stats = scheduler_get_stats (self->scheduler);
  scheduler = g_steal_pointer (&self->scheduler);
  queue = g_steal_pointer (&self->queue);
  GST_OBJECT_UNLOCK (self);

  g_clear_pointer (&queue, output_queue_free);
  g_clear_pointer (&scheduler, scheduler_free);
  return parent_class->stop (base);
}

static gboolean
open_scheduler (GstCLDistributor *self, GError **error)
{
  const char *window = filter_list_find_window (self->parent.running);
  g_autofree char *devices = NULL;
  Scheduler *scheduler;

  GST_OBJECT_LOCK (self);
  devices = g_strdup (self->devices);
  GST_OBJECT_UNLOCK (self);
  scheduler = scheduler_new (
      GST_ELEMENT (self), &self->parent.runner, devices, self->parent.running->filters->len, error);
  if (!scheduler)
    return FALSE;
  if (window)
    scheduler_stand_aside (scheduler, window);

  GST_OBJECT_LOCK (self);
  self->scheduler = scheduler;
  self->queue = output_queue_new (GST_BASE_TRANSFORM (self), &self->parent.runner, scheduler);
  self->parent.runner.holds = output_queue_get_most (scheduler);
  self->parent.runner.sharing.context = ocl_context_ref (scheduler_get_primary (scheduler));
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static gboolean
start (GstBaseTransform *base)
{
  GstCLDistributor *self = SELF (base);
  g_autoptr (GError) error = NULL;

  gst_cl_qos_reset (&self->qos, GST_ELEMENT (self));
  if (parent_class->start (base) && open_scheduler (self, &error) &&
      container_open_inner_chain (&self->parent))
    return TRUE;
  if (error)
    gst_cl_runner_fail (&self->parent.runner, error);
  stop (base);
  return FALSE;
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
has_same_frames (const GstVideoInfo *known, const GstVideoInfo *info)
{
  OclGeometry before, after = gst_cl_format_get_geometry (info, FALSE);

  if (known->size == 0)
    return FALSE;
  before = gst_cl_format_get_geometry (known, FALSE);
  return ocl_geometry_equal (&before, &after);
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *in_caps, GstCaps *out_caps)
{
  GstCLDistributor *self = SELF (base);
  GstVideoInfo before = self->parent.info;

  output_queue_drain (self->queue);
  if (!parent_class->set_caps (base, in_caps, out_caps))
    return FALSE;
  if (!has_same_frames (&before, &self->parent.info))
    output_queue_forget (self->queue);
  scheduler_retime (self->scheduler);
  container_announce_latency (&self->parent);
  return gst_cl_runner_set_output (&self->parent.runner, out_caps, !prefers_cl_memory (self));
}

static gboolean
propose_allocation (GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
  GstCLDistributor *self = SELF (base);

  if (!parent_class->propose_allocation (base, decided, query))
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
  guint least = 0, most = 0;

  GST_OBJECT_LOCK (self);
  if (self->scheduler) {
    least = scheduler_get_parallel_frames (self->scheduler);
    most = output_queue_get_capacity (self->queue);
  }
  GST_OBJECT_UNLOCK (self);
  container_add_latency (&self->parent, query, least, most);
}

/* GstBaseTransform knows only the position of frames that it pushes itself. */
static gboolean
answer_position (GstCLDistributor *self, GstQuery *query)
{
  GstClockTime position = GST_CLOCK_TIME_NONE;

  GST_OBJECT_LOCK (self);
  if (self->queue)
    position = output_queue_get_position (self->queue);
  GST_OBJECT_UNLOCK (self);
  return gst_cl_answer_position (query, position);
}

/* GStreamer hands a query even to a pad that is shut. A stop shuts it, and then waits for the
 * stream lock, which a serialized query holds: so for such a query the answer lasts. */
static gboolean
is_running (GstCLDistributor *self)
{
  gboolean has_started;

  GST_OBJECT_LOCK (self);
  has_started = self->queue != NULL;
  GST_OBJECT_UNLOCK (self);
  return has_started && !GST_PAD_IS_FLUSHING (GST_BASE_TRANSFORM_SINK_PAD (self));
}

static gboolean
query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  GstCLDistributor *self = SELF (base);

  if (gst_cl_inner_chain_is_open (&self->parent.inner))
    return parent_class->query (base, direction, query);
  if (direction == GST_PAD_SINK && GST_QUERY_IS_SERIALIZED (query)) {
    if (!is_running (self))
      return FALSE;
    output_queue_drain (self->queue);
  }
  if (GST_QUERY_TYPE (query) == GST_QUERY_POSITION && answer_position (self, query))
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

  gst_cl_reporter_drain (self->parent.runner.reporter);
  /* With several devices, every result has reached the host. */
  if (gst_cl_element_link_has_failed (self->parent.runner.link) ||
      (scheduler_get_size (self->scheduler) == 1 && !gst_cl_runner_finish (&self->parent.runner)))
    return FALSE;
  /* Downstream refused the last frames after upstream had finished, so nobody else will say so. */
  if (flow == GST_FLOW_NOT_LINKED || flow < GST_FLOW_EOS)
    GST_ELEMENT_FLOW_ERROR (self, flow);
  return TRUE;
}

static void
drain (Container *container)
{
  output_queue_drain (SELF (container)->queue);
}

static GstFlowReturn
submit_input_buffer (GstBaseTransform *base, gboolean is_discont, GstBuffer *input)
{
  if (gst_cl_inner_chain_is_open (&SELF (base)->parent.inner))
    scheduler_note_bypass (SELF (base)->scheduler);
  return parent_class->submit_input_buffer (base, is_discont, input);
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCLDistributor *self = SELF (base);
  GstEventType type = GST_EVENT_TYPE (event);

  if (gst_cl_inner_chain_is_open (&self->parent.inner))
    return parent_class->sink_event (base, event);
  if (GST_EVENT_IS_SERIALIZED (event))
    output_queue_drain (self->queue);
  if (gst_cl_event_breaks_history (event, &base->segment))
    output_queue_restart (self->queue);
  if (type == GST_EVENT_FLUSH_STOP)
    gst_cl_qos_reset (&self->qos, GST_ELEMENT (self));
  if ((type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT_DONE) && !finish (self)) {
    gst_event_unref (event);
    return FALSE;
  }
  return parent_class->sink_event (base, event);
}

/* GstBaseTransform gets no QoS event, since it can neither count nor mark frames that another
 * thread pushes. */
static gboolean
src_event (GstBaseTransform *base, GstEvent *event)
{
  if (gst_cl_inner_chain_is_open (&SELF (base)->parent.inner))
    return parent_class->src_event (base, event);
  gst_cl_qos_note (&SELF (base)->qos, GST_ELEMENT (base), event);
  return gst_pad_push_event (base->sinkpad, event);
}

/* Fills in @work, and leaves it with no request if @input can go on as it is. */
static gboolean
plan_work (
    GstCLDistributor *self, GstBuffer *input, GstCLImport *import, Work *work, GError **error)
{
  *work = (Work){ .live = self->parent.live, .pool = self->parent.runner.pool };
  GST_OBJECT_LOCK (self);
  work->mode = self->mode;
  GST_OBJECT_UNLOCK (self);

  import->buffer = input;
  if (gst_cl_buffer_is_empty_gap (input))
    return TRUE;
  if (!gst_cl_import_begin (
          import, scheduler_get_primary (self->scheduler), &self->parent.info, input, error))
    return FALSE;
  work->request = filter_list_make_request (
      self->parent.running, import, &GST_BASE_TRANSFORM (self)->segment, error);
  if (!work->request)
    return FALSE;
  if (!work->request->needs.works && gst_cl_runner_can_pass (&self->parent.runner, import)) {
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
  if (gst_cl_element_link_has_failed (self->parent.runner.link))
    return GST_FLOW_ERROR;
  if (gst_base_transform_is_qos_enabled (base) &&
      gst_cl_qos_skips (&self->qos, GST_ELEMENT (self), &base->segment, GST_BUFFER_PTS (input),
          GST_BUFFER_DURATION (input))) {
    output_queue_note_skip (self->queue);
    return GST_FLOW_OK;
  }
  if (!plan_work (self, input, &import, &work, &error)) {
    output_queue_drain (self->queue);
    return gst_cl_runner_fail (&self->parent.runner, error);
  }
  flow = output_queue_add (self->queue, &import, &work);
  if (scheduler_get_parallel_frames (self->scheduler) != parallel_frames)
    container_announce_latency (&self->parent);
  return flow;
}

void
distributor_init_streaming (ContainerClass *container_class)
{
  GstBaseTransformClass *klass = &container_class->parent;

  parent_class = g_type_class_peek_parent (klass);
  container_class->drain = drain;
  klass->start = start;
  klass->stop = stop;
  klass->set_caps = set_caps;
  klass->propose_allocation = propose_allocation;
  klass->query = query;
  klass->sink_event = sink_event;
  klass->src_event = src_event;
  klass->submit_input_buffer = submit_input_buffer;
  klass->generate_output = generate_output;
}
