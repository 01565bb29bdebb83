/* Conformance: gaps, QoS, latency, and what downstream says. */
#include "checks.h"

#include <gst/video/gstvideoaggregator.h>

typedef enum { GAP_EVENTS, EMPTY_BUFFERS, FLAGGED_FRAMES } GapKind;

typedef struct {
  GapKind kind;
  int first, end;
} Gap;

static GstPadProbeReturn
make_gap (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  const Gap *gap = data;
  int number = get_frame_number (probe);

  if (number < gap->first || number >= gap->end)
    return GST_PAD_PROBE_OK;
  if (gap->kind == GAP_EVENTS) {
    gst_pad_push_event (pad, gst_event_new_gap (AT (number), FRAME_DURATION));
    return GST_PAD_PROBE_DROP;
  }
  probe->data = gst_buffer_make_writable (probe->data);
  if (gap->kind == EMPTY_BUFFERS)
    gst_buffer_remove_all_memory (probe->data);
  GST_BUFFER_FLAG_SET (probe->data, GST_BUFFER_FLAG_GAP);
  return GST_PAD_PROBE_OK;
}

/* A mixer may fill a gap with frames. Either way, downstream must not be left waiting. */
GST_START_TEST (gaps_go_on_in_their_place)
{
  static const Gap gaps[] = { { GAP_EVENTS, 5, 10 }, { EMPTY_BUFFERS, 5, 10 } };

  for (guint i = 0; i < G_N_ELEMENTS (gaps); i++) {
    g_autoptr (Rig) rig = rig_new (SUBJECT, 15);

    gst_pad_add_probe (rig->input, GST_PAD_PROBE_TYPE_BUFFER, make_gap, (gpointer) &gaps[i], NULL);
    rig_play_until (rig, GST_MESSAGE_EOS);
    rig_assert_fills (rig, rig_find_segment (rig, 0), 0, 15);
    for (guint k = 0; k < rig->items->len; k++)
      rig_assert (rig,
          ITEM (rig, k)->kind != ITEM_GAP ||
              (ITEM (rig, k)->start + rig_get_slack (rig) >= AT (gaps[i].first) &&
                  ITEM (rig, k)->end <= AT (gaps[i].end) + rig_get_slack (rig)),
          "it made a gap where the input has frames");
  }
}
GST_END_TEST;

GST_START_TEST (gaps_alone_preroll)
{
  static const Gap muted = { GAP_EVENTS, 0, G_MAXINT };
  g_autoptr (Rig) rig = rig_new (SUBJECT, N_FRAMES);

  gst_pad_add_probe (rig->input, GST_PAD_PROBE_TYPE_BUFFER, make_gap, (gpointer) &muted, NULL);
  rig_play_until (rig, GST_MESSAGE_EOS);
  rig_assert_fills (rig, rig_find_segment (rig, 0), 0, N_FRAMES);
}
GST_END_TEST;

/* videorate flags its repeats so, and they hold a picture like any other. */
GST_START_TEST (frames_flagged_as_gaps_are_frames)
{
  static const Gap repeats = { FLAGGED_FRAMES, 3, 7 };
  g_autoptr (Rig) fresh = play_plain (SUBJECT, FIRST_SIZE);
  g_autoptr (Rig) rig = rig_new (SUBJECT, N_FRAMES);

  gst_pad_add_probe (rig->input, GST_PAD_PROBE_TYPE_BUFFER, make_gap, (gpointer) &repeats, NULL);
  rig_play_until (rig, GST_MESSAGE_EOS);
  rig_assert_repeats (rig, rig_find_segment (rig, 0), fresh);
}
GST_END_TEST;

enum { LATE_FROM = 5, LATE_UNTIL = 20, QOS_FRAMES = 25 };

static GstPadProbeReturn
say_late (GstPad *pad, GstPadProbeInfo *probe, gpointer output)
{
  if (GST_BUFFER_PTS (probe->data) < AT (LATE_FROM - 1))
    return GST_PAD_PROBE_OK;
  gst_pad_send_event (output, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, 0, AT (LATE_UNTIL)));
  return GST_PAD_PROBE_REMOVE;
}

GST_START_TEST (late_frames_are_skipped)
{
  g_autoptr (Rig) rig = rig_new (SUBJECT, -1);
  const Item *resumed = NULL;

  /* From a live source, no element looks far ahead. */
  rig_make_live (rig);
  pipeline_reach (rig->pipeline, GST_STATE_PAUSED);
  rig_seek (rig, 1, GST_SEEK_FLAG_FLUSH, 0, QOS_FRAMES);
  gst_pad_add_probe (rig->output, GST_PAD_PROBE_TYPE_BUFFER, say_late, rig->output, NULL);
  rig_play_until (rig, GST_MESSAGE_QOS);
  rig_play_until (rig, GST_MESSAGE_EOS);
  rig_assert (rig, rig->qos_events > 0, "upstream did not hear of the lateness");

  /* Frames that were under way may still come, so only the last of the late ones are looked at. */
  for (guint i = 0; i < rig->items->len && !resumed; i++) {
    if (ITEM (rig, i)->kind == ITEM_FRAME && ITEM (rig, i)->start >= AT (LATE_UNTIL - 3))
      resumed = ITEM (rig, i);
  }
  rig_assert (rig, resumed && resumed->start >= AT (LATE_UNTIL - 1), "it made a late frame");
  rig_assert (rig, resumed->start <= AT (LATE_UNTIL + 2), "it skipped frames that were in time");
  rig_assert (rig, resumed->discont || GST_IS_VIDEO_AGGREGATOR (rig->element),
      "the frame after those that it skipped has no DISCONT flag");
  rig_assert (rig, ITEM (rig, rig->items->len - 2)->end + rig_get_slack (rig) >= AT (QOS_FRAMES),
      "it did not go on to the end");

  pipeline_reach (rig->pipeline, GST_STATE_PAUSED);
  rig_seek (rig, 1, GST_SEEK_FLAG_FLUSH, 0, N_FRAMES);
  rig_play_until (rig, GST_MESSAGE_EOS);
  rig_assert_fills (rig, rig_find_segment (rig, 0), 0, N_FRAMES);
}
GST_END_TEST;

