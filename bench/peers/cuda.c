/* Times CUDA work through NVIDIA's driver, as the filters' kernels are timed through OpenCL. */
#include "cuda.h"

#include "library.h"

#include <string.h>

enum { ITERATIONS = 41, MAX_WEIGHTS = 256, CHECKED_BYTES = 64 };

/* Values of CUdevice_attribute. */
enum {
  THREADS_PER_BLOCK = 1,
  SHARED_BYTES_PER_BLOCK = 8,
  MULTIPROCESSORS = 16,
  THREADS_PER_MULTIPROCESSOR = 39,
  CAPABILITY_MAJOR = 75,
  CAPABILITY_MINOR = 76,
};

/* A CUdeviceptr is as wide as a pointer. Everything runs on the default stream, NULL. */
static struct {
  int (*init) (unsigned flags);
  int (*get_device) (int *device, int index);
  int (*get_name) (char *name, int length, int device);
  int (*get_attribute) (int *value, int attribute, int device);
  int (*retain_context) (gpointer *context, int device);
  int (*push_context) (gpointer context);
  int (*pop_context) (gpointer *context);
  int (*finish) (void);
  int (*allocate) (gpointer *memory, size_t bytes);
  int (*release) (gpointer memory);
  int (*allocate_pinned) (gpointer *memory, size_t bytes);
  int (*release_pinned) (gpointer memory);
  int (*copy) (gpointer to, gconstpointer from, size_t bytes, gpointer stream);
  int (*new_event) (gpointer *event, unsigned flags);
  int (*record) (gpointer event, gpointer stream);
  int (*elapsed) (float *ms, gpointer start, gpointer end);
  int (*release_event) (gpointer event);
} cu;

static const BenchSymbol symbols[] = {
  { "cuInit", &cu.init },
  { "cuDeviceGet", &cu.get_device },
  { "cuDeviceGetName", &cu.get_name },
  { "cuDeviceGetAttribute", &cu.get_attribute },
  { "cuDevicePrimaryCtxRetain", &cu.retain_context },
  { "cuCtxPushCurrent_v2", &cu.push_context },
  { "cuCtxPopCurrent_v2", &cu.pop_context },
  { "cuCtxSynchronize", &cu.finish },
  { "cuMemAlloc_v2", &cu.allocate },
  { "cuMemFree_v2", &cu.release },
  { "cuMemAllocHost_v2", &cu.allocate_pinned },
  { "cuMemFreeHost", &cu.release_pinned },
  { "cuMemcpyAsync", &cu.copy },
  { "cuEventCreate", &cu.new_event },
  { "cuEventRecord", &cu.record },
  { "cuEventElapsedTime", &cu.elapsed },
  { "cuEventDestroy_v2", &cu.release_event },
  { NULL },
};

/* Kept until the process ends. */
static gpointer context;
static BenchCudaStream stream;

typedef struct {
  gpointer in, out, weights, host_in, host_out, start, end;
} Resources;

static gboolean
succeeded (int status, const char *action, GError **error)
{
  return status == 0 || bench_fail (error, "%s gave CUDA error %d", action, status);
}

#define CALL(function, ...) succeeded (cu.function (__VA_ARGS__), #function, error)

static gboolean
open_device (int device, GError **error)
{
  int shared_bytes = 0;
  gboolean ok = CALL (get_attribute, &shared_bytes, SHARED_BYTES_PER_BLOCK, device) &&
      CALL (get_attribute, &stream.multiprocessors, MULTIPROCESSORS, device) &&
      CALL (
          get_attribute, &stream.threads_per_multiprocessor, THREADS_PER_MULTIPROCESSOR, device) &&
      CALL (get_attribute, &stream.threads_per_block, THREADS_PER_BLOCK, device) &&
      CALL (get_attribute, &stream.capability_major, CAPABILITY_MAJOR, device) &&
      CALL (get_attribute, &stream.capability_minor, CAPABILITY_MINOR, device);

  stream.device = device;
  stream.shared_bytes_per_block = shared_bytes;
  return ok && CALL (retain_context, &context, device);
}

