/* Sound that is decoded and encoded anew, in step with the video.
 *
 * Its frames come in runs that have one format and no break in time. Each run has its own graph,
 * and is placed by its first frame's time: after silence, or with its start skipped. */
#include "sound-format.h"

#include "tools/transcode/av/graph.h"

#include <libavutil/audio_fifo.h>

/* Times that wander by less are the container's rounding, or a recorder's jitter. */
#define JITTER (40 * TOOL_MSECOND)
/* A pause is filled with silence, which every player understands. A longer one is left as a gap in
 * the times, except in QuickTime's PCM, which has no times of its own. */
#define MAX_SILENCE_SECONDS 10
#define MAX_PCM_SILENCE_SECONDS 3600
/* A decoder gives right samples this long after it has started, and no packet is longer. */
#define PRE_ROLL (2 * TOOL_SECOND)
#define ANY_FRAME_SIZE 1024
#define TEMPO_PADDING 16384 /* samples */
#define MIN_TEMPO 0.5
#define MAX_TEMPO 2.0

typedef struct {
  AVCodecContext *decoder, *encoder;
  ToolGraph *graph;
  AVAudioFifo *fifo;
  gint64 run_start, run_samples, expected; /* the times are the input's */
  gint64 position;                         /* of the fifo's start, in the output's samples */
  gint64 skip;                             /* samples of this run that are yet to be dropped */
  gboolean has_frames;
} Sound;

static gboolean
open_sound (ToolTrack *track, GError **error)
{
  Sound *self = track->state;

  self->decoder = tool_track_open_decoder (track);
  if (!self->decoder) {
    tool_note (
        track->input->monitor, "Left out %s, whose sound this FFmpeg cannot decode.", track->name);
    return TRUE;
  }
  self->encoder = tool_sound_open_encoder (track, error);
  if (!self->encoder)
    return FALSE;
  self->fifo =
      av_audio_fifo_alloc (self->encoder->sample_fmt, self->encoder->ch_layout.nb_channels, 1);
  track->to = avformat_new_stream (track->muxer->format, NULL);
  track->to->time_base = self->encoder->time_base;
  tool_sound_describe (track, self->encoder);
  return TRUE;
}

static gint64
to_samples (const ToolTrack *track, gint64 time)
{
  const Sound *self = track->state;

  return av_rescale (tool_span_map (track->span, time), self->encoder->sample_rate, TOOL_SECOND);
}

static int
get_frame_size (const Sound *self)
{
  return self->encoder->frame_size > 0 ? self->encoder->frame_size : ANY_FRAME_SIZE;
}

static AVFrame *
make_silence (const AVCodecContext *encoder, int samples)
{
  AVFrame *frame = av_frame_alloc ();

  frame->format = encoder->sample_fmt;
  frame->sample_rate = encoder->sample_rate;
  frame->nb_samples = samples;
  av_channel_layout_copy (&frame->ch_layout, &encoder->ch_layout);
  av_frame_get_buffer (frame, 0);
  av_samples_set_silence (
      frame->extended_data, 0, samples, frame->ch_layout.nb_channels, frame->format);
  return frame;
}

