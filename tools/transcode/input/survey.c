/* Reads through a file whose header does not list its tracks and times. */
#include "survey.h"

/* The tracks of a file lie within this of each other. */
#define MARGIN (10 * TOOL_SECOND)
#define CHECK_PERIOD 256 /* packets */

typedef struct {
  int stream;
  guint64 number;
  gint64 pts; /* on the file's own clock */
} KeyFrame;

typedef struct {
  AVCodecContext *decoder;
  AVFrame *widest; /* only its format counts */
  gboolean is_tried;
} Sound;

static void
clear_sound (gpointer data)
{
  Sound *sound = data;

  avcodec_free_context (&sound->decoder);
  av_frame_free (&sound->widest);
}

gboolean
tool_survey_is_needed (const ToolDemuxer *demuxer)
{
  return demuxer->format->iformat->flags & AVFMT_TS_DISCONT ||
      demuxer->format->ctx_flags & AVFMTCTX_NOHEADER || tool_demuxer_is (demuxer, "flv");
}

void
tool_packet_convert_times (AVPacket *packet, const AVFormatContext *format)
{
  AVRational time_base = format->streams[packet->stream_index]->time_base;
  gint64 duration = tool_av_to_nanoseconds (packet->duration, time_base);

  packet->pts = tool_av_to_nanoseconds (packet->pts, time_base);
  packet->dts = tool_av_to_nanoseconds (packet->dts, time_base);
  packet->duration = MAX (duration, 0);
}

/* Returns whether the sound has changed. */
static gboolean
listen (Sound *sound, const AVStream *stream, const AVPacket *packet)
{
  g_autoptr (AVFrame) frame = av_frame_alloc ();
  gboolean changes = FALSE;

  if (!sound->is_tried) {
    sound->is_tried = TRUE;
    sound->decoder = tool_av_decoder_new (stream);
    if (sound->decoder && avcodec_open2 (sound->decoder, NULL, NULL) < 0)
      avcodec_free_context (&sound->decoder);
  }
  if (!sound->decoder || avcodec_send_packet (sound->decoder, packet) < 0)
    return FALSE;
  while (avcodec_receive_frame (sound->decoder, frame) >= 0) {
    if (!sound->widest)
      sound->widest = av_frame_clone (frame);

    AVFrame *widest = sound->widest;
    changes |= frame->sample_rate != widest->sample_rate ||
        frame->ch_layout.nb_channels != widest->ch_layout.nb_channels;
    widest->sample_rate = MAX (widest->sample_rate, frame->sample_rate);
    if (frame->ch_layout.nb_channels > widest->ch_layout.nb_channels)
      av_channel_layout_copy (&widest->ch_layout, &frame->ch_layout);
  }
  return changes;
}

static void
describe_sound (const Sound *sound, AVCodecParameters *parameters)
{
  if (!sound->widest)
    return;
  parameters->format = sound->widest->format;
  parameters->sample_rate = sound->widest->sample_rate;
  av_channel_layout_copy (&parameters->ch_layout, &sound->widest->ch_layout);
  if (!parameters->frame_size)
    parameters->frame_size = sound->decoder->frame_size;
}

static void
add_key_frame (GArray *all, KeyFrame key)
{
  const KeyFrame *last = all->len ? &g_array_index (all, KeyFrame, all->len - 1) : NULL;

  if (!last || ABS (key.pts - last->pts) >= TOOL_SECOND)
    g_array_append_val (all, key);
}

ToolSurvey *
tool_survey_new (ToolDemuxer *demuxer, gint64 end, gboolean reads_sound, const ToolMonitor *monitor,
    GError **error)
{
  AVFormatContext *format = demuxer->format;
  g_autoptr (GArray) sounds = g_array_new (FALSE, TRUE, sizeof (Sound));
  g_autoptr (AVPacket) packet = av_packet_alloc ();
  ToolSurvey *self = g_new (ToolSurvey, 1);

  *self = (ToolSurvey){ tool_clock_new (format->iformat->flags & AVFMT_TS_DISCONT),
    g_array_new (FALSE, TRUE, sizeof (ToolSurveyTrack)),
    g_array_new (FALSE, FALSE, sizeof (KeyFrame)) };
  g_array_set_clear_func (sounds, clear_sound);
  for (guint64 i = 1; i % CHECK_PERIOD || tool_clock_settle (self->clock) < end + MARGIN;
       i++, av_packet_unref (packet)) {
    if (!tool_monitor_check (monitor, error)) {
      tool_survey_free (self);
      return NULL;
    }
    /* Whoever reads the packets next meets an error again, and reports it. */
    int code = av_read_frame (format, packet);
    if (code == AVERROR (EAGAIN))
      continue;
    if ((self->is_whole = code < 0))
      break;

    const AVStream *stream = format->streams[packet->stream_index];
    enum AVMediaType type = stream->codecpar->codec_type;
    if (stream->discard == AVDISCARD_ALL)
      continue;
    g_array_set_size (self->tracks, format->nb_streams);
    g_array_set_size (sounds, format->nb_streams);

    ToolSurveyTrack *track = &g_array_index (self->tracks, ToolSurveyTrack, stream->index);
    tool_packet_convert_times (packet, format);
    if (type == AVMEDIA_TYPE_VIDEO && packet->flags & AV_PKT_FLAG_KEY &&
        packet->pts != AV_NOPTS_VALUE)
      add_key_frame (self->key_frames, (KeyFrame){ stream->index, track->packets, packet->pts });
    tool_clock_add (self->clock, packet, track->packets++,
        type != AVMEDIA_TYPE_VIDEO && type != AVMEDIA_TYPE_AUDIO);
    if (reads_sound && type == AVMEDIA_TYPE_AUDIO)
      track->changes |= listen (&g_array_index (sounds, Sound, stream->index), stream, packet);
  }
  self->end = tool_clock_settle (self->clock);
  g_array_set_size (self->tracks, format->nb_streams);
  for (guint i = 0; i < sounds->len; i++)
    describe_sound (&g_array_index (sounds, Sound, i), format->streams[i]->codecpar);
  return self;
}

guint64
tool_survey_find_key_frame (const ToolSurvey *self, int stream, gint64 time)
{
  for (guint i = self->key_frames->len; i-- > 0;) {
    const KeyFrame *key = &g_array_index (self->key_frames, KeyFrame, i);

    if (key->stream == stream &&
        key->pts + tool_clock_get_offset (self->clock, stream, key->number) <= time)
      return key->number;
  }
  return 0;
}

void
tool_survey_free (ToolSurvey *self)
{
  tool_clock_free (self->clock);
  g_array_unref (self->tracks);
  g_array_unref (self->key_frames);
  g_free (self);
}
