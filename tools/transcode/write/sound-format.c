/* Chooses how a sound track is encoded anew, so that every channel keeps its place. */
#include "sound-format.h"

#include <libavutil/avstring.h>

#define BITS_PER_CHANNEL 80000
#define VORBIS_QUALITY 6
#define MAX_FLAC_BITS 24
#define SIDES (AV_CH_SIDE_LEFT | AV_CH_SIDE_RIGHT)
#define BACKS (AV_CH_BACK_LEFT | AV_CH_BACK_RIGHT)
/* The speakers that libswresample can mix into others. */
#define MIXABLE ((AV_CH_SIDE_RIGHT << 1) - 1)

/* The layouts that decoders find again in a lossy stream, smallest first. */
static const struct {
  guint64 speakers;
  const char *encoders;
} lossy_layouts[] = {
  { AV_CH_LAYOUT_MONO, "aac,libvorbis" },
  { AV_CH_LAYOUT_STEREO, "aac,libvorbis" },
  { AV_CH_LAYOUT_SURROUND, "aac,libvorbis" },
  { AV_CH_LAYOUT_4POINT0, "aac" },
  { AV_CH_LAYOUT_QUAD, "aac,libvorbis" },
  { AV_CH_LAYOUT_5POINT0_BACK, "aac,libvorbis" },
  { AV_CH_LAYOUT_5POINT1_BACK, "aac,libvorbis" },
  { AV_CH_LAYOUT_6POINT1, "libvorbis" },
  { AV_CH_LAYOUT_7POINT1, "aac,libvorbis" },
};

void
tool_sound_place_channels (AVChannelLayout *layout)
{
  int count = layout->nb_channels;

  /* Ambisonics, which libswresample takes only as so many channels. */
  if (count > 2 && layout->order != AV_CHANNEL_ORDER_UNSPEC &&
      layout->order != AV_CHANNEL_ORDER_NATIVE &&
      av_popcount64 (av_channel_layout_subset (layout, MIXABLE)) != count) {
    av_channel_layout_uninit (layout);
    *layout = (AVChannelLayout){ AV_CHANNEL_ORDER_UNSPEC, count };
    return;
  }
  /* One or two channels are mono or stereo, whatever they are called. */
  if (count > 2 && (layout->order != AV_CHANNEL_ORDER_UNSPEC || count > 8))
    return;
  av_channel_layout_uninit (layout);
  /* FFmpeg's custom would make a subwoofer of a third microphone. */
  if (count == 3)
    av_channel_layout_from_mask (layout, AV_CH_LAYOUT_SURROUND);
  else
    av_channel_layout_default (layout, count);
}

/* Returns 0 unless each channel is a speaker that can be mixed. A single pair of surround speakers
 * counts as the back ones. */
static guint64
get_speakers (const AVChannelLayout *layout)
{
  guint64 speakers = av_channel_layout_subset (layout, MIXABLE);

  if (av_popcount64 (speakers) != layout->nb_channels)
    return 0;
  return (speakers & (SIDES | BACKS | AV_CH_BACK_CENTER)) == SIDES ? speakers ^ (SIDES | BACKS)
                                                                   : speakers;
}

/* The smallest that has all @speakers, or else the largest. */
static guint64
choose_lossy_layout (const char *encoder, guint64 speakers)
{
  for (gsize i = 0; i < G_N_ELEMENTS (lossy_layouts); i++) {
    if (av_match_name (encoder, lossy_layouts[i].encoders) &&
        !(speakers & ~lossy_layouts[i].speakers))
      return lossy_layouts[i].speakers;
  }
  return AV_CH_LAYOUT_7POINT1;
}

/* Whether a player would misplace the channels, if it were told only their number. */
static gboolean
has_unusual_speakers (const AVCodecParameters *from, const AVChannelLayout *layout)
{
  AVChannelLayout usual;

  av_channel_layout_default (&usual, layout->nb_channels);
  /* For three channels there is no one custom. */
  return from->ch_layout.order == AV_CHANNEL_ORDER_NATIVE &&
      (get_speakers (layout) != get_speakers (&usual) || layout->nb_channels == 3);
}

