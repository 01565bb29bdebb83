/* The aggregator base class: its life cycle and its negotiation. */
#include "aggregator.h"

typedef GstAggregatorClass GstCLAggregatorClass;

G_DEFINE_ABSTRACT_TYPE (GstCLAggregator, gst_cl_aggregator, GST_TYPE_AGGREGATOR)

#define PARENT_CLASS GST_AGGREGATOR_CLASS (gst_cl_aggregator_parent_class)
#define RUNNER(object) (&((GstCLAggregator *) object)->runner)

static GstFlowReturn
flush (GstAggregator *base)
{
  GstCLAggregator *self = (GstCLAggregator *) base;

  ocl_chain_forget (self->runner.chain);
  self->last_leader = NULL;
  self->made_until = 0;
  return GST_FLOW_OK;
}

static gboolean
start (GstAggregator *base)
{
  gst_cl_runner_start (RUNNER (base));
  flush (base);
  return gst_cl_runner_open_device (RUNNER (base));
}

static gboolean
stop_pad (GstElement *element, GstPad *pad, gpointer user_data)
{
  gst_cl_aggregator_pad_forget ((GstCLAggregatorPad *) pad);
  gst_clear_caps (&((GstCLAggregatorPad *) pad)->caps);
  return TRUE;
}

static gboolean
stop (GstAggregator *base)
{
  gst_element_foreach_sink_pad (GST_ELEMENT (base), stop_pad, NULL);
  gst_cl_runner_stop (RUNNER (base));
  return TRUE;
}

/* Drops what lies outside its segment, which has no running time. */
static GstBuffer *
clip (GstAggregator *base, GstAggregatorPad *pad, GstBuffer *buffer)
{
  if (pad->segment.format == GST_FORMAT_TIME && GST_BUFFER_PTS_IS_VALID (buffer) &&
      !GST_CLOCK_TIME_IS_VALID (
          gst_cl_aggregator_pad_get_span ((GstCLAggregatorPad *) pad, buffer).start))
    gst_clear_buffer (&buffer);
  return buffer;
}

static gboolean
sink_event (GstAggregator *base, GstAggregatorPad *base_pad, GstEvent *event)
{
  GstCLAggregatorPad *pad = (GstCLAggregatorPad *) base_pad;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    if (!gst_cl_runner_read_caps (RUNNER (base), caps, &pad->info)) {
      gst_event_unref (event);
      return FALSE;
    }
    gst_caps_replace (&pad->caps, caps);
  }
  return PARENT_CLASS->sink_event (base, base_pad, event);
}

static gboolean
is_first_input (GstAggregator *base, GstAggregatorPad *pad)
{
  return g_str_equal (GST_PAD_NAME (pad), "sink_0");
}

/* The output has the first input's caps. The others had best have them too, but need not. */
static void
answer_caps (GstAggregator *base, GstAggregatorPad *pad, GstQuery *query)
{
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (GST_PAD (pad));
  g_autoptr (GstCaps) downstream = gst_pad_peer_query_caps (base->srcpad, all);
  g_autoptr (GstCaps) caps = gst_cl_format_in_any_memory (downstream);
  g_autoptr (GstCaps) result = NULL;
  GstCaps *filter;

  if (!is_first_input (base, pad))
    caps = gst_caps_merge (caps, gst_caps_ref (all));
  gst_query_parse_caps (query, &filter);
  result = gst_caps_intersect_full (caps, filter ? filter : all, GST_CAPS_INTERSECT_FIRST);
  gst_query_set_caps_result (query, result);
}

/* Our pool does not depend on the other inputs, so its query need not wait for them. */
static gboolean
sink_query_pre_queue (GstAggregator *base, GstAggregatorPad *pad, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return gst_cl_runner_propose_allocation (RUNNER (base), query);
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS) {
    answer_caps (base, pad, query);
    return TRUE;
  }
  return gst_cl_sharing_answer (&RUNNER (base)->sharing, query) ||
      PARENT_CLASS->sink_query_pre_queue (base, pad, query);
}

static gboolean
src_query (GstAggregator *base, GstQuery *query)
{
  return gst_cl_sharing_answer (&RUNNER (base)->sharing, query) ||
      PARENT_CLASS->src_query (base, query);
}

static GstFlowReturn
update_src_caps (GstAggregator *base, GstCaps *downstream, GstCaps **result)
{
  GstCaps *first = RUNNER (base)->config.from.caps;
  g_autoptr (GstCaps) ours = first ? gst_cl_format_in_any_memory (first) : NULL;

  if (!ours)
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  *result = gst_caps_intersect_full (ours, downstream, GST_CAPS_INTERSECT_FIRST);
  return GST_FLOW_OK;
}

static gboolean
negotiated_src_caps (GstAggregator *base, GstCaps *caps)
{
  const GstVideoInfo *info = &RUNNER (base)->config.from.info;
  /* Live inputs that are out of phase bring matching frames up to one frame apart. */
  GstClockTime latency =
      info->fps_n > 0 ? gst_util_uint64_scale_int (GST_SECOND, info->fps_d, info->fps_n) : 0;

  gst_aggregator_set_latency (base, latency, latency);
  return gst_cl_runner_set_output (RUNNER (base), caps, FALSE);
}

static gboolean
decide_allocation (GstAggregator *base, GstQuery *query)
{
  return gst_cl_runner_decide_allocation (RUNNER (base), query);
}

static void
gst_cl_aggregator_class_init (GstCLAggregatorClass *klass)
{
  GstAggregatorClass *base_class = GST_AGGREGATOR_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_cl_format_make_caps (TRUE);

  gst_cl_element_base_class_init (klass);
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new_with_gtype (
          "sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, caps, gst_cl_aggregator_pad_get_type ()));
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new_with_gtype (
          "src", GST_PAD_SRC, GST_PAD_ALWAYS, caps, GST_TYPE_AGGREGATOR_PAD));

  base_class->start = start;
  base_class->stop = stop;
  base_class->flush = flush;
  base_class->clip = clip;
  base_class->sink_event = sink_event;
  base_class->sink_query_pre_queue = sink_query_pre_queue;
  base_class->src_query = src_query;
  base_class->update_src_caps = update_src_caps;
  base_class->negotiated_src_caps = negotiated_src_caps;
  base_class->decide_allocation = decide_allocation;
  base_class->aggregate = gst_cl_aggregator_aggregate;
  base_class->get_next_time = gst_cl_aggregator_get_next_time;
}

static void
gst_cl_aggregator_init (GstCLAggregator *self)
{
  gst_cl_runner_init (&self->runner, self, self->parent.srcpad);
}
