/* clcompositor: its properties, its life cycle, and its events and queries. */
#include "elements/elements.h"

#include "compositor.h"

#include "gst/base/seek.h"
#include "gst/memory/metadata.h"

typedef GstVideoAggregatorClass GstCLCompositorBaseClass;

static void init_child_proxy (GstChildProxyInterface *interface);

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (GstCLCompositorBase, gst_cl_compositor_base,
    GST_TYPE_VIDEO_AGGREGATOR, G_IMPLEMENT_INTERFACE (GST_TYPE_CHILD_PROXY, init_child_proxy))

#define PARENT_CLASS GST_AGGREGATOR_CLASS (gst_cl_compositor_base_parent_class)
#define SELF(object) ((GstCLCompositorBase *) (object))
#define RUNNER(object) (&SELF (object)->runner)

/* An input's frame that is showing, and two in its queue. */
enum { HELD_FRAMES = 3 };

static const GEnumValue backgrounds[] = {
  { BACKGROUND_CHECKER, "Grey squares", "checker" },
  { BACKGROUND_BLACK, "Black", "black" },
  { BACKGROUND_WHITE, "White", "white" },
  { BACKGROUND_TRANSPARENT, "Transparent, or black in a format with no alpha", "transparent" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "background", "What shows where no input does",
      GST_CL_ENUM (CompositorSettings, background, backgrounds) },
  { "method", "How to scale", GST_CL_ENUM (CompositorSettings, method, gst_cl_resample_methods),
      .initial = OCL_RESAMPLE_BILINEAR },
  { NULL },
};

const GstCLFilterInfo gst_cl_compositor = {
  .name = "clcompositor",
  .title = "OpenCL compositor",
  .summary = "Places, scales and blends several streams into one picture",
  .klass = "Filter/Editor/Video/Compositor",
  .properties = properties,
  .settings_size = sizeof (CompositorSettings),
};

CompositorSettings
compositor_get_settings (GstCLCompositorBase *self)
{
  CompositorSettings settings;

  GST_OBJECT_LOCK (self);
  settings = *(CompositorSettings *) self->runner.config.settings;
  GST_OBJECT_UNLOCK (self);
  return settings;
}

GArray *
compositor_list_layers (GstCLCompositorBase *self, double pixel_aspect, gboolean with_buffers)
{
  GArray *layers = g_array_new (FALSE, FALSE, sizeof (Layer));

  g_array_set_clear_func (layers, layer_clear);
  GST_OBJECT_LOCK (self);
  /* The base class keeps the pads in their z-order. */
  for (const GList *link = GST_ELEMENT (self)->sinkpads; link; link = link->next) {
    Layer layer = layer_describe (link->data, pixel_aspect);
    GstBuffer *buffer =
        with_buffers ? gst_video_aggregator_pad_get_current_buffer (link->data) : NULL;

    if (buffer && layer.info.width > 0 && !gst_cl_buffer_is_empty_gap (buffer))
      layer.buffer = gst_buffer_ref (buffer);
    g_array_append_val (layers, layer);
  }
  GST_OBJECT_UNLOCK (self);
  return layers;
}

static double
get_pixel_aspect (GstCLCompositorBase *self)
{
  double aspect;

  GST_OBJECT_LOCK (self);
  aspect = (double) MAX (self->parent.info.par_n, 1) / MAX (self->parent.info.par_d, 1);
  GST_OBJECT_UNLOCK (self);
  return aspect;
}

/* The base class holds its lock over the next two, and a pad cannot be released meanwhile. So they
 * only note the frame's times and layers, and finish_buffer () makes it, which may have to wait for
 * the compiler. */
static GstFlowReturn
create_output_buffer (GstVideoAggregator *base, GstBuffer **times)
{
  *times = gst_buffer_new ();
  return GST_FLOW_OK;
}

static GstFlowReturn
aggregate_frames (GstVideoAggregator *base, GstBuffer *times)
{
  SELF (base)->layers = compositor_list_layers (SELF (base), get_pixel_aspect (SELF (base)), TRUE);
  return GST_FLOW_OK;
}

static GstFlowReturn
finish_buffer (GstAggregator *base, GstBuffer *buffer)
{
  GstCLRunner *runner = RUNNER (base);
  g_autoptr (GstBuffer) times = buffer;
  g_autoptr (GError) error = NULL;
  GstBuffer *output;

  gst_cl_config_sync (
      &runner->config, GST_BUFFER_PTS (times), &GST_AGGREGATOR_PAD (base->srcpad)->segment);
  output = compositor_make_frame (SELF (base), times, &error);
  g_clear_pointer (&SELF (base)->layers, g_array_unref);
  return output ? PARENT_CLASS->finish_buffer (base, output) : gst_cl_runner_fail (runner, error);
}

