/* gst-cl-transcode as a whole: its time beside the ffmpeg command's, and its memory. */
#include "bench/command.h"
#include "bench/table.h"

enum { ROUNDS = 3, SHORT_SECONDS = 30 };

/* Noise gives the encoder, and any queue of packets, about as much as a camera's video does. */
#define CLIP                                                                                     \
  FFMPEG "-f lavfi -i testsrc2=s=%s:r=25:d=%d,noise=alls=6:allf=t -f lavfi -i sine=r=48000:d=%d" \
         " -c:v libx264 -preset veryfast -g 50 -pix_fmt yuv420p -c:a aac -ac 2 %s"

static const struct {
  const char *name, *ours, *theirs;
} races[] = {
  { "No filters, to H.264", "hd.mp4 out.mp4",
      "-i hd.mp4 -c:v libx264 -preset veryfast -crf 20 -c:a copy out.mp4" },
  { "A still, 25 frames after a key frame", "--start 5 hd.mp4 out.jpg",
      "-ss 5 -i hd.mp4 -frames:v 1 -q:v 2 out.jpg" },
  { "A still of a picture, enhanced", "--filters '" BENCH_ENHANCE_CHAIN "' hd.jpg out.jpg",
      "-i hd.jpg -vf eq=brightness=0.02:contrast=1.1:gamma=1.2,gblur=sigma=1,unsharp,"
      "colorchannelmixer=.393:.769:.189:0:.349:.686:.168:0:.272:.534:.131 -q:v 2 out.jpg" },
};

static gboolean
make_hd_clip (const char *folder, GError **error)
{
  g_autofree char *picture = g_build_filename (folder, "hd.jpg", NULL);

  return g_file_test (picture, G_FILE_TEST_EXISTS) ||
      (bench_run (folder, NULL, error, CLIP, "1920x1080", 6, 6, "hd.mp4") &&
          bench_run (folder, NULL, error, FFMPEG "-i hd.mp4 -frames:v 1 -q:v 2 hd.jpg"));
}

static gboolean
race (BenchTable *table, const char *folder, gsize row, GError **error)
{
  double seconds[2][ROUNDS], cpu_seconds[2][ROUNDS];

  /* The first run compiles the kernels. */
  if (!make_hd_clip (folder, error) ||
      !bench_run (folder, NULL, error, "ours --overwrite --end 5.1 %s", races[row].ours))
    return FALSE;
  for (int i = 0; i < 2 * ROUNDS; i++) {
    BenchCost cost = { 0 };

    if (!bench_run (folder, &cost, error, i % 2 ? FFMPEG "%s" : "ours --overwrite %s",
            i % 2 ? races[row].theirs : races[row].ours))
      return FALSE;
    seconds[i % 2][i / 2] = cost.seconds;
    cpu_seconds[i % 2][i / 2] = cost.cpu_seconds;
  }

  double ours = bench_median (seconds[0], ROUNDS), theirs = bench_median (seconds[1], ROUNDS);
  bench_table_row (table, races[row].name, "%.2f|%.2f|%.0f%%|%.2f|%.2f", ours, theirs,
      100 * ours / theirs, bench_median (cpu_seconds[0], ROUNDS),
      bench_median (cpu_seconds[1], ROUNDS));
  return TRUE;
}

/* Each leaves out the packets that its expression is true of, where L is the length in seconds. */
static const struct {
  const char *name, *dropped;
} layouts[] = {
  { "Memory, whole tracks", "-bsf:a noise=amount=0:drop=0" },
  { "Memory, sound starts late", "-bsf:a noise=amount=0:drop=lt(pts*tb\\\\,L-2)" },
  { "Memory, sound pauses", "-bsf:a noise=amount=0:drop=between(pts*tb\\\\,2\\\\,L-2)" },
  { "Memory, video starts late", "-bsf:v noise=amount=0:drop=lt(pts*tb\\\\,L-6.01)" },
};

static gboolean
weigh (BenchTable *table, const char *folder, gsize row, GError **error)
{
  BenchCost costs[2] = { { 0 } };

  if (!bench_run (folder, NULL, error, CLIP, "480x270", 2, 2, "-shortest -bf 0 part.mp4"))
    return FALSE;
  for (int i = 0, seconds = SHORT_SECONDS; i < 2; i++, seconds *= 10) {
    g_autoptr (GString) dropped = g_string_new (layouts[row].dropped);
    g_autofree char *length = g_strdup_printf ("%d", seconds);

    g_string_replace (dropped, "L", length, 0);
    if (!bench_run (folder, NULL, error,
            FFMPEG "-stream_loop -1 -i part.mp4 -t %s -c copy %s long.mkv", length, dropped->str) ||
        (i == 0 &&
            !bench_run (
                folder, NULL, error, "ours --overwrite -f 'clgamma gamma=1.2' part.mp4 out.mkv")) ||
        !bench_run (
            folder, &costs[i], error, "ours --overwrite -f 'clgamma gamma=1.2' long.mkv out.mkv"))
      return FALSE;
  }
  bench_table_row (table, layouts[row].name, "%.1f|%.1f", costs[0].peak_mib, costs[1].peak_mib);
  return TRUE;
}

static void
add_row (const Bench *bench, BenchTable *table, const char *name, const char *folder, gsize row,
    gboolean (*measure) (BenchTable *, const char *, gsize, GError **))
{
  g_autoptr (GError) error = NULL;

  if (!bench_row_wanted (bench, name))
    return;
  if (!measure (table, folder, row, &error))
    bench_table_failure (table, name, error);
}

gboolean
bench_transcode (const Bench *bench, GError **error)
{
  BenchTable times = { "gst-cl-transcode beside ffmpeg",
    "Whole commands on 6 s of 1080p H.264 with AAC, or on a JPEG of it, with the same encoder "
    "settings. Medians of three rounds that alternate.",
    "Work                                 |Ours, s|ffmpeg, s|Ours / ffmpeg|Our CPU, s|Its CPU, s" };
  BenchTable memory = { "gst-cl-transcode's memory",
    "The peak resident set for 480×270 through clgamma, from Matroska to Matroska.",
    "Input                    |30 s, MiB|300 s, MiB" };
  g_autofree char *folder = g_dir_make_tmp ("gst-cl-bench-XXXXXX", error);

  if (!folder)
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (races); i++)
    add_row (bench, &times, races[i].name, folder, i, race);
  for (gsize i = 0; i < G_N_ELEMENTS (layouts); i++)
    add_row (bench, &memory, layouts[i].name, folder, i, weigh);
  bench_remove_folder (folder);
  return TRUE;
}
