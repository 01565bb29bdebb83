/* Pixel formats: those that FFmpeg and the filters share, and conversion to and from the rest. */
#include "pixels.h"

#include "tools/transcode/monitor.h"

#include <libswscale/swscale.h>

/* The smallest of each family first. */
static const struct {
  enum AVPixelFormat av;
  GstVideoFormat gst;
} shared[] = {
  { AV_PIX_FMT_GRAY8, GST_VIDEO_FORMAT_GRAY8 },
  { AV_PIX_FMT_GRAY16LE, GST_VIDEO_FORMAT_GRAY16_LE },
  { AV_PIX_FMT_YUV420P, GST_VIDEO_FORMAT_I420 },
  { AV_PIX_FMT_YUV411P, GST_VIDEO_FORMAT_Y41B },
  { AV_PIX_FMT_YUV422P, GST_VIDEO_FORMAT_Y42B },
  { AV_PIX_FMT_YUV444P, GST_VIDEO_FORMAT_Y444 },
  { AV_PIX_FMT_YUV420P10LE, GST_VIDEO_FORMAT_I420_10LE },
  { AV_PIX_FMT_YUV422P10LE, GST_VIDEO_FORMAT_I422_10LE },
  { AV_PIX_FMT_YUV444P10LE, GST_VIDEO_FORMAT_Y444_10LE },
  { AV_PIX_FMT_YUV420P12LE, GST_VIDEO_FORMAT_I420_12LE },
  { AV_PIX_FMT_YUV422P12LE, GST_VIDEO_FORMAT_I422_12LE },
  { AV_PIX_FMT_YUV444P12LE, GST_VIDEO_FORMAT_Y444_12LE },
  { AV_PIX_FMT_RGB24, GST_VIDEO_FORMAT_RGB },
  { AV_PIX_FMT_RGBA64LE, GST_VIDEO_FORMAT_RGBA64_LE },
};

/* No output has more bits than this table's deepest YUV, or any alpha. */
#define MAX_DEPTH 12

/* The key in a frame's metadata that marks it as converted from a transparent one. */
#define WAS_TRANSPARENT "was-transparent"

/* FFmpeg's old names for full range. */
static const enum AVPixelFormat full_range[][2] = { { AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_YUV420P },
  { AV_PIX_FMT_YUVJ422P, AV_PIX_FMT_YUV422P }, { AV_PIX_FMT_YUVJ444P, AV_PIX_FMT_YUV444P },
  { AV_PIX_FMT_YUVJ440P, AV_PIX_FMT_YUV440P }, { AV_PIX_FMT_YUVJ411P, AV_PIX_FMT_YUV411P } };

typedef enum { GREY, YUV, RGB } Family;

static Family
get_family (enum AVPixelFormat format)
{
  const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get (format);

  if (layout->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL) ||
      g_str_has_prefix (layout->name, "xyz"))
    return RGB;
  return layout->nb_components < 3 ? GREY : YUV;
}

static enum AVPixelFormat
without_range (enum AVPixelFormat format)
{
  for (gsize i = 0; i < G_N_ELEMENTS (full_range); i++) {
    if (full_range[i][0] == format)
      return full_range[i][1];
  }
  return format;
}

GstVideoFormat
tool_pixels_to_gst (enum AVPixelFormat format)
{
  for (gsize i = 0; i < G_N_ELEMENTS (shared); i++) {
    if (shared[i].av == format)
      return shared[i].gst;
  }
  return GST_VIDEO_FORMAT_UNKNOWN;
}

enum AVPixelFormat
tool_pixels_from_gst (GstVideoFormat format)
{
  for (gsize i = 0; i < G_N_ELEMENTS (shared); i++) {
    if (shared[i].gst == format)
      return shared[i].av;
  }
  return AV_PIX_FMT_NONE;
}

gboolean
tool_pixels_are_yuv (enum AVPixelFormat format)
{
  return get_family (format) == YUV;
}

int
tool_pixels_get_depth (enum AVPixelFormat format)
{
  return av_pix_fmt_desc_get (format)->comp[0].depth;
}