/* Returns the encoder that keeps the samples as they are, or NULL. Matroska has no record of
 * speakers, so unusual ones need the codec's. */
static const char *
find_lossless_encoder (const ToolTrack *track, const AVChannelLayout *layout)
{
  const AVCodecParameters *from = track->from->codecpar;
  const ToolContainer *container = track->muxer->container;
  const char *name = avcodec_get_name (from->codec_id);
  gboolean is_pcm = g_str_has_prefix (name, "pcm_");
  gboolean takes_flac = av_match_name ("flac", container->copied_sound) && layout->nb_channels <= 8;
  /* FFmpeg cannot decode the last packet of the TTA that it encodes here. */
  gboolean needs_other =
      (takes_flac && has_unusual_speakers (from, layout)) || from->codec_id == AV_CODEC_ID_TTA;

  if (!is_pcm && !av_match_name (name, TOOL_LOSSLESS_SOUND))
    return NULL;
  if (av_match_name (name, container->copied_sound) && !needs_other &&
      (is_pcm || layout->nb_channels <= 2))
    return name;
  if (!takes_flac)
    return NULL;
  return av_get_exact_bits_per_sample (from->codec_id) > MAX_FLAC_BITS ? "wavpack" : "flac";
}

static int
choose_rate (const int *rates, int rate)
{
  int best = 0;

  for (; rates && *rates; rates++) {
    if (best < rate ? *rates > best : *rates >= rate && *rates < best)
      best = *rates;
  }
  return best ? best : rate;
}

/* The input's own, or the first that is as deep, or else the deepest. */
static enum AVSampleFormat
choose_sample_format (const enum AVSampleFormat *formats, const AVCodecParameters *from)
{
  int bytes = from->format == AV_SAMPLE_FMT_NONE ? 4 : av_get_bytes_per_sample (from->format);
  enum AVSampleFormat best = *formats;

  for (const enum AVSampleFormat *own = formats; *own != AV_SAMPLE_FMT_NONE; own++) {
    if (av_get_packed_sample_fmt (*own) == av_get_packed_sample_fmt (from->format))
      return *own;
  }
  for (; *formats != AV_SAMPLE_FMT_NONE && av_get_bytes_per_sample (best) < bytes; formats++) {
    if (av_get_bytes_per_sample (*formats) > av_get_bytes_per_sample (best))
      best = *formats;
  }
  return best;
}

static void
configure (AVCodecContext *codec, const AVCodecParameters *from, gboolean is_lossless)
{
  ToolCodecLists lists = tool_av_get_lists (codec->codec);

  codec->sample_rate = choose_rate (lists.sample_rates, from->sample_rate);
  codec->sample_fmt = choose_sample_format (lists.sample_formats, from);
  codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  if (codec->codec_id == AV_CODEC_ID_VORBIS) {
    codec->sample_rate = MIN (codec->sample_rate, 96000);
    codec->flags |= AV_CODEC_FLAG_QSCALE;
    codec->global_quality = VORBIS_QUALITY * FF_QP2LAMBDA;
  } else if (!is_lossless) {
    codec->bit_rate = (gint64) BITS_PER_CHANNEL * codec->ch_layout.nb_channels;
  }
  /* Opus then takes any number of channels, and gives them no places. */
  av_opt_set (codec, "mapping_family", "255", AV_OPT_SEARCH_CHILDREN);
  codec->time_base = av_make_q (1, codec->sample_rate);
}

/* An editor's master may have a track for each speaker or pair. It is encoded as mono or stereo. */
static gboolean
is_stem (const AVChannelLayout *layout)
{
  return layout->nb_channels <= 2 && layout->order == AV_CHANNEL_ORDER_NATIVE &&
      layout->u.mask != AV_CH_LAYOUT_MONO && layout->u.mask != AV_CH_LAYOUT_STEREO &&
      layout->u.mask != AV_CH_LAYOUT_STEREO_DOWNMIX;
}

