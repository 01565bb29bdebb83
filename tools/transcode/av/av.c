/* FFmpeg's libraries as the program uses them. */
#include "av.h"

#define HAS_FIELD_FLAGS (LIBAVUTIL_VERSION_INT >= AV_VERSION_INT (58, 7, 100))
#define HAS_CODED_SIDE_DATA (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT (60, 30, 100))
#define IS_FFMPEG_7_1 (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT (61, 13, 100))

gboolean
tool_av_is_top_first (const AVFrame *frame)
{
#if HAS_FIELD_FLAGS
  return (frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0;
#else
  return frame->top_field_first;
#endif
}

ToolFields
tool_av_get_fields (const AVFrame *frame)
{
#if HAS_FIELD_FLAGS
  gboolean is_interlaced = frame->flags & AV_FRAME_FLAG_INTERLACED;
#else
  gboolean is_interlaced = frame->interlaced_frame;
#endif

  return !is_interlaced              ? TOOL_PROGRESSIVE
      : tool_av_is_top_first (frame) ? TOOL_TOP_FIRST
                                     : TOOL_BOTTOM_FIRST;
}

void
tool_av_set_fields (AVFrame *frame, ToolFields fields)
{
#if HAS_FIELD_FLAGS
  frame->flags &= ~(AV_FRAME_FLAG_INTERLACED | AV_FRAME_FLAG_TOP_FIELD_FIRST);
  frame->flags |= (fields != TOOL_PROGRESSIVE ? AV_FRAME_FLAG_INTERLACED : 0) |
      (fields == TOOL_TOP_FIRST ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
#else
  frame->interlaced_frame = fields != TOOL_PROGRESSIVE;
  frame->top_field_first = fields == TOOL_TOP_FIRST;
#endif
}

gconstpointer
tool_av_get_side_data (const AVStream *stream, enum AVPacketSideDataType type, size_t *size)
{
#if HAS_CODED_SIDE_DATA
  const AVPacketSideData *found = av_packet_side_data_get (
      stream->codecpar->coded_side_data, stream->codecpar->nb_coded_side_data, type);

  if (size)
    *size = found ? found->size : 0;
  return found ? found->data : NULL;
#else
  return av_stream_get_side_data (stream, type, size);
#endif
}

void
tool_av_add_side_data (
    AVStream *stream, enum AVPacketSideDataType type, gconstpointer data, size_t size)
{
#if HAS_CODED_SIDE_DATA
  AVPacketSideData *added = av_packet_side_data_new (
      &stream->codecpar->coded_side_data, &stream->codecpar->nb_coded_side_data, type, size, 0);
  uint8_t *copy = added ? added->data : NULL;
#else
  uint8_t *copy = av_stream_new_side_data (stream, type, size);
#endif

  if (copy)
    memcpy (copy, data, size);
}

void
tool_av_copy_parameters (AVStream *to, const AVStream *from)
{
  avcodec_parameters_copy (to->codecpar, from->codecpar);
  to->codecpar->codec_tag = 0;
#if !HAS_CODED_SIDE_DATA
  for (int i = 0; i < from->nb_side_data; i++)
    tool_av_add_side_data (
        to, from->side_data[i].type, from->side_data[i].data, from->side_data[i].size);
#endif
}

void
tool_av_crop (const AVStream *stream, AVFrame *frame)
{
#if IS_FFMPEG_7_1
  size_t size;
  const guint8 *sides = tool_av_get_side_data (stream, AV_PKT_DATA_FRAME_CROPPING, &size);

  if (size < 4 * sizeof (guint32))
    return;
  frame->crop_top = GST_READ_UINT32_LE (sides);
  frame->crop_bottom = GST_READ_UINT32_LE (sides + 4);
  frame->crop_left = GST_READ_UINT32_LE (sides + 8);
  frame->crop_right = GST_READ_UINT32_LE (sides + 12);
  av_frame_apply_cropping (frame, AV_FRAME_CROP_UNALIGNED);
#endif
}

gboolean
tool_av_is_tiled (const AVFormatContext *format)
{
#if LIBAVFORMAT_VERSION_MAJOR >= 61
  for (guint i = 0; i < format->nb_stream_groups; i++) {
    if (format->stream_groups[i]->type == AV_STREAM_GROUP_PARAMS_TILE_GRID)
      return TRUE;
  }
#endif
  return FALSE;
}

#if IS_FFMPEG_7_1
static gconstpointer
get_list (const AVCodec *codec, enum AVCodecConfig kind)
{
  gconstpointer list = NULL;

  return avcodec_get_supported_config (NULL, codec, kind, 0, &list, NULL) < 0 ? NULL : list;
}
#endif

ToolCodecLists
tool_av_get_lists (const AVCodec *codec)
{
#if IS_FFMPEG_7_1
  return (ToolCodecLists){ get_list (codec, AV_CODEC_CONFIG_PIX_FORMAT),
    get_list (codec, AV_CODEC_CONFIG_SAMPLE_FORMAT), get_list (codec, AV_CODEC_CONFIG_SAMPLE_RATE),
    get_list (codec, AV_CODEC_CONFIG_FRAME_RATE) };
#else
  return (ToolCodecLists){ codec->pix_fmts, codec->sample_fmts, codec->supported_samplerates,
    codec->supported_framerates };
#endif
}

gint64
tool_av_to_nanoseconds (gint64 time, AVRational time_base)
{
  if (time == AV_NOPTS_VALUE || time_base.den <= 0)
    return AV_NOPTS_VALUE;
  time = av_rescale_q (time, time_base, TOOL_NANOSECONDS);
  return time > -TOOL_FOREVER && time < TOOL_FOREVER ? time : AV_NOPTS_VALUE;
}

double
tool_seconds (gint64 nanoseconds)
{
  return (double) nanoseconds / GST_SECOND;
}

const char *
tool_av_get_tag (const AVDictionary *tags, const char *key)
{
  const AVDictionaryEntry *tag = av_dict_get (tags, key, NULL, 0);

  return tag ? tag->value : NULL;
}

AVCodecContext *
tool_av_decoder_new (const AVStream *stream)
{
  const AVCodec *codec = avcodec_find_decoder (stream->codecpar->codec_id);
  g_autoptr (AVCodecContext) decoder = codec ? avcodec_alloc_context3 (codec) : NULL;

  if (!decoder || avcodec_parameters_to_context (decoder, stream->codecpar) < 0)
    return NULL;
  decoder->pkt_timebase = TOOL_NANOSECONDS;
  return g_steal_pointer (&decoder);
}
