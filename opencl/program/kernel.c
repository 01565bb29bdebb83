/* Launches a program's kernels. Drivers finish compiling when a kernel is created or first
 * launched, so that takes a way of its own, outside the context's lock. */
#include "program-private.h"

#include "build-queue.h"
#include "opencl/device/chip.h"
#include "precompile.h"

#include <string.h>

enum { POLL_US = 2000 };

/* A launch, as OpenCL takes it. */
typedef struct {
  OclAllocation **allocations;
  guint n_allocations;
  size_t items[3];
} Binding;

/* Needs the context's lock. */
static gboolean
bind_arguments (OclContext *context, cl_kernel kernel, const OclLaunch *launch, Binding *binding,
    GError **error)
{
  for (int axis = 0; axis < 3; axis++)
    binding->items[axis] = launch->groups[axis] * launch->group_items[axis];
  for (guint i = 0; i < launch->n_args; i++) {
    const OclKernelArg *arg = &launch->args[i];
    cl_int status;

    if (arg->buffer) {
      OclAllocation *allocation = ocl_buffer_bind (arg->buffer, arg->writes, error);

      if (!allocation)
        return FALSE;
      binding->allocations[binding->n_allocations++] = allocation;
      status = clSetKernelArg (kernel, i, sizeof (cl_mem), &allocation->mem);
    } else {
      status = clSetKernelArg (kernel, i, arg->size, arg->value);
    }
    if (!ocl_queues_check (&context->queues, "clSetKernelArg", status, error))
      return FALSE;
  }
  return TRUE;
}

/* Needs the context's lock. */
static cl_kernel
find_kernel (const OclProgram *program, const OclLaunch *launch)
{
  for (guint i = 0; i < program->kernels->len; i++) {
    const OclKernel *kernel = &g_array_index (program->kernels, OclKernel, i);

    if (g_str_equal (kernel->name, launch->kernel) &&
        memcmp (kernel->group_items, launch->group_items, sizeof kernel->group_items) == 0)
      return kernel->handle;
  }
  return NULL;
}

/* Needs the context's lock. */
static gboolean
mark (OclQueues *queues, const Binding *binding, OclWaits waits, GError **error)
{
  OclCommand command = { "clEnqueueMarkerWithWaitList", OCL_QUEUE_COMPUTE };
  cl_event handle = NULL;
  cl_int status = clEnqueueMarkerWithWaitList (
      queues->handles[command.queue], waits.count, waits.events, &handle);

  return ocl_allocations_submit (
      queues, binding->allocations, binding->n_allocations, &command, status, handle, error);
}

/* Needs the context's lock. With @unlocks it drops that around the driver's call. */
static gboolean
enqueue (OclContext *context, cl_kernel kernel, const OclLaunch *launch, Binding *binding,
    gboolean unlocks, GError **error)
{
  OclQueues *queues = &context->queues;
  cl_command_queue queue = queues->handles[OCL_QUEUE_COMPUTE];
  g_autofree cl_event *storage = g_new (cl_event, (gsize) launch->n_args * OCL_N_QUEUES);
  OclCommand command = { "clEnqueueNDRangeKernel", OCL_QUEUE_COMPUTE, launch->name,
    .owners = launch->owners };
  cl_event handle = NULL;
  OclWaits waits;
  cl_int status;

  if (!bind_arguments (context, kernel, launch, binding, error))
    return FALSE;
  waits = ocl_allocations_get_waits (
      binding->allocations, binding->n_allocations, OCL_QUEUE_COMPUTE, storage);
  if (!unlocks) {
    status = clEnqueueNDRangeKernel (queue, kernel, 3, NULL, binding->items, launch->group_items,
        waits.count, waits.events, &handle);
    return ocl_allocations_submit (
        queues, binding->allocations, binding->n_allocations, &command, status, handle, error);
  }

  /* Without the lock, other threads may retire events and queue commands. So one marker does the
   * waiting, and a second, which follows all of those commands, stands as the last use. */
  if (!mark (queues, binding, waits, error))
    return FALSE;
  g_mutex_unlock (&queues->lock);
  status = clEnqueueNDRangeKernel (
      queue, kernel, 3, NULL, binding->items, launch->group_items, 0, NULL, &handle);
  g_mutex_lock (&queues->lock);
  return ocl_allocations_submit (queues, binding->allocations, binding->n_allocations, &command,
             status, handle, error) &&
      mark (queues, binding, (OclWaits){ 0 }, error);
}

/* A kernel that takes many registers may be limited to smaller groups than its device. NVIDIA's
 * driver is not asked, since it launches larger groups than it admits to. */
