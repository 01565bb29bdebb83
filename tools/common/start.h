/* Starts GStreamer for a program that carries the plugin inside. */
#pragma once

#include <gst/gst.h>

/* Parses the command line by @options, to which it adds GStreamer's own, and registers the plugin.
 * Call it before there are threads. */
gboolean tool_start (GOptionContext *options, int *argc, char ***argv, GError **error);
