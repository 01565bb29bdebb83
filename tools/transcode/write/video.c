/* Encodes the filtered frames into the output's video track. */
#include "video.h"

#include "captions.h"
#include "quality.h"
#include "tools/transcode/av/colour.h"
#include "tools/transcode/av/frame.h"
#include "tools/transcode/av/pixels.h"

#include <libavutil/avstring.h>
#include <libavutil/stereo3d.h>

/* Lists of codecs, by what their streams say of the picture. */
#define STATE_SITING "h264,hevc"
#define STATE_RANGE STATE_SITING ",vp9,av1,mjpeg"
#define ARE_BT601 "mjpeg,vp8,theora"
#define ARE_CENTRED "mjpeg,mpeg1video,theora"
#define LACK_FIELDS "hevc,vp8,vp9,av1"

#define NOMINAL_RATE ((AVRational){ 30, 1 })
/* MPEG-4 part 2 takes no finer clock, and with this one MP4 can hold a frame for nine hours. */
#define MAX_TICKS 65535
#define USUAL_TICKS 60000
/* FFmpeg misplaces all the frames of an MP4 if one is shown 2^28 ticks after it is decoded. So no
 * frames are reordered across a pause this long, and none is decoded earlier than it must be by
 * more. */
#define LONG_PAUSE (180 * TOOL_SECOND)

/* A frame that is in the encoder, whose packets have no duration. */
typedef struct {
  gint64 pts, duration;
} Pending;

struct ToolVideo {
  ToolMuxer *muxer;
  ToolEncoding encoding;
  const ToolMonitor *monitor;
  AVCodecContext *codec;
  AVStream *stream;
  ToolLog log;
  ToolConverter *converter;
  GArray *pending;
  gint64 last_pts, last_dts, position;
  gint64 end, first_delay; /* of the latest frame; from decoding the first to showing it */
  gint64 long_pause;       /* in ticks */
  gboolean holds_captions;
};

static gboolean
is_among (const AVCodec *encoder, const char *codecs)
{
  return av_match_name (avcodec_get_name (encoder->id), codecs);
}

/* Matroska has tags for all three, but most lossy decoders overrule the one for the range. */
void
tool_video_set_shape (const ToolContainer *container, const AVCodec *encoder, ToolShape *shape)
{
  gboolean is_lossless = !(avcodec_descriptor_get (encoder->id)->props & AV_CODEC_PROP_LOSSY);

  if (!is_among (encoder, STATE_RANGE) && (container->is_mp4 || !is_lossless))
    shape->range = GST_VIDEO_COLOR_RANGE_16_235;
  if (is_among (encoder, ARE_BT601))
    shape->matrix = GST_VIDEO_COLOR_MATRIX_BT601;
  if (is_among (encoder, ARE_CENTRED))
    shape->siting = GST_VIDEO_CHROMA_SITE_JPEG;
  else if (!is_among (encoder, STATE_SITING) &&
      (container->is_mp4 || !(is_lossless || is_among (encoder, STATE_RANGE))))
    shape->siting = GST_VIDEO_CHROMA_SITE_MPEG2;
}

/* A clock on which the frames of @rate fall exactly, and if possible each millisecond too. */
static AVRational
choose_time_base (const AVCodec *encoder, AVRational rate)
{
  gint64 ticks = rate.num / av_gcd (rate.num, 1000) * 1000;

  if (tool_av_get_lists (encoder).frame_rates)
    return av_inv_q (rate);
  if (ticks > MAX_TICKS)
    ticks = rate.num <= MAX_TICKS ? rate.num : USUAL_TICKS;
  return av_make_q (1, (int) (ticks * MAX (USUAL_TICKS / ticks, 1)));
}

static AVFrame *
take_frame (ToolVideo *self, GstSample *sample, GError **error)
{
  g_autoptr (AVFrame) frame = tool_frame_from_sample (sample, self->encoding.original, error);

  if (!frame ||
      !tool_pixels_convert (&self->converter, &frame,
          tool_encoder_choose_pixels (self->encoding.encoder, frame->format), error))
    return NULL;
  return g_steal_pointer (&frame);
}

