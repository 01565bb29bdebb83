/* What a window filter does with each input: puts it into the window, and moves the window on. */
#include "window-filter.h"

#include "gst/memory/metadata.h"

#include "opencl/fusion/planner.h"

#include <string.h>

#define RUNNER(self) (&(self)->parent.runner)
#define SEGMENT(self) (&(self)->parent.parent.segment)

/* The window around slot @index, which reaches no farther than @behind and @ahead. */
static GstCLWindow
make_window (const GstCLWindowFilter *self, guint index, guint behind, guint ahead)
{
  return (GstCLWindow){ self->plan, -(gint) MIN (index, behind),
    (gint) MIN (self->slots->len - 1 - index, ahead), .slots = self->slots, .current = index };
}

/* Sends the outputs of all inputs but the newest @held. */
static GstFlowReturn
move_window (GstCLWindowFilter *self, guint held)
{
  GstFlowReturn flow = GST_FLOW_OK;

  while (flow == GST_FLOW_OK && self->done + held < self->slots->len) {
    GstCLWindow window = make_window (self, self->done, self->plan.behind, self->plan.ahead);

    flow = gst_cl_window_filter_send (self, &window);
    /* The last input stays in any case, since the next one's times are compared with its own. */
    if (++self->done > MAX (self->plan.behind, 1)) {
      g_ptr_array_remove_index (self->slots, 0);
      self->done--;
    }
  }
  return flow;
}

void
gst_cl_window_filter_discard (GstCLWindowFilter *self)
{
  for (guint i = self->slots->len; i-- > 0;) {
    GstCLSlot *slot = self->slots->pdata[i];

    while (!g_queue_is_empty (&slot->events))
      g_queue_push_head (&self->events, g_queue_pop_tail (&slot->events));
  }
  g_ptr_array_set_size (self->slots, 0);
  self->done = 0;
  ocl_chain_forget (self->analysis);
  ocl_chain_forget (RUNNER (self)->chain);
}

GstFlowReturn
gst_cl_window_filter_drain (GstCLWindowFilter *self)
{
  GstFlowReturn flow =
      gst_cl_element_link_has_failed (RUNNER (self)->link) ? GST_FLOW_ERROR : move_window (self, 0);

  gst_cl_window_filter_discard (self);
  gst_cl_window_filter_send_events (self, &self->events);
  return flow;
}

static void
read_fields (GstCLWindowFrame *input, const GstCLImport *import, const GstCLWindowPlan *plan,
    gboolean reverse)
{
  const GstVideoInfo *info = import->info;
  GstBufferFlags flags = GST_BUFFER_FLAGS (import->buffer);
  GstVideoFieldOrder order = plan->field_order;

  if (!order && info->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED)
    order = GST_VIDEO_INFO_FIELD_ORDER (info);
  input->interlaced = import->interlaced || plan->all_interlaced;
  /* Progressive caps give the flags no meaning, and most video has its top field first. */
  if (!GST_VIDEO_INFO_IS_INTERLACED (info))
    flags = (GstBufferFlags) GST_VIDEO_BUFFER_FLAG_TFF;
  input->top_first = order ? order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
                           : (flags & GST_VIDEO_BUFFER_FLAG_TFF) != 0;
  input->n_fields = flags & GST_VIDEO_BUFFER_FLAG_ONEFIELD ? 1
      : flags & GST_VIDEO_BUFFER_FLAG_RFF                  ? 3
                                                           : 2;
  if (reverse && input->n_fields == 2)
    input->top_first = !input->top_first;
}

/* Returns a reference to @frame as a progressive picture. */
static OclFrame *
weave (OclFrame *frame, GError **error)
{
  OclGeometry geometry = *ocl_frame_get_geometry (frame);
  OclBuffer *buffer;

  if (geometry.fields == 1)
    return ocl_frame_ref (frame);
  geometry.fields = 1;
  geometry.has_gaps = ocl_geometry_has_padding (&geometry, 4);
  buffer = ocl_frame_realize (frame, error);
  return buffer ? ocl_frame_new (ocl_frame_get_context (frame), &geometry, buffer) : NULL;
}

