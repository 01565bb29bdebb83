/* How the parts of a job report errors and notes, and learn that they should stop. */
#pragma once

#include <glib.h>

/* Only the job's own thread uses it. */
typedef struct {
  GPtrArray *notes; /* sentences about what was changed or left out; NULL to keep none */
  void (*on_note) (const char *note, gpointer user_data); /* may be NULL */
  gboolean (*check) (gpointer user_data, GError **error); /* may be NULL */
  gpointer user_data;
} ToolMonitor;

/* Sets @error and returns FALSE. */
gboolean tool_fail (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Adds a note, unless it is there already. */
void tool_note (const ToolMonitor *monitor, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Every long loop calls this, and ends if it fails. */
gboolean tool_monitor_check (const ToolMonitor *monitor, GError **error);
