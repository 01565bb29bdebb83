/* Writes packets into an output's hidden file. */
#include "muxer.h"

#include "tools/transcode/monitor.h"

#include <errno.h>
#include <unistd.h>

#define BUFFER_SIZE (256 << 10)

typedef struct {
  guint64 packets;
  gint64 last_dts;
} Track;

static int
write_bytes (void *opaque, ToolWrittenByte *bytes, int size)
{
  ToolMuxer *self = opaque;

  for (ssize_t done = 0, count; done < size; done += count) {
    if ((count = write (self->output->fd, bytes + done, size - done)) < 0)
      return AVERROR (self->write_errno = errno);
  }
  return size;
}

static int64_t
seek (void *opaque, int64_t offset, int whence)
{
  const ToolMuxer *self = opaque;

  return whence & AVSEEK_SIZE ? AVERROR (ENOSYS)
                              : lseek (self->output->fd, offset, whence & ~AVSEEK_FORCE);
}

ToolMuxer *
tool_muxer_new (const ToolContainer *container, const ToolOutput *output)
{
  ToolMuxer *self = g_new (ToolMuxer, 1);

  *self = (ToolMuxer){ container, output, .tracks = g_array_new (FALSE, TRUE, sizeof (Track)) };
  avformat_alloc_output_context2 (&self->format, NULL, container->muxer, NULL);
  self->format->opaque = &self->log;
  self->format->pb =
      avio_alloc_context (av_malloc (BUFFER_SIZE), BUFFER_SIZE, 1, self, NULL, write_bytes, seek);
  /* Or else MP4 gets no boxes for 360-degree and stereo video. */
  self->format->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
  av_dict_set (&self->options, "default_mode", "passthrough", 0);
  return self;
}

static gboolean
check (ToolMuxer *self, int code, GError **error)
{
  if (code >= 0 && !self->write_errno)
    return TRUE;

  g_autofree char *cause = self->write_errno ? g_strdup (g_strerror (self->write_errno))
                                             : tool_log_explain (&self->log, code);
  return tool_fail (error, "Cannot write %s: %s.", self->output->path, cause);
}

gboolean
tool_muxer_start (ToolMuxer *self, GError **error)
{
  g_array_set_size (self->tracks, self->format->nb_streams);
  return check (self, avformat_write_header (self->format, &self->options), error);
}

gboolean
tool_muxer_write (
    ToolMuxer *self, const AVStream *stream, AVPacket *packet, AVRational time_base, GError **error)
{
  Track *track = &g_array_index (self->tracks, Track, stream->index);

  packet->stream_index = stream->index;
  packet->pos = -1;
  av_packet_rescale_ts (packet, time_base, stream->time_base);
  /* Matroska would move all tracks for a time before 0, even for one that is only rounded, or for
   * the first packet of Vorbis, which gives no samples. */
  if (!self->container->is_mp4 && packet->pts < 0 &&
      (packet->pts == -1 ||
          (stream->codecpar->codec_id == AV_CODEC_ID_VORBIS && track->packets == 0)))
    packet->pts = 0;
  if (packet->dts == AV_NOPTS_VALUE || packet->dts > packet->pts)
    packet->dts = packet->pts;
  /* Matroska takes two packets at one time, and MP4 does not. */
  if (track->packets > 0)
    packet->dts = MAX (packet->dts, track->last_dts + self->container->is_mp4);
  packet->pts = MAX (packet->pts, packet->dts);

  /* The muxer would only warn, and move the packet. */
  gint64 step =
      MAX (packet->pts - (track->packets ? track->last_dts : packet->dts), packet->duration);
  if (self->container->is_mp4 && step >= G_MAXINT)
    return tool_fail (error, "A track pauses for %.0f s, which a .%s file cannot hold. Write .mkv.",
        (double) step * av_q2d (stream->time_base), self->container->extension);
  track->packets++;
  track->last_dts = packet->dts;
  return check (self, av_interleaved_write_frame (self->format, packet), error);
}

gboolean
tool_muxer_encode (ToolMuxer *self, const AVStream *stream, AVCodecContext *encoder,
    const AVFrame *frame, GError **error)
{
  g_autoptr (AVPacket) packet = av_packet_alloc ();
  int code = avcodec_send_frame (encoder, frame);

  while (code >= 0 && (code = avcodec_receive_packet (encoder, packet)) >= 0) {
    if (!tool_muxer_write (self, stream, packet, encoder->time_base, error))
      return FALSE;
  }
  return code == AVERROR (EAGAIN) || code == AVERROR_EOF ||
      tool_fail (error, "The encoder %s failed: %s.", encoder->codec->name, av_err2str (code));
}

guint64
tool_muxer_count_packets (const ToolMuxer *self, const AVStream *stream)
{
  return g_array_index (self->tracks, Track, stream->index).packets;
}

gboolean
tool_muxer_finish (ToolMuxer *self, GError **error)
{
  return check (self, av_write_trailer (self->format), error);
}

void
tool_muxer_free (ToolMuxer *self)
{
  AVIOContext *io = self->format->pb;

  avformat_free_context (self->format);
  av_freep (&io->buffer);
  avio_context_free (&io);
  av_dict_free (&self->options);
  g_array_unref (self->tracks);
  g_free (self);
}

gint64
tool_span_map (const ToolSpan *span, gint64 time)
{
  double mapped = (double) (time - span->zero) / span->speed;

  return span->speed == 1 ? time - span->zero
                          : (gint64) CLAMP (mapped, -TOOL_FOREVER, TOOL_FOREVER);
}
