/* Reports what each finished command cost on its device. Thread-safe. */
#pragma once

#include "error.h"

#include <glib.h>

typedef enum { OCL_QUEUE_UPLOAD, OCL_QUEUE_COMPUTE, OCL_QUEUE_DOWNLOAD, OCL_N_QUEUES } OclQueue;

#define OCL_OWNER_SEPARATOR " ! "

/* Its strings last as long as the process. */
typedef struct {
  const char *device;
  guint device_index;
  OclQueue queue;
  const char *name;   /* for a kernel, its stages joined by '+' */
  const char *owners; /* of a kernel's stages, in order and joined by the separator; may be NULL */
  guint64 bytes;      /* moved over the bus; 0 for a kernel */
  guint64 duration_ns;
} OclProfileEntry;

/* Called from any thread, one call at a time. It must not call into this library. */
typedef void (*OclProfileFunc) (const OclProfileEntry *entry, gpointer user_data);

/* Contexts that are made while there is a listener time their commands, and report them to all
 * listeners, at the latest when a pipeline reaches EOS. None is called after its removal. */
OCL_PRIVATE_API void ocl_profile_add_listener (OclProfileFunc func, gpointer user_data);
OCL_PRIVATE_API void ocl_profile_remove_listener (OclProfileFunc func, gpointer user_data);

gboolean ocl_profile_has_listener (void);

/* For this folder. */
void ocl_profile_report (const OclProfileEntry *entry);
