/* Translates colour tags and HDR10 metadata between FFmpeg and GStreamer. */
#pragma once

#include "av.h"

#include <gst/video/video.h>

gboolean tool_colour_is_hdr (const GstVideoColorimetry *colorimetry);

/* Sets the colorimetry and chroma siting of @info from @frame, which states its range. For a tag
 * that is absent it guesses as players do. */
void tool_colour_read (const AVFrame *frame, GstVideoInfo *info);

/* The reverse. What is still as in @original gets that frame's own tag, since GStreamer has fewer
 * names; an absent tag stays so, if players would guess the same. @original may be NULL. */
void tool_colour_write (const GstVideoInfo *info, const AVFrame *original, AVFrame *frame);

/* Adds the mastering display and light levels of @frame, or else of @stream, to @caps. */
void tool_colour_read_hdr (const AVFrame *frame, const AVStream *stream, GstCaps *caps);

/* Adds those of @caps to @stream, for the container. */
void tool_colour_write_hdr (const GstCaps *caps, AVStream *stream);
