/* Runs a call that cannot be interrupted on a thread of its own. */
#include "job.h"

#include <stdlib.h>

enum { POLL_US = 10000, EXIT_TIMEOUT_S = 20 };

struct _OclJob {
  OclContext *context;
  OclJobFunc func;
  gpointer data;
  GDestroyNotify free_data;

  gint done; /* atomic, and set under the lock */
  GError *error;
};

static GMutex lock;
static GCond ended;
static guint running;

static void
job_clear (gpointer job)
{
  g_clear_error (&((OclJob *) job)->error);
}

void
ocl_job_unref (OclJob *job)
{
  g_atomic_rc_box_release_full (job, job_clear);
}

static gpointer
run (gpointer data)
{
  g_autoptr (OclJob) job = data;

  job->func (job->context, job->data, &job->error);
  job->free_data (job->data);
  ocl_context_unref (job->context);
  g_mutex_lock (&lock);
  g_atomic_int_set (&job->done, TRUE);
  running--;
  g_cond_broadcast (&ended);
  g_mutex_unlock (&lock);
  return NULL;
}

OclJob *
ocl_job_start (OclContext *context, OclJobFunc func, gpointer data, GDestroyNotify free_data)
{
  OclJob *job = g_atomic_rc_box_new (OclJob);

  *job = (OclJob){ ocl_context_ref (context), func, data, free_data };
  g_mutex_lock (&lock);
  running++;
  g_mutex_unlock (&lock);
  g_thread_unref (g_thread_new ("cl-build", run, g_atomic_rc_box_acquire (job)));
  return job;
}

/* A compiler crashes if the process destroys its globals while it runs. */
static void
wait_at_exit (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gint64 end_us = g_get_monotonic_time () + EXIT_TIMEOUT_S * G_TIME_SPAN_SECOND;

  while (running > 0 && g_cond_wait_until (&ended, &lock, end_us))
    continue;
}

gboolean
ocl_job_wait (OclJob *job, GError **error)
{
  while (!g_atomic_int_get (&job->done)) {
    if (!ocl_client_check (error)) {
      /* Handlers run last first, so one from now comes before those of the compiler. */
      atexit (wait_at_exit);
      return FALSE;
    }
    g_mutex_lock (&lock);
    if (!job->done)
      g_cond_wait_until (&ended, &lock, g_get_monotonic_time () + POLL_US);
    g_mutex_unlock (&lock);
  }
  if (job->error)
    g_propagate_error (error, g_error_copy (job->error));
  return !job->error;
}

static gboolean
wait_for_event (OclContext *context, gpointer event, GError **error)
{
  return ocl_queues_wait (ocl_context_get_queues (context), event, error);
}

gboolean
ocl_job_wait_for_kernels (OclContext *context, GError **error)
{
  OclQueues *queues = ocl_context_get_queues (context);
  OclEvent *event = g_atomic_int_get (&queues->waits_outside)
      ? NULL
      : ocl_queues_get_newest (queues, OCL_QUEUE_COMPUTE);
  g_autoptr (OclJob) job = event
      ? ocl_job_start (context, wait_for_event, event, (GDestroyNotify) ocl_event_unref)
      : NULL;

  return !job || ocl_job_wait (job, error);
}
