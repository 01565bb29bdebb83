/* What an aggregator does for one output: match its inputs' frames, and have them combined. */
#include "aggregator.h"

#include "gst/convert/frame.h"

#include "opencl/fusion/planner.h"
#include "opencl/ops/stretch.h"

/* Containers round timestamps to milliseconds. */
#define SLACK GST_MSECOND

typedef struct {
  GstCLAggregator *self;
  GPtrArray *pads;
  gboolean timeout; /* live inputs that have not brought a frame are not waited for */
  GstCLAggregatorPad *leader;
  GstBuffer *lead; /* the head of its queue */
  GstCLSpan span;

  /* What to send on: either, or neither. */
  GstBuffer *output;
  GstCLSpan gap; /* in the output's segment */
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

GstClockTime
gst_cl_aggregator_get_next_time (GstAggregator *base)
{
  g_autoptr (GPtrArray) pads = gst_cl_aggregator_list_pads (base);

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
  GstCLSpan gap;

  for (guint i = 0; i < cycle->pads->len; i++) {
    GstCLAggregatorPad *pad = cycle->pads->pdata[i];
    g_autoptr (GstBuffer) head = gst_aggregator_pad_peek_buffer (&pad->parent);

    if (!head && must_wait_for (cycle, pad))
      return;
    if (head && gst_cl_buffer_is_empty_gap (head)) {
      GstCLSpan span = gst_cl_aggregator_pad_get_span (pad, head);

      if (!in_gap || !GST_CLOCK_TIME_IS_VALID (span.end) || span.end < gap.end) {
        in_gap = pad;
        gap = span;
      }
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
  if (!in_gap)
    return;
  /* No input has a frame, so the gap that ends first goes on, less what has been sent already. */
  gap.start = MAX (gap.start, cycle->self->sent_until);
  if (!GST_CLOCK_TIME_IS_VALID (gap.start) || gap.start > gap.end ||
      (gap.start == gap.end && in_gap->head_is_shown)) {
    gst_cl_aggregator_pad_drop_head (in_gap);
    return;
  }
  cycle->span = gap;
  cycle->leader = in_gap;
  cycle->lead = gst_aggregator_pad_peek_buffer (&in_gap->parent);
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
  /* An input that starts late shows its first frame until then. */
  if (timed && span.start > now)
    return gst_cl_aggregator_pad_has_begun (pad) || gst_cl_buffer_is_empty_gap (head) ||
        show (cycle, pad, head);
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

static OclFrame *
with_fields (OclFrame *frame, gint fields, GError **error)
{
  OclGeometry geometry = *ocl_frame_get_geometry (frame);
  OclBuffer *pixels;

  if (geometry.fields == fields)
    return ocl_frame_ref (frame);
  geometry.fields = fields;
  pixels = ocl_frame_realize (frame, error);
  return pixels ? ocl_frame_new (ocl_frame_get_context (frame), &geometry, pixels) : NULL;
}

/* Returns the frame of @pad, to be read as that of @first is. Inputs that change their size do not
 * do so on the same frame, and one that has ended cannot, so after a change the odd one is
 * stretched. */
static OclFrame *
match_frame (const GstCLAggregatorPad *first, GstCLAggregatorPad *pad, GError **error)
{
  const OclGeometry *wanted = ocl_frame_get_geometry (first->frame);
  const OclGeometry *own = ocl_frame_get_geometry (pad->frame);
  g_autoptr (OclFrame) frame = NULL;
  OclGeometry stretched;
  GstVideoInfo info;

  if (own->width == wanted->width && own->height == wanted->height) {
    pad->has_matched = TRUE;
    return with_fields (pad->frame, wanted->fields, error);
  }
  if (!pad->has_matched) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "The inputs differ in size: %s is %dx%d and %s is %dx%d. Scale one of them with "
        "\"clcolorspace ! video/x-raw,width=%d,height=%d\".",
        GST_PAD_NAME (first), wanted->width, wanted->height, GST_PAD_NAME (pad), own->width,
        own->height, wanted->width, wanted->height);
    return NULL;
  }
  gst_cl_format_read_caps (&info, pad->frame_caps);
  gst_video_info_set_interlaced_format (&info, GST_VIDEO_INFO_FORMAT (&info),
      wanted->fields == 2 ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED
                          : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE,
      wanted->width, wanted->height);
  stretched = gst_cl_format_get_geometry (&info, wanted->fields == 2);
  stretched.colour = own->colour;
  frame = with_fields (pad->frame, wanted->fields, error);
  return frame ? ocl_frame_stretch (frame, &stretched, error) : NULL;
}

/* Returns the pads' frames, or NULL. */
static GPtrArray *
list_inputs (Cycle *cycle, const GstCLAggregatorPad *first)
{
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func (unref_input);

  for (guint i = 0; i < cycle->pads->len && !cycle->error; i++) {
    GstCLAggregatorPad *pad = cycle->pads->pdata[i];

    g_ptr_array_add (inputs, pad->frame ? match_frame (first, pad, &cycle->error) : NULL);
  }
  return cycle->error ? NULL : g_steal_pointer (&inputs);
}

/* Returns the caps of the first input that has a frame or may yet give one, or NULL. */
static GstCaps *
get_output_caps (const Cycle *cycle)
{
  for (guint i = 0; i < cycle->pads->len; i++) {
    GstCLAggregatorPad *pad = cycle->pads->pdata[i];

    if (pad->frame || !gst_aggregator_pad_is_eos (&pad->parent))
      return pad->frame ? pad->frame_caps : pad->caps;
  }
  return NULL;
}

static gboolean
has_all_inputs (const Cycle *cycle)
{
  for (guint i = 0; i < cycle->pads->len; i++) {
    GstCLAggregatorPad *pad = cycle->pads->pdata[i];

    if (!gst_cl_aggregator_pad_has_begun (pad) && !gst_aggregator_pad_is_eos (&pad->parent))
      return FALSE;
  }
  return TRUE;
}

static gboolean
convert_to_output (GstCLRunner *runner, OclOutcome *outcome, GError **error)
{
  const GstCLSide *from = &runner->config.from;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (runner->src_pad);
  g_autoptr (OclFrame) frame = g_steal_pointer (&outcome->frame);
  GstCLSide to = { caps, runner->output_info,
    gst_cl_format_get_geometry (&runner->output_info, from->geometry.fields == 2) };

  outcome->frame = gst_cl_convert_frame (frame, from, &to, error);
  outcome->move = ocl_transform_scale (
      (double) to.info.width / from->info.width, (double) to.info.height / from->info.height, 0, 0);
  return outcome->frame != NULL;
}

/* @times are the output's timestamp and duration. */
static GstBuffer *
combine (Cycle *cycle, const GstCLImport *lead, const GstClockTime *times)
{
  GstCLAggregator *self = cycle->self;
  GstCLRunner *runner = &self->runner;
  const GstCLAggregatorPad *first = cycle->pads->pdata[0];
  g_auto (OclOutcome) outcome = { NULL };
  g_autoptr (GPtrArray) inputs = NULL;
  g_autoptr (GstCLSnapshot) snapshot = NULL;
  OclChainInput input;

  for (guint i = 1; !first->frame; i++)
    first = cycle->pads->pdata[i];
  gst_cl_config_sync (&runner->config, times[0], &self->segment);
  inputs = list_inputs (cycle, first);
  input = (OclChainInput){ first->frame, .inputs = inputs };
  if (inputs)
    snapshot = gst_cl_config_take_snapshot (
        &runner->config, times[0], &self->segment, runner->chain, &input, &cycle->error);
  if (!snapshot ||
      !gst_cl_snapshot_describe (snapshot, runner->chain, &input, &outcome, &cycle->error) ||
      (self->converts && !convert_to_output (runner, &outcome, &cycle->error)))
    return NULL;
  return gst_cl_runner_emit (
      runner, &(GstCLOutput){ lead, &self->segment, times, 1, &snapshot, &outcome }, &cycle->error);
}

/* Leaves in @cycle the frame or the gap to send, if there is one. */
static GstFlowReturn
make_output (Cycle *cycle)
{
  GstCLAggregator *self = cycle->self;
  gboolean is_gap = gst_cl_buffer_is_empty_gap (cycle->lead), was_discont = self->discont;
  g_auto (GstCLImport) import = { NULL };
  g_autoptr (OclClient) client = ocl_client_enter (&self->runner.client);
  GstClockTime times[2];
  GstFlowReturn flow;
  GstCLSpan span;
  GstCaps *caps;

  if (!gst_cl_aggregator_pad_show (
          cycle->leader, self->runner.sharing.context, cycle->lead, &import, &cycle->error))
    return GST_FLOW_ERROR;
  if (!is_gap && GST_CLOCK_TIME_IS_VALID (cycle->span.start)) {
    self->made_until = MAX (cycle->span.end, cycle->span.start + 2 * SLACK);
    self->last_leader = cycle->leader;
  }
  self->discont = TRUE; /* unless a frame comes of this */
  caps = get_output_caps (cycle);
  flow = caps ? gst_cl_aggregator_negotiate (self, caps) : GST_AGGREGATOR_FLOW_NEED_DATA;
  if (flow != GST_FLOW_OK)
    return flow;
  span = gst_cl_aggregator_advance (self, cycle->pads, cycle->leader, cycle->span);
  if (is_gap || !has_all_inputs (cycle)) {
    cycle->gap = span;
    return GST_FLOW_OK;
  }
  times[0] = span.start;
  times[1] = span.end > span.start ? span.end - span.start : GST_BUFFER_DURATION (cycle->lead);
  if (gst_cl_qos_skips (&self->qos, GST_ELEMENT (self), &self->segment, times[0], times[1]))
    return GST_FLOW_OK;
  cycle->output = combine (cycle, &import, times);
  if (!cycle->output)
    return GST_FLOW_ERROR;
  if (was_discont)
    GST_BUFFER_FLAG_SET (cycle->output, GST_BUFFER_FLAG_DISCONT);
  self->discont = FALSE;
  return GST_FLOW_OK;
}

static GstFlowReturn
run_cycle (Cycle *cycle)
{
  gboolean ended = TRUE, matched = TRUE;
  GstFlowReturn flow;

  /* The input that the others were excused for may have been released. */
  gst_cl_aggregator_review_segments (cycle->self);
  for (guint i = 0; i < cycle->pads->len; i++) {
    GstCLAggregatorPad *pad = cycle->pads->pdata[i];

    if (g_atomic_int_compare_and_exchange (&pad->flushed, TRUE, FALSE))
      gst_cl_aggregator_pad_rewind (pad);
    ended &= gst_aggregator_pad_is_eos (&pad->parent);
  }
  if (ended)
    return gst_cl_runner_finish (&cycle->self->runner) ? GST_FLOW_EOS : GST_FLOW_ERROR;

  choose_leader (cycle);
  for (guint i = 0; cycle->lead && i < cycle->pads->len && !cycle->error; i++)
    matched &= cycle->pads->pdata[i] == cycle->leader || follow (cycle, cycle->pads->pdata[i]);
  if (!cycle->lead || !matched)
    return GST_FLOW_OK;
  flow = make_output (cycle);
  drop_spent_frames (cycle);
  return flow;
}

GstFlowReturn
gst_cl_aggregator_aggregate (GstAggregator *base, gboolean timeout)
{
  GstCLAggregator *self = (GstCLAggregator *) base;
  g_auto (Cycle)
      cycle = { self, gst_cl_aggregator_list_pads (base), timeout, .gap = { GST_CLOCK_TIME_NONE } };
  GstFlowReturn flow =
      gst_cl_element_link_has_failed (self->runner.link) ? GST_FLOW_ERROR : run_cycle (&cycle);

  if (cycle.error)
    return gst_cl_runner_fail (&self->runner, cycle.error);
  gst_clear_buffer (&cycle.lead); /* a camera may need it back while the push blocks */
  if (GST_CLOCK_TIME_IS_VALID (cycle.gap.start))
    gst_cl_aggregator_push_gap (self, cycle.gap);
  if (cycle.output) {
    self->segment_is_new = FALSE;
    flow = gst_aggregator_finish_buffer (base, g_steal_pointer (&cycle.output));
  }
  /* The sources may have finished already, and then nobody else will say so. */
  if (flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, flow);
  return flow;
}
