/* Builds a program in another context, or launches a kernel in another process. */
#define _GNU_SOURCE
#include "precompile.h"

#include "client.h"

#include <dlfcn.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

/* The device, the source, the options, the kernel, whether it is a trial, the counts of groups and
 * of their items, and the arguments: a buffer's size or 0 for a value, and the bytes. */
#define LAUNCH_TYPE "(ssssb(ttt)(ttt)a(tay))"

enum { EXIT_TOO_SLOW = 3, POLL_US = 2000 };

static cl_program
build_apart (const OclDevice *device, const char *source, const char *options, cl_context *context)
{
  const cl_context_properties properties[] = { CL_CONTEXT_PLATFORM,
    (cl_context_properties) device->platform, 0 };
  cl_program program;

  *context = clCreateContext (properties, 1, &device->id, NULL, NULL, NULL);
  program = *context ? clCreateProgramWithSource (*context, 1, &source, NULL, NULL) : NULL;
  if (program && clBuildProgram (program, 1, &device->id, options, NULL, NULL))
    g_clear_pointer (&program, clReleaseProgram);
  return program;
}

void
ocl_precompile_program (const OclDevice *device, const char *source, const char *options)
{
  cl_context context;
  cl_program program;

  if (!device->is_gpu || !strstr (device->driver, " CUDA "))
    return;
  program = build_apart (device, source, options, &context);
  g_clear_pointer (&program, clReleaseProgram);
  g_clear_pointer (&context, clReleaseContext);
}

gboolean
ocl_precompile_is_at_launch (const OclDevice *device)
{
  return device->is_cpu && device->pocl_version;
}

/* In a build tree the precompiler lies beside the library. */
static char *
find_precompiler (void)
{
  static const char name[] = "gst-cl-precompiler";
  g_autofree char *folder = NULL, *beside = NULL;
  Dl_info module;

  if (dladdr (name, &module)) {
    folder = g_path_get_dirname (module.dli_fname);
    beside = g_build_filename (folder, name, NULL);
    if (g_file_test (beside, G_FILE_TEST_IS_EXECUTABLE))
      return g_steal_pointer (&beside);
  }
  return g_build_filename (PRECOMPILER_FOLDER, name, NULL);
}

static GVariant *
pack_launch (const OclDevice *device, const char *source, const char *options,
    const OclLaunch *launch, gboolean trial, GError **error)
{
  g_auto (GVariantBuilder) args = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(tay)"));
  g_autofree char *text = g_utf8_make_valid (source, -1);
  const size_t *groups = launch->groups, *items = launch->group_items;

  for (guint i = 0; i < launch->n_args; i++) {
    const OclKernelArg *arg = &launch->args[i];
    guint64 buffer_size = arg->buffer ? ocl_buffer_get_size (arg->buffer) : 0;
    gboolean reads = arg->buffer && !arg->writes;
    gconstpointer bytes = reads ? ocl_buffer_read (arg->buffer, error) : arg->value;

    if (reads && !bytes)
      return NULL;
    g_variant_builder_add (&args, "(t@ay)", buffer_size,
        g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, bytes, reads ? buffer_size : arg->size, 1));
  }
  return g_variant_ref_sink (g_variant_new (LAUNCH_TYPE, device->name, text, options,
      launch->kernel, trial, (guint64) groups[0], (guint64) groups[1], (guint64) groups[2],
      (guint64) items[0], (guint64) items[1], (guint64) items[2], &args));
}

/* Returns 0 if the process cannot be started. */
static GPid
spawn (GVariant *launch)
{
  g_autofree char *program = find_precompiler ();
  g_autoptr (GError) error = NULL;
  FILE *file = tmpfile ();
  GPid child = 0;

  if (file && fwrite (g_variant_get_data (launch), g_variant_get_size (launch), 1, file) == 1 &&
      fflush (file) == 0)
    g_spawn_async_with_fds (NULL, (char *[]){ program, NULL }, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
        NULL, &child, fileno (file), -1, -1, &error);
  if (!child)
    g_debug ("cannot precompile: %s", error ? error->message : "there is no temporary file");
  g_clear_pointer (&file, fclose);
  return child;
}

