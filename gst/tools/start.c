/* Starts GStreamer for a program that carries the plugin inside. */
#include "start.h"

#include "elements/elements.h"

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

gboolean
tool_start (GOptionContext *options, int *argc, char ***argv, GError **error)
{
  gboolean traces = hide_tracer ();

  g_option_context_add_group (options, gst_init_get_option_group ());
  if (!g_option_context_parse (options, argc, argv, error))
    return FALSE;
  GST_PLUGIN_STATIC_REGISTER (opencl);
  /* Its hooks keep it. */
  if (traces)
    gst_object_unref (gst_object_ref_sink (g_object_new (gst_cl_tracer_get_type (), NULL)));
  return TRUE;
}
