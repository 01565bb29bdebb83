/* A device's command queues, and the commands on them. */
#include "queues.h"

enum { SHORTEST_SLEEP_US = 30, LONGEST_SLEEP_US = 2000, TIMEOUT_S = 120 };

struct _OclEvent {
  OclCommand command;
  cl_event handle; /* NULL once it has ended */
};

gboolean
ocl_queues_check (OclQueues *queues, const char *call, cl_int status, GError **error)
{
  if (status == CL_SUCCESS)
    return TRUE;
  g_atomic_int_set (&queues->failed, TRUE);
  ocl_error_set_call (error, call, queues->device->name, status);
  return FALSE;
}

gboolean
ocl_queues_open (OclQueues *queues, cl_context adopted, GError **error)
{
  const OclDevice *device = queues->device;
  const cl_context_properties properties[] = { CL_CONTEXT_PLATFORM,
    (cl_context_properties) device->platform, 0 };
  cl_int status;

  queues->profiles = ocl_profile_has_listener ();
  if (adopted)
    queues->context = (status = clRetainContext (adopted)) ? NULL : adopted;
  else
    queues->context = clCreateContext (properties, 1, &device->id, NULL, NULL, &status);
  if (!ocl_queues_check (queues, adopted ? "clRetainContext" : "clCreateContext", status, error))
    return FALSE;
  for (int i = 0; i < OCL_N_QUEUES && status == CL_SUCCESS; i++)
    queues->handles[i] = clCreateCommandQueue (
        queues->context, device->id, queues->profiles ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
  if (status == CL_SUCCESS)
    queues->map_queue = clCreateCommandQueue (queues->context, device->id, 0, &status);
  return ocl_queues_check (queues, "clCreateCommandQueue", status, error);
}

void
ocl_queues_close (OclQueues *queues)
{
  for (int i = 0; i < OCL_N_QUEUES; i++)
    g_clear_pointer (&queues->handles[i], clReleaseCommandQueue);
  g_clear_pointer (&queues->map_queue, clReleaseCommandQueue);
  g_clear_pointer (&queues->context, clReleaseContext);
  g_clear_error (&queues->lost);
}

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
ocl_queues_track (OclQueues *queues, const OclCommand *command, cl_event handle)
{
  OclEvent *event = g_atomic_rc_box_new (OclEvent);

  event->command = *command;
  event->handle = handle;
  g_queue_push_tail (&queues->pending[command->queue], event);
  return event;
}

cl_event
ocl_event_get_unfinished (const OclEvent *event)
{
  return event ? event->handle : NULL;
}

static void
report_time (const OclQueues *queues, const OclEvent *event)
{
  const OclCommand *command = &event->command;
  cl_ulong start, end;

  if (clGetEventProfilingInfo (
          event->handle, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) ||
      clGetEventProfilingInfo (event->handle, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL))
    return;
  ocl_profile_report (&(OclProfileEntry){ queues->device->name, queues->device->index,
      command->queue, command->name, command->owners, command->bytes, end - start });
}

static void
retire_oldest (GQueue *pending)
{
  OclEvent *event = g_queue_pop_head (pending);

  g_clear_pointer (&event->handle, clReleaseEvent);
  ocl_event_unref (event);
}

void
ocl_queues_note (OclQueues *queues, const char *call, cl_int status)
{
  if (!queues->lost)
    ocl_queues_check (queues, call, status, &queues->lost);
}

void
ocl_queues_lose (OclQueues *queues, GError *error)
{
  if (queues->lost)
    g_error_free (error);
  else
    queues->lost = error;
}

void
ocl_queues_reap (OclQueues *queues)
{
  /* Last queue first: once a download is seen to have ended, so is all that it waited for. */
  for (int queue = OCL_N_QUEUES - 1; queue >= 0; queue--) {
    GQueue *pending = &queues->pending[queue];

    while (pending->length > 0) {
      const OclEvent *event = g_queue_peek_head (pending);
      cl_int state = CL_QUEUED;

      ocl_queues_note (queues, "clGetEventInfo",
          clGetEventInfo (
              event->handle, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
      if (state > CL_COMPLETE)
        break;
      ocl_queues_note (queues, event->command.call, state);
      if (queues->profiles && event->command.name && state == CL_COMPLETE)
        report_time (queues, event);
      retire_oldest (pending);
    }
  }
}

gboolean
ocl_queues_check_commands (OclQueues *queues, GError **error)
{
  if (queues->lost)
    g_propagate_error (error, g_error_copy (queues->lost));
  return !queues->lost;
}

/* Drops the lock while it waits. */
static void
block_on (OclQueues *queues, cl_event handle)
{
  cl_int status;

  /* Another thread may retire the event meanwhile. */
  ocl_queues_note (queues, "clRetainEvent", clRetainEvent (handle));
  if (queues->lost)
    return;
  g_mutex_unlock (&queues->lock);
  status = clWaitForEvents (1, &handle);
  clReleaseEvent (handle);
  g_mutex_lock (&queues->lock);
  ocl_queues_reap (queues); /* first, since it can name the command that failed */
  ocl_queues_note (queues, "clWaitForEvents", status);
}

/* Sleeps briefly, without the lock. GPUs are polled: clWaitForEvents has no timeout, and NVIDIA's
 * spins on a core, while its event callbacks come milliseconds late. */
static void
poll_once (OclQueues *queues, gint64 waited_us)
{
  if (waited_us > (gint64) TIMEOUT_S * G_USEC_PER_SEC) {
    queues->hung = TRUE;
    g_atomic_int_set (&queues->failed, TRUE);
    g_set_error (&queues->lost, OCL_ERROR, OCL_ERROR_CALL,
        "%s has not answered for %d seconds. Reset it, or choose another device.",
        queues->device->name, TIMEOUT_S);
    return;
  }
  g_mutex_unlock (&queues->lock);
  g_usleep (CLAMP (waited_us / 16, SHORTEST_SLEEP_US, LONGEST_SLEEP_US));
  g_mutex_lock (&queues->lock);
  ocl_queues_reap (queues);
}

gboolean
ocl_queues_wait (OclQueues *queues, OclEvent *event, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queues->lock);
  gint64 start_us = g_get_monotonic_time ();

  if (ocl_event_get_unfinished (event))
    ocl_queues_reap (queues);
  while (!queues->lost && ocl_event_get_unfinished (event)) {
    if (queues->maps && queues->device->is_cpu)
      block_on (queues, event->handle);
    else
      poll_once (queues, g_get_monotonic_time () - start_us);
  }
  return ocl_queues_check_commands (queues, error);
}

gboolean
ocl_queues_wait_outside (
    OclQueues *queues, cl_command_queue queue, const char *call, cl_event handle, GError **error)
{
  cl_int status = clFlush (queue), state = CL_QUEUED;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queues->lock);
  gint64 start_us = g_get_monotonic_time ();

  ocl_queues_note (queues, "clFlush", status);
  while (!queues->lost && state > CL_COMPLETE) {
    poll_once (queues, g_get_monotonic_time () - start_us);
    ocl_queues_note (queues, "clGetEventInfo",
        clGetEventInfo (handle, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  }
  ocl_queues_note (queues, call, MIN (state, CL_COMPLETE));
  /* The caller may free the command's memory. */
  if (state > CL_COMPLETE && !queues->hung)
    clFinish (queue);
  clReleaseEvent (handle);
  return ocl_queues_check_commands (queues, error);
}

OclEvent *
ocl_queues_get_newest (OclQueues *queues, OclQueue queue)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queues->lock);
  OclEvent *event = g_queue_peek_tail (&queues->pending[queue]);

  return event ? ocl_event_ref (event) : NULL;
}

gboolean
ocl_queues_finish (OclQueues *queues, GError **error)
{
  for (int queue = 0; queue < OCL_N_QUEUES; queue++) {
    g_autoptr (OclEvent) event = ocl_queues_get_newest (queues, queue);

    if (!ocl_queues_wait (queues, event, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
ocl_queues_drain (OclQueues *queues)
{
  /* This wait has a timeout, but ends at the first failure; clFinish sees to the rest. */
  ocl_queues_finish (queues, NULL);
  if (queues->hung)
    return FALSE;
  for (int i = 0; i < OCL_N_QUEUES; i++) {
    if (queues->pending[i].length > 0)
      clFinish (queues->handles[i]);
    while (queues->pending[i].length > 0)
      retire_oldest (&queues->pending[i]);
  }
  return TRUE;
}
