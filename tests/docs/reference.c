/* Prints docs/reference.md, from the plugin's elements. It leaves out what GStreamer's base classes
 * add, so that the page is the same on every version. */
#include <gst/opencl/opencl.h>
#include <stdio.h>

static const char introduction[] =
    "# Element reference\n\n"
    "This page is [made from the plugin](writing-docs.md#generated-pages). The "
    "[gallery](gallery.md)\n"
    "shows what each element does, and [Elements](elements.md) leads to the formulas and "
    "limits.\n\n"
    "Properties of GStreamer's base classes, such as `name`, `qos` and `latency`, are left out.\n\n"
    "| Set | Meaning |\n|---|---|\n"
    "| control | At any time, and by a `GstControlSource` |\n"
    "| live | At any time |\n"
    "| stopped | In the NULL or READY state |\n"
    "| never | It can only be read |\n";

/* The element whose pads and inherited properties count as the usual ones. */
#define PLAINEST "clupload"

static gboolean
is_ours (GType type)
{
  return g_str_has_prefix (g_type_name (type), "GstCL");
}

/* Keeps Markdown from reading anything into @text. */
static void
print_text (const char *text)
{
  for (; *text; text++)
    printf (strchr ("|*<$\\", *text) ? "\\%c" : "%c", *text);
}

static void
print_type_and_default (GParamSpec *spec)
{
  const GValue *initial = g_param_spec_get_default_value (spec);

  if (G_IS_PARAM_SPEC_DOUBLE (spec)) {
    printf ("number, %g to %g | %g", G_PARAM_SPEC_DOUBLE (spec)->minimum,
        G_PARAM_SPEC_DOUBLE (spec)->maximum, g_value_get_double (initial));
  } else if (G_IS_PARAM_SPEC_INT (spec)) {
    printf ("integer, %d to %d | %d", G_PARAM_SPEC_INT (spec)->minimum,
        G_PARAM_SPEC_INT (spec)->maximum, g_value_get_int (initial));
  } else if (G_IS_PARAM_SPEC_UINT (spec) && g_str_equal (spec->name, "color")) {
    printf ("colour | `0x%08x`", g_value_get_uint (initial));
  } else if (G_IS_PARAM_SPEC_BOOLEAN (spec)) {
    printf ("boolean | `%s`", g_value_get_boolean (initial) ? "true" : "false");
  } else if (G_IS_PARAM_SPEC_ENUM (spec)) {
    GEnumClass *choices = G_PARAM_SPEC_ENUM (spec)->enum_class;

    printf ("choice | `%s`", g_enum_get_value (choices, g_value_get_enum (initial))->value_nick);
  } else if (G_IS_PARAM_SPEC_STRING (spec)) {
    const char *text = g_value_get_string (initial);

    printf (text ? "text | `%s`" : "text |%s", text ? text : "");
  } else if (G_IS_PARAM_SPEC_BOXED (spec) || G_IS_PARAM_SPEC_OBJECT (spec)) {
    printf ("`%s` |", g_type_name (spec->value_type));
  } else {
    g_error ("Teach %s to print a %s", __FILE__, G_PARAM_SPEC_TYPE_NAME (spec));
  }
}

static const char *
when_to_set (const GParamSpec *spec)
{
  if (!(spec->flags & G_PARAM_WRITABLE))
    return "never";
  if (spec->flags & GST_PARAM_CONTROLLABLE)
    return "control";
  return spec->flags & GST_PARAM_MUTABLE_PLAYING ? "live" : "stopped";
}

static void
print_property (GParamSpec *spec)
{
  printf ("| `%s` | ", spec->name);
  print_type_and_default (spec);
  printf (" | %s | ", when_to_set (spec));
  print_text (g_param_spec_get_blurb (spec));
  if (G_IS_PARAM_SPEC_ENUM (spec)) {
    const GEnumClass *choices = G_PARAM_SPEC_ENUM (spec)->enum_class;

    for (guint i = 0; i < choices->n_values; i++) {
      printf ("<br>`%s`", choices->values[i].value_nick);
      /* GStreamer's own enums have only their C names for descriptions. */
      if (!g_str_has_prefix (choices->values[i].value_name, "GST_")) {
        printf (": ");
        print_text (choices->values[i].value_name);
      }
    }
  }
  printf (" |\n");
}

static gboolean
is_among (GParamSpec *spec, GObjectClass *klass)
{
  GParamSpec *twin = klass ? g_object_class_find_property (klass, spec->name) : NULL;

  return twin && g_str_equal (g_param_spec_get_blurb (twin), g_param_spec_get_blurb (spec));
}

static int
compare_specs (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(GParamSpec *const *) a)->name, (*(GParamSpec *const *) b)->name);
}

/* Ends the sentence before it. Those of @usual, which may be NULL, are only named. */
static void
print_properties (GObjectClass *klass, GObjectClass *usual)
{
  const char *separator = ".\n[Usual properties](#usual-caps-and-properties): ";
  const char *header = "\n| Property | Type | Default | Set | Meaning |\n|---|---|---|---|---|\n";
  guint count;
  g_autofree GParamSpec **specs = g_object_class_list_properties (klass, &count);

  qsort (specs, count, sizeof (GParamSpec *), compare_specs);
  for (guint i = 0; i < count; i++) {
    if (is_ours (specs[i]->owner_type) && is_among (specs[i], usual)) {
      printf ("%s`%s`", separator, specs[i]->name);
      separator = ", ";
    }
  }
  printf (".\n");
  for (guint i = 0; i < count; i++) {
    if (is_ours (specs[i]->owner_type) && !is_among (specs[i], usual)) {
      printf ("%s", header);
      header = "";
      print_property (specs[i]);
    }
  }
}

