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

  GMutex programs_lock; /* from looking for a program to adding it; not over its build */
  OclLru *programs;     /* OclProgram */
  OclLru *constants;    /* OclBuffer: weights and look-up tables */
};
