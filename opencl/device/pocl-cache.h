/* PoCL compiles through files in a cache of its own. If it cannot write there, it lists no device
 * or fails every new build, and does not say why. */
#pragma once

#include "error.h"

gboolean ocl_platform_is_pocl (cl_platform_id platform);

/* Fails, with the remedy, if PoCL's cache cannot be written. */
gboolean ocl_pocl_check_cache (GError **error);
