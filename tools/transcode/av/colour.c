/* Translates colour tags and HDR10 metadata between FFmpeg and GStreamer. FFmpeg's tags are the
 * numbers of ITU-T H.273, which GStreamer calls ISO. */
#include "colour.h"

#include "pixels.h"

#include <libavutil/mastering_display_metadata.h>

/* GStreamer's units, which are H.265's. */
#define CHROMATICITY_UNITS 50000
#define LUMINANCE_UNITS 10000

static const GstVideoChromaSite sitings[AVCHROMA_LOC_NB] = {
  [AVCHROMA_LOC_UNSPECIFIED] = GST_VIDEO_CHROMA_SITE_MPEG2,
  [AVCHROMA_LOC_LEFT] = GST_VIDEO_CHROMA_SITE_MPEG2,
  [AVCHROMA_LOC_CENTER] = GST_VIDEO_CHROMA_SITE_JPEG,
  [AVCHROMA_LOC_TOPLEFT] = GST_VIDEO_CHROMA_SITE_COSITED,
  [AVCHROMA_LOC_TOP] = GST_VIDEO_CHROMA_SITE_V_COSITED,
  [AVCHROMA_LOC_BOTTOMLEFT] = GST_VIDEO_CHROMA_SITE_MPEG2,
  [AVCHROMA_LOC_BOTTOM] = GST_VIDEO_CHROMA_SITE_JPEG,
};

