/* What the kinds of track share. */
#include "track.h"

/* Sound that fails for longer than this is damaged, even at the end. */
#define MAX_RAGGED_END (TOOL_SECOND / 2)

AVCodecContext *
tool_track_open_decoder (const ToolTrack *track)
{
  g_autoptr (AVCodecContext) decoder = tool_av_decoder_new (track->from);

  return decoder && avcodec_open2 (decoder, NULL, NULL) >= 0 ? g_steal_pointer (&decoder) : NULL;
}

int
tool_track_pass_over (AVCodecContext *decoder, const AVPacket *packet)
{
  g_autoptr (AVFrame) frame = av_frame_alloc ();
  int code = decoder ? avcodec_send_packet (decoder, packet) : AVERROR (EAGAIN);

  while (code >= 0)
    code = avcodec_receive_frame (decoder, frame);
  return code == AVERROR (EAGAIN) ? 0 : code;
}

gboolean
tool_track_check_sound (ToolTrack *track, int code, gint64 time, GError **error)
{
  gboolean is_damaged = track->has_decoded && track->is_failing &&
      (code >= 0 || time > track->failing_since + MAX_RAGGED_END);

  if (code < 0 && !track->is_failing)
    track->failing_since = time;
  track->is_failing = code < 0;
  track->has_decoded |= code >= 0;
  return !is_damaged ||
      tool_input_report_damage (track->input, error, "The sound of %s is damaged near %.1f s",
          track->name, tool_seconds (track->failing_since));
}

gboolean
tool_span_map_cue (const ToolSpan *span, AVPacket *packet)
{
  gint64 start = packet->pts, end = start + packet->duration;

  if (start == AV_NOPTS_VALUE || start >= span->end || (start < span->zero && end <= span->zero))
    return FALSE;
  packet->dts = packet->pts = tool_span_map (span, MAX (start, span->zero));
  packet->duration = tool_span_map (span, MIN (end, span->end)) - packet->pts;
  return TRUE;
}
