/* What the spy's files share. */
#pragma once

#include "spy.h"

/* The function that the plugin would have called without the spy. */
#define REAL(call) ((__typeof__ (&(call))) spy_real (#call))
gpointer spy_real (const char *call);

/* Counts a call. Returns the code with which it must fail, else CL_SUCCESS. */
cl_int spy_enter (const char *call);

/* Counts @handle among the live objects, and returns it. */
gpointer spy_follow (const char *maker, gpointer handle);

void spy_reset_acquired (void);

/* Whether a test shows platforms of its own. */
gboolean spy_shows_platforms (void);

/* The real handle behind a fake one. A real one, or NULL, comes back as it is. */
cl_device_id spy_real_device (cl_device_id device);
cl_platform_id spy_real_platform (cl_platform_id platform);
