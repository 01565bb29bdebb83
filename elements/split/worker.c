/* One device, and the threads that run tasks of frames on it, in order. One thread queues the work
 * and another waits for it, so that one task goes up while the one before comes down. */
#include "worker.h"

#include "gst/memory/history-meta.h"

#include "opencl/fusion/planner.h"

struct _Worker {
  OclContext *context;
  GstCLRunner *runner;
  gboolean alone;
  GPtrArray *chains; /* OclChain, one for each filter */
  GThreadPool *submitter, *collector;
  gsize last_pixels;  /* for the submitter */
  gint64 last_end_us; /* for whichever thread collects */

  GMutex lock;
  GCond progress;
  guint unfinished;
  GError *error;
};

OclGeometry
strip_get_geometry (const GstVideoInfo *info, OclRows rows, gboolean interlaced)
{
  GstVideoInfo strip;

  gst_video_info_set_interlaced_format (&strip, GST_VIDEO_INFO_FORMAT (info), info->interlace_mode,
      info->width, rows.end - rows.first);
  /* GStreamer's default colorimetry depends on the height, and a strip must keep the picture's. */
  strip.colorimetry = info->colorimetry;
  return gst_cl_format_get_geometry (&strip, interlaced);
}

Task *
task_new (Worker *worker, Request *request, OclRows held, OclRows owned)
{
  Task *task = g_new (Task, 1);

  *task = (Task){ worker, request_ref (request), held, owned,
    .missed = g_ptr_array_new_with_free_func ((GDestroyNotify) request_unref),
    .outcomes = g_array_new (FALSE, TRUE, sizeof (OclOutcome)) };
  g_array_set_clear_func (task->outcomes, (GDestroyNotify) ocl_outcome_clear);
  return task;
}

void
task_wait (Task *task)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&task->worker->lock);

  while (!task->done)
    g_cond_wait (&task->worker->progress, &task->worker->lock);
}

void
task_free (Task *task)
{
  g_clear_pointer (&task->last_kernel, ocl_event_unref);
  g_clear_pointer (&task->memory, gst_memory_unref);
  g_clear_error (&task->error);
  g_array_unref (task->outcomes);
  g_ptr_array_unref (task->missed);
  request_unref (task->request);
  g_free (task);
}

/* Takes @request through every filter, and leaves their outcomes in the task. Returns the result.
 */
static OclFrame *
describe (Task *task, const Request *request)
{
  Worker *worker = task->worker;
  g_auto (GstCLImport) import = { NULL };
  OclChainInput input = { NULL };

  g_array_set_size (task->outcomes, 0);
  if (!gst_cl_import_begin (
          &import, worker->context, &request->info, request->buffer, &task->error))
    return NULL;
  if (task->output) {
    OclGeometry geometry = strip_get_geometry (&request->info, task->held, import.interlaced);

    gst_cl_import_narrow (&import, task->held.first, &geometry);
    input.strip = (OclStrip){ task->held.first, request->info.height };
  }
  if (!gst_cl_import_fill (&import, request->needs.works, &task->error))
    return NULL;

  input.frame = import.frame;
  for (guint i = 0; i < request->snapshots->len; i++) {
    OclOutcome outcome;

    input.past = input.frame == import.frame ? gst_cl_history_meta_get_for (&import) : NULL;
    if (!gst_cl_snapshot_describe (
            request->snapshots->pdata[i], worker->chains->pdata[i], &input, &outcome, &task->error))
      return NULL;
    g_array_append_val (task->outcomes, outcome);
    input.frame = outcome.frame;
  }
  return input.frame;
}

static void
forget (Worker *worker)
{
  for (guint i = 0; i < worker->chains->len; i++)
    ocl_chain_forget (worker->chains->pdata[i]);
}

static void
launch (Task *task)
{
  Worker *worker = task->worker;
  gsize pixels = (gsize) task->request->info.width * (task->held.end - task->held.first);
  OclFrame *result;

  if (task->forgets)
    forget (worker);
  /* Memory is reused only at its exact size, so that of the earlier strips is freed. */
  if (worker->last_pixels && pixels != worker->last_pixels)
    ocl_context_trim (worker->context);
  worker->last_pixels = pixels;
  /* Frames that went to other devices are described here too. They stay recipes, so they are
   * computed only if a temporal filter needs them as its past. */
  for (guint i = 0; i < task->missed->len; i++) {
    if (!describe (task, task->missed->pdata[i]))
      return;
  }
  result = describe (task, task->request);
  if (!result || !ocl_frame_realize (result, &task->error) || task->output)
    return;
  task->memory = gst_cl_memory_new (
      worker->context, worker->runner->link, ocl_frame_get_geometry (result)->size_bytes);
  gst_cl_memory_set_frame (task->memory, result);
  gst_cl_memory_launch (task->memory, !worker->alone, &task->error);
  task->last_kernel =
      ocl_queues_get_newest (ocl_context_get_queues (worker->context), OCL_QUEUE_COMPUTE);
}