static void
configure (AVCodecContext *codec, const AVFrame *frame, const GstVideoInfo *info)
{
  ToolFields fields = tool_av_get_fields (frame);

  codec->width = frame->width;
  codec->height = frame->height;
  codec->pix_fmt = frame->format;
  codec->sample_aspect_ratio = frame->sample_aspect_ratio;
  codec->color_range = frame->color_range;
  codec->colorspace = frame->colorspace;
  codec->color_trc = frame->color_trc;
  codec->color_primaries = frame->color_primaries;
  codec->chroma_sample_location = frame->chroma_location;
  codec->framerate = info->fps_n > 0 ? av_make_q (info->fps_n, info->fps_d) : NOMINAL_RATE;
  codec->time_base = choose_time_base (codec->codec, codec->framerate);
  codec->thread_count = 0;
  codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  /* Or else the encoders of JPEG refuse limited range. */
  codec->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
  codec->field_order = fields == TOOL_PROGRESSIVE ? AV_FIELD_PROGRESSIVE
      : fields == TOOL_TOP_FIRST                  ? AV_FIELD_TB
                                                  : AV_FIELD_BT;
  if (fields != TOOL_PROGRESSIVE)
    codec->flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
}

/* H.264 and H.265 may state it in their frames, where the container says nothing. */
static void
keep_stereo_layout (const AVFrame *original, AVStream *stream)
{
  const AVFrameSideData *stereo = av_frame_get_side_data (original, AV_FRAME_DATA_STEREO3D);

  if (stereo && ((const AVStereo3D *) stereo->data)->type != AV_STEREO3D_2D)
    tool_av_add_side_data (stream, AV_PKT_DATA_STEREO3D, stereo->data, stereo->size);
}

static void
add_stream (ToolVideo *self, const GstCaps *caps)
{
  const AVCodecContext *codec = self->codec;
  AVStream *stream = self->stream = avformat_new_stream (self->muxer->format, NULL);

  avcodec_parameters_from_context (stream->codecpar, codec);
  stream->time_base = codec->time_base;
  stream->avg_frame_rate = codec->framerate;
  stream->sample_aspect_ratio = codec->sample_aspect_ratio;
  /* Apple's players take no other tag. */
  if (codec->codec_id == AV_CODEC_ID_HEVC && self->muxer->container->is_mp4)
    stream->codecpar->codec_tag = MKTAG ('h', 'v', 'c', '1');
  /* Or else MP4 gets no colour tags unless all three are known. */
  if (!is_among (codec->codec, STATE_RANGE) && codec->colorspace != AVCOL_SPC_UNSPECIFIED)
    av_dict_set (&self->muxer->options, "movflags", "+write_colr", AV_DICT_APPEND);
  tool_colour_write_hdr (caps, stream);
  keep_stereo_layout (self->encoding.original, stream);
}

static gboolean
open_codec (ToolVideo *self, GstSample *first, GError **error)
{
  g_autoptr (AVFrame) frame = take_frame (self, first, error);
  const GstCaps *caps = gst_sample_get_caps (first);
  GstVideoInfo info;

  if (!frame)
    return FALSE;
  gst_video_info_from_caps (&info, caps);
  self->codec = avcodec_alloc_context3 (self->encoding.encoder);
  self->codec->opaque = &self->log;
  configure (self->codec, frame, &info);
  tool_quality_configure (self->codec, self->encoding.quality, caps);
  self->holds_captions = av_opt_set (self->codec, "a53cc", "1", AV_OPT_SEARCH_CHILDREN) >= 0;
  av_opt_set (self->codec, "forced-idr", "1", AV_OPT_SEARCH_CHILDREN);
  self->long_pause = av_rescale_q (LONG_PAUSE, TOOL_NANOSECONDS, self->codec->time_base);

  int code = avcodec_open2 (self->codec, NULL, NULL);
  g_autofree char *cause = tool_log_explain (&self->log, code);
  if (code < 0)
    return tool_fail (error,
        "The encoder %s cannot start for %dx%d %s (%s). Choose another, or another --size.",
        self->encoding.encoder->name, frame->width, frame->height, GST_VIDEO_INFO_NAME (&info),
        cause);
  if (tool_av_get_fields (frame) != TOOL_PROGRESSIVE && is_among (self->codec->codec, LACK_FIELDS))
    tool_note (self->monitor,
        "Encoded its fields as whole frames, since %s cannot mark them. --codec h264 does.",
        self->codec->codec->name);
  add_stream (self, caps);
  return TRUE;
}

ToolVideo *
tool_video_new (ToolMuxer *muxer, const ToolEncoding *encoding, GstSample *first,
    const ToolMonitor *monitor, GError **error)
{
  ToolVideo *self = g_new (ToolVideo, 1);

  *self = (ToolVideo){ muxer, *encoding, monitor,
    .pending = g_array_new (FALSE, FALSE, sizeof (Pending)), .last_pts = -1, .last_dts = G_MININT64,
    .position = AV_NOPTS_VALUE };
  if (!open_codec (self, first, error))
    g_clear_pointer (&self, tool_video_free);
  return self;
}

