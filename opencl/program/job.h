/* Runs a call that cannot be interrupted, such as a build, on a thread of its own. Whoever waits
 * for it can then stop waiting when their stream stops. Thread-safe. */
#pragma once

#include "client.h"

typedef struct _OclJob OclJob;
typedef gboolean (*OclJobFunc) (OclContext *context, gpointer data, GError **error);

/* Keeps @context while @func runs, and then frees @data. */
OclJob *ocl_job_start (
    OclContext *context, OclJobFunc func, gpointer data, GDestroyNotify free_data);
void ocl_job_unref (OclJob *job);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclJob, ocl_job_unref)

/* Returns what the job's function did, unless this thread's client stops first. */
gboolean ocl_job_wait (OclJob *job, GError **error);

/* Waits in that way for the kernels that have been queued so far. It does not if they may depend on
 * an event of the application's, which could be waiting for this stream. */
gboolean ocl_job_wait_for_kernels (OclContext *context, GError **error);
