/* Tells of data that travels inside the video's packets, and that encoding them anew loses. */
#define _GNU_SOURCE
#include "extras.h"

#include "pipeline.h"

#include <gst/video/video.h>
#include <string.h>

/* GStreamer 1.22 parses neither kind, so each is known by its first bytes. Every frame carries it,
 * and searching only a few makes a match by chance unlikely. */
enum { SEARCHED_PACKETS = 10 };

static const struct {
  const char *name;
  guint8 start[6];
  gsize length;
} kinds[] = {
  /* H.265's NAL unit 62, with a reference processing unit of type 2 and format 18. */
  { "Dolby Vision", { 0x7c, 0x01, 0x19, 0x08, 0x09 }, 5 },
  /* ITU-T T.35 codes of the country and the provider, then application 4 of SMPTE ST 2094. */
  { "HDR10+", { 0xb5, 0x00, 0x3c, 0x00, 0x01, 0x04 }, 6 },
};

static GstPadProbeReturn
search_packet (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  GstBuffer *packet = GST_PAD_PROBE_INFO_BUFFER (probe);
  guint *searched = user_data;
  GstMapInfo map;

  if (!gst_buffer_map (packet, &map, GST_MAP_READ))
    return GST_PAD_PROBE_OK;
  for (gsize i = 0; i < G_N_ELEMENTS (kinds) && map.size > 0; i++) {
    if (memmem (map.data, map.size, kinds[i].start, kinds[i].length))
      tool_post_note (
          GST_PAD_PARENT (pad), "Left out the %s metadata of each frame.", kinds[i].name);
  }
  gst_buffer_unmap (packet, &map);
  return ++*searched < SEARCHED_PACKETS ? GST_PAD_PROBE_OK : GST_PAD_PROBE_REMOVE;
}

void
tool_extras_note_dynamic_hdr (const GstCaps *caps, GstPad *pad)
{
  static const char *const carriers[] = { "video/x-h264", "video/x-h265", "video/x-av1", NULL };

  if (g_strv_contains (carriers, gst_structure_get_name (gst_caps_get_structure (caps, 0))))
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, search_packet, g_new0 (guint, 1), g_free);
}

static GstPadProbeReturn
search_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  if (!gst_buffer_get_video_caption_meta (GST_PAD_PROBE_INFO_BUFFER (probe)))
    return GST_PAD_PROBE_OK;
  tool_post_note (
      GST_PAD_PARENT (pad), "Left out the closed captions, which only --codec h264 keeps.");
  return GST_PAD_PROBE_REMOVE;
}

void
tool_extras_note_captions (GstPad *pad)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, search_frame, NULL, NULL);
}
