/* The devices of a clsplit or a clswitch: which does what with each frame, and which has the
 * history.
 *
 * A strip is only a shorter frame. The rows that a device owns are right at every filter, so when
 * the cuts move, the history is put together again from its owners. Devices that take frames in
 * request catch up on those that they missed. */
#include "scheduler.h"

#include <math.h>
#include <string.h>

/* Strips start on multiples of this, which keeps blocks of chroma and fields whole. */
enum { UNIT_ROWS = 16 };

#define NEVER G_MAXUINT

/* One device's rows of a frame. */
typedef struct {
  guint member;
  OclRows held, owned;
} Cut;

typedef struct {
  Worker *worker;
  gboolean retired;
  guint missed;  /* frames since its history was up to date, or NEVER */
  double credit; /* towards its next whole frame */
} Member;

struct _Scheduler {
  GstElement *element;
  Member *members;
  guint size, n_filters;
  Balance *balance;
  double *shares;
  const char *explained;        /* the filter that was last said to keep the work on one device */
  gint policy, parallel_frames; /* atomic */

  /* The frame before. */
  GArray *cuts; /* Cut; none if there is no history */
  gboolean alternated, spread;
  GPtrArray *recent; /* Request, oldest first, while frames alternate between devices */
};

const GError *
work_wait (const Work *work)
{
  const GError *error = NULL;

  for (guint i = 0; work->tasks && i < work->tasks->len; i++) {
    Task *task = work->tasks->pdata[i];

    task_wait (task);
    error = error ? error : task->error;
  }
  return error;
}

GstBuffer *
work_finish (Work *work)
{
  work_wait (work);
  g_clear_pointer (&work->tasks, g_ptr_array_unref);
  if (work->joined) {
    OclGeometry geometry = gst_cl_format_get_geometry (
        &work->request->info, GST_VIDEO_INFO_IS_INTERLACED (&work->request->info));

    /* A pool of system memory clears no padding. */
    ocl_geometry_clear_padding (&geometry, work->map.data, work->map.size);
    gst_buffer_unmap (work->joined, &work->map);
  }
  return g_steal_pointer (&work->joined);
}

static void
warn (GstElement *element, const OclDevice *device, const GError *error)
{
  GST_ELEMENT_WARNING (element, RESOURCE, FAILED,
      ("Device %u, %s, has failed, and the others take over its work.", device->index,
          device->name),
      ("%s", error->message));
}

static GPtrArray *
open_devices (GstElement *element, const char *names, GError **error)
{
  g_autoptr (GPtrArray) devices = ocl_device_find_all (names, error);
  g_autoptr (GPtrArray) contexts =
      g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_context_unref);

  for (guint i = 0; devices && i < devices->len; i++) {
    g_autoptr (GError) problem = NULL;
    OclContext *context = ocl_context_get (devices->pdata[i], &problem);

    if (context) {
      g_ptr_array_add (contexts, context);
    } else if (problem->code == OCL_ERROR_INPUT || (contexts->len == 0 && i + 1 == devices->len)) {
      g_propagate_error (error, g_steal_pointer (&problem));
      return NULL;
    } else {
      warn (element, devices->pdata[i], problem);
    }
  }
  return devices ? g_steal_pointer (&contexts) : NULL;
}

Scheduler *
scheduler_new (
    GstElement *element, GstCLRunner *runner, const char *devices, guint n_filters, GError **error)
{
  g_autoptr (GPtrArray) contexts = open_devices (element, devices, error);
  Scheduler *scheduler;

  if (!contexts)
    return NULL;
  if (contexts->len > 1)
    gst_cl_element_link_set_outlives_device (runner->link);
  scheduler = g_new (Scheduler, 1);
  *scheduler = (Scheduler){ element, g_new0 (Member, contexts->len), contexts->len, n_filters,
    balance_new (contexts->len), g_new0 (double, contexts->len), .policy = POLICY_FIRST,
    .parallel_frames = 1, .cuts = g_array_new (FALSE, FALSE, sizeof (Cut)),
    .recent = g_ptr_array_new_with_free_func ((GDestroyNotify) request_unref) };
  for (guint i = 0; i < scheduler->size; i++)
    scheduler->members[i].worker =
        worker_new (contexts->pdata[i], runner, n_filters, scheduler->size == 1);
  return scheduler;
}

