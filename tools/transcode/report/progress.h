/* Shows how far a job is: as a bar on the standard error, or as JSON lines for another program. */
#pragma once

#include <glib.h>

/* The bar is shown only on a terminal. */
typedef enum { TOOL_PROGRESS_BAR, TOOL_PROGRESS_JSON, TOOL_PROGRESS_NONE } ToolProgressStyle;

/* Starts zeroed, but for the first three. */
typedef struct {
  ToolProgressStyle style;
  const char *input, *output;
  gint64 start_us; /* when the first frames were seen; compiling kernels comes before */
  guint start_frames;
  double start_fraction;
  gint64 next_us;
  gboolean is_shown;
} ToolProgress;

/* @fraction is 0 while the input's length is unknown. It may be called at any rate. */
void tool_progress_show (ToolProgress *progress, guint frames, double fraction);

/* Only JSON has notes as they come. */
void tool_progress_note (const ToolProgress *progress, const char *note);

void tool_progress_erase (ToolProgress *progress);
