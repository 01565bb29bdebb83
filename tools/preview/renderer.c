/* Takes frames through the filters, and makes pictures of them before and after. */
#include "renderer.h"

#include "sample-slot.h"
#include "timing.h"

#include "opencl/device/error.h"
#include "opencl/device/profile-totals.h"

#include <gst/app/app.h>
#include <gst/video/video.h>

enum {
  /* A repeat replays as many frames as fit in REPEAT_US, as the past of temporal filters. */
  MAX_FRAMES = 8,
  MIN_FRAMES = 2,
  REPEAT_US = 250000,

  /* The most pictures that wait for those of filters that look ahead. */
  MAX_WAITING = 40,

  TIMES_INTERVAL_US = 500000,
};

/* Marks the frames that only fill the history. */
#define UNSHOWN GST_BUFFER_FLAG_DECODE_ONLY

#define PICTURE_FORMAT (G_BYTE_ORDER == G_LITTLE_ENDIAN ? "BGRx" : "xRGB")
#define DISPLAY_CONVERTER "(preview)"

/* The videoconverts are usually in passthrough. The second also keeps the display's converter from
 * fusing with the filters, so that the kernel times are those of the launch line. */
static const char head_description[] =
    "appsrc name=source format=time handle-segment-change=true max-bytes=0"
    " ! tee name=tee ! videoconvert";
static const char branch_description[] =
    "videoconvert ! clcolorspace name=\"" DISPLAY_CONVERTER "\""
    " ! video/x-raw, format=%s, colorimetry=sRGB"
    " ! appsink name=sink sync=false async=false enable-last-sample=false";

typedef struct {
  Renderer *renderer;
  Side side;
  GstElement *bin;
  SampleSlot *pictures;
  guint frames; /* atomic: that have come since the totals began, shown or not */
} Branch;

struct _Renderer {
  const Listener *listener;
  GstElement *pipeline, *head, *source;
  GPtrArray *filters;
  guint watch;
  Branch branches[N_SIDES];
  SampleSlot *need_data_slot;
  enum { STOPPED, BUSY, IDLE, FAILED } state;

  GQueue frames; /* GstSample, the newest last */
  gboolean has_new_frame, wants_repeat, paused, is_drained;
  Timing timing;

  guint batch; /* frames in the last push */
  gint64 pushed_at_us, frame_us;

  /* For the streaming threads. Behind a queue or a clsplit, each side has its own. */
  GMutex pairing_lock;
  gboolean has_picture;     /* the first one does not wait */
  GQueue waiting;           /* GstSample: pictures from before the filters, later than */
  GstClockTime filtered_to; /* the last one after them */

  OclProfileTotals *totals;
  gint64 timed_at_us;
};

static gboolean
has_mixer (const Renderer *renderer)
{
  for (guint i = 0; i < renderer->filters->len; i++) {
    if (GST_IS_VIDEO_AGGREGATOR (renderer->filters->pdata[i]))
      return TRUE;
  }
  return FALSE;
}

static void
push (Renderer *renderer, GstSample *frame, gboolean shown)
{
  /* A mixer makes up for the frames that are passed over, so slow filters behind it would fall ever
   * further behind. */
  g_autoptr (GstSample) sample = timing_stamp (&renderer->timing, frame, has_mixer (renderer));

  if (!shown)
    GST_BUFFER_FLAG_SET (gst_sample_get_buffer (sample), UNSHOWN);
  gst_app_src_push_sample (GST_APP_SRC (renderer->source), sample);
}

/* A gap tells the filters that no frame is coming. */
static void
drain (Renderer *renderer)
{
  GstClockTime time = renderer->timing.last_pts;

  if (renderer->state != IDLE || !renderer->paused || renderer->is_drained)
    return;
  renderer->is_drained = TRUE;
  gst_element_send_event (
      renderer->source, gst_event_new_gap (GST_CLOCK_TIME_IS_VALID (time) ? time : 0, 0));
}

static void
feed (Renderer *renderer)
{
  guint held = renderer->frames.length, count = 1;

  if (renderer->state == STOPPED && held > 0) {
    renderer->state = BUSY;
    /* An element that fails to start posts its own error. */
    gst_element_set_state (renderer->pipeline, GST_STATE_PLAYING);
  }
  if (renderer->state != IDLE || !(renderer->has_new_frame || renderer->wants_repeat)) {
    drain (renderer);
    return;
  }
  if (renderer->wants_repeat) {
    count = MIN (held, MAX (REPEAT_US / (renderer->frame_us + 1), MIN_FRAMES));
    timing_break (&renderer->timing);
    /* Drops the old settings' times, and shows new ones at once since the input may be paused. */
    g_array_unref (ocl_profile_totals_take (renderer->totals));
    g_atomic_int_set (&renderer->branches[SIDE_AFTER].frames, 0);
    renderer->timed_at_us = 0;
  }
  for (guint i = held - count; i < held; i++)
    push (renderer, g_queue_peek_nth (&renderer->frames, i), i + 1 == held);
  renderer->state = BUSY;
  renderer->has_new_frame = renderer->wants_repeat = renderer->is_drained = FALSE;
  renderer->batch = count;
  renderer->pushed_at_us = g_get_monotonic_time ();
}

