/* The spy's stand-in for cl_khr_external_memory_opaque_fd, on descriptors that can be mapped. On
 * a real platform it passes the calls on. */
#include "spy-private.h"

#include <sys/mman.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

typedef struct {
  gpointer start;
  gsize size;
} Mapping;

typedef cl_int (*HandOverFunc) (
    cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *, cl_event *);

enum { ACQUIRE, RELEASE };

static const char *const calls[] = { "clEnqueueAcquireExternalMemObjectsKHR",
  "clEnqueueReleaseExternalMemObjectsKHR" };
static HandOverFunc real_calls[2];
static gint acquired;

void
spy_reset_acquired (void)
{
  g_atomic_int_set (&acquired, 0);
}

gint
spy_count_acquired (void)
{
  return g_atomic_int_get (&acquired);
}

static void CL_CALLBACK
unmap (cl_mem mem, void *data)
{
  g_autofree Mapping *mapping = data;

  munmap (mapping->start, mapping->size);
}

cl_mem
clCreateBufferWithProperties (cl_context context, const cl_ulong *properties, cl_mem_flags flags,
    size_t size, void *host, cl_int *status)
{
  Mapping mapping = { NULL, size };
  cl_mem mem;

  *status = spy_enter (__func__);
  if (*status)
    return NULL;
  if (!spy_shows_platforms ())
    return spy_follow (__func__,
        REAL (clCreateBufferWithProperties) (context, properties, flags, size, host, status),
        FALSE);
  mapping.start = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, (int) properties[1], 0);
  close ((int) properties[1]);
  mem = clCreateBuffer (context, flags | CL_MEM_USE_HOST_PTR, size, mapping.start, status);
  REAL (clSetMemObjectDestructorCallback) (mem, unmap, g_memdup2 (&mapping, sizeof mapping));
  return mem;
}

static cl_int
hand_over (int way, cl_command_queue queue, cl_uint count, const cl_mem *mems, cl_uint n_waits,
    const cl_event *waits, cl_event *event)
{
  cl_int code;

  g_atomic_int_add (&acquired, way == ACQUIRE ? 1 : -1);
  if (spy_shows_platforms ())
    return clEnqueueMarkerWithWaitList (queue, n_waits, waits, event);
  code = real_calls[way](queue, count, mems, n_waits, waits, event);
  spy_follow (calls[way], *event, FALSE);
  return code;
}

static cl_int
acquire (cl_command_queue queue, cl_uint count, const cl_mem *mems, cl_uint n_waits,
    const cl_event *waits, cl_event *event)
{
  return hand_over (ACQUIRE, queue, count, mems, n_waits, waits, event);
}

static cl_int
release (cl_command_queue queue, cl_uint count, const cl_mem *mems, cl_uint n_waits,
    const cl_event *waits, cl_event *event)
{
  return hand_over (RELEASE, queue, count, mems, n_waits, waits, event);
}

void *
clGetExtensionFunctionAddressForPlatform (cl_platform_id platform, const char *name)
{
  int way = g_str_equal (name, calls[RELEASE]);

  if (!g_str_equal (name, calls[way]))
    return REAL (clGetExtensionFunctionAddressForPlatform) (spy_real_platform (platform), name);
  if (!spy_shows_platforms ())
    real_calls[way] = REAL (clGetExtensionFunctionAddressForPlatform) (platform, name);
  return way == ACQUIRE ? (void *) acquire : (void *) release;
}
