/* Takes an audio track to the muxer, copied or encoded anew, in step with the video. */
#include "sound.h"

#include "encoder.h"
#include "tools/transcode/input/pipeline.h"

#include <gst/audio/audio.h>

/* audiorate fills a late start and any gaps with silence, which every player understands. Its
 * tolerance is above the rounding of Matroska's times. The encoders' caps admit speaker layouts
 * that they then refuse. */
static const char preparation[] =
    "audioconvert ! audioresample ! audiorate tolerance=10000000"
    " ! capsfilter caps=\"audio/x-raw, channels=[1, 2], rate=[8000, 48000];"
    " audio/x-raw, channels=6, channel-mask=(bitmask)0x3f, rate=[8000, 48000]\"";

gboolean
tool_sound_can_copy (const GstCaps *caps, const ToolContainer *container)
{
  g_autoptr (GstCaps) parsed = gst_caps_copy (caps);
  GstStructure *type = gst_caps_get_structure (parsed, 0);

  /* aacparse takes the ADTS headers off. */
  if (g_strcmp0 (gst_structure_get_string (type, "stream-format"), "adts") == 0)
    gst_structure_set (type, "stream-format", G_TYPE_STRING, "raw", NULL);
  return tool_container_takes (container, "audio_%u", parsed);
}

/* mp4mux takes E-AC-3 only as "parsed", which ac3parse calls "framed". */
static GstPadProbeReturn
mark_as_parsed (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  const GstCaps *caps = tool_probed_caps (probe);

  if (caps) {
    g_autoptr (GstCaps) marked = gst_caps_copy (caps);

    gst_caps_set_simple (marked, "parsed", G_TYPE_BOOLEAN, TRUE, NULL);
    tool_replace_probed_event (probe, gst_event_new_caps (marked));
  }
  return GST_PAD_PROBE_OK;
}

GstElement *
tool_sound_copier_new (const GstCaps *caps, GError **error)
{
  g_autoptr (GstElementFactory) parser = tool_find_factory (GST_ELEMENT_FACTORY_TYPE_PARSER, caps);
  GstElement *bin =
      tool_bin_new (error, "%s name=parser", parser ? GST_OBJECT_NAME (parser) : "identity");

  if (bin && parser)
    tool_add_probe (
        bin, "parser", "src", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, mark_as_parsed, NULL);
  return bin;
}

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
  const GstCaps *caps = tool_probed_caps (probe);
  GstAudioInfo info;

  if (!caps || !gst_audio_info_from_caps (&info, caps) || !GST_AUDIO_INFO_IS_UNPOSITIONED (&info))
    return GST_PAD_PROBE_OK;

  g_autoptr (GstCaps) placed = gst_caps_copy (caps);
  guint64 mask = gst_audio_channel_get_fallback_mask (info.channels);
  if (!mask) /* beyond 7.1 there is no custom */
    mask = G_MAXUINT64 >> (64 - info.channels);
  gst_caps_set_simple (placed, "channel-mask", GST_TYPE_BITMASK, mask, NULL);
  tool_replace_probed_event (probe, gst_event_new_caps (placed));
  return GST_PAD_PROBE_OK;
}

/* avenc_aac's first packet is its own start-up delay, but carries the time of the first samples.
 * The muxers write no edit to skip it, so all sound would come a packet late. */
static GstPadProbeReturn
skip_priming (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  gst_pad_set_offset (pad, -(gint64) GST_PAD_PROBE_INFO_BUFFER (probe)->duration);
  gst_pad_remove_probe (pad, probe->id);
  return GST_PAD_PROBE_DROP;
}

gboolean
tool_sound_append (GstElement *pipeline, GstPad **tail, const ToolCodec *codec, GError **error)
{
  GstElement *bin = tool_bin_new (error, preparation);

  if (!bin)
    return FALSE;
  tool_add_probe (bin, NULL, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, place_speakers, NULL);
  tool_add_probe (bin, NULL, "sink", GST_PAD_PROBE_TYPE_BUFFER, place_speakers_in_meta, NULL);
  if (!tool_append (pipeline, tail, bin, error) ||
      !tool_append (pipeline, tail, tool_encoder_new (codec, 0, error), error))
    return FALSE;
  if (g_str_equal (codec->encoder, "avenc_aac"))
    gst_pad_add_probe (*tail, GST_PAD_PROBE_TYPE_BUFFER, skip_priming, NULL, NULL);
  return TRUE;
}
