/* Collects what FFmpeg's demuxers, codecs and muxers say. Their return values name no cause, and
 * some pass over damage with only a line in the log. */
#pragma once

#include "av.h"

/* Starts zeroed. A format's or a codec's context writes to the one that is its `opaque`. */
typedef struct {
  GMutex lock;
  char complaint[200]; /* the first since the last was taken */
  gboolean is_damage;
} ToolLog;

/* Takes FFmpeg's log off the standard error, for the process. GST_DEBUG=ffmpeg:5 shows it. */
void tool_log_install (void);

/* Returns the complaint, or NULL. @is_damage, which may be NULL, tells whether a decoder said that
 * it made up part of a picture. */
char *tool_log_take (ToolLog *log, gboolean *is_damage);

/* Returns the complaint, or else the meaning of FFmpeg's error @code. */
char *tool_log_explain (ToolLog *log, int code);
