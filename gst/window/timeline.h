/* Gives a window's inputs their times, and finds where the outputs fall among them.
 *
 * Each input lasts for its `span` from its `start`. That is up to the next one's start where the
 * two meet, so rounded timestamps leave no holes between the outputs. */
#pragma once

#include "slot.h"
#include "speed.h"

typedef struct {
  gboolean reverse;

  /* The last input. */
  gboolean has_input, timed;
  gint64 start, span, step; /* the step is from the one before */

  /* Inputs that keep the caps' rate are a whole number of fields from this time. */
  gint64 steady_origin, steady_fields;

  /* The next output: at the fields' pace, in half fields from the start of the current input. At
   * the frames' pace, whether that has had its own. */
  guint position;

  /* At the clock's pace, it is `count` frames of this rate from the output's time `origin`. */
  gint64 origin, count;
  gint fps_n, fps_d;
} GstCLTimeline;

/* Call at each new @segment. */
void gst_cl_timeline_reset (GstCLTimeline *timeline, const GstSegment *segment);

/* How long a frame of @info lasts. A usual value stands in if the rate is unknown. */
gint64 gst_cl_get_frame_duration (const GstVideoInfo *info);

/* Sets the times of a new @slot, and corrects the span of the @previous one, which may be NULL.
 * Returns FALSE if there is a break between them. */
gboolean gst_cl_timeline_add (GstCLTimeline *timeline, GstCLSlot *slot, GstCLSlot *previous,
    GstCLPace pace, const GstVideoInfo *info, const GstSegment *segment);

/* Call before the outputs of each current input of @window, which are to have the rate of @output.
 */
void gst_cl_timeline_begin (GstCLTimeline *timeline, const GstCLWindow *window,
    const GstVideoInfo *output, const GstCLSpeed *map);

/* At the clock's pace, the timestamp of the next output. */
gint64 gst_cl_timeline_get_next_time (const GstCLTimeline *timeline);

/* Finds the next output within the current input: sets the field and phase of @window, and the
 * timestamp and duration in @times. Returns FALSE once there is no more. */
gboolean gst_cl_timeline_advance (
    GstCLTimeline *timeline, GstCLWindow *window, const GstCLSpeed *map, GstClockTime times[2]);

/* Whether the next output falls after the input at @offset, which the window has. */
gboolean gst_cl_timeline_skips (
    const GstCLTimeline *timeline, const GstCLWindow *window, const GstCLSpeed *map, gint offset);
