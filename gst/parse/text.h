/* Text that users write: source files, lists of name=value, and names with typos. */
#pragma once

#include "opencl/device/error.h"

#include <glib.h>

enum { GST_CL_MAX_TEXT_BYTES = 256 << 10 };

/* Returns @bytes as UTF-8 with no byte order mark, plain spaces, and \n for every line end. Errors
 * name @origin. */
char *gst_cl_text_decode (const char *origin, const char *bytes, gsize size, GError **error);

/* The same for a regular file. */
OCL_PRIVATE_API char *gst_cl_text_load (const char *path, GError **error);
char *gst_cl_text_load_up_to (const char *path, gsize limit, GError **error);

/* Returns a table of names and values from the @property "name=value,name=value". @text may be
 * NULL. A backslash before a comma makes it part of the value. */
GHashTable *gst_cl_text_split_pairs (const char *property, const char *text, GError **error);

/* Returns the string in @names that @name is most likely a typo of, or NULL. */
const char *gst_cl_text_find_nearest (const char *name, const GPtrArray *names);

/* Sets an error that says that @property names no real @noun, and lists the real @names. */
void gst_cl_text_refuse_name (GError **error, const char *property, const char *noun,
    const char *name, const GPtrArray *names);