static void
add_captions (ToolVideo *self, AVFrame *frame)
{
  double middle = (double) frame->pts + (double) TOOL_FRAME_DURATION (frame) / 2;

  if (!tool_captions_attach (
          self->encoding.captions, (gint64) (middle * self->encoding.speed), frame) ||
      self->holds_captions)
    return;
  tool_note (self->monitor,
      "Left out the closed captions, which %s cannot keep. --codec h264 does.",
      self->codec->codec->name);
}

/* A frame lasts until the next one, whatever it said itself. */
static void
set_times (ToolVideo *self, AVFrame *frame)
{
  AVRational time_base = self->codec->time_base;
  Pending now = { MAX (av_rescale_q (frame->pts, TOOL_NANOSECONDS, time_base), self->last_pts + 1),
    MAX (av_rescale_q (TOOL_FRAME_DURATION (frame), TOOL_NANOSECONDS, time_base), 1) };
  Pending *last =
      self->pending->len ? &g_array_index (self->pending, Pending, self->pending->len - 1) : NULL;

  if (last && last->pts == self->last_pts)
    last->duration = now.pts - last->pts;
  if (now.pts - self->last_pts > self->long_pause)
    frame->pict_type = AV_PICTURE_TYPE_I;
  g_array_append_val (self->pending, now);
  self->last_pts = frame->pts = now.pts;
  TOOL_FRAME_DURATION (frame) = now.duration;
  self->end = now.pts + now.duration;
}

/* An MP4's track lasts for the sum of the steps between its times of decoding. With reordering,
 * those lag some frames behind, so the last packet must make up for any long frames near the end.
 */
static void
stretch_to_end (const ToolVideo *self, AVPacket *packet)
{
  packet->dts = MAX (packet->dts, packet->pts - self->first_delay);
  packet->duration = MAX (packet->duration, self->end - self->first_delay - packet->dts);
}

static gboolean
write_packet (ToolVideo *self, AVPacket *packet, GError **error)
{
  gint64 longest_delay = self->last_pts;
  gint64 earliest =
      self->pending->len ? g_array_index (self->pending, Pending, 0).pts : packet->pts;

  for (guint i = 0; i < self->pending->len; i++) {
    if (g_array_index (self->pending, Pending, i).pts == packet->pts) {
      packet->duration = g_array_index (self->pending, Pending, i).duration;
      g_array_remove_index (self->pending, i);
      break;
    }
  }
  /* x265 leaves the time of decoding unset in a video of one or two frames. */
  if (self->codec->codec_id == AV_CODEC_ID_HEVC &&
      (packet->dts > packet->pts || packet->dts < -longest_delay))
    packet->dts = packet->pts;
  if (packet->dts != AV_NOPTS_VALUE && packet->dts < earliest - self->long_pause)
    packet->dts = MAX (earliest - self->long_pause, self->last_dts + 1);
  if (self->position == AV_NOPTS_VALUE && packet->dts != AV_NOPTS_VALUE)
    self->first_delay = packet->pts - packet->dts;
  if (self->pending->len == 0 && self->muxer->container->is_mp4)
    stretch_to_end (self, packet);
  self->last_dts = packet->dts;
  self->position = av_rescale_q (packet->dts, self->codec->time_base, TOOL_NANOSECONDS);
  return tool_muxer_write (self->muxer, self->stream, packet, self->codec->time_base, error);
}

gboolean
tool_video_write (ToolVideo *self, GstSample *sample, GError **error)
{
  g_autoptr (AVFrame) frame = sample ? take_frame (self, sample, error) : NULL;
  g_autoptr (AVPacket) packet = av_packet_alloc ();

  if (sample && !frame)
    return FALSE;
  if (frame) {
    add_captions (self, frame);
    set_times (self, frame);
    frame->quality = self->codec->global_quality;
  }

  int code = avcodec_send_frame (self->codec, frame);
  while (code >= 0 && (code = avcodec_receive_packet (self->codec, packet)) >= 0) {
    if (!write_packet (self, packet, error) || !tool_monitor_check (self->monitor, error))
      return FALSE;
  }
  if (code == AVERROR (EAGAIN) || (code == AVERROR_EOF && self->pending->len == 0))
    return TRUE;

  g_autofree char *cause = tool_log_explain (&self->log, code);
  return tool_fail (error, "The encoder %s failed: %s.", self->codec->codec->name,
      code == AVERROR_EOF ? "it did not give back every frame" : cause);
}

gint64
tool_video_get_position (const ToolVideo *self)
{
  return self->position;
}

void
tool_video_free (ToolVideo *self)
{
  avcodec_free_context (&self->codec);
  g_clear_pointer (&self->converter, tool_converter_free);
  g_array_unref (self->pending);
  g_free (self);
}
