/* The base class of the elements that run other filters: their children, caps and events. */
#include "container.h"

enum { PROP_FILTERS = 1 };

/* For a stream that gives no frame rate. */
#define USUAL_FRAME_DURATION (GST_SECOND / 25)

#define SELF(object) ((Container *) (object))

static GstBaseTransformClass *parent_class;

/* Returns a reference to the filters that run, or else to those that would, or NULL. */
static FilterList *
container_get_filter_list (Container *self)
{
  FilterList *list;

  GST_OBJECT_LOCK (self);
  list = self->running ? self->running : self->list;
  if (list)
    filter_list_ref (list);
  GST_OBJECT_UNLOCK (self);
  return list;
}

static GObject *
get_child_by_index (GstChildProxy *proxy, guint index)
{
  g_autoptr (FilterList) list = container_get_filter_list (SELF (proxy));

  if (!list || index >= list->filters->len)
    return NULL;
  return gst_object_ref (list->filters->pdata[index]);
}

static guint
get_children_count (GstChildProxy *proxy)
{
  g_autoptr (FilterList) list = container_get_filter_list (SELF (proxy));

  return list ? list->filters->len : 0;
}

static void
child_proxy_init (gpointer interface, gpointer unused)
{
  GstChildProxyInterface *proxy = interface;

  proxy->get_child_by_index = get_child_by_index;
  proxy->get_children_count = get_children_count;
}

static void
announce_children (Container *self, const FilterList *list,
    void (*announce) (GstChildProxy *, GObject *, const char *))
{
  for (guint i = 0; list && i < list->filters->len; i++)
    announce (
        GST_CHILD_PROXY (self), list->filters->pdata[i], GST_OBJECT_NAME (list->filters->pdata[i]));
}

/* Setting a property cannot fail, so an error in the description is kept for the start. */
static void
set_filters (Container *self, const char *description)
{
  GError *parse_error = NULL;
  g_autoptr (FilterList) list = filter_list_new (description, GST_OBJECT (self), &parse_error);
  g_autoptr (FilterList) old = NULL;

  GST_OBJECT_LOCK (self);
  g_free (self->description);
  g_clear_error (&self->parse_error);
  old = self->list;
  self->description = g_strdup (description);
  self->list = list ? filter_list_ref (list) : NULL;
  self->parse_error = parse_error;
  GST_OBJECT_UNLOCK (self);

  announce_children (self, old, gst_child_proxy_child_removed);
  if (old)
    filter_list_orphan (old);
  announce_children (self, list, gst_child_proxy_child_added);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  set_filters (SELF (object), g_value_get_string (value));
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GST_OBJECT_LOCK (object);
  g_value_set_string (value, SELF (object)->description);
  GST_OBJECT_UNLOCK (object);
}

static void
finalize (GObject *object)
{
  Container *self = SELF (object);

  if (self->list)
    filter_list_orphan (self->list);
  g_clear_pointer (&self->list, filter_list_unref);
  g_clear_error (&self->parse_error);
  gst_cl_inner_chain_clear (&self->inner);
  gst_cl_sharing_clear (&self->runner.sharing);
  g_free (self->description);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static gboolean
start (GstBaseTransform *base)
{
  Container *self = SELF (base);
  g_autoptr (GstBus) bus = gst_element_get_bus (GST_ELEMENT (self));
  g_autoptr (GError) error = NULL;

  gst_video_info_init (&self->info);
  gst_cl_runner_start (&self->runner);
  GST_OBJECT_LOCK (self);
  if (self->list)
    self->running = filter_list_ref (self->list);
  else
    error = g_error_copy (self->parse_error);
  GST_OBJECT_UNLOCK (self);
  if (!self->running) {
    gst_cl_runner_fail (&self->runner, error);
    return FALSE;
  }
  for (guint i = 0; i < self->running->filters->len; i++)
    gst_element_set_bus (self->running->filters->pdata[i], bus);
  return TRUE;
}

/* A window filter's outputs depend on when its inputs come, so its chain is linked for real. */
gboolean
container_open_inner_chain (Container *self)
{
  if (!filter_list_find_window (self->running))
    return TRUE;
  for (guint i = 0; i < self->running->filters->len; i++)
    gst_base_transform_set_qos_enabled (
        self->running->filters->pdata[i], gst_base_transform_is_qos_enabled (&self->parent));
  return gst_cl_inner_chain_open (&self->inner, self->running->elements);
}

static gboolean
stop (GstBaseTransform *base)
{
  Container *self = SELF (base);
  g_autoptr (FilterList) list = NULL;

  gst_cl_inner_chain_close (&self->inner);
  GST_OBJECT_LOCK (self);
  list = g_steal_pointer (&self->running);
  GST_OBJECT_UNLOCK (self);
  if (list)
    filter_list_stop (list);
  gst_cl_runner_stop (&self->runner);
  return TRUE;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_cl_inner_chain_interrupt (&SELF (element)->inner);
  return GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);
}

static GstCaps *
transform_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (FilterList) list = container_get_filter_list (SELF (base));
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

static gboolean
is_live (GstBaseTransform *base)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean live = FALSE;

  if (gst_pad_peer_query (base->sinkpad, query))
    gst_query_parse_latency (query, &live, NULL, NULL);
  return live;
}

