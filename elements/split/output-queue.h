/* The frames in flight, and the thread that pushes them in order as they complete. For the
 * streaming thread. */
#pragma once

#include "scheduler.h"

typedef struct _Delivery Delivery;

/* Pushes on @base's source pad, and posts errors through @runner. All three must outlast it. */
Delivery *delivery_new (GstBaseTransform *base, GstCLRunner *runner, Team *team);
void delivery_free (Delivery *delivery);

/* Nothing may be in flight. */
void delivery_set_output (Delivery *delivery, const GstVideoInfo *info);

/* Starts @work, whose turn it takes over, on the buffer of @import. With no turn, the buffer goes
 * on as it is. Waits while too many frames are in flight, and returns the latest push's result. */
GstFlowReturn delivery_add (Delivery *delivery, const GstCLImport *import, const Work *work);

/* Any thread: how many frames may be in flight. */
guint delivery_get_capacity (const Delivery *delivery);

/* Waits until all frames have been pushed. A flush downstream ends that wait. */
void delivery_drain (Delivery *delivery);

/* Drains, and empties the history. */
void delivery_forget (Delivery *delivery);

/* Drains and starts afresh. Returns the last push's result, unless delivery_add () has returned it.
 */
GstFlowReturn delivery_take_flow (Delivery *delivery);