static GstCLSlot *
make_slot (GstCLWindowFilter *self, GstCLImport *import, GstCLSnapshot *snapshot,
    const GstCLWindowPlan *plan, GError **error)
{
  g_autoptr (GstCLSlot) slot = g_new0 (GstCLSlot, 1);
  OclTransform still = OCL_TRANSFORM_IDENTITY;

  /* The host's copy stays, so an input that goes on as it is needs no download. */
  if (!gst_cl_import_fill (import, FALSE, error))
    return NULL;
  slot->input.frame = plan->weaves ? weave (import->frame, error) : ocl_frame_ref (import->frame);
  if (!slot->input.frame)
    return NULL;
  ocl_frame_keep (slot->input.frame);
  read_fields (&slot->input, import, plan, self->timeline.reverse);
  slot->snapshot = gst_cl_snapshot_ref (snapshot);
  slot->shell = gst_buffer_new ();
  gst_cl_copy_metadata (slot->shell, import->info, import, &still, TRUE);
  return g_steal_pointer (&slot);
}

static gboolean
check_room (const GstCLWindowFilter *self, const GstCLSlot *slot, GError **error)
{
  const OclDevice *device = ocl_context_get_device (RUNNER (self)->sharing.context);
  const OclGeometry *geometry = ocl_frame_get_geometry (slot->input.frame);
  guint frames = self->plan.behind + 1 + self->plan.ahead;
  /* An output and the next input are there too. */
  guint64 bytes = frames * gst_cl_slot_count_bytes (slot) + 2 * geometry->size_bytes;

  if (MAX (self->plan.behind, self->plan.ahead) > GST_CL_WINDOW_MAX_REACH)
    g_set_error (error, OCL_ERROR, OCL_ERROR_LIMIT,
        "These settings look %u frames away at this frame rate, and the limit is %d. Look less far "
        "ahead.",
        MAX (self->plan.behind, self->plan.ahead), GST_CL_WINDOW_MAX_REACH);
  else if (bytes > device->memory_bytes)
    g_set_error (error, OCL_ERROR, OCL_ERROR_LIMIT,
        "A window of %u frames of %dx%d needs %" G_GUINT64_FORMAT " bytes, and %s has "
        "%" G_GUINT64_FORMAT ". Look less far ahead, or scale the frames down first.",
        frames, geometry->width, geometry->height, bytes, device->name,
        (guint64) device->memory_bytes);
  return !*error;
}

gboolean
gst_cl_window_filter_run_cycle (GstCLWindow *window, OclChain *chain, GstCLDescribeFunc describe,
    gconstpointer data, OclOutcome *outcome, GError **error)
{
  const GstCLSlot *slot = gst_cl_window_get_slot (window, 0);

  ocl_chain_begin (chain, &(OclChainInput){ slot->input.frame, .owner = slot->snapshot->owner });
  describe (data, chain);
  return ocl_chain_end (chain, outcome, error);
}

static void
add_analysis (gconstpointer data, OclChain *chain)
{
  GstCLWindow *window = (GstCLWindow *) data;
  const GstCLSnapshot *snapshot = gst_cl_window_get_slot (window, 0)->snapshot;

  snapshot->info->window->analyse (
      snapshot->plan ? snapshot->plan : snapshot->settings, window, chain);
}

static gboolean
analyse (GstCLWindowFilter *self, GError **error)
{
  GstCLWindow window =
      make_window (self, self->slots->len - 1, self->plan.behind + self->plan.ahead, 0);
  GstCLSlot *slot = gst_cl_window_get_slot (&window, 0);
  g_autoptr (OclClient) client = ocl_client_enter (&RUNNER (self)->client);
  g_auto (OclOutcome) outcome = { NULL };

  if (self->slots->len > 1 && !gst_cl_slot_realize (self->slots->pdata[window.current - 1], error))
    return FALSE;
  if (slot->snapshot->info->window->analyse &&
      !gst_cl_window_filter_run_cycle (
          &window, self->analysis, add_analysis, &window, &outcome, error))
    return FALSE;
  return check_room (self, slot, error);
}

static void
set_plan (GstCLWindowFilter *self, const GstCLWindowPlan *plan)
{
  GstClockTime latency =
      plan->passes ? 0 : plan->ahead * gst_cl_get_frame_duration (&RUNNER (self)->config.from.info);

  self->plan = *plan;
  if (latency == self->latency)
    return;
  GST_OBJECT_LOCK (self);
  self->latency = latency;
  GST_OBJECT_UNLOCK (self);
  if (self->live)
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
}

