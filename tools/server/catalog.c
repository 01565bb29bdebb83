/* Takes what is on offer from the elements themselves, so that a new one needs no line here. The
 * rules name what is safe: a property of any other sort is refused. */
#include "catalog.h"

#include "gst/parse/description.h"
#include "gst/settings/property.h"
#include "transcoder.h"

static gboolean
has_property (GstElement *element, const char *name)
{
  return g_object_class_find_property (G_OBJECT_GET_CLASS (element), name) != NULL;
}

static gboolean
carries_video (const GList *pads)
{
  g_autoptr (GstCaps) video = gst_caps_from_string ("video/x-raw(ANY)");
  g_autoptr (GstCaps) caps = pads ? gst_pad_get_pad_template_caps (pads->data) : NULL;

  return caps && !pads->next && gst_caps_can_intersect (caps, video);
}

/* "Filter/Video" alone is the class of those that change no pixel. `source` takes code, and
 * `filters` takes a launch line. */
static gboolean
is_on_offer (GstElement *element)
{
  const char *klass = gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS);

  return g_str_has_prefix (klass, "Filter/") && !g_str_equal (klass, "Filter/Video") &&
      carries_video (element->sinkpads) && carries_video (element->srcpads) &&
      !has_property (element, "source") && !has_property (element, "filters");
}

GstElement *
catalog_make_element (const char *name, GError **error)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (name);
  const char *plugin =
      factory ? gst_plugin_feature_get_plugin_name (GST_PLUGIN_FEATURE (factory)) : NULL;
  g_autoptr (GstElement) element = g_strcmp0 (plugin, "opencl") == 0
      ? gst_object_ref_sink (gst_element_factory_create (factory, NULL))
      : NULL;

  if (element && is_on_offer (element))
    return g_steal_pointer (&element);
  server_fail (error, SOUP_STATUS_BAD_REQUEST,
      "The server has no filter \"%s\". api/catalog lists those that it has.", name);
  return NULL;
}

/* Of the filters with a `location`, one reads colour tables, and the rest read pictures. */
const char *
catalog_get_file_kind (GstElement *element, const GParamSpec *spec)
{
  if (!(spec->flags & GST_CL_PARAM_NAMES_FILE) || !g_str_equal (spec->name, "location"))
    return NULL;
  return g_str_equal (GST_OBJECT_NAME (gst_element_get_factory (element)), "cllut") ? "lut"
                                                                                    : "picture";
}

/* Returns the name of a property's type in the API, or NULL if it is not on offer. */
static const char *
get_type (GstElement *element, const GParamSpec *spec)
{
  /* Our filters' own settings are all mutable while playing, unlike `device` and `name`. A job
   * never reloads its files, and nobody reads its messages. */
  if (!(spec->flags & G_PARAM_WRITABLE) || !(spec->flags & GST_PARAM_MUTABLE_PLAYING) ||
      g_str_equal (spec->name, "reload") || g_str_equal (spec->name, "post-messages"))
    return NULL;
  if (spec->flags & GST_CL_PARAM_NAMES_FILE)
    return catalog_get_file_kind (element, spec) ? "file" : NULL;
  if (G_IS_PARAM_SPEC_STRING (spec)) {
    const char *initial = G_PARAM_SPEC_STRING (spec)->default_value;

    return initial && g_regex_match_simple ("^[-0-9.,;]+$", initial, 0, 0) ? "numbers" : NULL;
  }
  if (G_IS_PARAM_SPEC_UINT (spec))
    return g_str_equal (spec->name, "color") ? "color" : "integer";
  if (G_IS_PARAM_SPEC_INT (spec))
    return "integer";
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    return "number";
  if (G_IS_PARAM_SPEC_BOOLEAN (spec))
    return "boolean";
  return G_IS_PARAM_SPEC_ENUM (spec) ? "choice" : NULL;
}

GParamSpec *
catalog_find_property (GstElement *element, const char *name, GError **error)
{
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), name);

  if (spec && g_str_equal (spec->name, name) && get_type (element, spec))
    return spec;
  server_fail (error, SOUP_STATUS_BAD_REQUEST,
      "%s has no property \"%s\" on the server. api/catalog lists those that it has.",
      GST_OBJECT_NAME (gst_element_get_factory (element)), name);
  return NULL;
}

static JsonNode *
get_value (GstElement *element, const GParamSpec *spec)
{
  g_auto (GValue) value = G_VALUE_INIT;
  JsonNode *node = json_node_alloc ();

  g_object_get_property (G_OBJECT (element), spec->name, &value);
  if (G_IS_PARAM_SPEC_ENUM (spec))
    return json_node_init_string (node,
        g_enum_get_value (G_PARAM_SPEC_ENUM (spec)->enum_class, g_value_get_enum (&value))
            ->value_nick);
  if (G_IS_PARAM_SPEC_UINT (spec))
    return json_node_init_int (node, g_value_get_uint (&value));
  if (G_IS_PARAM_SPEC_STRING (spec) && !g_value_get_string (&value))
    return json_node_init_null (node);
  json_node_set_value (json_node_init (node, JSON_NODE_VALUE), &value);
  return node;
}

static void
set_range (JsonObject *object, double min, double max)
{
  json_object_set_double_member (object, "min", min);
  json_object_set_double_member (object, "max", max);
}