static void
fetch_strip (Task *task, OclFrame *result)
{
  const GstVideoInfo *info = &task->request->info;
  OclGeometry whole = gst_cl_format_get_geometry (info, FALSE);
  OclSpan spans[OCL_MAX_COMPONENTS];
  guint count =
      ocl_geometry_get_spans (ocl_frame_get_geometry (result), task->owned.first - task->held.first,
          &whole, task->owned.first, task->owned.end - task->owned.first, spans);

  ocl_buffer_extract (ocl_frame_realize (result, NULL), spans, count, task->output, &task->error);
}

static void
fetch_frame (Task *task, OclFrame *result)
{
  ocl_buffer_read (ocl_frame_realize (result, NULL), &task->error);
  for (guint i = 0; i < task->outcomes->len; i++) {
    const GstCLSnapshot *snapshot = task->request->snapshots->pdata[i];
    const GPtrArray *products = g_array_index (task->outcomes, OclOutcome, i).products;

    for (guint k = 0; snapshot->info->report && k < products->len && !task->error; k++) {
      const OclProduct *product = products->pdata[k];

      if (!product->only_for_meta)
        ocl_buffer_read (product->buffer, &task->error);
    }
  }
}

static void
fetch (Task *task)
{
  OclFrame *result = g_array_index (task->outcomes, OclOutcome, task->outcomes->len - 1).frame;

  if (task->output)
    fetch_strip (task, result);
  else if (task->worker->alone)
    ocl_queues_wait (
        ocl_context_get_queues (task->worker->context), task->last_kernel, &task->error);
  else
    fetch_frame (task, result);
}

static void
collect (gpointer data, gpointer user_data)
{
  Task *task = data;
  Worker *worker = user_data;
  gint64 now_us;

  if (!task->error)
    fetch (task);
  if (task->error)
    worker_fail (worker, task->error);
  now_us = g_get_monotonic_time ();
  task->time_us = now_us - MAX (task->begun_us, worker->last_end_us);
  worker->last_end_us = now_us;

  g_mutex_lock (&worker->lock);
  task->done = TRUE;
  worker->unfinished--;
  g_cond_broadcast (&worker->progress);
  g_mutex_unlock (&worker->lock);
}

static void
submit (gpointer data, gpointer user_data)
{
  Task *task = data;
  Worker *worker = user_data;
  const GError *earlier = worker_get_error (worker);
  g_autoptr (OclClient) client = ocl_client_enter (&worker->runner->client);

  task->begun_us = g_get_monotonic_time ();
  if (earlier)
    task->error = g_error_copy (earlier);
  else
    launch (task);
  if (task->error)
    worker_fail (worker, task->error);
  if (worker->collector)
    g_thread_pool_push (worker->collector, task, NULL);
  else
    collect (task, worker);
}

Worker *
worker_new (OclContext *context, GstCLRunner *runner, guint n_filters, gboolean alone)
{
  Worker *worker = g_new0 (Worker, 1);

  worker->context = ocl_context_ref (context);
  worker->runner = runner;
  worker->alone = alone;
  worker->chains = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_chain_free);
  for (guint i = 0; i < n_filters; i++)
    g_ptr_array_add (worker->chains, ocl_chain_new ());
  g_mutex_init (&worker->lock);
  g_cond_init (&worker->progress);
  worker->submitter = g_thread_pool_new (submit, worker, 1, TRUE, NULL);
  /* Without a bus there is little to overlap, and a driver that runs kernels inside the call that
   * queues them would keep a second thread from seeing when they end. */
  if (alone || !ocl_context_shares_memory (context))
    worker->collector = g_thread_pool_new (collect, worker, 1, TRUE, NULL);
  return worker;
}

void
worker_free (Worker *worker)
{
  g_thread_pool_free (worker->submitter, FALSE, TRUE);
  if (worker->collector)
    g_thread_pool_free (worker->collector, FALSE, TRUE);
  g_ptr_array_unref (worker->chains);
  ocl_context_trim (worker->context);
  ocl_context_unref (worker->context);
  g_clear_error (&worker->error);
  g_mutex_clear (&worker->lock);
  g_cond_clear (&worker->progress);
  g_free (worker);
}

OclContext *
worker_get_context (const Worker *worker)
{
  return worker->context;
}

void
worker_push (Task *task)
{
  Worker *worker = task->worker;

  g_mutex_lock (&worker->lock);
  worker->unfinished++;
  g_mutex_unlock (&worker->lock);
  g_thread_pool_push (worker->submitter, task, NULL);
}

void
worker_drain (Worker *worker)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&worker->lock);

  while (worker->unfinished > 0)
    g_cond_wait (&worker->progress, &worker->lock);
}

OclChain *
worker_get_chain (const Worker *worker, guint filter)
{
  return worker->chains->pdata[filter];
}

void
worker_forget (Worker *worker)
{
  worker_drain (worker);
  forget (worker);
  /* A task that a flush has cut short says nothing about the device. */
  g_mutex_lock (&worker->lock);
  if (g_error_matches (worker->error, OCL_ERROR, OCL_ERROR_CANCELLED))
    g_clear_error (&worker->error);
  g_mutex_unlock (&worker->lock);
}

void
worker_fail (Worker *worker, const GError *error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&worker->lock);

  if (!worker->error)
    worker->error = g_error_copy (error);
}

const GError *
worker_get_error (Worker *worker)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&worker->lock);

  return worker->error;
}
