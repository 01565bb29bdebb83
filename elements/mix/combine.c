/* clcombine: arithmetic and logic between several streams, pixel by pixel. */
#include "elements/elements.h"

#include "gst/base/aggregator.h"
#include "gst/snippet/snippet.h"

#include "combine.cl.h"

typedef struct {
  SnippetSettings snippet;
  int operation;
} Settings;

typedef struct {
  GstCLAggregator parent;
  Settings *settings; /* under the object lock */
  GstCLLive *live;
} GstCLCombine;

typedef GstCLAggregatorClass GstCLCombineClass;

G_DEFINE_TYPE_WITH_CODE (GstCLCombine, gst_cl_combine, gst_cl_aggregator_get_type (),
    G_IMPLEMENT_INTERFACE (GST_TYPE_CHILD_PROXY, gst_cl_parameters_init_proxy))

/* The values are those of combine.cl. */
static const GEnumValue operations[] = {
  { 0, "a + b", "add" },
  { 1, "a - b", "subtract" },
  { 2, "The distance between a and b", "absdiff" },
  { 3, "a times b, where white is 1", "multiply" },
  { 4, "a over b, where white is 1; 0 where b is 0", "divide" },
  { 5, "The lesser", "min" },
  { 6, "The greater", "max" },
  { 7, "Bitwise and", "and" },
  { 8, "Bitwise or", "or" },
  { 9, "Bitwise exclusive or", "xor" },
  { 10, "White where a > b, else black", "greater" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "operation", "Applied to the first two inputs, then to that result and the next",
      GST_CL_ENUM (Settings, operation, operations) },
  SNIPPET_PROPERTIES,
  { NULL },
};

static const GstCLLanguage language = { properties, sizeof (Settings), snippet_compile,
  snippet_clear, snippet_describe };

static void
describe_snippet (GstCLCombine *self, OclChain *chain, const GPtrArray *inputs, GstClockTime time)
{
  const GstSegment *segment = &GST_AGGREGATOR_PAD (self->parent.parent.srcpad)->segment;
  g_autoptr (GPtrArray) others = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_frame_unref);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstCLCodeSnapshot) take = gst_cl_live_take_snapshot (self->live, time,
      gst_segment_to_stream_time (segment, GST_FORMAT_TIME, time), &self->parent.info, &error);

  /* An input keeps its number while it, or an earlier one, has no frame yet. */
  for (guint i = 1; i < inputs->len; i++)
    g_ptr_array_add (
        others, ocl_frame_ref (inputs->pdata[i] ? inputs->pdata[i] : ocl_chain_get_frame (chain)));
  if (take)
    gst_cl_code_snapshot_describe (take, others, chain);
  else
    ocl_chain_fail (chain, error->code, "%s", error->message);
}

static void
describe (GstCLAggregator *base, OclChain *chain, const GPtrArray *inputs, GstClockTime time)
{
  GstCLCombine *self = (GstCLCombine *) base;
  guint present = 0;
  Settings settings;

  GST_OBJECT_LOCK (base);
  settings = *self->settings;
  GST_OBJECT_UNLOCK (base);
  if (settings.snippet.live.source || settings.snippet.live.location) {
    describe_snippet (self, chain, inputs, time);
    return;
  }
  for (guint i = 0; i < inputs->len; i++) {
    OclStage stage = {
      .kind = OCL_STAGE_BLOCK,
      .source = combine_cl,
      .function = "combine",
      .args = { ocl_from (), ocl_frame (inputs->pdata[i]), ocl_int (settings.operation) },
    };

    /* The chain starts at the first. */
    if (inputs->pdata[i] && present++ > 0)
      ocl_chain_add (chain, &stage);
  }
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GST_OBJECT_LOCK (object);
  gst_cl_property_set (&properties[id - 1], ((GstCLCombine *) object)->settings, value);
  GST_OBJECT_UNLOCK (object);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GST_OBJECT_LOCK (object);
  gst_cl_property_get (&properties[id - 1], ((GstCLCombine *) object)->settings, value);
  GST_OBJECT_UNLOCK (object);
}

static void
notify (GObject *object, GParamSpec *spec)
{
  if (!g_str_equal (spec->name, "operation"))
    gst_cl_live_notify (((GstCLCombine *) object)->live, spec);
}

static void
dispose (GObject *object)
{
  g_clear_pointer (&((GstCLCombine *) object)->live, gst_cl_live_free);
  G_OBJECT_CLASS (gst_cl_combine_parent_class)->dispose (object);
}

static void
finalize (GObject *object)
{
  gst_cl_settings_free (properties, ((GstCLCombine *) object)->settings);
  G_OBJECT_CLASS (gst_cl_combine_parent_class)->finalize (object);
}

static gboolean
stop (GstAggregator *base)
{
  gst_cl_live_stop (((GstCLCombine *) base)->live);
  return GST_AGGREGATOR_CLASS (gst_cl_combine_parent_class)->stop (base);
}

static void
gst_cl_combine_class_init (GstCLCombineClass *klass)
{
  G_OBJECT_CLASS (klass)->notify = notify;
  G_OBJECT_CLASS (klass)->dispose = dispose;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_AGGREGATOR_CLASS (klass)->stop = stop;
  G_OBJECT_CLASS (klass)->set_property = set_property;
  G_OBJECT_CLASS (klass)->get_property = get_property;
  gst_cl_properties_install (properties, G_OBJECT_CLASS (klass), 1);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL combiner",
      "Filter/Editor/Video/Compositor", "Combines pictures, pixel by pixel",
      "The gst-opencl authors");
  klass->describe = describe;
}

static void
gst_cl_combine_init (GstCLCombine *self)
{
  self->settings = gst_cl_settings_new (properties, sizeof (Settings));
  self->live = gst_cl_live_new (GST_ELEMENT (self), &language, self->settings);
}