static void
on_idle (GstSample *unused, gpointer user_data)
{
  Renderer *renderer = user_data;

  if (renderer->state != BUSY)
    return;
  renderer->state = IDLE;
  if (renderer->batch > 0)
    renderer->frame_us = (g_get_monotonic_time () - renderer->pushed_at_us) / renderer->batch;
  renderer->batch = 0;
  feed (renderer);
}

static void
on_need_data (GstAppSrc *source, guint length, gpointer need_data_slot)
{
  sample_slot_post (need_data_slot, NULL);
}

/* Whether @frame goes on from @last, with no seek between them. */
static gboolean
follows (GstSample *frame, GstSample *last)
{
  return gst_sample_get_segment (frame)->start == gst_sample_get_segment (last)->start &&
      gst_sample_get_buffer (frame)->pts > gst_sample_get_buffer (last)->pts;
}

void
renderer_add_frame (GstSample *frame, gpointer user_data)
{
  Renderer *renderer = user_data;
  GQueue *frames = &renderer->frames;

  if (frames->length > 0 && !follows (frame, g_queue_peek_tail (frames))) {
    g_queue_clear_full (frames, (GDestroyNotify) gst_sample_unref);
    timing_break (&renderer->timing);
  }
  if (frames->length == MAX_FRAMES)
    gst_sample_unref (g_queue_pop_head (frames));
  g_queue_push_tail (frames, gst_sample_ref (frame));
  renderer->has_new_frame = TRUE;
  feed (renderer);
}

void
renderer_repeat (Renderer *renderer)
{
  renderer->wants_repeat = renderer->frames.length > 0;
  feed (renderer);
}

void
renderer_set_paused (Renderer *renderer, gboolean paused)
{
  renderer->paused = paused;
  drain (renderer);
}

static void
stop (Renderer *renderer)
{
  gst_element_set_state (renderer->pipeline, GST_STATE_NULL);
  g_queue_clear_full (&renderer->waiting, (GDestroyNotify) gst_sample_unref);
  renderer->state = STOPPED;
  renderer->is_drained = TRUE;
  renderer->timing = (Timing){ 0 };
  renderer->filtered_to = 0;
  renderer->batch = 0;
}

void
renderer_restart (Renderer *renderer, gboolean always)
{
  if (!always && renderer->state != FAILED)
    return;
  stop (renderer);
  renderer_repeat (renderer);
}

/* A failed negotiation arrives as the source's "internal data stream error". */
static gboolean
is_not_negotiated (GstMessage *error)
{
  const GstStructure *details = NULL;
  gint flow;

  gst_message_parse_error_details (error, &details);
  return details && gst_structure_get_int (details, "flow-return", &flow) &&
      flow == GST_FLOW_NOT_NEGOTIATED;
}

static void
explain_not_negotiated (Renderer *renderer)
{
  g_autofree char *caps =
      gst_caps_to_string (gst_sample_get_caps (g_queue_peek_tail (&renderer->frames)));
  g_autoptr (GError) error = g_error_new (GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
      "They cannot take the input's frames, or turn them into the caps among them. Put "
      "clcolorspace before caps of another size or format.\nThe input is %s",
      caps);
  g_autoptr (GstMessage) message = gst_message_new_error (NULL, error, NULL);

  renderer->listener->show_message (renderer->listener->user_data, "Filters", message);
}

static gboolean
on_message (GstBus *bus, GstMessage *message, gpointer user_data)
{
  Renderer *renderer = user_data;
  GstMessageType type = GST_MESSAGE_TYPE (message);

  /* Later errors only echo the first. */
  if (renderer->state == FAILED || (type != GST_MESSAGE_ERROR && type != GST_MESSAGE_WARNING))
    return G_SOURCE_CONTINUE;
  if (type == GST_MESSAGE_ERROR) {
    stop (renderer);
    renderer->state = FAILED;
  }
  if (type == GST_MESSAGE_ERROR && is_not_negotiated (message))
    explain_not_negotiated (renderer);
  else
    renderer->listener->show_message (
        renderer->listener->user_data, GST_MESSAGE_SRC_NAME (message), message);
  return G_SOURCE_CONTINUE;
}

static GstPadProbeReturn
on_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  Branch *self = user_data;
  gboolean shown = !GST_BUFFER_FLAG_IS_SET (GST_PAD_PROBE_INFO_BUFFER (probe), UNSHOWN);

  g_atomic_int_inc (&self->frames);
  return shown ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
}

