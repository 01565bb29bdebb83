/* The decode section: streams from NVIDIA's decoder through the enhance chain. */
#include "bench/table.h"

#include "opencl/device/profile.h"

#include <glib/gstdio.h>
#include <gst/gst.h>
#include <time.h>

/* An H100 has seven decoders. */
enum { STREAMS = 7, WARM_FRAMES = 30 * STREAMS, START_TIMEOUT_S = 60 };

typedef struct {
  gint frames;
  gsize bus_bytes;
} Counters;

typedef struct {
  double frames_per_s, cpu_ms, bus_megabytes; /* the last two for each frame */
} Rate;

static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer counters)
{
  g_atomic_int_inc (&((Counters *) counters)->frames);
  return GST_PAD_PROBE_OK;
}

static void
count_bytes (const OclProfileEntry *entry, gpointer counters)
{
  g_atomic_pointer_add (&((Counters *) counters)->bus_bytes, (gssize) entry->bytes);
}

static gboolean
make_clip (const Bench *bench, const char *path, GError **error)
{
  g_autofree char *source = g_strdup_printf (
      "testsrc2=size=%dx%d:rate=30:duration=2", bench->size.width, bench->size.height);
  const char *words[] = { "ffmpeg", "-v", "error", "-y", "-f", "lavfi", "-i", source, "-c:v",
    "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p", "-f", "h264", path, NULL };
  gint status;

  return g_spawn_sync (NULL, (char **) words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
             &status, error) &&
      g_spawn_check_wait_status (status, error);
}

static gboolean
add_stream (
    GstElement *pipeline, const char *clip, const char *chain, Counters *counters, GError **error)
{
  g_autofree char *line = g_strdup_printf (
      "multifilesrc name=file loop=true caps=video/x-h264,stream-format=byte-stream ! h264parse ! "
      "nvh264dec ! %s ! fakesink name=sink sync=false",
      chain);
  GstElement *bin = gst_parse_bin_from_description (line, FALSE, error);
  g_autoptr (GstElement) sink = bin ? gst_bin_get_by_name (GST_BIN (bin), "sink") : NULL;

  if (!bin)
    return FALSE;
  gst_child_proxy_set (GST_CHILD_PROXY (bin), "file::location", clip, NULL);
  gst_pad_add_probe (sink->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, count_frame, counters, NULL);
  return gst_bin_add (GST_BIN (pipeline), bin);
}

static gboolean
measure (const Bench *bench, GstElement *pipeline, Counters *counters, Rate *rate, GError **error)
{
  g_autoptr (GstMessage) message = NULL;
  double start = bench_now (), frames;
  Counters before;
  clock_t cpu;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  while (!message && g_atomic_int_get (&counters->frames) < WARM_FRAMES &&
      bench_now () - start < START_TIMEOUT_S)
    message =
        gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_SECOND / 2, GST_MESSAGE_ERROR);
  before = *counters;
  start = bench_now ();
  cpu = clock ();
  if (!message)
    message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
        (GstClockTime) (3 * bench->seconds * GST_SECOND), GST_MESSAGE_ERROR);
  frames = g_atomic_int_get (&counters->frames) - before.frames;
  *rate = (Rate){ frames / (bench_now () - start),
    1e3 * (double) (clock () - cpu) / CLOCKS_PER_SEC / frames,
    1e-6 * (double) (counters->bus_bytes - before.bus_bytes) / frames };
  if (message)
    gst_message_parse_error (message, error, NULL);
  return !message && (frames > 0 || bench_fail (error, "no frame came"));
}

static gboolean
time_streams (const Bench *bench, const char *clip, const char *chain, Rate *rate, GError **error)
{
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  Counters counters = { 0 };
  gboolean good = TRUE;

  ocl_profile_add_listener (count_bytes, &counters);
  for (int i = 0; good && i < STREAMS; i++)
    good = add_stream (pipeline, clip, chain, &counters, error);
  good = good && measure (bench, pipeline, &counters, rate, error);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  ocl_profile_remove_listener (count_bytes, &counters);
  return good;
}

gboolean
bench_decode (const Bench *bench, GError **error)
{
  static const struct {
    const char *name, *chain;
  } rows[] = {
    { "Decoding alone", "video/x-raw(memory:CUDAMemory)" },
    { "Decoding and enhance", BENCH_ENHANCE_CHAIN },
    { "The same, back to CUDA", BENCH_ENHANCE_CHAIN " ! video/x-raw(memory:CUDAMemory)" },
    { "The same, through the host", "video/x-raw ! " BENCH_ENHANCE_CHAIN },
  };
  BenchTable table = { "From the GPU's decoder",
    "Seven H.264 streams from nvh264dec at once. The CPU's time and the bytes that OpenCL moves "
    "over the bus are for each frame.",
    "Streams                   |Frames/s|Of decoding alone|CPU ms|Bus MB" };
  g_autoptr (GstElementFactory) decoder = gst_element_factory_find ("nvh264dec");
  g_autofree char *clip = NULL;
  double alone = 0;
  gint file;

  if (!decoder)
    return TRUE;
  file = g_file_open_tmp ("gst-cl-bench-XXXXXX.h264", &clip, error);
  if (file < 0 || !g_close (file, error))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (rows) && (i > 0 || make_clip (bench, clip, error)); i++) {
    g_autoptr (GError) problem = NULL;
    Rate rate;

    if (i > 0 && !bench_row_wanted (bench, rows[i].name))
      continue;
    if (!time_streams (bench, clip, rows[i].chain, &rate, &problem)) {
      bench_table_failure (&table, rows[i].name, problem);
      continue;
    }
    alone = i == 0 ? rate.frames_per_s : alone;
    bench_table_row (&table, rows[i].name, "%.0f|%.0f%%|%.2f|%.1f", rate.frames_per_s,
        100 * rate.frames_per_s / alone, rate.cpu_ms, rate.bus_megabytes);
  }
  g_unlink (clip);
  return !*error;
}
