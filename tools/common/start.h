/* Starts GStreamer for one of our programs. */
#pragma once

#include <gst/opencl/opencl.h>

/* Parses the command line by @options, to which it adds GStreamer's own. Then registers the
 * elements from the library that the program links, so that it needs no installed plugin. */
static inline gboolean
tool_start (GOptionContext *options, int *argc, char ***argv, GError **error)
{
  g_option_context_add_group (options, gst_init_get_option_group ());
  if (!g_option_context_parse (options, argc, argv, error))
    return FALSE;
  gst_plugin_register_static (GST_VERSION_MAJOR, GST_VERSION_MINOR, "opencl", "OpenCL filters",
      gst_cl_register_elements, VERSION, "LGPL", PACKAGE, PACKAGE, "Unknown package origin");
  return TRUE;
}
