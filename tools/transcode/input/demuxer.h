/* Opens one local file with libavformat, which may open nothing else for it. */
#pragma once

#include "tools/transcode/av/log.h"

typedef struct {
  AVFormatContext *format;
  AVIOContext *io; /* NULL for numbered pictures */
  int fd;          /* -1 for them */
  ToolLog log;     /* from after the header */
} ToolDemuxer;

/* Reads only the header. @path is a file's name or a pattern of numbered pictures, never a URL. */
ToolDemuxer *tool_demuxer_open (const char *path, GError **error);

/* Also reads and decodes a little, for what the header leaves out. Packets' times need that. */
ToolDemuxer *tool_demuxer_open_and_probe (const char *path, GError **error);

/* Whether @name is among the format's names, such as "mp4". */
gboolean tool_demuxer_is (const ToolDemuxer *demuxer, const char *name);

ToolDemuxer *tool_demuxer_ref (ToolDemuxer *demuxer);
void tool_demuxer_unref (ToolDemuxer *demuxer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ToolDemuxer, tool_demuxer_unref)

/* The largest picture that is decoded. */
#define TOOL_MAX_PIXELS (1 << 27)
