/* cladapt: holds real time by running its filters at a lower resolution or rate, as the RaVioli
 * library of Ono and others does. */
#include "container.h"
#include "governor.h"
#include "level.h"

#include "elements/elements.h"

#include "gst/memory/history-meta.h"

#include <math.h>

enum { PROP_PREFER = GST_CL_FIRST_FREE_PROP };

typedef struct {
  Container parent;

  /* Under the object lock. */
  Preference preference;
  guint latency_frames;

  /* For the streaming thread. */
  GstSegment segment;
  GstClockTime upstream_latency;
  Governor governor;
  const char *unscalable; /* the name of such a filter, or NULL */
  gboolean has_explained, has_warned;
  Level *level, *next_level; /* the second is being built, */
  double next_divisor;       /* for this */
  gint64 idle_since_us;
  gint64 downstream_us; /* how long pushes took, while filters with a window had their last input */
  gboolean starts_run;  /* they have had no input since a break */
  gboolean discont;     /* a frame that they did not get was marked so */
  gboolean is_timed;    /* that input is */
  guint skipped;        /* since the last frame that was filtered, */
  OclFrame *last_input; /* which was this, */
  Result last_result;   /* and gave this */
} GstCLAdapt;

typedef ContainerClass GstCLAdaptClass;

GType gst_cl_adapt_get_type (void);
G_DEFINE_TYPE (GstCLAdapt, gst_cl_adapt, container_get_type ())

#define SELF(object) ((GstCLAdapt *) (object))
#define PARENT GST_BASE_TRANSFORM_CLASS (gst_cl_adapt_parent_class)

static void
forget_frames (GstCLAdapt *self)
{
  g_clear_pointer (&self->last_input, ocl_frame_unref);
  result_clear (&self->last_result);
  self->starts_run = TRUE;
  self->discont = FALSE;
  if (self->level)
    level_forget (self->level);
}

static void
drop_levels (GstCLAdapt *self)
{
  forget_frames (self);
  g_clear_pointer (&self->next_level, level_free);
  g_clear_pointer (&self->level, level_free);
}

static const char *
find_unscalable (const FilterList *list)
{
  for (guint i = 0; i < list->filters->len; i++) {
    const GstCLFilterInfo *info = GST_CL_FILTER (list->filters->pdata[i])->runner.config.info;

    if (!info->scales)
      return info->name;
  }
  return NULL;
}

static void
reset_governor (GstCLAdapt *self)
{
  GST_OBJECT_LOCK (self);
  governor_init (&self->governor, self->unscalable ? ONLY_RATE : self->preference);
  GST_OBJECT_UNLOCK (self);
}

static gboolean
stop (GstBaseTransform *base)
{
  drop_levels (SELF (base));
  return PARENT->stop (base);
}

static gboolean
start (GstBaseTransform *base)
{
  GstCLAdapt *self = SELF (base);

  if (!PARENT->start (base) || !gst_cl_runner_open_device (&self->parent.runner) ||
      !container_open_inner_chain (&self->parent)) {
    stop (base);
    return FALSE;
  }
  self->unscalable = find_unscalable (self->parent.running);
  self->has_explained = self->has_warned = FALSE;
  self->skipped = 0;
  gst_segment_init (&self->segment, GST_FORMAT_UNDEFINED);
  reset_governor (self);
  GST_OBJECT_LOCK (self);
  self->latency_frames = 1;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static Level *
new_level (GstCLAdapt *self, double divisor)
{
  return level_new (GST_ELEMENT (self), &self->parent.info, &self->parent.runner.output_info,
      divisor, self->parent.running->filters->len);
}

static void
announce_step (GstCLAdapt *self, Step before)
{
  Step step = self->governor.now;
  const GstVideoInfo *info = self->level ? level_get_info (self->level) : &self->parent.info;

  if (step.divisor == before.divisor && step.stride == before.stride)
    return;
  if (self->unscalable && !self->has_explained)
    GST_ELEMENT_INFO (self, LIBRARY, SETTINGS,
        ("%s cannot run at a lower resolution, so only the rate is lowered.", self->unscalable),
        (NULL));
  self->has_explained = TRUE;
  gst_element_post_message (GST_ELEMENT (self),
      gst_message_new_element (GST_OBJECT (self),
          gst_structure_new ("cladapt", "width", G_TYPE_INT, info->width, "height", G_TYPE_INT,
              info->height, "interval", G_TYPE_UINT, step.stride, NULL)));
  GST_OBJECT_LOCK (self);
  self->latency_frames = step.stride;
  GST_OBJECT_UNLOCK (self);
  if (step.stride != before.stride)
    container_announce_latency (&self->parent);
}

/* Goes back to full quality, with no history. */
static void
restart (GstCLAdapt *self)
{
  Step before = self->governor.now;

  drop_levels (self);
  reset_governor (self);
  self->level = new_level (self, 1);
  announce_step (self, before);
}

static gboolean
differ_only_in_rate (GstVideoInfo before, const GstVideoInfo *after)
{
  before.fps_n = after->fps_n;
  before.fps_d = after->fps_d;
  return gst_video_info_is_equal (&before, after);
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *in_caps, GstCaps *out_caps)
{
  GstCLAdapt *self = SELF (base);
  GstCLRunner *runner = &self->parent.runner;
  GstVideoInfo input = self->parent.info, output = runner->output_info;

  if (!PARENT->set_caps (base, in_caps, out_caps) ||
      !gst_cl_runner_set_output (runner, out_caps, FALSE))
    return FALSE;
  if (!self->level || !differ_only_in_rate (input, &self->parent.info) ||
      !differ_only_in_rate (output, &runner->output_info))
    restart (self);
  result_clear (&self->last_result);
  return TRUE;
}

static gboolean
query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  guint frames;

  if (!PARENT->query (base, direction, query))
    return FALSE;
  GST_OBJECT_LOCK (base);
  frames = SELF (base)->latency_frames;
  GST_OBJECT_UNLOCK (base);
  if (direction == GST_PAD_SRC && GST_QUERY_TYPE (query) == GST_QUERY_LATENCY)
    container_add_latency (&SELF (base)->parent, query, frames, frames);
  return TRUE;
}

