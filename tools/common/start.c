/* Starts GStreamer for a program that carries the plugin inside. */
#include "start.h"

#include <string.h>

GST_PLUGIN_STATIC_DECLARE (opencl);

/* GStreamer starts tracers before a program can register any. It would load ours from an installed
 * plugin, whose types clash with those in here. Returns whether ours was asked for. */
static gboolean
hide_tracer (void)
{
  g_autoptr (GRegex) ours = g_regex_new ("(?<![^;])opencl(\\([^;]*\\))?(;|$)", 0, 0, NULL);
  const char *tracers = g_getenv ("GST_TRACERS");
  g_autofree char *others = NULL;

  if (!tracers || !g_utf8_validate (tracers, -1, NULL) || !g_regex_match (ours, tracers, 0, NULL))
    return FALSE;
  others = g_regex_replace_literal (ours, tracers, -1, 0, "", 0, NULL);
  if (g_str_has_suffix (others, ";"))
    others[strlen (others) - 1] = '\0';
  g_setenv ("GST_TRACERS", others, TRUE);
  return TRUE;
}

/* GStreamer scans plugins in this process if it has no scanner, or GST_REGISTRY_FORK=no. An
 * installed plugin's types are then here for good, so that one has to serve. */
static void
register_plugin (void)
{
  g_autoptr (GstPlugin) installed = gst_registry_find_plugin (gst_registry_get (), "opencl");

  if (installed && gst_plugin_is_loaded (installed))
    g_printerr ("GStreamer has loaded %s while scanning, so this run cannot time kernels. Later "
                "runs can.\n",
        gst_plugin_get_filename (installed));
  else
    GST_PLUGIN_STATIC_REGISTER (opencl);
}

static void
start_tracer (void)
{
  g_autoptr (GstPluginFeature) tracer =
      gst_registry_find_feature (gst_registry_get (), "opencl", GST_TYPE_TRACER_FACTORY);
  GType type = tracer ? gst_tracer_factory_get_tracer_type (GST_TRACER_FACTORY (tracer)) : 0;

  /* Its hooks keep it. */
  if (type)
    gst_object_unref (gst_object_ref_sink (g_object_new (type, NULL)));
}

gboolean
tool_start (GOptionContext *options, int *argc, char ***argv, GError **error)
{
  gboolean traces = hide_tracer ();

  g_option_context_add_group (options, gst_init_get_option_group ());
  if (!g_option_context_parse (options, argc, argv, error))
    return FALSE;
  register_plugin ();
  if (traces)
    start_tracer ();
  return TRUE;
}
