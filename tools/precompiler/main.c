/* gst-cl-precompiler: repeats the launch that is on its standard input. See precompile.h. */
#include "opencl/program/precompile.h"

#include <unistd.h>

int
main (void)
{
  /* Not exit (), at which a driver would wait for a kernel that never ends. */
  _exit (ocl_precompile_replay (STDIN_FILENO));
}
