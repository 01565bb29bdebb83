/* What an aggregator does for one output: match its inputs' frames, and have them combined. */
#include "aggregator.h"

#include "opencl/fusion/planner.h"

#include <string.h>

/* Containers round timestamps to milliseconds. */
#define SLACK GST_MSECOND

typedef struct {
  GstCLAggregator *self;
  GPtrArray *pads;
  gboolean timeout; /* live inputs that have not brought a frame are not waited for */
  GstCLAggregatorPad *leader;
  GstBuffer *lead; /* the head of its queue */
  GstCLSpan span;
  GError *error;
} Cycle;

static void
cycle_clear (Cycle *cycle)
{
  g_ptr_array_unref (cycle->pads);
  gst_clear_buffer (&cycle->lead);
  g_clear_error (&cycle->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Cycle, cycle_clear)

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

static GPtrArray *
list_pads (GstAggregator *base)
{
  GPtrArray *pads = g_ptr_array_new_with_free_func (gst_object_unref);

  gst_element_foreach_sink_pad (GST_ELEMENT (base), add_pad, pads);
  g_ptr_array_sort (pads, compare_numbers);
  return pads;
}

GstClockTime
gst_cl_aggregator_get_next_time (GstAggregator *base)
{
  g_autoptr (GPtrArray) pads = list_pads (base);

  for (guint i = 0; i < pads->len; i++) {
    g_autoptr (GstBuffer) head = gst_aggregator_pad_peek_buffer (pads->pdata[i]);

    /* Another input's frame may span several outputs, and is due only with the next of them. */
    if (head)
      return MAX (gst_cl_aggregator_pad_get_span (pads->pdata[i], head).start,
          i > 0 ? ((GstCLAggregator *) base)->made_until : 0);
  }
  return GST_CLOCK_TIME_NONE;
}

static gboolean
must_wait_for (const Cycle *cycle, GstCLAggregatorPad *pad)
{
  return !cycle->timeout && !gst_aggregator_pad_is_eos (&pad->parent);
}

static gboolean
show (Cycle *cycle, GstCLAggregatorPad *pad, GstBuffer *head)
{
  g_auto (GstCLImport) import = { NULL };

  return pad->head_is_shown ||
      gst_cl_aggregator_pad_show (
          pad, cycle->self->runner.sharing.context, head, &import, &cycle->error);
}

/* Sets the leader, unless data must be waited for or a buffer had to be passed over first. */
static void
choose_leader (Cycle *cycle)
{
  GstCLAggregatorPad *in_gap = NULL;

  for (guint i = 0; i < cycle->pads->len; i++) {
    GstCLAggregatorPad *pad = cycle->pads->pdata[i];
    g_autoptr (GstBuffer) head = gst_aggregator_pad_peek_buffer (&pad->parent);

    if (!head && must_wait_for (cycle, pad))
      return;
    if (head && gst_cl_buffer_is_empty_gap (head)) {
      in_gap = in_gap ? in_gap : pad;
    } else if (head) {
      cycle->span = gst_cl_aggregator_pad_get_span (pad, head);
      /* While this input was silent another led, so the output for this frame's time has been made.
       */
      if (pad != cycle->self->last_leader && GST_CLOCK_TIME_IS_VALID (cycle->span.start) &&
          cycle->span.start + SLACK < cycle->self->made_until) {
        show (cycle, pad, head);
        gst_cl_aggregator_pad_drop_head (pad);
        return;
      }
      cycle->leader = pad;
      cycle->lead = g_steal_pointer (&head);
      return;
    }
  }
  if (in_gap)
    gst_cl_aggregator_pad_drop_head (in_gap);
}

/* Brings @pad one step nearer to the leader's time, and returns whether it is there. A frame stays
 * in its queue while later outputs need it, so that its successor is not waited for. */
static gboolean
follow (Cycle *cycle, GstCLAggregatorPad *pad)
{
  g_autoptr (GstBuffer) head = gst_aggregator_pad_peek_buffer (&pad->parent);
  GstClockTime now = cycle->span.start + SLACK;
  gboolean timed = GST_CLOCK_TIME_IS_VALID (cycle->span.start);
  GstCLSpan span;

  if (!head)
    return !must_wait_for (cycle, pad) ||
        (timed && GST_CLOCK_TIME_IS_VALID (pad->shown_until) && pad->shown_until > now);
  span = gst_cl_aggregator_pad_get_span (pad, head);
  timed &= GST_CLOCK_TIME_IS_VALID (span.start);
  if (timed && span.start > now)
    return TRUE;
  if (!show (cycle, pad, head))
    return FALSE;
  /* A frame that has ended, or has no duration, is dropped to see whether the next has begun. */
  if (!timed || span.end > now || span.start + 2 * SLACK > now)
    return TRUE;
  gst_cl_aggregator_pad_drop_head (pad);
  return FALSE;
}

static void
drop_spent_frames (const Cycle *cycle)
{
  for (guint i = 0; i < cycle->pads->len; i++) {
    GstCLAggregatorPad *pad = cycle->pads->pdata[i];

    if (pad->head_is_shown &&
        (!GST_CLOCK_TIME_IS_VALID (cycle->span.end) ||
            !GST_CLOCK_TIME_IS_VALID (pad->shown_until) ||
            pad->shown_until <= cycle->span.end + SLACK))
      gst_cl_aggregator_pad_drop_head (pad);
  }
}

static void
unref_input (gpointer frame)
{
  if (frame)
    ocl_frame_unref (frame);
}

/* Returns the frame of @pad, to be read as that of @first is. */
static OclFrame *
match_frame (const GstCLAggregatorPad *first, const GstCLAggregatorPad *pad, GError **error)
{
  const OclGeometry *wanted = ocl_frame_get_geometry (first->frame);
  OclGeometry geometry = *ocl_frame_get_geometry (pad->frame);
  OclBuffer *pixels;

  if (geometry.width != wanted->width || geometry.height != wanted->height) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "The inputs differ in size: %s is %dx%d and %s is %dx%d. Scale one of them with "
        "\"clcolorspace ! video/x-raw,width=%d,height=%d\".",
        GST_PAD_NAME (first), wanted->width, wanted->height, GST_PAD_NAME (pad), geometry.width,
        geometry.height, wanted->width, wanted->height);
    return NULL;
  }
  if (geometry.fields == wanted->fields)
    return ocl_frame_ref (pad->frame);
  geometry.fields = wanted->fields;
  pixels = ocl_frame_realize (pad->frame, error);
  return pixels ? ocl_frame_new (ocl_frame_get_context (pad->frame), &geometry, pixels) : NULL;
}

