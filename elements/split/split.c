/* clsplit and clswitch: their types, properties and children. They are not bins, since a bin gives
 * all its children one context. */
#include "split.h"

#include "elements/elements.h"

enum { PROP_FILTERS = 1, PROP_DEVICES, PROP_STATS, PROP_MODE };

/* What tells the two elements apart. */
typedef struct {
  const char *name, *type_name, *mode_type_name, *title, *summary;
  GEnumValue modes[4]; /* the default first */
  Mode first_mode;     /* that their 0 stands for */
} Kind;

static const Kind kinds[] = {
  { "clsplit", "GstCLSplit", "GstCLSplitMode", "OpenCL splitter",
      "Runs filters on several devices at once",
      { { 0, "What suits the filters, and the latency of a live stream", "auto" },
          { 1, "Each device takes some rows of every frame", "strips" },
          { 2, "The devices take whole frames in turn", "frames" } },
      MODE_SPLIT_AUTO },
  { "clswitch", "GstCLSwitch", "GstCLSwitchMode", "OpenCL switch",
      "Runs filters on the fastest of several devices",
      { { 0, "Time each device, and stay with the fastest", "auto" },
          { 1, "Go on timing each device in turn", "benchmark" },
          { 2, "Use the first of the devices that works", "forced" } },
      MODE_SWITCH_AUTO },
};

typedef struct {
  GstBaseTransformClass parent;
  const Kind *kind;
} GstCLDistributorClass;

#define SELF(object) ((GstCLDistributor *) (object))
#define KIND(object) (((GstCLDistributorClass *) G_OBJECT_GET_CLASS (object))->kind)

GType gst_cl_distributor_get_type (void);
static void child_proxy_init (gpointer interface, gpointer unused);

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (GstCLDistributor, gst_cl_distributor, GST_TYPE_BASE_TRANSFORM,
    G_IMPLEMENT_INTERFACE (GST_TYPE_CHILD_PROXY, child_proxy_init))

static GObject *
get_child_by_index (GstChildProxy *proxy, guint index)
{
  g_autoptr (FilterList) list = distributor_get_filter_list (SELF (proxy));

  if (!list || index >= list->filters->len)
    return NULL;
  return gst_object_ref (list->filters->pdata[index]);
}

static guint
get_children_count (GstChildProxy *proxy)
{
  g_autoptr (FilterList) list = distributor_get_filter_list (SELF (proxy));

  return list ? list->filters->len : 0;
}

static void
child_proxy_init (gpointer interface, gpointer unused)
{
  GstChildProxyInterface *proxy = interface;

  proxy->get_child_by_index = get_child_by_index;
  proxy->get_children_count = get_children_count;
}

static void
announce_children (GstCLDistributor *self, const FilterList *list,
    void (*announce) (GstChildProxy *, GObject *, const char *))
{
  for (guint i = 0; list && i < list->filters->len; i++)
    announce (
        GST_CHILD_PROXY (self), list->filters->pdata[i], GST_OBJECT_NAME (list->filters->pdata[i]));
}

/* Setting a property cannot fail, so an error in the description is kept for the start. */
static void
set_filters (GstCLDistributor *self, const char *description)
{
  GError *parse_error = NULL;
  g_autoptr (FilterList) list = filter_list_new (description, GST_OBJECT (self), &parse_error);
  g_autoptr (FilterList) old = NULL;

  GST_OBJECT_LOCK (self);
  g_free (self->description);
  g_clear_error (&self->parse_error);
  old = self->list;
  self->description = g_strdup (description);
  self->list = list ? filter_list_ref (list) : NULL;
  self->parse_error = parse_error;
  GST_OBJECT_UNLOCK (self);

  announce_children (self, old, gst_child_proxy_child_removed);
  if (old)
    filter_list_orphan (old);
  announce_children (self, list, gst_child_proxy_child_added);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstCLDistributor *self = SELF (object);

  if (id == PROP_FILTERS) {
    set_filters (self, g_value_get_string (value));
    return;
  }
  GST_OBJECT_LOCK (self);
  if (id == PROP_MODE) {
    self->mode = KIND (self)->first_mode + g_value_get_enum (value);
  } else {
    g_free (self->devices);
    self->devices = g_value_dup_string (value);
  }
  GST_OBJECT_UNLOCK (self);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstCLDistributor *self = SELF (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_FILTERS)
    g_value_set_string (value, self->description);
  else if (id == PROP_DEVICES)
    g_value_set_string (value, self->devices);
  else if (id == PROP_MODE)
    g_value_set_enum (value, (gint) (self->mode - KIND (self)->first_mode));
  else if (self->scheduler)
    g_value_take_boxed (value, scheduler_get_stats (self->scheduler));
  else
    g_value_set_boxed (value, self->last_stats);
  GST_OBJECT_UNLOCK (self);
}

