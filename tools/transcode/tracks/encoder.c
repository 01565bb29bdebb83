/* An encodebin for one track. One for the whole file could not carry subtitles, and would need the
 * video's codec before the first frame has shown whether it is HDR. */
#include "encoder.h"

#include "tools/transcode/input/pipeline.h"

#include <gst/pbutils/pbutils.h>

#define NOMINAL_FRAME_RATE 30

/* The profile has only the media type: the rest of the caps may take encodebin's parser to meet. */
static GstEncodingProfile *
make_profile (const ToolCodec *codec)
{
  g_autofree char *type = g_strndup (codec->caps, strcspn (codec->caps, ","));
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple (type);
  GstEncodingProfile *profile;

  if (g_str_has_prefix (type, "video/")) {
    profile = GST_ENCODING_PROFILE (gst_encoding_video_profile_new (caps, NULL, NULL, 1));
    gst_encoding_video_profile_set_variableframerate (GST_ENCODING_VIDEO_PROFILE (profile), TRUE);
  } else {
    gst_caps_take (&caps, gst_caps_from_string (codec->caps));
    profile = GST_ENCODING_PROFILE (gst_encoding_audio_profile_new (caps, NULL, NULL, 1));
  }
  /* encodebin overlooks an encoder that has no rank, even if it is named. */
  tool_set_rank (codec->encoder, GST_RANK_PRIMARY);
  /* It would add these, which reckon times anew from the frame rate and so move uneven ones. */
  tool_set_rank ("h264timestamper", GST_RANK_NONE);
  tool_set_rank ("h265timestamper", GST_RANK_NONE);
  gst_encoding_profile_set_preset_name (profile, codec->encoder);
  return profile;
}

/* A profile's own element properties would need the types of the encoder's enums. */
static gboolean
configure (GstElement *bin, const ToolCodec *codec, int quality)
{
  g_autoptr (GstIterator) encoders =
      gst_bin_iterate_all_by_element_factory_name (GST_BIN (bin), codec->encoder);
  g_auto (GValue) encoder = G_VALUE_INIT;
  g_autoptr (GString) text = g_string_new (codec->properties);
  g_autofree char *quantizer =
      g_strdup_printf ("%d", (codec->worst * (100 - quality) + codec->best * quality + 50) / 100);

  if (gst_iterator_next (encoders, &encoder) != GST_ITERATOR_OK)
    return FALSE;
  g_string_replace (text, "Q", quantizer, 0);

  g_auto (GStrv) properties = g_strsplit (text->str, " ", 0);
  for (char **property = properties; *property; property++) {
    g_auto (GStrv) parts = g_strsplit (*property, "=", 2);

    gst_util_set_object_arg (g_value_get_object (&encoder), parts[0], parts[1]);
  }
  return TRUE;
}

/* The frames' own times still count. */
static GstPadProbeReturn
state_frame_rate (GstPad *pad, GstPadProbeInfo *probe, gpointer user_data)
{
  const GstCaps *caps = tool_probed_caps (probe);
  GstVideoInfo info;

  if (caps && gst_video_info_from_caps (&info, caps) && info.fps_n == 0) {
    g_autoptr (GstCaps) stated = gst_caps_copy (caps);

    gst_caps_set_simple (stated, "framerate", GST_TYPE_FRACTION, NOMINAL_FRAME_RATE, 1, NULL);
    tool_replace_probed_event (probe, gst_event_new_caps (stated));
  }
  return GST_PAD_PROBE_OK;
}

/* Not every encoder writes colour tags, and the parser then takes them out of the muxer's caps.
 * The mastering display stays out: matroskamux 1.22 writes a fifth of its luminance. */
static GstPadProbeReturn
restore_colour_tags (GstPad *pad, GstPadProbeInfo *probe, gpointer raw_pad)
{
  static const char *const names[] = { "colorimetry", "content-light-level" };
  const GstCaps *caps = tool_probed_caps (probe);
  g_autoptr (GstCaps) raw = caps ? gst_pad_get_current_caps (raw_pad) : NULL;

  if (!raw)
    return GST_PAD_PROBE_OK;

  g_autoptr (GstCaps) tagged = gst_caps_copy (caps);
  gst_structure_remove_field (gst_caps_get_structure (tagged, 0), "mastering-display-info");
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    const GValue *value = gst_structure_get_value (gst_caps_get_structure (raw, 0), names[i]);

    if (value)
      gst_caps_set_value (tagged, names[i], value);
  }
  tool_replace_probed_event (probe, gst_event_new_caps (tagged));
  return GST_PAD_PROBE_OK;
}

GstElement *
tool_encoder_new (const ToolCodec *codec, int quality, GError **error)
{
  if (!tool_require ("encodebin", error) || !tool_require (codec->encoder, error))
    return NULL;

  g_autoptr (GstEncodingProfile) profile = make_profile (codec);
  g_autoptr (GstCaps) caps = gst_caps_from_string (codec->caps);
  g_autoptr (GstElement) bin = gst_bin_new (NULL);
  GstElement *encodebin = gst_element_factory_make ("encodebin", NULL);
  GstElement *filter = gst_element_factory_make ("capsfilter", NULL);

  gst_bin_add_many (GST_BIN (bin), encodebin, filter, NULL);
  gst_util_set_object_arg (G_OBJECT (encodebin), "flags", "no-video-conversion");
  g_object_set (encodebin, "queue-buffers-max", 3, "profile", profile, NULL);
  g_object_set (filter, "caps", caps, NULL);
  if (!encodebin->sinkpads || !configure (bin, codec, quality) ||
      !gst_element_link (encodebin, filter)) {
    tool_fail (error, "encodebin cannot set up %s. GST_DEBUG=2 shows why.", codec->encoder);
    return NULL;
  }
  gst_element_add_pad (bin, gst_ghost_pad_new ("sink", encodebin->sinkpads->data));
  gst_element_add_pad (bin, gst_ghost_pad_new ("src", filter->srcpads->data));
  tool_add_probe (bin, NULL, "src", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, restore_colour_tags,
      bin->sinkpads->data);
  if (codec->needs_frame_rate)
    tool_add_probe (bin, NULL, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, state_frame_rate, NULL);
  return g_steal_pointer (&bin);
}
