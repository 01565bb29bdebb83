/* Builds each OpenCL program once, on a thread of its own. */
#include "program-private.h"

#include "build-queue.h"
#include "disk-cache.h"
#include "precompile.h"

#include "opencl/device/pocl-cache.h"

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
kernel_clear (gpointer kernel)
{
  clReleaseKernel (((OclKernel *) kernel)->handle);
}

static void
program_clear (gpointer data)
{
  OclProgram *program = data;

  g_array_unref (program->kernels);
  g_clear_pointer (&program->handle, clReleaseProgram);
  ocl_job_unref (program->build);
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

    if (!context->queues.device->pocl_version || ocl_pocl_check_cache (error))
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

static gboolean
build (OclContext *context, gpointer data, GError **error)
{
  OclProgram *program = data;
  const OclDevice *device = context->queues.device;
  g_autofree char *path = ocl_disk_cache_get_path (device, program->source, context->build_options);

  program->handle = path ? load_binary (context, path) : NULL;
  if (program->handle)
    return TRUE;
  g_debug ("building for %s:\n%s", device->name, program->source);
  if (program->spares_others)
    ocl_precompile_program (device, program->source, context->build_options);
  program->handle = compile (context, program->source, error);
  /* Most edits do not last. And to give a binary, PoCL compiles while no kernel can start. */
  if (program->handle && path && !program->in_background &&
      !(program->spares_others && ocl_precompile_is_at_launch (device)))
    store_binary (program->handle, path);
  return program->handle != NULL;
}

static OclProgram *
find_or_start (
    OclContext *context, GBytes *key, OclSourceFunc write_source, gconstpointer user_data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->programs_lock);
  OclProgram *program = ocl_lru_find (context->programs, key);

  if (program)
    return program;
  program = g_atomic_rc_box_new0 (OclProgram);
  program->context = context;
  program->source = write_source (user_data);
  program->in_background = ocl_build_queue_get (context) != NULL;
  program->spares_others = program->in_background || ocl_client_has_company ();
  program->kernels = g_array_new (FALSE, FALSE, sizeof (OclKernel));
  g_array_set_clear_func (program->kernels, kernel_clear);
  program->build =
      ocl_job_start (context, build, ocl_program_ref (program), (GDestroyNotify) ocl_program_unref);
  ocl_lru_add (context->programs, key, program, (OclRefFunc) ocl_program_ref,
      (GDestroyNotify) ocl_program_unref);
  return program;
}

OclProgram *
ocl_program_get (OclContext *context, GBytes *key, OclSourceFunc write_source,
    gconstpointer user_data, GError **error)
{
  g_autoptr (OclProgram) program = find_or_start (context, key, write_source, user_data);

  return ocl_job_wait (program->build, error) ? g_steal_pointer (&program) : NULL;
}