void
scheduler_free (Scheduler *scheduler)
{
  g_ptr_array_unref (scheduler->recent);
  for (guint i = 0; i < scheduler->size; i++)
    worker_free (scheduler->members[i].worker);
  g_array_unref (scheduler->cuts);
  balance_free (scheduler->balance);
  g_free (scheduler->shares);
  g_free (scheduler->members);
  g_free (scheduler);
}

OclContext *
scheduler_get_primary (const Scheduler *scheduler)
{
  return worker_get_context (scheduler->members[0].worker);
}

guint
scheduler_get_size (const Scheduler *scheduler)
{
  return scheduler->size;
}

void
scheduler_forget (Scheduler *scheduler)
{
  for (guint i = 0; i < scheduler->size; i++) {
    worker_forget (scheduler->members[i].worker);
    scheduler->members[i].missed = NEVER;
  }
  g_array_set_size (scheduler->cuts, 0);
  g_ptr_array_set_size (scheduler->recent, 0);
}

/* Gives up the devices that have failed. Fails if no other could do better. */
static gboolean
retire_failed (Scheduler *scheduler, GError **error)
{
  guint working = 0;

  for (guint i = 0; i < scheduler->size; i++)
    working += !scheduler->members[i].retired;
  for (guint i = 0; i < scheduler->size; i++) {
    Member *member = &scheduler->members[i];
    const GError *cause = member->retired ? NULL : worker_get_error (member->worker);

    if (!cause)
      continue;
    if (cause->code == OCL_ERROR_INPUT || cause->code == OCL_ERROR_CANCELLED || --working == 0) {
      g_propagate_error (error, g_error_copy (cause));
      return FALSE;
    }
    warn (scheduler->element, ocl_context_get_device (worker_get_context (member->worker)), cause);
    member->retired = TRUE;
    balance_retire (scheduler->balance, i);
    scheduler_forget (scheduler);
  }
  return TRUE;
}

static void
explain (Scheduler *scheduler, const Requirements *needs)
{
  const char *filter = needs->immovable ? needs->immovable : needs->whole;

  if (scheduler->size == 1 || scheduler->explained == filter)
    return;
  scheduler->explained = filter;
  if (needs->immovable)
    GST_ELEMENT_INFO (scheduler->element, STREAM, FAILED,
        ("The filters run on one device, since %s keeps a state there from frame to frame.",
            filter),
        (NULL));
  else
    GST_ELEMENT_INFO (scheduler->element, STREAM, FAILED,
        ("The filters run on one device, since %s needs whole frames and %s needs all of them in "
         "turn.",
            filter, needs->serial),
        (NULL));
}

static gboolean
choose_policy (Scheduler *scheduler, const Work *work, Policy *policy, GError **error)
{
  static const Policy named[] = {
    [MODE_STRIPS] = POLICY_STRIPS,
    [MODE_FRAMES] = POLICY_FRAMES,
    [MODE_SWITCH_AUTO] = POLICY_FASTEST,
    [MODE_BENCHMARK] = POLICY_ROTATE,
    [MODE_FORCED] = POLICY_FIRST,
  };
  const Requirements *needs = &work->request->needs;

  if (work->mode == MODE_STRIPS && needs->whole) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "%s, as it is set, needs whole frames, so mode=strips is impossible. Use mode=auto.",
        needs->whole);
    return FALSE;
  }
  if (work->mode == MODE_FRAMES && needs->serial) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "%s, as it is set, needs its own result for the frame before, so mode=frames is "
        "impossible. Use mode=auto.",
        needs->serial);
    return FALSE;
  }
  *policy = named[work->mode];
  /* Whole frames need no overlap. But strips cut the latency of a live stream, and save each
   * device from computing the whole of a temporal filter's past. */
  if (work->mode == MODE_SPLIT_AUTO)
    *policy = !needs->whole && (work->live || needs->depth > 0) ? POLICY_STRIPS : POLICY_FRAMES;
  if (*policy != POLICY_FIRST &&
      (needs->immovable || (*policy == POLICY_FRAMES && needs->serial))) {
    explain (scheduler, needs);
    *policy = POLICY_FIRST;
  }
  return TRUE;
}

