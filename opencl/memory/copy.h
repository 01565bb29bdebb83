/* Copies pictures in host memory with several threads: one cannot keep up with the bus. */
#pragma once

#include <glib.h>

typedef struct {
  guint8 *to;
  const guint8 *from;
  gssize to_stride, from_stride;
  gsize row_bytes;
  gsize rows;
} OclCopy;

/* Returns when all @count copies are done. Thread-safe. */
void ocl_copy_rows (const OclCopy *copies, guint count);
