/* Takes the decoded video through the filters and the encoder. */
#include "video.h"

#include "encoder.h"
#include "tools/transcode/input/extras.h"
#include "filters.h"
#include "picture.h"
#include "tools/transcode/input/pipeline.h"
#include "tools/transcode/input/qtdemux.h"
#include "sidebyside.h"
#include "tools/transcode/input/times.h"

/* videoconvert works only on the rare formats that the plugin does not take. */
#define ENTRANCE "queue max-size-buffers=3 max-size-bytes=0 max-size-time=0 ! videoconvert"
#define STILL_DURATION GST_SECOND
#define UNKNOWN_RATE_DURATION (GST_SECOND / 25)

static gboolean
is_hdr (const GstVideoColorimetry *colorimetry)
{
  return colorimetry->transfer == GST_VIDEO_TRANSFER_SMPTE2084 ||
      colorimetry->transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

static gboolean
is_deep (GstVideoFormat format)
{
  return gst_video_format_get_info (format)->depth[0] > 8;
}

static void
choose_colours (ToolRun *run, const GstVideoInfo *input, ToolPicture *picture)
{
  const ToolSettings *settings = run->job->settings;
  gboolean stays_hdr = is_hdr (&input->colorimetry) && !settings->sdr;

  picture->format = settings->format;
  if (picture->format == GST_VIDEO_FORMAT_UNKNOWN)
    picture->format = stays_hdr ? GST_VIDEO_FORMAT_I420_10LE : GST_VIDEO_FORMAT_I420;
  if (stays_hdr && !is_deep (picture->format)) {
    tool_post_note (run->pipeline, "Mapped HDR to SDR, since 8 bits cannot hold it.");
    stays_hdr = FALSE;
  }

  if (GST_VIDEO_INFO_IS_YUV (input) && stays_hdr == is_hdr (&input->colorimetry)) {
    picture->colorimetry = input->colorimetry;
  } else if (stays_hdr) {
    gst_video_colorimetry_from_string (&picture->colorimetry, GST_VIDEO_COLORIMETRY_BT2100_PQ);
    picture->colorimetry.transfer = input->colorimetry.transfer;
  } else {
    gst_video_colorimetry_from_string (&picture->colorimetry, GST_VIDEO_COLORIMETRY_BT709);
  }
}

static gboolean
choose_codec (ToolRun *run, const GstCaps *input, const ToolPicture *picture, GError **error)
{
  const ToolContainer *container = run->job->container;
  const ToolCodec *codec = run->job->settings->codec;
  const GstStructure *fields = gst_caps_get_structure (input, 0);
  gboolean hdr = is_hdr (&picture->colorimetry);

  if (!codec)
    codec = hdr ? container->hdr_codec : container->sdr_codec;
  if (hdr && !codec->holds_light_levels &&
      (gst_structure_has_field (fields, "mastering-display-info") ||
          gst_structure_has_field (fields, "content-light-level")))
    tool_post_note (run->pipeline, "Left out HDR metadata, which only --codec h265 keeps whole.");
  run->result->codec = codec;
  return tool_formats_check (container, codec, picture->format, error);
}

static GstVideoOrientationMethod
find_turn (ToolRun *run, GstPad *pad, const GstTagList *tags)
{
  GstVideoOrientationMethod orientation = tool_qtdemux_get_orientation (run->facts.mp4_tracks, pad);

  if (orientation == GST_VIDEO_ORIENTATION_IDENTITY)
    gst_video_orientation_from_tag ((GstTagList *) tags, &orientation);
  return orientation;
}

/* The pixels are turned and encoded anew, so these tags would be false of the output. */
static GstPadProbeReturn
drop_stale_tags (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  static const char *const stale[] = { GST_TAG_IMAGE_ORIENTATION, GST_TAG_VIDEO_CODEC,
    GST_TAG_BITRATE, GST_TAG_NOMINAL_BITRATE, GST_TAG_MINIMUM_BITRATE, GST_TAG_MAXIMUM_BITRATE };
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (probe);
  GstTagList *tags;

  if (GST_EVENT_TYPE (event) == GST_EVENT_TOC)
    return GST_PAD_PROBE_DROP;
  if (GST_EVENT_TYPE (event) != GST_EVENT_TAG)
    return GST_PAD_PROBE_OK;
  gst_event_parse_tag (event, &tags);
  tags = gst_tag_list_copy (tags);
  for (gsize i = 0; i < G_N_ELEMENTS (stale); i++)
    gst_tag_list_remove_tag (tags, stale[i]);
  tool_replace_probed_event (probe, gst_event_new_tag (tags));
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
keep_first_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  ToolRun *run = user_data;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;
  GstVideoFrame from, to;

  if (!gst_video_info_from_caps (&info, caps) ||
      !gst_video_frame_map (&from, &info, GST_PAD_PROBE_INFO_BUFFER (probe), GST_MAP_READ))
    return GST_PAD_PROBE_OK;

  g_autoptr (GstBuffer) copy = gst_buffer_new_allocate (NULL, info.size, NULL);
  if (gst_video_frame_map (&to, &info, copy, GST_MAP_WRITE)) {
    gst_video_frame_copy (&to, &from);
    gst_video_frame_unmap (&to);
    run->first_frame = gst_sample_new (copy, caps, NULL, NULL);
  }
  gst_video_frame_unmap (&from);
  return GST_PAD_PROBE_REMOVE;
}

static GstPadProbeReturn
count_filtered (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  ToolRun *run = user_data;
  const GstBuffer *frame = GST_PAD_PROBE_INFO_BUFFER (probe);

  if (run->filtered_frames++ == 0) {
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

    gst_video_info_from_caps (&run->result->video, caps);
    run->result->device = run->filters ? tool_filters_get_device (run->filters) : NULL;
  }
  run->result->duration = frame->pts + (GST_BUFFER_DURATION_IS_VALID (frame) ? frame->duration : 0);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
count_packet (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  ToolRun *run = user_data;

  run->result->frames++;
  return GST_PAD_PROBE_OK;
}

static gboolean
append_entrance (ToolRun *run, GstPad **tail, const GstVideoInfo *input, GError **error)
{
  GstElement *bin = tool_bin_new (error, ENTRANCE);
  GstClockTime duration = run->facts.declares_duration ? UNKNOWN_RATE_DURATION : STILL_DURATION;

  if (!tool_append (run->pipeline, tail, bin, error))
    return FALSE;
  if (input->fps_n > 0)
    duration = gst_util_uint64_scale_int (GST_SECOND, input->fps_d, input->fps_n);
  tool_add_probe (bin, NULL, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, drop_stale_tags, NULL);
  tool_times_straighten (*tail, duration);
  tool_counts_watch_frames (run->counts, *tail);
  return TRUE;
}

static gboolean
append_encoder (ToolRun *run, GstPad **tail, GError **error)
{
  g_autoptr (GstPad) raw = gst_object_ref (*tail);
  GstElement *encoder = tool_encoder_new (run->result->codec, run->job->settings->quality, error);

  if (!tool_append (run->pipeline, tail, encoder, error))
    return FALSE;
  tool_times_keep_durations (raw, *tail);
  if (run->job->container->is_mp4)
    tool_times_cover_reordering (*tail);
  gst_pad_add_probe (raw, GST_PAD_PROBE_TYPE_BUFFER, count_filtered, run, NULL);
  gst_pad_add_probe (*tail, GST_PAD_PROBE_TYPE_BUFFER, count_packet, run, NULL);
  return TRUE;
}

static gboolean
append_filters (ToolRun *run, GstPad **tail, GError **error)
{
  const ToolSettings *settings = run->job->settings;
  g_autoptr (GstPad) before = gst_object_ref (*tail);

  if (!settings->filters)
    return TRUE;
  run->filters = tool_filters_new (settings->filters, error);
  if (!tool_append (run->pipeline, tail, run->filters, error))
    return FALSE;
  if (!settings->compare)
    return TRUE;
  gst_pad_add_probe (before, GST_PAD_PROBE_TYPE_BUFFER, keep_first_frame, run, NULL);
  return tool_append (
             run->pipeline, tail, tool_bin_new (error, "clcolorspace method=bicubic"), error) &&
      tool_append (run->pipeline, tail, tool_side_by_side_new (before), error);
}

gboolean
tool_video_append (
    ToolRun *run, GstPad **tail, const GstCaps *caps, const GstTagList *tags, GError **error)
{
  const ToolSettings *settings = run->job->settings;
  ToolPicture plain = { 0 };
  GstVideoInfo input;

  if (!gst_caps_is_fixed (caps) || !gst_video_info_from_caps (&input, caps))
    return tool_fail (error, "Its video has no frame that can be decoded.");
  choose_colours (run, &input, &plain);
  if (!choose_codec (run, caps, &plain, error))
    return FALSE;
  if (!run->result->codec->holds_captions)
    tool_extras_note_captions (*tail);

  ToolPicture upright = plain, sized = plain;
  upright.orientation = find_turn (run, *tail, tags);
  upright.deinterlace = !is_deep (plain.format);
  if (GST_VIDEO_INFO_IS_INTERLACED (&input) && !upright.deinterlace)
    tool_post_note (run->pipeline, "Left the fields woven: only 8-bit video is deinterlaced.");
  sized.width = settings->width;
  sized.height = settings->height;

  return append_entrance (run, tail, &input, error) &&
      tool_append (run->pipeline, tail, tool_picture_new (&upright, error), error) &&
      append_filters (run, tail, error) &&
      tool_append (run->pipeline, tail, tool_picture_new (&sized, error), error) &&
      append_encoder (run, tail, error);
}
