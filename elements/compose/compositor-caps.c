/* clcompositor's negotiation: any inputs, and an output that holds them all. */
#include "compositor.h"

#include "gst/convert/negotiate.h"

#define ASPECT "pixel-aspect-ratio"

/* For an output that is due before any input has caps. */
enum { USUAL_WIDTH = 320, USUAL_HEIGHT = 240, USUAL_RATE = 25 };

void
compositor_answer_caps (GstCLCompositorBase *self, GstPad *pad, GstQuery *query)
{
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) downstream = gst_pad_peer_query_caps (self->runner.src_pad, all);
  g_autoptr (GstCaps) liked = gst_caps_new_empty ();
  g_autoptr (GstCaps) possible = NULL;
  g_autoptr (GstCaps) result = NULL;
  GstCaps *filter;

  /* Downstream's formats come first, since they need no conversion. Its interlacing can get none.
   */
  for (guint i = 0; i < gst_caps_get_size (downstream); i++) {
    static const char *const names[] = { "format", "interlace-mode" };
    GstStructure *fields = gst_structure_new_empty ("video/x-raw");

    for (gsize n = 0; n < G_N_ELEMENTS (names); n++) {
      const GValue *value =
          gst_structure_get_value (gst_caps_get_structure (downstream, i), names[n]);

      if (value)
        gst_structure_set_value (fields, names[n], value);
    }
    liked = gst_caps_merge_structure (liked, fields);
  }
  possible = gst_caps_merge (
      gst_caps_intersect_full (liked, all, GST_CAPS_INTERSECT_FIRST), gst_caps_ref (all));
  gst_query_parse_caps (query, &filter);
  result = filter ? gst_caps_intersect_full (filter, possible, GST_CAPS_INTERSECT_FIRST)
                  : gst_caps_ref (possible);
  gst_query_set_caps_result (query, result);
}

static gboolean
downstream_refuses (GstCLCompositorBase *self, GstVideoInterlaceMode mode)
{
  g_autoptr (GstCaps) taken = gst_pad_peer_query_caps (self->runner.src_pad, NULL);
  g_autoptr (GstCaps) wanted = gst_caps_new_simple ("video/x-raw", "interlace-mode", G_TYPE_STRING,
      gst_video_interlace_mode_to_string (mode), NULL);

  gst_caps_set_features_simple (wanted, gst_caps_features_new_any ());
  return !gst_caps_is_empty (taken) && !gst_caps_can_intersect (taken, wanted);
}

gboolean
compositor_check_interlacing (
    GstCLCompositorBase *self, GstPad *pad, const GstVideoInfo *info, GError **error)
{
  g_autoptr (GArray) layers = compositor_list_layers (self, 1, FALSE);
  GstVideoInterlaceMode mode = info->interlace_mode;

  for (guint i = 0; i < layers->len; i++) {
    if (g_array_index (layers, Layer, i).info.width > 0)
      mode = g_array_index (layers, Layer, i).info.interlace_mode;
  }
  GST_OBJECT_LOCK (self);
  if (self->parent.info.width > 0)
    mode = self->parent.info.interlace_mode;
  GST_OBJECT_UNLOCK (self);
  if (mode != info->interlace_mode)
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "The input %s is %s, but the output is %s. Put cldeinterlace before the inputs that are "
        "interlaced.",
        GST_PAD_NAME (pad), gst_video_interlace_mode_to_string (info->interlace_mode),
        gst_video_interlace_mode_to_string (mode));
  else if (downstream_refuses (self, mode))
    g_set_error (error, OCL_ERROR, OCL_ERROR_INPUT,
        "The input %s is %s, which the next element does not take. %s", GST_PAD_NAME (pad),
        gst_video_interlace_mode_to_string (mode),
        GST_VIDEO_INFO_IS_INTERLACED (info) ? "Put cldeinterlace before that input."
                                            : "Put interlace after this element.");
  return !*error;
}

/* The format and the colour of the input that takes the most room, the size that holds them all,
 * and the highest rate. */
static GstVideoInfo
describe_ideal (const GArray *layers)
{
  GstVideoInfo ideal;
  gint width = 0, height = 0, fps_n = 0, fps_d = 1;
  gint64 largest = 0;

  gst_video_info_set_format (&ideal, GST_VIDEO_FORMAT_I420, USUAL_WIDTH, USUAL_HEIGHT);
  for (guint i = 0; i < layers->len; i++) {
    const Layer *layer = &g_array_index (layers, Layer, i);
    gint64 area = (gint64) layer->place.width * layer->place.height;

    if (area > largest)
      ideal = layer->info;
    largest = MAX (largest, area);
    width = MAX (width, MAX (layer->box.x, 0) + layer->box.width);
    height = MAX (height, MAX (layer->box.y, 0) + layer->box.height);
    if (area > 0 &&
        gst_util_fraction_compare (layer->info.fps_n, layer->info.fps_d, fps_n, fps_d) > 0) {
      fps_n = layer->info.fps_n;
      fps_d = layer->info.fps_d;
    }
  }
  ideal.width = largest ? width : ideal.width;
  ideal.height = largest ? height : ideal.height;
  ideal.fps_n = fps_n ? fps_n : USUAL_RATE;
  ideal.fps_d = fps_d;
  return ideal;
}

