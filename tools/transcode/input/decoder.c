/* Decodes an input's video into frames whose times go forward. */
#include "decoder.h"

#include "gpu.h"
#include "tools/transcode/av/pixels.h"

#define UNKNOWN_RATE ((AVRational){ 25, 1 })
#define MAX_RATE 1000
#define MAX_SIDE 32768

struct ToolDecoder {
  ToolInput *input;
  ToolCursor *cursor;
  AVCodecContext *codec;
  ToolLog log;
  AVFrame *ahead;    /* read by a seek or a trial */
  gint64 last, next; /* the start and the end of the latest frame */
  gboolean has_packets, has_frames, has_sought, has_complained, is_time_known, is_flushed;
  gboolean is_mid_group; /* it began without the pictures that the first ones refer to */
  gboolean is_field_order_settled;
  gboolean is_on_gpu;          /* as the latest frame was */
  gboolean is_on_trial;        /* the GPU has yet to give a frame, so a failure may be its own */
  ToolFields container_fields; /* for frames that do not say so themselves */
};

static gboolean
refuse_size (GError **error)
{
  return tool_fail (error,
      "Its pictures are over the limit of %d pixels a side and %d in all. Scale it first.",
      MAX_SIDE, TOOL_MAX_PIXELS);
}

static gboolean
check_size (int width, int height, GError **error)
{
  return (MAX (width, height) <= MAX_SIDE && (gint64) width * height <= TOOL_MAX_PIXELS) ||
      refuse_size (error);
}

static gboolean
open_codec (ToolDecoder *self, gboolean key_frames_only, GError **error)
{
  const AVCodecParameters *parameters = self->input->video->codecpar;
  const char *name = avcodec_get_name (parameters->codec_id);
  AVCodecContext *codec = self->codec = tool_av_decoder_new (self->input->video);

  if (!codec)
    return tool_fail (error, "This FFmpeg has no decoder for its video, which is %s.",
        parameters->codec_id ? name : av_fourcc2str (parameters->codec_tag));
  if (!check_size (parameters->width, parameters->height, error))
    return FALSE;
  codec->opaque = &self->log;
  codec->hw_device_ctx = self->is_on_trial ? av_buffer_ref (self->input->options.gpu) : NULL;
  /* Each thread would take one of the GPU's few surfaces. */
  codec->thread_count = self->is_on_trial ? 1 : 0;
  codec->flags |= AV_CODEC_FLAG_UNALIGNED; /* or else it crops too little at the left */
  codec->max_pixels = TOOL_MAX_PIXELS;
  codec->skip_frame = key_frames_only ? AVDISCARD_NONKEY : AVDISCARD_DEFAULT;
  codec->err_recognition = AV_EF_CRCCHECK;
  /* These decoders report damage only if asked. The others would then fail on harmless flaws, and
   * TIFF's on any tag that it does not know. */
  if (!self->input->options.salvages && parameters->codec_id != AV_CODEC_ID_TIFF &&
      avcodec_descriptor_get (parameters->codec_id)->props & AV_CODEC_PROP_INTRA_ONLY)
    codec->err_recognition |= AV_EF_EXPLODE;

  int code = avcodec_open2 (codec, NULL, NULL);
  g_autofree char *cause = tool_log_explain (&self->log, code);
  return code >= 0 || tool_fail (error, "Its %s video cannot be decoded (%s).", name, cause);
}

static ToolDecoder *
make (ToolInput *input, gboolean key_frames_only, gboolean tries_gpu, GError **error)
{
  g_autofree gboolean *wanted = g_new0 (gboolean, input->demuxer->format->nb_streams);
  ToolDecoder *self = g_new0 (ToolDecoder, 1);

  self->input = input;
  self->is_on_trial = tries_gpu;
  wanted[input->video->index] = TRUE;
  if (!open_codec (self, key_frames_only, error) ||
      !(self->cursor = tool_cursor_new (input, wanted, error)))
    g_clear_pointer (&self, tool_decoder_free);
  return self;
}

/* Only the first frame shows whether the GPU takes this profile and size. After any failure the CPU
 * starts again, and finds any fault that is the file's. */
ToolDecoder *
tool_decoder_new (ToolInput *input, gboolean key_frames_only, GError **error)
{
  ToolDecoder *self = input->options.gpu && tool_gpu_is_exact (input->video->codecpar)
      ? make (input, key_frames_only, TRUE, NULL)
      : NULL;
  AVFrame *first = NULL;

  if (self && tool_decoder_read (self, &first, NULL) && self->is_on_gpu) {
    self->ahead = first;
    self->is_on_trial = FALSE;
    input->is_decoded_on_gpu = TRUE;
    return self;
  }
  av_frame_free (&first);
  g_clear_pointer (&self, tool_decoder_free);
  return make (input, key_frames_only, FALSE, error);
}

