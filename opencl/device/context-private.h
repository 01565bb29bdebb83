/* The inside of a context, for opencl/. */
#pragma once

#include "allocation.h"
#include "context.h"
#include "lru.h"

struct _OclContext {
  OclQueues queues;
  OclAllocator allocator;
  gint references; /* atomic */

  /* Constant. */
  cl_context adopted; /* the application's, or NULL */
  guint salt;         /* see choose_salt () */
  char *build_options;
  OclShape shape;

  /* Memory that is shared with CUDA, under the lock. The function frees what is idle. */
  gpointer slots;
  void (*trim_slots) (gpointer slots, gboolean closes);

  GMutex programs_lock; /* from looking for a program to adding it; not over its build */
  OclLru *programs;     /* OclProgram */
  OclLru *constants;    /* OclBuffer: weights and look-up tables */
};
