/* Rewords a driver's build log in terms of the user's file. */
#pragma once

#include <glib.h>

/* Characters that the driver saw in a line of the user's, before that column of it. */
typedef struct {
  guint line, column, length;
} SnippetInsertion;

/* The program was @own_lines lines of ours, and then the text called @origin. Returns the first
 * error as file:line:column: what, and the whole log on the lines after it. @log is UTF-8.
 * @insertions are in the order of the text, and may be NULL. */
char *snippet_translate_log (
    const char *log, const char *origin, guint own_lines, const GArray *insertions);
