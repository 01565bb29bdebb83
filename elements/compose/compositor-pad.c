/* An input of clcompositor: its properties, and what it keeps from one frame to the next. */
#include "compositor-pad.h"

#include "gst/memory/import.h"
#include "gst/settings/property.h"

#include <math.h>
#include <string.h>

enum { SIZING_NONE, SIZING_KEEP_ASPECT_RATIO };

typedef struct {
  double alpha;
  int xpos, ypos, width, height, sizing_policy;
} Settings;

static const GEnumValue policies[] = {
  { SIZING_NONE, "Fill the width and the height", "none" },
  { SIZING_KEEP_ASPECT_RATIO, "Fit within them, undistorted and centred", "keep-aspect-ratio" },
  { 0 },
};

static const GstCLProperty properties[] = {
  { "xpos", "The column of the picture's left edge", GST_CL_INT (Settings, xpos), .min = G_MININT,
      .max = G_MAXINT },
  { "ypos", "The row of the picture's top", GST_CL_INT (Settings, ypos), .min = G_MININT,
      .max = G_MAXINT },
  { "width", "The picture's width, or 0 or less for its own", GST_CL_INT (Settings, width),
      .min = G_MININT, .max = G_MAXINT, .initial = -1 },
  { "height", "The picture's height, or 0 or less for its own", GST_CL_INT (Settings, height),
      .min = G_MININT, .max = G_MAXINT, .initial = -1 },
  { "alpha", "The picture's opacity", GST_CL_DOUBLE (Settings, alpha), .max = 1, .initial = 1 },
  { "sizing-policy", "How the picture takes a width and a height of another shape",
      GST_CL_ENUM (Settings, sizing_policy, policies) },
  { NULL },
};

struct _GstCLCompositorPad {
  GstVideoAggregatorPad parent;
  Settings *settings; /* under the object lock */

  /* The last buffer that was shown, and its frame. A still or a slower input is uploaded once. */
  GstBuffer *buffer;
  OclFrame *frame;

  /* What the last frame was painted by, and for which place and method. */
  GstCLConversion *conversion;
  OclResampler *resampler;
  OclRectangle place;
  OclResampleMethod method;
};

G_DEFINE_TYPE (GstCLCompositorPad, gst_cl_compositor_pad, GST_TYPE_VIDEO_AGGREGATOR_PAD)

static gint
to_pixels (double length)
{
  return (gint) CLAMP (round (length), 1, PAINT_MAX_PIXELS);
}

Layer
layer_describe (GstCLCompositorPad *pad, double pixel_aspect)
{
  Layer layer = { gst_object_ref (pad), .info = pad->parent.info };
  const GstVideoInfo *info = &layer.info;
  double width, height, aspect;
  Settings settings;

  GST_OBJECT_LOCK (pad);
  settings = *pad->settings;
  GST_OBJECT_UNLOCK (pad);
  if (info->width == 0)
    return layer;

  width = settings.width > 0 ? settings.width : info->width;
  height = settings.height > 0 ? settings.height : info->height;
  /* As in compositor, a width that the picture fills is in the input's pixels. */
  if (settings.sizing_policy == SIZING_NONE)
    width *= MAX (info->par_n, 1) / (info->par_d * pixel_aspect);
  layer.alpha = settings.alpha;
  layer.box = layer.place =
      (OclRectangle){ CLAMP (settings.xpos, -PAINT_MAX_PIXELS, PAINT_MAX_PIXELS),
        CLAMP (settings.ypos, -PAINT_MAX_PIXELS, PAINT_MAX_PIXELS), to_pixels (width),
        to_pixels (height) };
  if (settings.sizing_policy == SIZING_NONE)
    return layer;

  aspect = gst_cl_get_display_aspect (info) / pixel_aspect;
  layer.place.width = MIN (layer.box.width, to_pixels (layer.box.height * aspect));
  layer.place.height = MIN (layer.box.height, to_pixels (layer.box.width / aspect));
  layer.place.x += (layer.box.width - layer.place.width) / 2;
  layer.place.y += (layer.box.height - layer.place.height) / 2;
  return layer;
}

void
layer_clear (gpointer data)
{
  Layer *layer = data;

  gst_clear_buffer (&layer->buffer);
  gst_clear_object (&layer->pad);
}

OclTransform
layer_get_move (const Layer *layer)
{
  return ocl_transform_scale ((double) layer->place.width / layer->info.width,
      (double) layer->place.height / layer->info.height, layer->place.x, layer->place.y);
}

