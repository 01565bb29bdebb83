/* The spy's stand-in for cl_khr_external_memory_opaque_fd, on descriptors that can be mapped. */
#include "spy-private.h"

#include <sys/mman.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

typedef struct {
  gpointer start;
  gsize size;
} Mapping;

static gint acquired;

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
  mapping.start = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, (int) properties[1], 0);
  close ((int) properties[1]);
  mem = clCreateBuffer (context, flags | CL_MEM_USE_HOST_PTR, size, mapping.start, status);
  REAL (clSetMemObjectDestructorCallback) (mem, unmap, g_memdup2 (&mapping, sizeof mapping));
  return mem;
}

static cl_int
acquire (cl_command_queue queue, cl_uint count, const cl_mem *mems, cl_uint n_waits,
    const cl_event *waits, cl_event *event)
{
  g_atomic_int_inc (&acquired);
  return clEnqueueMarkerWithWaitList (queue, n_waits, waits, event);
}

static cl_int
release (cl_command_queue queue, cl_uint count, const cl_mem *mems, cl_uint n_waits,
    const cl_event *waits, cl_event *event)
{
  g_atomic_int_add (&acquired, -1);
  return clEnqueueMarkerWithWaitList (queue, n_waits, waits, event);
}

void *
clGetExtensionFunctionAddressForPlatform (cl_platform_id platform, const char *name)
{
  return g_str_equal (name, "clEnqueueAcquireExternalMemObjectsKHR") ? (void *) acquire
      : g_str_equal (name, "clEnqueueReleaseExternalMemObjectsKHR")  ? (void *) release
                                                                     : NULL;
}