static GstClockTime
ask_upstream_latency (GstBaseTransform *base)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime least = 0;

  if (gst_pad_peer_query (base->sinkpad, query))
    gst_query_parse_latency (query, NULL, &least, NULL);
  return least;
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCLAdapt *self = SELF (base);
  GstEventType type = GST_EVENT_TYPE (event);
  GstCaps *caps;

  if (gst_cl_event_breaks_history (event, &self->segment))
    forget_frames (self);
  if (type == GST_EVENT_SEGMENT)
    gst_event_copy_segment (event, &self->segment);
  if (type == GST_EVENT_CAPS) {
    self->upstream_latency = ask_upstream_latency (base);
    gst_event_parse_caps (event, &caps);
    if (gst_cl_inner_chain_is_open (&self->parent.inner))
      gst_cl_format_read_caps (&self->parent.info, caps);
  }
  if ((type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT_DONE) &&
      !gst_cl_runner_finish (&self->parent.runner)) {
    gst_event_unref (event);
    return FALSE;
  }
  return PARENT->sink_event (base, event);
}

/* Whether frames have to be on time: a live source makes them, or a sink shows them by the clock.
 */
static gboolean
is_clocked (GstCLAdapt *self)
{
  return self->parent.live || gst_cl_element_is_clocked (GST_ELEMENT (self));
}

/* Whether @input is late and had to wait for us, so that skipping it makes up time. */
static gboolean
is_overdue (GstCLAdapt *self, GstBuffer *input)
{
  GstClockTime duration = self->parent.frame_duration;
  GstClockTime now = gst_element_get_current_running_time (GST_ELEMENT (self));
  GstClockTime due = self->segment.format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (&self->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (input))
      : GST_CLOCK_TIME_NONE;

  return GST_STATE (self) == GST_STATE_PLAYING && GST_CLOCK_TIME_IS_VALID (now) &&
      GST_CLOCK_TIME_IS_VALID (due) && now > due + self->upstream_latency + duration &&
      (GstClockTime) (g_get_monotonic_time () - self->idle_since_us) * GST_USECOND < duration / 2 &&
      self->skipped * duration < GST_SECOND;
}

static gboolean
skips (GstCLAdapt *self, GstBuffer *input)
{
  return self->skipped + 1 < self->governor.now.stride || is_overdue (self, input);
}

static gboolean
wait_for_device (GstCLAdapt *self, GError **error)
{
  OclQueues *queues = ocl_context_get_queues (self->parent.runner.sharing.context);
  g_autoptr (OclEvent) last = ocl_queues_get_newest (queues, OCL_QUEUE_COMPUTE);

  return ocl_queues_wait (queues, last, error);
}

