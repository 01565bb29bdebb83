/* Reads a description of filters. GStreamer's own parser makes two chains of a missing "!", and
 * only warns of a value that is out of range. */
#include "description.h"

#include "opencl/device/error.h"

#include <string.h>

#define SPACES " \t\r\n"

static gboolean G_GNUC_PRINTF (2, 3) refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (OCL_ERROR, OCL_ERROR_INPUT, format, arguments));
  va_end (arguments);
  return FALSE;
}

static void
skip_spaces (const char **at)
{
  *at += strspn (*at, SPACES);
}

/* Returns the text up to the first of @ends that is neither in quotes nor after a backslash,
 * without those quotes and backslashes. Quotes count only at the start of a word. */
static char *
read_word (const char **at, const char *ends, GError **error)
{
  g_autoptr (GString) word = g_string_new (NULL);
  const char *start = *at;
  char quote = '\0';

  if (*start == '"' || *start == '\'')
    quote = *(*at)++;
  for (; **at && (quote ? **at != quote : !strchr (ends, **at)); (*at)++) {
    *at += **at == '\\' && (*at)[1];
    g_string_append_c (word, **at);
  }
  if (quote && !**at) {
    refuse (error, "The quote that opens %.20s is never closed. Add a %c.", start, quote);
    return NULL;
  }
  *at += quote != '\0';
  return g_string_free (g_steal_pointer (&word), FALSE);
}

static char *
list_properties (GstElement *element)
{
  guint count;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);
  GString *names = g_string_new ("name");

  for (guint i = 0; i < count; i++) {
    if ((specs[i]->flags & G_PARAM_WRITABLE) && specs[i]->owner_type != GST_TYPE_OBJECT)
      g_string_append_printf (names, ", %s", specs[i]->name);
  }
  return g_string_free (names, FALSE);
}

static char *
describe_values (const GParamSpec *spec)
{
  char least[G_ASCII_DTOSTR_BUF_SIZE], most[G_ASCII_DTOSTR_BUF_SIZE];

  /* With a point in every locale, as it has to be given. */
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    return g_strdup_printf ("a number from %s to %s",
        g_ascii_formatd (least, sizeof least, "%g", G_PARAM_SPEC_DOUBLE (spec)->minimum),
        g_ascii_formatd (most, sizeof most, "%g", G_PARAM_SPEC_DOUBLE (spec)->maximum));
  if (G_IS_PARAM_SPEC_INT (spec))
    return g_strdup_printf ("a whole number from %d to %d", G_PARAM_SPEC_INT (spec)->minimum,
        G_PARAM_SPEC_INT (spec)->maximum);
  if (G_IS_PARAM_SPEC_UINT (spec) && g_str_equal (spec->name, "color"))
    return g_strdup ("a colour such as 0xff2040c0, which is 0xAARRGGBB");
  if (G_IS_PARAM_SPEC_BOOLEAN (spec))
    return g_strdup ("true or false");
  if (G_IS_PARAM_SPEC_ENUM (spec)) {
    const GEnumClass *choices = G_PARAM_SPEC_ENUM (spec)->enum_class;
    GString *text = g_string_new ("one of");

    for (guint i = 0; i < choices->n_values; i++)
      g_string_append_printf (text, "%s %s", i ? "," : "", choices->values[i].value_nick);
    return g_string_free (text, FALSE);
  }
  return g_strdup_printf ("a %s that gst-inspect-1.0 allows", g_type_name (spec->value_type));
}

static gboolean
read_value (GValue *value, GParamSpec *spec, const char *text)
{
  g_value_init (value, spec->value_type);
  if (G_VALUE_HOLDS_STRING (value))
    g_value_set_string (value, text);
  else if (!*text || !gst_value_deserialize_with_pspec (value, text, spec))
    return FALSE;
  return !g_param_value_validate (spec, value);
}

