/* The table of video formats, and their translation for the OpenCL layer. */
#include "format.h"

#include "gst/foreign/kind.h"

/* Kernels take all that they know of a format from its GstVideoFormatInfo, so a new format of
 * whole 8- or 16-bit samples is a new entry here. Best first, as caps list them. */
static const GstVideoFormat formats[] = {
  GST_VIDEO_FORMAT_RGBA64_LE,
  GST_VIDEO_FORMAT_ARGB64,
  GST_VIDEO_FORMAT_A444_10LE,
  GST_VIDEO_FORMAT_AYUV,
  GST_VIDEO_FORMAT_GBRA,
  GST_VIDEO_FORMAT_RGBA,
  GST_VIDEO_FORMAT_BGRA,
  GST_VIDEO_FORMAT_ARGB,
  GST_VIDEO_FORMAT_ABGR,
  GST_VIDEO_FORMAT_A420,
  GST_VIDEO_FORMAT_Y444_16LE,
  GST_VIDEO_FORMAT_P016_LE,
  GST_VIDEO_FORMAT_Y444_12LE,
  GST_VIDEO_FORMAT_GBR_12LE,
  GST_VIDEO_FORMAT_I422_12LE,
  GST_VIDEO_FORMAT_I420_12LE,
  GST_VIDEO_FORMAT_P012_LE,
  GST_VIDEO_FORMAT_Y444_10LE,
  GST_VIDEO_FORMAT_GBR_10LE,
  GST_VIDEO_FORMAT_I422_10LE,
  GST_VIDEO_FORMAT_I420_10LE,
  GST_VIDEO_FORMAT_P010_10LE,
  GST_VIDEO_FORMAT_Y444,
  GST_VIDEO_FORMAT_NV24,
  GST_VIDEO_FORMAT_GBR,
  GST_VIDEO_FORMAT_RGBP,
  GST_VIDEO_FORMAT_BGRP,
  GST_VIDEO_FORMAT_RGBx,
  GST_VIDEO_FORMAT_BGRx,
  GST_VIDEO_FORMAT_xRGB,
  GST_VIDEO_FORMAT_xBGR,
  GST_VIDEO_FORMAT_RGB,
  GST_VIDEO_FORMAT_BGR,
  GST_VIDEO_FORMAT_Y42B,
  GST_VIDEO_FORMAT_NV16,
  GST_VIDEO_FORMAT_YUY2,
  GST_VIDEO_FORMAT_UYVY,
  GST_VIDEO_FORMAT_YVYU,
  GST_VIDEO_FORMAT_I420,
  GST_VIDEO_FORMAT_YV12,
  GST_VIDEO_FORMAT_NV12,
  GST_VIDEO_FORMAT_NV21,
  GST_VIDEO_FORMAT_Y41B,
  GST_VIDEO_FORMAT_GRAY16_LE,
  GST_VIDEO_FORMAT_GRAY16_BE,
  GST_VIDEO_FORMAT_GRAY8,
};

gboolean
gst_cl_format_is_known (GstVideoFormat format)
{
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (formats[i] == format)
      return TRUE;
  }
  return FALSE;
}

static GstCaps *
add_in_memory (GstCaps *all, GstCaps *caps, const char *feature)
{
  GstCaps *copy = gst_caps_copy (caps);

  gst_caps_set_features_simple (copy, feature ? gst_caps_features_new_single (feature) : NULL);
  return gst_caps_merge (all, copy);
}

static GstCaps *
in_memories (GstCaps *caps, GstPadDirection direction)
{
  g_autoptr (GstCaps) plain = add_in_memory (gst_caps_new_empty (), caps, NULL);
  GstCaps *all = add_in_memory (gst_caps_copy (plain), plain, GST_CL_CAPS_FEATURE_MEMORY);

  for (guint i = 0; gst_cl_memory_kinds[i]; i++) {
    if (direction == GST_PAD_SINK || gst_cl_memory_kinds[i]->new_pool)
      all = add_in_memory (all, plain, gst_cl_memory_kinds[i]->feature);
  }
  return all;
}

GstCaps *
gst_cl_format_in_any_memory (GstCaps *caps)
{
  return in_memories (caps, GST_PAD_SINK);
}

GstCaps *
gst_cl_format_make_caps (GstPadDirection direction)
{
  g_autoptr (GstCaps) plain = gst_video_make_raw_caps (formats, G_N_ELEMENTS (formats));

  return direction == GST_PAD_UNKNOWN ? g_steal_pointer (&plain) : in_memories (plain, direction);
}

GstCaps *
gst_cl_format_make_alpha_caps (void)
{
  GstVideoFormat with_alpha[G_N_ELEMENTS (formats)];
  guint count = 0;

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (GST_VIDEO_FORMAT_INFO_HAS_ALPHA (gst_video_format_get_info (formats[i])))
      with_alpha[count++] = formats[i];
  }
  return gst_video_make_raw_caps (with_alpha, count);
}

