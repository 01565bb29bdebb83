/* The filter base class: its properties, its life cycle and its negotiation. */
#include "filter-private.h"

#include "format.h"
#include "pool.h"

#define GST_CAT_DEFAULT gst_cl_debug

G_DEFINE_ABSTRACT_TYPE (GstCLFilter, gst_cl_filter, GST_TYPE_BASE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_filter_parent_class)

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstCLFilter *self = GST_CL_FILTER (object);

  if (id == GST_CL_PROP_DEVICE) {
    gst_cl_sharing_set_device (&self->sharing, value);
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
    gst_cl_sharing_get_property (&self->sharing, id, value);
    return;
  }
  GST_OBJECT_LOCK (self);
  gst_cl_property_get (&GST_CL_FILTER_GET_INFO (self)->properties[id - GST_CL_FIRST_FREE_PROP],
      self->settings, value);
  GST_OBJECT_UNLOCK (self);
}

static void
finalize (GObject *object)
{
  GstCLFilter *self = GST_CL_FILTER (object);

  gst_cl_sharing_clear (&self->sharing);
  g_free (self->settings);
  G_OBJECT_CLASS (PARENT_CLASS)->finalize (object);
}

static void
set_context (GstElement *element, GstContext *context)
{
  gst_cl_sharing_offer (&GST_CL_FILTER (element)->sharing, context);
  GST_ELEMENT_CLASS (PARENT_CLASS)->set_context (element, context);
}

static gboolean
query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  return gst_cl_sharing_answer (&GST_CL_FILTER (base)->sharing, query) ||
      PARENT_CLASS->query (base, direction, query);
}

static void
drop_pool (GstCLFilter *self)
{
  if (self->pool)
    gst_buffer_pool_set_active (self->pool, FALSE);
  gst_clear_object (&self->pool);
}

static gboolean
stop (GstBaseTransform *base)
{
  GstCLFilter *self = GST_CL_FILTER (base);

  drop_pool (self);
  gst_cl_filter_drop_plan (self);
  gst_clear_caps (&self->from.caps);
  gst_clear_caps (&self->to.caps);
  for (guint i = 0; i < GST_CL_FRAMES_IN_FLIGHT; i++)
    g_clear_pointer (&self->in_flight[i], ocl_event_unref);
  g_clear_pointer (&self->chain, ocl_chain_free);
  g_clear_pointer (&self->origin, gst_cl_origin_close);
  gst_cl_sharing_close (&self->sharing);
  return TRUE;
}

static gboolean
start (GstBaseTransform *base)
{
  GstCLFilter *self = GST_CL_FILTER (base);
  g_autoptr (GError) error = NULL;

  self->origin = gst_cl_origin_new (GST_ELEMENT (self));
  self->chain = ocl_chain_new ();
  if (gst_cl_sharing_open (&self->sharing, &error))
    return TRUE;
  gst_cl_origin_fail (self->origin, error);
  stop (base);
  return FALSE;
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
read_caps (GstCLFilter *self, GstCaps *caps, GstCLSide *side, GError **error)
{
  GstVideoInfo *info = &side->info;
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  OclGeometry geometry = { .size_bytes = 0 };

  gst_caps_replace (&side->caps, caps);
  gst_video_info_init (info);
  if (gst_video_info_from_caps (info, caps)) {
    geometry = gst_cl_format_get_geometry (info, FALSE);
    if (!ocl_frame_check_size (self->sharing.context, &geometry, error))
      return FALSE;
    if (info->interlace_mode != GST_VIDEO_INTERLACE_MODE_FIELDS &&
        info->interlace_mode != GST_VIDEO_INTERLACE_MODE_ALTERNATE)
      return TRUE;
  } else if (gst_structure_get (fields, "width", G_TYPE_INT, &geometry.width, "height", G_TYPE_INT,
                 &geometry.height, NULL) &&
      info->finfo) {
    /* GStreamer gives no layout for a frame of 4 GiB or more. */
    for (guint c = 0; c < info->finfo->n_components; c++)
      geometry.size_bytes +=
          (guint64) geometry.width * geometry.height * (info->finfo->depth[c] > 8 ? 2 : 1) >>
          (info->finfo->w_sub[c] + info->finfo->h_sub[c]);
    if (!ocl_frame_check_size (self->sharing.context, &geometry, error))
      return FALSE;
  }
  g_autofree char *text = gst_caps_to_string (caps);
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
      "These caps do not describe whole frames: %s. Give a format, a width and a height, and put "
      "deinterlace or interlace before separate fields.",
      text);
  return FALSE;
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *in_caps, GstCaps *out_caps)
{
  GstCLFilter *self = GST_CL_FILTER (base);
  g_autoptr (GError) error = NULL;

  drop_pool (self);
  gst_cl_filter_drop_plan (self);
  if (!read_caps (self, in_caps, &self->from, &error) ||
      !read_caps (self, out_caps, &self->to, &error)) {
    gst_cl_origin_fail (self->origin, error);
    return FALSE;
  }
  self->promises_cl_memory =
      gst_caps_features_contains (gst_caps_get_features (out_caps, 0), GST_CAPS_FEATURE_MEMORY_CL);
  self->pool = gst_cl_buffer_pool_new (self->sharing.context, self->origin, out_caps);
  return self->pool && gst_buffer_pool_set_active (self->pool, TRUE);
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
  GstCLFilter *self = GST_CL_FILTER (base);
  g_autoptr (GstBufferPool) pool = NULL;
  gboolean wants_pool;
  GstVideoInfo info;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, &wants_pool);
  if (!self->origin || !caps || !gst_video_info_from_caps (&info, caps))
    return FALSE;
  if (wants_pool)
    pool = gst_cl_buffer_pool_new (self->sharing.context, self->origin, caps);
  gst_query_add_allocation_pool (query, pool, info.size, 0, 0);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCLFilter *self = GST_CL_FILTER (base);
  g_autoptr (GError) error = NULL;

  /* The last frames may yet fail, and a stream must not end well if they do. */
  if ((GST_EVENT_TYPE (event) == GST_EVENT_EOS ||
          GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT_DONE) &&
      !ocl_events_finish (self->sharing.context, &error)) {
    gst_cl_origin_fail (self->origin, error);
    gst_event_unref (event);
    return FALSE;
  }
  return PARENT_CLASS->sink_event (base, event);
}

