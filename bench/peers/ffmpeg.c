/* Times filters of the ffmpeg program on PATH. */
#include "ffmpeg.h"

#include "bench/files.h"
#include "ffmpeg.cl.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <string.h>
#include <time.h>

enum { WARM_UP_FRAMES = 10, MAX_LISTED = 64 };

typedef struct {
  double frames, seconds, cpu_seconds;
} Progress;

/* FFmpeg numbers a device by its place in the driver's own lists. */
static char *
device_option (const OclDevice *device)
{
  cl_platform_id platforms[MAX_LISTED] = { NULL };
  cl_device_id devices[MAX_LISTED] = { NULL };
  int platform = 0, index = 0;

  clGetPlatformIDs (MAX_LISTED, platforms, NULL);
  clGetDeviceIDs (device->platform, CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, NULL);
  while (platform < MAX_LISTED && platforms[platform] != device->platform)
    platform++;
  while (index < MAX_LISTED && devices[index] != device->id)
    index++;
  return g_strdup_printf ("opencl=device:%d.%d", platform, index);
}

static GSubprocess *
spawn (const Bench *bench, const BenchWork *work, const char *folder, GError **error)
{
  g_autofree char *program = g_find_program_in_path ("ffmpeg");
  BenchSize size = bench_work_size (bench, work);

  if (!program) {
    bench_fail (error, "there is no ffmpeg on PATH");
    return NULL;
  }

  /* One frame of noise is made, and then repeated by reference. */
  g_autofree char *graph = g_strdup_printf (
      "color=color=gray:size=%dx%d,noise=alls=100,format=%s,loop=loop=-1:size=1,setpts=N,%s",
      size.width, size.height, work->in.format, work->chain);
  g_autofree char *device = device_option (bench->device);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add_many (builder, program, "-nostdin", "-nostats", "-loglevel", "error",
      "-progress", "pipe:1", "-stats_period", "0.02", NULL);
  if (g_str_has_prefix (work->chain, "hwupload"))
    g_strv_builder_add_many (
        builder, "-init_hw_device", device, "-filter_hw_device", "device", NULL);
  /* The stream has an end, in case this process is killed first. */
  g_strv_builder_add_many (
      builder, "-filter_complex", graph, "-frames:v", "100000", "-f", "null", "-", NULL);

  g_auto (GStrv) argv = g_strv_builder_end (builder);
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_subprocess_launcher_set_cwd (launcher, folder);
  return g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, error);
}

static double
cpu_seconds (GSubprocess *process)
{
  const char *pid = g_subprocess_get_identifier (process);
  struct timespec used;
  clockid_t id;

  if (!pid || clock_getcpuclockid ((pid_t) g_ascii_strtoll (pid, NULL, 10), &id) != 0 ||
      clock_gettime (id, &used) != 0)
    return 0;
  return (double) used.tv_sec + (double) used.tv_nsec * 1e-9;
}

/* FFmpeg reports just after a frame, so two reports bound a whole number of frames and leave its
 * start-up out. */
static gboolean
follow (GSubprocess *process, const BenchPlan *plan, BenchResult *result, GError **error)
{
  static const char label[] = "frame=";
  g_autoptr (GDataInputStream) output =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (process));
  g_autofree char *error_output = NULL;
  Progress warm = { 0 };

  for (;;) {
    g_autofree char *line = g_data_input_stream_read_line (output, NULL, NULL, NULL);

    if (!line)
      return bench_fail (
          error, "ffmpeg stopped: %s", error_output ? error_output : "it gave no reason");
    if (!g_str_has_prefix (line, label)) {
      if (!error_output && !g_regex_match_simple ("^\\w+=", line, G_REGEX_RAW, 0))
        error_output = g_steal_pointer (&line);
      continue;
    }

    Progress now = { g_ascii_strtod (line + strlen (label), NULL), bench_now (),
      cpu_seconds (process) };
    double frames = now.frames - warm.frames;

    if (warm.frames < WARM_UP_FRAMES) {
      warm = now;
    } else if (frames >= plan->frames && now.seconds - warm.seconds >= plan->seconds) {
      *result = (BenchResult){
        .frames_per_second = frames / (now.seconds - warm.seconds),
        .cpu_seconds_per_frame = (now.cpu_seconds - warm.cpu_seconds) / frames,
      };
      return TRUE;
    }
  }
}

gboolean
bench_ffmpeg_run (const Bench *bench, const BenchWork *work, const BenchPlan *plan,
    BenchResult *result, GError **error)
{
  /* FFmpeg runs in this folder, so that no path has to be escaped for a filter graph. */
  g_autofree char *folder = g_dir_make_tmp ("gst-cl-bench-XXXXXX", error);

  if (!folder)
    return FALSE;

  g_autofree char *file = g_build_filename (folder, "ffmpeg.cl", NULL);
  g_autofree char *lut = g_build_filename (folder, "look.cube", NULL);
  g_autofree char *source =
      g_strdup_printf ("#define LUMA_WIDTH %d\n%s", bench_work_size (bench, work).width, ffmpeg_cl);
  g_autoptr (GSubprocess) process =
      g_file_set_contents (file, source, -1, error) && bench_lut_write (lut, error)
      ? spawn (bench, work, folder, error)
      : NULL;
  gboolean ok = process && follow (process, plan, result, error);

  if (process) {
    g_subprocess_force_exit (process);
    g_subprocess_wait (process, NULL, NULL);
  }
  g_remove (file);
  g_remove (lut);
  g_rmdir (folder);
  return ok;
}