gboolean
tool_colour_is_hdr (const GstVideoColorimetry *colorimetry)
{
  return colorimetry->transfer == GST_VIDEO_TRANSFER_SMPTE2084 ||
      colorimetry->transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

static gboolean
is_high_definition (int width, int height)
{
  return width >= 1280 || height > 576;
}

void
tool_colour_read (const AVFrame *frame, GstVideoInfo *info)
{
  GstVideoColorimetry *found = &info->colorimetry, guess;
  gboolean is_yuv = tool_pixels_are_yuv (frame->format);
  gboolean is_wide =
      frame->colorspace == AVCOL_SPC_BT2020_NCL || frame->color_primaries == AVCOL_PRI_BT2020;

  gst_video_colorimetry_from_string (&guess,
      is_wide ? GST_VIDEO_COLORIMETRY_BT2020
          : !is_yuv || is_high_definition (frame->width, frame->height)
          ? GST_VIDEO_COLORIMETRY_BT709
          : GST_VIDEO_COLORIMETRY_BT601);
  *found = (GstVideoColorimetry){
    frame->color_range == AVCOL_RANGE_JPEG ? GST_VIDEO_COLOR_RANGE_0_255
                                           : GST_VIDEO_COLOR_RANGE_16_235,
    gst_video_color_matrix_from_iso (frame->colorspace),
    gst_video_transfer_function_from_iso (frame->color_trc),
    gst_video_color_primaries_from_iso (frame->color_primaries),
  };
  if (!is_yuv)
    found->matrix = GST_VIDEO_COLOR_MATRIX_RGB;
  else if (!found->matrix || found->matrix == GST_VIDEO_COLOR_MATRIX_RGB)
    found->matrix = guess.matrix;
  if (!found->transfer)
    found->transfer = guess.transfer;
  if (!found->primaries)
    found->primaries = guess.primaries;
  info->chroma_site =
      sitings[frame->chroma_location < AVCHROMA_LOC_NB ? frame->chroma_location : 0];
}

static void
restore_tags (const GstVideoInfo *info, const AVFrame *original, AVFrame *frame)
{
  const GstVideoColorimetry *now = &info->colorimetry;
  GstVideoInfo was;

  tool_colour_read (original, &was);

  gboolean may_be_absent = gst_video_colorimetry_is_equal (now, &was.colorimetry) &&
      is_high_definition (info->width, info->height) ==
          is_high_definition (original->width, original->height);
  if (now->matrix == was.colorimetry.matrix && original->colorspace != AVCOL_SPC_RGB &&
      (may_be_absent || original->colorspace != AVCOL_SPC_UNSPECIFIED))
    frame->colorspace = original->colorspace;
  if (now->transfer == was.colorimetry.transfer &&
      (may_be_absent || original->color_trc != AVCOL_TRC_UNSPECIFIED))
    frame->color_trc = original->color_trc;
  if (now->primaries == was.colorimetry.primaries &&
      (may_be_absent || original->color_primaries != AVCOL_PRI_UNSPECIFIED))
    frame->color_primaries = original->color_primaries;
  if (info->chroma_site == was.chroma_site && original->chroma_location)
    frame->chroma_location = original->chroma_location;
}

void
tool_colour_write (const GstVideoInfo *info, const AVFrame *original, AVFrame *frame)
{
  const GstVideoColorimetry *colorimetry = &info->colorimetry;

  frame->color_range =
      colorimetry->range == GST_VIDEO_COLOR_RANGE_0_255 ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  frame->colorspace = gst_video_color_matrix_to_iso (colorimetry->matrix);
  frame->color_trc = gst_video_transfer_function_to_iso (colorimetry->transfer);
  frame->color_primaries = gst_video_color_primaries_to_iso (colorimetry->primaries);
  for (int i = AVCHROMA_LOC_LEFT; i <= AVCHROMA_LOC_TOP; i++) {
    if (sitings[i] == info->chroma_site)
      frame->chroma_location = i;
  }
  if (original)
    restore_tags (info, original, frame);
}

static gconstpointer
find_side_data (const AVFrame *frame, enum AVFrameSideDataType frame_type, const AVStream *stream,
    enum AVPacketSideDataType stream_type)
{
  const AVFrameSideData *found = av_frame_get_side_data (frame, frame_type);

  return found ? found->data : tool_av_get_side_data (stream, stream_type, NULL);
}

static guint32
to_units (AVRational value, int units)
{
  return value.den > 0 ? (guint32) av_rescale (value.num, units, value.den) : 0;
}

static GstVideoMasteringDisplayInfoCoordinates
read_point (const AVRational *point)
{
  return (GstVideoMasteringDisplayInfoCoordinates){ to_units (point[0], CHROMATICITY_UNITS),
    to_units (point[1], CHROMATICITY_UNITS) };
}

void
tool_colour_read_hdr (const AVFrame *frame, const AVStream *stream, GstCaps *caps)
{
  const AVMasteringDisplayMetadata *display = find_side_data (frame,
      AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA);
  const AVContentLightMetadata *light = find_side_data (
      frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL);

  if (display) {
    const GstVideoMasteringDisplayInfo info = { { read_point (display->display_primaries[0]),
                                                    read_point (display->display_primaries[1]),
                                                    read_point (display->display_primaries[2]) },
      read_point (display->white_point), to_units (display->max_luminance, LUMINANCE_UNITS),
      to_units (display->min_luminance, LUMINANCE_UNITS) };

    gst_video_mastering_display_info_add_to_caps (&info, caps);
  }
  if (light)
    gst_video_content_light_level_add_to_caps (
        &(GstVideoContentLightLevel){ light->MaxCLL, light->MaxFALL }, caps);
}

static void
write_point (GstVideoMasteringDisplayInfoCoordinates from, AVRational *point)
{
  point[0] = av_make_q (from.x, CHROMATICITY_UNITS);
  point[1] = av_make_q (from.y, CHROMATICITY_UNITS);
}

void
tool_colour_write_hdr (const GstCaps *caps, AVStream *stream)
{
  GstVideoMasteringDisplayInfo info;
  GstVideoContentLightLevel level;

  if (gst_video_mastering_display_info_from_caps (&info, caps)) {
    AVMasteringDisplayMetadata display = {
      .max_luminance = { (int) info.max_display_mastering_luminance, LUMINANCE_UNITS },
      .min_luminance = { (int) info.min_display_mastering_luminance, LUMINANCE_UNITS },
      .has_primaries = info.white_point.x > 0,
      .has_luminance = info.max_display_mastering_luminance > 0,
    };

    for (gsize i = 0; i < G_N_ELEMENTS (info.display_primaries); i++)
      write_point (info.display_primaries[i], display.display_primaries[i]);
    write_point (info.white_point, display.white_point);
    tool_av_add_side_data (
        stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, &display, sizeof display);
  }
  if (gst_video_content_light_level_from_caps (&level, caps)) {
    const AVContentLightMetadata light = { level.max_content_light_level,
      level.max_frame_average_light_level };

    tool_av_add_side_data (stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, &light, sizeof light);
  }
}
