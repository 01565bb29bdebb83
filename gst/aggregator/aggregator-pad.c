/* One input of an aggregator: its caps, the times of its buffers, and the frame that it shows. */
#include "aggregator-pad.h"

typedef GstAggregatorPadClass GstCLAggregatorPadClass;

G_DEFINE_TYPE (GstCLAggregatorPad, gst_cl_aggregator_pad, GST_TYPE_AGGREGATOR_PAD)

GstCLSpan
gst_cl_aggregator_pad_get_span (const GstCLAggregatorPad *pad, GstBuffer *buffer)
{
  const GstCLSpan untimed = { GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE };
  const GstSegment *segment = &pad->parent.segment;
  guint64 start = GST_BUFFER_PTS (buffer), end = start;

  if (GST_BUFFER_DURATION_IS_VALID (buffer))
    end += GST_BUFFER_DURATION (buffer);
  else if (pad->info.fps_n > 0)
    end += gst_util_uint64_scale_int (GST_SECOND, pad->info.fps_d, pad->info.fps_n);
  if (segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (start) ||
      !gst_segment_clip (segment, GST_FORMAT_TIME, start, end, &start, &end))
    return untimed;
  start = gst_segment_to_running_time (segment, GST_FORMAT_TIME, start);
  end = gst_segment_to_running_time (segment, GST_FORMAT_TIME, end);
  /* They swap in reverse playback, and a pad's offset may put the earlier one before zero. */
  if (GST_CLOCK_TIME_IS_VALID (start) != GST_CLOCK_TIME_IS_VALID (end))
    return MIN (start, end) > 0 ? (GstCLSpan){ 0, MIN (start, end) } : untimed;
  return (GstCLSpan){ MIN (start, end), MAX (start, end) };
}

gboolean
gst_cl_aggregator_pad_show (GstCLAggregatorPad *pad, OclContext *context, GstBuffer *head,
    GstCLImport *import, GError **error)
{
  pad->shown_until = gst_cl_aggregator_pad_get_span (pad, head).end;
  pad->head_is_shown = TRUE;
  if (gst_cl_buffer_is_empty_gap (head))
    return TRUE;
  if (!pad->caps) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "A buffer came to %s before any caps. Set the caps on its source.", GST_PAD_NAME (pad));
    return FALSE;
  }
  if (!gst_cl_import_begin (import, context, &pad->info, head, error) ||
      !gst_cl_import_fill (import, TRUE, error))
    return FALSE;
  g_clear_pointer (&pad->frame, ocl_frame_unref);
  pad->frame = ocl_frame_ref (import->frame);
  pad->frame_is_stale = FALSE;
  gst_caps_replace (&pad->frame_caps, pad->caps);
  return TRUE;
}

void
gst_cl_aggregator_pad_drop_head (GstCLAggregatorPad *pad)
{
  gst_aggregator_pad_drop_buffer (&pad->parent);
  pad->head_is_shown = FALSE;
}

static GstFlowReturn
flush (GstAggregatorPad *base, GstAggregator *aggregator)
{
  GstCLAggregatorPad *pad = (GstCLAggregatorPad *) base;

  /* One input may be flushed while the aggregator's thread works on the others. */
  g_atomic_int_set (&pad->flushed, TRUE);
  return GST_FLOW_OK;
}

gboolean
gst_cl_aggregator_pad_has_begun (const GstCLAggregatorPad *pad)
{
  return pad->frame && !pad->frame_is_stale;
}

/* The frame is kept, since a still mask has no other to give after a seek past its end. */
void
gst_cl_aggregator_pad_rewind (GstCLAggregatorPad *pad)
{
  pad->frame_is_stale = TRUE;
  pad->shown_until = GST_CLOCK_TIME_NONE;
  pad->head_is_shown = FALSE;
}

void
gst_cl_aggregator_pad_reset (GstCLAggregatorPad *pad)
{
  gst_cl_aggregator_pad_rewind (pad);
  g_clear_pointer (&pad->frame, ocl_frame_unref);
  gst_clear_caps (&pad->frame_caps);
  gst_clear_caps (&pad->caps);
  pad->segment_state = GST_CL_SEGMENT_PLAYING;
  pad->excused = pad->has_matched = FALSE;
}

static void
finalize (GObject *object)
{
  GstCLAggregatorPad *pad = (GstCLAggregatorPad *) object;

  gst_cl_aggregator_pad_reset (pad);
  G_OBJECT_CLASS (gst_cl_aggregator_pad_parent_class)->finalize (object);
}

static void
gst_cl_aggregator_pad_class_init (GstCLAggregatorPadClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  klass->flush = flush;
  gst_type_mark_as_plugin_api (G_TYPE_FROM_CLASS (klass), 0);
}

static void
gst_cl_aggregator_pad_init (GstCLAggregatorPad *pad)
{
  /* As a filter does, it takes caps that leave out a field, such as the frame rate. */
  GST_PAD_SET_ACCEPT_INTERSECT (pad);
  GST_PAD_SET_ACCEPT_TEMPLATE (pad);
  pad->shown_until = GST_CLOCK_TIME_NONE;
}
