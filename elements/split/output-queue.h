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
 * result. */
GstFlowReturn output_queue_add (OutputQueue *queue, const GstCLImport *import, const Work *work);

/* Any thread: how many frames may be in flight. */
guint output_queue_get_capacity (const OutputQueue *queue);

/* Waits until all frames have been pushed. A flush downstream ends that wait. */
void output_queue_drain (OutputQueue *queue);

/* Drains, and empties the history. */
void output_queue_forget (OutputQueue *queue);

/* Drains and starts afresh. Returns the last push's result, unless output_queue_add () has returned
 * it.
 */
GstFlowReturn output_queue_take_flow (OutputQueue *queue);
