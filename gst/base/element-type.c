/* Makes an element type of a GstCLFilterInfo, on any base class whose instances have a runner. */
#include "element-type.h"

#include <gst/base/gstbasetransform.h>
#include <gst/base/gstaggregator.h>

static G_DEFINE_QUARK (gst_cl_filter_info, info);

const GstCLFilterInfo *
gst_cl_element_type_get_info (GType type)
{
  return g_type_get_qdata (type, info_quark ());
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstCLRunner *runner = gst_cl_runner_of (object);
  GstCLConfig *config = &runner->config;

  if (id == GST_CL_PROP_DEVICE) {
    gst_cl_sharing_set_device (&runner->sharing, value);
    return;
  }
  GST_OBJECT_LOCK (object);
  gst_cl_property_set (
      &config->info->properties[id - GST_CL_FIRST_FREE_PROP], config->settings, value);
  GST_OBJECT_UNLOCK (object);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstCLRunner *runner = gst_cl_runner_of (object);
  GstCLConfig *config = &runner->config;

  if (id < GST_CL_FIRST_FREE_PROP) {
    gst_cl_sharing_get_property (&runner->sharing, id, value);
    return;
  }
  GST_OBJECT_LOCK (object);
  gst_cl_property_get (
      &config->info->properties[id - GST_CL_FIRST_FREE_PROP], config->settings, value);
  GST_OBJECT_UNLOCK (object);
}

static void
notify (GObject *object, GParamSpec *spec)
{
  GstCLLive *live = gst_cl_runner_of (object)->config.live;
  GObjectClass *base_class = g_type_class_peek_parent (G_OBJECT_GET_CLASS (object));

  if (live)
    gst_cl_live_notify (live, spec);
  if (base_class->notify)
    base_class->notify (object, spec);
}

/* The class of GStreamer's that the base class derives from. */
static GObjectClass *
get_stock_class (GObject *object)
{
  return g_type_class_peek_parent (g_type_class_peek_parent (G_OBJECT_GET_CLASS (object)));
}

static void
dispose (GObject *object)
{
  g_clear_pointer (&gst_cl_runner_of (object)->config.live, gst_cl_live_free);
  get_stock_class (object)->dispose (object);
}

static void
finalize (GObject *object)
{
  GstCLRunner *runner = gst_cl_runner_of (object);

  gst_cl_sharing_clear (&runner->sharing);
  gst_cl_settings_free (runner->config.info->properties, runner->config.settings);
  get_stock_class (object)->finalize (object);
}

void
gst_cl_element_base_class_init (gpointer klass)
{
  G_OBJECT_CLASS (klass)->set_property = set_property;
  G_OBJECT_CLASS (klass)->get_property = get_property;
  gst_cl_sharing_install_properties (klass);
  gst_type_mark_as_plugin_api (G_TYPE_FROM_CLASS (klass), 0);
}

void
gst_cl_mixer_base_class_init (GstElementClass *klass, GType pad_type)
{
  g_autoptr (GstCaps) caps = gst_cl_format_make_caps (GST_PAD_SINK);
  g_autoptr (GstCaps) src_caps = gst_cl_format_make_caps (GST_PAD_SRC);

  gst_cl_element_base_class_init (klass);
  gst_element_class_add_pad_template (klass,
      gst_pad_template_new_with_gtype ("sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, caps, pad_type));
  gst_element_class_add_pad_template (klass,
      gst_pad_template_new_with_gtype (
          "src", GST_PAD_SRC, GST_PAD_ALWAYS, src_caps, GST_TYPE_AGGREGATOR_PAD));
}

gboolean
gst_cl_transform_post_message (GstElement *element, GstMessage *message)
{
  GstElementClass *stock_class = g_type_class_peek (GST_TYPE_BASE_TRANSFORM);
  g_autoptr (GError) warning = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING &&
      GST_PAD_IS_FLUSHING (GST_BASE_TRANSFORM_SRC_PAD (element)))
    gst_message_parse_warning (message, &warning, NULL);
  if (!warning || !g_str_equal (warning->message, "not negotiated"))
    return stock_class->post_message (element, message);
  gst_message_unref (message);
  return TRUE;
}

static void
class_init (gpointer klass, gpointer data)
{
  const GstCLFilterInfo *info = data;
  GObjectClass *object_class = klass;

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->notify = notify;
  object_class->dispose = dispose;
  object_class->finalize = finalize;
  gst_cl_properties_install (info->properties, klass, GST_CL_FIRST_FREE_PROP);
  gst_element_class_set_static_metadata (klass, info->title,
      info->klass ? info->klass : "Filter/Effect/Video", info->summary, "The gst-opencl authors");
  if (info->takes_overlays) {
    g_autoptr (GstCaps) caps = gst_cl_format_with_overlays (gst_cl_format_make_caps (GST_PAD_SINK));

    gst_element_class_add_pad_template (
        klass, gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  }
  if (info->transfer == GST_CL_TRANSFER_DOWNLOAD || gst_cl_filter_info_gives_data (info)) {
    g_autoptr (GstCaps) plain = gst_cl_filter_info_gives_data (info)
        ? gst_caps_from_string (info->converter->data_caps)
        : gst_cl_format_make_caps (GST_PAD_UNKNOWN);

    gst_element_class_add_pad_template (
        klass, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, plain));
  }
}

static void
instance_init (GTypeInstance *instance, gpointer klass)
{
  const GstCLFilterInfo *info = gst_cl_element_type_get_info (G_TYPE_FROM_CLASS (klass));

  gst_cl_config_init (&gst_cl_runner_of (instance)->config, GST_ELEMENT (instance), info);
  if (info->keeps_late_frames)
    gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (instance), FALSE);
}

gboolean
gst_cl_element_register (GstPlugin *plugin, GType base, const GstCLFilterInfo *info)
{
  g_autofree char *name =
      g_strdup_printf ("GstCL%c%s", g_ascii_toupper (info->name[2]), info->name + 3);
  GTypeQuery sizes;
  GType type;

  g_type_class_unref (g_type_class_ref (base)); /* the query needs the class */
  g_type_query (base, &sizes);
  type = g_type_register_static (base, name,
      &(GTypeInfo){ sizes.class_size, .class_init = class_init, .class_data = info,
          .instance_size = sizes.instance_size, .instance_init = instance_init },
      0);
  g_type_set_qdata (type, info_quark (), (gpointer) info);
  if (info->language && !info->language->max_data_bytes)
    g_type_add_interface_static (
        type, GST_TYPE_CHILD_PROXY, &(GInterfaceInfo){ gst_cl_parameters_init_proxy });
  if (info->get_interface)
    g_type_add_interface_static (type, info->get_interface (), &(GInterfaceInfo){ NULL });
  return gst_element_register (plugin, info->name, GST_RANK_NONE, type);
}