/* Waits for the device, and gives the governor the time since @begun_us. */
static gboolean
note_time (GstCLAdapt *self, gint64 begun_us, GError **error)
{
  Step before = self->governor.now;
  gint64 now_us;

  if (!wait_for_device (self, error))
    return FALSE;
  now_us = g_get_monotonic_time ();
  governor_note (&self->governor, (double) (now_us - begun_us) * 1e-6,
      (double) self->parent.frame_duration / GST_SECOND, (double) now_us * 1e-6);
  announce_step (self, before);
  if (self->governor.overloaded && !self->has_warned)
    GST_ELEMENT_WARNING (self, CORE, CLOCK,
        ("The filters are too slow even at the lowest step. Use fewer of them, or a faster "
         "device."),
        (NULL));
  self->has_warned |= self->governor.overloaded;
  return TRUE;
}

/* Starts building the size that the governor wants, and goes over to it once that is done. */
static gboolean
follow_governor (GstCLAdapt *self, const Request *request, OclFrame *input, GError **error)
{
  Step before = self->governor.now;
  double wanted = self->governor.wanted.divisor;
  g_auto (Result) unused = { NULL };

  if (wanted != self->next_divisor || wanted == before.divisor)
    g_clear_pointer (&self->next_level, level_free);
  if (wanted == before.divisor)
    return TRUE;
  if (!self->next_level) {
    self->next_level = new_level (self, self->next_divisor = wanted);
    level_build (self->next_level, request->snapshots, input);
  }
  if (!level_is_built (self->next_level))
    return TRUE;
  level_free (self->level);
  self->level = g_steal_pointer (&self->next_level);
  ocl_context_trim (self->parent.runner.sharing.context);
  governor_take_size (&self->governor);
  announce_step (self, before);
  /* The last frame goes through again, so that a flow or a difference has its past at this size. */
  return !self->last_input || request->needs.depth == 0 ||
      level_run (self->level, request->snapshots, self->last_input, NULL, 1, &unused, error);
}

/* Sets the last result from @import, or clears it if the buffer can go on as it is. */
static gboolean
filter (GstCLAdapt *self, GstCLImport *import, gboolean clocked, GError **error)
{
  gint64 begun_us = g_get_monotonic_time ();
  g_autoptr (Request) request =
      filter_list_make_request (self->parent.running, import, &self->segment, error);
  guint frames = clocked ? self->skipped + 1 : 0;

  self->skipped = 0;
  result_clear (&self->last_result);
  if (!request)
    return FALSE;
  if (!request->needs.works && gst_cl_runner_can_pass (&self->parent.runner, import)) {
    forget_frames (self);
    return TRUE;
  }
  if (!gst_cl_import_fill (import, TRUE, error) ||
      !follow_governor (self, request, import->frame, error) ||
      !level_run (self->level, request->snapshots, import->frame,
          gst_cl_history_meta_get (import->buffer, import->frame), frames, &self->last_result,
          error))
    return FALSE;
  g_clear_pointer (&self->last_input, ocl_frame_unref);
  if (!clocked)
    return TRUE;
  self->last_input = ocl_frame_ref (import->frame);
  return note_time (self, begun_us, error);
}

/* A skipped frame repeats the last result, with its own times and metas, so the caps stay true. */
static GstBuffer *
process (GstCLAdapt *self, GstBuffer *input, GError **error)
{
  GstCLRunner *runner = &self->parent.runner;
  const Result *result = &self->last_result;
  gboolean clocked = is_clocked (self);
  g_auto (GstCLImport) import = { NULL };
  GstCLOutput output = { &import, &self->segment };

  if (!gst_cl_import_begin (&import, runner->sharing.context, &self->parent.info, input, error))
    return NULL;
  output.repeats = clocked && result->outcomes && self->last_input &&
      ocl_geometry_equal (
          ocl_frame_get_geometry (self->last_input), ocl_frame_get_geometry (import.frame)) &&
      skips (self, input);
  self->skipped += output.repeats;
  if (!output.repeats && !filter (self, &import, clocked, error))
    return NULL;
  if (!result->outcomes) {
    output.buffer = gst_buffer_ref (input);
    output.launched = TRUE;
  } else {
    output.count = result->outcomes->len;
    output.snapshots = (GstCLSnapshot **) result->snapshots->pdata;
    output.outcomes = &g_array_index (result->outcomes, OclOutcome, 0);
  }
  return gst_cl_runner_emit (runner, &output, error);
}

static GstFlowReturn
generate_output (GstBaseTransform *base, GstBuffer **output)
{
  GstCLAdapt *self = SELF (base);
  GstCLRunner *runner = &self->parent.runner;
  g_autoptr (GstBuffer) input = g_steal_pointer (&base->queued_buf);
  g_autoptr (OclClient) client = ocl_client_enter (&runner->client);
  g_autoptr (GError) error = NULL;

  /* The base class asks again after each push. */
  if (!input) {
    self->idle_since_us = g_get_monotonic_time ();
    return GST_FLOW_OK;
  }
  if (gst_cl_element_link_has_failed (runner->link))
    return GST_FLOW_ERROR;
  *output =
      gst_cl_buffer_is_empty_gap (input) ? gst_buffer_ref (input) : process (self, input, &error);
  return *output ? GST_FLOW_OK : gst_cl_runner_fail (runner, error);
}

