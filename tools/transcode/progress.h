/* A progress bar on the standard error, if that is a terminal. */
#pragma once

#include <glib.h>

/* Starts zeroed. */
typedef struct {
  gint64 start_us; /* when the first frames were seen; compiling kernels comes before */
  guint start_frames;
  double start_fraction;
  gboolean is_shown;
} ToolProgress;

/* @fraction is 0 while the input's length is unknown. */
void tool_progress_show (ToolProgress *progress, guint frames, double fraction);

void tool_progress_erase (ToolProgress *progress);
