/* Maps the times of a filter's input to those of its output, for slow and fast motion. A segment is
 * scaled as videorate scales it. A change of speed within one bends the map at that point, so the
 * output's timestamps go on without a jump. */
#pragma once

#include <gst/gst.h>

/* A point that the map goes through. */
typedef struct {
  gint64 in, out;
} GstCLAnchor;

typedef struct {
  double speed;
  GstCLAnchor timestamps, running_times;
  GstSegment in, out;
} GstCLSpeed;

/* Call at the start and after a flush. */
void gst_cl_speed_reset (GstCLSpeed *map);

void gst_cl_speed_set_segment (GstCLSpeed *map, const GstSegment *segment, double speed);

/* Goes on at @speed from the output's @timestamp. Returns whether the output's segment has changed.
 */
gboolean gst_cl_speed_change (GstCLSpeed *map, gint64 timestamp, double speed);

gint64 gst_cl_speed_to_output (const GstCLSpeed *map, gint64 timestamp);
gint64 gst_cl_speed_to_input (const GstCLSpeed *map, gint64 timestamp);

/* Maps a @timestamp and a @duration, either of which may be GST_CLOCK_TIME_NONE, to the output. */
void gst_cl_speed_map_span (const GstCLSpeed *map, GstClockTime *timestamp, GstClockTime *duration);

/* Takes over any upstream @event, and returns it in the input's times. A seek is for @speed. */
GstEvent *gst_cl_speed_map_upstream (const GstCLSpeed *map, double speed, GstEvent *event);

/* Puts upstream's answer to any @query into the output's times. */
void gst_cl_speed_map_answer (double speed, GstQuery *query);
