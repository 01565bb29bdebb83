/* One device, and the threads that run parts of frames on it, in order. One thread queues the work
 * and another waits for it, so that one part goes up while the one before comes down. */
#include "worker.h"

#include "gst/memory/history-meta.h"

struct _Lane {
  OclContext *context;
  GstCLOrigin *origin;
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
  /* The default depends on the height. */
  strip.colorimetry = info->colorimetry;
  return gst_cl_format_get_geometry (&strip, interlaced);
}

Part *
part_new (Lane *lane, Turn *turn, OclRows held, OclRows owned)
{
  Part *part = g_new (Part, 1);

  *part = (Part){ lane, turn_ref (turn), held, owned,
    .missed = g_ptr_array_new_with_free_func ((GDestroyNotify) turn_unref),
    .outcomes = g_array_new (FALSE, TRUE, sizeof (OclOutcome)) };
  g_array_set_clear_func (part->outcomes, (GDestroyNotify) ocl_outcome_clear);
  return part;
}

void
part_wait (Part *part)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&part->lane->lock);

  while (!part->done)
    g_cond_wait (&part->lane->progress, &part->lane->lock);
}

void
part_free (Part *part)
{
  g_clear_pointer (&part->last_kernel, ocl_event_unref);
  g_clear_pointer (&part->memory, gst_memory_unref);
  g_clear_error (&part->error);
  g_array_unref (part->outcomes);
  g_ptr_array_unref (part->missed);
  turn_unref (part->turn);
  g_free (part);
}

/* Takes @turn through every filter, and leaves their outcomes in the part. Returns the result. */
static OclFrame *
describe (Part *part, const Turn *turn)
{
  Lane *lane = part->lane;
  g_auto (GstCLImport) import = { NULL };
  OclChainInput input = { NULL };

  g_array_set_size (part->outcomes, 0);
  if (!gst_cl_import_begin (&import, lane->context, &turn->info, turn->buffer, &part->error))
    return NULL;
  if (part->output) {
    OclGeometry geometry = strip_get_geometry (&turn->info, part->held, import.interlaced);

    gst_cl_import_narrow (&import, part->held.first, &geometry);
    input.strip = (OclStrip){ part->held.first, turn->info.height };
  }
  if (!gst_cl_import_fill (&import, turn->needs.works, &part->error))
    return NULL;

  input.frame = import.frame;
  for (guint i = 0; i < turn->snapshots->len; i++) {
    OclOutcome outcome;

    /* Only one device could use these, and all must see the same past. */
    input.past = lane->alone ? gst_cl_history_meta_get (turn->buffer, input.frame) : NULL;
    if (!gst_cl_snapshot_describe (
            turn->snapshots->pdata[i], lane->chains->pdata[i], &input, &outcome, &part->error))
      return NULL;
    g_array_append_val (part->outcomes, outcome);
    input.frame = outcome.frame;
  }
  return input.frame;
}

static void
forget (Lane *lane)
{
  for (guint i = 0; i < lane->chains->len; i++)
    ocl_chain_forget (lane->chains->pdata[i]);
}

static void
launch (Part *part)
{
  Lane *lane = part->lane;
  gsize pixels = (gsize) part->turn->info.width * (part->held.end - part->held.first);
  OclFrame *result;

  if (part->forgets)
    forget (lane);
  /* Memory is reused only at its exact size. */
  if (lane->last_pixels && pixels != lane->last_pixels)
    ocl_context_trim (lane->context);
  lane->last_pixels = pixels;
  /* Of these, only what a history keeps is ever computed. */
  for (guint i = 0; i < part->missed->len; i++) {
    if (!describe (part, part->missed->pdata[i]))
      return;
  }
  result = describe (part, part->turn);
  if (!result || !ocl_frame_realize (result, &part->error) || part->output)
    return;
  part->memory =
      gst_cl_memory_new (lane->context, lane->origin, ocl_frame_get_geometry (result)->size_bytes);
  gst_cl_memory_set_frame (part->memory, result);
  gst_cl_memory_launch (part->memory, !lane->alone, &part->error);
  part->last_kernel = ocl_events_newest (lane->context, OCL_QUEUE_COMPUTE);
}

static void
fetch_strip (Part *part, OclFrame *result)
{
  const GstVideoInfo *info = &part->turn->info;
  OclGeometry whole = gst_cl_format_get_geometry (info, FALSE);
  OclSpan spans[OCL_MAX_COMPONENTS];
  guint count =
      ocl_geometry_get_spans (ocl_frame_get_geometry (result), part->owned.first - part->held.first,
          &whole, part->owned.first, part->owned.end - part->owned.first, spans);

  ocl_buffer_extract (ocl_frame_realize (result, NULL), spans, count, part->output, &part->error);
}

