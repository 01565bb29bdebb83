/* Builds OpenCL programs once, and launches their kernels. Thread-safe.
 *
 * Compiling holds no lock that another stream needs, and a stream that stops does not wait for it.
 */
#pragma once

#include "launch.h"

/* Whoever holds a program must also hold its context. */
typedef struct _OclProgram OclProgram;

/* Returns static or interned sources joined into one, interned. It remembers each list, so calling
 * it on every frame costs little. */
#define ocl_join_sources(...) ocl_join_source_list ((const char *const[]){ __VA_ARGS__, NULL })
const char *ocl_join_source_list (const char *const *sources);

/* Returns OpenCL C, which the caller frees. */
typedef char *(*OclSourceFunc) (gconstpointer user_data);

/* Returns a reference to the program that @key stands for. If the context does not have it,
 * @write_source is called and the build may take seconds. All who ask meanwhile share that build.
 */
OclProgram *ocl_program_get (OclContext *context, GBytes *key, OclSourceFunc write_source,
    gconstpointer user_data, GError **error);

OclProgram *ocl_program_ref (OclProgram *program);
void ocl_program_unref (OclProgram *program);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclProgram, ocl_program_unref)

/* Queues the kernel behind whatever its buffers need. Waits only on a build queue, and for a driver
 * that compiles at a kernel's first launch. */
gboolean ocl_program_launch (OclProgram *program, const OclLaunch *launch, GError **error);
