/* An aggregator's segments, gaps and seeks.
 *
 * GstAggregator makes its output's segment from seeks, and sends it only after a flush. Here the
 * output has an input's segment, as a filter's does, so any kind of seek passes through. */
#include "aggregator.h"

static GstAggregatorClass *
get_stock_class (void)
{
  return g_type_class_peek (GST_TYPE_AGGREGATOR);
}

static gboolean
covers (const GstSegment *segment, GstCLSpan span)
{
  return segment->format == GST_FORMAT_TIME &&
      GST_CLOCK_TIME_IS_VALID (
          gst_segment_position_from_running_time (segment, GST_FORMAT_TIME, span.start)) &&
      GST_CLOCK_TIME_IS_VALID (
          gst_segment_position_from_running_time (segment, GST_FORMAT_TIME, span.end));
}

static void
push_segment_done (GstCLAggregator *self)
{
  GstEvent *event = g_steal_pointer (&self->segment_done);

  if (event && gst_cl_runner_finish (&self->runner))
    gst_pad_push_event (self->parent.srcpad, event);
  else
    gst_clear_event (&event);
}

static void
adopt_segment (GstCLAggregator *self, const GstCLAggregatorPad *pad)
{
  self->segment.position = pad->parent.segment.position;
  self->segment_seqnum = pad->segment_seqnum;
  if (gst_segment_is_equal (&self->segment, &pad->parent.segment))
    return;
  push_segment_done (self);
  self->segment = pad->parent.segment;
  self->segment_is_new = TRUE;
  gst_aggregator_update_segment (&self->parent, &self->segment);
}

GstCLSpan
gst_cl_aggregator_advance (
    GstCLAggregator *self, const GPtrArray *pads, const GstCLAggregatorPad *leader, GstCLSpan span)
{
  const GstCLAggregatorPad *pad = pads->pdata[0];
  GstClockTime start = 0, end = 0;

  if (!GST_CLOCK_TIME_IS_VALID (span.start))
    return span;
  /* The first input's segment stays while another leads, so that timestamps do not jump. */
  for (guint i = 1; pad != leader && !covers (&pad->parent.segment, span); i++)
    pad = pads->pdata[i];
  adopt_segment (self, pad);
  gst_segment_position_from_running_time_full (&self->segment, GST_FORMAT_TIME, span.start, &start);
  gst_segment_position_from_running_time_full (&self->segment, GST_FORMAT_TIME, span.end, &end);
  self->sent_until = span.end;
  GST_OBJECT_LOCK (self);
  self->position = gst_segment_to_stream_time (&self->segment, GST_FORMAT_TIME, end);
  GST_OBJECT_UNLOCK (self);
  return (GstCLSpan){ MIN (start, end), MAX (start, end) };
}

void
gst_cl_aggregator_push_gap (GstCLAggregator *self, GstCLSpan positions)
{
  /* Before 1.26, GstAggregator sends a segment only ahead of a buffer. */
  if (self->segment_is_new) {
    GstEvent *segment = gst_event_new_segment (&self->segment);

    gst_event_set_seqnum (segment, self->segment_seqnum);
    gst_pad_push_event (self->parent.srcpad, segment);
    self->segment_is_new = FALSE;
  }
  gst_pad_push_event (self->parent.srcpad,
      gst_event_new_gap (positions.start,
          positions.end > positions.start ? positions.end - positions.start : GST_CLOCK_TIME_NONE));
}

/* GstAggregator waits for data on each input but those that have ended, and learns of that only
 * from events. It passes neither of these on. */
static void
excuse (GstCLAggregator *self, GstCLAggregatorPad *pad, gboolean excused)
{
  if (pad->excused != excused)
    get_stock_class ()->sink_event (&self->parent, &pad->parent,
        excused ? gst_event_new_eos () : gst_event_new_stream_start (GST_PAD_NAME (pad)));
  pad->excused = excused;
}

void
gst_cl_aggregator_note_event (GstCLAggregator *self, GstCLAggregatorPad *pad, GstEvent *event)
{
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_SEGMENT:
      excuse (self, pad, FALSE);
      self->sent_until = 0; /* running time may start again */
      pad->segment_state = GST_CL_SEGMENT_PLAYING;
      pad->segment_seqnum = gst_event_get_seqnum (event);
      break;
    case GST_EVENT_SEGMENT_DONE:
      pad->segment_state = GST_CL_SEGMENT_DONE;
      if (pad->segment_seqnum == self->segment_seqnum || self->segment.format != GST_FORMAT_TIME)
        gst_event_replace (&self->segment_done, event);
      break;
    case GST_EVENT_EOS:
      excuse (self, pad, FALSE);
      pad->segment_state = GST_CL_SEGMENT_EOS;
      break;
    default:
      break;
  }
}

/* Whether some input has yet to finish the segment seek that has @seqnum. */
static gboolean
is_playing (const GPtrArray *pads, guint32 seqnum)
{
  for (guint i = 0; i < pads->len; i++) {
    const GstCLAggregatorPad *pad = pads->pdata[i];

    if (pad->segment_state == GST_CL_SEGMENT_PLAYING && pad->segment_seqnum == seqnum &&
        (pad->parent.segment.flags & GST_SEGMENT_FLAG_SEGMENT))
      return TRUE;
  }
  return FALSE;
}

/* The application seeks again only when all sources are done, so an input that is done early cannot
 * be waited for until the others are done too. */
void
gst_cl_aggregator_review_segments (GstCLAggregator *self)
{
  g_autoptr (GPtrArray) pads = gst_cl_aggregator_list_pads (&self->parent);

  for (guint i = 0; i < pads->len; i++) {
    GstCLAggregatorPad *pad = pads->pdata[i];

    excuse (self, pad,
        pad->segment_state == GST_CL_SEGMENT_DONE && is_playing (pads, pad->segment_seqnum));
  }
  if (self->segment_done && !is_playing (pads, self->segment_seqnum))
    push_segment_done (self);
}
