/* Joins the colour tags of a container with the range that the video's own headers give. Parsers
 * and decoders let the container's tags win, but QuickTime's have no range, and qtdemux 1.22 misses
 * MP4's. A phone's full-range clip would come out tagged as limited, with its shadows crushed. */
#include "colourtags.h"

#include "pipeline.h"
#include "source.h"

#include <gst/video/video.h>

static gboolean
read_colorimetry (const GstCaps *caps, GstVideoColorimetry *colorimetry)
{
  const char *text = gst_structure_get_string (gst_caps_get_structure (caps, 0), "colorimetry");

  return text && gst_video_colorimetry_from_string (colorimetry, text);
}

static gboolean
has_two_sets_of_tags (const GstCaps *demuxed, GstVideoColorimetry *container)
{
  return !gst_structure_has_name (gst_caps_get_structure (demuxed, 0), "video/x-raw") &&
      read_colorimetry (demuxed, container);
}

static GstPadProbeReturn
hide (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  const GstCaps *caps = tool_probed_caps (probe);

  if (caps) {
    g_autoptr (GstCaps) bare = gst_caps_copy (caps);

    gst_structure_remove_field (gst_caps_get_structure (bare, 0), "colorimetry");
    tool_replace_probed_event (probe, gst_event_new_caps (bare));
  }
  return GST_PAD_PROBE_OK;
}

void
tool_colour_tags_hide (const GstCaps *demuxed, GstPad *pad)
{
  GstVideoColorimetry container;

  if (has_two_sets_of_tags (demuxed, &container))
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, hide, NULL, NULL);
}

static GstCaps *
merge (const GstCaps *decoded, GstVideoColorimetry container)
{
  GstCaps *merged = gst_caps_copy (decoded);
  GstVideoInfo info;

  if (!gst_caps_is_fixed (decoded) || !gst_video_info_from_caps (&info, decoded) ||
      !GST_VIDEO_INFO_IS_YUV (&info))
    return merged;

  GstVideoColorimetry *own = &info.colorimetry;
  if (container.range == GST_VIDEO_COLOR_RANGE_0_255)
    own->range = container.range;
  if (container.matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN)
    own->matrix = container.matrix;
  if (container.transfer != GST_VIDEO_TRANSFER_UNKNOWN)
    own->transfer = container.transfer;
  if (container.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
    own->primaries = container.primaries;

  g_autofree char *text = gst_video_colorimetry_to_string (own);
  gst_caps_set_simple (merged, "colorimetry", G_TYPE_STRING, text, NULL);
  return merged;
}

static GstPadProbeReturn
restore (GstPad *pad, GstPadProbeInfo *probe, gpointer container)
{
  const GstCaps *caps = tool_probed_caps (probe);

  if (caps) {
    g_autoptr (GstCaps) merged = merge (caps, *(GstVideoColorimetry *) container);

    tool_replace_probed_event (probe, gst_event_new_caps (merged));
  }
  return GST_PAD_PROBE_OK;
}

GstCaps *
tool_colour_tags_restore (const GstCaps *demuxed, GstPad *pad)
{
  g_autoptr (GstCaps) decoded = tool_source_get_caps (pad);
  GstVideoColorimetry container;

  if (!has_two_sets_of_tags (demuxed, &container))
    return g_steal_pointer (&decoded);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, restore,
      g_memdup2 (&container, sizeof container), g_free);
  return merge (decoded, container);
}
