/* Finds how long a file should be, by its container's own sizes. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 size;
  guint64 declared;       /* the least size of the whole file, or 0 if it does not tell */
  guint64 broken_at;      /* where a chain of fragments or pages breaks before its end; or 0 */
  guint64 joined_at;      /* where a second file starts, whose header goes unread; or 0 */
  gboolean ends_in_zeros; /* as an unfinished download leaves a file of the full size */
} ToolExtent;

/* Gives zeros for anything but a file that can be read. */
ToolExtent tool_extent_measure (const char *path);
