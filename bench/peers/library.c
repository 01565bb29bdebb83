/* Loads vendors' libraries at run time, so that the build needs none of them. */
#include "library.h"

#include <gmodule.h>

gboolean
bench_library_load (const char *const *files, const BenchSymbol *symbols, GError **error)
{
  GModule *module = NULL;

  for (const char *const *file = files; *file && !module; file++)
    module = g_module_open (*file, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  if (!module)
    return bench_fail (error, "%s is not on the library path", files[0]);

  for (; symbols->name; symbols++)
    if (!g_module_symbol (module, symbols->name, symbols->function))
      return bench_fail (error, "%s has no %s", g_module_name (module), symbols->name);
  return TRUE;
}