gboolean
gst_cl_description_set_property (
    GstElement *element, const char *name, const char *text, GError **error)
{
  const char *kind = GST_OBJECT_NAME (gst_element_get_factory (element));
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), name);
  g_autoptr (GObject) owner = NULL;
  g_auto (GValue) value = G_VALUE_INIT;
  g_autofree char *hint = NULL;

  if (!spec && GST_IS_CHILD_PROXY (element))
    gst_child_proxy_lookup (GST_CHILD_PROXY (element), name, &owner, &spec);
  if (!spec || !(spec->flags & G_PARAM_WRITABLE) || (spec->flags & G_PARAM_CONSTRUCT_ONLY)) {
    hint = list_properties (element);
    return refuse (error, "%s has no property \"%s\" to set. It has %s.", kind, name, hint);
  }
  if (!read_value (&value, spec, text)) {
    hint = describe_values (spec);
    return refuse (error, "%s cannot have %s=%s. Give %s.", kind, name, text, hint);
  }
  g_object_set_property (owner ? owner : G_OBJECT (element), spec->name, &value);
  return TRUE;
}

static gboolean
read_property (GstElement *element, const char **at, GError **error)
{
  g_autofree char *name = read_word (at, SPACES "!=", error);
  g_autofree char *text = NULL;

  if (!name)
    return FALSE;
  skip_spaces (at);
  if (**at != '=')
    return refuse (error,
        "\"%s\" follows %s with no \"!\" before it and no \"=\" after it. Put a \"!\" between "
        "filters, and write a property as name=value.",
        name, GST_OBJECT_NAME (gst_element_get_factory (element)));
  (*at)++;
  skip_spaces (at);
  text = read_word (at, SPACES "!", error);
  return text && gst_cl_description_set_property (element, name, text, error);
}

static GstElement *
make_element (const char *name, GError **error)
{
  GstElement *element = gst_element_factory_make (name, NULL);

  if (!element)
    refuse (error, "There is no element \"%s\". gst-inspect-1.0 --plugin opencl lists the filters.",
        name);
  return element ? gst_object_ref_sink (element) : NULL;
}

static GstElement *
read_caps (const char **at, GError **error)
{
  g_autofree char *text = read_word (at, "!", error);
  g_autoptr (GstCaps) caps = text ? gst_caps_from_string (g_strstrip (text)) : NULL;
  GstElement *element = caps ? make_element ("capsfilter", error) : NULL;

  if (text && !caps)
    refuse (error, "\"%s\" are not caps. Write them like video/x-raw,format=NV12,width=640.", text);
  if (element)
    g_object_set (element, "caps", caps, NULL);
  return element;
}

/* Reads up to a "!" or the end. */
static GstElement *
read_element (const char **at, GError **error)
{
  g_autoptr (GstElement) element = NULL;
  g_autofree char *name = NULL;

  if (memchr (*at, '/', strcspn (*at, SPACES "!=,")))
    element = read_caps (at, error);
  else if ((name = read_word (at, SPACES "!", error)))
    element = make_element (name, error);
  for (skip_spaces (at); element && **at && **at != '!'; skip_spaces (at)) {
    if (!read_property (element, at, error))
      return NULL;
  }
  return g_steal_pointer (&element);
}

GPtrArray *
gst_cl_description_parse (const char *text, GError **error)
{
  g_autoptr (GPtrArray) elements = g_ptr_array_new_with_free_func (gst_object_unref);
  const char *at = text ? text : "";

  if (!g_utf8_validate (at, -1, NULL)) {
    refuse (error, "The description of the filters is not UTF-8. Convert it.");
    return NULL;
  }
  do {
    GstElement *element;

    skip_spaces (&at);
    if (!*at || *at == '!') {
      refuse (error,
          "Filter %u of the description is missing. Write it like \"clgamma gamma=1.2 ! clsepia\".",
          elements->len + 1);
      return NULL;
    }
    element = read_element (&at, error);
    if (!element)
      return NULL;
    g_ptr_array_add (elements, element);
  } while (*at++ == '!');
  return g_steal_pointer (&elements);
}
