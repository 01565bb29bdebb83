/* Fills a driver's own cache, where compiling in a stream's context would hold up every stream. A
 * failure only leaves that work to the real build. All functions wait, and are thread-safe. */
#pragma once

#include "launch.h"

/* NVIDIA's driver makes machine code in clBuildProgram, under a lock of the context that every
 * command needs. So another context builds first. With other drivers this does nothing. */
void ocl_precompile_program (const OclDevice *device, const char *source, const char *options);

/* PoCL makes that code when a kernel first runs, under a lock that every launch in the process
 * needs, whatever its queue or context. */
gboolean ocl_precompile_is_at_launch (const OclDevice *device);

enum { OCL_TRIAL_TIMEOUT_S = 10 };

/* Repeats @launch in a process of gst-cl-precompiler, on copies of its buffers. A @trial is for
 * code that may never end, which only a process can be stopped in: it fails if the kernel crashes
 * or runs past the timeout. Otherwise this fails only if the stream stops or its device fails. */
gboolean ocl_precompile_launch (const OclDevice *device, const char *source, const char *options,
    const OclLaunch *launch, gboolean trial, GError **error);

/* That process's side: runs the launch that is in the file @fd, and returns its exit status. */
OCL_PRIVATE_API int ocl_precompile_replay (int fd);
