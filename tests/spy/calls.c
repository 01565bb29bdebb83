/* The spy's stand-ins for the OpenCL calls that make objects and queue work. */
#define _GNU_SOURCE
#include "spy-private.h"

#include <dlfcn.h>

static GData *substitutes;

gpointer
spy_real (const char *call)
{
  gpointer function = substitutes ? g_datalist_get_data (&substitutes, call) : NULL;

  /* RTLD_NEXT finds a preloaded simulator, if there is one. The linker may have left the loader
   * out. */
  if (!function)
    function = dlsym (RTLD_NEXT, call);
  if (!function)
    function = dlsym (dlopen ("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL), call);
  if (!function)
    g_error ("the OpenCL loader has no %s", call);
  return function;
}

gpointer
spy_substitute_named (const char *call, gpointer function)
{
  gpointer real = spy_real (call);

  g_assert_true (spy_intercepts (call));
  g_datalist_set_data (&substitutes, call, function);
  return real;
}

gboolean
spy_intercepts (const char *call)
{
  Dl_info here, there;

  return dladdr (&substitutes, &here) && dladdr (dlsym (RTLD_DEFAULT, call), &there) &&
      here.dli_fbase == there.dli_fbase;
}

/* For the calls that return an object, and their status through a pointer. */
static gboolean
refuses (const char *call, cl_int *status)
{
  cl_int code = spy_enter (call);

  if (status)
    *status = code;
  return code != CL_SUCCESS;
}

static cl_context
context_of (cl_command_queue queue)
{
  cl_context context = NULL;

  REAL (clGetCommandQueueInfo) (queue, CL_QUEUE_CONTEXT, sizeof (cl_context), &context, NULL);
  return context;
}

static cl_int
finish_command (const char *call, cl_int status, gboolean lost, cl_bool blocking, cl_event *event)
{
  if (status == CL_SUCCESS && lost && blocking) {
    if (event)
      REAL (clReleaseEvent) (*event);
    return SPY_LOST_STATUS;
  }
  if (status == CL_SUCCESS && event)
    spy_follow (call, *event, lost);
  return status;
}

/* clang-format off */
#define PLAIN(call, parameters, arguments) \
  cl_int call parameters \
  { \
    cl_int code = spy_enter (#call); \
    return code ? code : REAL (call) arguments; \
  }

#define MAKER(Type, call, parameters, arguments) \
  Type call parameters \
  { \
    return refuses (#call, status) ? NULL : spy_follow (#call, REAL (call) arguments, FALSE); \
  }

/* A release takes effect even when it reports a failure, as a caller could do nothing more. */
#define REFERENCES(Type, Name) \
  cl_int clRetain##Name (Type handle) \
  { \
    cl_int code = spy_enter ("clRetain" #Name); \
    if (code) \
      return code; \
    spy_change_references ("clRetain" #Name, handle, 1); \
    return REAL (clRetain##Name) (handle); \
  } \
  cl_int clRelease##Name (Type handle) \
  { \
    spy_change_references ("clRelease" #Name, handle, -1); \
    REAL (clRelease##Name) (handle); \
    return spy_enter ("clRelease" #Name); \
  }

#define LIST(...) __VA_ARGS__
#define EVENTS cl_uint n_waits, const cl_event *waits, cl_event *event

/* A marker takes the place of a lost command, so its output really is garbage. */
#define COMMAND(call, is_blocking, parameters, arguments) \
  cl_int call (cl_command_queue queue, LIST parameters, EVENTS) \
  { \
    cl_int code = spy_enter (#call); \
    if (code) \
      return code; \
    gboolean lost = spy_enter_command (#call, context_of (queue)); \
    code = lost ? REAL (clEnqueueMarkerWithWaitList) (queue, n_waits, waits, event) \
                : REAL (call) (queue, LIST arguments, n_waits, waits, event); \
    return finish_command (#call, code, lost, is_blocking, event); \
  }

#define INFO size_t size, void *value, size_t *size_out
#define RECTANGLE const size_t *origin, const size_t *other_origin, const size_t *region, \
    size_t row, size_t slice, size_t other_row, size_t other_slice
#define RECTANGLE_ARGUMENTS origin, other_origin, region, row, slice, other_row, other_slice

REFERENCES (cl_context, Context)
REFERENCES (cl_command_queue, CommandQueue)
REFERENCES (cl_mem, MemObject)
REFERENCES (cl_program, Program)
REFERENCES (cl_kernel, Kernel)
REFERENCES (cl_event, Event)

MAKER (cl_command_queue, clCreateCommandQueue,
    (cl_context context, cl_device_id device, cl_command_queue_properties flags, cl_int *status),
    (context, spy_real_device (device), flags, status))
MAKER (cl_mem, clCreateBuffer,
    (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status),
    (context, flags, size, host, status))
MAKER (cl_program, clCreateProgramWithSource,
    (cl_context context, cl_uint n, const char **texts, const size_t *lengths, cl_int *status),
    (context, n, texts, lengths, status))
MAKER (cl_program, clCreateProgramWithBinary,
    (cl_context context, cl_uint n, const cl_device_id *devices, const size_t *lengths,
        const unsigned char **binaries, cl_int *loaded, cl_int *status),
    (context, n, n == 1 ? &(cl_device_id){ spy_real_device (*devices) } : devices, lengths,
        binaries, loaded, status))
MAKER (cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *status),
    (program, name, status))
MAKER (cl_event, clCreateUserEvent, (cl_context context, cl_int *status), (context, status))

PLAIN (clBuildProgram,
    (cl_program program, cl_uint n, const cl_device_id *devices, const char *options,
        void (CL_CALLBACK *notify) (cl_program, void *), void *user_data),
    (program, n, n == 1 ? &(cl_device_id){ spy_real_device (*devices) } : devices,
        spy_note_options (options), notify, user_data))
PLAIN (clGetProgramInfo, (cl_program program, cl_program_info what, INFO),
    (program, what, size, value, size_out))
PLAIN (clGetProgramBuildInfo,
    (cl_program program, cl_device_id device, cl_program_build_info what, INFO),
    (program, spy_real_device (device), what, size, value, size_out))
PLAIN (clGetKernelWorkGroupInfo,
    (cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, INFO),
    (kernel, spy_real_device (device), what, size, value, size_out))
PLAIN (clGetEventProfilingInfo, (cl_event event, cl_profiling_info what, INFO),
    (event, what, size, value, size_out))
PLAIN (clGetMemObjectInfo, (cl_mem mem, cl_mem_info what, INFO), (mem, what, size, value, size_out))
PLAIN (clGetContextInfo, (cl_context context, cl_context_info what, INFO),
    (context, what, size, value, size_out))
PLAIN (clRetainDevice, (cl_device_id device), (spy_real_device (device)))
PLAIN (clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
    (kernel, index, size, value))
PLAIN (clFlush, (cl_command_queue queue), (queue))

COMMAND (clEnqueueNDRangeKernel, CL_FALSE,
    (cl_kernel kernel, cl_uint n, const size_t *offset, const size_t *global, const size_t *local),
    (kernel, n, offset, global, local))
COMMAND (clEnqueueWriteBuffer, blocking,
    (cl_mem buffer, cl_bool blocking, size_t offset, size_t size, const void *host),
    (buffer, blocking, offset, size, host))
COMMAND (clEnqueueReadBuffer, blocking,
    (cl_mem buffer, cl_bool blocking, size_t offset, size_t size, void *host),
    (buffer, blocking, offset, size, host))
COMMAND (clEnqueueWriteBufferRect, blocking,
    (cl_mem buffer, cl_bool blocking, RECTANGLE, const void *host),
    (buffer, blocking, RECTANGLE_ARGUMENTS, host))
COMMAND (clEnqueueReadBufferRect, blocking,
    (cl_mem buffer, cl_bool blocking, RECTANGLE, void *host),
    (buffer, blocking, RECTANGLE_ARGUMENTS, host))
COMMAND (clEnqueueCopyBuffer, CL_FALSE,
    (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size),
    (from, to, from_offset, to_offset, size))
COMMAND (clEnqueueFillBuffer, CL_FALSE,
    (cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset, size_t size),
    (buffer, pattern, pattern_size, offset, size))
COMMAND (clEnqueueCopyBufferRect, CL_FALSE, (cl_mem from, cl_mem to, RECTANGLE),
    (from, to, RECTANGLE_ARGUMENTS))
/* clang-format on */

cl_context
clCreateContext (const cl_context_properties *properties, cl_uint n, const cl_device_id *devices,
    void (CL_CALLBACK *notify) (const char *, const void *, size_t, void *), void *user_data,
    cl_int *status)
{
  cl_context_properties real[16] = { 0 };

  g_assert_cmpuint (n, ==, 1);
  if (refuses (__func__, status))
    return NULL;
  for (gsize i = 0; properties && properties[i]; i += 2) {
    g_assert_cmpuint (i + 2, <, G_N_ELEMENTS (real));
    real[i] = properties[i];
    real[i + 1] = properties[i] == CL_CONTEXT_PLATFORM
        ? (cl_context_properties) spy_real_platform ((cl_platform_id) properties[i + 1])
        : properties[i + 1];
  }

  cl_device_id device = spy_real_device (*devices);
  cl_context context =
      REAL (clCreateContext) (properties ? real : NULL, n, &device, notify, user_data, status);
  if (spy_follow (__func__, context, FALSE))
    spy_set_device (context, *devices);
  return context;
}

/* A lost device's maps and unmaps do happen, since the caller needs a valid address. */
void *
clEnqueueMapBuffer (cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
    size_t offset, size_t size, EVENTS, cl_int *status)
{
  if (spy_counts_map (flags) && refuses (__func__, status))
    return NULL;

  gboolean lost = spy_enter_command (__func__, context_of (queue));
  cl_int code = SPY_LOST_STATUS;
  void *host = NULL;
  if (!lost || !blocking)
    host = REAL (clEnqueueMapBuffer) (
        queue, buffer, blocking, flags, offset, size, n_waits, waits, event, &code);
  if (status)
    *status = code;
  finish_command (__func__, code, lost, blocking, event);
  return host;
}

cl_int
clEnqueueUnmapMemObject (cl_command_queue queue, cl_mem buffer, void *host, EVENTS)
{
  cl_int code = spy_enter (__func__);

  if (code)
    return code;

  gboolean lost = spy_enter_command (__func__, context_of (queue));
  code = REAL (clEnqueueUnmapMemObject) (queue, buffer, host, n_waits, waits, event);
  return finish_command (__func__, code, lost, CL_FALSE, event);
}

cl_int
clEnqueueMarkerWithWaitList (cl_command_queue queue, EVENTS)
{
  cl_int code = spy_enter (__func__);

  if (code)
    return code;
  code = REAL (clEnqueueMarkerWithWaitList) (queue, n_waits, waits, event);
  return finish_command (__func__, code, spy_is_lost (context_of (queue)), CL_FALSE, event);
}

/* The three ways to wait fail only once the real work is over. A device that has really gone
 * touches no memory either, so the caller is right to free it. */
cl_int
clGetEventInfo (cl_event event, cl_event_info what, INFO)
{
  cl_int code = spy_enter (__func__);

  if (code) {
    REAL (clWaitForEvents) (1, &event);
    return code;
  }
  code = REAL (clGetEventInfo) (event, what, size, value, size_out);
  if (code == CL_SUCCESS && what == CL_EVENT_COMMAND_EXECUTION_STATUS && value &&
      *(cl_int *) value == CL_COMPLETE && spy_is_lost (event))
    *(cl_int *) value = SPY_LOST_STATUS;
  return code;
}

cl_int
clWaitForEvents (cl_uint n, const cl_event *events)
{
  cl_int code = spy_enter (__func__);
  cl_int real = REAL (clWaitForEvents) (n, events);

  for (cl_uint i = 0; i < n; i++)
    if (spy_is_lost (events[i]))
      real = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  return code ? code : real;
}

cl_int
clFinish (cl_command_queue queue)
{
  cl_int code = spy_enter (__func__);
  cl_int real = REAL (clFinish) (queue);

  if (spy_is_lost (context_of (queue)))
    real = SPY_LOST_STATUS;
  return code ? code : real;
}
