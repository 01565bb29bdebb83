/* The inside of a context, for the files of this folder. */
#pragma once

#include "context.h"
#include "lru.h"

struct _OclContext {
  /* Constant. */
  OclDevice *device;
  cl_context handle;
  cl_context adopted; /* the same if it is the application's, else NULL */
  cl_command_queue queues[OCL_N_QUEUES];
  cl_command_queue
      map_queue; /* for maps of unused allocations, which must not wait behind any frame */
  guint salt;    /* see choose_salt () */
  char *build_options;
  OclShape shape;
  gboolean maps; /* the host and the device use the same memory, in turns */
  gboolean profiles;

  /* Atomic. */
  gint references;
  gint failed;

  /* Guards what follows, every buffer's state and every kernel's arguments. It is held from
   * choosing a command's dependencies until its event is recorded, and never over a wait. */
  GMutex lock;
  GQueue pending[OCL_N_QUEUES]; /* OclEvent, oldest first */
  GError *lost;                 /* a queued command failed, so no later result is trusted */
  gboolean hung;
  GQueue free_allocations; /* OclAllocation, most recently used first */
  guint64 takes;
  gsize pinned_bytes;

  GMutex build_lock;
  OclLru *programs;  /* OclProgram */
  OclLru *constants; /* OclBuffer: weights and look-up tables */
};

/* Returns whether @status is a success. If not, sets the error and marks the context failed. */
gboolean ocl_context_check (OclContext *context, const char *call, cl_int status, GError **error);
