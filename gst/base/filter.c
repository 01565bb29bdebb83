/* The filter base class: its properties, its life cycle and its negotiation. */
#include "filter.h"

#include "gst/memory/format.h"
#include "gst/memory/history-meta.h"

#define GST_CAT_DEFAULT gst_cl_debug

G_DEFINE_ABSTRACT_TYPE (GstCLFilter, gst_cl_filter, GST_TYPE_BASE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_filter_parent_class)

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstCLFilter *self = GST_CL_FILTER (object);

  if (id == GST_CL_PROP_DEVICE) {
    gst_cl_sharing_set_device (&self->runner.sharing, value);
    return;
  }
  GST_OBJECT_LOCK (self);
  gst_cl_property_set (&GST_CL_FILTER_GET_INFO (self)->properties[id - GST_CL_FIRST_FREE_PROP],
      self->settings, value);
  GST_OBJECT_UNLOCK (self);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstCLFilter *self = GST_CL_FILTER (object);

  if (id < GST_CL_FIRST_FREE_PROP) {
    gst_cl_sharing_get_property (&self->runner.sharing, id, value);
    return;
  }
  GST_OBJECT_LOCK (self);
  gst_cl_property_get (&GST_CL_FILTER_GET_INFO (self)->properties[id - GST_CL_FIRST_FREE_PROP],
      self->settings, value);
  GST_OBJECT_UNLOCK (self);
}

static void
constructed (GObject *object)
{
  const GstCLFilterInfo *info = GST_CL_FILTER_GET_INFO (object);

  GST_CL_FILTER (object)->settings = gst_cl_settings_new (info->properties, info->settings_size);
  G_OBJECT_CLASS (PARENT_CLASS)->constructed (object);
}

static void
finalize (GObject *object)
{
  GstCLFilter *self = GST_CL_FILTER (object);

  gst_cl_sharing_clear (&self->runner.sharing);
  gst_cl_settings_free (GST_CL_FILTER_GET_INFO (self)->properties, self->settings);
  G_OBJECT_CLASS (PARENT_CLASS)->finalize (object);
}

static gboolean
query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  return gst_cl_sharing_answer (&GST_CL_FILTER (base)->runner.sharing, query) ||
      PARENT_CLASS->query (base, direction, query);
}

static gboolean
start (GstBaseTransform *base)
{
  GstCLFilter *self = GST_CL_FILTER (base);

  if (!gst_cl_runner_start (&self->runner))
    return FALSE;
  self->chain = ocl_chain_new ();
  return TRUE;
}

static gboolean
stop (GstBaseTransform *base)
{
  GstCLFilter *self = GST_CL_FILTER (base);

  gst_cl_filter_set_sides (self, NULL, NULL);
  g_clear_pointer (&self->chain, ocl_chain_free);
  gst_cl_runner_stop (&self->runner);
  return TRUE;
}

static GstCaps *
transform_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  const GstCLConverter *converter = GST_CL_FILTER_GET_INFO (base)->converter;
  g_autoptr (GstCaps) other = converter ? converter->widen (caps) : gst_caps_ref (caps);
  g_autoptr (GstCaps) result = gst_cl_format_in_any_memory (other);

  return filter ? gst_caps_intersect_full (filter, result, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&result);
}

static GstCaps *
fixate_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  const GstCLConverter *converter = GST_CL_FILTER_GET_INFO (base)->converter;
  g_autoptr (GstCaps) candidates = other;

  if (converter && !gst_caps_is_empty (candidates))
    return converter->choose (caps, candidates);
  return PARENT_CLASS->fixate_caps (base, direction, caps, g_steal_pointer (&candidates));
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *in_caps, GstCaps *out_caps)
{
  GstCLFilter *self = GST_CL_FILTER (base);
  GstVideoInfo info;

  if (!gst_cl_runner_read_caps (&self->runner, in_caps, &info) ||
      !gst_cl_runner_read_caps (&self->runner, out_caps, &info))
    return FALSE;
  gst_cl_filter_set_sides (self, in_caps, out_caps);
  self->promises_cl_memory =
      gst_caps_features_contains (gst_caps_get_features (out_caps, 0), GST_CL_CAPS_FEATURE_MEMORY);
  return gst_cl_runner_set_output (&self->runner, out_caps);
}