static guint
count_sharers (const Scheduler *scheduler)
{
  guint count = 0;

  for (guint i = 0; i < scheduler->size; i++)
    count += scheduler->shares[i] > 0;
  return count;
}

/* Each device with a share gets at least one of the frame's units. */
static void
cut_strips (const Scheduler *scheduler, gint height, gint reach, GArray *cuts)
{
  gint units = (height - 1) / UNIT_ROWS + 1, left = (gint) count_sharers (scheduler), first = 0;
  gint overlap = GST_ROUND_UP_N (reach, UNIT_ROWS);
  double total = 0;

  for (guint i = 0; i < scheduler->size; i++) {
    Cut cut = { i };
    gint end;

    if (scheduler->shares[i] == 0)
      continue;
    total += scheduler->shares[i];
    left--;
    end = left > 0 ? (gint) lround (total * height / UNIT_ROWS) : units;
    end = CLAMP (end, first + 1, units - left);
    cut.owned = (OclRows){ first * UNIT_ROWS, MIN (end * UNIT_ROWS, height) };
    cut.held =
        (OclRows){ MAX (cut.owned.first - overlap, 0), MIN (cut.owned.end + overlap, height) };
    g_array_append_val (cuts, cut);
    first = end;
  }
}

static void
add_whole (GArray *cuts, guint member, gint height)
{
  g_array_append_vals (cuts, &(Cut){ member, { 0, height }, { 0, height } }, 1);
}

/* Spreads each device's frames as evenly as its share allows. */
static guint
choose_next (Scheduler *scheduler)
{
  Member *next = NULL;

  for (guint i = 0; i < scheduler->size; i++) {
    Member *member = &scheduler->members[i];

    member->credit = scheduler->shares[i] > 0 ? member->credit + scheduler->shares[i] : 0;
    if (scheduler->shares[i] > 0 && (!next || member->credit > next->credit))
      next = member;
  }
  g_assert (next);
  next->credit--;
  return next - scheduler->members;
}

static OclHistorySite *
get_sites (const Scheduler *scheduler, const GArray *cuts, guint filter, const GstVideoInfo *info)
{
  OclHistorySite *sites = g_new (OclHistorySite, cuts->len);

  for (guint i = 0; i < cuts->len; i++) {
    const Cut *cut = &g_array_index (cuts, Cut, i);
    const Worker *worker = scheduler->members[cut->member].worker;

    sites[i] = (OclHistorySite){ worker_get_chain (worker, filter), worker_get_context (worker),
      cut->held, cut->owned, strip_get_geometry (info, cut->held, FALSE) };
  }
  return sites;
}

/* Returns FALSE if a worker has failed, before or now. */
static gboolean
move_history (Scheduler *scheduler, const GArray *cuts, const GstVideoInfo *info,
    gboolean only_feedback, gint64 *time_us)
{
  g_autoptr (GError) error = NULL;
  OclContext *culprit = NULL;
  gint64 start_us;

  for (guint i = 0; i < scheduler->size; i++) {
    worker_drain (scheduler->members[i].worker);
    if (!scheduler->members[i].retired && worker_get_error (scheduler->members[i].worker))
      return FALSE;
  }
  start_us = g_get_monotonic_time ();
  for (guint filter = 0; filter < scheduler->n_filters && !error; filter++) {
    g_autofree OclHistorySite *from = get_sites (scheduler, scheduler->cuts, filter, info);
    g_autofree OclHistorySite *to = get_sites (scheduler, cuts, filter, info);

    ocl_history_transfer (
        from, scheduler->cuts->len, to, cuts->len, only_feedback, &culprit, &error);
  }
  *time_us = only_feedback ? g_get_monotonic_time () - start_us : 0;
  for (guint i = 0; i < scheduler->size; i++) {
    if (error && worker_get_context (scheduler->members[i].worker) == culprit)
      worker_fail (scheduler->members[i].worker, error);
    scheduler->members[i].missed = NEVER;
  }
  for (guint i = 0; i < cuts->len; i++)
    scheduler->members[g_array_index (cuts, Cut, i).member].missed = 0;
  return !error;
}

