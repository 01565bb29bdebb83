/* Gives a window's inputs their times, and finds where the outputs fall among them. */
#include "timeline.h"

#define USUAL_FRAME_DURATION (GST_SECOND / 25)

/* A longer hole in the timestamps is a gap. A shorter one is a dropped frame, or a variable rate.
 */
#define MAX_HOLE ((gint64) GST_SECOND / 2)

/* Matroska and FLV round their timestamps to milliseconds. */
#define ROUNDING ((gint64) GST_MSECOND)

/* Times that are nearer than this are the same, but for the rounding of their arithmetic. */
#define SAME_TIME ((gint64) GST_USECOND)

void
gst_cl_timeline_reset (GstCLTimeline *timeline, const GstSegment *segment)
{
  *timeline = (GstCLTimeline){ .reverse = segment->rate < 0 };
}

static gint64
get_direction (const GstCLTimeline *timeline)
{
  return timeline->reverse ? -1 : 1;
}

/* The time of @count frames, of which there may be fewer than none. */
static gint64
time_frames (gint64 count, gint fps_n, gint fps_d)
{
  gint64 time = (gint64) gst_util_uint64_scale (ABS (count), GST_SECOND * fps_d, fps_n);

  return count < 0 ? -time : time;
}

gint64
gst_cl_get_frame_duration (const GstVideoInfo *info)
{
  gint64 duration = info->fps_n > 0 ? time_frames (1, info->fps_n, info->fps_d) : 0;

  return duration > 0 ? duration : (gint64) USUAL_FRAME_DURATION;
}

guint
gst_cl_count_frames (const GstVideoInfo *input, double seconds)
{
  double frames = seconds * GST_SECOND / (double) gst_cl_get_frame_duration (input);

  return (guint) MIN (frames + 0.5, G_MAXINT32 >> 2);
}

static gboolean
has_fixed_rate (const GstVideoInfo *info)
{
  return info->fps_n > 0 && !GST_VIDEO_INFO_FLAG_IS_SET (info, GST_VIDEO_FLAG_VARIABLE_FPS);
}

static gboolean
has_duration (const GstCLSlot *slot)
{
  return (gint64) GST_BUFFER_DURATION (slot->shell) > 0;
}

static void
read_times (const GstCLTimeline *timeline, GstCLSlot *slot, const GstVideoInfo *info,
    const GstSegment *segment)
{
  gint64 usual = gst_cl_get_frame_duration (info) * slot->input.n_fields / 2;
  gint64 timestamp = (gint64) GST_BUFFER_PTS (slot->shell);

  slot->span = has_duration (slot)                   ? (gint64) GST_BUFFER_DURATION (slot->shell)
      : !has_fixed_rate (info) && timeline->step > 0 ? timeline->step
                                                     : MAX (usual, 1);
  slot->timed = timestamp >= 0 || timeline->timed;
  slot->start = timestamp >= 0 ? timestamp
      : timeline->reverse      ? timeline->start - slot->span
                               : timeline->start + timeline->span;

  /* A decoder clips the frames at the ends of a segment, but their fields keep their times. */
  if (!has_fixed_rate (info) || timestamp < 0 || slot->span >= usual - ROUNDING)
    return;
  if (timestamp > 0 && (guint64) timestamp == segment->start) {
    slot->start -= usual - slot->span;
    slot->span = usual;
  } else if ((guint64) timestamp + slot->span == segment->stop) {
    slot->span = usual;
  }
}

/* Takes the rounding out of a timestamp, so that an output can be at the very time of an input. */
static void
steady_times (GstCLTimeline *timeline, GstCLSlot *slot, const GstVideoInfo *info)
{
  gint64 fields = timeline->steady_fields - (timeline->reverse ? slot->input.n_fields : 0);
  gint64 start = timeline->steady_origin + time_frames (fields, info->fps_n, info->fps_d) / 2;
  gint64 span = gst_cl_get_frame_duration (info) * slot->input.n_fields / 2;

  if (timeline->has_input && ABS (slot->start - start) <= MIN (ROUNDING, span / 2)) {
    slot->start = start;
  } else {
    timeline->steady_origin = slot->start;
    fields = 0;
  }
  if (ABS (slot->span - span) <= MIN (ROUNDING, span / 2))
    slot->span = span;
  timeline->steady_fields = fields + (timeline->reverse ? 0 : slot->input.n_fields);
}

