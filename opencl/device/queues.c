/* Follows queued commands to their end, so that no failure among them goes unseen. */
#include "queues.h"

#include "context-private.h"

enum { SHORTEST_SLEEP_US = 30, LONGEST_SLEEP_US = 2000, PATIENCE_S = 120 };

struct _OclEvent {
  OclCommand command;
  cl_event handle; /* NULL once it has ended */
};

OclEvent *
ocl_event_ref (OclEvent *event)
{
  return g_atomic_rc_box_acquire (event);
}

void
ocl_event_unref (OclEvent *event)
{
  g_atomic_rc_box_release (event);
}

OclEvent *
ocl_event_track (OclContext *context, const OclCommand *command, cl_event handle)
{
  OclEvent *event = g_atomic_rc_box_new (OclEvent);

  event->command = *command;
  event->handle = handle;
  g_queue_push_tail (&context->pending[command->queue], event);
  return event;
}

cl_event
ocl_event_get_unfinished (const OclEvent *event)
{
  return event ? event->handle : NULL;
}

static void
report_time (const OclContext *context, const OclEvent *event)
{
  const OclCommand *command = &event->command;
  cl_ulong start, end;

  if (clGetEventProfilingInfo (
          event->handle, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) ||
      clGetEventProfilingInfo (event->handle, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL))
    return;
  ocl_profile_report (&(OclProfileEntry){ context->device->name, context->device->index,
      command->queue, command->name, command->owners, command->bytes, end - start });
}

static void
retire_oldest (GQueue *pending)
{
  OclEvent *event = g_queue_pop_head (pending);

  g_clear_pointer (&event->handle, clReleaseEvent);
  ocl_event_unref (event);
}

static void
note_status (OclContext *context, const char *call, cl_int status)
{
  if (!context->lost)
    ocl_context_check (context, call, status, &context->lost);
}

void
ocl_events_reap (OclContext *context)
{
  /* Last queue first: once a download is seen to have ended, so is all that it waited for. */
  for (int queue = OCL_N_QUEUES - 1; queue >= 0; queue--) {
    GQueue *pending = &context->pending[queue];

    while (pending->length > 0) {
      const OclEvent *event = g_queue_peek_head (pending);
      cl_int state = CL_QUEUED;

      note_status (context, "clGetEventInfo",
          clGetEventInfo (
              event->handle, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
      if (state > CL_COMPLETE)
        break;
      note_status (context, event->command.call, state);
      if (context->profiles && state == CL_COMPLETE)
        report_time (context, event);
      retire_oldest (pending);
    }
  }
}

void
ocl_events_drop (OclContext *context)
{
  for (int queue = 0; queue < OCL_N_QUEUES; queue++) {
    while (context->pending[queue].length > 0)
      retire_oldest (&context->pending[queue]);
  }
}

gboolean
ocl_events_check (OclContext *context, GError **error)
{
  if (context->lost)
    g_propagate_error (error, g_error_copy (context->lost));
  return !context->lost;
}

/* The next two drop the lock while they wait. */

static void
block_on (OclContext *context, cl_event handle)
{
  cl_int status;

  /* Another thread may retire the event meanwhile. */
  note_status (context, "clRetainEvent", clRetainEvent (handle));
  if (context->lost)
    return;
  g_mutex_unlock (&context->lock);
  status = clWaitForEvents (1, &handle);
  clReleaseEvent (handle);
  g_mutex_lock (&context->lock);
  ocl_events_reap (context); /* first, since it can name the command that failed */
  note_status (context, "clWaitForEvents", status);
}

/* NVIDIA's clWaitForEvents spins on a core, and its event callbacks come milliseconds late. */
static void
poll_once (OclContext *context, gint64 waited_us)
{
  if (waited_us > (gint64) PATIENCE_S * G_USEC_PER_SEC) {
    context->hung = TRUE;
    g_atomic_int_set (&context->failed, TRUE);
    g_set_error (&context->lost, OCL_ERROR, OCL_ERROR_CALL,
        "%s has not answered for %d seconds. Reset it, or choose another device.",
        context->device->name, PATIENCE_S);
    return;
  }
  g_mutex_unlock (&context->lock);
  g_usleep (CLAMP (waited_us / 16, SHORTEST_SLEEP_US, LONGEST_SLEEP_US));
  g_mutex_lock (&context->lock);
  ocl_events_reap (context);
}

gboolean
ocl_event_wait (OclContext *context, OclEvent *event, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->lock);
  gint64 start_us = g_get_monotonic_time ();

  if (ocl_event_get_unfinished (event))
    ocl_events_reap (context);
  while (!context->lost && ocl_event_get_unfinished (event)) {
    if (context->maps)
      block_on (context, event->handle);
    else
      poll_once (context, g_get_monotonic_time () - start_us);
  }
  return ocl_events_check (context, error);
}

gboolean
ocl_event_follow_alone (
    OclContext *context, cl_command_queue queue, const char *call, cl_event handle, GError **error)
{
  cl_int status = clFlush (queue), state = CL_QUEUED;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->lock);
  gint64 start_us = g_get_monotonic_time ();

  note_status (context, "clFlush", status);
  while (!context->lost && state > CL_COMPLETE) {
    poll_once (context, g_get_monotonic_time () - start_us);
    note_status (context, "clGetEventInfo",
        clGetEventInfo (handle, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  }
  note_status (context, call, MIN (state, CL_COMPLETE));
  /* The caller may free the command's memory. */
  if (state > CL_COMPLETE && !context->hung)
    clFinish (queue);
  clReleaseEvent (handle);
  return ocl_events_check (context, error);
}

OclEvent *
ocl_events_newest (OclContext *context, OclQueue queue)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->lock);
  OclEvent *event = g_queue_peek_tail (&context->pending[queue]);

  return event ? ocl_event_ref (event) : NULL;
}

gboolean
ocl_events_finish (OclContext *context, GError **error)
{
  for (int queue = 0; queue < OCL_N_QUEUES; queue++) {
    g_autoptr (OclEvent) event = ocl_events_newest (context, queue);

    if (!ocl_event_wait (context, event, error))
      return FALSE;
  }
  return TRUE;
}
