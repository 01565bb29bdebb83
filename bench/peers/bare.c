/* Times transfers and a copy kernel through bare OpenCL calls, with none of the plugin's code. */
#include "bare.h"

#include "copy.cl.h"

enum {
  HOST_FRAMES = 5,    /* each way: as many as a pipeline with a queue of three has in rotation */
  DEVICE_FRAMES = 16, /* more than a device's cache holds */
  BATCH = 40,         /* steps between two waits */
  ITEM_BYTES = 16,    /* what one work-item of the copy kernel moves */
  ITEM_MULTIPLE = 256 /* lets the driver choose a full work-group at any frame size */
};

#define TIMING_SECONDS 0.1

struct BenchBare {
  cl_device_id device;
  cl_context context;
  cl_command_queue up, down, profiled;
  cl_kernel copy;

  gsize frame_bytes;
  cl_mem frames[DEVICE_FRAMES];
  cl_mem pinned[2 * HOST_FRAMES]; /* those that go up, then those that come down */
  gpointer mapped[2 * HOST_FRAMES];
  gpointer ordinary;
};

static gboolean
succeeded (cl_int status, const char *call, GError **error)
{
  return status == CL_SUCCESS || bench_fail (error, "%s gave OpenCL error %d", call, status);
}

static gboolean
finish (BenchBare *bare, GError **error)
{
  return succeeded (clFinish (bare->up), "clFinish", error) &&
      succeeded (clFinish (bare->down), "clFinish", error);
}

static void
release_frames (BenchBare *bare)
{
  if (!bare->frame_bytes)
    return;

  finish (bare, NULL);
  for (int i = 0; i < 2 * HOST_FRAMES; i++) {
    if (bare->mapped[i])
      clEnqueueUnmapMemObject (
          bare->up, bare->pinned[i], g_steal_pointer (&bare->mapped[i]), 0, NULL, NULL);
    g_clear_pointer (&bare->pinned[i], clReleaseMemObject);
  }
  finish (bare, NULL);
  for (int i = 0; i < DEVICE_FRAMES; i++)
    g_clear_pointer (&bare->frames[i], clReleaseMemObject);
  g_clear_pointer (&bare->ordinary, g_free);
  bare->frame_bytes = 0;
}

