/* Reads the command line. */
#include "options.h"

#include "tools/common/start.h"
#include "monitor.h"
#include "presets.h"

#include <libavutil/parseutils.h>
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
    "One that ends in .jpg or .png gets the frame at --start.\n"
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

static gboolean
read_time (const char *option, const char *text, gint64 *time, GError **error)
{
  int64_t us;

  if (av_parse_time (&us, text, TRUE) < 0 || us < 0 || us >= TOOL_FOREVER / 1000)
    return tool_fail (
        error, "--%s cannot be \"%s\". Write it like 75.5, 1:15.5 or 0:01:15.5.", option, text);
  *time = us * 1000;
  return TRUE;
}

static gboolean
read_progress (const char *text, ToolOptions *options, GError **error)
{
  static const char *const styles[] = {
    [TOOL_PROGRESS_BAR] = "bar", [TOOL_PROGRESS_JSON] = "json", [TOOL_PROGRESS_NONE] = "none"
  };

  for (gsize i = 0; i < G_N_ELEMENTS (styles); i++) {
    if (g_ascii_strcasecmp (text, styles[i]) == 0) {
      options->progress = i;
      options->json |= i == TOOL_PROGRESS_JSON;
      return TRUE;
    }
  }
  return tool_fail (error, "--progress cannot be \"%s\". Choose from bar, json, none.", text);
}

static gboolean
read_decoder (const char *text, ToolOptions *options, GError **error)
{
  options->decodes_on_gpu = g_ascii_strcasecmp (text, "gpu") == 0;
  return options->decodes_on_gpu || g_ascii_strcasecmp (text, "cpu") == 0 ||
      tool_fail (error, "--decoder cannot be \"%s\". Choose from cpu, gpu.", text);
}

/* Joined, so that a second --preset or --filters does not silently take the place of the first. */
static gboolean
join_filters (char **presets, char **filters, ToolSettings *settings, GError **error)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_null_terminated (0, NULL, TRUE);

  for (; presets && *presets; presets++) {
    const char *chain = tool_preset_find (*presets, error);

    if (!chain)
      return FALSE;
    g_ptr_array_add (parts, (gpointer) chain);
    settings->has_preset = TRUE;
  }
  for (; filters && *filters; filters++)
    g_ptr_array_add (parts, *filters);
  settings->filters = parts->len ? g_strjoinv (" ! ", (char **) parts->pdata) : NULL;
  return TRUE;
}

/* Texts are taken as file names are, which GLib does not convert from the locale: a job that cron
 * or ssh starts often has none. */
