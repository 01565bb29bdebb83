/* Gives times to the frames that go into the filters, and finds them again on what comes out. */
#include "timing.h"

/* That of a mixer's output, for input with no rate. */
#define USUAL_PERIOD (GST_SECOND / 25)

/* Tags each frame with its running time, since a filter with a `rate` gives it another. */
static GstStaticCaps input_time = GST_STATIC_CAPS ("timestamp/x-preview-input");

void
timing_break (Timing *timing)
{
  timing->segment.format = GST_FORMAT_UNDEFINED;
}

/* A mixer drops what lies before its position, and fills any hole after it. So running time goes on
 * from segment to segment, wherever in the input @frame lies. */
static void
begin_segment (Timing *timing, GstSample *frame)
{
  GstSegment *segment = &timing->segment;
  GstClockTime pts = gst_sample_get_buffer (frame)->pts;

  *segment = *gst_sample_get_segment (frame);
  /* A still picture's segment may be in bytes. */
  if (segment->format != GST_FORMAT_TIME)
    gst_segment_init (segment, GST_FORMAT_TIME);
  /* appsrc would send EOS at the segment's stop. */
  segment->stop = segment->duration = GST_CLOCK_TIME_NONE;
  if (GST_CLOCK_TIME_IS_VALID (pts) && pts > segment->start) {
    segment->time = gst_segment_to_stream_time (segment, GST_FORMAT_TIME, pts);
    segment->start = pts;
  }
  segment->position = segment->start;
  segment->base = timing->next_base;
  timing->next_pts = GST_CLOCK_TIME_NONE;
}

static GstClockTime
get_period (GstSample *frame)
{
  const GstStructure *fields = gst_caps_get_structure (gst_sample_get_caps (frame), 0);
  gint n = 0, d = 1;

  gst_structure_get_fraction (fields, "framerate", &n, &d);
  return n > 0 ? gst_util_uint64_scale_int (GST_SECOND, d, n) : USUAL_PERIOD;
}

/* A seek may land in the middle of a frame, which then begins with its segment. */
static GstClockTime
get_running_time (const GstSegment *segment, GstClockTime pts)
{
  return gst_segment_to_running_time (segment, segment->format, MAX (pts, segment->start));
}

GstSample *
timing_stamp (Timing *timing, GstSample *frame, gboolean closes_holes)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_copy (gst_sample_get_buffer (frame));
  g_autoptr (GstCaps) reference = gst_static_caps_get (&input_time);
  GstClockTime period = get_period (frame), time;

  if (timing->segment.format == GST_FORMAT_UNDEFINED)
    begin_segment (timing, frame);
  /* A mixer would wait for the next frame, to learn where this one ends. */
  if (!GST_BUFFER_DURATION_IS_VALID (buffer))
    buffer->duration = period;
  if (closes_holes)
    buffer->pts = MIN (buffer->pts, timing->next_pts);
  timing->last_pts = buffer->pts;
  time = get_running_time (&timing->segment, buffer->pts);
  if (GST_CLOCK_TIME_IS_VALID (time)) {
    gst_buffer_add_reference_timestamp_meta (buffer, reference, time, GST_CLOCK_TIME_NONE);
    timing->next_base = time + buffer->duration;
    timing->next_pts = buffer->pts + MAX (buffer->duration, period);
  }
  /* A mixer's last frame may end up to a period after its input's. */
  timing->next_base += period;
  return gst_sample_new (buffer, gst_sample_get_caps (frame), &timing->segment, NULL);
}

/* Some elements drop the tag. A mixer does, and shows the input of about its frame's middle. */
GstClockTime
timing_get_input_time (GstSample *picture)
{
  g_autoptr (GstCaps) reference = gst_static_caps_get (&input_time);
  GstBuffer *buffer = gst_sample_get_buffer (picture);
  const GstReferenceTimestampMeta *tag =
      gst_buffer_get_reference_timestamp_meta (buffer, reference);
  GstClockTime time = get_running_time (gst_sample_get_segment (picture), buffer->pts);

  if (tag)
    return tag->timestamp;
  return GST_CLOCK_TIME_IS_VALID (time) && GST_BUFFER_DURATION_IS_VALID (buffer)
      ? time + buffer->duration / 2
      : time;
}
