/* Builds a program in another context, or in a process of gst-cl-precompiler. */
#define _GNU_SOURCE
#include "precompile.h"

#include <dlfcn.h>
#include <glib/gstdio.h>
#include <string.h>

cl_int
ocl_precompile_here (const OclDevice *device, const char *source, const char *options)
{
  const cl_context_properties properties[] = { CL_CONTEXT_PLATFORM,
    (cl_context_properties) device->platform, 0 };
  cl_int status;
  cl_context context = clCreateContext (properties, 1, &device->id, NULL, NULL, &status);
  cl_program program =
      context ? clCreateProgramWithSource (context, 1, &source, NULL, &status) : NULL;
  size_t size;

  if (program)
    status = clBuildProgram (program, 1, &device->id, options, NULL, NULL);
  /* A binary holds machine code, so asking about it makes that. */
  if (status == CL_SUCCESS)
    status = clGetProgramInfo (program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
  g_clear_pointer (&program, clReleaseProgram);
  g_clear_pointer (&context, clReleaseContext);
  return status;
}

void
ocl_precompile_program (const OclDevice *device, const char *source, const char *options)
{
  cl_int status;

  if (!device->is_gpu || !strstr (device->driver, " CUDA "))
    return;
  status = ocl_precompile_here (device, source, options);
  if (status != CL_SUCCESS)
    g_debug ("cannot precompile: error %d", status);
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

static gboolean
run_precompiler (const OclDevice *device, const char *path, const char *options,
    const size_t *group_items, GError **error)
{
  g_autofree char *program = find_precompiler ();
  g_autofree char *variant = g_strdup_printf (
      "%zu-%zu-%zu-goffs0-smallgrid", group_items[0], group_items[1], group_items[2]);
  g_auto (GStrv) environment =
      g_environ_setenv (g_get_environ (), "POCL_BINARY_SPECIALIZE_WG", variant, TRUE);
  const char *arguments[] = { program, device->name, path, options, NULL };
  gint status;

  return g_spawn_sync (NULL, (char **) arguments, environment,
             G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL, NULL,
             &status, error) &&
      g_spawn_check_wait_status (status, error);
}

void
ocl_precompile_launch (
    const OclDevice *device, const char *source, const char *options, const size_t *group_items)
{
  g_autofree char *path = NULL;
  g_autoptr (GError) error = NULL;
  gint file;

  if (!device->is_cpu || !device->pocl_version)
    return;
  file = g_file_open_tmp ("gst-opencl-XXXXXX.cl", &path, &error);
  if (file >= 0) {
    g_close (file, NULL);
    if (g_file_set_contents_full (path, source, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error))
      run_precompiler (device, path, options, group_items, &error);
    g_unlink (path);
  }
  if (error)
    g_debug ("cannot precompile: %s", error->message);
}
