/* One device, and the threads that run tasks of frames on it, in order. */
#pragma once

#include "filter-list.h"

#include "opencl/chain/history-transfer.h"

typedef struct _Worker Worker;

/* One device's work on one frame. */
typedef struct {
  Worker *worker;
  Request *request;
  OclRows held, owned;
  guint8 *output;    /* where a strip's owned rows go; NULL for a whole frame */
  gboolean forgets;  /* the worker's history is out of date */
  GPtrArray *missed; /* Request: the frames that the worker has to catch up on first */

  /* Once it is done. */
  GError *error;
  GArray *outcomes;  /* OclOutcome, one for each filter */
  GstMemory *memory; /* a whole frame's result */
  gint64 time_us;    /* that it kept the device busy, transfers included */

  /* Private. */
  gint64 begun_us;
  OclEvent *last_kernel;
  gboolean done;
} Task;

/* Takes a reference to @request. */
Task *task_new (Worker *worker, Request *request, OclRows held, OclRows owned);

/* Waits until a task that has been pushed is done. */
void task_wait (Task *task);
void task_free (Task *task);

/* Unless it is @alone, a whole frame is done only once it is on the host, where no later failure of
 * the device can take it away. */
Worker *worker_new (OclContext *context, GstCLRunner *runner, guint n_filters, gboolean alone);
void worker_free (Worker *worker);

OclContext *worker_get_context (const Worker *worker);

void worker_push (Task *task);

/* Waits until all tasks are done. Until the next push, the caller may use the chains. */
void worker_drain (Worker *worker);
OclChain *worker_get_chain (const Worker *worker, guint filter);

/* Drains it, and empties its history. */
void worker_forget (Worker *worker);

/* After its first error, which the worker owns, all of its tasks fail with that. */
void worker_fail (Worker *worker, const GError *error);
const GError *worker_get_error (Worker *worker);

/* Of the @rows of a picture of @info. */
OclGeometry strip_get_geometry (const GstVideoInfo *info, OclRows rows, gboolean interlaced);