/* A transparent background needs alpha. */
static void
add_alpha (GstVideoInfo *info)
{
  gboolean deep = info->finfo->depth[0] > 8;

  if (GST_VIDEO_INFO_HAS_ALPHA (info))
    return;
  if (GST_VIDEO_INFO_IS_GRAY (info))
    gst_video_colorimetry_from_string (&info->colorimetry, GST_VIDEO_COLORIMETRY_SRGB);
  info->chroma_site = GST_VIDEO_CHROMA_SITE_UNKNOWN;
  info->finfo = gst_cl_format_get_with_alpha (GST_VIDEO_INFO_IS_YUV (info), deep);
}

static double
fixate_pixel_aspect (GstStructure *fields)
{
  gint n = 1, d = 1;

  if (gst_structure_has_field (fields, ASPECT))
    gst_structure_fixate_field_nearest_fraction (fields, ASPECT, 1, 1);
  gst_structure_get_fraction (fields, ASPECT, &n, &d);
  gst_structure_set (fields, ASPECT, GST_TYPE_FRACTION, n, d, NULL);
  return (double) MAX (n, 1) / d;
}

static void
fixate_interlacing (GstStructure *fields, const GstVideoInfo *ideal)
{
  gst_structure_set (fields, "interlace-mode", G_TYPE_STRING,
      gst_video_interlace_mode_to_string (ideal->interlace_mode), NULL);
  if (GST_VIDEO_INFO_FIELD_ORDER (ideal) != GST_VIDEO_FIELD_ORDER_UNKNOWN)
    gst_structure_set (fields, "field-order", G_TYPE_STRING,
        gst_video_field_order_to_string (GST_VIDEO_INFO_FIELD_ORDER (ideal)), NULL);
}

/* The mastering data of an HDR input holds for an output of its colorimetry. */
static void
carry_hdr_fields (GstCaps *caps, const GArray *layers, const GstVideoColorimetry *colorimetry)
{
  for (guint i = 0; i < layers->len; i++) {
    const Layer *layer = &g_array_index (layers, Layer, i);
    g_autoptr (GstCaps) input = gst_pad_get_current_caps (GST_PAD (layer->pad));
    GstVideoMasteringDisplayInfo display;
    GstVideoContentLightLevel level;

    if (!input || !gst_video_colorimetry_is_equal (&layer->info.colorimetry, colorimetry))
      continue;
    if (gst_video_mastering_display_info_from_caps (&display, input))
      gst_video_mastering_display_info_add_to_caps (&display, caps);
    if (gst_video_content_light_level_from_caps (&level, input))
      gst_video_content_light_level_add_to_caps (&level, caps);
  }
}

GstCaps *
compositor_choose_caps (GstCLCompositorBase *self, GstCaps *allowed)
{
  g_autoptr (GstCaps) candidates = gst_caps_make_writable (allowed);
  g_autoptr (GArray) layers = compositor_list_layers (
      self, fixate_pixel_aspect (gst_caps_get_structure (candidates, 0)), FALSE);
  GstVideoInfo ideal = describe_ideal (layers);
  g_autoptr (GstCaps) model = NULL;

  for (guint i = 0; i < gst_caps_get_size (candidates); i++) {
    GstStructure *fields = gst_caps_get_structure (candidates, i);

    fixate_pixel_aspect (fields);
    fixate_interlacing (fields, &ideal);
    gst_structure_fixate_field_nearest_int (fields, "width", ideal.width);
    gst_structure_fixate_field_nearest_int (fields, "height", ideal.height);
    gst_structure_fixate_field_nearest_fraction (fields, "framerate", ideal.fps_n, ideal.fps_d);
  }
  if (compositor_get_settings (self).background == BACKGROUND_TRANSPARENT)
    add_alpha (&ideal);
  gst_structure_get (gst_caps_get_structure (candidates, 0), "width", G_TYPE_INT, &ideal.width,
      "height", G_TYPE_INT, &ideal.height, NULL);
  model = gst_video_info_to_caps (&ideal);
  carry_hdr_fields (model, layers, &ideal.colorimetry);
  return gst_cl_export_choose_memory (
      self->runner.src_pad, gst_cl_choose_converted_caps (NULL, GST_PAD_SINK, model, candidates));
}