static gboolean
fail_on_gpu (const ToolDecoder *self, int code, GError **error)
{
  return tool_fail (error,
      "The GPU failed to decode its video near %.1f s (%s). Leave out --decoder gpu.",
      tool_seconds (self->next), av_err2str (code));
}

static gboolean
is_plausible (AVRational rate)
{
  return rate.num > 0 && rate.den > 0 && av_q2d (rate) < MAX_RATE;
}

static AVRational
choose_rate (AVRational first, AVRational second)
{
  return is_plausible (first) ? first : is_plausible (second) ? second : UNKNOWN_RATE;
}

static AVRational
guess_rate (const ToolDecoder *self)
{
  return av_guess_frame_rate (self->input->demuxer->format, self->input->video, NULL);
}

AVRational
tool_decoder_get_rate (const ToolDecoder *self)
{
  return choose_rate (guess_rate (self), self->codec->framerate);
}

AVRational
tool_decoder_get_coded_rate (const ToolDecoder *self)
{
  return choose_rate (self->codec->framerate, guess_rate (self));
}

/* Judges what the decoder has returned and said. */
static gboolean
check_damage (ToolDecoder *self, int code, const AVFrame *frame, GError **error)
{
  ToolInput *input = self->input;
  gboolean is_damage;
  g_autofree char *cause = tool_log_take (&self->log, &is_damage);

  if (cause && strstr (cause, "exceeds specified max pixel count"))
    return refuse_size (error);
  is_damage |=
      code < 0 || (frame && (frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT));
  if (self->is_on_gpu && (code == AVERROR_EXTERNAL || code == AVERROR (ENOMEM)))
    return fail_on_gpu (self, code, error);
  if (self->is_mid_group || (!is_damage && !cause))
    return TRUE;
  if (self->is_on_trial)
    return fail_on_gpu (self, code, error);
  if (!is_damage) {
    if (!self->has_complained)
      tool_note (input->monitor, "Its video may be damaged near %.1f s: the decoder says \"%s\".",
          tool_seconds (self->next), cause);
    self->has_complained = TRUE;
    return TRUE;
  }
  if (self->has_frames && tool_input_is_ragged_at (input, self->next)) {
    tool_note (input->monitor, "Its last frames are damaged, as when a recording is stopped.");
    return TRUE;
  }
  return tool_input_report_damage (input, error,
      "Its video is cut short or damaged near %.1f s (%s)", tool_seconds (self->next),
      cause ? cause : av_err2str (code < 0 ? code : AVERROR_INVALIDDATA));
}

static gboolean
feed (ToolDecoder *self, GError **error)
{
  g_autoptr (AVPacket) packet = NULL;

  if (!tool_cursor_read (self->cursor, &packet, error))
    return FALSE;
  if (packet && packet->size == 0) /* it would end the stream */
    return TRUE;
  /* Not all decoders heed skip_frame. */
  if (packet && self->codec->skip_frame == AVDISCARD_NONKEY && !(packet->flags & AV_PKT_FLAG_KEY))
    return TRUE;
  if (packet && !self->has_packets && !(packet->flags & AV_PKT_FLAG_KEY)) {
    self->is_mid_group = TRUE;
    if (!self->has_sought)
      tool_note (self->input->monitor,
          "Its video starts between key frames, so its first pictures may be missing.");
  }
  self->has_packets = TRUE;

  int code = avcodec_send_packet (self->codec, packet);
  self->is_flushed = !packet;
  return check_damage (self, code == AVERROR_EOF ? 0 : code, NULL, error);
}

/* Where frames are reordered, an MP4's packet lasts until the next one is decoded, which may be
 * long after the video's end. */
static gint64
choose_duration (const ToolDecoder *self, gint64 time, gint64 of_packet)
{
  gint64 usual = av_rescale_q (1, av_inv_q (tool_decoder_get_rate (self)), TOOL_NANOSECONDS);
  gint64 end = self->input->video_end;

  if (of_packet <= 0)
    return usual;
  return end > 0 && self->codec->has_b_frames ? MIN (of_packet, MAX (end - time, usual))
                                              : of_packet;
}