gboolean
tool_options_parse (ToolOptions *options, int argc, char **argv, GError **error)
{
  ToolSettings *settings = &options->settings;
  g_autofree char *size = NULL, *quality = NULL, *codec = NULL, *format = NULL, *container = NULL;
  g_autofree char *encoder = NULL, *start = NULL, *end = NULL, *progress = NULL, *decoder = NULL;
  g_auto (GStrv) filters = NULL, presets = NULL;
  gboolean version = FALSE, lists_presets = FALSE;
  const GOptionEntry entries[] = {
    { "filters", 'f', 0, G_OPTION_ARG_FILENAME_ARRAY, &filters,
        "Elements and their properties, with ! between them", "FILTERS" },
    { "preset", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &presets,
        "enhance, denoise, tape, steady or smooth", "NAME" },
    { "list-presets", 0, 0, G_OPTION_ARG_NONE, &lists_presets,
        "Show the presets and their chains" },
    { "start", 0, 0, G_OPTION_ARG_FILENAME, &start, "Begin at this time, such as 1:15.5", "TIME" },
    { "end", 0, 0, G_OPTION_ARG_FILENAME, &end, "Stop before this time", "TIME" },
    { "subtitles", 0, 0, G_OPTION_ARG_FILENAME, &options->subtitles, "Burn in an SRT or ASS file",
        "FILE" },
    { "subtitles-charset", 0, 0, G_OPTION_ARG_FILENAME, &options->charset,
        "Its encoding, if that is not Unicode", "NAME" },
    { "size", 0, 0, G_OPTION_ARG_FILENAME, &size, "Scale to 1280x720, 1280x or x720", "WxH" },
    { "quality", 0, 0, G_OPTION_ARG_FILENAME, &quality,
        "From 0 to 100, the best (default: " G_STRINGIFY (DEFAULT_QUALITY) ")", "N" },
    { "codec", 0, 0, G_OPTION_ARG_FILENAME, &codec, "h264 (default), h265, vp9 or av1", "CODEC" },
    { "encoder", 0, 0, G_OPTION_ARG_FILENAME, &encoder, "Any of FFmpeg's, such as h264_nvenc",
        "NAME" },
    { "format", 0, 0, G_OPTION_ARG_FILENAME, &format,
        "Pixel format: I420 (default), I420_10LE, Y444...", "FORMAT" },
    { "sdr", 0, 0, G_OPTION_ARG_NONE, &settings->sdr, "Map HDR to SDR" },
    { "device", 0, 0, G_OPTION_ARG_FILENAME, &options->device,
        "gpu, cpu, free, or one from gst-cl-devices", "DEVICE" },
    { "decoder", 0, 0, G_OPTION_ARG_FILENAME, &decoder,
        "cpu (default), or gpu for the NVIDIA GPU that filters", "WHERE" },
    { "output-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->output_dir,
        "Write each input to FOLDER/NAME.mp4", "FOLDER" },
    { "container", 0, 0, G_OPTION_ARG_FILENAME, &container,
        "For --output-dir: mp4 (default), mov, mkv, webm", "TYPE" },
    { "overwrite", 0, 0, G_OPTION_ARG_NONE, &settings->overwrite, "Replace outputs that exist" },
    { "salvage", 0, 0, G_OPTION_ARG_NONE, &settings->salvage,
        "Keep what can be read of a damaged input" },
    { "compare", 0, 0, G_OPTION_ARG_NONE, &settings->compare,
        "Put before beside after, and time the filters" },
    { "thumbnails", 0, 0, G_OPTION_ARG_FILENAME, &settings->thumbnails,
        "Save the key frames there as JPEG pictures", "FOLDER" },
    { "json", 0, 0, G_OPTION_ARG_NONE, &options->json, "Report each file as a line of JSON" },
    { "probe", 0, 0, G_OPTION_ARG_NONE, &options->probes,
        "Only report each input's size and length, as JSON" },
    { "progress", 0, 0, G_OPTION_ARG_FILENAME, &progress, "bar (default), json or none", "STYLE" },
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
  if (lists_presets) {
    tool_presets_print (options->json);
    exit (EXIT_SUCCESS);
  }

  if (!join_filters (presets, filters, settings, error))
    return FALSE;
  settings->quality = DEFAULT_QUALITY;
  settings->end = TOOL_FOREVER;
  if (options->probes)
    return options->files || tool_fail (error, "--probe needs an input.");
  if (!options->files || (!options->output_dir && g_strv_length (options->files) != 2))
    return tool_fail (error, "Give an input and an output, or --output-dir and any inputs.");
  if (settings->compare && !settings->filters)
    return tool_fail (error, "--compare needs --filters or --preset.");
  if (g_strcmp0 (options->output_dir, "") == 0 || g_strcmp0 (settings->thumbnails, "") == 0)
    return tool_fail (error, "A folder's name is empty. Write . for the current one.");
  if (codec && encoder)
    return tool_fail (error, "--encoder decides the codec. Leave out --codec.");
  if (options->charset && !options->subtitles)
    return tool_fail (error, "--subtitles-charset needs --subtitles.");
  return (!start || read_time ("start", start, &settings->start, error)) &&
      (!end || read_time ("end", end, &settings->end, error)) &&
      (settings->start < settings->end || tool_fail (error, "--end must be after --start.")) &&
      (!progress || read_progress (progress, options, error)) &&
      (!decoder || read_decoder (decoder, options, error)) &&
      (!encoder || (settings->encoder = tool_encoder_find (encoder, error))) &&
      (!size || read_size (size, settings, error)) &&
      (!quality || read_quality (quality, &settings->quality, error)) &&
      (!codec || (settings->encoder = tool_codec_find (codec, error))) &&
      (!format || (settings->format = tool_format_find (format, error))) &&
      (!container || (options->container = tool_container_find (container, error)));
}

void
tool_options_clear (ToolOptions *options)
{
  g_free (options->settings.filters);
  g_free (options->settings.thumbnails);
  g_clear_pointer (&options->settings.cues, tool_cues_free);
  av_buffer_unref (&options->settings.gpu);
  g_free (options->subtitles);
  g_free (options->charset);
  g_free (options->device);
  g_free (options->output_dir);
  g_strfreev (options->files);
}
