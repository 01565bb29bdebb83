/* Keeps each frame's time and duration on its way from the decoder to the muxer. */
#include "times.h"

#include "pipeline.h"

static GstPadProbeReturn
impose_segment (GstPad *pad, GstPadProbeInfo *probe, gpointer segment)
{
  if (GST_EVENT_TYPE (GST_PAD_PROBE_INFO_EVENT (probe)) == GST_EVENT_SEGMENT)
    tool_replace_probed_event (probe, gst_event_ref (segment));
  return GST_PAD_PROBE_OK;
}

/* matroskademux starts at the first block that it meets and corrects that later, and it skips any
 * pause of over two seconds. */
void
tool_times_share_segment (GPtrArray *pads)
{
  GstSegment shared;

  gst_segment_init (&shared, GST_FORMAT_TIME);
  shared.start = GST_CLOCK_TIME_NONE;
  for (guint i = 0; i < pads->len; i++) {
    g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pads->pdata[i], GST_EVENT_SEGMENT, 0);
    const GstSegment *segment;

    if (event) {
      gst_event_parse_segment (event, &segment);
      shared.position = shared.start = MIN (shared.start, segment->start);
    }
  }
  for (guint i = 0; GST_CLOCK_TIME_IS_VALID (shared.start) && i < pads->len; i++)
    gst_pad_add_probe (pads->pdata[i], GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, impose_segment,
        gst_event_new_segment (&shared), (GDestroyNotify) gst_event_unref);
}

typedef struct {
  GstClockTime usual_duration;
  GstSegment segment;      /* the input's; an edit list makes several */
  GstClockTime last, next; /* the start and the end of the latest frame */
} Timeline;

/* identity's single-segment would do this, but it moves the first frame of a late video to 0. */
static GstPadProbeReturn
flatten_segment (Timeline *timeline, GstPadProbeInfo *probe)
{
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (probe);
  GstSegment plain;

  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP)
    return GST_PAD_PROBE_DROP;
  if (GST_EVENT_TYPE (event) != GST_EVENT_SEGMENT)
    return GST_PAD_PROBE_OK;

  gboolean is_first = timeline->segment.format == GST_FORMAT_UNDEFINED;
  gst_event_copy_segment (event, &timeline->segment);
  if (!is_first)
    return GST_PAD_PROBE_DROP;
  gst_segment_init (&plain, GST_FORMAT_TIME);
  tool_replace_probed_event (probe, gst_event_new_segment (&plain));
  return GST_PAD_PROBE_OK;
}

/* Pictures and bare streams have no times, and muxers take none that repeat or go back. */
static GstPadProbeReturn
straighten (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  Timeline *timeline = user_data;

  if (!(probe->type & GST_PAD_PROBE_TYPE_BUFFER))
    return flatten_segment (timeline, probe);

  GstBuffer *frame = gst_buffer_make_writable (GST_PAD_PROBE_INFO_BUFFER (probe));
  GST_PAD_PROBE_INFO_DATA (probe) = frame;
  if (timeline->segment.format == GST_FORMAT_TIME)
    frame->pts = gst_segment_to_running_time (&timeline->segment, GST_FORMAT_TIME, frame->pts);
  if (!GST_BUFFER_PTS_IS_VALID (frame))
    frame->pts = timeline->next;
  else if (GST_CLOCK_TIME_IS_VALID (timeline->last) && frame->pts <= timeline->last)
    frame->pts = timeline->last + GST_MSECOND;
  if (!GST_BUFFER_DURATION_IS_VALID (frame) || frame->duration == 0)
    frame->duration = timeline->usual_duration;
  frame->dts = GST_CLOCK_TIME_NONE;
  timeline->last = frame->pts;
  timeline->next = frame->pts + frame->duration;
  return GST_PAD_PROBE_OK;
}

void
tool_times_straighten (GstPad *pad, GstClockTime usual_duration)
{
  Timeline *timeline = g_new (Timeline, 1);

  *timeline = (Timeline){ usual_duration, .last = GST_CLOCK_TIME_NONE };
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      straighten, timeline, g_free);
}

