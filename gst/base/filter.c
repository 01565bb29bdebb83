/* The filter base class: its life cycle and its negotiation. */
#include "filter.h"

#include "filter-stream.h"

#include "gst/memory/history-meta.h"

typedef GstBaseTransformClass GstCLFilterClass;

G_DEFINE_ABSTRACT_TYPE (GstCLFilter, gst_cl_filter, GST_TYPE_BASE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_filter_parent_class)
#define RUNNER(object) (&GST_CL_FILTER (object)->runner)

static gboolean
query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  return gst_cl_sharing_answer (&RUNNER (base)->sharing, query) ||
      PARENT_CLASS->query (base, direction, query);
}

static gboolean
start (GstBaseTransform *base)
{
  gst_cl_runner_start (RUNNER (base));
  return gst_cl_runner_open_device (RUNNER (base));
}

static gboolean
stop (GstBaseTransform *base)
{
  gst_cl_runner_stop (RUNNER (base));
  return TRUE;
}

static GstCaps *
transform_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) result =
      gst_cl_config_transform_caps (&RUNNER (base)->config, direction, caps);

  if (direction == GST_PAD_SRC && RUNNER (base)->config.info->takes_overlays)
    result = gst_cl_format_with_overlays (result);
  return filter ? gst_caps_intersect_full (filter, result, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&result);
}

static GstCaps *
fixate_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  GstCLConfig *config = &RUNNER (base)->config;
  g_autoptr (GstCaps) candidates = other;
  GstCaps *chosen = config->info->converter && !gst_caps_is_empty (candidates)
      ? gst_cl_config_choose_caps (config, direction, caps, candidates)
      : PARENT_CLASS->fixate_caps (base, direction, caps, g_steal_pointer (&candidates));

  return direction == GST_PAD_SINK ? gst_cl_export_choose_memory (base->srcpad, chosen) : chosen;
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *in_caps, GstCaps *out_caps)
{
  GstCLFilter *self = GST_CL_FILTER (base);
  gboolean gives_data = gst_cl_filter_info_gives_data (self->runner.config.info);
  GstVideoInfo info;

  if (!gst_cl_runner_read_caps (&self->runner, in_caps, &info) ||
      (!gives_data && !gst_cl_runner_read_caps (&self->runner, out_caps, &info)))
    return FALSE;
  gst_cl_config_set_caps (&self->runner.config, in_caps, out_caps);
  return gives_data ? gst_cl_runner_set_data_output (&self->runner, &self->runner.config.to)
                    : gst_cl_runner_set_output (&self->runner, out_caps, FALSE);
}

static gboolean
decide_allocation (GstBaseTransform *base, GstQuery *query)
{
  return gst_cl_runner_decide_allocation (RUNNER (base), query);
}

static gboolean
propose_allocation (GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
  if (RUNNER (base)->config.info->takes_overlays)
    gst_query_add_allocation_meta (query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL);
  return gst_cl_runner_propose_allocation (RUNNER (base), query);
}

/* Without this, the pipeline would only say that it is not negotiated. */
static gboolean
check_input (GstCLRunner *runner, GstCaps *caps)
{
  g_autoptr (GError) error = NULL;

  if (caps && !gst_cl_config_check_input (&runner->config, caps, &error))
    gst_cl_runner_fail (runner, error);
  return !error;
}

void
gst_cl_resend_orientation (GstBaseTransform *base)
{
  GstEvent *event;

  for (guint i = 0; (event = gst_pad_get_sticky_event (base->sinkpad, GST_EVENT_TAG, i)); i++) {
    GstTagList *tags;

    gst_event_parse_tag (event, &tags);
    if (gst_tag_list_get_tag_size (tags, GST_TAG_IMAGE_ORIENTATION) > 0)
      GST_BASE_TRANSFORM_GET_CLASS (base)->sink_event (base, event);
    else
      gst_event_unref (event);
  }
}

static GstFlowReturn
submit_input_buffer (GstBaseTransform *base, gboolean is_discont, GstBuffer *input)
{
  if (gst_cl_config_sync (&RUNNER (base)->config, GST_BUFFER_PTS (input), &base->segment)) {
    if (!check_input (RUNNER (base), RUNNER (base)->config.from.caps)) {
      gst_buffer_unref (input);
      return GST_FLOW_ERROR;
    }
    gst_cl_resend_orientation (base);
    gst_base_transform_reconfigure_src (base);
  }
  return PARENT_CLASS->submit_input_buffer (base, is_discont, input);
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCLFilter *self = GST_CL_FILTER (base);
  GstCaps *caps = NULL;

  if (gst_cl_event_breaks_history (event, &base->segment))
    ocl_chain_forget (self->runner.chain);
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    gst_event_parse_caps (event, &caps);
  if (!check_input (&self->runner, caps) ||
      ((GST_EVENT_TYPE (event) == GST_EVENT_EOS ||
           GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT_DONE) &&
          !gst_cl_runner_finish (&self->runner))) {
    gst_event_unref (event);
    return FALSE;
  }
  return PARENT_CLASS->sink_event (base, gst_cl_config_handle_event (&self->runner.config, event));
}

static GstFlowReturn
generate_output (GstBaseTransform *base, GstBuffer **output)
{
  GstCLFilter *self = GST_CL_FILTER (base);
  g_autoptr (GstBuffer) input = g_steal_pointer (&base->queued_buf);
  g_autoptr (GError) error = NULL;

  if (!input)
    return GST_FLOW_OK;
  if (gst_cl_element_link_has_failed (self->runner.link))
    return GST_FLOW_ERROR;
  *output = gst_cl_filter_process (&self->runner, input, &base->segment, &error);
  return *output ? GST_FLOW_OK : gst_cl_runner_fail (&self->runner, error);
}

/* Only generate_output runs, but GstBaseTransform takes a class without this for passthrough. */
static GstFlowReturn
transform (GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
  g_return_val_if_reached (GST_FLOW_ERROR);
}

static void
gst_cl_filter_class_init (GstCLFilterClass *klass)
{
  GstBaseTransformClass *base_class = klass;
  g_autoptr (GstCaps) caps = gst_cl_format_make_caps (GST_PAD_SINK);
  g_autoptr (GstCaps) src_caps = gst_cl_format_make_caps (GST_PAD_SRC);

  gst_cl_element_base_class_init (klass);
  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass),
      gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, src_caps));

  GST_ELEMENT_CLASS (klass)->post_message = gst_cl_transform_post_message;
  base_class->start = start;
  base_class->stop = stop;
  base_class->query = query;
  base_class->sink_event = sink_event;
  base_class->transform_caps = transform_caps;
  base_class->fixate_caps = fixate_caps;
  base_class->set_caps = set_caps;
  base_class->decide_allocation = decide_allocation;
  base_class->propose_allocation = propose_allocation;
  base_class->submit_input_buffer = submit_input_buffer;
  base_class->generate_output = generate_output;
  base_class->transform = transform;
}

static void
gst_cl_filter_init (GstCLFilter *self)
{
  gst_cl_runner_init (&self->runner, self, self->parent.srcpad);
  self->runner.fuses_input = TRUE;
  gst_base_transform_set_qos_enabled (&self->parent, TRUE);
}
