/* Reports what each finished command cost on its device. */
#pragma once

#include <glib.h>

typedef enum { OCL_QUEUE_UPLOAD, OCL_QUEUE_COMPUTE, OCL_QUEUE_DOWNLOAD, OCL_N_QUEUES } OclQueue;

typedef struct {
  const char *device;
  OclQueue queue;
  const char *name; /* for a kernel, its stages joined by '+' */
  gsize bytes;      /* moved over the bus; 0 for a kernel */
  guint64 duration_ns;
} OclProfileEntry;

/* Called from any thread, for one device at a time. It must not call into this library. */
typedef void (*OclProfileFunc) (const OclProfileEntry *entry, gpointer user_data);

/* Contexts made after this call time their commands and report them to @func, at the latest when
 * a pipeline reaches EOS. Contexts made after a call with NULL do not. */
void ocl_profile_set_listener (OclProfileFunc func, gpointer user_data);
