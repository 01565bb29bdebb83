/* The aggregator base class: its life cycle and its negotiation. */
#include "aggregator.h"

#include "gst/base/seek.h"

#include "gst/convert/negotiate.h"
#include "gst/memory/history-meta.h"

#include <string.h>

typedef GstAggregatorClass GstCLAggregatorClass;

G_DEFINE_ABSTRACT_TYPE (GstCLAggregator, gst_cl_aggregator, GST_TYPE_AGGREGATOR)

#define PARENT_CLASS GST_AGGREGATOR_CLASS (gst_cl_aggregator_parent_class)
#define RUNNER(object) (&((GstCLAggregator *) object)->runner)

/* An input's queue has room for two buffers, and two more may be on their way to it. */
enum { QUEUED_FRAMES = 2, FRAMES_IN_TRANSIT = QUEUED_FRAMES + 2 };

static gboolean
add_pad (GstElement *element, GstPad *pad, gpointer pads)
{
  g_ptr_array_add (pads, gst_object_ref (pad));
  return TRUE;
}

static gint
compare_numbers (gconstpointer a, gconstpointer b)
{
  const char *first = GST_PAD_NAME (*(GstPad **) a), *second = GST_PAD_NAME (*(GstPad **) b);
  gint longer = (gint) strlen (first) - (gint) strlen (second);

  return longer ? longer : strcmp (first, second);
}

GPtrArray *
gst_cl_aggregator_list_pads (GstAggregator *base)
{
  GPtrArray *pads = g_ptr_array_new_with_free_func (gst_object_unref);

  gst_element_foreach_sink_pad (GST_ELEMENT (base), add_pad, pads);
  g_ptr_array_sort (pads, compare_numbers);
  return pads;
}

static GstFlowReturn
flush (GstAggregator *base)
{
  GstCLAggregator *self = (GstCLAggregator *) base;

  ocl_chain_forget (self->runner.chain);
  self->last_leader = NULL;
  self->made_until = self->sent_until = 0;
  self->discont = FALSE;
  gst_segment_init (&self->segment, GST_FORMAT_UNDEFINED);
  gst_clear_event (&self->segment_done);
  gst_cl_qos_reset (&self->qos, GST_ELEMENT (base));
  GST_OBJECT_LOCK (self);
  self->position = GST_CLOCK_TIME_NONE;
  GST_OBJECT_UNLOCK (self);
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
  gst_cl_aggregator_pad_reset ((GstCLAggregatorPad *) pad);
  return TRUE;
}

static gboolean
stop (GstAggregator *base)
{
  gst_element_foreach_sink_pad (GST_ELEMENT (base), stop_pad, NULL);
  gst_clear_event (&((GstCLAggregator *) base)->segment_done);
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
  GstCLAggregator *self = (GstCLAggregator *) base;
  GstCLAggregatorPad *pad = (GstCLAggregatorPad *) base_pad;
  GstEventType type = GST_EVENT_TYPE (event);
  gboolean result = TRUE;
  GstCaps *caps;

  if (type == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    if (!gst_cl_runner_read_caps (&self->runner, caps, &pad->info)) {
      gst_event_unref (event);
      return FALSE;
    }
    gst_caps_replace (&pad->caps, caps);
  }
  /* appsrc may send a gap before its segment, which GstAggregator 1.22 does not expect. */
  if (type == GST_EVENT_GAP && base_pad->segment.format != GST_FORMAT_TIME) {
    gst_event_unref (event);
    return TRUE;
  }
  if (type != GST_EVENT_SEGMENT && type != GST_EVENT_SEGMENT_DONE && type != GST_EVENT_EOS)
    return PARENT_CLASS->sink_event (base, base_pad, event);

  if (pad == self->last_leader && gst_cl_event_breaks_history (event, &base_pad->segment))
    ocl_chain_forget (self->runner.chain);
  gst_cl_aggregator_note_event (self, pad, event);
  if (type == GST_EVENT_SEGMENT_DONE)
    gst_event_unref (event);
  else
    result = PARENT_CLASS->sink_event (base, base_pad, event);
  gst_cl_aggregator_review_segments (self);
  return result;
}

static gboolean
src_event (GstAggregator *base, GstEvent *event)
{
  GstCLAggregator *self = (GstCLAggregator *) base;
  GstEventType type = GST_EVENT_TYPE (event);

  gst_cl_qos_note (&self->qos, GST_ELEMENT (base), event);
  if (type == GST_EVENT_SEEK)
    return gst_cl_forward_seek (base, PARENT_CLASS, event, &self->seek_seqnum);
  if (type == GST_EVENT_RECONFIGURE)
    g_atomic_int_set (&self->frames_in_transit, FRAMES_IN_TRANSIT);
  /* GstAggregator drops these two, but the output has its inputs' caps and positions. */
  if (type == GST_EVENT_RECONFIGURE || type == GST_EVENT_NAVIGATION)
    return gst_pad_event_default (base->srcpad, GST_OBJECT (base), event);
  return PARENT_CLASS->src_event (base, event);
}