/* Gives the devices of @cuts the history that they need, unless they can catch up on it. */
static gboolean
hand_over (Scheduler *scheduler, Work *work, const GArray *cuts, gboolean alternate)
{
  const Request *request = work->request;
  g_autoptr (GArray) all = NULL;

  if (scheduler->cuts->len == 0 || (alternate && scheduler->alternated))
    return TRUE;
  if (alternate) {
    all = g_array_new (FALSE, FALSE, sizeof (Cut));
    for (guint i = 0; i < scheduler->size; i++) {
      if (!scheduler->members[i].retired)
        add_whole (all, i, request->info.height);
    }
    return move_history (scheduler, all, &request->info, FALSE, &work->exchange_us);
  }
  if (cuts->len != scheduler->cuts->len ||
      memcmp (cuts->data, scheduler->cuts->data, cuts->len * sizeof (Cut)) != 0 ||
      (cuts->len > 1 && request->needs.reach_changed))
    return move_history (scheduler, cuts, &request->info, FALSE, &work->exchange_us);
  return cuts->len == 1 || !scheduler->spread ||
      move_history (scheduler, cuts, &request->info, TRUE, &work->exchange_us);
}

static void
push_task (Scheduler *scheduler, Work *work, const Cut *cut)
{
  Member *member = &scheduler->members[cut->member];
  Task *task = task_new (member->worker, work->request, cut->held, cut->owned);
  guint known = scheduler->recent->len;

  task->output = work->joined ? work->map.data : NULL;
  task->forgets = member->missed > known;
  for (guint i = known - MIN (member->missed, known); i < known; i++)
    g_ptr_array_add (task->missed, request_ref (scheduler->recent->pdata[i]));
  g_ptr_array_add (work->tasks, task);
  worker_push (task);
}

static void
push_tasks (Scheduler *scheduler, Work *work, const GArray *cuts, gboolean alternate)
{
  const Requirements *needs = &work->request->needs;

  if (!alternate)
    g_ptr_array_set_size (scheduler->recent, 0);
  work->tasks = g_ptr_array_new_with_free_func ((GDestroyNotify) task_free);
  for (guint i = 0; i < cuts->len; i++)
    push_task (scheduler, work, &g_array_index (cuts, Cut, i));

  for (guint i = 0; i < scheduler->size; i++)
    scheduler->members[i].missed += scheduler->members[i].missed != NEVER;
  for (guint i = 0; i < cuts->len; i++)
    scheduler->members[g_array_index (cuts, Cut, i).member].missed = 0;
  if (alternate && needs->depth > 0)
    g_ptr_array_add (scheduler->recent, request_copy (work->request));
  if (scheduler->recent->len > needs->depth)
    g_ptr_array_remove_range (scheduler->recent, 0, scheduler->recent->len - needs->depth);
  g_array_set_size (scheduler->cuts, 0);
  if (needs->history != OCL_HISTORY_NONE)
    g_array_append_vals (scheduler->cuts, cuts->data, cuts->len);
  scheduler->alternated = alternate;
  scheduler->spread = needs->spreads;
}

static gboolean
map_joined (Work *work, GError **error)
{
  if (gst_buffer_pool_acquire_buffer (work->pool, &work->joined, NULL) == GST_FLOW_OK &&
      gst_buffer_map (work->joined, &work->map, GST_MAP_WRITE))
    return TRUE;
  gst_clear_buffer (&work->joined);
  g_set_error (error, OCL_ERROR, OCL_ERROR_LIMIT,
      "There is no memory for an output frame. Scale the frames down first.");
  return FALSE;
}

