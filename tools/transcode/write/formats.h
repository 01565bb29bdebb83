/* The containers, codecs and pixel formats that the program writes. */
#pragma once

#include "tools/transcode/av/av.h"

#include <gst/video/video.h>

typedef struct {
  const char *extension;
  const char *muxer;                     /* NULL for a picture */
  const char *sdr_encoder, *hdr_encoder; /* the defaults */
  /* Lists of codecs' names, with commas between them. */
  const char *copied_sound, *copied_subtitles;
  const char *sound_encoder;      /* for sound that cannot be copied */
  const char *wide_sound_encoder; /* for more channels than that takes */
  const char *text_encoder;
  gboolean is_mp4; /* MP4 or QuickTime; or else Matroska */
  gboolean holds_covers, holds_files;
  const char *usual_tags; /* of an MP4: those that have a place that all players know */
} ToolContainer;

/* These take names in any case. The error lists the names that there are. */
const ToolContainer *tool_container_find (const char *extension, GError **error);
GstVideoFormat tool_format_find (const char *name, GError **error);

/* Our encoder for a codec's @name, such as h264. */
const AVCodec *tool_codec_find (const char *name, GError **error);

/* Any of libavcodec's encoders for video on the host, such as h264_nvenc. */
const AVCodec *tool_encoder_find (const char *name, GError **error);

/* The name of what @encoder writes, as --codec spells it. */
const char *tool_codec_get_name (const AVCodec *encoder);

/* The pixel format in which @encoder is given frames that are in @format. */
enum AVPixelFormat tool_encoder_choose_pixels (const AVCodec *encoder, enum AVPixelFormat format);

/* The one of --format's that is nearest to that. */
GstVideoFormat tool_encoder_choose_format (const AVCodec *encoder, GstVideoFormat format);

/* Whether they fit together. @format may be GST_VIDEO_FORMAT_UNKNOWN. */
gboolean tool_formats_check (
    const ToolContainer *container, const AVCodec *encoder, GstVideoFormat format, GError **error);