gboolean
layer_is_interlaced (const Layer *layer)
{
  return layer->info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED
      ? GST_BUFFER_FLAG_IS_SET (layer->buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED)
      : GST_VIDEO_INFO_IS_INTERLACED (&layer->info);
}

void
compositor_pad_forget_frame (GstCLCompositorPad *self)
{
  gst_clear_buffer (&self->buffer);
  g_clear_pointer (&self->frame, ocl_frame_unref);
}

void
compositor_pad_stop (GstCLCompositorPad *self)
{
  compositor_pad_forget_frame (self);
  g_clear_pointer (&self->resampler, ocl_resampler_free);
  g_clear_pointer (&self->conversion, gst_cl_conversion_free);
}

static gboolean
is_same_side (const GstCLSide *a, const GstCLSide *b)
{
  return gst_video_info_is_equal (&a->info, &b->info) &&
      ocl_geometry_equal (&a->geometry, &b->geometry);
}

static gboolean
update_conversion (const Layer *layer, const GstCLSide *output, GError **error)
{
  GstCLCompositorPad *self = layer->pad;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (GST_PAD (self));
  GstCLSide input = { caps, layer->info,
    gst_cl_format_get_geometry (&layer->info, output->geometry.fields == 2) };

  if (self->conversion && is_same_side (&self->conversion->from, &input) &&
      is_same_side (&self->conversion->to, output))
    return TRUE;
  compositor_pad_stop (self);
  self->conversion = gst_cl_conversion_new (&input, output, 0, TRUE, error);
  return self->conversion != NULL;
}

static gboolean
update_frame (const Layer *layer, OclContext *context, GError **error)
{
  GstCLCompositorPad *self = layer->pad;
  g_auto (GstCLImport) import = { NULL };

  if (self->buffer == layer->buffer)
    return TRUE;
  compositor_pad_forget_frame (self);
  if (!gst_cl_import_begin (&import, context, &layer->info, layer->buffer, error) ||
      !gst_cl_import_fill (&import, TRUE, error))
    return FALSE;
  self->buffer = gst_buffer_ref (layer->buffer);
  self->frame = ocl_frame_ref (import.frame);
  return TRUE;
}

void
layer_paint (const Layer *layer, OclChain *chain, OclBuffer *canvas, const GstCLSide *output,
    OclResampleMethod method)
{
  GstCLCompositorPad *self = layer->pad;
  g_autoptr (GError) error = NULL;
  OclFrame *frame;

  if (!update_conversion (layer, output, &error) ||
      !update_frame (layer, ocl_frame_get_context (ocl_chain_get_frame (chain)), &error)) {
    ocl_chain_fail (chain, error->code, "%s: %s", GST_PAD_NAME (self), error->message);
    return;
  }
  if (!self->resampler || self->method != method ||
      memcmp (&self->place, &layer->place, sizeof self->place) != 0) {
    g_clear_pointer (&self->resampler, ocl_resampler_free);
    self->resampler = paint_make_resampler (self->conversion, method, layer->place);
    self->place = layer->place;
    self->method = method;
  }
  /* In a mixed stream, a progressive frame may have to be read as fields. */
  frame = ocl_chain_wrap (
      chain, &self->conversion->from.geometry, ocl_chain_realize (chain, self->frame));
  paint (chain, canvas, frame, self->conversion, self->resampler, layer->alpha);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GST_OBJECT_LOCK (object);
  gst_cl_property_set (&properties[id - 1], GST_CL_COMPOSITOR_PAD (object)->settings, value);
  GST_OBJECT_UNLOCK (object);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GST_OBJECT_LOCK (object);
  gst_cl_property_get (&properties[id - 1], GST_CL_COMPOSITOR_PAD (object)->settings, value);
  GST_OBJECT_UNLOCK (object);
}

static void
finalize (GObject *object)
{
  compositor_pad_stop (GST_CL_COMPOSITOR_PAD (object));
  gst_cl_settings_free (properties, GST_CL_COMPOSITOR_PAD (object)->settings);
  G_OBJECT_CLASS (gst_cl_compositor_pad_parent_class)->finalize (object);
}

static void
gst_cl_compositor_pad_class_init (GstCLCompositorPadClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  gst_cl_properties_install (properties, object_class, 1);
  /* The base class would map each frame on the host. */
  klass->parent_class.prepare_frame = NULL;
  klass->parent_class.clean_frame = NULL;
  gst_type_mark_as_plugin_api (G_TYPE_FROM_CLASS (klass), 0);
}

static void
gst_cl_compositor_pad_init (GstCLCompositorPad *self)
{
  self->settings = gst_cl_settings_new (properties, sizeof (Settings));
}