gboolean
ocl_precompile_launch (const OclDevice *device, const char *source, const char *options,
    const OclLaunch *launch, gboolean trial, GError **error)
{
  g_autoptr (GVariant) packed = pack_launch (device, source, options, launch, trial, error);
  GPid child = packed ? spawn (packed) : 0;
  int status = 0;

  while (child && waitpid (child, &status, WNOHANG) == 0) {
    if (!ocl_client_check (error)) {
      kill (child, SIGKILL);
      waitpid (child, NULL, 0);
      return FALSE;
    }
    g_usleep (POLL_US);
  }
  if (trial && WIFEXITED (status) && WEXITSTATUS (status) == EXIT_TOO_SLOW)
    g_set_error (error, OCL_ERROR, OCL_ERROR_LIMIT,
        "The new code did not finish a frame in %d seconds. Check that each of its loops ends.",
        OCL_TRIAL_TIMEOUT_S);
  else if (trial && WIFSIGNALED (status) && WTERMSIG (status) == SIGSEGV)
    g_set_error (error, OCL_ERROR, OCL_ERROR_LIMIT,
        "The new code crashed when it was tried. Check its array indexes.");
  else
    return packed != NULL;
  return FALSE;
}

static gboolean
set_arguments (cl_context context, cl_kernel kernel, GVariantIter *args)
{
  cl_int status = CL_SUCCESS;
  GVariant *bytes;
  guint64 buffer_size;

  for (cl_uint i = 0;
       status == CL_SUCCESS && g_variant_iter_next (args, "(t@ay)", &buffer_size, &bytes); i++) {
    gsize size;
    gconstpointer data = g_variant_get_fixed_array (bytes, &size, 1);
    g_autofree guint8 *padded = buffer_size ? g_malloc0 (buffer_size + OCL_SLACK_BYTES) : NULL;
    cl_mem mem = NULL;

    if (padded && size > 0)
      memcpy (padded, data, size);
    if (padded)
      mem = clCreateBuffer (
          context, CL_MEM_COPY_HOST_PTR, buffer_size + OCL_SLACK_BYTES, padded, &status);
    if (status == CL_SUCCESS)
      status = clSetKernelArg (kernel, i, mem ? sizeof (cl_mem) : size, mem ? &mem : data);
    g_variant_unref (bytes);
  }
  return status == CL_SUCCESS;
}

static int
follow (const OclDevice *device, cl_event event, gboolean trial)
{
  gint64 start_us = g_get_monotonic_time ();
  cl_int state = CL_QUEUED;

  while (!clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL) &&
      state > CL_COMPLETE) {
    /* The compiler's time does not count. */
    if (state > CL_RUNNING && ocl_precompile_is_at_launch (device))
      start_us = g_get_monotonic_time ();
    if (trial && g_get_monotonic_time () - start_us > OCL_TRIAL_TIMEOUT_S * G_TIME_SPAN_SECOND)
      return EXIT_TOO_SLOW;
    g_usleep (POLL_US);
  }
  return state == CL_COMPLETE ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Nothing is released, since the process ends and a kernel may still be running. */
int
ocl_precompile_replay (int fd)
{
  GMappedFile *file = g_mapped_file_new_from_fd (fd, FALSE, NULL);
  const char *name, *source, *options, *kernel_name;
  guint64 groups[3], group_items[3];
  size_t items[3], group[3];
  const OclDevice *device;
  GVariantIter *args;
  gboolean trial;
  cl_context context;
  cl_program program;
  cl_kernel kernel;
  cl_command_queue queue;
  cl_event event;

  if (!file)
    return EXIT_FAILURE;
  g_variant_get (g_variant_new_from_bytes (
                     G_VARIANT_TYPE (LAUNCH_TYPE), g_mapped_file_get_bytes (file), FALSE),
      LAUNCH_TYPE, &name, &source, &options, &kernel_name, &trial, &groups[0], &groups[1],
      &groups[2], &group_items[0], &group_items[1], &group_items[2], &args);
  for (int axis = 0; axis < 3; axis++) {
    group[axis] = group_items[axis];
    items[axis] = groups[axis] * group[axis];
  }
  device = ocl_device_find (name, NULL);
  program = device ? build_apart (device, source, options, &context) : NULL;
  kernel = program ? clCreateKernel (program, kernel_name, NULL) : NULL;
  queue = kernel ? clCreateCommandQueue (context, device->id, 0, NULL) : NULL;
  if (!queue || !set_arguments (context, kernel, args) ||
      clEnqueueNDRangeKernel (queue, kernel, 3, NULL, items, group, 0, NULL, &event) ||
      clFlush (queue))
    return EXIT_FAILURE;
  return follow (device, event, trial);
}
