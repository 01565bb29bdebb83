/* The pipelines section: frame rates from host memory to host memory, ours and the peers'. */
#include "bench/files.h"
#include "bench/peers/bare.h"
#include "bench/chart.h"
#include "bench/peers/ffmpeg.h"
#include "bench/table.h"

enum { ROUNDS = 3, LEAST_FRAMES = 4 };

typedef struct {
  const char *name;
  BenchWork work;
  /* For a peer, what runs it and the earlier rows of ours that do the same work. */
  gboolean (*run_peer) (
      const Bench *, const BenchWork *, const BenchPlan *, BenchResult *, GError **);
  const char *compared_rows[2];
} Row;

#define POOLED "Enhance NV12, our pool"
#define ORDINARY "Enhance NV12, ordinary memory"
#define LUT_YUV "LUT 33³, NV12"
#define LUT_RGB "LUT 33³, planar RGB"
#define DENOISE_FAST "Denoise at 1080p, fast"
#define DENOISE "Denoise at 1080p, balanced"
#define STABILIZE "Stabilize at 1080p"
#define MOSAIC "Mosaic of 16, NV12"
#define CONVERT "Convert NV12 to RGBA"
#define ADAPTIVE "Deinterlace 1080i, adaptive"
#define MOTION "Deinterlace 1080i, motion"
#define INTERPOLATE "Interpolate 1080p, balanced"
#define INTERPOLATE_FAST "Interpolate 1080p, fast"

#define HD_PAN { "NV12" }, .size = { 1920, 1080 }, .pans = TRUE
#define FFMPEG_HD { "yuv420p" }, .size = { 1920, 1080 }

/* The peers get the layouts that they run fastest on, and their nearest filter for each step. */
#define FFMPEG_LAPLACE "0m=0 -1 0 -1 6 -1 0 -1 0:0rdiv=0.5"
#define FFMPEG_OPENCL                                   \
  "hwupload,program_opencl=ffmpeg.cl:levels_and_gamma," \
  "unsharp_opencl=lx=7:ly=7:la=-1:cx=5:cy=5:ca=-1,"     \
  "convolution_opencl=" FFMPEG_LAPLACE ","              \
  "program_opencl=ffmpeg.cl:tint,hwdownload,format=yuv420p"
#define FFMPEG_CPU                                           \
  "eq=brightness=0.02:contrast=1.1:gamma=1.2,gblur=sigma=1," \
  "convolution=" FFMPEG_LAPLACE ",format=bgr24,"             \
  "colorchannelmixer=.393:.769:.189:0:.349:.686:.168:0:.272:.534:.131,format=yuv420p"
#define STOCK_GSTREAMER                                                                       \
  "videobalance brightness=0.02 contrast=1.1 ! gamma gamma=1.2 ! videoconvert n-threads=0 ! " \
  "gaussianblur sigma=1 ! gaussianblur sigma=-0.4 ! coloreffects preset=sepia ! "             \
  "videoconvert n-threads=0"