/* Returns the pads' frames, or NULL. */
static GPtrArray *
list_inputs (Cycle *cycle, const GstCLAggregatorPad *first)
{
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func (unref_input);

  for (guint i = 0; i < cycle->pads->len && !cycle->error; i++) {
    const GstCLAggregatorPad *pad = cycle->pads->pdata[i];

    g_ptr_array_add (inputs, pad->frame ? match_frame (first, pad, &cycle->error) : NULL);
  }
  return cycle->error ? NULL : g_steal_pointer (&inputs);
}

/* Returns the cycle's span as positions in the output's segment, which moves on to it. */
static GstCLSpan
advance (const Cycle *cycle)
{
  GstSegment *segment = &GST_AGGREGATOR_PAD (cycle->self->parent.srcpad)->segment;
  GstClockTime start = 0, end = 0;

  if (!GST_CLOCK_TIME_IS_VALID (cycle->span.start))
    return cycle->span;
  GST_OBJECT_LOCK (cycle->self);
  gst_segment_position_from_running_time_full (segment, GST_FORMAT_TIME, cycle->span.start, &start);
  gst_segment_position_from_running_time_full (segment, GST_FORMAT_TIME, cycle->span.end, &end);
  segment->position = end;
  GST_OBJECT_UNLOCK (cycle->self);

  cycle->self->made_until = MAX (cycle->span.end, cycle->span.start + 2 * SLACK);
  cycle->self->last_leader = cycle->leader;
  return (GstCLSpan){ MIN (start, end), MAX (start, end) };
}