/* QuickTime's PCM can name any speakers. */
static gboolean
keeps_stem (const ToolTrack *track, const AVCodecContext *encoder)
{
  return is_stem (&track->from->codecpar->ch_layout) && track->muxer->container->is_mp4 &&
      av_get_exact_bits_per_sample (encoder->codec_id) > 0;
}

void
tool_sound_describe (const ToolTrack *track, const AVCodecContext *encoder)
{
  avcodec_parameters_from_context (track->to->codecpar, encoder);
  if (keeps_stem (track, encoder))
    av_channel_layout_copy (&track->to->codecpar->ch_layout, &track->from->codecpar->ch_layout);
}

static void
note_changes (const ToolTrack *track, const AVCodecContext *codec, const AVChannelLayout *layout,
    gboolean is_lossless)
{
  const AVCodecParameters *from = track->from->codecpar;
  const char *long_name = avcodec_descriptor_get (codec->codec_id)->long_name;
  g_autofree char *name = g_strndup (long_name, strcspn (long_name, " "));
  g_autoptr (GString) changes = g_string_new (NULL);
  char before[64] = "", after[64] = "";

  if (is_stem (&from->ch_layout) && !keeps_stem (track, codec))
    layout = &from->ch_layout;
  av_channel_layout_describe (layout, before, sizeof before);
  av_channel_layout_describe (&codec->ch_layout, after, sizeof after);
  if (track->span->speed != 1)
    g_string_append (changes, ", at the video's new speed");
  if (codec->sample_rate != from->sample_rate)
    g_string_append_printf (changes, ", at %d Hz", codec->sample_rate);
  gboolean loses_places = !track->muxer->container->is_mp4 &&
      !av_match_name (codec->codec->name, "flac,wavpack") &&
      layout->order != AV_CHANNEL_ORDER_UNSPEC;
  if (!get_speakers (layout) && (loses_places || codec->codec_id == AV_CODEC_ID_OPUS))
    g_string_append_printf (
        changes, ", with its %d channels in order but in no places", layout->nb_channels);
  else if (get_speakers (layout) != get_speakers (&codec->ch_layout))
    g_string_append_printf (changes, ", with its channels of %s placed in %s", before, after);
  if (changes->len || codec->codec_id != from->codec_id || !is_lossless)
    tool_note (
        track->input->monitor, "Encoded the sound of %s as %s%s.", track->name, name, changes->str);
}

AVCodecContext *
tool_sound_open_encoder (const ToolTrack *track, GError **error)
{
  const ToolContainer *container = track->muxer->container;
  const AVCodecParameters *from = track->from->codecpar;
  AVChannelLayout layout = { 0 };

  av_channel_layout_copy (&layout, &from->ch_layout);
  tool_sound_place_channels (&layout);

  const char *lossless = find_lossless_encoder (track, &layout);
  guint64 speakers = get_speakers (&layout);
  const char *name = lossless ? lossless
      : speakers              ? container->sound_encoder
                              : container->wide_sound_encoder;
  const AVCodec *encoder = avcodec_find_encoder_by_name (name);
  g_autoptr (AVCodecContext) codec = avcodec_alloc_context3 (encoder);
  int code = AVERROR_ENCODER_NOT_FOUND;

  if (speakers && !lossless)
    av_channel_layout_from_mask (&codec->ch_layout, choose_lossy_layout (name, speakers));
  else
    av_channel_layout_copy (&codec->ch_layout, &layout);
  if (encoder) {
    configure (codec, from, lossless != NULL);
    code = avcodec_open2 (codec, NULL, NULL);
  }
  if (code >= 0)
    note_changes (track, codec, &layout, lossless != NULL);
  av_channel_layout_uninit (&layout);
  if (code >= 0)
    return g_steal_pointer (&codec);
  tool_fail (error,
      "FFmpeg's %s cannot encode the sound of %s (%s). Write another container, such as .mkv.",
      name, track->name, av_err2str (code));
  return NULL;
}
