/* Checks that an input can be read, and is as long as its container says. */
#pragma once

#include <glib.h>

#define TOOL_TRUNCATION_REMEDY \
  "Copy it again, or try to save what is there with ffmpeg -i INPUT -c copy OUTPUT."

typedef struct {
  gboolean declares_duration; /* or else a demuxer's duration is a guess */
  gboolean is_matroska;
  GArray *mp4_tracks; /* of ToolMp4Track; the caller frees it, on success */
} ToolFileFacts;

gboolean tool_truncation_check (const char *path, ToolFileFacts *facts, GError **error);
