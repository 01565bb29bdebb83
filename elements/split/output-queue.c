/* The frames in flight, and the thread that pushes them in order as they complete. */
#include "output-queue.h"

/* Frames leave in order, so fast devices need this many queued to stay busy while the frame of one
 * that is three times slower is awaited. */
enum { FRAMES_PER_DEVICE = 3 };

typedef struct {
  Work work;
  GstBuffer *input;
  gboolean crops, discont;
} Job;

struct _OutputQueue {
  GstBaseTransform *base;
  GstCLRunner *runner;
  Scheduler *scheduler;
  GThread *thread;
  gboolean skipped; /* for the streaming thread */

  /* Held to use the scheduler, and until the job is in the queue. It is taken before `lock`, and
   * its holder waits only for devices. */
  GMutex scheduler_lock;

  GMutex lock;
  GCond changed;
  GQueue jobs; /* the first stays until it has been pushed */
  GstClockTime position;
  GstFlowReturn flow;
  gboolean flow_was_returned, stopping;
};

/* After a device has failed, runs all queued jobs again on the others, from an empty history. */
static gboolean
redo_jobs (OutputQueue *queue, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->scheduler_lock);

  scheduler_forget (queue->scheduler);
  for (const GList *link = queue->jobs.head; link; link = link->next) {
    Work *work = &((Job *) link->data)->work;
    g_autoptr (GstBuffer) spoilt = work_finish (work);

    if (work->request && !scheduler_dispatch (queue->scheduler, work, error))
      return FALSE;
  }
  return TRUE;
}

static GstBuffer *
complete (OutputQueue *queue, Job *job, GError **error)
{
  Work *work = &job->work;
  GstCLImport source = { .buffer = job->input, .crops = job->crops };
  GstCLOutput output = { &source, &queue->base->segment, .launched = TRUE };

  if (!work->request)
    return g_steal_pointer (&job->input);
  for (const GError *failure; (failure = work_wait (work));) {
    if (failure->code == OCL_ERROR_CANCELLED) {
      g_propagate_error (error, g_error_copy (failure));
      return NULL;
    }
    if (!redo_jobs (queue, error))
      return NULL;
  }
  scheduler_note (queue->scheduler, work);

  source.info = &work->request->info;
  if (work->joined) {
    output.buffer = work_finish (work);
  } else {
    Task *task = work->tasks->pdata[0];

    output.buffer = gst_buffer_new ();
    gst_buffer_append_memory (output.buffer, g_steal_pointer (&task->memory));
    output.count = task->outcomes->len;
    output.snapshots = (GstCLSnapshot **) work->request->snapshots->pdata;
    output.outcomes = (const OclOutcome *) task->outcomes->data;
  }
  return gst_cl_runner_emit (queue->runner, &output, error);
}

static GstFlowReturn
push (OutputQueue *queue, GstBuffer *output, gboolean discont)
{
  const GstSegment *segment = &queue->base->segment;
  GstClockTime end = GST_BUFFER_PTS (output);

  if (discont) {
    output = gst_buffer_make_writable (output);
    GST_BUFFER_FLAG_SET (output, GST_BUFFER_FLAG_DISCONT);
  }
  if (segment->format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID (end)) {
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

    if (GST_BUFFER_DURATION_IS_VALID (output) && segment->rate > 0)
      end = MIN (end + GST_BUFFER_DURATION (output), segment->stop);
    queue->position = gst_segment_to_stream_time (segment, GST_FORMAT_TIME, end);
  }
  return gst_pad_push (queue->base->srcpad, output);
}

static void
job_release (Job *job)
{
  g_autoptr (GstBuffer) unsent = work_finish (&job->work);

  g_clear_pointer (&job->work.request, request_unref);
  gst_clear_buffer (&job->input);
}

static GstFlowReturn
deliver (OutputQueue *queue, Job *job)
{
  GstCLElementLink *link = queue->runner->link;
  g_autoptr (GError) error = NULL;
  GstBuffer *output = gst_cl_element_link_has_failed (link) ? NULL : complete (queue, job, &error);
  GstFlowReturn failure = error ? gst_cl_runner_fail (queue->runner, error) : GST_FLOW_ERROR;

  /* The input is released before the push, which may block while a camera waits for its buffer. */
  job_release (job);
  return output ? push (queue, output, job->discont) : failure;
}

/* Downstream may say only once that it has had enough. A pad that is not linked may be soon. */
static gboolean
is_refused (const OutputQueue *queue)
{
  return queue->flow < GST_FLOW_NOT_LINKED;
}

