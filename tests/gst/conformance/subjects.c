/* The elements that the conformance suite runs on. */
#include "subjects.h"

#include <gst/gst.h>

/* An element needs a row only if it does no work at its defaults, or cannot start. It may have
 * several. Each distinct kernel costs a second or two, so choose cheap settings. */
static const Subject rows[] = {
  { "clcompositor", "sink_1::width=20 sink_1::height=10 sink_1::xpos=7 sink_1::alpha=0.5" },
  { "clcrop", "left=16 right=16 top=16" },
  { "cldeinterlace", "", .caps = "interlace-mode=interleaved" },
  { "cldeinterlace", "" }, /* progressive frames pass */
  { "clflip", "video-direction=90r" },
  { "clfloenc", "",
      .before = "clopticalflow qos=false method=horn-schunck iterations=2 display=none",
      .keeps_late_frames = TRUE },
  { "clgamma", "gamma=1.2" },
  { "clgamma", "" }, /* a neutral filter passes on upstream's own buffers */
  { "clhistogram", "equalize=true" },
  { "clhistory", "", .keeps_late_frames = TRUE },
  { "clinterpolate", "quality=fast" },
  { "clivtc", "", .caps = "interlace-mode=interleaved" },
  { "clkernel", "location=examples/ripple.cl" },
  { "cllevels", "contrast=1.1" },
  { "cllut", "location=examples/teal-orange.cube" },
  { "clopticalflow", "method=horn-schunck iterations=2 display=none" },
  { "cloverlay", "location=examples/logo.png width=20 x=-3 alpha=0.5" },
  { "clpad", "left=32 top=16" },
  { "clscript", "location=examples/trails.pix" },
  { "cladapt", "filters=cldiff" },
  { "cladapt", "filters=cldeinterlace", .caps = "interlace-mode=interleaved" },
  { "clsplit", "filters=cldeinterlace", .caps = "interlace-mode=interleaved" },
  { "clsplit", "filters=cldiff devices=0" },
  { "clsplit", "filters=cldiff mode=strips" },
  { "clsplit", "filters=cldiff mode=frames" },
  { "clsplit", "filters=clgamma" },
  { "clstabilize", "smoothing=0.12" }, /* by default it would hold the whole stream back */
  { "clswitch", "filters=cldiff mode=benchmark" },
  { "cltensor", "width=32 height=32" },
  { "clwarp", "angle=10" },
};

static GStrv
list_elements (void)
{
  GList *factories = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "opencl");
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  if (!factories)
    g_error ("GStreamer has no opencl plugin: is GST_PLUGIN_PATH set?");
  factories = g_list_sort (factories, gst_plugin_feature_rank_compare_func);
  for (const GList *link = factories; link; link = link->next) {
    if (GST_IS_ELEMENT_FACTORY (link->data))
      g_strv_builder_add (names, GST_OBJECT_NAME (link->data));
  }
  gst_plugin_feature_list_free (factories);
  return g_strv_builder_end (names);
}

static gpointer
make_subjects (gpointer unused)
{
  const char *chosen = g_getenv ("GST_CL_TEST_ELEMENTS");
  g_auto (GStrv) names = chosen ? g_strsplit (chosen, ",", -1) : list_elements ();
  GArray *subjects = g_array_new (FALSE, FALSE, sizeof (Subject));

  for (char **name = names; *name; name++) {
    guint before = subjects->len;

    for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
      if (g_str_equal (rows[i].element, *name))
        g_array_append_val (subjects, rows[i]);
    }
    if (subjects->len == before)
      g_array_append_vals (subjects, &(Subject){ g_intern_string (*name), "" }, 1);
  }
  return subjects;
}

const GArray *
subjects_get (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, make_subjects, NULL);
}