/* Downstream may wait for the clock, so its time is not the filters'. */
static GstFlowReturn
push_from_window (GstPad *pad, GstBuffer *output)
{
  GstCLAdapt *self = SELF (GST_PAD_PARENT (pad));
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow;
  gint64 begun_us;

  if (self->is_timed && !wait_for_device (self, &error)) {
    gst_buffer_unref (output);
    return gst_cl_runner_fail (&self->parent.runner, error);
  }
  begun_us = g_get_monotonic_time ();
  flow = gst_pad_push (pad, output);
  self->downstream_us += g_get_monotonic_time () - begun_us;
  return flow;
}

/* An input's time is that of all the outputs that it brings, of which the first may be free. */
static GstFlowReturn
submit_timed (GstCLAdapt *self, gboolean is_discont, GstBuffer *input)
{
  gint64 begun_us = g_get_monotonic_time ();
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow;

  self->downstream_us = 0;
  self->is_timed = TRUE;
  flow = PARENT->submit_input_buffer (GST_BASE_TRANSFORM (self), is_discont, input);
  self->is_timed = FALSE;
  if (flow == GST_FLOW_OK && !note_time (self, begun_us + self->downstream_us, &error))
    return gst_cl_runner_fail (&self->parent.runner, error);
  return flow;
}

/* Filters with a window give their frames when they like, so there a skipped frame is dropped. */
static GstFlowReturn
submit_input_buffer (GstBaseTransform *base, gboolean is_discont, GstBuffer *input)
{
  GstCLAdapt *self = SELF (base);
  GstFlowReturn flow = GST_FLOW_OK;

  if (!gst_cl_inner_chain_is_open (&self->parent.inner) || !is_clocked (self))
    return PARENT->submit_input_buffer (base, is_discont, input);
  if (!self->starts_run && skips (self, input)) {
    self->skipped++;
    self->discont |= GST_BUFFER_IS_DISCONT (input);
    gst_buffer_unref (input);
  } else {
    if (self->discont) {
      input = gst_buffer_make_writable (input);
      GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_DISCONT);
    }
    self->skipped = 0;
    self->starts_run = self->discont = FALSE;
    flow = submit_timed (self, is_discont, input);
  }
  self->idle_since_us = g_get_monotonic_time ();
  return flow;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  if (id == GST_CL_PROP_DEVICE) {
    gst_cl_sharing_set_device (&SELF (object)->parent.runner.sharing, value);
    return;
  }
  GST_OBJECT_LOCK (object);
  SELF (object)->preference = g_value_get_enum (value);
  GST_OBJECT_UNLOCK (object);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  if (id != PROP_PREFER) {
    gst_cl_sharing_get_property (&SELF (object)->parent.runner.sharing, id, value);
    return;
  }
  GST_OBJECT_LOCK (object);
  g_value_set_enum (value, (gint) SELF (object)->preference);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_adapt_init (GstCLAdapt *self)
{
  self->parent.inner.push = push_from_window;
}

static void
gst_cl_adapt_class_init (GstCLAdaptClass *container_class)
{
  static const GEnumValue preferences[] = {
    { PREFER_BALANCED, "Both, in turn", "balanced" },
    { PREFER_RESOLUTION, "The resolution", "resolution" },
    { PREFER_RATE, "The rate", "rate" },
    { 0 },
  };
  GType type = g_enum_register_static ("GstCLAdaptPrefer", preferences);
  GstBaseTransformClass *klass = &container_class->parent;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  klass->start = start;
  klass->stop = stop;
  klass->set_caps = set_caps;
  klass->query = query;
  klass->sink_event = sink_event;
  klass->submit_input_buffer = submit_input_buffer;
  klass->generate_output = generate_output;

  gst_cl_sharing_install_properties (object_class);
  gst_type_mark_as_plugin_api (type, 0);
  g_object_class_install_property (object_class, PROP_PREFER,
      g_param_spec_enum ("prefer", "Prefer", "What gives way first", type, PREFER_BALANCED,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL real-time adapter",
      "Filter/Effect/Video", "Runs filters at a lower resolution or rate while they are too slow",
      "The gst-opencl authors");
}

gboolean
gst_cl_adapt_register (GstPlugin *plugin)
{
  return gst_element_register (plugin, "cladapt", GST_RANK_NONE, gst_cl_adapt_get_type ());
}