gboolean
bench_cuda_open (const OclDevice *device, GError **error)
{
  static const char *const files[] = { "libcuda.so.1", NULL };
  char name[256];
  int found;

  if (context)
    return TRUE;
  if (!device->is_cpu) {
    if (!bench_library_load (files, symbols, error) || !CALL (init, 0))
      return FALSE;
    for (int i = 0; cu.get_device (&found, i) == 0; i++)
      if (cu.get_name (name, sizeof name, found) == 0 && strstr (device->name, name))
        return open_device (found, error);
  }
  return bench_fail (error, "the device is not an NVIDIA GPU");
}

gboolean
bench_cuda_copy (guint8 *to, const guint8 *from, gsize bytes, GError **error)
{
  return CALL (copy, to, from, bytes, NULL);
}

static gboolean
prepare (Resources *held, BenchCudaJob *job, GError **error)
{
  float weights[MAX_WEIGHTS] = { 0 };

  for (int i = 0; i < job->taps; i++)
    weights[i] = 1.0F / (float) job->taps;
  if (!CALL (allocate, &held->in, job->in_bytes) || !CALL (allocate, &held->out, job->out_bytes) ||
      !CALL (allocate, &held->weights, sizeof weights) ||
      !CALL (allocate_pinned, &held->host_in, job->in_bytes) ||
      !CALL (allocate_pinned, &held->host_out, job->out_bytes) ||
      !CALL (new_event, &held->start, 0) || !CALL (new_event, &held->end, 0) ||
      !CALL (copy, held->weights, weights, sizeof weights, NULL) || !CALL (finish))
    return FALSE;

  bench_fill_noise (held->host_in, job->in_bytes, G_MAXUINT16);
  job->stream = stream;
  job->in = held->in;
  job->out = held->out;
  job->weights = held->weights;
  return TRUE;
}

static void
release (Resources *held)
{
  cu.finish ();
  g_clear_pointer (&held->in, cu.release);
  g_clear_pointer (&held->out, cu.release);
  g_clear_pointer (&held->weights, cu.release);
  g_clear_pointer (&held->host_in, cu.release_pinned);
  g_clear_pointer (&held->host_out, cu.release_pinned);
  g_clear_pointer (&held->start, cu.release_event);
  g_clear_pointer (&held->end, cu.release_event);
}

/* Some NPP functions report success when their launch failed, and would look very fast. */
static gboolean
check_writes (Resources *held, BenchCudaFunc func, const BenchCudaJob *job, GError **error)
{
  guint8 before[CHECKED_BYTES], after[CHECKED_BYTES];
  gsize bytes = MIN (sizeof before, job->out_bytes);

  bench_fill_noise (before, bytes, G_MAXUINT16);
  return CALL (copy, held->out, before, bytes, NULL) && func (job, error) &&
      CALL (copy, after, held->out, bytes, NULL) && CALL (finish) &&
      (memcmp (before, after, bytes) != 0 || bench_fail (error, "it wrote nothing"));
}

gboolean
bench_cuda_time (BenchCudaFunc func, BenchCudaJob *job, double *seconds, GError **error)
{
  Resources held = { 0 };
  double times[ITERATIONS];
  gpointer popped;

  if (!CALL (push_context, context))
    return FALSE;

  gboolean ok = prepare (&held, job, error) && check_writes (&held, func, job, error);
  for (int i = 0; ok && i < ITERATIONS; i++) {
    float ms = 0;

    /* The host queues the work while the upload runs, so its own time is not counted. */
    ok = CALL (copy, held.in, held.host_in, job->in_bytes, NULL) &&
        CALL (record, held.start, NULL) && func (job, error) && CALL (record, held.end, NULL) &&
        CALL (copy, held.host_out, held.out, job->out_bytes, NULL) && CALL (finish) &&
        CALL (elapsed, &ms, held.start, held.end);
    times[i] = ms * 1e-3;
  }
  release (&held);
  cu.pop_context (&popped);
  if (ok)
    *seconds = bench_median (times, ITERATIONS);
  return ok;
}
