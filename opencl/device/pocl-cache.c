/* Finds out whether PoCL can write its cache. */
#include "pocl-cache.h"

#include <glib/gstdio.h>
#include <unistd.h>

gboolean
ocl_platform_is_pocl (cl_platform_id platform)
{
  char name[64] = "";

  clGetPlatformInfo (platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
  return g_str_equal (name, "Portable Computing Language");
}

static char *
find_cache (void)
{
  const char *chosen = g_getenv ("POCL_CACHE_DIR"), *caches = g_getenv ("XDG_CACHE_HOME");
  const char *home = g_getenv ("HOME");

  if (chosen)
    return g_strdup (chosen);
  if (caches && *caches)
    return g_build_filename (caches, "pocl", "kcache", NULL);
  return home && *home ? g_build_filename (home, ".cache", "pocl", "kcache", NULL)
                       : g_strdup ("/tmp/pocl/kcache");
}

gboolean
ocl_pocl_check_cache (GError **error)
{
  g_autofree char *cache = find_cache ();

  if (g_mkdir_with_parents (cache, 0700) == 0 && g_access (cache, W_OK) == 0)
    return TRUE;
  g_set_error (error, OCL_ERROR, OCL_ERROR_NO_DEVICE,
      "PoCL, the OpenCL driver for the CPU, cannot write its cache, %s. Set POCL_CACHE_DIR to a "
      "folder that it can write, such as one under /tmp.",
      cache);
  return FALSE;
}
