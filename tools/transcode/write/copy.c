/* Tracks whose packets are copied. */
#include "track.h"

#include <libavutil/avstring.h>

/* An MP4 hides sound before 0, which a decoder needs to start right. */
#define PRE_ROLL (TOOL_SECOND / 10)
/* Matroska and FLV round times to a millisecond. */
#define ROUNDING (TOOL_MSECOND * 3 / 2)

typedef struct {
  AVCodecContext *decoder; /* only to find damage, or when a subtitle ends; NULL if there is none */
  gboolean has_packets;
  gint64 next; /* where the latest packet ends */
} Copy;

static gboolean
open_copy (ToolTrack *track, GError **error)
{
  const AVCodecParameters *from = track->from->codecpar;

  track->to = avformat_new_stream (track->muxer->format, NULL);
  tool_av_copy_parameters (track->to, track->from);
  track->to->time_base = av_make_q (1, from->sample_rate > 0 ? from->sample_rate : 1000);
  /* AVI's size of a block would make an MP4 take all packets for alike. */
  if (from->codec_id == AV_CODEC_ID_MP3 || from->codec_id == AV_CODEC_ID_MP2 ||
      from->codec_id == AV_CODEC_ID_AC3 || from->codec_id == AV_CODEC_ID_AAC)
    track->to->codecpar->block_align = 0;
  return TRUE;
}

static gboolean
open_sound (ToolTrack *track, GError **error)
{
  ((Copy *) track->state)->decoder = tool_track_open_decoder (track);
  return open_copy (track, error);
}

/* AAC with a header on each packet gets one header for the whole track, from its first packet. That
 * is wrong if the format changes, which only a survey rules out. And of surround sound, it may be
 * that only the input's first packet lists the speakers. */
static gboolean
may_get_wrong_header (const ToolTrack *track)
{
  const AVCodecParameters *from = track->from->codecpar;

  return from->codec_id == AV_CODEC_ID_AAC && from->extradata_size == 0 &&
      (!track->input->survey || (track->span->is_cut_at_start && from->ch_layout.nb_channels > 2));
}

/* Lossless sound is better encoded anew: that can cut it at any sample, and fill a pause, which
 * QuickTime's PCM cannot have. */
gboolean
tool_sound_can_be_copied (const ToolTrack *track)
{
  enum AVCodecID codec = track->from->codecpar->codec_id;
  const ToolSurvey *survey = track->input->survey;
  gboolean is_cut = track->span->is_cut_at_start || track->span->end < TOOL_FOREVER;

  return av_match_name (avcodec_get_name (codec), track->muxer->container->copied_sound) &&
      track->span->speed == 1 && av_get_exact_bits_per_sample (codec) == 0 &&
      !may_get_wrong_header (track) &&
      !(is_cut && av_match_name (avcodec_get_name (codec), TOOL_LOSSLESS_SOUND)) &&
      !(survey && g_array_index (survey->tracks, ToolSurveyTrack, track->from->index).changes);
}

/* Gives @packet the times that its samples have, where the container has only rounded them. */
static void
smooth (ToolTrack *track, AVPacket *packet)
{
  AVCodecParameters *from = track->from->codecpar;
  int samples = av_get_audio_frame_duration2 (from, packet->size);
  gint64 exact = av_rescale (samples, TOOL_SECOND, from->sample_rate);
  Copy *self = track->state;

  if (samples > 0 && (packet->duration == 0 || ABS (exact - packet->duration) < ROUNDING))
    packet->duration = exact;
  if (packet->pts == AV_NOPTS_VALUE)
    packet->pts = packet->dts != AV_NOPTS_VALUE ? packet->dts : self->next;
  if (self->has_packets && ABS (packet->pts - self->next) < ROUNDING)
    packet->pts = self->next;
  self->has_packets = TRUE;
  self->next = packet->pts + packet->duration;
}