/* The base class ends the stream at its segment's stop. Where the inputs may go on in new segments,
 * the output follows their running time in one segment with no end. */
static void
open_segment (GstAggregator *base)
{
  GstSegment segment;

  GST_OBJECT_LOCK (base);
  segment = GST_AGGREGATOR_PAD (base->srcpad)->segment;
  GST_OBJECT_UNLOCK (base);
  if (segment.rate < 0 || !GST_CLOCK_TIME_IS_VALID (segment.stop) ||
      !((segment.flags & GST_SEGMENT_FLAG_SEGMENT) || g_atomic_int_get (&SELF (base)->runs_on)))
    return;
  segment.stop = GST_CLOCK_TIME_NONE;
  gst_aggregator_update_segment (base, &segment);
}

/* The sources may have finished already, and then nobody else will say so. */
static void
report_refusal (GstAggregator *base)
{
  if (!gst_cl_element_link_has_failed (RUNNER (base)->link))
    GST_ELEMENT_FLOW_ERROR (base, GST_FLOW_NOT_NEGOTIATED);
}

static gboolean
negotiate (GstAggregator *base)
{
  gboolean agreed = PARENT_CLASS->negotiate (base);

  if (!agreed && !GST_PAD_IS_FLUSHING (base->srcpad))
    report_refusal (base);
  return agreed;
}

static GstFlowReturn
aggregate (GstAggregator *base, gboolean timeout)
{
  GstFlowReturn flow;

  if (gst_cl_element_link_has_failed (RUNNER (base)->link))
    return GST_FLOW_ERROR;
  open_segment (base);
  flow = PARENT_CLASS->aggregate (base, timeout);
  if (flow == GST_FLOW_NOT_NEGOTIATED)
    report_refusal (base);
  return flow == GST_FLOW_EOS && !gst_cl_runner_finish (RUNNER (base)) ? GST_FLOW_ERROR : flow;
}

static GstFlowReturn
flush (GstAggregator *base)
{
  g_atomic_int_set (&SELF (base)->runs_on, FALSE);
  return PARENT_CLASS->flush (base);
}

static gboolean
start (GstAggregator *base)
{
  SELF (base)->runs_on = FALSE;
  gst_cl_runner_start (RUNNER (base));
  return gst_cl_runner_open_device (RUNNER (base)) && PARENT_CLASS->start (base);
}

static gboolean
stop_pad (GstElement *element, GstPad *pad, gpointer unused)
{
  compositor_pad_stop (GST_CL_COMPOSITOR_PAD (pad));
  return TRUE;
}

static gboolean
stop (GstAggregator *base)
{
  gboolean stopped = PARENT_CLASS->stop (base);

  gst_element_foreach_sink_pad (GST_ELEMENT (base), stop_pad, NULL);
  gst_cl_runner_stop (RUNNER (base));
  return stopped;
}

static GstCaps *
update_caps (GstVideoAggregator *base, GstCaps *allowed)
{
  return gst_caps_ref (allowed);
}

static GstCaps *
fixate_src_caps (GstAggregator *base, GstCaps *allowed)
{
  return compositor_choose_caps (SELF (base), allowed);
}

static gboolean
negotiated_src_caps (GstAggregator *base, GstCaps *caps)
{
  GstCLRunner *runner = RUNNER (base);
  GstVideoInfo info;

  /* Each new input negotiates, and the memory that is in use should outlast that. */
  if (!runner->config.to.caps || !gst_caps_is_equal (runner->config.to.caps, caps)) {
    if (!gst_cl_runner_read_caps (runner, caps, &info) ||
        !gst_cl_runner_set_output (runner, caps, FALSE))
      return FALSE;
    gst_cl_config_set_caps (&runner->config, caps, caps);
  }
  return PARENT_CLASS->negotiated_src_caps (base, caps);
}

static gboolean
decide_allocation (GstAggregator *base, GstQuery *query)
{
  return gst_cl_runner_decide_allocation (RUNNER (base), query);
}