gboolean
gst_cl_timeline_add (GstCLTimeline *timeline, GstCLSlot *slot, GstCLSlot *previous, GstCLPace pace,
    const GstVideoInfo *info, const GstSegment *segment)
{
  GstCLSlot *earlier = timeline->reverse ? slot : previous;
  gint64 step;

  read_times (timeline, slot, info, segment);
  if (pace == GST_CL_PACE_CLOCK && has_fixed_rate (info))
    steady_times (timeline, slot, info);
  step = timeline->has_input ? (slot->start - timeline->start) * get_direction (timeline) : 0;
  timeline->has_input = TRUE;
  timeline->timed = slot->timed;
  timeline->start = slot->start;
  timeline->span = slot->span;
  timeline->step = step;

  /* In reverse, a decoder marks the start of every group of pictures as a discontinuity. */
  if (!previous || step <= 0 || step - earlier->span > MAX_HOLE ||
      (GST_BUFFER_IS_DISCONT (slot->shell) && !timeline->reverse))
    return FALSE;
  if (!has_duration (earlier) || step - earlier->span < earlier->span / 2)
    earlier->span = step;
  return TRUE;
}

/* The time at @position half fields into the current input. Past the window, the last input's pace
 * goes on. */
static gint64
time_position (const GstCLTimeline *timeline, const GstCLWindow *window, gint64 position)
{
  const GstCLSlot *slot = gst_cl_window_get_slot (window, 0);
  gint64 length = (gint64) 2 * slot->input.n_fields;

  for (gint offset = 1; position > length && offset <= window->last; offset++) {
    position -= length;
    slot = gst_cl_window_get_slot (window, offset);
    length = (gint64) 2 * slot->input.n_fields;
  }
  if (timeline->reverse)
    position = length - position;
  return slot->start + slot->span / length * position + slot->span % length * position / length;
}

static void
set_times (const GstCLWindow *window, gint64 from, gint64 to, GstClockTime times[2])
{
  gint64 start = MAX (MIN (from, to), 0);

  times[0] = gst_cl_window_get_slot (window, 0)->timed ? (GstClockTime) start : GST_CLOCK_TIME_NONE;
  times[1] = MAX (MAX (from, to), 0) - start;
}

static gboolean
advance_by_frames (GstCLTimeline *timeline, GstCLWindow *window, GstClockTime times[2])
{
  const GstCLSlot *slot = gst_cl_window_get_slot (window, 0);

  window->field = timeline->reverse ? slot->input.n_fields - 1 : 0;
  window->phase = 0;
  times[0] = GST_BUFFER_PTS (slot->shell);
  times[1] = GST_BUFFER_DURATION (slot->shell);
  timeline->position = !timeline->position;
  return timeline->position != 0;
}

static gboolean
advance_by_fields (GstCLTimeline *timeline, GstCLWindow *window, GstClockTime times[2])
{
  guint length = 2 * gst_cl_window_get (window, 0)->n_fields, position = timeline->position;

  if (position >= length) {
    timeline->position -= length;
    return FALSE;
  }
  timeline->position += window->plan.half_fields;
  window->field = position / 2;
  window->phase = position % 2 * 0.5;
  set_times (window, time_position (timeline, window, position),
      time_position (timeline, window, timeline->position), times);
  return TRUE;
}

static gint64
time_output (const GstCLTimeline *timeline, gint64 count)
{
  return timeline->origin + time_frames (count, timeline->fps_n, timeline->fps_d);
}

gint64
gst_cl_timeline_get_next_time (const GstCLTimeline *timeline)
{
  return time_output (timeline, timeline->count);
}

static guint
count_pictures (const GstCLWindow *window, const GstCLSlot *slot)
{
  return window->plan.weaves && slot->input.interlaced ? slot->input.n_fields : 1;
}

/* When picture @index of @slot was taken, on an axis that runs in playing order. */
static gint64
get_instant (
    const GstCLTimeline *timeline, const GstCLWindow *window, const GstCLSlot *slot, guint index)
{
  guint count = count_pictures (window, slot);

  if (timeline->reverse)
    index = count - 1 - index;
  return (slot->start + slot->span / count * index) * get_direction (timeline);
}