/* Pictures and bare streams have no times, and muxers take none that repeat or go back. */
static gboolean
straighten (ToolDecoder *self, AVFrame *frame, GError **error)
{
  gint64 time = frame->best_effort_timestamp;

  self->is_time_known = time != AV_NOPTS_VALUE;
  if (!self->is_time_known) {
    time = self->next;
  } else if (self->has_frames && time <= self->last) {
    if (time < self->last - TOOL_MAX_JITTER &&
        !tool_input_report_restart (self->input, self->last, time, error))
      return FALSE;
    time = self->last + TOOL_MSECOND;
    tool_note (
        self->input->monitor, "Moved frames whose times repeat or go back, to keep them all.");
  }
  TOOL_FRAME_DURATION (frame) = choose_duration (self, time, TOOL_FRAME_DURATION (frame));
  self->last = frame->pts = time;
  self->next = MIN (time + TOOL_FRAME_DURATION (frame), TOOL_FOREVER);
  return TRUE;
}

/* Codecs such as HuffYUV have no flag for fields, and leave it to the container. */
static void
mark_fields (ToolDecoder *self, AVFrame *frame)
{
  enum AVFieldOrder order = self->input->video->codecpar->field_order;

  if (!self->is_field_order_settled && order > AV_FIELD_PROGRESSIVE && !frame->repeat_pict &&
      tool_av_get_fields (frame) == TOOL_PROGRESSIVE)
    self->container_fields =
        order == AV_FIELD_TT || order == AV_FIELD_TB ? TOOL_TOP_FIRST : TOOL_BOTTOM_FIRST;
  self->is_field_order_settled = TRUE;
  if (self->container_fields != TOOL_PROGRESSIVE)
    tool_av_set_fields (frame, self->container_fields);
}

gboolean
tool_decoder_read (ToolDecoder *self, AVFrame **frame, GError **error)
{
  const ToolInput *input = self->input;
  g_autoptr (AVFrame) made = av_frame_alloc ();
  int code;

  if ((*frame = g_steal_pointer (&self->ahead)))
    return TRUE;
  while ((code = avcodec_receive_frame (self->codec, made)) < 0) {
    if (code == AVERROR_EOF || (code == AVERROR (EAGAIN) && self->is_flushed))
      return check_damage (self, 0, NULL, error);
    if (!tool_monitor_check (input->monitor, error) ||
        !(code == AVERROR (EAGAIN) ? feed (self, error) : check_damage (self, code, NULL, error)))
      return FALSE;
  }
  if (!check_damage (self, 0, made, error) || !check_size (made->width, made->height, error))
    return FALSE;
  self->is_on_gpu = made->hw_frames_ctx != NULL;
  if ((code = tool_gpu_download (made)) < 0)
    return fail_on_gpu (self, code, error);
  if (!straighten (self, made, error))
    return FALSE;
  mark_fields (self, made);
  tool_av_crop (input->video, made);
  tool_pixels_state_range (made);
  made->sample_aspect_ratio =
      av_guess_sample_aspect_ratio (input->demuxer->format, input->video, made);
  self->has_frames = TRUE;
  self->is_mid_group = FALSE;
  *frame = g_steal_pointer (&made);
  return TRUE;
}

/* Demuxers seek by the time of decoding, and some key frames give no picture at once. So it goes
 * further back until a picture is early enough. */
gboolean
tool_decoder_seek (ToolDecoder *self, gint64 time, GError **error)
{
  /* A palette comes once, with the first frame that uses it, and a seek would pass it by. */
  gboolean has_palette = self->input->video->codecpar->format == AV_PIX_FMT_PAL8 &&
      !tool_demuxer_is (self->input->demuxer, "image2");

  /* Then, or without times, there is no seeking, only counting on. */
  if (self->has_frames && (has_palette || !self->is_time_known) && self->next <= time)
    return TRUE;
  for (gint64 lead = 0;; lead = lead ? 4 * lead : TOOL_SECOND / 2) {
    gint64 target = has_palette ? 0 : MAX (time - lead, 0);
    g_autoptr (AVFrame) frame = NULL;

    av_frame_free (&self->ahead);
    if (!tool_cursor_seek (self->cursor, target, error))
      return FALSE;
    avcodec_flush_buffers (self->codec);
    g_free (tool_log_take (&self->log, NULL));
    self->has_packets = self->has_frames = self->is_flushed = FALSE;
    self->has_sought = self->is_mid_group = !tool_cursor_is_at_start (self->cursor);
    self->next = 0;
    if (!tool_decoder_read (self, &frame, error))
      return FALSE;
    if (!self->has_sought || (frame && self->is_time_known && frame->pts <= time)) {
      self->ahead = g_steal_pointer (&frame);
      return TRUE;
    }
  }
}

void
tool_decoder_free (ToolDecoder *self)
{
  avcodec_free_context (&self->codec);
  av_frame_free (&self->ahead);
  g_clear_pointer (&self->cursor, tool_cursor_free);
  g_free (self);
}
