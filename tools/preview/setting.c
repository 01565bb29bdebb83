/* Lists, reads and sets a filter's properties and the parameters of its code. */
#include "setting.h"

#include "gst/parse/description.h"

#include <float.h>

static gboolean
has_children_in (GstElement *element, const char *property)
{
  return GST_IS_CHILD_PROXY (element) && !GST_IS_BIN (element) &&
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), property);
}

static GPtrArray *
list_children (GstElement *element)
{
  GPtrArray *children = g_ptr_array_new_with_free_func (g_object_unref);
  GObject *child;

  while ((child = gst_child_proxy_get_child_by_index (GST_CHILD_PROXY (element), children->len)))
    g_ptr_array_add (children, child);
  return children;
}

GPtrArray *
settings_list_inner (GstElement *element)
{
  g_autoptr (GPtrArray) children = NULL;
  g_autofree char *description = NULL;
  GPtrArray *inner;

  if (!has_children_in (element, "filters"))
    return NULL;
  g_object_get (element, "filters", &description, NULL);
  children = list_children (element);
  inner = children->len > 0 ? gst_cl_description_parse (description, NULL) : NULL;
  /* The children are the filters of the description, without its caps. */
  for (guint i = 0, next = 0; inner && i < inner->len && next < children->len; i++) {
    if (G_OBJECT_TYPE (inner->pdata[i]) == G_OBJECT_TYPE (children->pdata[next])) {
      gst_object_unref (inner->pdata[i]);
      inner->pdata[i] = gst_object_ref (children->pdata[next++]);
    }
  }
  return inner;
}

static gboolean
is_tunable (GstElement *element, const GParamSpec *spec)
{
  const GstObject *parent = GST_OBJECT_PARENT (element);
  gboolean is_inner = parent && !GST_IS_BIN (parent);

  if ((spec->flags & (G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY)) != G_PARAM_READWRITE ||
      G_TYPE_IS_OBJECT (spec->value_type) || G_IS_PARAM_SPEC_POINTER (spec) ||
      spec->owner_type == GST_TYPE_OBJECT)
    return FALSE;
  /* These two are tuned through the element's children instead. */
  if (g_str_equal (spec->name, "params") || g_str_equal (spec->name, "filters"))
    return !has_children_in (element, spec->name);
  return !(is_inner && g_str_equal (spec->name, "device"));
}

static Setting *
add_setting (GPtrArray *settings, GstElement *element, GObject *object, GParamSpec *spec)
{
  Setting *setting = g_new (Setting, 1);

  *setting = (Setting){ gst_object_ref (element), g_object_ref (object), spec, spec->name };
  g_value_init (&setting->initial, spec->value_type);
  g_ptr_array_add (settings, setting);
  return setting;
}

static void
setting_free (gpointer data)
{
  Setting *setting = data;

  g_value_unset (&setting->initial);
  g_object_unref (setting->object);
  gst_object_unref (setting->element);
  g_free (setting);
}

static void
add_properties (GPtrArray *settings, GstElement *element)
{
  /* Many elements start with other values than their properties declare. */
  g_autoptr (GObject) fresh = g_object_ref_sink (g_object_new (G_OBJECT_TYPE (element), NULL));
  guint count;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);

  for (guint i = 0; i < count; i++) {
    if (is_tunable (element, specs[i]))
      g_object_get_property (fresh, specs[i]->name,
          &add_setting (settings, element, G_OBJECT (element), specs[i])->initial);
  }
}

static void
add_parameters (GPtrArray *settings, GstElement *element)
{
  g_autoptr (GPtrArray) children = list_children (element);

  for (guint i = 0; i < children->len; i++) {
    GObject *child = children->pdata[i];
    GstCLParameter declared;
    Setting *setting;

    if (!gst_cl_parameter_get_declaration (child, &declared))
      continue;
    setting = add_setting (settings, element, child,
        g_object_class_find_property (G_OBJECT_GET_CLASS (child), "value"));
    setting->name = GST_OBJECT_NAME (child);
    setting->is_parameter = TRUE;
    setting->declared = declared;
    g_value_set_double (&setting->initial, declared.initial);
  }
}

static gint
compare_use (gconstpointer a, gconstpointer b)
{
  return setting_needs_restart (*(Setting *const *) a) -
      setting_needs_restart (*(Setting *const *) b);
}