/* Whether an output at the instant @at is past the input at @offset. Sets @end to where that ends.
 */
static gboolean
is_past (
    const GstCLTimeline *timeline, const GstCLWindow *window, gint offset, gint64 at, gint64 *end)
{
  const GstCLSlot *slot = gst_cl_window_get_slot (window, offset);
  const GstCLSlot *next = gst_cl_window_get_slot (window, offset + 1);

  *end = next             ? get_instant (timeline, window, next, 0)
      : timeline->reverse ? 2 * SAME_TIME - slot->start
                          : slot->start + slot->span;
  return at + SAME_TIME >= *end;
}

static gint64
get_next_instant (const GstCLTimeline *timeline, const GstCLSpeed *map)
{
  return gst_cl_speed_to_input (map, gst_cl_timeline_get_next_time (timeline)) *
      get_direction (timeline);
}

static gboolean
advance_by_clock (
    GstCLTimeline *timeline, GstCLWindow *window, const GstCLSpeed *map, GstClockTime times[2])
{
  const GstCLSlot *slot = gst_cl_window_get_slot (window, 0);
  gint64 time = gst_cl_timeline_get_next_time (timeline);
  gint64 at = get_next_instant (timeline, map), from, to;

  if (is_past (timeline, window, 0, at, &to))
    return FALSE;
  window->field = count_pictures (window, slot) - 1;
  while (from = get_instant (timeline, window, slot, window->field),
      window->field > 0 && at + SAME_TIME < from) {
    to = from;
    window->field--;
  }
  window->phase = at - from > SAME_TIME ? (double) (at - from) / (double) (to - from) : 0;
  set_times (window, time, time_output (timeline, timeline->count + 1), times);
  timeline->count += get_direction (timeline);
  return TRUE;
}

void
gst_cl_timeline_begin (GstCLTimeline *timeline, const GstCLWindow *window,
    const GstVideoInfo *output, const GstCLSpeed *map)
{
  const GstCLSlot *slot = gst_cl_window_get_slot (window, 0);
  gint64 start = gst_cl_speed_to_output (map, slot->start), step, next;

  if (slot->input.number == 0 && window->plan.pace == GST_CL_PACE_FRAMES)
    timeline->position = 0;
  if (window->plan.pace != GST_CL_PACE_CLOCK)
    return;
  step = gst_cl_get_frame_duration (output);
  next = timeline->fps_n > 0 ? gst_cl_timeline_get_next_time (timeline) : G_MININT64;
  if (output->fps_n != timeline->fps_n || output->fps_d != timeline->fps_d) {
    timeline->origin = next;
    timeline->count = 0;
    timeline->fps_n = output->fps_n;
    timeline->fps_d = output->fps_d;
  }

  /* A run that starts where the last one ended keeps its beat, or the outputs would overlap. */
  if (slot->input.number > 0 ||
      (!timeline->reverse && next >= start - SAME_TIME && next < start + step - SAME_TIME))
    return;
  timeline->origin = start;
  timeline->count = 0;
  if (timeline->reverse)
    timeline->count =
        MAX (gst_cl_speed_to_output (map, slot->start + slot->span) - start - SAME_TIME, 0) / step;
}

gboolean
gst_cl_timeline_advance (
    GstCLTimeline *timeline, GstCLWindow *window, const GstCLSpeed *map, GstClockTime times[2])
{
  switch (window->plan.pace) {
    case GST_CL_PACE_FIELDS:
      return advance_by_fields (timeline, window, times);
    case GST_CL_PACE_CLOCK:
      return advance_by_clock (timeline, window, map, times);
    default:
      return advance_by_frames (timeline, window, times);
  }
}

gboolean
gst_cl_timeline_skips (
    const GstCLTimeline *timeline, const GstCLWindow *window, const GstCLSpeed *map, gint offset)
{
  gint64 end = 0;

  if (window->plan.pace == GST_CL_PACE_CLOCK)
    return is_past (timeline, window, offset, get_next_instant (timeline, map), &end);
  for (gint i = 0; i <= offset; i++)
    end += (gint64) 2 * gst_cl_window_get (window, i)->n_fields;
  return window->plan.pace == GST_CL_PACE_FIELDS && timeline->position >= end;
}
