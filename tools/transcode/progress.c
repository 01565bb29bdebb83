/* A progress bar on the standard error, if that is a terminal. */
#include "progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BAR_WIDTH 24
#define ERASE_REST "\033[K"

/* A line that wraps could not be written over. */
static int
get_columns (void)
{
  struct winsize size;

  return ioctl (STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void
tool_progress_show (ToolProgress *progress, guint frames, double fraction)
{
  gint64 now_us = g_get_monotonic_time ();

  if (!isatty (STDERR_FILENO))
    return;
  if (!progress->start_us && frames > 1)
    *progress = (ToolProgress){ now_us, frames, fraction };

  g_autoptr (GString) line = g_string_new (NULL);
  double seconds = (double) (now_us - progress->start_us) / G_USEC_PER_SEC;
  fraction = MIN (fraction, 1);
  if (fraction > 0) {
    g_string_append_c (line, '[');
    for (int i = 0; i < BAR_WIDTH; i++)
      g_string_append_c (line, i < (int) (fraction * BAR_WIDTH) ? '#' : ' ');
    g_string_append_printf (line, "] %3d%%  ", (int) (fraction * 100));
  }
  g_string_append_printf (line, "%u frames", frames);
  if (progress->start_us && frames > progress->start_frames)
    g_string_append_printf (line, "  %.1f frames/s", (frames - progress->start_frames) / seconds);
  if (progress->start_us && fraction > progress->start_fraction) {
    int left = (int) MIN (
        seconds * (1 - fraction) / (fraction - progress->start_fraction) + 0.5, G_MAXINT);

    g_string_append_printf (line, "  %d:%02d:%02d left", left / 3600, left / 60 % 60, left % 60);
  }
  fprintf (stderr, "\r%.*s" ERASE_REST, get_columns () - 1, line->str);
  progress->is_shown = TRUE;
}

void
tool_progress_erase (ToolProgress *progress)
{
  if (progress->is_shown)
    fputs ("\r" ERASE_REST, stderr);
  progress->is_shown = FALSE;
}
