/* gst-cl-bench: reads the command line and runs the sections that it names. */
#include "fresh.h"
#include "table.h"

#include "tools/common/start.h"

#include <gst/video/video.h>
#include <locale.h>

enum { MAX_SIDE = 16384, MAX_SECONDS = 60 };

static const struct {
  const char *name;
  gboolean (*run) (const Bench *bench, GError **error);
  const char *summary;
} sections[] = {
  { "ceilings", bench_ceilings, "the bus, a copy kernel, a launch, a context" },
  { "kernels", bench_kernels, "device time per frame, beside NVIDIA's NPP" },
  { "pipelines", bench_pipelines, "host to host, beside FFmpeg and stock GStreamer" },
  { "decode", bench_decode, "from NVIDIA's decoder through the filters, if there is one" },
  { "scaling", bench_scaling, "time and memory per pixel at 1080p and 8K" },
  { "split", bench_split, "one stream on all devices, beside each alone" },
  { "start", bench_start, "time to the first frame with warm caches" },
  { "steady", bench_steady, "memory before and after a long stream" },
  { "edit", bench_edit, "the longest gap between frames during a live edit" },
  { "adapt", bench_adapt, "how late a live stream is with four times too much work" },
  { "job", bench_job, "restoring a tape from file to file, beside the ffmpeg command" },
  { "transcode", bench_transcode, "gst-cl-transcode beside the ffmpeg command, and its memory" },
};

/* The options that are text. */
static char *only, *chain, *format, *chart, *size;
static gboolean is_fresh_process;

static gboolean
parse_options (Bench *bench, int *argc, char ***argv, GError **error)
{
  const GOptionEntry entries[] = {
    { "only", 0, 0, G_OPTION_ARG_STRING, &only, "Only the rows whose names contain this", "TEXT" },
    { "size", 0, 0, G_OPTION_ARG_STRING, &size,
        "Frame size (3840x2160 on a GPU, 1920x1080 on a CPU)", "WxH" },
    { "chain", 0, 0, G_OPTION_ARG_STRING, &chain, "Time these elements in place of the usual rows",
        "'A ! B'" },
    { "format", 0, 0, G_OPTION_ARG_STRING, &format,
        "Video format for --chain, scaling, start, steady and edit (NV12)", "FORMAT" },
    { "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &bench->seconds, "How long to time each pipeline (1)",
        "S" },
    { "frames", 0, 0, G_OPTION_ARG_INT, &bench->steady_frames,
        "Length of the steady section (10000)", "N" },
    { "chart", 0, 0, G_OPTION_ARG_FILENAME, &chart, "Draw the pipelines or the job section",
        "FILE.svg" },
    { BENCH_FRESH_OPTION, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &is_fresh_process },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("[SECTION…]");
  g_autoptr (GString) summary = g_string_new (
      "Times the OpenCL filters on the device that GST_CL_DEVICE names, or else the best one.\n\n"
      "Sections (all, if none is named):");

  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    g_string_append_printf (summary, "\n  %-11s%s", sections[i].name, sections[i].summary);
  g_option_context_set_summary (context, summary->str);
  g_option_context_add_main_entries (context, entries, NULL);
  if (!tool_start (context, argc, argv, error))
    return FALSE;

  bench->only = only;
  bench->chain = chain;
  bench->chart = chart;
  bench->format = format ? format : "NV12";
  if (gst_video_format_from_string (bench->format) == GST_VIDEO_FORMAT_UNKNOWN)
    return bench_fail (error, "--format takes a GStreamer name such as I420, not '%s'", format);
  if (!(bench->seconds > 0 || is_fresh_process) || bench->seconds > MAX_SECONDS)
    return bench_fail (error, "--seconds must be above 0 and at most %d", MAX_SECONDS);
  return bench->steady_frames > 0 || bench_fail (error, "--frames must be above 0");
}

static gboolean
parse_size (const char *text, BenchSize *parsed, GError **error)
{
  g_auto (GStrv) sides = g_strsplit (text, "x", -1);
  guint64 width, height;

  if (g_strv_length (sides) != 2 ||
      !g_ascii_string_to_unsigned (sides[0], 10, 1, MAX_SIDE, &width, NULL) ||
      !g_ascii_string_to_unsigned (sides[1], 10, 1, MAX_SIDE, &height, NULL))
    return bench_fail (
        error, "--size takes WIDTHxHEIGHT, each from 1 to %d, not '%s'", MAX_SIDE, text);
  *parsed = (BenchSize){ (int) width, (int) height };
  return TRUE;
}

/* Sets an element of @chosen for each section to run. */
static gboolean
choose_sections (char **names, gboolean *chosen, GError **error)
{
  if (chart &&
      (g_strv_length (names) != 1 ||
          !g_strv_contains ((const char *[]){ "pipelines", "job", NULL }, *names)))
    return bench_fail (error, "--chart needs one section: pipelines or job");
  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    chosen[i] = !*names;

  for (; *names; names++) {
    gsize i = 0;

    while (i < G_N_ELEMENTS (sections) && !g_str_equal (*names, sections[i].name))
      i++;
    if (i == G_N_ELEMENTS (sections))
      return bench_fail (error, "there is no section '%s'; --help lists them", *names);
    chosen[i] = TRUE;
  }
  return TRUE;
}

static gboolean
run (int argc, char **argv, GError **error)
{
  Bench bench = { .seconds = 1, .steady_frames = 10000 };
  gboolean chosen[G_N_ELEMENTS (sections)] = { FALSE };

  if (!parse_options (&bench, &argc, &argv, error) || !choose_sections (argv + 1, chosen, error) ||
      (size && !parse_size (size, &bench.size, error)))
    return FALSE;

  bench.device = ocl_device_find (NULL, error);
  if (!bench.device)
    return FALSE;
  if (!size)
    bench.size = bench.device->is_cpu ? (BenchSize){ 1920, 1080 } : (BenchSize){ 3840, 2160 };
  if (is_fresh_process)
    return bench_fresh_serve (&bench, error);

  g_autofree char *gstreamer = gst_version_string ();
  g_print ("# %s, %d×%d\n\n%s %s, %s, %u host cores.\n", bench.device->name, bench.size.width,
      bench.size.height, PACKAGE, VERSION, gstreamer, g_get_num_processors ());
  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    if (chosen[i] && !sections[i].run (&bench, error))
      return FALSE;
  return bench_rows_printed () > 0 || bench_fail (error, "no row's name contains '%s'", only);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  /* Only the character set: figures keep their decimal point. GLib prints '?' for µ and × in the
   * C locale, so that one gets UTF-8. */
  if (!setlocale (LC_CTYPE, "") || MB_CUR_MAX == 1)
    (void) setlocale (LC_CTYPE, "C.UTF-8");
  if (run (argc, argv, &error))
    return EXIT_SUCCESS;
  g_printerr ("%s\n", error->message);
  return EXIT_FAILURE;
}