static void
fetch_frame (Part *part, OclFrame *result)
{
  ocl_buffer_read (ocl_frame_realize (result, NULL), &part->error);
  for (guint i = 0; i < part->outcomes->len; i++) {
    const GstCLSnapshot *snapshot = part->turn->snapshots->pdata[i];
    const GPtrArray *products = g_array_index (part->outcomes, OclOutcome, i).products;

    for (guint k = 0; snapshot->info->report && k < products->len && !part->error; k++)
      ocl_buffer_read (((OclProduct *) products->pdata[k])->buffer, &part->error);
  }
}

static void
fetch (Part *part)
{
  OclFrame *result = g_array_index (part->outcomes, OclOutcome, part->outcomes->len - 1).frame;

  if (part->output)
    fetch_strip (part, result);
  else if (part->lane->alone)
    ocl_event_wait (part->lane->context, part->last_kernel, &part->error);
  else
    fetch_frame (part, result);
}

static void
collect (gpointer data, gpointer user_data)
{
  Part *part = data;
  Lane *lane = user_data;
  gint64 now_us;

  if (!part->error)
    fetch (part);
  if (part->error)
    lane_fail (lane, part->error);
  now_us = g_get_monotonic_time ();
  part->time_us = now_us - MAX (part->begun_us, lane->last_end_us);
  lane->last_end_us = now_us;

  g_mutex_lock (&lane->lock);
  part->done = TRUE;
  lane->unfinished--;
  g_cond_broadcast (&lane->progress);
  g_mutex_unlock (&lane->lock);
}

static void
submit (gpointer data, gpointer user_data)
{
  Part *part = data;
  Lane *lane = user_data;
  const GError *earlier = lane_get_error (lane);

  part->begun_us = g_get_monotonic_time ();
  if (earlier)
    part->error = g_error_copy (earlier);
  else
    launch (part);
  if (part->error)
    lane_fail (lane, part->error);
  if (lane->collector)
    g_thread_pool_push (lane->collector, part, NULL);
  else
    collect (part, lane);
}

Lane *
lane_new (OclContext *context, GstCLOrigin *origin, guint n_filters, gboolean alone)
{
  Lane *lane = g_new0 (Lane, 1);

  lane->context = ocl_context_ref (context);
  lane->origin = origin;
  lane->alone = alone;
  lane->chains = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_chain_free);
  for (guint i = 0; i < n_filters; i++)
    g_ptr_array_add (lane->chains, ocl_chain_new ());
  g_mutex_init (&lane->lock);
  g_cond_init (&lane->progress);
  lane->submitter = g_thread_pool_new (submit, lane, 1, TRUE, NULL);
  /* Without a bus there is little to overlap, and a driver that runs kernels inside the call that
   * queues them would keep a second thread from seeing when they end. */
  if (alone || !ocl_context_shares_memory (context))
    lane->collector = g_thread_pool_new (collect, lane, 1, TRUE, NULL);
  return lane;
}

void
lane_free (Lane *lane)
{
  g_thread_pool_free (lane->submitter, FALSE, TRUE);
  if (lane->collector)
    g_thread_pool_free (lane->collector, FALSE, TRUE);
  g_ptr_array_unref (lane->chains);
  ocl_context_trim (lane->context);
  ocl_context_unref (lane->context);
  g_clear_error (&lane->error);
  g_mutex_clear (&lane->lock);
  g_cond_clear (&lane->progress);
  g_free (lane);
}

OclContext *
lane_get_context (const Lane *lane)
{
  return lane->context;
}

void
lane_push (Part *part)
{
  Lane *lane = part->lane;

  g_mutex_lock (&lane->lock);
  lane->unfinished++;
  g_mutex_unlock (&lane->lock);
  g_thread_pool_push (lane->submitter, part, NULL);
}

void
lane_drain (Lane *lane)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lane->lock);

  while (lane->unfinished > 0)
    g_cond_wait (&lane->progress, &lane->lock);
}

OclChain *
lane_get_chain (const Lane *lane, guint filter)
{
  return lane->chains->pdata[filter];
}

void
lane_forget (Lane *lane)
{
  lane_drain (lane);
  forget (lane);
}

void
lane_fail (Lane *lane, const GError *error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lane->lock);

  if (!lane->error)
    lane->error = g_error_copy (error);
}

const GError *
lane_get_error (Lane *lane)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lane->lock);

  return lane->error;
}