static void
note_input (Container *self, GstCaps *caps)
{
  GstVideoInfo info;

  if (!gst_cl_format_read_caps (&info, caps))
    return;
  self->live = is_live (&self->parent);
  GST_OBJECT_LOCK (self);
  self->frame_duration = info.fps_n > 0
      ? MAX (gst_util_uint64_scale_int (GST_SECOND, info.fps_d, info.fps_n), 1)
      : USUAL_FRAME_DURATION;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *in_caps, GstCaps *out_caps)
{
  Container *self = SELF (base);
  GstVideoInfo in, out;

  if (!gst_cl_runner_read_caps (&self->runner, in_caps, &in) ||
      !gst_cl_runner_read_caps (&self->runner, out_caps, &out) ||
      !filter_list_set_caps (self->running, in_caps, out_caps))
    return FALSE;
  self->info = in;
  return TRUE;
}

static gboolean
decide_allocation (GstBaseTransform *base, GstQuery *query)
{
  return gst_cl_runner_decide_allocation (&SELF (base)->runner, query);
}

static gboolean
propose_allocation (GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
  return gst_cl_runner_propose_allocation (&SELF (base)->runner, query);
}

void
container_add_latency (Container *self, GstQuery *query, guint least, guint most)
{
  GstClockTime min, max;
  gboolean live;

  gst_query_parse_latency (query, &live, &min, &max);
  GST_OBJECT_LOCK (self);
  min += least * self->frame_duration;
  if (GST_CLOCK_TIME_IS_VALID (max))
    max += most * self->frame_duration;
  GST_OBJECT_UNLOCK (self);
  gst_query_set_latency (query, live, min, max);
}

void
container_announce_latency (Container *self)
{
  if (self->live)
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
}

static gboolean
query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  Container *self = SELF (base);

  if (gst_cl_inner_chain_is_open (&self->inner))
    return gst_cl_inner_chain_query (&self->inner, direction, query);
  return gst_cl_sharing_answer (&self->runner.sharing, query) ||
      parent_class->query (base, direction, query);
}

static gboolean
check_input (Container *self, GstCaps *caps)
{
  g_autoptr (GError) error = NULL;

  if (caps && !filter_list_check_input (self->running, caps, &error))
    gst_cl_runner_fail (&self->runner, error);
  return !error;
}

static GstFlowReturn
submit_input_buffer (GstBaseTransform *base, gboolean is_discont, GstBuffer *input)
{
  Container *self = SELF (base);
  const ContainerClass *klass = (ContainerClass *) G_OBJECT_GET_CLASS (self);

  if (gst_cl_inner_chain_is_open (&self->inner))
    return gst_cl_inner_chain_push (&self->inner, input);
  if (filter_list_sync (self->running, GST_BUFFER_PTS (input), &base->segment)) {
    g_autoptr (GstCaps) in = gst_pad_get_current_caps (base->sinkpad);
    g_autoptr (GstCaps) out = gst_pad_get_current_caps (base->srcpad);

    if (klass->drain)
      klass->drain (self);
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
  Container *self = SELF (base);
  GstCaps *caps = NULL;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    note_input (self, caps);
  }
  if (gst_cl_inner_chain_is_open (&self->inner))
    return gst_cl_inner_chain_send_event (&self->inner, GST_PAD_SINK, event);
  if (!check_input (self, caps)) {
    gst_event_unref (event);
    return FALSE;
  }
  return parent_class->sink_event (base, filter_list_handle_event (self->running, event));
}

static gboolean
src_event (GstBaseTransform *base, GstEvent *event)
{
  if (gst_cl_inner_chain_is_open (&SELF (base)->inner))
    return gst_cl_inner_chain_send_event (&SELF (base)->inner, GST_PAD_SRC, event);
  return parent_class->src_event (base, event);
}

/* GstBaseTransform takes a class without this for passthrough. */
static GstFlowReturn
transform (GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
  g_return_val_if_reached (GST_FLOW_ERROR);
}

static void
instance_init (GTypeInstance *instance, gpointer klass)
{
  Container *self = SELF (instance);

  gst_cl_runner_init (&self->runner, self, self->parent.srcpad);
  gst_cl_inner_chain_init (&self->inner, self->parent.sinkpad, self->parent.srcpad);
  gst_base_transform_set_qos_enabled (&self->parent, TRUE);
}

static void
class_init (gpointer data, gpointer unused)
{
  GstBaseTransformClass *klass = data;
  GObjectClass *object_class = data;
  g_autoptr (GstCaps) sink_caps = gst_cl_format_make_caps (GST_PAD_SINK);
  g_autoptr (GstCaps) src_caps = gst_cl_format_make_caps (GST_PAD_SRC);

  parent_class = g_type_class_peek_parent (klass);
  gst_type_mark_as_plugin_api (G_TYPE_FROM_CLASS (klass), 0);
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  GST_ELEMENT_CLASS (klass)->change_state = change_state;
  GST_ELEMENT_CLASS (klass)->post_message = gst_cl_transform_post_message;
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
  klass->transform = transform;

  g_object_class_install_property (object_class, PROP_FILTERS,
      g_param_spec_string ("filters", "Filters",
          "The OpenCL filters to run, such as \"clgamma gamma=1.2 ! clsepia\"", NULL,
          G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS |
              GST_PARAM_MUTABLE_READY));
  gst_element_class_add_pad_template (
      data, gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, sink_caps));
  gst_element_class_add_pad_template (
      data, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, src_caps));
}

GType
container_get_type (void)
{
  static gsize type;

  if (g_once_init_enter (&type)) {
    GType made = g_type_register_static_simple (GST_TYPE_BASE_TRANSFORM, "GstCLContainer",
        sizeof (ContainerClass), class_init, sizeof (Container), instance_init,
        G_TYPE_FLAG_ABSTRACT);

    g_type_add_interface_static (made, GST_TYPE_CHILD_PROXY, &(GInterfaceInfo){ child_proxy_init });
    g_once_init_leave (&type, made);
  }
  return type;
}
