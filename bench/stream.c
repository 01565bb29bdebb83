/* Times any chain of video elements from host memory to host memory. */
#include "stream.h"

#include "files.h"
#include "source.h"

#include <gst/video/video.h>
#include <time.h>

/* The warm-up lets pools reach their size. A slow chain ends it by time instead. */
enum { WARM_UP_FRAMES = 30, QUEUED_FRAMES = 3, TIMEOUT_SECONDS = 120 };
#define WARM_UP_SECONDS 0.4

/* More than a source can be ahead of the sink, so that several can all end on the same frame. */
enum { LEAD_FRAMES = 10 };

typedef struct {
  const Bench *bench;
  const BenchPlan *plan;
  BenchResult *result;
  GPtrArray *sources;
  double started_at, warm_at;
  clock_t cpu_when_warm;
  guint frames_when_warm; /* 0 during the warm-up */
} Run;

BenchWork
bench_default_work (const Bench *bench)
{
  return (BenchWork){ bench->chain ? bench->chain : BENCH_ENHANCE_CHAIN, { bench->format } };
}

BenchSize
bench_work_size (const Bench *bench, const BenchWork *work)
{
  return work->size.width ? work->size : bench->size;
}

static void
note_memory (const Run *run, BenchMemory *memory)
{
  if (run->plan->watch_memory)
    *memory = bench_memory_now (run->bench->device);
}

static void
count_frame (Run *run)
{
  BenchResult *result = run->result;
  double now = bench_now ();
  guint frames = (guint) g_atomic_int_add (&result->frames, 1) + 1;
  guint timed = frames - run->frames_when_warm;

  if (frames == 1)
    result->first_frame_seconds = now - run->started_at;

  if (!run->frames_when_warm) {
    if (frames < run->plan->settling_frames)
      return;
    if (frames < WARM_UP_FRAMES &&
        now - run->started_at - result->first_frame_seconds < WARM_UP_SECONDS)
      return;
    note_memory (run, &result->memory_when_warm);
    run->frames_when_warm = frames;
    run->warm_at = bench_now ();
    run->cpu_when_warm = clock ();
  } else if (result->frames_per_second == 0 && timed >= run->plan->frames &&
      now - run->warm_at >= run->plan->seconds) {
    result->frames_per_second = timed / (now - run->warm_at);
    result->cpu_seconds_per_frame =
        (double) (clock () - run->cpu_when_warm) / CLOCKS_PER_SEC / timed;
    note_memory (run, &result->memory_at_end);
    for (guint i = 0; i < run->sources->len; i++)
      bench_source_finish (
          run->sources->pdata[i], run->sources->len > 1 ? frames + LEAD_FRAMES : 0);
  }
}

/* The map makes a lazy download happen, and waits for it. */
static void
on_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Run *run)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    GstMemory *memory = gst_buffer_peek_memory (buffer, i);
    GstMapInfo map;

    if (!gst_memory_map (memory, &map, GST_MAP_READ)) {
      GST_ELEMENT_ERROR (sink, RESOURCE, READ, ("A frame could not be mapped"), (NULL));
      return;
    }
    gst_memory_unmap (memory, &map);
  }
  run->result->out_bytes = gst_buffer_get_size (buffer);
  count_frame (run);
}

static void
on_context (GstBus *bus, GstMessage *message, Run *run)
{
  if (run->result->context_seconds > 0)
    return;
  run->result->context_seconds = bench_now () - run->started_at;
  note_memory (run, &run->result->memory_at_context);
}

/* Leaves open what @video leaves NULL, and the size if @shrink is 0. */
static GstCaps *
make_caps (const BenchVideo *video, BenchSize size, int shrink)
{
  GstCaps *caps = gst_caps_new_empty_simple ("video/x-raw");

  if (video->format)
    gst_caps_set_simple (caps, "format", G_TYPE_STRING, video->format, NULL);
  if (video->colorimetry)
    gst_caps_set_simple (caps, "colorimetry", G_TYPE_STRING, video->colorimetry, NULL);
  if (shrink)
    gst_caps_set_simple (caps, "width", G_TYPE_INT, MAX (size.width / shrink, 1), "height",
        G_TYPE_INT, MAX (size.height / shrink, 1), "framerate", GST_TYPE_FRACTION, 30, 1, NULL);
  return caps;
}

/* Adds @element, if there is one, to @pipeline behind @last, which it then becomes. */
static gboolean
append (GstElement *pipeline, GstElement **last, GstElement *element, GError **error)
{
  if (!element)
    return bench_fail (error, "GStreamer's core elements are not installed");
  gst_bin_add (GST_BIN (pipeline), element);
  if (!gst_element_link (*last, element))
    return bench_fail (error, "the chain does not take or give video of that format and size");
  *last = element;
  return TRUE;
}

