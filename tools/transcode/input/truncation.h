/* Finds how long a file should be, by its container's own sizes. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 size;
  guint64 declared;            /* the least size of the whole file, or 0 if it does not tell */
  gboolean has_lost_fragments; /* it is an MP4 in fragments, whose chain breaks before the end */
  gboolean ends_in_zeros;      /* as an unfinished download leaves a file of the full size */
} ToolExtent;

/* Gives zeros for anything but a file that can be read. */
ToolExtent tool_truncation_measure (const char *path);
