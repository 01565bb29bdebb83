/* Subtitles in text, converted to the container's own kind. */
#include "track.h"

#define MAX_CUE_BYTES 65536

/* Decoders give each cue as ASS. These are the tags of it that an encoder drops. */
static const struct {
  enum AVCodecID codec;
  const char *pattern;
} dropped_tags[] = {
  { AV_CODEC_ID_MOV_TEXT, "\\\\(an[13-9]|pos|s1)" },
  { AV_CODEC_ID_WEBVTT, "\\\\(an[13-9]|pos|s1|1?c&|f[ns])" },
};

typedef struct {
  AVCodecContext *decoder, *encoder;
  gint64 last_end;
} Text;

static gboolean
open_codecs (Text *self, const ToolTrack *track)
{
  const AVCodec *encoder = avcodec_find_encoder_by_name (track->muxer->container->text_encoder);

  self->decoder = tool_track_open_decoder (track);
  if (!encoder || !self->decoder || !self->decoder->subtitle_header)
    return FALSE;
  self->encoder = avcodec_alloc_context3 (encoder);
  self->encoder->time_base = av_make_q (1, 1000);
  self->encoder->subtitle_header = (uint8_t *) av_strndup (
      (char *) self->decoder->subtitle_header, self->decoder->subtitle_header_size);
  self->encoder->subtitle_header_size = self->decoder->subtitle_header_size;
  return avcodec_open2 (self->encoder, NULL, NULL) >= 0;
}

static void
note_lost_styles (const ToolTrack *track)
{
  tool_note (track->input->monitor, "Left out the places and some styles of the subtitles of %s.",
      track->name);
}

static gboolean
loses_styles (const Text *self, const AVPacket *packet, const AVSubtitle *cue)
{
  const char *text = cue->rects[0]->ass;

  for (gsize i = 0; text && i < G_N_ELEMENTS (dropped_tags); i++) {
    if (dropped_tags[i].codec == self->encoder->codec_id &&
        g_regex_match_simple (dropped_tags[i].pattern, text, G_REGEX_RAW, 0))
      return TRUE;
  }
  return av_packet_get_side_data (packet, AV_PKT_DATA_WEBVTT_SETTINGS, NULL) != NULL;
}

static gboolean
open_text (ToolTrack *track, GError **error)
{
  const AVCodecDescriptor *codec = avcodec_descriptor_get (track->from->codecpar->codec_id);
  const ToolMonitor *monitor = track->input->monitor;
  Text *self = track->state;

  if (!codec || !(codec->props & AV_CODEC_PROP_TEXT_SUB) || !open_codecs (self, track)) {
    tool_note (monitor, "Left out %s, whose subtitles a .%s file cannot hold.", track->name,
        track->muxer->container->extension);
    return TRUE;
  }
  track->to = avformat_new_stream (track->muxer->format, NULL);
  track->to->time_base = self->encoder->time_base;
  avcodec_parameters_from_context (track->to->codecpar, self->encoder);
  if (codec->id == AV_CODEC_ID_ASS)
    note_lost_styles (track);
  return TRUE;
}

static gboolean
write_cue (ToolTrack *track, AVSubtitle *cue, GError **error)
{
  g_autoptr (AVPacket) packet = av_packet_alloc ();
  Text *self = track->state;

  av_new_packet (packet, MAX_CUE_BYTES);
  packet->pts = tool_av_to_nanoseconds (cue->pts, AV_TIME_BASE_Q);
  packet->duration =
      cue->end_display_time == G_MAXUINT32 ? 0 : cue->end_display_time * TOOL_MSECOND;
  cue->start_display_time = 0;

  int size = avcodec_encode_subtitle (self->encoder, packet->data, packet->size, cue);
  if (size < 0)
    tool_note (
        track->input->monitor, "Left out subtitles of %s that cannot be converted.", track->name);
  if (size <= 0 || !tool_span_map_cue (track->span, packet))
    return TRUE;
  av_shrink_packet (packet, size);
  if (track->muxer->container->is_mp4 && packet->pts < self->last_end - TOOL_MSECOND)
    tool_note (track->input->monitor,
        "Cut short the subtitles of %s that overlap. A .mkv file can show several at once.",
        track->name);
  self->last_end = packet->pts + packet->duration;
  return tool_muxer_write (track->muxer, track->to, packet, TOOL_NANOSECONDS, error);
}

static gboolean
write_text (ToolTrack *track, AVPacket *packet, GError **error)
{
  Text *self = track->state;
  AVSubtitle cue;
  int is_decoded = 0;

  if (!packet)
    return TRUE;
  if (avcodec_decode_subtitle2 (self->decoder, &cue, &is_decoded, packet) < 0)
    tool_note (
        track->input->monitor, "Left out subtitles of %s that cannot be converted.", track->name);
  if (!is_decoded)
    return TRUE;
  if (cue.num_rects > 0 && loses_styles (self, packet, &cue))
    note_lost_styles (track);

  gboolean ok = cue.num_rects == 0 || write_cue (track, &cue, error);
  avsubtitle_free (&cue);
  return ok;
}

static void
clear_text (gpointer state)
{
  Text *self = state;

  avcodec_free_context (&self->decoder);
  avcodec_free_context (&self->encoder);
}

const ToolTrackKind tool_converted_subtitles = { open_text, write_text, clear_text, sizeof (Text) };