/* The frames that are in the encoder. */
typedef struct {
  GMutex lock;
  GHashTable *spans; /* a set of Span, by their start */
} Ledger;

typedef struct {
  GstClockTime start, duration;
} Span;

static void
ledger_free (gpointer data)
{
  Ledger *ledger = data;

  g_mutex_clear (&ledger->lock);
  g_hash_table_unref (ledger->spans);
  g_free (ledger);
}

GstClockTime
tool_times_get_running (GstPad *pad, GstClockTime time)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment = NULL;

  if (event)
    gst_event_parse_segment (event, &segment);
  if (!segment || segment->format != GST_FORMAT_TIME)
    return GST_CLOCK_TIME_NONE;
  return gst_segment_to_running_time (segment, GST_FORMAT_TIME, time);
}

static GstPadProbeReturn
remember_duration (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  Ledger *ledger = user_data;
  const GstBuffer *frame = GST_PAD_PROBE_INFO_BUFFER (probe);
  Span span = { frame->pts, frame->duration };

  g_mutex_lock (&ledger->lock);
  g_hash_table_add (ledger->spans, g_memdup2 (&span, sizeof span));
  g_mutex_unlock (&ledger->lock);
  return GST_PAD_PROBE_OK;
}

/* A parser reckons durations from the frame rate, and players hide a last frame that has none. */
static GstPadProbeReturn
restore_duration (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  Ledger *ledger = user_data;
  GstBuffer *packet = gst_buffer_make_writable (GST_PAD_PROBE_INFO_BUFFER (probe));
  GstClockTime start = tool_times_get_running (pad, packet->pts);

  GST_PAD_PROBE_INFO_DATA (probe) = packet;
  g_mutex_lock (&ledger->lock);
  const Span *span = g_hash_table_lookup (ledger->spans, &start);
  if (span)
    packet->duration = span->duration;
  g_hash_table_remove (ledger->spans, &start);
  g_mutex_unlock (&ledger->lock);
  return GST_PAD_PROBE_OK;
}

void
tool_times_keep_durations (GstPad *raw, GstPad *encoded)
{
  Ledger *ledger = g_new (Ledger, 1);

  g_mutex_init (&ledger->lock);
  ledger->spans = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  gst_pad_add_probe (raw, GST_PAD_PROBE_TYPE_BUFFER, remember_duration, ledger, NULL);
  gst_pad_add_probe (encoded, GST_PAD_PROBE_TYPE_BUFFER, restore_duration, ledger, ledger_free);
}

typedef struct {
  GstClockTimeDiff first_delay; /* from decoding the first frame to showing it */
  GstClockTime end;             /* of the latest frame so far; 0 before the first */
} Reordering;

/* mp4mux ends a track where decoding ends, plus the first delay. At a variable rate that may be
 * before the last frames are shown. It takes the duration of only the last packet, so each gets the
 * one that would make up for this. */
static GstPadProbeReturn
stretch_to_end (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  Reordering *reordering = user_data;
  GstBuffer *packet = gst_buffer_make_writable (GST_PAD_PROBE_INFO_BUFFER (probe));

  GST_PAD_PROBE_INFO_DATA (probe) = packet;
  if (!GST_BUFFER_DTS_IS_VALID (packet) || !GST_BUFFER_DURATION_IS_VALID (packet))
    return GST_PAD_PROBE_OK;
  if (reordering->end == 0)
    reordering->first_delay = GST_CLOCK_DIFF (packet->dts, packet->pts);
  reordering->end = MAX (reordering->end, packet->pts + packet->duration);

  GstClockTimeDiff rest = GST_CLOCK_DIFF (packet->dts, reordering->end) - reordering->first_delay;
  packet->duration = MAX (rest, GST_MSECOND);
  return GST_PAD_PROBE_OK;
}

void
tool_times_cover_reordering (GstPad *encoded)
{
  gst_pad_add_probe (
      encoded, GST_PAD_PROBE_TYPE_BUFFER, stretch_to_end, g_new0 (Reordering, 1), g_free);
}
