/* A kernel, its arguments and its sizes. */
#pragma once

#include "opencl/memory/buffer.h"

/* Either a buffer or a value. */
typedef struct {
  OclBuffer *buffer;
  gboolean writes;
  gconstpointer value;
  gsize size;
} OclKernelArg;

typedef struct {
  const char *kernel; /* static */
  const char *name;   /* static or interned; for the profile */
  size_t groups[3];
  size_t group_items[3]; /* keep them fixed: PoCL compiles once for each size */
  const OclKernelArg *args;
  guint n_args;
  const char *owners; /* interned or NULL; for the profile */
} OclLaunch;
