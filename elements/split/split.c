/* clsplit and clswitch: their types and properties. */
#include "split.h"

#include "elements/elements.h"

enum { PROP_DEVICES = 1, PROP_STATS, PROP_MODE };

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
  ContainerClass parent;
  const Kind *kind;
} GstCLDistributorClass;

#define SELF(object) ((GstCLDistributor *) (object))
#define KIND(object) (((GstCLDistributorClass *) G_OBJECT_GET_CLASS (object))->kind)

GType gst_cl_distributor_get_type (void);

G_DEFINE_ABSTRACT_TYPE (GstCLDistributor, gst_cl_distributor, container_get_type ())

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstCLDistributor *self = SELF (object);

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
  if (id == PROP_DEVICES)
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

  gst_clear_structure (&self->last_stats);
  g_free (self->devices);
  G_OBJECT_CLASS (gst_cl_distributor_parent_class)->finalize (object);
}

static void
gst_cl_distributor_init (GstCLDistributor *self)
{
}

static void
gst_cl_distributor_class_init (GstCLDistributorClass *klass)
{
  const GParamFlags setting =
      G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  gst_type_mark_as_plugin_api (G_TYPE_FROM_CLASS (klass), 0);
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  distributor_init_streaming (&klass->parent);

  g_object_class_install_property (object_class, PROP_DEVICES,
      g_param_spec_string ("devices", "Devices",
          "auto (every GPU, else every CPU device), all, or devices between commas, as "
          "gst-cl-devices lists them",
          "auto", setting));
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "The mode in use, and each device's share of the work and time for a frame",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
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