static void
refuse_times (GstAggregator *base, GstPad *pad)
{
  g_autoptr (GError) error = g_error_new (OCL_ERROR, OCL_ERROR_INPUT,
      "The input %s has no timestamps, by which frames are matched. On an appsrc, set format=time "
      "and stamp each buffer, or set do-timestamp=true.",
      GST_PAD_NAME (pad));

  gst_cl_runner_fail (RUNNER (base), error);
}

static void
refuse_bare_buffer (GstAggregator *base, GstPad *pad)
{
  g_autoptr (GError) error = g_error_new (OCL_ERROR, OCL_ERROR_INPUT,
      "A buffer came to %s before any caps. Set the caps on its source.", GST_PAD_NAME (pad));

  gst_cl_runner_fail (RUNNER (base), error);
}

/* Not in the base class's `clip`, which may run under the object lock, where no error can be
 * posted. */
static GstPadProbeReturn
check_buffer (GstPad *pad, GstPadProbeInfo *probe, gpointer base)
{
  if (!GST_BUFFER_PTS_IS_VALID (probe->data))
    refuse_times (base, pad);
  else if (!gst_pad_has_current_caps (pad) && !gst_cl_buffer_is_empty_gap (probe->data))
    refuse_bare_buffer (base, pad);
  else
    return GST_PAD_PROBE_OK;
  gst_buffer_unref (probe->data);
  GST_PAD_PROBE_INFO_FLOW_RETURN (probe) = GST_FLOW_ERROR;
  return GST_PAD_PROBE_HANDLED;
}

/* Newer base classes refuse another format here too, but tell only the log. */
static GstFlowReturn
sink_event_pre_queue (GstAggregator *base, GstAggregatorPad *pad, GstEvent *event)
{
  const GstSegment *segment = NULL;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    gst_event_parse_segment (event, &segment);
  if (!segment || segment->format == GST_FORMAT_TIME)
    return PARENT_CLASS->sink_event_pre_queue (base, pad, event);
  refuse_times (base, GST_PAD (pad));
  gst_event_unref (event);
  return GST_FLOW_ERROR;
}

static gboolean
check_event (GstAggregator *base, GstAggregatorPad *pad, GstEvent *event)
{
  g_autoptr (GError) error = NULL;
  GstVideoInfo info;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return TRUE;
  gst_event_parse_caps (event, &caps);
  if (!gst_cl_runner_read_caps (RUNNER (base), caps, &info))
    return FALSE;
  if (!compositor_check_interlacing (SELF (base), GST_PAD (pad), &info, &error))
    gst_cl_runner_fail (RUNNER (base), error);
  return !error;
}

/* Takes over @event. The base class reads each input's caps itself. */
static GstEvent *
complete_caps (GstEvent *event)
{
  g_autoptr (GstEvent) given = event;
  g_autoptr (GstCaps) complete = NULL;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return g_steal_pointer (&given);
  gst_event_parse_caps (event, &caps);
  complete = gst_cl_format_complete_caps (caps);
  return gst_event_new_caps (complete);
}

static gboolean
sink_event (GstAggregator *base, GstAggregatorPad *pad, GstEvent *event)
{
  gboolean good = check_event (base, pad, event);

  /* The output's segment outlasts an input's. */
  if (good && GST_EVENT_TYPE (event) != GST_EVENT_SEGMENT_DONE)
    return PARENT_CLASS->sink_event (base, pad, complete_caps (event));
  gst_event_unref (event);
  return good;
}

/* A pointer's events go to each input under it, in that input's coordinates. Keys go to all. */
static void
send_navigation (GstCLCompositorBase *self, GstEvent *event)
{
  g_autoptr (GArray) layers = compositor_list_layers (self, get_pixel_aspect (self), FALSE);
  double x = 0, y = 0;
  gboolean points = gst_navigation_event_get_coordinates (event, &x, &y);

  for (guint i = 0; i < layers->len; i++) {
    const Layer *layer = &g_array_index (layers, Layer, i);
    const OclRectangle *place = &layer->place;
    OclTransform move =
        points && place->width > 0 ? layer_get_move (layer) : OCL_TRANSFORM_IDENTITY;

    if (!points ||
        (x >= place->x && x < place->x + place->width && y >= place->y &&
            y < place->y + place->height))
      gst_pad_push_event (
          GST_PAD (layer->pad), gst_cl_move_pointer_back (gst_event_ref (event), &move));
  }
}

static gboolean
src_event (GstAggregator *base, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK) {
    if (!gst_cl_seek_flushes (event))
      g_atomic_int_set (&SELF (base)->runs_on, TRUE);
    return gst_cl_forward_seek (base, PARENT_CLASS, event, &SELF (base)->seek_seqnum);
  }
  if (GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION)
    return PARENT_CLASS->src_event (base, event);
  send_navigation (SELF (base), event);
  gst_event_unref (event);
  return TRUE;
}

