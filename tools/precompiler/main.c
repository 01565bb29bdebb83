/* gst-cl-precompiler: builds a program only to fill the driver's cache. See precompile.h. */
#include "opencl/program/precompile.h"

#include <stdlib.h>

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
    status = ocl_precompile_here (device, source, argv[3]);
    if (status == CL_SUCCESS)
      return EXIT_SUCCESS;
    ocl_error_set_call (&error, "the build", device->name, status);
  }
  g_printerr ("%s\n", error->message);
  return EXIT_FAILURE;
}
