/* The file that GStreamer finds. All else is in the library, which applications link too. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <gst/opencl/opencl.h>

/* The registry remembers the elements until this file changes, or one that it depends on. */
static void
depend_on_library (GstPlugin *plugin)
{
  g_autofree char *folder = NULL, *name = NULL;
  Dl_info library;

  if (!dladdr (gst_cl_register_elements, &library))
    return;
  folder = g_path_get_dirname (library.dli_fname);
  name = g_path_get_basename (library.dli_fname);
  gst_plugin_add_dependency (plugin, NULL, (const char *[]){ folder, NULL },
      (const char *[]){ name, NULL }, GST_PLUGIN_DEPENDENCY_FLAG_NONE);
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  depend_on_library (plugin);
  return gst_cl_register_elements (plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, opencl,
    "Video filters for any OpenCL device", plugin_init, VERSION, "LGPL", PACKAGE,
    "Unknown package origin")
