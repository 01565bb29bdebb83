/* clcombine: arithmetic and logic between several streams, pixel by pixel. */
#include "elements.h"

#include "gst/aggregator.h"

#include "combine.cl.h"

typedef struct {
  int operation;
} Settings;

typedef struct {
  GstCLAggregator parent;
  Settings settings; /* under the object lock */
} GstCLCombine;

typedef GstCLAggregatorClass GstCLCombineClass;

G_DEFINE_TYPE (GstCLCombine, gst_cl_combine, gst_cl_aggregator_get_type ())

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
  { NULL },
};

static void
describe (GstCLAggregator *base, OclChain *chain, const GPtrArray *inputs, GstClockTime time)
{
  guint present = 0;
  Settings settings;

  GST_OBJECT_LOCK (base);
  settings = ((GstCLCombine *) base)->settings;
  GST_OBJECT_UNLOCK (base);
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
  gst_cl_property_set (&properties[id - 1], &((GstCLCombine *) object)->settings, value);
  GST_OBJECT_UNLOCK (object);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GST_OBJECT_LOCK (object);
  gst_cl_property_get (&properties[id - 1], &((GstCLCombine *) object)->settings, value);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_combine_class_init (GstCLCombineClass *klass)
{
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
}