/* Matroska has no times before 0: it moves all tracks to make room for a packet there. */
static gint64
get_earliest_end (const ToolTrack *track, const AVPacket *packet)
{
  if (track->muxer->container->is_mp4)
    return -PRE_ROLL;
  return (track->span->is_cut_at_start ? packet->duration : 0) - ROUNDING;
}

static gboolean
write_sound (ToolTrack *track, AVPacket *packet, GError **error)
{
  const AVCodecParameters *from = track->from->codecpar;

  if (!packet || packet->size == 0)
    return TRUE;
  smooth (track, packet);

  gint64 start = tool_span_map (track->span, packet->pts);
  /* An edit list hides what is flagged so. */
  gboolean is_hidden = packet->flags & AV_PKT_FLAG_DISCARD && packet->pts >= 0;
  if (is_hidden || packet->pts >= track->span->end ||
      start + packet->duration < get_earliest_end (track, packet))
    return TRUE;

  int code = tool_track_pass_over (((Copy *) track->state)->decoder, packet);
  if (!tool_track_check_sound (track, code, packet->pts, error))
    return FALSE;
  /* The muxer would refuse a broadcast's broken packet. Any other may suit a better decoder. */
  if (code < 0 && track->input->survey)
    return TRUE;
  if (!TOOL_MATROSKA_ADDS_CODEC_DELAY && !track->muxer->container->is_mp4 &&
      from->codec_id == AV_CODEC_ID_OPUS)
    start += av_rescale (from->initial_padding, TOOL_SECOND, from->sample_rate);
  packet->dts = packet->pts = start;
  packet->flags &= ~AV_PKT_FLAG_DISCARD;
  return tool_muxer_write (track->muxer, track->to, packet, TOOL_NANOSECONDS, error);
}

static void
clear_copy (gpointer state)
{
  avcodec_free_context (&((Copy *) state)->decoder);
}

const ToolTrackKind tool_copied_sound = { open_sound, write_sound, clear_copy, sizeof (Copy) };

static gboolean
open_subtitles (ToolTrack *track, GError **error)
{
  enum AVCodecID codec = track->from->codecpar->codec_id;

  if (avcodec_descriptor_get (codec)->props & AV_CODEC_PROP_BITMAP_SUB)
    ((Copy *) track->state)->decoder = tool_track_open_decoder (track);
  if (codec == AV_CODEC_ID_DVD_SUBTITLE && track->span->speed != 1)
    tool_note (track->input->monitor,
        "The subtitles of %s come at the new speed, but keep their old lengths.", track->name);
  return open_copy (track, error);
}

/* A packet of pictures seldom has a duration. It changes the screen until another does, or until a
 * time that only its decoder finds. Those that still count at the start are moved there, in order.
 */
static gboolean
counts_at_start (const ToolTrack *track, AVPacket *packet)
{
  AVCodecContext *decoder = ((const Copy *) track->state)->decoder;
  gint64 zero = track->span->zero;
  int is_decoded = 0;
  AVSubtitle cue;

  if (!decoder || packet->duration > 0 || packet->pts >= zero ||
      packet->pts < zero - TOOL_LONGEST_CUE ||
      avcodec_decode_subtitle2 (decoder, &cue, &is_decoded, packet) < 0)
    return FALSE;
  if (!is_decoded) /* a part of the next */
    return TRUE;

  gboolean has_ended = cue.num_rects > 0 && cue.end_display_time > 0 &&
      packet->pts + cue.end_display_time * TOOL_MSECOND <= zero;
  avsubtitle_free (&cue);
  return !has_ended;
}

static gboolean
write_subtitles (ToolTrack *track, AVPacket *packet, GError **error)
{
  if (packet && counts_at_start (track, packet))
    packet->pts = track->span->zero;
  return !packet || !tool_span_map_cue (track->span, packet) ||
      tool_muxer_write (track->muxer, track->to, packet, TOOL_NANOSECONDS, error);
}

const ToolTrackKind tool_copied_subtitles = { open_subtitles, write_subtitles, clear_copy,
  sizeof (Copy) };