static gboolean
is_first_input (GstAggregator *base, GstAggregatorPad *pad)
{
  g_autoptr (GPtrArray) pads = gst_cl_aggregator_list_pads (base);

  return pads->len > 0 && pads->pdata[0] == pad;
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
answer_position (GstCLAggregator *self, GstQuery *query)
{
  GstClockTime position;

  GST_OBJECT_LOCK (self);
  position = self->position;
  GST_OBJECT_UNLOCK (self);
  return gst_cl_answer_position (query, position);
}

/* The output lasts as long as the longest input. An unknown duration is the greatest. */
static gboolean
answer_duration (GstAggregator *base, GstQuery *query)
{
  g_autoptr (GPtrArray) pads = gst_cl_aggregator_list_pads (base);
  gboolean answered = FALSE;
  guint64 longest = 0;
  gint64 duration;
  GstFormat format;

  gst_query_parse_duration (query, &format, NULL);
  for (guint i = 0; i < pads->len; i++) {
    if (gst_pad_peer_query_duration (pads->pdata[i], format, &duration)) {
      longest = MAX (longest, (guint64) duration);
      answered = TRUE;
    }
  }
  if (answered)
    gst_query_set_duration (query, format, (gint64) longest);
  return answered;
}

static gboolean
src_query (GstAggregator *base, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_DURATION)
    return answer_duration (base, query);
  if (GST_QUERY_TYPE (query) == GST_QUERY_POSITION &&
      answer_position ((GstCLAggregator *) base, query))
    return TRUE;
  return gst_cl_sharing_answer (&RUNNER (base)->sharing, query) ||
      PARENT_CLASS->src_query (base, query);
}

/* GstAggregator negotiates before it is known which frame is next, and so which caps. */
static gboolean
put_off_negotiation (GstAggregator *base)
{
  ((GstCLAggregator *) base)->renegotiates = TRUE;
  return TRUE;
}

GstFlowReturn
gst_cl_aggregator_negotiate (GstCLAggregator *self, GstCaps *caps)
{
  GstCLConfig *config = &self->runner.config;
  GstPad *src_pad = self->parent.srcpad;
  gboolean same = config->from.caps && gst_caps_is_equal (config->from.caps, caps);

  if (!gst_pad_check_reconfigure (src_pad) && !self->renegotiates && !self->converts && same)
    return GST_FLOW_OK;
  if (!same)
    gst_cl_config_set_caps (config, caps, caps);
  /* A flush drops the caps event. */
  self->renegotiates = !PARENT_CLASS->negotiate (&self->parent) || GST_PAD_IS_FLUSHING (src_pad);
  if (!self->renegotiates)
    return GST_FLOW_OK;
  return GST_PAD_IS_FLUSHING (src_pad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
}

/* Returns those of @ours that the pad can have and downstream takes. */
static GstCaps *
ask_downstream (GstAggregator *base, GstCaps *ours)
{
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (base->srcpad);
  g_autoptr (GstCaps) anywhere = gst_cl_format_in_any_memory (ours);
  g_autoptr (GstCaps) possible = gst_caps_intersect_full (anywhere, all, GST_CAPS_INTERSECT_FIRST);
  g_autoptr (GstCaps) taken = gst_pad_peer_query_caps (base->srcpad, possible);

  return gst_caps_intersect_full (possible, taken, GST_CAPS_INTERSECT_FIRST);
}

/* Returns the caps nearest to @input that downstream takes, or empty ones. */
static GstCaps *
choose_conversion (GstAggregator *base, const GstCLSide *input)
{
  g_autoptr (GstCaps) wide = gst_cl_widen_converted_caps (NULL, GST_PAD_SINK, input->caps);
  g_autoptr (GstCaps) taken = NULL;

  gst_structure_remove_field (gst_caps_get_structure (wide, 0), "framerate");
  taken = gst_caps_make_writable (ask_downstream (base, wide));
  if (gst_caps_is_empty (taken))
    return g_steal_pointer (&taken);
  for (guint i = 0; i < gst_caps_get_size (taken); i++)
    gst_structure_fixate_field_nearest_fraction (
        gst_caps_get_structure (taken, i), "framerate", input->info.fps_n, input->info.fps_d);
  return gst_cl_choose_converted_caps (NULL, GST_PAD_SINK, input->caps, taken);
}

/* Downstream is asked about these very caps, since while it changes over it may still take some
 * that it no longer offers. */
static GstFlowReturn
update_src_caps (GstAggregator *base, GstCaps *offered, GstCaps **result)
{
  GstCLAggregator *self = (GstCLAggregator *) base;
  const GstCLSide *input = &self->runner.config.from;

  *result = ask_downstream (base, input->caps);
  /* Frames that were on their way when downstream stopped taking their caps are converted. */
  self->converts = gst_caps_is_empty (*result) && gst_pad_has_current_caps (base->srcpad) &&
      g_atomic_int_add (&self->frames_in_transit, -1) > 0;
  if (self->converts)
    gst_caps_take (result, choose_conversion (base, input));
  if (!gst_caps_is_empty (*result))
    *result = gst_cl_export_choose_memory (base->srcpad, gst_caps_fixate (*result));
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

  gst_cl_mixer_base_class_init (element_class, gst_cl_aggregator_pad_get_type ());

  base_class->start = start;
  base_class->stop = stop;
  base_class->flush = flush;
  base_class->clip = clip;
  base_class->sink_event = sink_event;
  base_class->sink_query_pre_queue = sink_query_pre_queue;
  base_class->src_event = src_event;
  base_class->src_query = src_query;
  base_class->negotiate = put_off_negotiation;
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
  self->runner.holds = QUEUED_FRAMES;
  self->position = GST_CLOCK_TIME_NONE;
}
