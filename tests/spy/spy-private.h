/* What the spy's files share. */
#pragma once

#include "spy.h"

/* The function that the plugin would have called without the spy. */
#define REAL(call) ((__typeof__ (&(call))) spy_real (#call))
gpointer spy_real (const char *call);

/* Counts a call. Returns the code with which it must fail, else CL_SUCCESS. */
cl_int spy_enter (const char *call);

/* Counts a command that is queued in @context. Returns whether it is lost, and must never run. */
gboolean spy_enter_command (const char *call, cl_context context);

/* Whether a map with these @flags is counted, and may fail. */
gboolean spy_counts_map (cl_map_flags flags);

/* Records a program's build @options, and returns them. */
const char *spy_note_options (const char *options);

/* Counts @handle among the live objects, and returns it. It may be NULL. */
gpointer spy_follow (const char *maker, gpointer handle, gboolean lost);

/* These take live objects. */
void spy_set_device (cl_context context, cl_device_id device);
void spy_change_references (const char *call, gpointer handle, int change);

gboolean spy_is_lost (gpointer handle);

void spy_reset_acquired (void);

/* Whether a test shows platforms of its own. */
gboolean spy_shows_platforms (void);

/* The real handle behind a fake one. A real one, or NULL, comes back as it is. */
cl_device_id spy_real_device (cl_device_id device);
cl_platform_id spy_real_platform (cl_platform_id platform);
