/* The frames in flight, and the thread that pushes them in order as they complete. */
#include "output-queue.h"

#include "gst/memory/metadata.h"

/* The fast devices must not run dry while the frame of one that is three times slower is awaited.
 */
enum { FRAMES_PER_DEVICE = 3 };

typedef struct {
  Work work;
  GstBuffer *input;
  gboolean crops;
} Job;

struct _Delivery {
  GstBaseTransform *base;
  GstCLRunner *runner;
  Team *team;
  GstVideoInfo info; /* of the output */
  GThread *thread;

  /* Held to use the team, and until the job is in the queue. It is taken before `lock`, and its
   * holder waits only for devices. */
  GMutex team_lock;

  GMutex lock;
  GCond changed;
  GQueue jobs; /* the first stays until it has been pushed */
  GstFlowReturn flow;
  gboolean flow_is_known, stopping;
};

static void
job_free (Job *job)
{
  g_autoptr (GstBuffer) unsent = work_finish (&job->work);

  g_clear_pointer (&job->work.turn, turn_unref);
  gst_clear_buffer (&job->input);
  g_free (job);
}

/* A device has failed at the first job. All start again, so that the history is one of those. */
static gboolean
redo_jobs (Delivery *delivery, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&delivery->team_lock);

  team_forget (delivery->team);
  for (const GList *link = delivery->jobs.head; link; link = link->next) {
    Work *work = &((Job *) link->data)->work;
    g_autoptr (GstBuffer) spoilt = work_finish (work);

    if (work->turn && !team_dispatch (delivery->team, work, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
hand_on_products (Delivery *delivery, const Job *job, GstBuffer *output, GError **error)
{
  const Part *part = job->work.parts->pdata[0];

  for (guint i = 0; i < part->outcomes->len; i++) {
    const GstCLFilterInfo *info = ((GstCLSnapshot *) part->turn->snapshots->pdata[i])->info;
    const OclOutcome *outcome = &g_array_index (part->outcomes, OclOutcome, i);

    if (info->attach)
      info->attach (output, outcome);
    if (!gst_cl_reporter_add (delivery->runner->reporter, info->report, outcome->products,
            job->input, &delivery->base->segment, error))
      return FALSE;
  }
  return TRUE;
}

static GstBuffer *
complete (Delivery *delivery, Job *job, GError **error)
{
  Work *work = &job->work;
  g_autoptr (GstBuffer) output = NULL;
  gboolean whole;

  if (!work->turn)
    return g_steal_pointer (&job->input);
  while (work_wait (work)) {
    if (!redo_jobs (delivery, error))
      return NULL;
  }
  team_note (delivery->team, work);

  whole = !work->joined;
  output = whole ? gst_buffer_new () : work_finish (work);
  if (whole)
    gst_buffer_append_memory (output, g_steal_pointer (&((Part *) work->parts->pdata[0])->memory));
  gst_cl_copy_metadata (output, &delivery->info,
      &(GstCLImport){ .buffer = job->input, .info = &work->turn->info, .crops = job->crops },
      FALSE);
  if (whole && !hand_on_products (delivery, job, output, error))
    return NULL;
  return g_steal_pointer (&output);
}

static GstFlowReturn
deliver (Delivery *delivery, Job *job)
{
  GstCLOrigin *origin = delivery->runner->origin;
  g_autoptr (GError) error = NULL;
  GstBuffer *output = gst_cl_origin_has_failed (origin) ? NULL : complete (delivery, job, &error);

  if (error)
    gst_cl_origin_fail (origin, error);
  /* Downstream may block for long, and upstream may be waiting for the input. */
  gst_clear_buffer (&(GstBuffer *){ work_finish (&job->work) });
  g_clear_pointer (&job->work.turn, turn_unref);
  gst_clear_buffer (&job->input);
  return output ? gst_pad_push (delivery->base->srcpad, output) : GST_FLOW_ERROR;
}

static gpointer
run (gpointer data)
{
  Delivery *delivery = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&delivery->lock);

  while (!delivery->stopping || delivery->jobs.length > 0) {
    Job *job = g_queue_peek_head (&delivery->jobs);
    GstFlowReturn flow;

    if (!job) {
      g_cond_wait (&delivery->changed, &delivery->lock);
      continue;
    }
    g_mutex_unlock (&delivery->lock);
    flow = deliver (delivery, job);
    g_mutex_lock (&delivery->lock);
    g_free (g_queue_pop_head (&delivery->jobs));
    delivery->flow_is_known &= flow == delivery->flow;
    delivery->flow = flow;
    g_cond_broadcast (&delivery->changed);
  }
  return NULL;
}

Delivery *
delivery_new (GstBaseTransform *base, GstCLRunner *runner, Team *team)
{
  Delivery *delivery = g_new (Delivery, 1);

  *delivery = (Delivery){ base, runner, team };
  g_mutex_init (&delivery->team_lock);
  g_mutex_init (&delivery->lock);
  g_cond_init (&delivery->changed);
  delivery->thread = g_thread_new ("cl-delivery", run, delivery);
  return delivery;
}

void
delivery_free (Delivery *delivery)
{
  g_mutex_lock (&delivery->lock);
  delivery->stopping = TRUE;
  g_cond_broadcast (&delivery->changed);
  g_mutex_unlock (&delivery->lock);
  g_thread_join (delivery->thread);
  g_mutex_clear (&delivery->team_lock);
  g_mutex_clear (&delivery->lock);
  g_cond_clear (&delivery->changed);
  g_free (delivery);
}

void
delivery_set_output (Delivery *delivery, const GstVideoInfo *info)
{
  delivery->info = *info;
}

guint
delivery_get_capacity (const Delivery *delivery)
{
  /* One is being pushed. */
  return 1 +
      MAX (GST_CL_FRAMES_IN_FLIGHT, FRAMES_PER_DEVICE * team_get_frames_abreast (delivery->team));
}

static void
wait_for_fewer (Delivery *delivery, guint count)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&delivery->lock);

  while (delivery->jobs.length >= count)
    g_cond_wait (&delivery->changed, &delivery->lock);
}

