/* A video frame as planes of doubles, which is what references compute on. */
#include "picture.h"
#include "suite.h"

#define N_PATCHES 6

const GstVideoFormat test_formats[N_FORMATS] = {
  GST_VIDEO_FORMAT_NV12,
  GST_VIDEO_FORMAT_RGBA,
  GST_VIDEO_FORMAT_I420,
  GST_VIDEO_FORMAT_P010_10LE,
  GST_VIDEO_FORMAT_YUY2,
  GST_VIDEO_FORMAT_RGB,
  GST_VIDEO_FORMAT_A420,
  GST_VIDEO_FORMAT_GRAY8,
  GST_VIDEO_FORMAT_Y41B,
  GST_VIDEO_FORMAT_I422_10LE,
  GST_VIDEO_FORMAT_ARGB64,
  GST_VIDEO_FORMAT_AYUV,

  GST_VIDEO_FORMAT_NV21,
  GST_VIDEO_FORMAT_YV12,
  GST_VIDEO_FORMAT_Y42B,
  GST_VIDEO_FORMAT_Y444,
  GST_VIDEO_FORMAT_UYVY,
  GST_VIDEO_FORMAT_I420_10LE,
  GST_VIDEO_FORMAT_Y444_10LE,
  GST_VIDEO_FORMAT_A444_10LE,
  GST_VIDEO_FORMAT_I420_12LE,
  GST_VIDEO_FORMAT_I422_12LE,
  GST_VIDEO_FORMAT_Y444_12LE,
  GST_VIDEO_FORMAT_Y444_16LE,
  GST_VIDEO_FORMAT_GRAY16_LE,
  GST_VIDEO_FORMAT_GRAY16_BE,
  GST_VIDEO_FORMAT_BGR,
  GST_VIDEO_FORMAT_GBR,
  GST_VIDEO_FORMAT_BGRA,
  GST_VIDEO_FORMAT_ARGB,
  GST_VIDEO_FORMAT_ABGR,
  GST_VIDEO_FORMAT_RGBx,
  GST_VIDEO_FORMAT_BGRx,
  GST_VIDEO_FORMAT_xRGB,
  GST_VIDEO_FORMAT_xBGR,
  GST_VIDEO_FORMAT_RGBA64_LE,
  GST_VIDEO_FORMAT_RGBP,
  GST_VIDEO_FORMAT_BGRP,
  GST_VIDEO_FORMAT_GBRA,
  GST_VIDEO_FORMAT_GBR_10LE,
  GST_VIDEO_FORMAT_GBR_12LE,
  GST_VIDEO_FORMAT_NV16,
  GST_VIDEO_FORMAT_NV24,
  GST_VIDEO_FORMAT_YVYU,
  GST_VIDEO_FORMAT_P012_LE,
  GST_VIDEO_FORMAT_P016_LE,
};

gsize
plane_size (const Plane *plane)
{
  return (gsize) plane->width * plane->height;
}

Picture *
picture_new (const GstVideoInfo *info)
{
  Picture *picture = g_new0 (Picture, 1);

  picture->info = *info;
  picture->interlaced = info->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  picture->n_planes = (int) GST_VIDEO_INFO_N_COMPONENTS (info);
  for (int c = 0; c < picture->n_planes; c++) {
    Plane *plane = &picture->planes[c];

    plane->width = GST_VIDEO_INFO_COMP_WIDTH (info, c);
    plane->height = GST_VIDEO_INFO_COMP_HEIGHT (info, c);
    plane->samples = g_new0 (double, plane_size (plane));
  }
  return picture;
}

/* A wide blur turns noise flat, so a picture needs large features too. */
static void
add_patch (Plane *plane, int code)
{
  int width = test_random_int (0, plane->width / 2);
  int height = test_random_int (1, (plane->height + 1) / 2);
  int left = test_random_int (0, plane->width - width);
  int top = test_random_int (0, plane->height - height);

  for (int y = top; y < top + height; y++)
    for (int x = left; x < left + width; x++)
      SAMPLE (plane, x, y) = code;
}

Picture *
picture_new_random_from_info (const GstVideoInfo *info)
{
  Picture *picture = picture_new (info);

  for (int c = 0; c < picture->n_planes; c++) {
    Plane *plane = &picture->planes[c];
    int max = picture_max_code (picture, c);

    for (gsize i = 0; i < plane_size (plane); i++)
      plane->samples[i] = test_random_int (0, max);
    for (int i = 2; i < N_PATCHES; i++)
      add_patch (plane, test_random_int (0, max));
    add_patch (plane, max);
    add_patch (plane, 0);
  }
  return picture;
}

Picture *
picture_new_random (GstVideoFormat format, int width, int height)
{
  GstVideoInfo info;

  fail_unless (gst_video_info_set_format (&info, format, width, height));
  return picture_new_random_from_info (&info);
}

Picture *
picture_new_random_with (const char *fields, ...)
{
  GstVideoInfo info;
  va_list arguments;

  va_start (arguments, fields);
  g_autofree char *filled = g_strdup_vprintf (fields, arguments);
  va_end (arguments);

  g_autofree char *text = g_strconcat ("video/x-raw,", filled, NULL);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  fail_unless (caps && gst_video_info_from_caps (&info, caps), "bad caps: %s", text);

  /* GStreamer 1.22 overlooks the siting in caps that have no colorimetry. */
  const char *site = gst_structure_get_string (gst_caps_get_structure (caps, 0), "chroma-site");
  if (site)
    info.chroma_site = gst_video_chroma_site_from_string (site);
  return picture_new_random_from_info (&info);
}

Picture *
picture_copy (const Picture *picture)
{
  Picture *copy = g_memdup2 (picture, sizeof *picture);

  for (int c = 0; c < picture->n_planes; c++) {
    const Plane *plane = &picture->planes[c];

    copy->planes[c].samples = g_memdup2 (plane->samples, plane_size (plane) * sizeof (double));
  }
  return copy;
}

void
picture_free (Picture *picture)
{
  for (int c = 0; c < picture->n_planes; c++)
    g_free (picture->planes[c].samples);
  g_free (picture);
}

int
picture_max_code (const Picture *picture, int plane)
{
  return (1 << GST_VIDEO_INFO_COMP_DEPTH (&picture->info, plane)) - 1;
}
