/* FFmpeg's libraries as the program uses them: cleanup for g_autoptr, times in nanoseconds, and one
 * spelling for what changed after FFmpeg 5.1. No other file tests a version. */
#pragma once

#include <gst/gst.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>

/* The time base of all packets and frames between the demuxer and the encoders. */
#define TOOL_NANOSECONDS ((AVRational){ 1, GST_SECOND })
#define TOOL_SECOND ((gint64) GST_SECOND)
#define TOOL_MSECOND ((gint64) GST_MSECOND)
/* Later than any real time, and small enough that sums of a few do not overflow. */
#define TOOL_FOREVER (G_MAXINT64 >> 4)

#define TOOL_DEFINE_AV_CLEANUP(Type, free_function)                               \
  static inline void tool_free_##Type (Type *object) { free_function (&object); } \
  G_DEFINE_AUTOPTR_CLEANUP_FUNC (Type, tool_free_##Type)

TOOL_DEFINE_AV_CLEANUP (AVCodecContext, avcodec_free_context)
TOOL_DEFINE_AV_CLEANUP (AVDictionary, av_dict_free)
TOOL_DEFINE_AV_CLEANUP (AVFrame, av_frame_free)
TOOL_DEFINE_AV_CLEANUP (AVPacket, av_packet_free)

#define TOOL_FOR_EACH_TAG(tag, tags)        \
  for (const AVDictionaryEntry *tag = NULL; \
       (tag = av_dict_get (tags, "", tag, AV_DICT_IGNORE_SUFFIX));)

#if LIBAVFORMAT_VERSION_MAJOR >= 61
typedef const uint8_t ToolWrittenByte;
#else
typedef uint8_t ToolWrittenByte;
#endif

#if LIBAVUTIL_VERSION_MAJOR >= 58
#define TOOL_FRAME_DURATION(frame) ((frame)->duration)
#else
#define TOOL_FRAME_DURATION(frame) ((frame)->pkt_duration)
#endif

/* Older Matroska muxers declare Opus's start-up delay, but leave it out of the packets' times. */
#define TOOL_MATROSKA_ADDS_CODEC_DELAY (LIBAVFORMAT_VERSION_MAJOR >= 60)

typedef enum { TOOL_PROGRESSIVE, TOOL_TOP_FIRST, TOOL_BOTTOM_FIRST } ToolFields;

/* A progressive frame has an order too, in a stream that repeats fields. */
gboolean tool_av_is_top_first (const AVFrame *frame);
ToolFields tool_av_get_fields (const AVFrame *frame);
void tool_av_set_fields (AVFrame *frame, ToolFields fields);

/* Returns NULL if @stream has none of @type. @size may be NULL. */
gconstpointer tool_av_get_side_data (
    const AVStream *stream, enum AVPacketSideDataType type, size_t *size);
void tool_av_add_side_data (
    AVStream *stream, enum AVPacketSideDataType type, gconstpointer data, size_t size);

/* Copies the codec's parameters and the side data, but not the old container's codec tag. */
void tool_av_copy_parameters (AVStream *to, const AVStream *from);

/* Crops @frame as the container of @stream says, if this FFmpeg reads that. */
void tool_av_crop (const AVStream *stream, AVFrame *frame);

/* Whether the streams are the tiles of one picture, as in HEIF. */
gboolean tool_av_is_tiled (const AVFormatContext *format);

/* What an encoder takes. Each is NULL if it does not say. They end in -1, -1, 0 and 0/0. */
typedef struct {
  const enum AVPixelFormat *pixel_formats;
  const enum AVSampleFormat *sample_formats;
  const int *sample_rates;
  const AVRational *frame_rates;
} ToolCodecLists;

ToolCodecLists tool_av_get_lists (const AVCodec *codec);

/* Keeps AV_NOPTS_VALUE, and gives it for a time that no real file has. */
gint64 tool_av_to_nanoseconds (gint64 time, AVRational time_base);

double tool_seconds (gint64 nanoseconds);

/* Returns the value of a tag, or NULL. */
const char *tool_av_get_tag (const AVDictionary *tags, const char *key);

/* Returns a decoder for packets in nanoseconds, yet to be opened, or NULL if FFmpeg has none. */
AVCodecContext *tool_av_decoder_new (const AVStream *stream);