gboolean
scheduler_dispatch (Scheduler *scheduler, Work *work, GError **error)
{
  g_autoptr (GArray) cuts = g_array_new (FALSE, FALSE, sizeof (Cut));
  gint height = work->request->info.height;
  gboolean alternate;
  Policy policy;

  if (!choose_policy (scheduler, work, &policy, error))
    return FALSE;
  do {
    if (!retire_failed (scheduler, error))
      return FALSE;
    work->ticket = balance_share (scheduler->balance, policy,
        policy == POLICY_STRIPS ? (guint) (height - 1) / UNIT_ROWS + 1 : scheduler->size,
        work->live, scheduler->shares);
    alternate = policy == POLICY_FRAMES && count_sharers (scheduler) > 1;
    g_array_set_size (cuts, 0);
    if (policy == POLICY_STRIPS)
      cut_strips (scheduler, height, work->request->needs.reach, cuts);
    else
      add_whole (cuts, choose_next (scheduler), height);
  } while (!hand_over (scheduler, work, cuts, alternate));

  if (cuts->len > 1 && !map_joined (work, error))
    return FALSE;
  push_tasks (scheduler, work, cuts, alternate);
  g_atomic_int_set (&scheduler->policy, policy);
  g_atomic_int_set (
      &scheduler->parallel_frames, policy == POLICY_FRAMES ? (gint) scheduler->size : 1);
  return TRUE;
}

void
scheduler_stand_aside (Scheduler *scheduler, const char *filter)
{
  balance_share (scheduler->balance, POLICY_FIRST, 1, FALSE, scheduler->shares);
  if (scheduler->size > 1)
    GST_ELEMENT_INFO (scheduler->element, STREAM, FAILED,
        ("The filters run on one device, since %s works on a window of frames. Put it before or "
         "after this element to share the others.",
            filter),
        (NULL));
}

void
scheduler_note_bypass (Scheduler *scheduler)
{
  balance_count (scheduler->balance, 0);
}

void
scheduler_retime (Scheduler *scheduler)
{
  balance_reset (scheduler->balance);
}

void
scheduler_note (Scheduler *scheduler, const Work *work)
{
  for (guint k = 0; k < work->tasks->len; k++) {
    const Task *task = work->tasks->pdata[k];
    double fraction = (double) (task->owned.end - task->owned.first) / work->request->info.height;

    for (guint i = 0; i < scheduler->size; i++) {
      if (scheduler->members[i].worker == task->worker)
        balance_note (
            scheduler->balance, work->ticket, i, fraction, task->time_us + work->exchange_us);
    }
  }
}

guint
scheduler_get_parallel_frames (Scheduler *scheduler)
{
  return g_atomic_int_get (&scheduler->parallel_frames);
}

GstStructure *
scheduler_get_stats (Scheduler *scheduler)
{
  Policy policy = g_atomic_int_get (&scheduler->policy);
  GstStructure *stats = gst_structure_new ("stats", "mode", G_TYPE_STRING,
      policy == POLICY_STRIPS       ? "strips"
          : policy == POLICY_FRAMES ? "frames"
                                    : "single",
      NULL);
  GValue list = G_VALUE_INIT;

  gst_value_array_init (&list, scheduler->size);
  for (guint i = 0; i < scheduler->size; i++) {
    const OclDevice *device =
        ocl_context_get_device (worker_get_context (scheduler->members[i].worker));
    DeviceStats known = balance_get_stats (scheduler->balance, i);
    GValue entry = G_VALUE_INIT;

    g_value_take_boxed (g_value_init (&entry, GST_TYPE_STRUCTURE),
        gst_structure_new ("device", "index", G_TYPE_UINT, device->index, "name", G_TYPE_STRING,
            device->name, "share", G_TYPE_DOUBLE, known.share, "time", G_TYPE_UINT64,
            (guint64) (known.time_us * GST_USECOND), "frames", G_TYPE_UINT64, known.frames,
            "failed", G_TYPE_BOOLEAN, known.retired, NULL));
    gst_value_array_append_and_take_value (&list, &entry);
  }
  gst_structure_take_value (stats, "devices", &list);
  return stats;
}