static OclFormat
describe_format (const GstVideoFormatInfo *layout)
{
  OclFormat format = {
    .n_components = layout->n_components,
    .is_rgb = GST_VIDEO_FORMAT_INFO_IS_RGB (layout),
    .depth = layout->depth[0],
    .sample_bytes = layout->depth[0] > 8 ? 2 : 1,
    .shift = layout->shift[0],
    .big_endian = layout->depth[0] > 8 && !GST_VIDEO_FORMAT_INFO_IS_LE (layout),
  };

  for (guint c = 0; c < layout->n_components; c++) {
    format.plane[c] = layout->plane[c];
    /* GStreamer 1.22 lists the V of P010, P012 and P016 at byte 1; it is at byte 2. */
    format.offset[c] = GST_ROUND_UP_N (layout->poffset[c], format.sample_bytes);
    format.step[c] = layout->pixel_stride[c];
    format.sub_x[c] = layout->w_sub[c];
    format.sub_y[c] = layout->h_sub[c];
  }
  return format;
}

static OclColour
describe_colour (const GstVideoInfo *info)
{
  GstVideoColorRange range = info->colorimetry.range;
  gboolean yuv = GST_VIDEO_INFO_IS_YUV (info);
  gdouble kr, kb;

  /* On RGB, luma is YIQ's. */
  if (!yuv || !gst_video_color_matrix_get_Kr_Kb (info->colorimetry.matrix, &kr, &kb))
    gst_video_color_matrix_get_Kr_Kb (GST_VIDEO_COLOR_MATRIX_BT601, &kr, &kb);
  return (OclColour){
    .full_range =
        range == GST_VIDEO_COLOR_RANGE_UNKNOWN ? !yuv : range == GST_VIDEO_COLOR_RANGE_0_255,
    .kr = (float) kr,
    .kb = (float) kb,
  };
}

OclGeometry
gst_cl_format_get_geometry (const GstVideoInfo *info, gboolean interlaced)
{
  OclGeometry geometry = {
    .format = describe_format (info->finfo),
    .colour = describe_colour (info),
    .width = info->width,
    .height = info->height,
    .fields = interlaced ? 2 : 1,
    .size_bytes = info->size,
  };
  guint planes = GST_VIDEO_INFO_N_PLANES (info);

  for (guint p = 0; p < planes; p++) {
    gsize end = p + 1 < planes ? info->offset[p + 1] : info->size;

    geometry.planes[p] = (OclPlaneLayout){ (gint) info->offset[p], info->stride[p],
      (gint) ((end - info->offset[p]) / info->stride[p]) };
  }
  /* A pass writes whole words. */
  geometry.has_gaps = ocl_geometry_has_padding (&geometry, 4);
  return geometry;
}

GstCaps *
gst_cl_format_complete_caps (GstCaps *caps)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  g_autofree char *colorimetry = NULL;
  GstVideoInfo info;

  if (!gst_structure_has_field (fields, "chroma-site") ||
      gst_structure_has_field (fields, "colorimetry") || !gst_video_info_from_caps (&info, caps))
    return gst_caps_ref (caps);
  colorimetry = gst_video_colorimetry_to_string (&info.colorimetry);
  caps = gst_caps_copy (caps);
  gst_caps_set_simple (caps, "colorimetry", G_TYPE_STRING, colorimetry, NULL);
  return caps;
}

gboolean
gst_cl_format_read_caps (GstVideoInfo *info, GstCaps *caps)
{
  g_autoptr (GstCaps) complete = gst_cl_format_complete_caps (caps);

  return gst_video_info_from_caps (info, complete);
}

GstVideoInfo
gst_cl_format_resize (const GstVideoInfo *info, gint width, gint height)
{
  GstVideoInfo resized;

  gst_video_info_set_interlaced_format (
      &resized, GST_VIDEO_INFO_FORMAT (info), info->interlace_mode, width, height);
  resized.colorimetry = info->colorimetry;
  resized.chroma_site = info->chroma_site;
  return resized;
}

GstCaps *
gst_cl_format_with_overlays (GstCaps *caps)
{
  GstCaps *more = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (more); i++) {
    GstCapsFeatures *features = gst_caps_features_copy (gst_caps_get_features (more, i));

    gst_caps_features_add (features, GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION);
    gst_caps_set_features (more, i, features);
  }
  return gst_caps_merge (caps, more);
}

const GstVideoFormatInfo *
gst_cl_format_get_with_alpha (gboolean yuv, gboolean deep)
{
  static const GstVideoFormat choices[2][2] = { { GST_VIDEO_FORMAT_BGRA,
                                                    GST_VIDEO_FORMAT_RGBA64_LE },
    { GST_VIDEO_FORMAT_AYUV, GST_VIDEO_FORMAT_A444_10LE } };

  return gst_video_format_get_info (choices[yuv != FALSE][deep != FALSE]);
}
