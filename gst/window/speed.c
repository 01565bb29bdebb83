/* Maps the times of a filter's input to those of its output, for slow and fast motion. */
#include "speed.h"

#include <math.h>

/* Over 200 years, and still far from overflow. */
#define MAX_TIME 0x1.8p62

/* A double cannot hold every timestamp, so a factor of 1 must not go through one. */
static gint64
scale (gint64 time, double factor)
{
  return factor == 1 ? time : llround (CLAMP ((double) time * factor, -MAX_TIME, MAX_TIME));
}

static GstClockTime
scale_valid (GstClockTime time, double factor)
{
  return GST_CLOCK_TIME_IS_VALID (time) ? (GstClockTime) scale ((gint64) time, factor) : time;
}

static gint64
to_output (GstCLAnchor anchor, double speed, gint64 time)
{
  return anchor.out + scale (time - anchor.in, 1 / speed);
}

static gint64
to_input (GstCLAnchor anchor, double speed, gint64 time)
{
  return anchor.in + scale (time - anchor.out, speed);
}

gint64
gst_cl_speed_to_output (const GstCLSpeed *map, gint64 timestamp)
{
  return to_output (map->timestamps, map->speed, timestamp);
}

gint64
gst_cl_speed_to_input (const GstCLSpeed *map, gint64 timestamp)
{
  return to_input (map->timestamps, map->speed, timestamp);
}

void
gst_cl_speed_reset (GstCLSpeed *map)
{
  *map = (GstCLSpeed){ 1 };
  gst_segment_init (&map->in, GST_FORMAT_UNDEFINED);
  map->out = map->in;
}

void
gst_cl_speed_set_segment (GstCLSpeed *map, const GstSegment *segment, double speed)
{
  GstSegment *out = &map->out;
  guint64 *times[] = { &out->offset, &out->start, &out->stop, &out->time, &out->position,
    &out->duration };

  /* A segment that follows another without a flush starts where that one's output ended. */
  if (map->in.format != GST_FORMAT_TIME)
    map->speed = speed;
  map->in = map->out = *segment;
  map->timestamps = (GstCLAnchor){ 0, 0 };
  if (segment->format == GST_FORMAT_TIME) {
    for (guint i = 0; i < G_N_ELEMENTS (times); i++)
      *times[i] = scale_valid (*times[i], 1 / speed);
    out->base = MAX (to_output (map->running_times, map->speed, (gint64) segment->base), 0);
    map->timestamps = (GstCLAnchor){ (gint64) segment->start, (gint64) out->start };
    map->running_times = (GstCLAnchor){ (gint64) segment->base, (gint64) out->base };
  }
  map->speed = speed;
}

gboolean
gst_cl_speed_change (GstCLSpeed *map, gint64 timestamp, double speed)
{
  gboolean timed = map->out.format == GST_FORMAT_TIME;
  GstClockTime running;

  /* In reverse the running time counts from the segment's stop, which therefore cannot move. */
  if (speed == map->speed || map->out.rate < 0)
    return FALSE;
  running = timed ? gst_segment_to_running_time (&map->out, GST_FORMAT_TIME, MAX (timestamp, 0))
                  : GST_CLOCK_TIME_NONE;
  if (GST_CLOCK_TIME_IS_VALID (running))
    map->running_times = (GstCLAnchor){ to_input (map->running_times, map->speed, (gint64) running),
      (gint64) running };
  map->timestamps = (GstCLAnchor){ gst_cl_speed_to_input (map, timestamp), timestamp };
  map->speed = speed;

  /* The end is no longer known, and a sink would drop what comes after the old one. */
  if (!timed || !GST_CLOCK_TIME_IS_VALID (map->out.stop))
    return FALSE;
  map->out.stop = map->out.duration = GST_CLOCK_TIME_NONE;
  return TRUE;
}

void
gst_cl_speed_map_span (const GstCLSpeed *map, GstClockTime *timestamp, GstClockTime *duration)
{
  if (GST_CLOCK_TIME_IS_VALID (*timestamp))
    *timestamp = MAX (gst_cl_speed_to_output (map, (gint64) *timestamp), 0);
  *duration = scale_valid (*duration, 1 / map->speed);
}

static GstEvent *
map_seek (double speed, GstEvent *event)
{
  GstSeekType start_type, stop_type;
  GstSeekFlags flags;
  GstFormat format;
  gint64 start, stop;
  double rate;

  gst_event_parse_seek (event, &rate, &format, &flags, &start_type, &start, &stop_type, &stop);
  if (format != GST_FORMAT_TIME || speed == 1)
    return NULL;
  return gst_event_new_seek (rate, format, flags, start_type,
      start == -1 ? -1 : scale (start, speed), stop_type, stop == -1 ? -1 : scale (stop, speed));
}

static GstEvent *
map_qos (const GstCLSpeed *map, GstEvent *event)
{
  GstClockTimeDiff lateness;
  GstClockTime time;
  GstQOSType type;
  double proportion;
  gint64 mapped;

  gst_event_parse_qos (event, &type, &proportion, &lateness, &time);
  if (!GST_CLOCK_TIME_IS_VALID (time))
    return NULL;
  mapped = MAX (to_input (map->running_times, map->speed, (gint64) time), 0);
  if (mapped == (gint64) time && map->speed == 1)
    return NULL;
  return gst_event_new_qos (type, proportion, MAX (scale (lateness, map->speed), -mapped), mapped);
}

GstEvent *
gst_cl_speed_map_upstream (const GstCLSpeed *map, double speed, GstEvent *event)
{
  GstEvent *mapped = GST_EVENT_TYPE (event) == GST_EVENT_SEEK ? map_seek (speed, event)
      : GST_EVENT_TYPE (event) == GST_EVENT_QOS               ? map_qos (map, event)
                                                              : NULL;

  if (!mapped)
    return event;
  gst_event_set_seqnum (mapped, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return mapped;
}

void
gst_cl_speed_map_answer (double speed, GstQuery *query)
{
  GstFormat format = GST_FORMAT_UNDEFINED;
  gboolean seekable;
  gint64 start, end;

  if (GST_QUERY_TYPE (query) == GST_QUERY_DURATION) {
    gst_query_parse_duration (query, &format, &end);
    if (format == GST_FORMAT_TIME)
      gst_query_set_duration (query, format, (gint64) scale_valid (end, 1 / speed));
  } else if (GST_QUERY_TYPE (query) == GST_QUERY_POSITION) {
    gst_query_parse_position (query, &format, &start);
    if (format == GST_FORMAT_TIME)
      gst_query_set_position (query, format, (gint64) scale_valid (start, 1 / speed));
  } else if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING) {
    gst_query_parse_seeking (query, &format, &seekable, &start, &end);
    if (format == GST_FORMAT_TIME)
      gst_query_set_seeking (query, format, seekable, (gint64) scale_valid (start, 1 / speed),
          (gint64) scale_valid (end, 1 / speed));
  }
}
