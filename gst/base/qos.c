/* Skips frames that downstream has said will be late. */
#include "qos.h"

/* In a QoS message, this stands for frames that are made at full quality. */
enum { FULL_QUALITY = 1000000 };

void
gst_cl_qos_reset (GstCLQos *qos, GstElement *element)
{
  GST_OBJECT_LOCK (element);
  *qos = (GstCLQos){ GST_CLOCK_TIME_NONE, 1 };
  GST_OBJECT_UNLOCK (element);
}

void
gst_cl_qos_note (GstCLQos *qos, GstElement *element, GstEvent *event)
{
  GstClockTimeDiff lateness;
  GstClockTime time;

  if (GST_EVENT_TYPE (event) != GST_EVENT_QOS)
    return;
  GST_OBJECT_LOCK (element);
  gst_event_parse_qos (event, NULL, &qos->proportion, &lateness, &time);
  qos->earliest = GST_CLOCK_TIME_IS_VALID (time) ? time + lateness : time;
  GST_OBJECT_UNLOCK (element);
}

gboolean
gst_cl_qos_skips (GstCLQos *qos, GstElement *element, const GstSegment *segment,
    GstClockTime timestamp, GstClockTime duration)
{
  GstClockTime time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, timestamp)
      : GST_CLOCK_TIME_NONE;
  GstMessage *message;
  gboolean late;
  GstCLQos now;

  GST_OBJECT_LOCK (element);
  late = GST_CLOCK_TIME_IS_VALID (qos->earliest) && time <= qos->earliest;
  qos->dropped += late;
  qos->processed += !late;
  now = *qos;
  GST_OBJECT_UNLOCK (element);
  if (!late)
    return FALSE;

  message = gst_message_new_qos (GST_OBJECT (element), FALSE, time,
      gst_segment_to_stream_time (segment, GST_FORMAT_TIME, timestamp), timestamp, duration);
  gst_message_set_qos_values (
      message, GST_CLOCK_DIFF (time, now.earliest), now.proportion, FULL_QUALITY);
  gst_message_set_qos_stats (message, GST_FORMAT_BUFFERS, now.processed, now.dropped);
  gst_element_post_message (element, message);
  return TRUE;
}