/* These answers do not depend on the other inputs, so they need not wait for them. */
static gboolean
sink_query_pre_queue (GstAggregator *base, GstAggregatorPad *pad, GstQuery *query)
{
  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_ALLOCATION:
      return gst_cl_runner_propose_allocation (RUNNER (base), query);
    case GST_QUERY_CAPS:
      compositor_answer_caps (SELF (base), GST_PAD (pad), query);
      return TRUE;
    case GST_QUERY_ACCEPT_CAPS:
      return gst_pad_query_default (GST_PAD (pad), GST_OBJECT (base), query);
    default:
      return gst_cl_sharing_answer (&RUNNER (base)->sharing, query) ||
          PARENT_CLASS->sink_query_pre_queue (base, pad, query);
  }
}

static gboolean
src_query (GstAggregator *base, GstQuery *query)
{
  return gst_cl_sharing_answer (&RUNNER (base)->sharing, query) ||
      PARENT_CLASS->src_query (base, query);
}

static GObject *
get_child_by_index (GstChildProxy *proxy, guint index)
{
  GObject *pad;

  GST_OBJECT_LOCK (proxy);
  pad = g_list_nth_data (GST_ELEMENT (proxy)->sinkpads, index);
  if (pad)
    gst_object_ref (pad);
  GST_OBJECT_UNLOCK (proxy);
  return pad;
}

static guint
get_children_count (GstChildProxy *proxy)
{
  guint count;

  GST_OBJECT_LOCK (proxy);
  count = GST_ELEMENT (proxy)->numsinkpads;
  GST_OBJECT_UNLOCK (proxy);
  return count;
}

/* It lets a launch line set sink_0::xpos. */
static void
init_child_proxy (GstChildProxyInterface *interface)
{
  interface->get_child_by_index = get_child_by_index;
  interface->get_children_count = get_children_count;
}

static GstPad *
request_new_pad (
    GstElement *element, GstPadTemplate *template, const char *name, const GstCaps *caps)
{
  GstPad *pad = GST_ELEMENT_CLASS (PARENT_CLASS)->request_new_pad (element, template, name, caps);

  if (pad) {
    /* As a filter does, it takes caps that leave out a field, such as the frame rate. */
    GST_PAD_SET_ACCEPT_INTERSECT (pad);
    GST_PAD_SET_ACCEPT_TEMPLATE (pad);
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, check_buffer, element, NULL);
    gst_child_proxy_child_added (GST_CHILD_PROXY (element), G_OBJECT (pad), GST_PAD_NAME (pad));
  }
  return pad;
}

static void
release_pad (GstElement *element, GstPad *pad)
{
  gst_child_proxy_child_removed (GST_CHILD_PROXY (element), G_OBJECT (pad), GST_PAD_NAME (pad));
  GST_ELEMENT_CLASS (PARENT_CLASS)->release_pad (element, pad);
}

static void
gst_cl_compositor_base_class_init (GstCLCompositorBaseClass *klass)
{
  GstAggregatorClass *base_class = GST_AGGREGATOR_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  gst_cl_mixer_base_class_init (element_class, gst_cl_compositor_pad_get_type ());

  element_class->request_new_pad = request_new_pad;
  element_class->release_pad = release_pad;
  base_class->start = start;
  base_class->stop = stop;
  base_class->flush = flush;
  base_class->sink_event_pre_queue = sink_event_pre_queue;
  base_class->sink_event = sink_event;
  base_class->sink_query_pre_queue = sink_query_pre_queue;
  base_class->src_event = src_event;
  base_class->src_query = src_query;
  base_class->negotiate = negotiate;
  base_class->fixate_src_caps = fixate_src_caps;
  base_class->negotiated_src_caps = negotiated_src_caps;
  base_class->decide_allocation = decide_allocation;
  base_class->aggregate = aggregate;
  base_class->finish_buffer = finish_buffer;
  klass->update_caps = update_caps;
  klass->create_output_buffer = create_output_buffer;
  klass->aggregate_frames = aggregate_frames;
}

static void
gst_cl_compositor_base_init (GstCLCompositorBase *self)
{
  gst_cl_runner_init (&self->runner, self, GST_AGGREGATOR (self)->srcpad);
  self->runner.holds = HELD_FRAMES;
}