/* Encodes whole frames, and at the end the rest too. */
static gboolean
encode (ToolTrack *track, gboolean is_end, GError **error)
{
  Sound *self = track->state;
  gint64 end = to_samples (track, track->span->end);

  while (av_audio_fifo_size (self->fifo) >= (is_end ? 1 : get_frame_size (self))) {
    gint64 samples =
        MIN (MIN (av_audio_fifo_size (self->fifo), get_frame_size (self)), end - self->position);

    if (samples <= 0) {
      av_audio_fifo_reset (self->fifo);
      break;
    }

    g_autoptr (AVFrame) frame = make_silence (self->encoder, (int) samples);
    av_audio_fifo_read (self->fifo, (void **) frame->extended_data, frame->nb_samples);
    frame->pts = self->position;
    self->position += samples;
    if (!tool_muxer_encode (track->muxer, track->to, self->encoder, frame, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
add (ToolTrack *track, AVFrame *frame, GError **error)
{
  Sound *self = track->state;
  int skipped = (int) MIN (self->skip, frame->nb_samples), samples = frame->nb_samples - skipped;

  self->skip -= skipped;
  if (samples == 0)
    return TRUE;

  g_autoptr (AVFrame) rest = skipped ? make_silence (self->encoder, samples) : NULL;
  if (rest)
    av_samples_copy (rest->extended_data, frame->extended_data, 0, skipped, samples,
        frame->ch_layout.nb_channels, frame->format);
  av_audio_fifo_write (self->fifo, (void **) (rest ? rest : frame)->extended_data, samples);
  return encode (track, FALSE, error);
}

static gboolean
add_silence (ToolTrack *track, gint64 samples, GError **error)
{
  const Sound *self = track->state;

  for (; samples > 0; samples -= ANY_FRAME_SIZE) {
    g_autoptr (AVFrame) silence = make_silence (self->encoder, (int) MIN (samples, ANY_FRAME_SIZE));

    if (!add (track, silence, error) || !tool_monitor_check (track->input->monitor, error))
      return FALSE;
  }
  return TRUE;
}

/* NULL ends the run, without the padding that a change of speed adds. */
static gboolean
convert (ToolTrack *track, AVFrame *frame, GError **error)
{
  const Sound *self = track->state;

  if (!tool_graph_push (self->graph, frame, error))
    return FALSE;
  while (TRUE) {
    g_autoptr (AVFrame) converted = NULL;

    if (!tool_graph_pull (self->graph, &converted, error))
      return FALSE;
    if (!converted)
      return TRUE;
    if (!frame && track->span->speed != 1) {
      gint64 rest =
          to_samples (track, self->expected) - self->position - av_audio_fifo_size (self->fifo);

      converted->nb_samples = (int) CLAMP (rest, 0, converted->nb_samples);
      if (rest <= 0)
        return TRUE;
    }
    if (!add (track, converted, error) || !tool_monitor_check (track->input->monitor, error))
      return FALSE;
  }
}

/* Makes the next sample that is added the one at @time. */
static gboolean
move_to (ToolTrack *track, gint64 time, GError **error)
{
  Sound *self = track->state;
  gint64 target = to_samples (track, MIN (time, track->span->end));
  gint64 gap = target - self->position - av_audio_fifo_size (self->fifo);
  gint64 seconds = gap / self->encoder->sample_rate;
  gboolean has_times =
      !track->muxer->container->is_mp4 || !av_get_exact_bits_per_sample (self->encoder->codec_id);

  self->skip = MAX (-gap, 0);
  if (!self->has_frames) {
    self->position = MAX (target, 0);
    return TRUE;
  }
  if (time < self->expected - JITTER)
    tool_note (track->input->monitor, "Dropped sound of %s that overlaps, to keep it in sync.",
        track->name);
  if (!has_times && seconds >= MAX_PCM_SILENCE_SECONDS)
    return tool_fail (error, "The sound of %s pauses for over an hour. Write .mkv.", track->name);
  if (!has_times || seconds < MAX_SILENCE_SECONDS)
    return add_silence (track, gap, error);
  if (!add_silence (track, get_frame_size (self) - av_audio_fifo_size (self->fifo), error))
    return FALSE;
  self->position = target;
  return TRUE;
}

static char *
describe_graph (const ToolTrack *track)
{
  const AVCodecContext *encoder = ((const Sound *) track->state)->encoder;
  GString *filters = g_string_new (NULL);
  double rest = track->span->speed;
  char text[256];

  /* atempo holds back the last samples, unless silence follows. */
  if (track->span->speed != 1)
    g_string_append_printf (
        filters, "apad=pad_len=%d,", (int) (TEMPO_PADDING * MAX (track->span->speed, 1)));
  while (rest != 1) {
    /* Outside this range, one atempo refuses or skips samples. */
    double tempo = CLAMP (rest, MIN_TEMPO, MAX_TEMPO);

    rest /= tempo;
    g_string_append_printf (filters, "atempo=%s,", g_ascii_dtostr (text, sizeof text, tempo));
  }
  g_string_append_printf (filters, "aformat=sample_fmts=%s:sample_rates=%d",
      av_get_sample_fmt_name (encoder->sample_fmt), encoder->sample_rate);
  av_channel_layout_describe (&encoder->ch_layout, text, sizeof text);
  g_string_append_printf (filters, ":channel_layouts=%s", text);
  return g_string_free (filters, FALSE);
}

static gboolean
start_run (ToolTrack *track, const AVFrame *frame, gint64 time, GError **error)
{
  Sound *self = track->state;
  const AVChannelLayout *from = &frame->ch_layout, *to = &self->encoder->ch_layout;
  g_autofree char *filters = describe_graph (track);

  if (self->graph && !convert (track, NULL, error))
    return FALSE;
  if (from->nb_channels > to->nb_channels)
    tool_note (track->input->monitor, "Mixed %d channels of %s down to the %d that it starts with.",
        from->nb_channels, track->name, to->nb_channels);
  g_clear_pointer (&self->graph, tool_graph_free);
  self->graph = tool_graph_new (frame, filters, error);
  self->run_start = time;
  self->run_samples = 0;
  return self->graph && move_to (track, time, error);
}

static gboolean
take_frame (ToolTrack *track, AVFrame *frame, GError **error)
{
  Sound *self = track->state;
  gint64 time = frame->pts != AV_NOPTS_VALUE ? frame->pts : self->expected;
  gboolean is_break = !self->has_frames || ABS (time - self->expected) > JITTER;

  if (!tool_track_check_sound (track, 0, time, error))
    return FALSE;
  tool_sound_place_channels (&frame->ch_layout);
  if ((is_break || !tool_graph_takes (self->graph, frame)) &&
      !start_run (track, frame, time, error))
    return FALSE;
  self->has_frames = TRUE;
  self->run_samples += frame->nb_samples;
  self->expected =
      self->run_start + av_rescale (self->run_samples, TOOL_SECOND, frame->sample_rate);
  return convert (track, frame, error);
}

static gboolean
write_sound (ToolTrack *track, AVPacket *packet, GError **error)
{
  g_autoptr (AVFrame) frame = av_frame_alloc ();
  Sound *self = track->state;
  const ToolSpan *span = track->span;

  if (packet && (packet->size == 0 || packet->pts > span->end + PRE_ROLL))
    return TRUE;
  /* A disc's packets of PCM end inside a sample, so the decoder must miss none. */
  if (packet && packet->pts != AV_NOPTS_VALUE &&
      packet->pts + packet->duration < span->zero - PRE_ROLL) {
    tool_track_pass_over (self->decoder, packet);
    return TRUE;
  }

  int code = avcodec_send_packet (self->decoder, packet);
  while (code != AVERROR (EAGAIN) && code != AVERROR_EOF) {
    if (code < 0)
      tool_note (
          track->input->monitor, "Left out some sound of %s that cannot be decoded.", track->name);
    if (code < 0 &&
        !tool_track_check_sound (track, code,
            packet && packet->pts != AV_NOPTS_VALUE ? packet->pts : self->expected, error))
      return FALSE;
    code = avcodec_receive_frame (self->decoder, frame);
    if (!tool_monitor_check (track->input->monitor, error) ||
        (code >= 0 && !take_frame (track, frame, error)))
      return FALSE;
  }
  return packet || !self->graph ||
      (convert (track, NULL, error) && encode (track, TRUE, error) &&
          tool_muxer_encode (track->muxer, track->to, self->encoder, NULL, error));
}

static void
clear_sound (gpointer state)
{
  Sound *self = state;

  avcodec_free_context (&self->decoder);
  avcodec_free_context (&self->encoder);
  g_clear_pointer (&self->graph, tool_graph_free);
  g_clear_pointer (&self->fifo, av_audio_fifo_free);
}

const ToolTrackKind tool_encoded_sound = { open_sound, write_sound, clear_sound, sizeof (Sound) };
