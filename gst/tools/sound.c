/* Turns any decoded audio into AAC that stays in step with the video. */
#include "sound.h"

#include "pipeline.h"

#include <gst/audio/audio.h>

/* audiorate fills a late start and any gaps with silence, which MP4 has no other way to say.
 * The encoder's caps admit speaker layouts that it then refuses. */
static const char description[] =
    "queue ! audioconvert ! audioresample ! audiorate"
    " ! audio/x-raw, channels=[1, 2]; audio/x-raw, channels=6, channel-mask=(bitmask)0x3f"
    " ! avenc_aac name=encoder";

/* Planar buffers repeat their caps in a meta, and the two must agree. */
static GstPadProbeReturn
place_speakers_in_meta (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (probe);
  const GstAudioMeta *meta = gst_buffer_get_audio_meta (buffer);

  if (meta && GST_AUDIO_INFO_IS_UNPOSITIONED (&meta->info)) {
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

    GST_PAD_PROBE_INFO_DATA (probe) = buffer = gst_buffer_make_writable (buffer);
    gst_audio_info_from_caps (&gst_buffer_get_audio_meta (buffer)->info, caps);
  }
  return GST_PAD_PROBE_OK;
}

/* audioconvert cannot mix channels that have no positions, so assume the usual ones. */
static GstPadProbeReturn
place_speakers (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (probe);
  GstCaps *caps = NULL;
  GstAudioInfo info;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    gst_event_parse_caps (event, &caps);
  if (!caps || !gst_audio_info_from_caps (&info, caps) || !GST_AUDIO_INFO_IS_UNPOSITIONED (&info))
    return GST_PAD_PROBE_OK;

  g_autoptr (GstCaps) placed = gst_caps_copy (caps);
  guint64 mask = gst_audio_channel_get_fallback_mask (info.channels);
  if (!mask) /* beyond 7.1 there is no custom */
    mask = G_MAXUINT64 >> (64 - info.channels);
  gst_caps_set_simple (placed, "channel-mask", GST_TYPE_BITMASK, mask, NULL);
  GST_PAD_PROBE_INFO_DATA (probe) = gst_event_new_caps (placed);
  gst_event_unref (event);
  return GST_PAD_PROBE_OK;
}

/* The encoder's first packet is its own start-up delay, but carries the time of the first samples.
 * mp4mux writes no edit to skip it, so all sound would come a packet late. */
static GstPadProbeReturn
skip_priming (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  gst_pad_set_offset (pad, -(gint64) GST_PAD_PROBE_INFO_BUFFER (probe)->duration);
  gst_pad_remove_probe (pad, probe->id);
  return GST_PAD_PROBE_DROP;
}

GstElement *
tool_sound_new (GError **error)
{
  GstElement *bin = tool_bin_new (description, error);

  if (!bin)
    return NULL;
  tool_add_probe (bin, NULL, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, place_speakers, NULL);
  tool_add_probe (bin, NULL, "sink", GST_PAD_PROBE_TYPE_BUFFER, place_speakers_in_meta, NULL);
  tool_add_probe (bin, "encoder", "src", GST_PAD_PROBE_TYPE_BUFFER, skip_priming, NULL);
  return bin;
}