static const Row rows[] = {
  { POOLED, { BENCH_ENHANCE_CHAIN, { "NV12" } } },
  { ORDINARY, { BENCH_ENHANCE_CHAIN, { "NV12" }, .ordinary_memory = TRUE } },
  { "Enhance, FFmpeg's OpenCL filters", { FFMPEG_OPENCL, { "yuv420p" } }, bench_ffmpeg_run,
      { POOLED, ORDINARY } },
  { "Enhance, FFmpeg's CPU filters", { FFMPEG_CPU, { "yuv420p" } }, bench_ffmpeg_run,
      { POOLED, ORDINARY } },
  { "Enhance, stock GStreamer", { STOCK_GSTREAMER, { "I420" }, { "I420" } }, bench_stream_run,
      { POOLED, ORDINARY } },
  { "Enhance P010_10LE, our pool", { BENCH_ENHANCE_CHAIN, { "P010_10LE" } } },
  { "Enhance P010_10LE, ordinary memory",
      { BENCH_ENHANCE_CHAIN, { "P010_10LE" }, .ordinary_memory = TRUE } },
  { "Enhance I420_10LE, our pool", { BENCH_ENHANCE_CHAIN, { "I420_10LE" } } },
  { "Enhance I420_10LE, ordinary memory",
      { BENCH_ENHANCE_CHAIN, { "I420_10LE" }, .ordinary_memory = TRUE } },
  { "Vision model, NV12", { BENCH_VISION_MODEL, { "NV12" } } },
  { "Vision model, NV12, 512×512", { BENCH_VISION_MODEL, { "NV12" }, .size = { 512, 512 } } },
  { "Crop, flip, LUT and logo, NV12", { BENCH_FINISHING_CHAIN, { "NV12" } } },
  { "Warp bicubic, NV12", { "clwarp " BENCH_PERSPECTIVE, { "NV12" } } },
  { "Warp bilinear, NV12", { "clwarp method=bilinear " BENCH_PERSPECTIVE, { "NV12" } } },
  { "Warp bicubic, RGBA", { "clwarp " BENCH_PERSPECTIVE, { "RGBA" } } },
  { "Warp bilinear, RGBA", { "clwarp method=bilinear " BENCH_PERSPECTIVE, { "RGBA" } } },
  { MOSAIC, { "clcompositor background=black", { "NV12" }, { "NV12" }, 1, .tiles = 4 } },
  { "Mosaic of 16, compositor, NV12",
      { "compositor background=black", { "NV12" }, { "NV12" }, 1, .tiles = 4 }, bench_stream_run,
      { MOSAIC } },
  { "Mosaic of 16, compositor, I420",
      { "compositor background=black", { "I420" }, { "I420" }, 1, .tiles = 4 }, bench_stream_run,
      { MOSAIC } },
  { LUT_YUV, { BENCH_LUT, { "NV12" } } },
  { "LUT 33³, FFmpeg's lut3d, YUV", { "lut3d=look.cube,format=yuv420p", { "yuv420p" } },
      bench_ffmpeg_run, { LUT_YUV } },
  { LUT_RGB, { BENCH_LUT, { "GBR" } } },
  { "LUT 33³, FFmpeg's lut3d, planar RGB", { "lut3d=look.cube", { "gbrp" } }, bench_ffmpeg_run,
      { LUT_RGB } },
  { DENOISE_FAST, { "cldenoise quality=fast", HD_PAN } },
  { DENOISE, { "cldenoise", HD_PAN } },
  { "Denoise at 1080p, best", { "cldenoise quality=best", HD_PAN } },
  { "Denoise, FFmpeg's nlmeans_opencl",
      { "hwupload,nlmeans_opencl,hwdownload,format=yuv420p", { "yuv420p" },
          .size = { 1920, 1080 } },
      bench_ffmpeg_run, { DENOISE_FAST, DENOISE } },
  { "Denoise, FFmpeg's CPU nlmeans", { "nlmeans", { "yuv420p" }, .size = { 1920, 1080 } },
      bench_ffmpeg_run, { DENOISE_FAST, DENOISE } },
  { STABILIZE, { "clstabilize", HD_PAN } },
  { "Stabilize, FFmpeg's deshake_opencl",
      { "hwupload,deshake_opencl,hwdownload,format=yuv420p", { "yuv420p" },
          .size = { 1920, 1080 } },
      bench_ffmpeg_run, { STABILIZE } },
  { CONVERT, { "clcolorspace", { "NV12", "bt709" }, { "RGBA" }, 1 } },
  { "Convert, videoconvert n-threads=2",
      { "videoconvert n-threads=2", { "NV12", "bt709" }, { "RGBA" }, 1 }, bench_stream_run,
      { CONVERT } },
  { ADAPTIVE, { "cldeinterlace mode=interlaced", HD_PAN } },
  { MOTION, { "cldeinterlace mode=interlaced method=motion", HD_PAN } },
  { "Deinterlace, FFmpeg's bwdif", { "bwdif=send_field", FFMPEG_HD }, bench_ffmpeg_run,
      { ADAPTIVE, MOTION } },
  { "Deinterlace, FFmpeg's yadif_cuda",
      { "setfield=tff,hwupload_cuda,yadif_cuda=send_field,hwdownload,format=yuv420p", FFMPEG_HD },
      bench_ffmpeg_run, { ADAPTIVE, MOTION } },
  { "Inverse telecine 1080i", { "clivtc", HD_PAN } },
  { "Inverse telecine, FFmpeg's fieldmatch", { "fieldmatch,decimate", FFMPEG_HD }, bench_ffmpeg_run,
      { "Inverse telecine 1080i" } },
  { INTERPOLATE, { "clinterpolate", HD_PAN } },
  { INTERPOLATE_FAST, { "clinterpolate quality=fast", HD_PAN } },
  { "Interpolate, FFmpeg's minterpolate", { "minterpolate=fps=50", FFMPEG_HD }, bench_ffmpeg_run,
      { INTERPOLATE, INTERPOLATE_FAST } },
};

typedef struct {
  const Bench *bench;
  BenchTable table;
  BenchBare *bare;
  GArray *bars; /* the rows timed so far */
} Section;

