/* The containers, codecs and pixel formats that the program writes. */
#pragma once

#include <gst/video/video.h>

typedef struct {
  const char *name, *alias;
  const char *encoder, *parser; /* the MP4 muxers need the parser, unless it is NULL */
  const char *caps;
  const char *properties;      /* the encoder's, as in a launch line, with a Q for the quantizer */
  int worst, best;             /* the quantizer at qualities 0 and 100 */
  gboolean holds_light_levels; /* HDR's mastering display and MaxCLL */
  gboolean holds_captions;
  gboolean needs_frame_rate;
} ToolCodec;

typedef struct {
  const char *extension;
  const char *muxer;
  const ToolCodec *sdr_codec, *hdr_codec; /* the defaults */
  const ToolCodec *audio_codec;           /* for audio that cannot be copied */
  gboolean is_mp4;                        /* or else Matroska */
  gboolean holds_subtitles;
} ToolContainer;

/* These take names in any case. The error lists the names that there are. */
const ToolContainer *tool_container_find (const char *extension, GError **error);
const ToolCodec *tool_codec_find (const char *name, GError **error);
GstVideoFormat tool_format_find (const char *name, GError **error);

/* Whether @container's muxer has a pad of that template, such as "audio_%u", for @caps. */
gboolean tool_container_takes (
    const ToolContainer *container, const char *pad_template, const GstCaps *caps);

/* Whether all that it takes to write video so is installed, and fits together. @format may be
 * GST_VIDEO_FORMAT_UNKNOWN. */
gboolean tool_formats_check (
    const ToolContainer *container, const ToolCodec *codec, GstVideoFormat format, GError **error);