static void
finalize (GObject *object)
{
  GstCLDistributor *self = SELF (object);

  if (self->list)
    filter_list_orphan (self->list);
  g_clear_pointer (&self->list, filter_list_unref);
  g_clear_error (&self->parse_error);
  gst_clear_structure (&self->last_stats);
  gst_cl_inner_chain_clear (&self->inner);
  g_free (self->description);
  g_free (self->devices);
  G_OBJECT_CLASS (gst_cl_distributor_parent_class)->finalize (object);
}

static void
gst_cl_distributor_init (GstCLDistributor *self)
{
  gst_cl_runner_init (&self->runner, self, self->parent.srcpad);
  gst_cl_inner_chain_init (&self->inner, self->parent.sinkpad, self->parent.srcpad);
  gst_base_transform_set_qos_enabled (&self->parent, TRUE);
}

static void
gst_cl_distributor_class_init (GstCLDistributorClass *klass)
{
  const GParamFlags setting =
      G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_cl_format_make_caps (GST_PAD_SINK);
  g_autoptr (GstCaps) src_caps = gst_cl_format_make_caps (GST_PAD_SRC);

  gst_type_mark_as_plugin_api (G_TYPE_FROM_CLASS (klass), 0);
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  distributor_init_streaming (&klass->parent);

  g_object_class_install_property (object_class, PROP_FILTERS,
      g_param_spec_string ("filters", "Filters",
          "The OpenCL filters to run, such as \"clgamma gamma=1.2 ! clsepia\"", NULL, setting));
  g_object_class_install_property (object_class, PROP_DEVICES,
      g_param_spec_string ("devices", "Devices",
          "auto (every GPU, else every CPU device), all, or devices between commas, as "
          "gst-cl-devices lists them",
          "auto", setting));
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "The mode in use, and each device's share of the work and time for a frame",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass),
      gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, src_caps));
}

static void
element_class_init (gpointer klass, gpointer data)
{
  const Kind *kind = data;
  GType modes = g_enum_register_static (kind->mode_type_name, kind->modes);

  ((GstCLDistributorClass *) klass)->kind = kind;
  G_OBJECT_CLASS (klass)->set_property = set_property;
  G_OBJECT_CLASS (klass)->get_property = get_property;
  gst_type_mark_as_plugin_api (modes, 0);
  g_object_class_install_property (klass, PROP_MODE,
      g_param_spec_enum ("mode", "Mode", "How the devices get their work", modes, 0,
          G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS |
              GST_PARAM_MUTABLE_PLAYING));
  gst_element_class_set_static_metadata (
      klass, kind->title, "Filter/Effect/Video", kind->summary, "The gst-opencl authors");
}

gboolean
gst_cl_split_register (GstPlugin *plugin)
{
  gboolean registered = TRUE;

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++) {
    const GTypeInfo info = {
      .class_size = sizeof (GstCLDistributorClass),
      .class_init = element_class_init,
      .class_data = &kinds[i],
      .instance_size = sizeof (GstCLDistributor),
    };

    registered &= gst_element_register (plugin, kinds[i].name, GST_RANK_NONE,
        g_type_register_static (gst_cl_distributor_get_type (), kinds[i].type_name, &info, 0));
  }
  return registered;
}
