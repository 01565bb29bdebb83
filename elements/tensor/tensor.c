/* cltensor: makes each frame the input of a neural network, under NNStreamer's caps. */
#include "elements/elements.h"

#include "gst/convert/conversion.h"
#include "gst/parse/numbers.h"

#include "tensor.cl.h"

#include <math.h>

#define META_NAME "GstCLTensorMeta"

enum { CHANNELS = 3, MAX_SIDE = 8192 };
enum { FIT_PAD, FIT_STRETCH, FIT_CROP };
enum { LAYOUT_NCHW, LAYOUT_NHWC };
enum { ORDER_RGB, ORDER_BGR };
enum { TYPE_FLOAT32, TYPE_FLOAT16, TYPE_UINT8 };

/* Where each row of three is in the `values` of tensor.cl. */
enum { GAINS = 0, OFFSETS = 4, BORDER = 8, CHANNEL_PLACES = 12 };

typedef struct {
  int width, height, fit, method, layout, order, type;
  guint color;
  char *mean, *std;
} Settings;

static const GEnumValue fits[] = {
  { FIT_PAD, "All of the picture, between borders", "pad" },
  { FIT_STRETCH, "All of the picture, distorted to fill the tensor", "stretch" },
  { FIT_CROP, "As much of the picture's middle as fills the tensor", "crop" },
  { 0 },
};

static const GEnumValue layouts[] = {
  { LAYOUT_NCHW, "A plane for each channel", "nchw" },
  { LAYOUT_NHWC, "The channels of each pixel together", "nhwc" },
  { 0 },
};

static const GEnumValue orders[] = {
  { ORDER_RGB, "Red, green, blue", "rgb" },
  { ORDER_BGR, "Blue, green, red", "bgr" },
  { 0 },
};

/* The nicks are NNStreamer's names. */
static const GEnumValue types[] = {
  { TYPE_FLOAT32, "32-bit floats", "float32" },
  { TYPE_FLOAT16, "16-bit floats", "float16" },
  { TYPE_UINT8, "Bytes from 0 to 255, not normalised", "uint8" },
  { 0 },
};
static const guint type_bytes[] = { [TYPE_FLOAT32] = 4, [TYPE_FLOAT16] = 2, [TYPE_UINT8] = 1 };

static const GstCLProperty properties[] = {
  { "width", "The tensor's width", GST_CL_INT (Settings, width), .min = 1, .max = MAX_SIDE,
      .initial = 640, .renegotiates = TRUE },
  { "height", "The tensor's height", GST_CL_INT (Settings, height), .min = 1, .max = MAX_SIDE,
      .initial = 640, .renegotiates = TRUE },
  { "fit", "What to do with a picture of another shape", GST_CL_ENUM (Settings, fit, fits) },
  { "method", "How to scale", GST_CL_ENUM (Settings, method, gst_cl_resample_methods),
      .initial = OCL_RESAMPLE_BILINEAR },
  { "color", "The colour of the borders, as 0xAARRGGBB", GST_CL_UINT (Settings, color),
      .max = G_MAXUINT32, .initial = 0xff000000 },
  { "mean", "What to subtract from red, green and blue, which run from 0 to 1",
      GST_CL_STRING (Settings, mean), .initial_text = "0,0,0" },
  { "std", "What to divide them by after that", GST_CL_STRING (Settings, std),
      .initial_text = "1,1,1" },
  { "layout", "The order of the tensor's axes", GST_CL_ENUM (Settings, layout, layouts),
      .renegotiates = TRUE },
  { "order", "The order of the channels", GST_CL_ENUM (Settings, order, orders) },
  { "type", "The type of each number", GST_CL_ENUM (Settings, type, types), .renegotiates = TRUE },
  { NULL },
};