static gboolean
negotiate (GstCLAggregator *self, GstCaps *caps)
{
  GstCLConfig *config = &self->runner.config;

  if (config->from.caps && gst_caps_is_equal (config->from.caps, caps) && self->runner.pool)
    return TRUE;
  gst_cl_config_set_caps (config, caps, caps);
  if (gst_aggregator_negotiate (&self->parent))
    return TRUE;
  gst_clear_caps (&config->from.caps);
  return FALSE;
}

static GstFlowReturn
make_output (Cycle *cycle, GstBuffer **output)
{
  GstCLAggregator *self = cycle->self;
  const GstCLAggregatorPad *first = cycle->pads->pdata[0];
  g_auto (GstCLImport) import = { NULL };
  g_auto (OclOutcome) outcome = { NULL };
  g_autoptr (GPtrArray) inputs = NULL;
  g_autoptr (GstCLSnapshot) snapshot = NULL;
  const GstSegment *segment = &GST_AGGREGATOR_PAD (self->parent.srcpad)->segment;
  g_autoptr (OclClient) client = ocl_client_enter (&self->runner.client);
  OclChainInput input;
  GstCLSpan span;

  if (!gst_cl_aggregator_pad_show (
          cycle->leader, self->runner.sharing.context, cycle->lead, &import, &cycle->error))
    return GST_FLOW_ERROR;
  for (guint i = 1; !first->frame; i++)
    first = cycle->pads->pdata[i];
  if (!negotiate (self, first->frame_caps))
    return GST_PAD_IS_FLUSHING (self->parent.srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  span = advance (cycle);
  gst_cl_config_sync (&self->runner.config, span.start, segment);
  inputs = list_inputs (cycle, first);
  input = (OclChainInput){ first->frame, .inputs = inputs };
  if (inputs)
    snapshot = gst_cl_config_take_snapshot (
        &self->runner.config, span.start, segment, self->runner.chain, &input, &cycle->error);
  if (snapshot &&
      gst_cl_snapshot_describe (snapshot, self->runner.chain, &input, &outcome, &cycle->error)) {
    GstClockTime times[] = { span.start,
      span.end > span.start ? span.end - span.start : GST_BUFFER_DURATION (cycle->lead) };

    *output = gst_cl_runner_emit (&self->runner,
        &(GstCLOutput){ &import, segment, times, 1, &snapshot, &outcome }, &cycle->error);
  }
  return *output ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static GstFlowReturn
run_cycle (Cycle *cycle, GstBuffer **output)
{
  gboolean ended = TRUE, matched = TRUE;
  GstFlowReturn flow;

  for (guint i = 0; i < cycle->pads->len; i++) {
    GstCLAggregatorPad *pad = cycle->pads->pdata[i];

    if (g_atomic_int_compare_and_exchange (&pad->flushed, TRUE, FALSE))
      gst_cl_aggregator_pad_forget (pad);
    ended &= gst_aggregator_pad_is_eos (&pad->parent);
  }
  if (ended)
    return gst_cl_runner_finish (&cycle->self->runner) ? GST_FLOW_EOS : GST_FLOW_ERROR;

  choose_leader (cycle);
  for (guint i = 0; cycle->leader && i < cycle->pads->len && !cycle->error; i++)
    matched &= cycle->pads->pdata[i] == cycle->leader || follow (cycle, cycle->pads->pdata[i]);
  if (!cycle->leader || !matched)
    return GST_FLOW_OK;
  flow = make_output (cycle, output);
  drop_spent_frames (cycle);
  return flow;
}

GstFlowReturn
gst_cl_aggregator_aggregate (GstAggregator *base, gboolean timeout)
{
  g_auto (Cycle) cycle = { (GstCLAggregator *) base, list_pads (base), timeout };
  GstCLElementLink *link = cycle.self->runner.link;
  g_autoptr (GstBuffer) output = NULL;
  GstFlowReturn flow =
      gst_cl_element_link_has_failed (link) ? GST_FLOW_ERROR : run_cycle (&cycle, &output);

  if (cycle.error)
    return gst_cl_runner_fail (&cycle.self->runner, cycle.error);
  gst_clear_buffer (&cycle.lead); /* a camera may need it back while the push blocks */
  return output ? gst_aggregator_finish_buffer (base, g_steal_pointer (&output)) : flow;
}
