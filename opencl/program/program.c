/* Builds OpenCL programs once, and launches their kernels. */
#include "program.h"

#include "build-queue.h"
#include "opencl/device/context-private.h"
#include "disk-cache.h"
#include "precompile.h"

struct _OclProgram {
  OclContext *context;
  char *source;
  cl_program handle;
  GHashTable *kernels; /* name to cl_kernel, under the context's lock */
};

const char *
ocl_join_source_list (const char *const *sources)
{
  static GMutex lock;
  static GHashTable *known;
  g_autoptr (GBytes) key =
      g_bytes_new (sources, g_strv_length ((char **) sources) * sizeof *sources);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (!known)
    known = g_hash_table_new (g_bytes_hash, g_bytes_equal);
  if (!g_hash_table_contains (known, key)) {
    g_autofree char *joined = g_strjoinv ("", (char **) sources);

    g_hash_table_insert (known, g_bytes_ref (key), (gpointer) g_intern_string (joined));
  }
  return g_hash_table_lookup (known, key);
}

static void
release_kernel (gpointer kernel)
{
  clReleaseKernel (kernel);
}

static void
program_clear (gpointer data)
{
  OclProgram *program = data;

  g_hash_table_unref (program->kernels);
  clReleaseProgram (program->handle);
  g_free (program->source);
}

OclProgram *
ocl_program_ref (OclProgram *program)
{
  return g_atomic_rc_box_acquire (program);
}

void
ocl_program_unref (OclProgram *program)
{
  g_atomic_rc_box_release_full (program, program_clear);
}

/* Returns NULL if there is no entry, or the driver does not take it. */
static cl_program
load_binary (OclContext *context, const char *path)
{
  g_autoptr (GBytes) binary = ocl_disk_cache_load (path);
  const unsigned char *data;
  cl_program handle;
  size_t size;

  if (!binary)
    return NULL;
  data = g_bytes_get_data (binary, &size);
  handle = clCreateProgramWithBinary (
      context->queues.context, 1, &context->queues.device->id, &size, &data, NULL, NULL);
  if (handle &&
      clBuildProgram (handle, 1, &context->queues.device->id, context->build_options, NULL, NULL))
    g_clear_pointer (&handle, clReleaseProgram);
  return handle;
}