/* Results are always in our memory, so downstream's pools are of no use. */
static gboolean
decide_allocation (GstBaseTransform *base, GstQuery *query)
{
  GST_CL_FILTER (base)->peer_reads_video_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  return TRUE;
}

static gboolean
propose_allocation (GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
  return gst_cl_runner_propose_allocation (&GST_CL_FILTER (base)->runner, query);
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCLFilter *self = GST_CL_FILTER (base);

  if (gst_cl_event_breaks_history (event, &base->segment))
    ocl_chain_forget (self->chain);
  if ((GST_EVENT_TYPE (event) == GST_EVENT_EOS ||
          GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT_DONE) &&
      !gst_cl_runner_finish (&self->runner)) {
    gst_event_unref (event);
    return FALSE;
  }
  return PARENT_CLASS->sink_event (base, event);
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
  *output = gst_cl_filter_process (self, input, &error);
  if (*output)
    return GST_FLOW_OK;
  gst_cl_element_link_fail (self->runner.link, error);
  return GST_FLOW_ERROR;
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
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);

  gst_cl_debug_init ();
  gst_type_mark_as_plugin_api (G_TYPE_FROM_CLASS (klass), 0);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->constructed = constructed;
  object_class->finalize = finalize;
  gst_cl_sharing_install_properties (object_class);

  klass->take_snapshot = gst_cl_filter_snapshot_settings;

  base_class->start = start;
  base_class->stop = stop;
  base_class->query = query;
  base_class->sink_event = sink_event;
  base_class->transform_caps = transform_caps;
  base_class->fixate_caps = fixate_caps;
  base_class->set_caps = set_caps;
  base_class->decide_allocation = decide_allocation;
  base_class->propose_allocation = propose_allocation;
  base_class->generate_output = generate_output;
  base_class->transform = transform;
}

static void
gst_cl_filter_init (GstCLFilter *self)
{
  self->runner.sharing.element = GST_ELEMENT (self);
}

static void
add_pad_template (
    GstElementClass *klass, const char *name, GstPadDirection direction, gboolean with_feature)
{
  g_autoptr (GstCaps) caps = gst_cl_format_make_caps (with_feature);

  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (name, direction, GST_PAD_ALWAYS, caps));
}

void
gst_cl_filter_class_set_info (gpointer klass, const GstCLFilterInfo *info)
{
  ((GstCLFilterClass *) klass)->info = info;
  G_OBJECT_CLASS (klass)->set_property = set_property;
  G_OBJECT_CLASS (klass)->get_property = get_property;
  gst_cl_properties_install (info->properties, klass, GST_CL_FIRST_FREE_PROP);
  add_pad_template (klass, "sink", GST_PAD_SINK, TRUE);
  add_pad_template (klass, "src", GST_PAD_SRC, info->transfer != GST_CL_TRANSFER_DOWNLOAD);
  gst_element_class_set_static_metadata (klass, info->title,
      info->klass ? info->klass : "Filter/Effect/Video", info->summary, "The gst-opencl authors");
}

static void
element_class_init (gpointer klass, gpointer info)
{
  gst_cl_filter_class_set_info (klass, info);
}

gboolean
gst_cl_filter_register (GstPlugin *plugin, const GstCLFilterInfo *info)
{
  const GTypeInfo type_info = {
    .class_size = sizeof (GstCLFilterClass),
    .class_init = element_class_init,
    .class_data = info,
    .instance_size = sizeof (GstCLFilter),
  };
  /* "clgamma" has the type GstCLGamma. */
  g_autofree char *name =
      g_strdup_printf ("GstCL%c%s", g_ascii_toupper (info->name[2]), info->name + 3);

  return gst_element_register (plugin, info->name, GST_RANK_NONE,
      g_type_register_static (gst_cl_filter_get_type (), name, &type_info, 0));
}