GPtrArray *
settings_list (GstElement *element)
{
  GPtrArray *settings = g_ptr_array_new_with_free_func (setting_free);

  add_properties (settings, element);
  if (has_children_in (element, "params"))
    add_parameters (settings, element);
  g_ptr_array_sort (settings, compare_use);
  return settings;
}

void
setting_get (const Setting *setting, GValue *value)
{
  g_object_get_property (
      setting->object, setting->spec->name, g_value_init (value, setting->spec->value_type));
}

char *
setting_format_number (double number, gboolean is_float)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE], format[sizeof "%.17g"];

  for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
    double back;

    g_snprintf (format, sizeof format, "%%.%dg", digits);
    back = g_ascii_strtod (g_ascii_formatd (text, sizeof text, format, number), NULL);
    if (is_float ? (float) back == (float) number : back == number)
      break;
  }
  return g_strdup (text);
}

char *
setting_get_text (const Setting *setting)
{
  g_auto (GValue) value = G_VALUE_INIT;
  char *text;

  setting_get (setting, &value);
  if (G_VALUE_HOLDS_DOUBLE (&value))
    return setting_format_number (g_value_get_double (&value), FALSE);
  if (G_VALUE_HOLDS_FLOAT (&value))
    return setting_format_number (g_value_get_float (&value), TRUE);
  if (G_VALUE_HOLDS_ENUM (&value)) {
    const GEnumValue *choice =
        g_enum_get_value (G_PARAM_SPEC_ENUM (setting->spec)->enum_class, g_value_get_enum (&value));

    return g_strdup (choice ? choice->value_nick : "");
  }
  if (GST_VALUE_HOLDS_CAPS (&value))
    return gst_caps_to_string (gst_value_get_caps (&value));
  text = G_VALUE_HOLDS_STRING (&value) ? g_value_dup_string (&value) : gst_value_serialize (&value);
  return text ? text : g_strdup ("");
}

gboolean
setting_is_code (const Setting *setting)
{
  return !setting->is_parameter && has_children_in (setting->element, "params") &&
      (g_str_equal (setting->name, "source") || g_str_equal (setting->name, "location"));
}

static gboolean
set_parameter (const Setting *setting, const char *text, GError **error)
{
  g_autoptr (GArray) list = gst_cl_parameter_list_new ();
  g_autofree char *pair = g_strconcat (setting->name, "=", text, NULL);
  GstCLParameter parameter = setting->declared;

  parameter.name = g_strdup (setting->name);
  g_array_append_val (list, parameter);
  if (!gst_cl_parameter_list_check (list, pair, error))
    return FALSE;
  gst_cl_parameters_assign (setting->element, pair);
  return TRUE;
}

gboolean
setting_set_text (const Setting *setting, const char *text, GError **error)
{
  if (setting->is_parameter)
    return set_parameter (setting, text, error);
  if (!*text && G_IS_PARAM_SPEC_STRING (setting->spec)) {
    g_object_set (setting->object, setting->name, NULL, NULL);
    return TRUE;
  }
  if (!gst_cl_description_set_property (setting->element, setting->name, text, error))
    return FALSE;
  /* Of `source` and `location` the last one set counts, which a launch line could not show. */
  if (setting_is_code (setting))
    g_object_set (
        setting->object, g_str_equal (setting->name, "source") ? "location" : "source", NULL, NULL);
  return TRUE;
}

void
setting_reset (const Setting *setting)
{
  g_object_set_property (setting->object, setting->spec->name, &setting->initial);
}

gboolean
setting_is_initial (const Setting *setting)
{
  g_auto (GValue) value = G_VALUE_INIT;

  setting_get (setting, &value);
  return g_param_values_cmp (setting->spec, &value, &setting->initial) == 0 ||
      (G_VALUE_HOLDS_BOXED (&value) && g_value_get_boxed (&value) &&
          g_value_get_boxed (&setting->initial) &&
          gst_value_compare (&value, &setting->initial) == GST_VALUE_EQUAL);
}

gboolean
setting_needs_restart (const Setting *setting)
{
  return !(setting->spec->flags & (GST_PARAM_MUTABLE_PLAYING | GST_PARAM_CONTROLLABLE));
}
