/* An output file that appears under its name only when it is complete. */
#pragma once

#include <glib.h>

typedef struct {
  char *path;
  char *partial_path; /* beside path; NULL once committed */
  int fd;             /* open for writing on partial_path */
} ToolOutput;

/* Returns @folder/<@input's name without its extension><@ending>, shortened to a legal length. */
char *tool_output_path (const char *folder, const char *input, const char *ending);

/* Makes the folder if need be. Refuses a @path that is the same file as @input (may be NULL). */
ToolOutput *tool_output_open (const char *path, const char *input, GError **error);

/* Gives the file its name, in place of any earlier file of that name. */
gboolean tool_output_commit (ToolOutput *output, GError **error);

/* Removes the file, unless it was committed. */
void tool_output_free (ToolOutput *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ToolOutput, tool_output_free)
