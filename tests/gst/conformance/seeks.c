/* Conformance: flushes, seeks of each kind, and the position. */
#include "checks.h"

#include <gst/video/gstvideoaggregator.h>

/* The seeks go here, so that a timestamp cannot be taken for a running time. */
enum { FAR = 50 };

static Rig *
rig_new_paused (const Subject *subject)
{
  Rig *rig = rig_new (subject, -1);

  pipeline_reach (rig->pipeline, GST_STATE_PAUSED);
  return rig;
}

/* The first flush meets a push that is blocked in the sink, and the second follows an EOS. */
GST_START_TEST (a_flush_leaves_nothing_behind)
{
  g_autoptr (Rig) fresh = play_plain (SUBJECT, FIRST_SIZE);
  g_autoptr (Rig) rig = rig_new_paused (SUBJECT);

  rig_seek (rig, 1, GST_SEEK_FLAG_FLUSH, FAR, FAR + N_FRAMES);
  rig_play_until (rig, GST_MESSAGE_EOS);
  rig_assert_fills (rig, rig_find_segment (rig, 0), FAR, FAR + N_FRAMES);
  rig_assert (rig, ITEM (rig, rig_find_segment (rig, 0))->running_time <= rig_get_slack (rig),
      "running time does not start at 0 after a flush");

  pipeline_reach (rig->pipeline, GST_STATE_PAUSED);
  rig_seek (rig, 1, GST_SEEK_FLAG_FLUSH, 0, N_FRAMES);
  rig_play_until (rig, GST_MESSAGE_EOS);
  rig_assert_fills (rig, rig_find_segment (rig, 0), 0, N_FRAMES);
  rig_assert_repeats (rig, rig_find_segment (rig, 0), fresh);
}
GST_END_TEST;

/* A mixer makes its own frames, so without a flush its output may stay in one segment. */
static gboolean
kept_its_segment (const Rig *rig)
{
  return GST_IS_VIDEO_AGGREGATOR (rig->element) && rig_count (rig, ITEM_SEGMENT) == 1;
}

GST_START_TEST (segment_seeks_loop_with_no_gap)
{
  enum { PASSES = 3 };
  g_autoptr (Rig) fresh = play_plain (SUBJECT, FIRST_SIZE);
  g_autoptr (Rig) rig = rig_new_paused (SUBJECT);

  rig_seek (rig, 1, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_SEGMENT, 0, N_FRAMES);
  for (int pass = 1; pass < PASSES; pass++) {
    rig_play_until (rig, GST_MESSAGE_SEGMENT_DONE);
    rig_seek (rig, 1, pass + 1 < PASSES ? GST_SEEK_FLAG_SEGMENT : 0, 0, N_FRAMES);
  }
  rig_play_until (rig, GST_MESSAGE_EOS);

  if (kept_its_segment (rig)) {
    rig_assert (rig, rig_count (rig, ITEM_FRAME) == PASSES * N_FRAMES, "it gave %u frames",
        rig_count (rig, ITEM_FRAME));
    return;
  }
  for (guint pass = 0; pass < PASSES; pass++) {
    guint first = rig_find_segment (rig, pass), end = rig_assert_fills (rig, first, 0, N_FRAMES);

    rig_assert (rig,
        ITEM (rig, first)->running_time == ITEM (rig, first)->start + pass * AT (N_FRAMES),
        "pass %u starts at the wrong running time", pass);
    rig_assert (rig, ITEM (rig, end)->kind == (pass + 1 < PASSES ? ITEM_SEGMENT_DONE : ITEM_EOS),
        "pass %u does not end with its event", pass);
    rig_assert_repeats (rig, first, fresh);
  }
  rig_assert (rig, rig_count (rig, ITEM_SEGMENT_DONE) == PASSES - 1, "it repeats segment-done");
}
GST_END_TEST;

static GstPadProbeReturn
count_seeks (GstPad *pad, GstPadProbeInfo *probe, gpointer count)
{
  g_atomic_int_add ((gint *) count, GST_EVENT_TYPE (probe->data) == GST_EVENT_SEEK);
  return GST_PAD_PROBE_OK;
}