static void
store_binary (cl_program handle, const char *path)
{
  g_autoptr (GBytes) binary = NULL;
  unsigned char *data;
  size_t size = 0;

  if (clGetProgramInfo (handle, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || size == 0)
    return;
  data = g_malloc (size);
  binary = g_bytes_new_take (data, size);
  if (clGetProgramInfo (handle, CL_PROGRAM_BINARIES, sizeof data, &data, NULL) == CL_SUCCESS)
    ocl_disk_cache_store (path, binary);
}

static char *
get_build_log (OclContext *context, cl_program handle)
{
  g_autofree char *log = NULL;
  size_t size = 0;

  clGetProgramBuildInfo (handle, context->queues.device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  log = g_malloc0 (size + 1);
  clGetProgramBuildInfo (handle, context->queues.device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return g_utf8_make_valid (g_strstrip (log), -1);
}

static cl_program
compile (OclContext *context, const char *source, GError **error)
{
  cl_int status;
  cl_program handle =
      clCreateProgramWithSource (context->queues.context, 1, &source, NULL, &status);

  if (!ocl_queues_check (&context->queues, "clCreateProgramWithSource", status, error))
    return NULL;
  status =
      clBuildProgram (handle, 1, &context->queues.device->id, context->build_options, NULL, NULL);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    /* The source is at fault, so the context stays in use. */
    g_autofree char *log = get_build_log (context, handle);

    g_set_error (error, OCL_ERROR, OCL_ERROR_BUILD,
        "clBuildProgram failed on %s: CL_BUILD_PROGRAM_FAILURE. Update the driver, or choose "
        "another device.\n%s",
        context->queues.device->name, log);
  } else if (ocl_queues_check (&context->queues, "clBuildProgram", status, error)) {
    return handle;
  }
  clReleaseProgram (handle);
  return NULL;
}

static OclProgram *
build (OclContext *context, const char *source, GError **error)
{
  g_autofree char *path =
      ocl_disk_cache_get_path (context->queues.device, source, context->build_options);
  cl_program handle = path ? load_binary (context, path) : NULL;
  OclProgram *program;

  if (!handle) {
    g_debug ("building for %s:\n%s", context->queues.device->name, source);
    if (ocl_build_queue_get (context))
      ocl_precompile_program (context->queues.device, source, context->build_options);
    handle = compile (context, source, error);
    if (!handle)
      return NULL;
    /* Live edits are not stored: most do not last, and to give a binary PoCL compiles again while
     * no other kernel can start. */
    if (path && !ocl_build_queue_get (context))
      store_binary (handle, path);
  }
  program = g_atomic_rc_box_new (OclProgram);
  program->context = context;
  program->source = g_strdup (source);
  program->handle = handle;
  program->kernels = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, release_kernel);
  return program;
}

OclProgram *
ocl_program_get (OclContext *context, GBytes *key, OclSourceFunc write_source,
    gconstpointer user_data, GError **error)
{
  OclProgram *program = ocl_lru_find (context->programs, key);
  g_autoptr (GMutexLocker) locker = NULL;
  g_autofree char *source = NULL;

  if (program)
    return program;

  /* The lock keeps pipelines that start together from each building the same program. */
  locker = g_mutex_locker_new (&context->build_lock);
  program = ocl_lru_find (context->programs, key);
  if (program)
    return program;
  source = write_source (user_data);
  program = build (context, source, error);
  if (program)
    ocl_lru_add (context->programs, key, program, (OclRefFunc) ocl_program_ref,
        (GDestroyNotify) ocl_program_unref);
  return program;
}

static cl_kernel
create_kernel (OclProgram *program, const char *name, GError **error)
{
  cl_int status;
  cl_kernel kernel = clCreateKernel (program->handle, name, &status);

  return ocl_queues_check (&program->context->queues, "clCreateKernel", status, error) ? kernel
                                                                                       : NULL;
}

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

static gboolean
launch_in_background (OclBuildQueue *build_queue, OclProgram *program, const OclLaunch *launch,
    Binding *binding, GError **error)
{
  OclContext *context = program->context;
  cl_kernel kernel = create_kernel (program, launch->kernel, error);
  gboolean is_new, good;

  if (!kernel)
    return FALSE;
  g_mutex_lock (&context->queues.lock);
  is_new = !g_hash_table_contains (program->kernels, launch->kernel);
  good = bind_arguments (context, kernel, launch, binding, error);
  g_mutex_unlock (&context->queues.lock);

  if (good && is_new)
    ocl_precompile_launch (
        context->queues.device, program->source, context->build_options, launch->group_items);
  good = good &&
      ocl_build_queue_run (build_queue, kernel, binding->items, launch->group_items,
          binding->allocations, binding->n_allocations, error);

  /* Streams get this cl_kernel, since a new one might be compiled again at its first launch. */
  g_mutex_lock (&context->queues.lock);
  if (!g_hash_table_contains (program->kernels, launch->kernel))
    g_hash_table_insert (program->kernels, (gpointer) launch->kernel, g_steal_pointer (&kernel));
  g_mutex_unlock (&context->queues.lock);
  g_clear_pointer (&kernel, clReleaseKernel);
  return good;
}

static gboolean
launch_in_stream (OclProgram *program, const OclLaunch *launch, Binding *binding, GError **error)
{
  OclContext *context = program->context;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->queues.lock);
  g_autofree cl_event *storage = g_new (cl_event, (gsize) launch->n_args * OCL_N_QUEUES);
  OclCommand command = { "clEnqueueNDRangeKernel", OCL_QUEUE_COMPUTE, launch->name,
    .owners = launch->owners };
  cl_kernel kernel = g_hash_table_lookup (program->kernels, launch->kernel);
  cl_event handle = NULL;
  OclWaits waits;
  cl_int status;

  if (!kernel) {
    kernel = create_kernel (program, launch->kernel, error);
    if (!kernel)
      return FALSE;
    g_hash_table_insert (program->kernels, (gpointer) launch->kernel, kernel);
  }
  if (!bind_arguments (context, kernel, launch, binding, error))
    return FALSE;
  waits = ocl_allocations_get_waits (
      binding->allocations, binding->n_allocations, OCL_QUEUE_COMPUTE, storage);
  status = clEnqueueNDRangeKernel (context->queues.handles[OCL_QUEUE_COMPUTE], kernel, 3, NULL,
      binding->items, launch->group_items, waits.count, waits.events, &handle);
  return ocl_allocations_submit (&context->queues, binding->allocations, binding->n_allocations,
      &command, status, handle, error);
}

gboolean
ocl_program_launch (OclProgram *program, const OclLaunch *launch, GError **error)
{
  OclBuildQueue *build_queue = ocl_build_queue_get (program->context);
  g_autofree OclAllocation **allocations = g_new (OclAllocation *, launch->n_args);
  Binding binding = { allocations };

  return build_queue ? launch_in_background (build_queue, program, launch, &binding, error)
                     : launch_in_stream (program, launch, &binding, error);
}