/* Takes over @slot. */
static GstFlowReturn
add_slot (GstCLWindowFilter *self, GstCLSlot *slot, const GstCLWindowPlan *plan)
{
  GstCLSlot *previous = self->slots->len > 0 ? self->slots->pdata[self->slots->len - 1] : NULL;
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow;

  if (previous &&
      (memcmp (plan, &self->plan, sizeof *plan) != 0 ||
          (!plan->weaves && previous->input.interlaced != slot->input.interlaced)))
    previous = NULL;
  if (gst_cl_timeline_add (&self->timeline, slot, previous, plan->pace,
          &RUNNER (self)->config.from.info, SEGMENT (self)) &&
      previous) {
    slot->input.number = previous->input.number + 1;
  } else if ((flow = gst_cl_window_filter_drain (self)) == GST_FLOW_OK) {
    self->run_start = slot->start;
    set_plan (self, plan);
  } else {
    gst_cl_slot_free (slot);
    return flow;
  }
  slot->input.seconds = (double) ABS (slot->start - self->run_start) / GST_SECOND;
  slot->events = self->events;
  g_queue_init (&self->events);
  g_ptr_array_add (self->slots, slot);
  if (!analyse (self, &error)) {
    gst_cl_window_filter_discard (self);
    return gst_cl_runner_fail (RUNNER (self), error);
  }
  return move_window (self, plan->ahead);
}

static GstFlowReturn
pass_frame (GstCLWindowFilter *self, GstCLImport *import, GstCLSnapshot *snapshot)
{
  GstCLRunner *runner = RUNNER (self);
  gboolean as_it_is = gst_cl_runner_can_pass (runner, import);
  g_autoptr (GPtrArray) none = g_ptr_array_new ();
  OclOutcome outcome = { import->frame, .products = none, .move = OCL_TRANSFORM_IDENTITY };
  g_autoptr (GError) error = NULL;
  GstBuffer *output = NULL;

  ocl_client_enter (&runner->client);
  if (as_it_is || gst_cl_import_fill (import, FALSE, &error))
    output = gst_cl_runner_emit (runner,
        &(GstCLOutput){ import, SEGMENT (self), .count = 1, &snapshot, &outcome,
            as_it_is ? gst_buffer_ref (import->buffer) : NULL },
        &error);
  ocl_client_leave (&runner->client);
  if (!output)
    return gst_cl_runner_fail (runner, error);
  if (GST_BUFFER_IS_DISCONT (self->unsent)) {
    output = gst_buffer_make_writable (output);
    GST_BUFFER_FLAG_SET (output, GST_BUFFER_FLAG_DISCONT);
    GST_BUFFER_FLAG_UNSET (self->unsent, GST_BUFFER_FLAG_DISCONT);
  }
  return gst_pad_push (runner->src_pad, output);
}

static GstFlowReturn
pass_gap (GstCLWindowFilter *self, GstBuffer *input)
{
  GstFlowReturn flow = gst_cl_window_filter_drain (self);
  GstBuffer *gap;

  if (flow != GST_FLOW_OK)
    return flow;
  gap = gst_buffer_copy (input);
  gst_cl_speed_map_span (&self->map, &GST_BUFFER_PTS (gap), &GST_BUFFER_DURATION (gap));
  return gst_pad_push (RUNNER (self)->src_pad, gap);
}

GstFlowReturn
gst_cl_window_filter_process (GstCLWindowFilter *self, GstBuffer *input)
{
  GstCLRunner *runner = RUNNER (self);
  GstCLConfig *config = &runner->config;
  g_autoptr (OclClient) client = ocl_client_enter (&runner->client);
  g_auto (GstCLImport) import = { NULL };
  g_autoptr (GstCLSnapshot) snapshot = NULL;
  g_autoptr (GError) error = NULL;
  GstCLWindowPlan plan;
  GstFlowReturn flow;
  GstCLSlot *slot;

  if (gst_cl_buffer_is_empty_gap (input))
    return pass_gap (self, input);
  if (gst_cl_import_begin (&import, runner->sharing.context, &config->from.info, input, &error))
    snapshot = gst_cl_config_take_snapshot (config, GST_BUFFER_PTS (input), SEGMENT (self),
        runner->chain, &(OclChainInput){ import.frame }, &error);
  if (!snapshot)
    return gst_cl_runner_fail (runner, error);
  plan = config->info->window->plan (snapshot->settings, &config->from.info, self->live);
  if (plan.passes) {
    flow = gst_cl_window_filter_drain (self);
    set_plan (self, &plan);
    return flow == GST_FLOW_OK ? pass_frame (self, &import, snapshot) : flow;
  }
  slot = make_slot (self, &import, snapshot, &plan, &error);
  return slot ? add_slot (self, slot, &plan) : gst_cl_runner_fail (runner, error);
}