static gboolean
start_job (Delivery *delivery, Job *job, GstFlowReturn *flow, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&delivery->team_lock);

  if (job->work.turn && !team_dispatch (delivery->team, &job->work, error))
    return FALSE;
  g_mutex_lock (&delivery->lock);
  g_queue_push_tail (&delivery->jobs, job);
  *flow = delivery->flow;
  delivery->flow_is_known = TRUE;
  g_cond_broadcast (&delivery->changed);
  g_mutex_unlock (&delivery->lock);
  return TRUE;
}

GstFlowReturn
delivery_add (Delivery *delivery, const GstCLImport *import, const Work *work)
{
  Job *job = g_new (Job, 1);
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow;

  *job = (Job){ *work, gst_buffer_ref (import->buffer), import->crops };
  wait_for_fewer (delivery, delivery_get_capacity (delivery));
  if (start_job (delivery, job, &flow, &error))
    return flow;
  job_free (job);
  /* The frames before it may be good. */
  delivery_drain (delivery);
  gst_cl_origin_fail (delivery->runner->origin, error);
  return GST_FLOW_ERROR;
}

void
delivery_drain (Delivery *delivery)
{
  wait_for_fewer (delivery, 1);
}

void
delivery_forget (Delivery *delivery)
{
  delivery_drain (delivery);
  team_forget (delivery->team);
}

GstFlowReturn
delivery_take_flow (Delivery *delivery)
{
  GstFlowReturn flow;

  delivery_drain (delivery);
  flow = delivery->flow_is_known ? GST_FLOW_OK : delivery->flow;
  delivery->flow = GST_FLOW_OK;
  return flow;
}
