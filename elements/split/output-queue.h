/* The frames in flight, and the thread that pushes them in order as they complete. For the
 * streaming thread. */
#pragma once

#include "scheduler.h"

typedef struct _OutputQueue OutputQueue;

/* Pushes on @base's source pad, and posts errors through @runner. All three must outlast it. */
OutputQueue *output_queue_new (GstBaseTransform *base, GstCLRunner *runner, Scheduler *scheduler);
void output_queue_free (OutputQueue *queue);

/* Starts @work, whose request it takes over, on the buffer of @import. With no request, the buffer
 * goes on as it is. Waits while too many frames are in flight, and returns the latest push's
 * result. If downstream has refused a frame, those after it are dropped until this has returned
 * why. */
GstFlowReturn output_queue_add (OutputQueue *queue, const GstCLImport *import, const Work *work);

/* The next frame that is added gets the DISCONT flag. */
void output_queue_note_skip (OutputQueue *queue);

/* Any thread: how many frames may be in flight now, and in any mode. */
guint output_queue_get_capacity (const OutputQueue *queue);
guint output_queue_get_most (const Scheduler *scheduler);

/* Any thread: the stream time that the output has reached, or GST_CLOCK_TIME_NONE. */
GstClockTime output_queue_get_position (OutputQueue *queue);

/* Waits until all frames have been pushed. A flush downstream ends that wait. */
void output_queue_drain (OutputQueue *queue);

/* Drains, and empties the history. */
void output_queue_forget (OutputQueue *queue);

/* The same, and forgets the position and the last push's result too. */
void output_queue_restart (OutputQueue *queue);

/* Drains. Returns the last push's result, unless output_queue_add () has returned it. */
GstFlowReturn output_queue_take_flow (OutputQueue *queue);
