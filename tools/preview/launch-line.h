/* Writes filters as a launch line, with the values that differ from their defaults. */
#pragma once

#include <gst/gst.h>

/* As gst_cl_description_parse () reads them. @filters is of GstElement. */
char *launch_line_write_filters (const GPtrArray *filters);

/* A command for a POSIX shell that plays @uri through @filters. */
char *launch_line_write_command (const char *uri, const GPtrArray *filters);