/* Shows the pictures from before the filters up to @time, so that the two sides stay in step. The
 * caller holds pairing_lock. */
static void
release_waiting (Renderer *renderer, GstClockTime time)
{
  GQueue *waiting = &renderer->waiting;

  while (waiting->length > MAX_WAITING ||
      (waiting->length > 0 && timing_get_input_time (g_queue_peek_head (waiting)) <= time))
    sample_slot_post (renderer->branches[SIDE_BEFORE].pictures, g_queue_pop_head (waiting));
}

static GstPadProbeReturn
on_event (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  const Branch *self = user_data;
  GstEventType type = GST_EVENT_TYPE (GST_PAD_PROBE_INFO_EVENT (probe));

  g_mutex_lock (&self->renderer->pairing_lock);
  if (self->side == SIDE_BEFORE && (type == GST_EVENT_GAP || type == GST_EVENT_SEGMENT))
    release_waiting (self->renderer, GST_CLOCK_TIME_NONE);
  g_mutex_unlock (&self->renderer->pairing_lock);
  return GST_PAD_PROBE_OK;
}

static GstFlowReturn
on_picture (GstAppSink *sink, gpointer user_data)
{
  const Branch *self = user_data;
  Renderer *renderer = self->renderer;
  g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (sink, 0);
  GstMapInfo map;

  /* The first map waits for the device, which the main loop must not. A filter posts a failure. */
  if (!sample || !gst_buffer_map (gst_sample_get_buffer (sample), &map, GST_MAP_READ))
    return GST_FLOW_OK;
  gst_buffer_unmap (gst_sample_get_buffer (sample), &map);
  g_mutex_lock (&renderer->pairing_lock);
  if (self->side == SIDE_BEFORE) {
    if (!renderer->has_picture)
      sample_slot_post (self->pictures, gst_sample_ref (sample));
    renderer->has_picture = TRUE;
    g_queue_push_tail (&renderer->waiting, g_steal_pointer (&sample));
  } else {
    renderer->filtered_to = timing_get_input_time (sample);
    sample_slot_post (self->pictures, g_steal_pointer (&sample));
  }
  release_waiting (renderer, renderer->filtered_to);
  g_mutex_unlock (&renderer->pairing_lock);
  return GST_FLOW_OK;
}

static void
report_times (Renderer *renderer)
{
  g_autoptr (GArray) rows = ocl_profile_totals_take (renderer->totals);
  guint frames = g_atomic_int_and (&renderer->branches[SIDE_AFTER].frames, 0);

  for (guint i = rows->len; i-- > 0;) {
    const OclProfileEntry *sum = &g_array_index (rows, OclProfileTotal, i).sum;

    if (sum->queue != OCL_QUEUE_COMPUTE || g_strcmp0 (sum->owners, DISPLAY_CONVERTER) == 0)
      g_array_remove_index (rows, i);
  }
  if (frames == 0)
    return;
  renderer->listener->show_times (renderer->listener->user_data, rows, frames);
  renderer->timed_at_us = g_get_monotonic_time ();
}

static void
show (GstSample *picture, gpointer user_data)
{
  const Branch *self = user_data;
  Renderer *renderer = self->renderer;

  renderer->listener->show (renderer->listener->user_data, self->side, picture);
  if (self->side == SIDE_AFTER &&
      g_get_monotonic_time () - renderer->timed_at_us >= TIMES_INTERVAL_US)
    report_times (renderer);
}

static GstElement *
add_bin (Renderer *renderer, const char *description, GError **error)
{
  GstElement *bin = gst_parse_bin_from_description_full (
      description, TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);

  if (bin)
    gst_bin_add (GST_BIN (renderer->pipeline), bin);
  return bin;
}

static gboolean
link_elements (GstElement *from, GstElement *to, GstElement *culprit, GError **error)
{
  if (gst_element_link (from, to))
    return TRUE;
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
      "%s does not fit its neighbours. Each filter must take and give video; put videoconvert "
      "between two that share no format.",
      GST_OBJECT_NAME (culprit));
  return FALSE;
}

static gboolean
add_branch (Renderer *renderer, Side side, GError **error)
{
  g_autofree char *description = g_strdup_printf (branch_description, PICTURE_FORMAT);
  GstElement *bin = add_bin (renderer, description, error);
  g_autoptr (GstElement) sink = bin ? gst_bin_get_by_name (GST_BIN (bin), "sink") : NULL;
  g_autoptr (GstPad) entry = bin ? gst_element_get_static_pad (bin, "sink") : NULL;
  GstAppSinkCallbacks callbacks = { .new_sample = on_picture };

  if (!bin)
    return FALSE;
  gst_app_sink_set_callbacks (GST_APP_SINK (sink), &callbacks, &renderer->branches[side], NULL);
  gst_pad_add_probe (entry, GST_PAD_PROBE_TYPE_BUFFER, on_frame, &renderer->branches[side], NULL);
  gst_pad_add_probe (
      entry, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_event, &renderer->branches[side], NULL);
  renderer->branches[side].bin = bin;
  return TRUE;
}

