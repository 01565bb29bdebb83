/* Numbered pictures, named by a pattern such as shot-%04d.png. */
#pragma once

#include <glib.h>

/* Whether @path is such a pattern, and no file has that very name. */
gboolean tool_sequence_is_pattern (const char *path);

/* Returns the pictures' paths in order, and sets *@first to the first one's number. It fails if
 * there are none, or a number is missing between them. */
GPtrArray *tool_sequence_list (const char *pattern, int *first, GError **error);
