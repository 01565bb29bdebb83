/* Gives times to the frames that go into the filters, and finds them again on what comes out. */
#pragma once

#include <gst/gst.h>

/* It starts as zeros. For one thread. */
typedef struct {
  GstClockTime last_pts; /* of the frame that was stamped last */

  /* Private. */
  GstSegment segment;     /* its format is undefined if the next frame begins a new one, */
  GstClockTime next_base; /* at this running time */
  GstClockTime next_pts;  /* of a frame right after the last */
} Timing;

/* The next frame begins a new segment, which empties the filters' history. */
void timing_break (Timing *timing);

/* Returns a copy of @frame for the filters, with a writable buffer. With @closes_holes it comes
 * right after the last one, also if frames between them were passed over. */
GstSample *timing_stamp (Timing *timing, GstSample *frame, gboolean closes_holes);

/* The running time of the stamped frame that @picture was made of. For any thread. */
GstClockTime timing_get_input_time (GstSample *picture);