static gboolean
link_filters (Renderer *renderer, const GPtrArray *filters, GError **error)
{
  GstElement *last = renderer->head, *end = renderer->branches[SIDE_AFTER].bin;

  gst_element_unlink (last, end);
  for (guint i = 0; i < renderer->filters->len; i++)
    gst_bin_remove (GST_BIN (renderer->pipeline), renderer->filters->pdata[i]);
  g_ptr_array_set_size (renderer->filters, 0);
  for (guint i = 0; i < filters->len; i++) {
    GstElement *filter = filters->pdata[i];
    g_autoptr (GstElement) namesake =
        gst_bin_get_by_name (GST_BIN (renderer->pipeline), GST_OBJECT_NAME (filter));

    if (namesake && GST_OBJECT_PARENT (namesake) == GST_OBJECT (renderer->pipeline)) {
      g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT, "Two filters are named \"%s\". Rename one.",
          GST_OBJECT_NAME (filter));
      return FALSE;
    }
    g_ptr_array_add (renderer->filters, gst_object_ref (filter));
    gst_bin_add (GST_BIN (renderer->pipeline), filter);
    if (!link_elements (last, filter, last->numsrcpads > 0 ? filter : last, error))
      return FALSE;
    last = filter;
  }
  return link_elements (last, end, last, error);
}

gboolean
renderer_set_filters (Renderer *renderer, const GPtrArray *filters, GError **error)
{
  g_autoptr (GPtrArray) earlier =
      g_ptr_array_copy (renderer->filters, (GCopyFunc) (GCallback) gst_object_ref, NULL);
  gboolean linked;

  stop (renderer);
  linked = link_filters (renderer, filters, error);
  if (!linked)
    link_filters (renderer, earlier, NULL);
  renderer_repeat (renderer);
  return linked;
}

static gboolean
build (Renderer *renderer, const GPtrArray *filters, GError **error)
{
  GstElement *bin = renderer->head = add_bin (renderer, head_description, error);
  g_autoptr (GstElement) tee = bin ? gst_bin_get_by_name (GST_BIN (bin), "tee") : NULL;
  GstAppSrcCallbacks callbacks = { .need_data = on_need_data };

  if (!bin)
    return FALSE;
  renderer->source = gst_bin_get_by_name (GST_BIN (bin), "source");
  gst_app_src_set_callbacks (
      GST_APP_SRC (renderer->source), &callbacks, renderer->need_data_slot, NULL);
  /* With no queues the tee serves the filtered branch first, so both pictures arrive together. */
  return add_branch (renderer, SIDE_AFTER, error) && add_branch (renderer, SIDE_BEFORE, error) &&
      link_filters (renderer, filters, error) &&
      link_elements (tee, renderer->branches[SIDE_BEFORE].bin, tee, error);
}

Renderer *
renderer_new (const GPtrArray *filters, const Listener *listener, GError **error)
{
  Renderer *renderer = g_new (Renderer, 1);

  *renderer = (Renderer){ listener, gst_object_ref_sink (gst_pipeline_new (NULL)),
    .filters = g_ptr_array_new_with_free_func (gst_object_unref), .is_drained = TRUE,
    .totals = ocl_profile_totals_new () };
  g_mutex_init (&renderer->pairing_lock);
  for (Side side = 0; side < N_SIDES; side++)
    renderer->branches[side] =
        (Branch){ renderer, side, NULL, sample_slot_new (show, &renderer->branches[side]) };
  /* GLib dispatches sources in the order made, so times are read before the next frame goes in. */
  renderer->need_data_slot = sample_slot_new (on_idle, renderer);
  renderer->watch = gst_bus_add_watch (GST_ELEMENT_BUS (renderer->pipeline), on_message, renderer);
  if (!build (renderer, filters, error))
    g_clear_pointer (&renderer, renderer_free);
  return renderer;
}

void
renderer_free (Renderer *renderer)
{
  stop (renderer);
  g_source_remove (renderer->watch);
  gst_clear_object (&renderer->source);
  gst_object_unref (renderer->pipeline);
  g_ptr_array_unref (renderer->filters);
  for (Side side = 0; side < N_SIDES; side++)
    sample_slot_free (renderer->branches[side].pictures);
  sample_slot_free (renderer->need_data_slot);
  g_queue_clear_full (&renderer->frames, (GDestroyNotify) gst_sample_unref);
  ocl_profile_totals_free (renderer->totals);
  g_mutex_clear (&renderer->pairing_lock);
  g_free (renderer);
}