GST_START_TEST (late_frames_are_kept)
{
  g_autoptr (Rig) rig = rig_new (SUBJECT, QOS_FRAMES);

  gst_pad_add_probe (rig->output, GST_PAD_PROBE_TYPE_BUFFER, say_late, rig->output, NULL);
  rig_play_until (rig, GST_MESSAGE_EOS);
  rig_assert_fills (rig, rig_find_segment (rig, 0), 0, QOS_FRAMES);
}
GST_END_TEST;

/* Lets the source's frames through one at a time. */
typedef struct {
  GMutex lock;
  GCond opened;
  int allowed;
} Gate;

static GstPadProbeReturn
wait_at_gate (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Gate *gate = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gate->lock);

  /* If the test fails, the gate stays shut, and the pipeline must still stop. */
  while (get_frame_number (probe) >= gate->allowed && !GST_PAD_IS_FLUSHING (pad))
    g_cond_wait_until (&gate->opened, &gate->lock, g_get_monotonic_time () + G_TIME_SPAN_SECOND);
  return GST_PAD_PROBE_OK;
}

static void
open_gate (Gate *gate, int allowed)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gate->lock);

  gate->allowed = allowed;
  g_cond_broadcast (&gate->opened);
}

/* An element that holds frames back for longer than it says makes them all late at the sink. */
GST_START_TEST (its_latency_covers_what_it_holds_back)
{
  g_autoptr (Rig) rig = rig_new (SUBJECT, 2 * N_FRAMES);
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  Gate *gate = g_new0 (Gate, 1);
  GstClockTime least, most;
  gboolean live;

  gate->allowed = N_FRAMES;
  gst_pad_add_probe (rig->input, GST_PAD_PROBE_TYPE_BUFFER, wait_at_gate, gate, g_free);
  rig_make_live (rig);
  pipeline_reach (rig->pipeline, GST_STATE_PLAYING);
  rig_assert (rig, gst_pad_query (rig->output, query), "it does not answer a latency query");
  gst_query_parse_latency (query, &live, &least, &most);
  rig_assert (rig, live && least >= FRAME_DURATION && least < AT (N_FRAMES) && most >= least,
      "its latency is from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT, least, most);

  /* Each phase of a cadence is tried. */
  for (int allowed = N_FRAMES; allowed < N_FRAMES + 5; allowed++) {
    open_gate (gate, allowed);
    rig_wait_for_time (rig, AT (allowed) - (least - FRAME_DURATION));
  }
  open_gate (gate, G_MAXINT);
  rig_play_until (rig, GST_MESSAGE_EOS);
  rig_assert_fills (rig, rig_find_segment (rig, 0), 0, 2 * N_FRAMES);
}
GST_END_TEST;

/* Far more than any element has in flight. */
enum { MANY_FRAMES = 200 };

typedef struct {
  GstFlowReturn flow;
  gboolean once;
  int pushes;
} Refusal;

static GstPadProbeReturn
refuse (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Refusal *refusal = data;

  if (++refusal->pushes < 3 || (refusal->once && refusal->pushes > 3))
    return GST_PAD_PROBE_OK;
  gst_buffer_unref (probe->data);
  GST_PAD_PROBE_INFO_FLOW_RETURN (probe) = refusal->flow;
  return GST_PAD_PROBE_HANDLED;
}

/* Downstream may say only once that it has had enough, or has failed. */
GST_START_TEST (the_source_hears_what_downstream_says)
{
  static const Refusal refusals[] = { { GST_FLOW_EOS, TRUE }, { GST_FLOW_ERROR, TRUE },
    { GST_FLOW_NOT_NEGOTIATED, TRUE }, { GST_FLOW_NOT_LINKED, FALSE } };

  for (guint i = 0; i < G_N_ELEMENTS (refusals); i++) {
    const Refusal refusal = refusals[i];
    g_autoptr (Rig) rig = rig_new (SUBJECT, MANY_FRAMES);

    gst_pad_add_probe (rig->output, GST_PAD_PROBE_TYPE_BUFFER, refuse,
        g_memdup2 (&refusal, sizeof refusal), g_free);
    rig_play_until (rig, refusal.flow == GST_FLOW_EOS ? GST_MESSAGE_EOS : GST_MESSAGE_ERROR);
    pipeline_stop (rig->pipeline);
    rig_assert (rig, rig->input_frames < MANY_FRAMES, "the source did not hear of %s",
        gst_flow_get_name (refusal.flow));
  }
}
GST_END_TEST;

void
add_flow_checks (TCase *tests, guint subject)
{
  add_check (tests, gaps_go_on_in_their_place, subject);
  add_check (tests, gaps_alone_preroll, subject);
  add_check (tests, frames_flagged_as_gaps_are_frames, subject);
  if (g_array_index (subjects_get (), Subject, subject).keeps_late_frames)
    add_check (tests, late_frames_are_kept, subject);
  else
    add_check (tests, late_frames_are_skipped, subject);
  add_check (tests, its_latency_covers_what_it_holds_back, subject);
  add_check (tests, the_source_hears_what_downstream_says, subject);
}
