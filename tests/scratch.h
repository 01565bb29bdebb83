/* A temporary folder for each test, as a checked fixture. A failed test leaves its own behind. */
#pragma once

#include <gst/check/gstcheck.h>

void scratch_add_to (TCase *tests);

/* The path of @name in the folder, valid until the test ends. */
const char *scratch_path (const char *name);

/* Turns the plugin's disk cache on, in the folder's "cache". Call it before any filter starts. */
void scratch_use_as_cache (void);

/* The paths of the files in @folder, hidden ones too. None if there is no such folder. */
GPtrArray *files_in (const char *folder);