static JsonObject *
describe_property (GstElement *element, GParamSpec *spec)
{
  JsonObject *object = json_object_new ();

  json_object_set_string_member (object, "name", spec->name);
  json_object_set_string_member (object, "summary", g_param_spec_get_blurb (spec));
  json_object_set_string_member (object, "type", get_type (element, spec));
  json_object_set_member (object, "default", get_value (element, spec));
  if (catalog_get_file_kind (element, spec))
    json_object_set_string_member (object, "kind", catalog_get_file_kind (element, spec));
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    set_range (object, G_PARAM_SPEC_DOUBLE (spec)->minimum, G_PARAM_SPEC_DOUBLE (spec)->maximum);
  if (G_IS_PARAM_SPEC_INT (spec))
    set_range (object, G_PARAM_SPEC_INT (spec)->minimum, G_PARAM_SPEC_INT (spec)->maximum);
  if (G_IS_PARAM_SPEC_UINT (spec))
    set_range (object, G_PARAM_SPEC_UINT (spec)->minimum, G_PARAM_SPEC_UINT (spec)->maximum);
  if (G_IS_PARAM_SPEC_ENUM (spec)) {
    const GEnumClass *values = G_PARAM_SPEC_ENUM (spec)->enum_class;
    JsonArray *choices = json_array_new ();

    for (guint i = 0; i < values->n_values; i++)
      json_array_add_string_element (choices, values->values[i].value_nick);
    json_object_set_array_member (object, "choices", choices);
  }
  return object;
}

static JsonObject *
describe_element (GstElement *element)
{
  JsonObject *object = json_object_new ();
  JsonArray *properties = json_array_new ();
  guint count;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);

  for (guint i = 0; i < count; i++) {
    if (get_type (element, specs[i]))
      json_array_add_object_element (properties, describe_property (element, specs[i]));
  }
  json_object_set_string_member (
      object, "name", GST_OBJECT_NAME (gst_element_get_factory (element)));
  json_object_set_string_member (
      object, "summary", gst_element_get_metadata (element, GST_ELEMENT_METADATA_DESCRIPTION));
  json_object_set_array_member (object, "properties", properties);
  return object;
}

JsonArray *
catalog_list_elements (void)
{
  GList *features =
      g_list_sort (gst_registry_get_feature_list_by_plugin (gst_registry_get (), "opencl"),
          gst_plugin_feature_rank_compare_func);
  JsonArray *list = json_array_new ();

  for (const GList *item = features; item; item = item->next) {
    g_autoptr (GstElement) element = catalog_make_element (GST_OBJECT_NAME (item->data), NULL);

    if (element)
      json_array_add_object_element (list, describe_element (element));
  }
  gst_plugin_feature_list_free (features);
  return list;
}

/* Appends @element to @chain, with the values that differ from a fresh one's. */
static gboolean
add_filter (JsonArray *chain, GstElement *element, GError **error)
{
  const char *name = GST_OBJECT_NAME (gst_element_get_factory (element));
  g_autoptr (GstElement) fresh = catalog_make_element (name, error);
  g_autofree GParamSpec **specs = NULL;
  guint count;

  if (!fresh)
    return FALSE;

  JsonObject *filter = json_object_new ();
  json_array_add_object_element (chain, filter);
  json_object_set_string_member (filter, "element", name);
  specs = g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);
  for (guint i = 0; i < count; i++) {
    if (!get_type (element, specs[i]))
      continue;

    g_autoptr (JsonNode) value = get_value (element, specs[i]);
    g_autoptr (JsonNode) initial = get_value (fresh, specs[i]);
    if (!json_node_equal (value, initial))
      json_object_set_member (filter, specs[i]->name, g_steal_pointer (&value));
  }
  return TRUE;
}

static gboolean
add_preset (JsonArray *list, const char *line, GError **error)
{
  g_autoptr (JsonNode) node = json_from_string (line, error);
  JsonObject *preset = node ? json_node_get_object (node) : NULL;
  g_autoptr (GPtrArray) elements = preset
      ? gst_cl_description_parse (json_object_get_string_member (preset, "filters"), error)
      : NULL;

  if (!elements)
    return FALSE;

  JsonArray *chain = json_array_new ();
  json_object_set_array_member (preset, "filters", chain);
  for (guint i = 0; i < elements->len; i++) {
    if (!add_filter (chain, elements->pdata[i], error))
      return FALSE;
  }
  json_array_add_element (list, g_steal_pointer (&node));
  return TRUE;
}

JsonArray *
catalog_list_presets (GError **error)
{
  const char *argv[] = { transcoder_find (error), "--list-presets", "--json", NULL };
  g_autofree char *output = NULL;
  int status;

  if (!argv[0] ||
      !g_spawn_sync (NULL, (char **) argv, NULL, 0, NULL, NULL, &output, NULL, &status, error) ||
      !g_spawn_check_wait_status (status, error)) {
    g_prefix_error (error, "Cannot list the presets: ");
    return NULL;
  }

  g_auto (GStrv) lines = g_strsplit (g_strstrip (output), "\n", 0);
  JsonArray *list = json_array_new ();
  for (char **line = lines; *line; line++) {
    g_autoptr (GError) refusal = NULL;

    if (!add_preset (list, *line, &refusal))
      g_printerr ("gst-cl-server: A preset is left out. %s\n", refusal->message);
  }
  return list;
}
