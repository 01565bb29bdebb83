/* clfloenc: turns each frame's flow meta into a Middlebury .flo file. */
#include "floenc.h"

#include <gst/opencl/opencl.h>
#include "gst/memory/history-meta.h"
#include "gst/memory/import.h"

#include <gst/base/gstbasetransform.h>
#include <string.h>

#define FLO_MEDIA_TYPE "application/x-flo"

enum { PROP_SKIP_FIRST = 1, HEADER_BYTES = 12 };

G_DECLARE_FINAL_TYPE (GstCLFloEnc, gst_cl_flo_enc, GST_CL, FLO_ENC, GstBaseTransform)

struct _GstCLFloEnc {
  GstBaseTransform parent;
  gint skip_first; /* atomic */
  gboolean is_first;
};

G_DEFINE_TYPE (GstCLFloEnc, gst_cl_flo_enc, GST_TYPE_BASE_TRANSFORM)

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS ("video/x-raw; video/x-raw(ANY)"));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (FLO_MEDIA_TYPE));

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  g_atomic_int_set (&GST_CL_FLO_ENC (object)->skip_first, g_value_get_boolean (value));
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_boolean (value, g_atomic_int_get (&GST_CL_FLO_ENC (object)->skip_first));
}

static GstCaps *
transform_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) other = gst_caps_is_empty (caps)
      ? gst_caps_new_empty ()
      : gst_static_pad_template_get_caps (
            direction == GST_PAD_SINK ? &src_template : &sink_template);

  return filter ? gst_caps_intersect_full (filter, other, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&other);
}

static gboolean
decide_allocation (GstBaseTransform *base, GstQuery *query)
{
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  return TRUE;
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  if (gst_cl_event_breaks_history (event, &base->segment))
    GST_CL_FLO_ENC (base)->is_first = TRUE;
  return GST_BASE_TRANSFORM_CLASS (gst_cl_flo_enc_parent_class)->sink_event (base, event);
}

/* The output shares the vectors' memory, so the wait for the device happens in downstream's map. */
static GstBuffer *
make_file (GstBuffer *vectors, guint width, guint height)
{
  guint8 header[HEADER_BYTES] = { 'P', 'I', 'E', 'H' };

  GST_WRITE_UINT32_LE (header + 4, width);
  GST_WRITE_UINT32_LE (header + 8, height);
  /* The error is dropped here, since the map will fail the same way and report it. */
  gst_cl_memory_launch (gst_buffer_peek_memory (vectors, 0), TRUE, NULL);
  return gst_buffer_append (
      gst_buffer_new_memdup (header, sizeof header), gst_buffer_ref (vectors));
}

static GstFlowReturn
generate_output (GstBaseTransform *base, GstBuffer **output)
{
  GstCLFloEnc *self = GST_CL_FLO_ENC (base);
  g_autoptr (GstBuffer) input = g_steal_pointer (&base->queued_buf);
  gboolean skips = self->is_first && g_atomic_int_get (&self->skip_first);
  GstBuffer *vectors;
  guint width, height;

  if (!input)
    return GST_FLOW_OK;
  /* An empty buffer would be written as an empty file. */
  if (gst_cl_buffer_is_empty_gap (input)) {
    if (GST_BUFFER_PTS_IS_VALID (input))
      gst_pad_push_event (
          base->srcpad, gst_event_new_gap (GST_BUFFER_PTS (input), GST_BUFFER_DURATION (input)));
    return GST_FLOW_OK;
  }
  vectors = gst_cl_buffer_get_flow (input, &width, &height);
  if (!vectors) {
    GST_ELEMENT_ERROR (self, STREAM, FORMAT,
        ("This video carries no optical flow. Add clopticalflow before clfloenc."),
        ("An element between the two may also have dropped the " GST_CL_FLOW_META_NAME "."));
    return GST_FLOW_ERROR;
  }
  self->is_first = FALSE;
  if (skips)
    return GST_FLOW_OK;
  *output = make_file (vectors, width, height);
  gst_buffer_copy_into (*output, input, GST_BUFFER_COPY_TIMESTAMPS, 0, (gsize) -1);
  return GST_FLOW_OK;
}

/* Only generate_output runs, but GstBaseTransform takes a class without this for passthrough. */
static GstFlowReturn
transform (GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
  g_return_val_if_reached (GST_FLOW_ERROR);
}

static void
gst_cl_flo_enc_class_init (GstCLFloEncClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  g_object_class_install_property (object_class, PROP_SKIP_FIRST,
      g_param_spec_boolean ("skip-first", "Skip first",
          "Write no file for a stream's first frame, so that file k is the flow from frame k on",
          FALSE, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING));

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "Optical flow encoder",
      "Codec/Encoder/Metadata", "Writes the flow that clopticalflow found as Middlebury .flo files",
      "The gst-opencl authors");

  base_class->transform_caps = transform_caps;
  base_class->decide_allocation = decide_allocation;
  base_class->sink_event = sink_event;
  base_class->generate_output = generate_output;
  base_class->transform = transform;
}

static void
gst_cl_flo_enc_init (GstCLFloEnc *self)
{
  self->is_first = TRUE;
}

gboolean
gst_cl_flo_enc_register (GstPlugin *plugin)
{
  return gst_element_register (plugin, "clfloenc", GST_RANK_NONE, gst_cl_flo_enc_get_type ());
}