static gboolean
allocate_frames (BenchBare *bare, gsize bytes, GError **error)
{
  cl_int status;

  bare->frame_bytes = bytes;
  bare->ordinary = g_try_malloc (bytes);
  if (!bare->ordinary)
    return bench_fail (error, "no memory for a frame of %" G_GSIZE_FORMAT " bytes", bytes);
  bench_fill_noise (bare->ordinary, bytes, G_MAXUINT16);

  for (int i = 0; i < 2 * HOST_FRAMES; i++) {
    bare->pinned[i] = clCreateBuffer (bare->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &status);
    if (!succeeded (status, "clCreateBuffer", error))
      return FALSE;
    bare->mapped[i] = clEnqueueMapBuffer (bare->up, bare->pinned[i], CL_TRUE,
        CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &status);
    if (!succeeded (status, "clEnqueueMapBuffer", error))
      return FALSE;
    bench_fill_noise (bare->mapped[i], bytes, G_MAXUINT16);
  }
  for (int i = 0; i < DEVICE_FRAMES; i++) {
    bare->frames[i] = clCreateBuffer (bare->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    if (!succeeded (status, "clCreateBuffer", error))
      return FALSE;
    /* Drivers put off the allocation until a buffer is first used. */
    status = clEnqueueWriteBuffer (
        bare->up, bare->frames[i], CL_TRUE, 0, bytes, bare->mapped[0], 0, NULL, NULL);
    if (!succeeded (status, "clEnqueueWriteBuffer", error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
reserve_frames (BenchBare *bare, gsize bytes, GError **error)
{
  if (bytes <= bare->frame_bytes)
    return TRUE;

  release_frames (bare);
  if (allocate_frames (bare, bytes, error))
    return TRUE;
  release_frames (bare);
  return FALSE;
}

static gboolean
build_copy (BenchBare *bare, GError **error)
{
  const char *source = copy_cl;
  cl_int status;

  if (bare->copy)
    return TRUE;

  cl_program program = clCreateProgramWithSource (bare->context, 1, &source, NULL, &status);
  if (!succeeded (status, "clCreateProgramWithSource", error))
    return FALSE;
  status = clBuildProgram (program, 1, &bare->device, NULL, NULL, NULL);
  if (status == CL_SUCCESS)
    bare->copy = clCreateKernel (program, "copy", &status);
  clReleaseProgram (program);
  return succeeded (status, "building the copy kernel", error);
}

static gboolean
open_context (BenchBare *bare, const OclDevice *device, GError **error)
{
  const cl_context_properties properties[] = { CL_CONTEXT_PLATFORM,
    (cl_context_properties) device->platform, 0 };
  cl_command_queue *queues[] = { &bare->up, &bare->down, &bare->profiled };
  cl_int status;

  bare->device = device->id;
  bare->context = clCreateContext (properties, 1, &device->id, NULL, NULL, &status);
  if (!succeeded (status, "clCreateContext", error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (queues); i++) {
    *queues[i] = clCreateCommandQueue (bare->context, device->id,
        queues[i] == &bare->profiled ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    if (!succeeded (status, "clCreateCommandQueue", error))
      return FALSE;
  }
  return TRUE;
}

BenchBare *
bench_bare_new (const OclDevice *device, GError **error)
{
  BenchBare *bare = g_new0 (BenchBare, 1);

  if (!open_context (bare, device, error))
    g_clear_pointer (&bare, bench_bare_free);
  return bare;
}

void
bench_bare_free (BenchBare *bare)
{
  release_frames (bare);
  g_clear_pointer (&bare->copy, clReleaseKernel);
  g_clear_pointer (&bare->up, clReleaseCommandQueue);
  g_clear_pointer (&bare->down, clReleaseCommandQueue);
  g_clear_pointer (&bare->profiled, clReleaseCommandQueue);
  g_clear_pointer (&bare->context, clReleaseContext);
  g_free (bare);
}

/* Each iteration reads one device frame and writes another, which no later one reads. */
static cl_mem
input_frame (BenchBare *bare, gsize iteration)
{
  return bare->frames[2 * iteration % DEVICE_FRAMES];
}

static cl_mem
output_frame (BenchBare *bare, gsize iteration)
{
  return bare->frames[(2 * iteration + 1) % DEVICE_FRAMES];
}

static gboolean
upload (BenchBare *bare, cl_command_queue queue, gsize iteration, gboolean pinned, gsize bytes,
    GError **error)
{
  gpointer host = pinned ? bare->mapped[iteration % HOST_FRAMES] : bare->ordinary;
  cl_int status = clEnqueueWriteBuffer (
      queue, input_frame (bare, iteration), !pinned, 0, bytes, host, 0, NULL, NULL);

  return succeeded (status, "clEnqueueWriteBuffer", error) &&
      succeeded (clFlush (queue), "clFlush", error);
}

static gboolean
download (BenchBare *bare, cl_command_queue queue, gsize iteration, gsize bytes, GError **error)
{
  cl_int status = clEnqueueReadBuffer (queue, output_frame (bare, iteration), CL_FALSE, 0, bytes,
      bare->mapped[HOST_FRAMES + iteration % HOST_FRAMES], 0, NULL, NULL);

  return succeeded (status, "clEnqueueReadBuffer", error) &&
      succeeded (clFlush (queue), "clFlush", error);
}

static gsize
copy_items (gsize bytes)
{
  return (bytes / ITEM_BYTES / ITEM_MULTIPLE + 1) * ITEM_MULTIPLE;
}

static gboolean
launch_copy (BenchBare *bare, cl_command_queue queue, gsize iteration, gsize bytes, cl_event *event,
    GError **error)
{
  cl_mem from = input_frame (bare, iteration), to = output_frame (bare, iteration);
  size_t items = copy_items (bytes);

  return build_copy (bare, error) &&
      succeeded (clSetKernelArg (bare->copy, 0, sizeof (cl_mem), &from), "clSetKernelArg", error) &&
      succeeded (clSetKernelArg (bare->copy, 1, sizeof (cl_mem), &to), "clSetKernelArg", error) &&
      succeeded (clEnqueueNDRangeKernel (queue, bare->copy, 1, NULL, &items, NULL, 0, NULL, event),
          "clEnqueueNDRangeKernel", error);
}

static gboolean
read_clock (cl_event event, cl_profiling_info moment, cl_ulong *ns, GError **error)
{
  return succeeded (clGetEventProfilingInfo (event, moment, sizeof *ns, ns, NULL),
      "clGetEventProfilingInfo", error);
}

static gboolean
time_lone_copy (BenchBare *bare, gsize in_bytes, gsize out_bytes, double *seconds, GError **error)
{
  double times[BATCH];

  for (gsize iteration = 0; iteration < BATCH; iteration++) {
    cl_event event = NULL;
    cl_ulong start = 0, end = 0;
    gboolean ok = upload (bare, bare->profiled, iteration, TRUE, in_bytes, error) &&
        launch_copy (bare, bare->profiled, iteration, (in_bytes + out_bytes) / 2, &event, error) &&
        download (bare, bare->profiled, iteration, out_bytes, error);
    cl_int status = clFinish (bare->profiled);

    ok = ok && succeeded (status, "clFinish", error) &&
        read_clock (event, CL_PROFILING_COMMAND_START, &start, error) &&
        read_clock (event, CL_PROFILING_COMMAND_END, &end, error);
    g_clear_pointer (&event, clReleaseEvent);
    if (!ok)
      return FALSE;
    times[iteration] = (double) (end - start) * 1e-9;
  }
  *seconds = bench_median (times, BATCH);
  return TRUE;
}

static gboolean
enqueue_step (BenchBare *bare, BenchBareStep step, gsize iteration, gsize in_bytes, gsize out_bytes,
    GError **error)
{
  switch (step) {
    case BENCH_BARE_UPLOAD:
    case BENCH_BARE_ORDINARY_UPLOAD:
      return upload (bare, bare->up, iteration, step == BENCH_BARE_UPLOAD, in_bytes, error);
    case BENCH_BARE_DOWNLOAD:
      return download (bare, bare->down, iteration, out_bytes, error);
    case BENCH_BARE_BOTH_WAYS:
      return upload (bare, bare->up, iteration, TRUE, in_bytes, error) &&
          download (bare, bare->down, iteration, out_bytes, error);
    case BENCH_BARE_LAUNCH:
      return launch_copy (bare, bare->up, iteration, 0, NULL, error);
    default:
      return launch_copy (bare, bare->up, iteration, (in_bytes + out_bytes) / 2, NULL, error);
  }
}

gboolean
bench_bare_time (BenchBare *bare, BenchBareStep step, gsize in_bytes, gsize out_bytes,
    double *seconds, GError **error)
{
  gsize iterations = 0;

  if (!reserve_frames (bare, copy_items (MAX (in_bytes, out_bytes)) * ITEM_BYTES, error))
    return FALSE;
  if (step == BENCH_BARE_LONE_COPY)
    return time_lone_copy (bare, in_bytes, out_bytes, seconds, error);

  /* A first launch may compile. */
  if (!enqueue_step (bare, step, 0, in_bytes, out_bytes, error) || !finish (bare, error))
    return FALSE;

  double start = bench_now ();
  do {
    for (int i = 0; i < BATCH; i++)
      if (!enqueue_step (bare, step, ++iterations, in_bytes, out_bytes, error))
        return FALSE;
    if (!finish (bare, error))
      return FALSE;
  } while (bench_now () - start < TIMING_SECONDS);
  *seconds = (bench_now () - start) / (double) iterations;
  return TRUE;
}
