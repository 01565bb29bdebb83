/* What a video says beside its pixels: which way is up, and metadata that no output keeps. */
#include "facts.h"

#include <libavutil/display.h>
#include <libavutil/dovi_meta.h>
#include <math.h>

#define DOLBY_VISION "Dolby Vision's metadata, and kept the picture beneath it"

/* The matrix takes the point (x, y) to (ax + cy, bx + dy). Its scale is in the pixels' aspect. */
static const int abcd[][4] = {
  [GST_VIDEO_ORIENTATION_IDENTITY] = { 1, 0, 0, 1 },
  [GST_VIDEO_ORIENTATION_90R] = { 0, 1, -1, 0 },
  [GST_VIDEO_ORIENTATION_180] = { -1, 0, 0, -1 },
  [GST_VIDEO_ORIENTATION_90L] = { 0, -1, 1, 0 },
  [GST_VIDEO_ORIENTATION_HORIZ] = { -1, 0, 0, 1 },
  [GST_VIDEO_ORIENTATION_VERT] = { 1, 0, 0, -1 },
  [GST_VIDEO_ORIENTATION_UL_LR] = { 0, 1, 1, 0 },
  [GST_VIDEO_ORIENTATION_UR_LL] = { 0, -1, -1, 0 },
};

static const struct {
  enum AVFrameSideDataType type;
  const char *name;
} left_out[] = {
  { AV_FRAME_DATA_DOVI_RPU_BUFFER, DOLBY_VISION },
  { AV_FRAME_DATA_DYNAMIC_HDR_PLUS, "HDR10+ metadata, and kept the HDR10 picture beneath it" },
  { AV_FRAME_DATA_DYNAMIC_HDR_VIVID, "HDR Vivid's metadata, and kept the picture beneath it" },
  { AV_FRAME_DATA_ICC_PROFILE, "its ICC colour profile" },
};

/* The sign of @value, or 0 if it is under a degree's worth beside @other. */
static int
get_sign (double value, double other)
{
  return fabs (value) <= fabs (other) * tan (G_PI / 180) ? 0 : value > 0 ? 1 : -1;
}

gboolean
tool_facts_get_orientation (
    const AVFrame *frame, const AVStream *stream, ToolOrientation *orientation)
{
  const AVFrameSideData *own = av_frame_get_side_data (frame, AV_FRAME_DATA_DISPLAYMATRIX);
  const gint32 *m = own ? (gconstpointer) own->data
                        : tool_av_get_side_data (stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);

  *orientation = (ToolOrientation){ GST_VIDEO_ORIENTATION_IDENTITY };
  if (!m)
    return FALSE;

  const int signs[] = { get_sign (m[0], m[1]), get_sign (m[1], m[0]), get_sign (m[3], m[4]),
    get_sign (m[4], m[3]) };
  for (gsize i = 0; i < G_N_ELEMENTS (abcd); i++) {
    if (memcmp (abcd[i], signs, sizeof signs) == 0) {
      orientation->method = i;
      return TRUE;
    }
  }

  double degrees = -av_display_rotation_get (m);
  orientation->degrees = isnan (degrees) ? 0 : (int) lround (degrees);
  return TRUE;
}

/* Profile 5 codes its picture in Dolby's own colour space. A bare stream has no record that says
 * so, and is known by the header of its metadata. */
static gboolean
needs_dolby_vision (const AVFrame *frame, const AVDOVIDecoderConfigurationRecord *record)
{
  const AVFrameSideData *metadata = av_frame_get_side_data (frame, AV_FRAME_DATA_DOVI_METADATA);
  const AVDOVIRpuDataHeader *header =
      metadata ? av_dovi_get_header ((const AVDOVIMetadata *) metadata->data) : NULL;

  if (record)
    return record->dv_profile == 5 ||
        (record->dv_profile >= 10 && record->dv_bl_signal_compatibility_id == 0);
  return header && header->vdr_rpu_profile == 0 && header->bl_video_full_range_flag;
}

gboolean
tool_facts_check (
    const AVFrame *frame, const AVStream *stream, const ToolMonitor *monitor, GError **error)
{
  const AVDOVIDecoderConfigurationRecord *record =
      tool_av_get_side_data (stream, AV_PKT_DATA_DOVI_CONF, NULL);

  if (needs_dolby_vision (frame, record))
    return tool_fail (error,
        "It is Dolby Vision of profile 5, whose colours only Dolby's process restores. Use an HDR10"
        " or SDR version of it.");
  if (record)
    tool_note (monitor, "Left out %s.", DOLBY_VISION);
  for (gsize i = 0; i < G_N_ELEMENTS (left_out); i++) {
    if (av_frame_get_side_data (frame, left_out[i].type))
      tool_note (monitor, "Left out %s.", left_out[i].name);
  }
  if (tool_av_get_tag (frame->metadata, "DateTimeOriginal") ||
      tool_av_get_tag (frame->metadata, "GPSLatitude"))
    tool_note (monitor, "Left out the EXIF tags, such as the date and place.");
  return TRUE;
}