static int
compare_texts (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static const GValue *
formats_of (const GstCaps *caps)
{
  return gst_structure_get_value (gst_caps_get_structure (caps, 0), "format");
}

/* The media types, and the formats of the first unless they are those of @usual, if given. */
static void
print_caps (const GstCaps *caps, const GstCaps *usual)
{
  const GValue *list = formats_of (caps);
  g_autoptr (GPtrArray) formats = g_ptr_array_new ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstCapsFeatures *features = gst_caps_get_features (caps, i);
    g_autofree char *text = gst_caps_features_to_string (features);

    printf ("%s`%s", i ? " or " : "", gst_structure_get_name (gst_caps_get_structure (caps, i)));
    if (!gst_caps_features_is_equal (features, GST_CAPS_FEATURES_MEMORY_SYSTEM_MEMORY) ||
        gst_caps_features_is_any (features))
      printf ("(%s)", text);
    printf ("`");
  }
  if (list && usual && gst_value_compare (list, formats_of (usual)) == GST_VALUE_EQUAL) {
    printf (", in the usual formats");
    return;
  }
  for (guint i = 0; list && GST_VALUE_HOLDS_LIST (list) && i < gst_value_list_get_size (list); i++)
    g_ptr_array_add (formats, (gpointer) g_value_get_string (gst_value_list_get_value (list, i)));
  g_ptr_array_sort (formats, compare_texts);
  for (guint i = 0; i < formats->len; i++)
    printf ("%s%s", i ? ", " : ", in the formats ", (const char *) formats->pdata[i]);
}

static void
print_pads (GstElementClass *klass, GstElementClass *model)
{
  const char *separator = "Pads: ";

  for (GstPadDirection direction = GST_PAD_SINK; direction >= GST_PAD_SRC; direction--) {
    for (GList *item = gst_element_class_get_pad_template_list (klass); item; item = item->next) {
      GstPadTemplate *pad = item->data;
      const GstCaps *usual =
          gst_element_class_get_pad_template (model, direction == GST_PAD_SINK ? "sink" : "src")
              ->caps;

      if (pad->direction != direction)
        continue;
      printf ("%s`%s`%s", separator, pad->name_template,
          pad->presence == GST_PAD_REQUEST ? " on request" : "");
      if (!gst_caps_is_equal (pad->caps, usual)) {
        printf (" for ");
        print_caps (pad->caps, usual);
      }
      separator = "; ";
    }
  }
}

static GstElementClass *
class_of (GstElementFactory *factory)
{
  return g_type_class_ref (gst_element_factory_get_element_type (factory));
}

static gboolean
is_our_element (GstPluginFeature *feature, gpointer unused)
{
  return GST_IS_ELEMENT_FACTORY (feature) &&
      is_ours (gst_element_factory_get_element_type (GST_ELEMENT_FACTORY (feature)));
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (GST_OBJECT_NAME (a), GST_OBJECT_NAME (b));
}

static void
print_page (GList *factories)
{
  g_autoptr (GstElementFactory) plainest = gst_element_factory_find (PLAINEST);
  GstElementClass *usual = class_of (plainest);
  const GstCaps *caps = gst_element_class_get_pad_template (usual, "sink")->caps;

  printf ("%s\n", introduction);
  for (GList *item = factories; item; item = item->next)
    printf ("[`%s`](#%s)%s\n", GST_OBJECT_NAME (item->data), GST_OBJECT_NAME (item->data),
        item->next ? "," : ".");

  printf (
      "\n## Usual caps and properties\n\nUnless its entry names other caps, a sink pad is for ");
  print_caps (caps, NULL);
  printf (".\nA source pad is for ");
  print_caps (gst_element_class_get_pad_template (usual, "src")->caps, caps);
  print_properties (G_OBJECT_CLASS (usual), NULL);

  for (GList *item = factories; item; item = item->next) {
    GstElementClass *klass = class_of (item->data);

    printf ("\n## %s\n\n", GST_OBJECT_NAME (item->data));
    print_text (gst_element_class_get_metadata (klass, GST_ELEMENT_METADATA_DESCRIPTION));
    printf (". ");
    print_pads (klass, usual);
    print_properties (G_OBJECT_CLASS (klass), G_OBJECT_CLASS (usual));
  }
}

int
main (void)
{
  GList *factories;

  /* An installed copy of the plugin must not answer for this one. */
  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init (NULL, NULL);
  if (!gst_cl_register_elements (NULL))
    return EXIT_FAILURE;
  factories = gst_registry_feature_filter (gst_registry_get (), is_our_element, FALSE, NULL);
  factories = g_list_sort (factories, compare_names);
  print_page (factories);
  gst_plugin_feature_list_free (factories);
  return fflush (stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
