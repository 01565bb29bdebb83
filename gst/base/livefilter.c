/* The base of filters that run a user's code. */
#include "livefilter.h"

#include "filter.h"

typedef struct {
  GstCLFilter parent;
  GstCLLive *live;
} GstCLLiveFilter;

typedef GstCLFilterClass GstCLLiveFilterClass;

#define LIVE(object) (((GstCLLiveFilter *) (object))->live)

GType gst_cl_live_filter_get_type (void);
G_DEFINE_ABSTRACT_TYPE_WITH_CODE (GstCLLiveFilter, gst_cl_live_filter, gst_cl_filter_get_type (),
    G_IMPLEMENT_INTERFACE (GST_TYPE_CHILD_PROXY, gst_cl_parameters_init_proxy))

static void
constructed (GObject *object)
{
  const GstCLLiveFilterInfo *info = (gconstpointer) GST_CL_FILTER_GET_INFO (object);

  G_OBJECT_CLASS (gst_cl_live_filter_parent_class)->constructed (object);
  LIVE (object) =
      gst_cl_live_new (GST_ELEMENT (object), info->language, GST_CL_FILTER (object)->settings);
}

static void
notify (GObject *object, GParamSpec *spec)
{
  if (LIVE (object))
    gst_cl_live_notify (LIVE (object), spec);
}

static void
dispose (GObject *object)
{
  if (LIVE (object))
    gst_cl_live_free (LIVE (object));
  LIVE (object) = NULL;
  G_OBJECT_CLASS (gst_cl_live_filter_parent_class)->dispose (object);
}

static gboolean
stop (GstBaseTransform *base)
{
  gst_cl_live_stop (LIVE (base));
  return GST_BASE_TRANSFORM_CLASS (gst_cl_live_filter_parent_class)->stop (base);
}

static gboolean
start (GstBaseTransform *base)
{
  g_autoptr (GError) error = NULL;

  if (!GST_BASE_TRANSFORM_CLASS (gst_cl_live_filter_parent_class)->start (base))
    return FALSE;
  if (gst_cl_live_start (LIVE (base), &error))
    return TRUE;
  gst_cl_element_link_fail (GST_CL_FILTER (base)->runner.link, error);
  stop (base);
  return FALSE;
}

static GstCLSnapshot *
take_snapshot (GstCLFilter *self, GstBuffer *buffer, GError **error)
{
  GstCLCodeSnapshot *take = gst_cl_live_take_snapshot (
      LIVE (self), GST_BUFFER_PTS (buffer), self->stream_time, &self->from.info, error);

  if (!take)
    return NULL;
  return gst_cl_snapshot_new (
      GST_CL_FILTER_GET_INFO (self), take, (GDestroyNotify) gst_cl_code_snapshot_free);
}

void
gst_cl_live_filter_describe (gconstpointer snapshot, OclChain *chain)
{
  gst_cl_code_snapshot_describe (snapshot, NULL, chain);
}

static void
gst_cl_live_filter_class_init (GstCLLiveFilterClass *klass)
{
  G_OBJECT_CLASS (klass)->constructed = constructed;
  G_OBJECT_CLASS (klass)->notify = notify;
  G_OBJECT_CLASS (klass)->dispose = dispose;
  GST_BASE_TRANSFORM_CLASS (klass)->start = start;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = stop;
  klass->take_snapshot = take_snapshot;
  gst_type_mark_as_plugin_api (G_TYPE_FROM_CLASS (klass), 0);
}

static void
gst_cl_live_filter_init (GstCLLiveFilter *self)
{
}

static void
element_class_init (gpointer klass, gpointer info)
{
  gst_cl_filter_class_set_info (klass, info);
}

gboolean
gst_cl_live_filter_register (
    GstPlugin *plugin, const char *type_name, const GstCLLiveFilterInfo *info)
{
  const GTypeInfo type_info = {
    .class_size = sizeof (GstCLLiveFilterClass),
    .class_init = element_class_init,
    .class_data = info,
    .instance_size = sizeof (GstCLLiveFilter),
  };

  return gst_element_register (plugin, info->filter.name, GST_RANK_NONE,
      g_type_register_static (gst_cl_live_filter_get_type (), type_name, &type_info, 0));
}