static gpointer
run (gpointer data)
{
  OutputQueue *queue = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  while (!queue->stopping || queue->jobs.length > 0) {
    Job *job = g_queue_peek_head (&queue->jobs);
    GstFlowReturn flow = queue->flow;
    gboolean refused = is_refused (queue);

    if (!job) {
      g_cond_wait (&queue->changed, &queue->lock);
      continue;
    }
    g_mutex_unlock (&queue->lock);
    if (refused)
      job_release (job);
    else
      flow = deliver (queue, job);
    g_mutex_lock (&queue->lock);
    g_free (g_queue_pop_head (&queue->jobs));
    queue->flow_was_returned &= flow == queue->flow;
    queue->flow = flow;
    g_cond_broadcast (&queue->changed);
  }
  return NULL;
}

OutputQueue *
output_queue_new (GstBaseTransform *base, GstCLRunner *runner, Scheduler *scheduler)
{
  OutputQueue *queue = g_new (OutputQueue, 1);

  *queue = (OutputQueue){ base, runner, scheduler, .position = GST_CLOCK_TIME_NONE };
  g_mutex_init (&queue->scheduler_lock);
  g_mutex_init (&queue->lock);
  g_cond_init (&queue->changed);
  queue->thread = g_thread_new ("cl-output", run, queue);
  return queue;
}

void
output_queue_free (OutputQueue *queue)
{
  g_mutex_lock (&queue->lock);
  queue->stopping = TRUE;
  g_cond_broadcast (&queue->changed);
  g_mutex_unlock (&queue->lock);
  g_thread_join (queue->thread);
  g_mutex_clear (&queue->scheduler_lock);
  g_mutex_clear (&queue->lock);
  g_cond_clear (&queue->changed);
  g_free (queue);
}

static guint
get_capacity (guint parallel_frames)
{
  /* One is being pushed. */
  return 1 + MAX (GST_CL_FRAMES_IN_FLIGHT, FRAMES_PER_DEVICE * parallel_frames);
}

guint
output_queue_get_capacity (const OutputQueue *queue)
{
  return get_capacity (scheduler_get_parallel_frames (queue->scheduler));
}

guint
output_queue_get_most (const Scheduler *scheduler)
{
  return get_capacity (scheduler_get_size (scheduler));
}

static void
wait_for_fewer (OutputQueue *queue, guint count)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  while (queue->jobs.length >= count)
    g_cond_wait (&queue->changed, &queue->lock);
}

static gboolean
start_job (OutputQueue *queue, Job *job, GstFlowReturn *flow, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->scheduler_lock);

  if (job->work.request && !scheduler_dispatch (queue->scheduler, &job->work, error))
    return FALSE;
  g_mutex_lock (&queue->lock);
  g_queue_push_tail (&queue->jobs, job);
  *flow = queue->flow;
  queue->flow_was_returned = !is_refused (queue);
  g_cond_broadcast (&queue->changed);
  g_mutex_unlock (&queue->lock);
  return TRUE;
}

GstFlowReturn
output_queue_add (OutputQueue *queue, const GstCLImport *import, const Work *work)
{
  Job *job = g_new (Job, 1);
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow;

  *job = (Job){ *work, gst_buffer_ref (import->buffer), import->crops, queue->skipped };
  queue->skipped = FALSE;
  wait_for_fewer (queue, output_queue_get_capacity (queue));
  if (start_job (queue, job, &flow, &error))
    return flow < GST_FLOW_NOT_LINKED ? output_queue_take_flow (queue) : flow;
  job_release (job);
  g_free (job);
  /* The frames before this one go out before the error. */
  output_queue_drain (queue);
  return gst_cl_runner_fail (queue->runner, error);
}

void
output_queue_note_skip (OutputQueue *queue)
{
  queue->skipped = TRUE;
}

GstClockTime
output_queue_get_position (OutputQueue *queue)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  return queue->position;
}

void
output_queue_drain (OutputQueue *queue)
{
  wait_for_fewer (queue, 1);
}

void
output_queue_forget (OutputQueue *queue)
{
  output_queue_drain (queue);
  scheduler_forget (queue->scheduler);
}

void
output_queue_restart (OutputQueue *queue)
{
  output_queue_forget (queue);
  output_queue_take_flow (queue);
  queue->skipped = FALSE;
  g_mutex_lock (&queue->lock);
  queue->position = GST_CLOCK_TIME_NONE;
  g_mutex_unlock (&queue->lock);
}

GstFlowReturn
output_queue_take_flow (OutputQueue *queue)
{
  GstFlowReturn flow;

  output_queue_drain (queue);
  flow = queue->flow_was_returned ? GST_FLOW_OK : queue->flow;
  queue->flow = GST_FLOW_OK;
  return flow;
}