/* Only the frame rate passes. NNStreamer lists the innermost axis first. */
static GstCaps *
widen (gconstpointer data, GstPadDirection direction, GstCaps *caps)
{
  const Settings *settings = data;
  g_autofree char *dimensions = settings->layout == LAYOUT_NCHW
      ? g_strdup_printf ("%d:%d:%d:1", settings->width, settings->height, CHANNELS)
      : g_strdup_printf ("%d:%d:%d:1", CHANNELS, settings->width, settings->height);
  GstCaps *other = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GValue *rate = gst_structure_get_value (gst_caps_get_structure (caps, i), "framerate");
    GstStructure *fields = direction == GST_PAD_SRC
        ? gst_structure_new_empty ("video/x-raw")
        : gst_structure_new ("other/tensors", "format", G_TYPE_STRING, "static", "num_tensors",
              G_TYPE_INT, 1, "dimensions", G_TYPE_STRING, dimensions, "types", G_TYPE_STRING,
              types[settings->type].value_nick, NULL);

    if (rate)
      gst_structure_set_value (fields, "framerate", rate);
    other = gst_caps_merge_structure (other, fields);
  }
  return other;
}

/* To the conversion a tensor is a picture of unrounded 8-bit RGB, which tensor.cl stores its own
 * way. So the layout has no planes. */
static OclGeometry
get_geometry (gconstpointer data, const GstCaps *caps)
{
  const Settings *settings = data;

  return (OclGeometry){
    .format = { CHANNELS, .is_rgb = TRUE, .depth = 8, .sample_bytes = sizeof (float),
        .step = { sizeof (float), sizeof (float), sizeof (float) } },
    .colour = { TRUE, 0.299F, 0.114F },
    .width = settings->width,
    .height = settings->height,
    .size_bytes =
        (guint64) CHANNELS * settings->width * settings->height * type_bytes[settings->type],
  };
}

typedef struct {
  const Settings *settings;
  GstCLConversion *conversion;
  OclResampler *resampler;
  OclTransform move;
} Plan;

static void
free_plan (gpointer data)
{
  Plan *plan = data;

  ocl_resampler_free (plan->resampler);
  gst_cl_conversion_free (plan->conversion);
  g_free (plan);
}

/* Where the whole picture goes, which may be past the tensor's edges. */
static OclRectangle
place_picture (const Settings *settings, const GstVideoInfo *info)
{
  double wider = gst_cl_get_display_aspect (info) * settings->height / settings->width;
  double width = settings->width, height = settings->height;
  OclRectangle picture;

  if (settings->fit != FIT_STRETCH && (wider > 1) == (settings->fit == FIT_PAD))
    height /= wider;
  else if (settings->fit != FIT_STRETCH)
    width *= wider;
  picture.width = (gint) CLAMP (round (width), 1, G_MAXINT);
  picture.height = (gint) CLAMP (round (height), 1, G_MAXINT);
  picture.x = (settings->width - picture.width) / 2;
  picture.y = (settings->height - picture.height) / 2;
  return picture;
}

static gpointer
make_plan (gconstpointer data, const GstCLSide *from, const GstCLSide *to, GError **error)
{
  OclRectangle picture = place_picture (data, &from->info);
  Plan plan = { data };
  GstCLSide srgb = *to;
  OclResampling resampling;

  /* Caps do not tell every pair of layouts apart, so the settings may have changed under them. */
  srgb.geometry = get_geometry (data, to->caps);
  srgb.geometry.fields = from->geometry.fields;
  gst_video_colorimetry_from_string (&srgb.info.colorimetry, GST_VIDEO_COLORIMETRY_SRGB);
  plan.conversion = gst_cl_conversion_new (from, &srgb, 0, FALSE, error);
  if (!plan.conversion)
    return NULL;
  resampling = gst_cl_conversion_get_resampling (plan.conversion, plan.settings->method, picture);
  plan.resampler = ocl_resampler_new (&resampling);
  plan.move = ocl_transform_scale ((double) picture.width / from->info.width,
      (double) picture.height / from->info.height, picture.x, picture.y);
  return g_memdup2 (&plan, sizeof plan);
}