enum AVPixelFormat
tool_pixels_find_shared (enum AVPixelFormat format)
{
  const AVPixFmtDescriptor *wanted = av_pix_fmt_desc_get (format);

  if (tool_pixels_to_gst (format) != GST_VIDEO_FORMAT_UNKNOWN)
    return format;
  for (gsize i = 0; i < G_N_ELEMENTS (shared); i++) {
    const AVPixFmtDescriptor *found = av_pix_fmt_desc_get (shared[i].av);

    if (get_family (shared[i].av) == get_family (format) &&
        found->comp[0].depth >= MIN (wanted->comp[0].depth, MAX_DEPTH) &&
        found->log2_chroma_w <= wanted->log2_chroma_w &&
        found->log2_chroma_h <= wanted->log2_chroma_h)
      return shared[i].av;
  }
  g_return_val_if_reached (AV_PIX_FMT_RGBA64LE);
}

void
tool_pixels_state_range (AVFrame *frame)
{
  Family family = get_family (frame->format);

  if (family == RGB || without_range (frame->format) != frame->format)
    frame->color_range = AVCOL_RANGE_JPEG;
  else if (frame->color_range == AVCOL_RANGE_UNSPECIFIED)
    frame->color_range = family == YUV ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
  frame->format = without_range (frame->format);
}

gboolean
tool_pixels_have_transparency (const AVFrame *frame)
{
  const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get (frame->format);
  const guint32 *palette =
      layout->flags & AV_PIX_FMT_FLAG_PAL ? (gconstpointer) frame->data[1] : NULL;
  int last = layout->nb_components - 1; /* the alpha, or the index into the palette */

  if (!(layout->flags & AV_PIX_FMT_FLAG_ALPHA))
    return tool_av_get_tag (frame->metadata, WAS_TRANSPARENT) != NULL;
  if (layout->flags & AV_PIX_FMT_FLAG_FLOAT)
    return TRUE;

  guint32 opaque = G_MAXUINT32 >> (32 - layout->comp[last].depth);
  g_autofree guint32 *row = g_new (guint32, frame->width);
  for (int y = 0; y < frame->height; y++) {
    av_read_image_line2 (row, (const uint8_t **) frame->data, frame->linesize, layout, 0, y, last,
        frame->width, FALSE, sizeof *row);
    for (int x = 0; x < frame->width; x++) {
      if ((palette ? palette[row[x]] >> 24 : row[x]) != opaque)
        return TRUE;
    }
  }
  return FALSE;
}

static void
set_colours (ToolConverter *converter, const AVFrame *from, const AVFrame *to)
{
  const int *matrix = sws_getCoefficients (from->colorspace);

  sws_setColorspaceDetails (converter, matrix, from->color_range == AVCOL_RANGE_JPEG, matrix,
      to->color_range == AVCOL_RANGE_JPEG, 0, 1 << 16, 1 << 16);
}

gboolean
tool_pixels_convert (
    ToolConverter **converter, AVFrame **frame, enum AVPixelFormat format, GError **error)
{
  const AVFrame *from = *frame;

  if (from->format == format)
    return TRUE;

  g_autoptr (AVFrame) to = av_frame_alloc ();
  av_frame_copy_props (to, from);
  if (tool_pixels_have_transparency (from))
    av_dict_set (&to->metadata, WAS_TRANSPARENT, "1", 0);
  to->width = from->width;
  to->height = from->height;
  to->format = format;
  tool_pixels_state_range (to);
  *converter = sws_getCachedContext (*converter, from->width, from->height, from->format, to->width,
      to->height, to->format, SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT, NULL, NULL,
      NULL);
  if (*converter)
    set_colours (*converter, from, to);
  if (!*converter || av_frame_get_buffer (to, 0) < 0 ||
      sws_scale (*converter, (const uint8_t *const *) from->data, from->linesize, 0, from->height,
          to->data, to->linesize) < 0)
    return tool_fail (error, "FFmpeg cannot convert %dx%d pixels from %s to %s.", from->width,
        from->height, av_get_pix_fmt_name (from->format), av_get_pix_fmt_name (format));
  to->format = format;
  if (get_family (format) == RGB)
    to->colorspace = AVCOL_SPC_RGB;
  av_frame_free (frame);
  *frame = g_steal_pointer (&to);
  return TRUE;
}

void
tool_converter_free (ToolConverter *converter)
{
  sws_freeContext (converter);
}
