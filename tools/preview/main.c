/* gst-cl-preview: tunes filters on a file or a camera, with the picture before and after. */
#include "input.h"
#include "launch-line.h"
#include "window.h"

#include "gst/parse/description.h"
#include "tools/common/start.h"

#include "opencl/device/error.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#define EXIT_USAGE 2

static const char summary[] =
    "Plays FILE, or a CAMERA such as /dev/video0, before and after FILTERS, with a control for\n"
    "each of their properties and parameters, and each kernel's time. For example:\n\n"
    "  gst-cl-preview in.mp4 \"clgamma gamma=1.2 ! clsepia\"";
static const char keys[] =
    "Keys: Alt+P plays and pauses, Alt+T goes to the time slider,\n"
    "Alt+L copies the launch line, Alt+F copies the filters, Ctrl+Q quits.\n"
    "Alt+C goes to the chain, Alt+A adds a filter, Alt+U and Alt+D move one,\n"
    "Alt+B bypasses it, and Alt+R removes it.\n"
    "The launch line is also printed at the end.";

/* File names are printed as the bytes they are, which g_printerr would convert. */
static int
fail (int status, const char *subject, const GError *error)
{
  fprintf (stderr, "%s: %s%s%s\n", g_get_prgname (), subject ? subject : "", subject ? ": " : "",
      error->message);
  return status;
}

static int
preview (const char *path, const char *description)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) filters = gst_cl_description_parse (description, &error);
  g_autofree char *title = g_filename_display_basename (path);
  g_autofree char *uri = NULL;
  g_autofree char *line = NULL;
  g_autoptr (Window) window = NULL;

  if (!filters)
    return fail (EXIT_USAGE, NULL, error);
  uri = input_make_uri (path, &error);
  if (!uri)
    return fail (EXIT_FAILURE, path, error);
  window = window_new (uri, filters, &error);
  if (!window && error->domain == OCL_ERROR)
    return fail (EXIT_USAGE, NULL, error);
  if (!window)
    return fail (EXIT_FAILURE, "Install GStreamer's base and good plugins", error);
  if (!window_run (window, title, &error))
    return fail (EXIT_FAILURE, NULL, error);

  /* On X, what a program has copied may go with it. */
  line = launch_line_write_command (uri, filters);
  return puts (line) < 0 || fflush (stdout) != 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int
main (int argc, char **argv)
{
  g_auto (GStrv) arguments = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (GOptionContext) options = g_option_context_new (NULL);
  const GOptionEntry entries[] = {
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments, NULL,
        "FILE|CAMERA FILTERS" },
    { NULL },
  };

  setlocale (LC_ALL, "");
  g_set_prgname ("gst-cl-preview");
  g_option_context_set_summary (options, summary);
  g_option_context_set_description (options, keys);
  g_option_context_add_main_entries (options, entries, NULL);
  if (tool_start (options, &argc, &argv, &error) && arguments && g_strv_length (arguments) == 2)
    return preview (arguments[0], arguments[1]);
  fprintf (stderr, "%s: %s. See --help.\n", g_get_prgname (),
      error ? error->message
            : "Give a file or a camera, and then the filters in one pair of quotes");
  return EXIT_USAGE;
}