static OclArg
get_values (const Settings *settings, OclChain *chain)
{
  static const GstCLNumberList means = { "mean", "0.485,0.456,0.406", 1, CHANNELS, CHANNELS, -1000,
    1000 };
  static const GstCLNumberList deviations = { "std", "0.229,0.224,0.225", 1, CHANNELS, CHANNELS, 0,
    1000 };
  OclArg values = { OCL_ARG_FLOAT16, .reals = { 0 } };
  double mean[CHANNELS] = { 0 }, std[CHANNELS] = { 1, 1, 1 };
  gboolean normalises = settings->type != TYPE_UINT8;

  gst_cl_numbers_parse (&means, settings->mean, mean, chain);
  gst_cl_numbers_parse (&deviations, settings->std, std, chain);
  for (int c = 0; c < CHANNELS; c++) {
    if (std[c] < 1e-6)
      ocl_chain_fail (chain, OCL_ERROR_INPUT,
          "The values are divided by std, so each of its numbers must be above 0. Write it like "
          "\"%s\".",
          deviations.example);
    values.reals[GAINS + c] = normalises ? (float) (1 / (255 * std[c])) : 1;
    values.reals[OFFSETS + c] = normalises ? (float) (-mean[c] / std[c]) : 0;
    values.reals[BORDER + c] = (float) (settings->color >> 8 * (2 - c) & 255);
    values.reals[CHANNEL_PLACES + c] = (float) (settings->order == ORDER_RGB ? c : 2 - c);
  }
  return values;
}

static void
describe (gconstpointer data, OclChain *chain)
{
  const Plan *plan = data;
  const Settings *settings = plan->settings;
  gboolean planar = settings->layout == LAYOUT_NCHW;
  OclStage stage = gst_cl_conversion_get_scaled_stage (
      plan->conversion, plan->resampler, chain, tensor_cl, "make_tensor");

  stage.constants[GST_CL_CONVERSION_FREE_CONSTANT] = (OclConstant){ "TYPE", settings->type };
  ocl_stage_add_arg (&stage, get_values (settings, chain));
  ocl_stage_add_arg (&stage, ocl_int (planar ? settings->width * settings->height : 1));
  ocl_stage_add_arg (&stage, ocl_int (planar ? 1 : CHANNELS));
  ocl_stage_add_arg (&stage, ocl_result ());
  ocl_chain_add (chain, &stage);
  ocl_chain_note_move (chain, plan->move);
}

static gpointer
register_meta (gpointer unused)
{
  static const char *tags[] = { NULL };

  return (gpointer) gst_meta_register_custom (META_NAME, tags, NULL, NULL, NULL);
}

/* A custom meta, which any language can read without our library. */
static void
attach (GstBuffer *output, const OclOutcome *outcome)
{
  static GOnce once = G_ONCE_INIT;
  const OclTransform *move = &outcome->move;

  g_once (&once, register_meta, NULL);
  gst_structure_set (gst_custom_meta_get_structure (gst_buffer_add_custom_meta (output, META_NAME)),
      "scale-x", G_TYPE_DOUBLE, move->rows[0][0], "scale-y", G_TYPE_DOUBLE, move->rows[1][1],
      "offset-x", G_TYPE_DOUBLE, move->rows[0][2], "offset-y", G_TYPE_DOUBLE, move->rows[1][2],
      NULL);
}

const GstCLFilterInfo gst_cl_tensor = {
  .name = "cltensor",
  .title = "OpenCL tensor converter",
  .summary = "Scales, pads and normalises frames into the input of a neural network",
  .klass = "Filter/Converter/Video/Tensor",
  .properties = properties,
  .settings_size = sizeof (Settings),
  .describe = describe,
  .plan = make_plan,
  .free_plan = free_plan,
  .attach = attach,
  .converter = &(const GstCLConverter){ widen,
      .data_caps = "other/tensors, format=static, num_tensors=1, "
                   "types={float32, float16, uint8}, framerate=[0/1, 2147483647/1]",
      .get_data_geometry = get_geometry },
};
