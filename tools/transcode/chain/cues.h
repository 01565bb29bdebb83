/* Subtitles from an SRT or ASS file, ready for libass to draw. */
#pragma once

#include "tools/transcode/monitor.h"

#include <ass/ass.h>

/* One thread at a time may use it. */
typedef struct {
  ASS_Library *library;
  ASS_Track *track;
  ASS_Renderer *renderer;
  gboolean lacks_glyph; /* as libass has said */
} ToolCues;

/* Reads all of the file now. It is UTF-8, or UTF-16 with a byte order mark, unless @charset names
 * another. An error names the file, and the line where it can. */
ToolCues *tool_cues_load (const char *path, const char *charset, GError **error);

void tool_cues_free (ToolCues *cues);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ToolCues, tool_cues_free)
