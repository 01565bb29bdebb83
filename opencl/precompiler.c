/* gst-cl-precompiler: builds a program only to fill the driver's cache. See precompile.h. */
#include "device.h"

#include <stdlib.h>

static cl_int
compile (const OclDevice *device, const char *source, const char *options)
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

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *source = NULL;
  const OclDevice *device;
  cl_int status;

  if (argc != 4) {
    g_printerr ("This program is for the OpenCL plugin's own use.\n");
    return EXIT_FAILURE;
  }
  device = ocl_device_find (argv[1], &error);
  if (device && g_file_get_contents (argv[2], &source, NULL, &error)) {
    status = compile (device, source, argv[3]);
    if (status == CL_SUCCESS)
      return EXIT_SUCCESS;
    ocl_error_set_call (&error, "the build", device->name, status);
  }
  g_printerr ("%s\n", error->message);
  return EXIT_FAILURE;
}