static void
before_transform (GstBaseTransform *base, GstBuffer *buffer)
{
  GstClockTime time =
      gst_segment_to_stream_time (&base->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));

  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT (base), time);
}

static GstFlowReturn
generate_output (GstBaseTransform *base, GstBuffer **output)
{
  GstCLFilter *self = GST_CL_FILTER (base);
  g_autoptr (GstBuffer) input = g_steal_pointer (&base->queued_buf);
  g_autoptr (GError) error = NULL;

  if (!input)
    return GST_FLOW_OK;
  if (gst_cl_origin_has_failed (self->origin))
    return GST_FLOW_ERROR;
  *output = gst_cl_filter_process (self, input, &error);
  if (*output)
    return GST_FLOW_OK;
  gst_cl_origin_fail (self->origin, error);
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

  GST_DEBUG_CATEGORY_INIT (gst_cl_debug, "opencl", 0, "OpenCL filters");
  gst_type_mark_as_plugin_api (G_TYPE_FROM_CLASS (klass), 0);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  gst_cl_sharing_install_properties (object_class);
  GST_ELEMENT_CLASS (klass)->set_context = set_context;

  base_class->start = start;
  base_class->stop = stop;
  base_class->query = query;
  base_class->sink_event = sink_event;
  base_class->transform_caps = transform_caps;
  base_class->fixate_caps = fixate_caps;
  base_class->set_caps = set_caps;
  base_class->decide_allocation = decide_allocation;
  base_class->propose_allocation = propose_allocation;
  base_class->before_transform = before_transform;
  base_class->generate_output = generate_output;
  base_class->transform = transform;
}

static void
gst_cl_filter_init (GstCLFilter *self)
{
  self->sharing.element = GST_ELEMENT (self);
}

static void
add_pad_template (
    GstElementClass *klass, const char *name, GstPadDirection direction, gboolean with_feature)
{
  g_autoptr (GstCaps) caps = gst_cl_format_make_caps (with_feature);

  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (name, direction, GST_PAD_ALWAYS, caps));
}

static void
element_class_init (gpointer klass, gpointer data)
{
  const GstCLFilterInfo *info = data;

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
element_init (GTypeInstance *instance, gpointer klass)
{
  const GstCLFilterInfo *info = ((GstCLFilterClass *) klass)->info;
  GstCLFilter *self = (GstCLFilter *) instance;

  self->settings = g_malloc0 (info->settings_size);
  gst_cl_properties_set_defaults (info->properties, self->settings);
}

gboolean
gst_cl_filter_register (GstPlugin *plugin, const GstCLFilterInfo *info)
{
  const GTypeInfo type_info = {
    .class_size = sizeof (GstCLFilterClass),
    .class_init = element_class_init,
    .class_data = info,
    .instance_size = sizeof (GstCLFilter),
    .instance_init = element_init,
  };
  /* "clgamma" has the type GstCLGamma. */
  g_autofree char *name =
      g_strdup_printf ("GstCL%c%s", g_ascii_toupper (info->name[2]), info->name + 3);

  return gst_element_register (plugin, info->name, GST_RANK_NONE,
      g_type_register_static (gst_cl_filter_get_type (), name, &type_info, 0));
}
