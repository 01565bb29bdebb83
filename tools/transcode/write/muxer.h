/* Writes packets into an output's hidden file. */
#pragma once

#include "formats.h"
#include "tools/transcode/av/log.h"
#include "tools/transcode/output.h"

typedef struct {
  const ToolContainer *container;
  const ToolOutput *output;
  AVFormatContext *format; /* add streams, tags and chapters before the start */
  AVDictionary *options;   /* and these */
  ToolLog log;
  int write_errno;
  GArray *tracks; /* private */
} ToolMuxer;

ToolMuxer *tool_muxer_new (const ToolContainer *container, const ToolOutput *output);

/* Writes the header. */
gboolean tool_muxer_start (ToolMuxer *muxer, GError **error);

/* Empties @packet, whose times are in @time_base. */
gboolean tool_muxer_write (ToolMuxer *muxer, const AVStream *stream, AVPacket *packet,
    AVRational time_base, GError **error);

/* Writes all the packets that @encoder gives for @frame, or for NULL at the end. */
gboolean tool_muxer_encode (ToolMuxer *muxer, const AVStream *stream, AVCodecContext *encoder,
    const AVFrame *frame, GError **error);

guint64 tool_muxer_count_packets (const ToolMuxer *muxer, const AVStream *stream);

gboolean tool_muxer_finish (ToolMuxer *muxer, GError **error);

void tool_muxer_free (ToolMuxer *muxer);

/* The part of the input's timeline that is written, and how fast. */
typedef struct {
  gint64 zero, end; /* the input's times at the output's 0, and at its end or TOOL_FOREVER */
  double speed;
  gboolean is_cut_at_start;
} ToolSpan;

/* The output's time for one of the input. */
gint64 tool_span_map (const ToolSpan *span, gint64 time);