static gboolean
check_limits (OclQueues *queues, cl_kernel kernel, const OclLaunch *launch, GError **error)
{
  const OclDevice *device = queues->device;
  size_t items = launch->group_items[0] * launch->group_items[1] * launch->group_items[2];
  size_t max_items = 0;
  cl_ulong local_bytes = 0;
  cl_int status;

  if (device->vendor_id == OCL_VENDOR_NVIDIA && !device->is_rusticl)
    return TRUE;
  status = clGetKernelWorkGroupInfo (
      kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof max_items, &max_items, NULL);
  if (status == CL_SUCCESS)
    status = clGetKernelWorkGroupInfo (
        kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, NULL);
  if (!ocl_queues_check (queues, "clGetKernelWorkGroupInfo", status, error))
    return FALSE;

  if (items > max_items)
    g_set_error (error, OCL_ERROR, OCL_ERROR_LIMIT,
        "The kernel %s runs in groups of %zu work-items, and %s has room for only %zu of them. "
        "Simplify the filter, choose another device, or set GST_CL_SHAPE=cpu, which is slower.",
        launch->kernel, items, device->name, max_items);
  else if (local_bytes > device->local_bytes)
    g_set_error (error, OCL_ERROR, OCL_ERROR_LIMIT,
        "The kernel %s needs %" G_GUINT64_FORMAT " bytes of local memory, and %s has "
        "%" G_GUINT64_FORMAT ". Choose another device.",
        launch->kernel, (guint64) local_bytes, device->name, (guint64) device->local_bytes);
  else
    return TRUE;
  return FALSE;
}

/* Launches on a new cl_kernel, which the program keeps if it has none. */
static gboolean
launch_apart (OclProgram *program, const OclLaunch *launch, Binding *binding, GError **error)
{
  OclContext *context = program->context;
  OclBuildQueue *build_queue = ocl_build_queue_get (context);
  OclKernel kernel = { launch->kernel };
  gboolean good;
  cl_int status;

  memcpy (kernel.group_items, launch->group_items, sizeof kernel.group_items);
  kernel.handle = clCreateKernel (program->handle, launch->kernel, &status);
  if (!ocl_queues_check (&context->queues, "clCreateKernel", status, error))
    return FALSE;
  if (!check_limits (&context->queues, kernel.handle, launch, error)) {
    clReleaseKernel (kernel.handle);
    return FALSE;
  }
  g_mutex_lock (&context->queues.lock);
  good = build_queue ? bind_arguments (context, kernel.handle, launch, binding, error)
                     : enqueue (context, kernel.handle, launch, binding, TRUE, error);
  g_mutex_unlock (&context->queues.lock);
  if (good && build_queue)
    good = ocl_build_queue_run (build_queue, kernel.handle, binding->items, launch->group_items,
        binding->allocations, binding->n_allocations, error);

  g_mutex_lock (&context->queues.lock);
  if (good && !find_kernel (program, launch))
    g_array_append_val (program->kernels, kernel);
  else
    clReleaseKernel (kernel.handle);
  g_mutex_unlock (&context->queues.lock);
  return good;
}

static gboolean
launch_first (OclProgram *program, const OclLaunch *launch, Binding *binding, GError **error)
{
  OclContext *context = program->context;
  const OclBuildQueue *build_queue = ocl_build_queue_get (context);
  gboolean compiles = ocl_precompile_is_at_launch (context->queues.device);
  gboolean trial = build_queue && build_queue->trial;
  /* To copy its buffers a stream would wait for the application's events, which may wait for it. */
  gboolean spares_others = build_queue ||
      (ocl_client_has_company () && !g_atomic_int_get (&context->queues.waits_outside));

  if ((trial || (compiles && spares_others)) &&
      !ocl_precompile_launch (
          context->queues.device, program->source, context->build_options, launch, trial, error))
    return FALSE;
  /* The stream waits for the compiler here, where it can stop, and not in some element's map. */
  return launch_apart (program, launch, binding, error) &&
      (!compiles || build_queue || ocl_job_wait_for_kernels (context, error));
}

gboolean
ocl_program_launch (OclProgram *program, const OclLaunch *launch, GError **error)
{
  OclContext *context = program->context;
  gboolean in_background = ocl_build_queue_get (context) != NULL, good = FALSE;
  g_autofree OclAllocation **allocations = g_new (OclAllocation *, launch->n_args);
  Binding binding = { allocations };

  ocl_client_note_launch ();
  for (;;) {
    gboolean is_first;
    cl_kernel kernel;

    g_mutex_lock (&context->queues.lock);
    kernel = find_kernel (program, launch);
    if (kernel && !in_background)
      good = enqueue (context, kernel, launch, &binding, FALSE, error);
    is_first = !kernel && g_atomic_int_compare_and_exchange (&program->warming, FALSE, TRUE);
    g_mutex_unlock (&context->queues.lock);

    if (kernel)
      return in_background ? launch_apart (program, launch, &binding, error) : good;
    if (is_first) {
      good = launch_first (program, launch, &binding, error);
      g_atomic_int_set (&program->warming, FALSE);
      return good;
    }
    /* Another thread is compiling what may be this very kernel. */
    if (!ocl_client_check (error))
      return FALSE;
    g_usleep (POLL_US);
  }
}
