/* Reads the command line. */
#include "options.h"

#include "tools/common/start.h"
#include "tools/transcode/input/pipeline.h"

#include <stdlib.h>

#define DEFAULT_QUALITY 75
#define MIN_SIDE 16
#define MAX_SIDE 16384

static const char summary[] =
    "Takes videos through OpenCL filters into new files, and keeps their audio.\n"
    "\n"
    "  gst-cl-transcode --filters \"clgamma gamma=1.2 ! clsepia\" in.mov out.mp4\n"
    "  gst-cl-transcode --filters clgray --output-dir grey *.mov";

static const char epilogue[] =
    "OUTPUT ends in .mp4, .m4v, .mov, .mkv or .webm, and appears only when complete.\n"
    "The exit status is 0 if every file was written, 1 if one was not, and 2 for a\n"
    "mistake in the command line. man gst-cl-transcode has more.\n";

static gboolean
read_side (const char *text, int *side)
{
  guint64 value = 0;

  if (*text && !g_ascii_string_to_unsigned (text, 10, MIN_SIDE, MAX_SIDE, &value, NULL))
    return FALSE;
  *side = (int) value;
  return value % 2 == 0;
}

static gboolean
read_size (const char *text, ToolSettings *settings, GError **error)
{
  g_auto (GStrv) sides = g_strsplit (text, "x", 0);

  return (g_strv_length (sides) == 2 && read_side (sides[0], &settings->width) &&
             read_side (sides[1], &settings->height) && (settings->width || settings->height)) ||
      tool_fail (error,
          "--size cannot be \"%s\". Write it like 1280x720, 1280x or x720, with even numbers from"
          " %d to %d.",
          text, MIN_SIDE, MAX_SIDE);
}

static gboolean
read_quality (const char *text, int *quality, GError **error)
{
  guint64 value;

  if (!g_ascii_string_to_unsigned (text, 10, 0, 100, &value, NULL))
    return tool_fail (
        error, "--quality cannot be \"%s\". Give a whole number from 0 to 100.", text);
  *quality = (int) value;
  return TRUE;
}

/* Joined, so that a second --filters does not silently take the place of the first. */
static char *
join_filters (char **parts)
{
  return parts ? g_strjoinv (" ! ", parts) : NULL;
}

/* Texts are taken as file names are, which GLib does not convert from the locale: a job that cron
 * or ssh starts often has none. */
gboolean
tool_options_parse (ToolOptions *options, int argc, char **argv, GError **error)
{
  ToolSettings *settings = &options->settings;
  g_autofree char *size = NULL, *quality = NULL, *codec = NULL, *format = NULL, *container = NULL;
  g_auto (GStrv) filters = NULL;
  gboolean version = FALSE;
  const GOptionEntry entries[] = {
    { "filters", 'f', 0, G_OPTION_ARG_FILENAME_ARRAY, &filters,
        "Elements and their properties, with ! between them", "FILTERS" },
    { "size", 0, 0, G_OPTION_ARG_FILENAME, &size, "Scale to 1280x720, 1280x or x720", "WxH" },
    { "quality", 0, 0, G_OPTION_ARG_FILENAME, &quality,
        "From 0 to 100, the best (default: " G_STRINGIFY (DEFAULT_QUALITY) ")", "N" },
    { "codec", 0, 0, G_OPTION_ARG_FILENAME, &codec, "h264 (default), h265, vp9 or av1", "CODEC" },
    { "format", 0, 0, G_OPTION_ARG_FILENAME, &format,
        "Pixel format: I420 (default), I420_10LE, Y444...", "FORMAT" },
    { "sdr", 0, 0, G_OPTION_ARG_NONE, &settings->sdr, "Map HDR to SDR" },
    { "device", 0, 0, G_OPTION_ARG_FILENAME, &options->device,
        "gpu, cpu, free, or one from gst-cl-devices", "DEVICE" },
    { "output-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->output_dir,
        "Write each input to FOLDER/NAME.mp4", "FOLDER" },
    { "container", 0, 0, G_OPTION_ARG_FILENAME, &container,
        "For --output-dir: mp4 (default), mov, mkv, webm", "TYPE" },
    { "overwrite", 0, 0, G_OPTION_ARG_NONE, &settings->overwrite, "Replace outputs that exist" },
    { "compare", 0, 0, G_OPTION_ARG_NONE, &settings->compare,
        "Put before beside after, and time the filters" },
    { "thumbnails", 0, 0, G_OPTION_ARG_FILENAME, &settings->thumbnails,
        "Save the key frames there as JPEG pictures", "FOLDER" },
    { "json", 0, 0, G_OPTION_ARG_NONE, &options->json, "Report each file as a line of JSON" },
    { "version", 0, 0, G_OPTION_ARG_NONE, &version, "Show the version" },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->files },
    { NULL },
  };
  g_autoptr (GOptionContext) context =
      g_option_context_new ("INPUT OUTPUT | --output-dir FOLDER INPUT...");

  g_option_context_set_summary (context, summary);
  g_option_context_set_description (context, epilogue);
  g_option_context_add_main_entries (context, entries, NULL);
  if (!tool_start (context, &argc, &argv, error))
    return FALSE;
  if (version) {
    g_print ("gst-cl-transcode " VERSION "\n");
    exit (EXIT_SUCCESS);
  }

  settings->filters = join_filters (filters);
  settings->quality = DEFAULT_QUALITY;
  if (!options->files || (!options->output_dir && g_strv_length (options->files) != 2))
    return tool_fail (error, "Give an input and an output, or --output-dir and any inputs.");
  if (settings->compare && !filters)
    return tool_fail (error, "--compare needs --filters.");
  if (g_strcmp0 (options->output_dir, "") == 0 || g_strcmp0 (settings->thumbnails, "") == 0)
    return tool_fail (error, "A folder's name is empty. Write . for the current one.");
  return (!size || read_size (size, settings, error)) &&
      (!quality || read_quality (quality, &settings->quality, error)) &&
      (!codec || (settings->codec = tool_codec_find (codec, error))) &&
      (!format || (settings->format = tool_format_find (format, error))) &&
      (!container || (options->container = tool_container_find (container, error)));
}

void
tool_options_clear (ToolOptions *options)
{
  g_free (options->settings.filters);
  g_free (options->settings.thumbnails);
  g_free (options->device);
  g_free (options->output_dir);
  g_strfreev (options->files);
}
