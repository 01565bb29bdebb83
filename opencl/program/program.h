/* Builds OpenCL programs once, and launches their kernels. Thread-safe. */
#pragma once

#include "opencl/memory/buffer.h"

/* Whoever holds a program must also hold its context. */
typedef struct _OclProgram OclProgram;

/* Returns static or interned sources joined into one, interned. It remembers each list, so calling
 * it on every frame costs little. */
#define ocl_join_sources(...) ocl_join_source_list ((const char *const[]){ __VA_ARGS__, NULL })
const char *ocl_join_source_list (const char *const *sources);

/* Returns OpenCL C, which the caller frees. */
typedef char *(*OclSourceFunc) (gconstpointer user_data);

/* Returns a reference to the program that @key stands for. Only if the context does not have it is
 * @write_source called, and then this may take seconds. */
OclProgram *ocl_program_get (OclContext *context, GBytes *key, OclSourceFunc write_source,
    gconstpointer user_data, GError **error);

OclProgram *ocl_program_ref (OclProgram *program);
void ocl_program_unref (OclProgram *program);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclProgram, ocl_program_unref)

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

/* Queues the kernel behind whatever its buffers need. Waits only on a build queue. */
gboolean ocl_program_launch (OclProgram *program, const OclLaunch *launch, GError **error);
