/* Shows how far a job is: as a bar on the standard error, or as JSON lines for another program. */
#include "progress.h"

#include "json.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BAR_PERIOD_US 100000
#define JSON_PERIOD_US 500000
#define BAR_WIDTH 24
#define ERASE_REST "\033[K"

/* A line that wraps could not be written over. */
static int
get_columns (void)
{
  struct winsize size;

  return ioctl (STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/* The speed and the time left are NAN while unknown. */
static void
draw_bar (guint frames, double fraction, double speed, double seconds_left)
{
  g_autoptr (GString) line = g_string_new (NULL);

  if (fraction > 0) {
    g_string_append_c (line, '[');
    for (int i = 0; i < BAR_WIDTH; i++)
      g_string_append_c (line, i < (int) (fraction * BAR_WIDTH) ? '#' : ' ');
    g_string_append_printf (line, "] %3d%%  ", (int) (fraction * 100));
  }
  g_string_append_printf (line, "%u frames", frames);
  if (!isnan (speed))
    g_string_append_printf (line, "  %.1f frames/s", speed);
  if (!isnan (seconds_left)) {
    int left = (int) MIN (seconds_left + 0.5, G_MAXINT);

    g_string_append_printf (line, "  %d:%02d:%02d left", left / 3600, left / 60 % 60, left % 60);
  }
  fprintf (stderr, "\r%.*s" ERASE_REST, get_columns () - 1, line->str);
}

static void
begin_event (const ToolProgress *progress, const char *event)
{
  printf ("{\"event\":\"%s\"", event);
  tool_json_print_text ("input", progress->input);
  tool_json_print_text ("output", progress->output);
}

static void
end_event (void)
{
  puts ("}");
  fflush (stdout);
}

void
tool_progress_show (ToolProgress *progress, guint frames, double fraction)
{
  gint64 now_us = g_get_monotonic_time ();

  if (progress->style == TOOL_PROGRESS_NONE || now_us < progress->next_us)
    return;
  progress->next_us =
      now_us + (progress->style == TOOL_PROGRESS_JSON ? JSON_PERIOD_US : BAR_PERIOD_US);
  fraction = MIN (fraction, 1);
  if (!progress->start_us && frames > 1) {
    progress->start_us = now_us;
    progress->start_frames = frames;
    progress->start_fraction = fraction;
  }

  double seconds =
      progress->start_us ? (double) (now_us - progress->start_us) / G_USEC_PER_SEC : NAN;
  double speed =
      frames > progress->start_frames ? (frames - progress->start_frames) / seconds : NAN;
  double seconds_left = fraction > progress->start_fraction
      ? seconds * (1 - fraction) / (fraction - progress->start_fraction)
      : NAN;
  if (progress->style == TOOL_PROGRESS_JSON) {
    begin_event (progress, "progress");
    tool_json_print_number ("frames", frames);
    tool_json_print_number ("fraction", fraction > 0 ? fraction : NAN);
    tool_json_print_number ("fps", speed);
    tool_json_print_number ("seconds_left", seconds_left);
    end_event ();
  } else if (isatty (STDERR_FILENO)) {
    draw_bar (frames, fraction, speed, seconds_left);
    progress->is_shown = TRUE;
  }
}

void
tool_progress_note (const ToolProgress *progress, const char *note)
{
  if (progress->style != TOOL_PROGRESS_JSON)
    return;
  begin_event (progress, "note");
  tool_json_print_text ("note", note);
  end_event ();
}

void
tool_progress_erase (ToolProgress *progress)
{
  if (progress->is_shown)
    fputs ("\r" ERASE_REST, stderr);
  progress->is_shown = FALSE;
}
