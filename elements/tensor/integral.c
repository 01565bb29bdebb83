/* clintegral: the summed-area table of each frame's luma, under NNStreamer's caps. */
#include "elements/elements.h"

#include "opencl/ops/integral/integral.h"

/* NNStreamer lists the innermost axis first. */
static void
set_dimensions (GstStructure *tensor, const GstStructure *video)
{
  g_autofree char *dimensions = NULL;
  gint width, height;

  if (!gst_structure_get (video, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL))
    return;
  dimensions =
      g_strdup_printf ("%d:%d:1:1", MIN (width, G_MAXINT - 1) + 1, MIN (height, G_MAXINT - 1) + 1);
  gst_structure_set (tensor, "dimensions", G_TYPE_STRING, dimensions, NULL);
}

/* Gets the size of the frames that give @tensor, if that has one. */
static gboolean
get_frame_size (const GstStructure *tensor, gint *width, gint *height)
{
  const char *dimensions = gst_structure_get_string (tensor, "dimensions");
  g_auto (GStrv) sides = g_strsplit (dimensions ? dimensions : "", ":", 3);
  gint64 columns, rows;

  if (g_strv_length (sides) < 2 ||
      !g_ascii_string_to_signed (sides[0], 10, 2, G_MAXINT, &columns, NULL) ||
      !g_ascii_string_to_signed (sides[1], 10, 2, G_MAXINT, &rows, NULL))
    return FALSE;
  *width = (gint) columns - 1;
  *height = (gint) rows - 1;
  return TRUE;
}

static GstCaps *
widen (gconstpointer settings, GstPadDirection direction, GstCaps *caps)
{
  GstCaps *other = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *own = gst_caps_get_structure (caps, i);
    const GValue *rate = gst_structure_get_value (own, "framerate");
    GstStructure *fields = direction == GST_PAD_SRC
        ? gst_structure_new_empty ("video/x-raw")
        : gst_structure_new ("other/tensors", "format", G_TYPE_STRING, "static", "num_tensors",
              G_TYPE_INT, 1, "types", G_TYPE_STRING, "int64", NULL);
    gint width, height;

    if (direction == GST_PAD_SINK)
      set_dimensions (fields, own);
    else if (get_frame_size (own, &width, &height))
      gst_structure_set (fields, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
    if (rate)
      gst_structure_set_value (fields, "framerate", rate);
    other = gst_caps_merge_structure (other, fields);
  }
  return other;
}

/* No stage reads the table, so its layout has no planes. */
static OclGeometry
make_geometry (gint width, gint height)
{
  return (OclGeometry){
    .format = { .n_components = 1, .depth = 8, .sample_bytes = sizeof (gint64) },
    .width = width + 1,
    .height = height + 1,
    .fields = 1,
    .size_bytes = ocl_integral_count_bytes (width, height),
  };
}

static OclGeometry
get_geometry (gconstpointer settings, const GstCaps *caps)
{
  gint width = 0, height = 0;

  get_frame_size (gst_caps_get_structure (caps, 0), &width, &height);
  return make_geometry (width, height);
}

static void
describe (gconstpointer settings, OclChain *chain)
{
  OclPlanes luma = ocl_planes_of_luma (chain);
  OclGeometry table = make_geometry (luma.geometry.width, luma.geometry.height);
  OclPlane frame;

  /* The table is of the whole frame, with its fields woven. */
  luma.geometry.fields = 1;
  frame = ocl_planes_get (&luma, 0);
  ocl_chain_set_frame (chain, ocl_chain_wrap (chain, &table, ocl_integral_new (chain, &frame, 1)));
}

const GstCLFilterInfo gst_cl_integral = {
  .name = "clintegral",
  .title = "OpenCL summed-area table",
  .summary = "Gives the summed-area table of each frame's luma, as a tensor",
  .klass = "Filter/Converter/Video/Tensor",
  .describe = describe,
  .converter = &(const GstCLConverter){ widen,
      .data_caps = "other/tensors, format=static, num_tensors=1, types=int64, "
                   "framerate=[0/1, 2147483647/1]",
      .get_data_geometry = get_geometry },
};
