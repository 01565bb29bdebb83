/* The inside of a program, for this folder. */
#pragma once

#include "job.h"
#include "program.h"

#include "opencl/device/context-private.h"

/* A kernel that has been launched, and so is compiled for groups of that size. */
typedef struct {
  const char *name;
  size_t group_items[3];
  cl_kernel handle;
} OclKernel;

struct _OclProgram {
  OclContext *context;
  char *source;
  OclJob *build;
  cl_program handle;                     /* once the build has succeeded */
  gboolean in_background, spares_others; /* as its build was started */

  GArray *kernels; /* OclKernel, under the context's lock */
  gint warming;    /* atomic: a thread is at a kernel's first launch */
};
