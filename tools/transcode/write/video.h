/* Encodes the filtered frames into the output's video track. */
#pragma once

#include "muxer.h"
#include "tools/transcode/chain/shape.h"
#include "tools/transcode/monitor.h"

typedef struct {
  const AVCodec *encoder;
  int quality;
  const AVFrame *original; /* the input's first, for its colour tags */
  GQueue *captions;        /* as ToolReading has them */
  double speed;            /* that the filters have changed the captions' times by */
} ToolEncoding;

typedef struct ToolVideo ToolVideo;

/* Where @encoder in @container cannot state a range, a matrix or a siting, sets in @shape the one
 * that decoders then assume. */
void tool_video_set_shape (
    const ToolContainer *container, const AVCodec *encoder, ToolShape *shape);

/* Adds a stream to @muxer for frames like @first, and does not write that. */
ToolVideo *tool_video_new (ToolMuxer *muxer, const ToolEncoding *encoding, GstSample *first,
    const ToolMonitor *monitor, GError **error);

/* NULL ends the track. */
gboolean tool_video_write (ToolVideo *video, GstSample *sample, GError **error);

/* The time of the latest packet in the file, or AV_NOPTS_VALUE before the first. */
gint64 tool_video_get_position (const ToolVideo *video);

void tool_video_free (ToolVideo *video);