/* A source that got two copies could play the segment twice, and report its end twice. */
GST_START_TEST (a_flushing_seek_reaches_the_source_once)
{
  g_autoptr (Rig) rig = rig_new_paused (SUBJECT);
  gint seeks = 0;
  gulong probe =
      gst_pad_add_probe (rig->input, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, count_seeks, &seeks, NULL);

  rig_seek (rig, 1, GST_SEEK_FLAG_FLUSH, 0, N_FRAMES);
  gst_pad_remove_probe (rig->input, probe);
  rig_assert (rig, seeks == 1, "%d seeks came", seeks);
}
GST_END_TEST;

GST_START_TEST (a_seek_without_a_flush_loses_nothing)
{
  g_autoptr (Rig) rig = rig_new (SUBJECT, -1);

  pipeline_reach (rig->pipeline, GST_STATE_PLAYING);
  rig_seek (rig, 1, GST_SEEK_FLAG_NONE, FAR, FAR + N_FRAMES);
  rig_play_until (rig, GST_MESSAGE_EOS);

  if (kept_its_segment (rig)) {
    rig_assert_fills (rig, rig_find_segment (rig, 0), 0, rig->input_frames);
    return;
  }
  /* The new segment's running time tells how far the source had come. */
  guint second = rig_find_segment (rig, 1);
  rig_assert_fills (rig, rig_find_segment (rig, 0), 0,
      (int) ((ITEM (rig, second)->running_time - (ITEM (rig, second)->start - AT (FAR))) /
          FRAME_DURATION));
  rig_assert_fills (rig, second, FAR, FAR + N_FRAMES);
}
GST_END_TEST;

GST_START_TEST (it_plays_backwards_and_fast)
{
  static const double rates[] = { -1, 2 };
  g_autoptr (Rig) rig = rig_new (SUBJECT, -1);

  for (guint i = 0; i < G_N_ELEMENTS (rates); i++) {
    pipeline_reach (rig->pipeline, GST_STATE_PAUSED);
    rig_seek (rig, rates[i], GST_SEEK_FLAG_FLUSH, FAR, FAR + N_FRAMES);
    rig_play_until (rig, GST_MESSAGE_EOS);

    guint first = rig_find_segment (rig, 0);
    rig_assert (rig, ITEM (rig, first)->rate == rates[i], "it lost the rate %g", rates[i]);
    rig_assert_fills (rig, first, FAR, FAR + N_FRAMES);
  }
}
GST_END_TEST;

GST_START_TEST (position_and_duration_are_known)
{
  g_autoptr (Rig) rig = rig_new (SUBJECT, 2 * FAR);
  gint64 position = -1, duration = -1;

  pipeline_reach (rig->pipeline, GST_STATE_PAUSED);
  gst_pad_query_duration (rig->output, GST_FORMAT_TIME, &duration);
  rig_assert (
      rig, duration == (gint64) AT (2 * FAR), "its duration is %" G_GINT64_FORMAT, duration);

  /* The sink holds the first frame, so that is where the output is, whatever the input has done. */
  rig_seek (rig, 1, GST_SEEK_FLAG_FLUSH, FAR, FAR + N_FRAMES);
  gst_pad_query_position (rig->output, GST_FORMAT_TIME, &position);
  rig_assert (rig,
      position == -1 || (position >= (gint64) AT (FAR) && position <= (gint64) AT (FAR + 2)),
      "its position after a seek is %" G_GINT64_FORMAT, position);

  rig_play_until (rig, GST_MESSAGE_EOS);
  gst_pad_query_position (rig->output, GST_FORMAT_TIME, &position);
  rig_assert (rig, ABS (position - (gint64) AT (FAR + N_FRAMES)) <= (gint64) AT (1),
      "its position at the end is %" G_GINT64_FORMAT, position);
}
GST_END_TEST;

void
add_seek_checks (TCase *tests, guint subject)
{
  add_check (tests, a_flush_leaves_nothing_behind, subject);
  add_check (tests, segment_seeks_loop_with_no_gap, subject);
  add_check (tests, a_flushing_seek_reaches_the_source_once, subject);
  add_check (tests, a_seek_without_a_flush_loses_nothing, subject);
  add_check (tests, it_plays_backwards_and_fast, subject);
  add_check (tests, position_and_duration_are_known, subject);
}
