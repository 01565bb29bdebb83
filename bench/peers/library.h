/* Loads vendors' libraries at run time, so that the build needs none of them. */
#pragma once

#include "bench/bench.h"

typedef struct {
  const char *name;
  gpointer function; /* the address of a function pointer to set */
} BenchSymbol;

/* Opens the first of @files that exists, for good, and finds all @symbols in it. Both lists end
 * with NULL. */
gboolean bench_library_load (const char *const *files, const BenchSymbol *symbols, GError **error);