/* The bus's speed drifts, so each round is compared with a ceiling timed just after it. */
static gboolean
measure_ours (Section *section, const Row *row, GError **error)
{
  const BenchPlan plan = { section->bench->seconds / ROUNDS, LEAST_FRAMES };
  double rate[ROUNDS], cpu[ROUNDS], ceiling[ROUNDS], share[ROUNDS], gain[ROUNDS];
  g_autofree char *remark = NULL;

  for (int i = 0; i < ROUNDS; i++) {
    BenchResult result;
    double bus_seconds, upload_seconds = 0;

    if (!bench_stream_run (section->bench, &row->work, &plan, &result, error) ||
        !bench_bare_time (section->bare, BENCH_BARE_BOTH_WAYS, result.in_bytes, result.out_bytes,
            &bus_seconds, error))
      return FALSE;
    if (row->work.ordinary_memory &&
        !bench_bare_time (
            section->bare, BENCH_BARE_ORDINARY_UPLOAD, result.in_bytes, 0, &upload_seconds, error))
      return FALSE;
    rate[i] = result.frames_per_second;
    cpu[i] = result.cpu_seconds_per_frame;
    ceiling[i] = 1 / bus_seconds;
    share[i] = rate[i] * bus_seconds;
    gain[i] = rate[i] * upload_seconds;
  }

  BenchBar bar = { row->name, bench_median (rate, ROUNDS), bench_median (ceiling, ROUNDS), TRUE };
  if (row->work.ordinary_memory)
    remark = g_strdup_printf ("%.2f× the driver's upload", bench_median (gain, ROUNDS));
  bench_table_row (&section->table, row->name, "%.1f|%.3f|%.0f|%.0f%%|%s", bar.frames_per_second,
      bench_median (cpu, ROUNDS) * 1e3, bar.ceiling, bench_median (share, ROUNDS) * 100,
      remark ? remark : "");
  g_array_append_val (section->bars, bar);
  return TRUE;
}

static gboolean
measure_peer (Section *section, const Row *row, GError **error)
{
  const BenchPlan plan = { section->bench->seconds, LEAST_FRAMES };
  g_autoptr (GString) remark = g_string_new (NULL);
  BenchResult result;

  if (!row->run_peer (section->bench, &row->work, &plan, &result, error))
    return FALSE;

  for (guint i = 0; i < section->bars->len; i++) {
    const BenchBar *ours = &g_array_index (section->bars, BenchBar, i);

    for (gsize j = 0; j < G_N_ELEMENTS (row->compared_rows); j++)
      if (g_strcmp0 (ours->name, row->compared_rows[j]) == 0)
        g_string_append_printf (remark, "%s%.1f×",
            remark->len ? " and " : "ours: ", ours->frames_per_second / result.frames_per_second);
  }
  bench_table_row (&section->table, row->name, "%.1f|%.3f|||%s", result.frames_per_second,
      result.cpu_seconds_per_frame * 1e3, remark->str);
  g_array_append_vals (section->bars, &(BenchBar){ row->name, result.frames_per_second }, 1);
  return TRUE;
}

static void
print_row (Section *section, const Row *row)
{
  g_autoptr (GError) error = NULL;

  if (bench_row_wanted (section->bench, row->name) &&
      !(row->run_peer ? measure_peer : measure_ours) (section, row, &error))
    bench_table_failure (&section->table, row->name, error);
}

gboolean
bench_pipelines (const Bench *bench, GError **error)
{
  g_autoptr (GArray) bars = g_array_new (FALSE, FALSE, sizeof (BenchBar));
  g_autoptr (BenchBare) bare = bench_bare_new (bench->device, error);
  g_autofree char *ordinary = g_strconcat (bench->chain, ", ordinary memory", NULL);
  Section section = {
    .bench = bench,
    .bare = bare,
    .bars = bars,
    .table = { "Pipelines",
        "Host memory to host memory: a source that costs next to nothing, the filters, a queue,\n"
        "and a sink that maps each frame. Ours are medians of three rounds that alternate with\n"
        "the bus ceiling (pinned frames of that size, both ways at once). A peer's row says how\n"
        "many times faster ours ran the same work, from our pool and from ordinary memory.",
        "Work                               |Frames/s|CPU ms/frame|Bus ceiling|Share|"
        "Compared                   " },
  };

  if (!bare)
    return FALSE;

  /* Keeps the programs from row to row. Each row reports a device that does not open. */
  OclContext *held = ocl_context_get (bench->device, NULL);
  if (bench->chain) {
    print_row (&section, &(Row){ bench->chain, { bench->chain, { bench->format } } });
    print_row (
        &section, &(Row){ ordinary, { bench->chain, { bench->format }, .ordinary_memory = TRUE } });
  }
  for (gsize i = 0; !bench->chain && i < G_N_ELEMENTS (rows); i++)
    print_row (&section, &rows[i]);
  g_clear_pointer (&held, ocl_context_unref);
  g_autofree char *subtitle =
      g_strdup_printf ("%s, %d×%d%s", bench->device->name, bench->size.width, bench->size.height,
          bench->device->is_cpu ? "" : ". Pale bars: the bus ceiling for that frame.");
  return !bench->chart ||
      bench_chart_write (
          bench, "Frames per second, host memory to host memory", subtitle, bars, error);
}
