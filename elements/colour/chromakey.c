/* clchromakey: makes a screen of one colour transparent, however it is lit. */
#include "elements/elements.h"

#include "chromakey.cl.h"
#include "gst/convert/negotiate.h"
#include "gst/memory/format.h"
#include "opencl/ops/rgba.h"

typedef struct {
  guint color;
  double similarity, smoothness, spill;
} Settings;

static const GstCLProperty properties[] = {
  { "color", "The screen's colour, as 0xAARRGGBB; its alpha is not used",
      GST_CL_UINT (Settings, color), .max = G_MAXUINT32, .initial = 0xff00ff00 },
  { "similarity", "Colours this near to the screen's are clear; grey is 1 away",
      GST_CL_DOUBLE (Settings, similarity), .max = 2, .initial = 0.45 },
  { "smoothness", "Over how much more distance they become opaque",
      GST_CL_DOUBLE (Settings, smoothness), .max = 2, .initial = 0.2 },
  { "spill", "How much of the screen's tint to take out of what stays",
      GST_CL_DOUBLE (Settings, spill), .max = 1, .initial = 0.5 },
  { NULL },
};

static GstCaps *
keep_formats_with_alpha (GstCaps *caps)
{
  g_autoptr (GstCaps) with_alpha = gst_cl_format_make_alpha_caps ();
  g_autoptr (GstCaps) plain = gst_caps_copy (caps);

  gst_caps_set_features_simple (plain, NULL);
  return gst_caps_intersect_full (plain, with_alpha, GST_CAPS_INTERSECT_FIRST);
}

static GstCaps *
widen (gconstpointer settings, GstPadDirection direction, GstCaps *caps)
{
  g_autoptr (GstCaps) other =
      direction == GST_PAD_SRC ? keep_formats_with_alpha (caps) : gst_caps_copy (caps);

  other = gst_caps_make_writable (other);
  for (guint i = 0; i < gst_caps_get_size (other); i++)
    gst_structure_remove_fields (
        gst_caps_get_structure (other, i), "format", "colorimetry", "chroma-site", NULL);
  return direction == GST_PAD_SRC ? g_steal_pointer (&other) : keep_formats_with_alpha (other);
}

typedef struct {
  Settings settings;
  GstVideoInfo output;
  gboolean converts;
} Plan;

static gpointer
make_plan (gconstpointer snapshot, const GstCLSide *from, const GstCLSide *to, GError **error)
{
  g_autoptr (GstCLConversion) conversion = gst_cl_conversion_new (from, to, 0, FALSE, NULL);
  Plan plan = { *(const Settings *) snapshot, to->info,
    !ocl_geometry_equal (&from->geometry, &to->geometry) };

  if (conversion && !conversion->tones)
    return g_memdup2 (&plan, sizeof plan);
  g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
      "The next element asks for other primaries or another dynamic range, which clchromakey does "
      "not "
      "convert. Put clcolorspace after it.");
  return NULL;
}

static void
describe (gconstpointer data, OclChain *chain)
{
  const Plan *plan = data;
  const Settings *settings = &plan->settings;
  /* In cladapt the frame may be smaller than the caps say. */
  const OclGeometry *input = ocl_chain_get_geometry (chain);
  GstVideoInfo info = gst_cl_format_resize (&plan->output, input->width, input->height);
  OclGeometry output = gst_cl_format_get_geometry (&info, input->fields == 2);
  OclStage stage = {
    .kind = OCL_STAGE_BLOCK,
    .library = rgba_make_library (""),
    .source = chromakey_cl,
    .function = "chromakey",
    .args = { ocl_from (), ocl_to (), ocl_float ((settings->color >> 16 & 255) / 255.0),
        ocl_float ((settings->color >> 8 & 255) / 255.0),
        ocl_float ((settings->color & 255) / 255.0), ocl_float (settings->similarity),
        ocl_float (1 / MAX (settings->smoothness, 1e-9)), ocl_float (settings->spill) },
    .output = plan->converts ? &output : NULL,
  };

  ocl_chain_add (chain, &stage);
}

const GstCLFilterInfo gst_cl_chromakey = {
  .name = "clchromakey",
  .title = "OpenCL chroma key",
  .summary = "Makes a green or blue screen transparent",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .plan = make_plan,
  .free_plan = g_free,
  .converter = &(const GstCLConverter){ widen, gst_cl_choose_converted_caps },
  .scales = TRUE,
};