static GstElement *
add_source (GstElement *pipeline, const BenchWork *work, Run *run, GError **error)
{
  BenchSize size = bench_work_size (run->bench, work);
  g_autoptr (GstCaps) caps = make_caps (&work->in, size, work->tiles ? 2 : 1);
  GstElement *source;
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, caps)) {
    bench_fail (
        error, "GStreamer has no %s video of %d×%d", work->in.format, size.width, size.height);
    return NULL;
  }
  run->result->in_bytes += info.size;
  source = bench_source_new (caps, work, run->plan->one_in_flight);
  gst_bin_add (GST_BIN (pipeline), source);
  g_ptr_array_add (run->sources, source);
  return source;
}

/* This and the next return the last element that they add. */
static GstElement *
add_chain (GstElement *pipeline, const BenchWork *work, Run *run, GError **error)
{
  GstElement *last = add_source (pipeline, work, run, error);
  GstElement *chain = last ? gst_parse_bin_from_description_full (
                                 work->chain, TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error)
                           : NULL;

  return chain && append (pipeline, &last, chain, error) ? last : NULL;
}

static GstElement *
add_mosaic (GstElement *pipeline, const BenchWork *work, Run *run, GError **error)
{
  BenchSize size = bench_work_size (run->bench, work);
  int width = size.width / work->tiles, height = size.height / work->tiles;
  GstElement *mosaic =
      gst_parse_launch_full (work->chain, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);

  if (!mosaic)
    return NULL;
  gst_bin_add (GST_BIN (pipeline), mosaic);
  for (int i = 0; i < work->tiles * work->tiles; i++) {
    GstElement *source = add_source (pipeline, work, run, error);
    g_autoptr (GstPad) pad = gst_element_request_pad_simple (mosaic, "sink_%u");

    if (!source)
      return NULL;
    g_object_set (pad, "xpos", i % work->tiles * width, "ypos", i / work->tiles * height, "width",
        width, "height", height, NULL);
    gst_element_link_pads (source, "src", mosaic, GST_PAD_NAME (pad));
  }
  return mosaic;
}

static gboolean
assemble (GstElement *pipeline, const BenchWork *work, Run *run, GError **error)
{
  g_autoptr (GstCaps) out =
      make_caps (&work->out, bench_work_size (run->bench, work), work->shrink);
  GstElement *last = (work->tiles ? add_mosaic : add_chain) (pipeline, work, run, error);

  if (!work->out.format)
    gst_caps_append_structure (out, gst_structure_new_empty ("other/tensors"));
  if (!last ||
      !append (
          pipeline, &last, gst_element_factory_make_full ("capsfilter", "caps", out, NULL), error))
    return FALSE;
  if (!run->plan->one_in_flight &&
      !append (pipeline, &last,
          gst_element_factory_make_full ("queue", "max-size-buffers", QUEUED_FRAMES,
              "max-size-bytes", 0, "max-size-time", (guint64) 0, NULL),
          error))
    return FALSE;
  if (!append (pipeline, &last,
          gst_element_factory_make_full ("fakesink", "sync", FALSE, "enable-last-sample", FALSE,
              "signal-handoffs", TRUE, NULL),
          error))
    return FALSE;
  g_signal_connect (last, "handoff", G_CALLBACK (on_frame), run);
  return TRUE;
}

static gboolean
wait_for_end (GstBus *bus, BenchResult *result, GError **error)
{
  for (;;) {
    guint frames = g_atomic_int_get (&result->frames);
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        bus, TIMEOUT_SECONDS * GST_SECOND, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

    if (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
      gst_message_parse_error (message, error, NULL);
      return FALSE;
    }
    if (message)
      return result->frames_per_second > 0 || bench_fail (error, "the stream ended early");
    if (frames == (guint) g_atomic_int_get (&result->frames))
      return bench_fail (error, "no frame came for %d seconds", TIMEOUT_SECONDS);
  }
}

gboolean
bench_stream_run (const Bench *bench, const BenchWork *work, const BenchPlan *plan,
    BenchResult *result, GError **error)
{
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GPtrArray) sources = g_ptr_array_new (), files = NULL;
  Run run = { bench, plan, result, sources };

  *result = (BenchResult){ 0 };
  if (!assemble (pipeline, work, &run, error))
    return FALSE;
  files = bench_files_provide (pipeline, error);
  if (!files)
    return FALSE;
  gst_bus_enable_sync_message_emission (bus);
  g_signal_connect (bus, "sync-message::have-context", G_CALLBACK (on_context), &run);

  run.started_at = bench_now ();
  gst_element_set_state (pipeline, GST_STATE_PLAYING); /* a failure arrives on the bus */

  gboolean ok = wait_for_end (bus, result, error);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return ok;
}
