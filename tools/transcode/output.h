/* An output file that appears under its name only when it is complete. */
#pragma once

#include <glib.h>

typedef struct {
  char *path;
  char *partial_path; /* hidden, beside path; NULL once committed */
  int fd;             /* open on partial_path and locked, or -1 */
  gboolean overwrite;
} ToolOutput;

/* Returns @folder/<@input's name without its extension><@ending>, shortened to a legal length. */
char *tool_output_path (const char *folder, const char *input, const char *ending);

/* Makes the folder if need be. Refuses a @path that another process is writing, or that exists,
 * unless @overwrite. It takes the place of what a killed process left. */
ToolOutput *tool_output_open (const char *path, gboolean overwrite, GError **error);

/* Writes the whole file and closes it, so that any number can wait for their commit. */
gboolean tool_output_fill (ToolOutput *output, const guint8 *bytes, gsize size, GError **error);

/* Sets @error from errno, and returns FALSE. */
gboolean tool_output_fail (const ToolOutput *output, GError **error);

/* Gives the file its name. */
gboolean tool_output_commit (ToolOutput *output, GError **error);

/* Removes all files that are not committed, from any thread. The process must then end, since any
 * further call on an output blocks. */
void tool_output_abandon_all (void);

/* Removes the file, unless it was committed. */
void tool_output_free (ToolOutput *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ToolOutput, tool_output_free)
