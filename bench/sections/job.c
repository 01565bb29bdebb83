/* The job section: a shaky, noisy, interlaced clip with sound, restored from file to file. */
#include "bench/chart.h"
#include "bench/command.h"
#include "bench/table.h"

enum { FIELD_RATE = 50 };

#define CLIP                                                                                  \
  FFMPEG "-f lavfi -i testsrc2=s=1984x1144:r=%d:d=%d -f lavfi -i sine=r=48000:d=%d"           \
         " -vf 'crop=1920:1080:32+20*sin(n/2):32+16*sin(n/3),noise=alls=12:allf=t,interlace'" \
         " -c:v libx264 -preset veryfast -crf 23 -flags +ildct -pix_fmt yuv420p -c:a aac %s"
#define ENCODE " -c:v libx264 -preset veryfast -crf 20 -c:a copy out.mp4"

static const struct {
  const char *name, *command;
  gboolean is_slow; /* it gets the short clip */
} rows[] = {
  { "Tape, ours", "ours --overwrite --preset tape %s out.mp4" },
  { "Tape, ours at its fastest",
      "ours --overwrite --filters 'cldeinterlace ! cldenoise quality=fast ! clstabilize' %s "
      "out.mp4" },
  { "Tape, FFmpeg: bwdif, hqdn3d, deshake", FFMPEG "-i %s -vf bwdif,hqdn3d,deshake" ENCODE, TRUE },
  { "Tape, FFmpeg: bwdif and its OpenCL filters",
      FFMPEG "-init_hw_device opencl=cl:0.0 -filter_hw_device cl -i %s"
             " -vf bwdif,hwupload,nlmeans_opencl,deshake_opencl,hwdownload,format=yuv420p" ENCODE,
      TRUE },
  { "Tape, FFmpeg: bwdif alone", FFMPEG "-i %s -vf bwdif" ENCODE },
};

static gboolean
run_row (const char *folder, gsize row, const char *clip, BenchCost *cost, GError **error)
{
  g_autoptr (GString) command = g_string_new (rows[row].command);

  g_string_replace (command, "%s", clip, 1);
  return bench_run (folder, cost, error, "%s", command->str);
}

static gboolean
measure (const Bench *bench, const char *folder, GArray *bars, GError **error)
{
  BenchTable table = { "A whole job",
    "Whole commands, from 1080i H.264 with AAC to 1080p H.264 at the field rate. The slow peers "
    "get "
    "a shorter clip.",
    "Work                                      |Frames|Frames/s|CPU, ms a frame" };
  int seconds[2] = { bench->device->is_cpu ? 2 : 12, bench->device->is_cpu ? 1 : 2 };
  const char *const clips[2] = { "long.mp4", "short.mp4" };

  for (int i = 0; i < 2; i++) {
    if (!bench_run (folder, NULL, error, CLIP, FIELD_RATE, seconds[i], seconds[i], clips[i]))
      return FALSE;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    BenchBar bar = { rows[i].name, .ours = g_str_has_prefix (rows[i].command, "ours") };
    int frames = FIELD_RATE * seconds[rows[i].is_slow];
    g_autoptr (GError) failure = NULL;
    BenchCost cost = { 0 };

    if (!bench_row_wanted (bench, rows[i].name))
      continue;
    /* Our first run compiles the kernels. */
    if ((bar.ours && !run_row (folder, i, clips[1], NULL, &failure)) ||
        !run_row (folder, i, clips[rows[i].is_slow], &cost, &failure)) {
      bench_table_failure (&table, bar.name, failure);
      continue;
    }
    bar.frames_per_second = frames / cost.seconds;
    g_array_append_val (bars, bar);
    bench_table_row (&table, bar.name, "%d|%.1f|%.1f", frames, bar.frames_per_second,
        1e3 * cost.cpu_seconds / frames);
  }
  return TRUE;
}

gboolean
bench_job (const Bench *bench, GError **error)
{
  g_autoptr (GArray) bars = g_array_new (FALSE, FALSE, sizeof (BenchBar));
  g_autofree char *subtitle = g_strdup_printf (
      "%s, %u host cores, 1080i to 1080p H.264", bench->device->name, g_get_num_processors ());
  g_autofree char *folder = NULL;
  gboolean wanted = FALSE, measured;

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    wanted |= bench_row_wanted (bench, rows[i].name);
  if (!wanted)
    return TRUE;
  folder = g_dir_make_tmp ("gst-cl-bench-XXXXXX", error);
  if (!folder)
    return FALSE;
  measured = measure (bench, folder, bars, error);
  bench_remove_folder (folder);
  return measured &&
      (!bench->chart ||
          bench_chart_write (bench, "Deinterlace, denoise and steady a file: frames per second",
              subtitle, bars, error));
}
